#include "lodestone/particles/store.hpp"

#include <fmt/format.h>

#include "lodestone/error.hpp"
#include "particles/rows.hpp"
#include "particles/transfer.hpp"

namespace lodestone {
namespace detail {
namespace {

/// A store that must grow takes this much more than it needs.
constexpr double room_to_grow = 1.15;

template <class T>
Kokkos::View<T*> particle_memory(std::size_t count) {
  return Kokkos::View<T*>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "lodestone::particles"),
                          count);
}

/// A particle that has left the mesh is marked by a negative id.
void bring_back(const ParticleGrid& grid, const ParticleView& view, int size, Slide slide,
                int* leavers, int* count) {
  const bool lists = grid.lets_out();
  for_each_particle(
      "lodestone::particles::settle", size, KOKKOS_LAMBDA(int n) {
        Vec3 position = view.position(n);
        bool stays = true;
        if (!grid.holds(position)) {
          Vec3 velocity = view.velocity(n);
          stays = grid.bring_back(position, velocity, slide);
          view.set_position(n, position);
          view.set_velocity(n, velocity);
          view.id(n) = stays ? view.id(n) : -1;
        }
        if (lists && (!stays || grid.locate(position).rank != grid.rank())) {
          leavers[Kokkos::atomic_fetch_add(count, 1)] = n;
        }
      });
}

/// Sets the rows of the listed particles, and the ranks that they go to.
void pack_leavers(const ParticleGrid& grid, const ParticleView& view, const int* leavers, int count,
                  double* rows, double* ranks) {
  for_each_particle(
      "lodestone::particles::pack", count, KOKKOS_LAMBDA(int row) {
        const int n = leavers[row];
        for (int column = 0; column < view.column_count; ++column) {
          rows[std::int64_t{row} * view.column_count + column] = view.columns[column][n];
        }
        ranks[row] = view.id(n) < 0 ? -1 : grid.locate(view.position(n)).rank;
      });
}

void unpack_rows(const double* rows, int count, const ParticleView& view, int first) {
  for_each_particle(
      "lodestone::particles::unpack", count, KOKKOS_LAMBDA(int row) {
        for (int column = 0; column < view.column_count; ++column) {
          view.columns[column][first + row] = rows[std::int64_t{row} * view.column_count + column];
        }
      });
}

/// `moves` holds pairs of a hole and the particle that fills it.
void fill_holes(const Kokkos::View<int*>& moves, const ParticleView& view) {
  for_each_particle(
      "lodestone::particles::compact", static_cast<int>(moves.size() / 2), KOKKOS_LAMBDA(int n) {
        for (int column = 0; column < view.column_count; ++column) {
          view.columns[column][moves(2 * n)] = view.columns[column][moves(2 * n + 1)];
        }
      });
}

/// Numbers the cells brick by brick. The last bricks along an axis may be smaller.
KOKKOS_INLINE_FUNCTION int place_in_order(Index at, Index extent) {
  const Index within{at.x % particle_brick.x, at.y % particle_brick.y, at.z % particle_brick.z};
  const Index corner = at - within;
  const int length = std::min(+particle_brick.x, extent.x - corner.x);
  const int rows = std::min(+particle_brick.y, extent.y - corner.y);
  const int planes = std::min(+particle_brick.z, extent.z - corner.z);
  const int before = extent.x * extent.y * (extent.z * at.block + corner.z) +
                     planes * (extent.x * corner.y + rows * corner.x);
  return before + within.x + length * (within.y + rows * within.z);
}

/// A counting sort. `places` has room for two integers for each particle.
void order_by_cell(const ParticleGrid& grid, const ParticleView& view, int size,
                   const Kokkos::View<int*>& counts, int* places, int* order) {
  const char* label = "lodestone::particles::sort";
  const Index extent = grid.lattice().places().extent();
  Kokkos::deep_copy(ExecutionSpace(), counts, 0);
  for_each_particle(
      label, size, KOKKOS_LAMBDA(int n) {
        const int cell = place_in_order(grid.locate(view.position(n)).cell, extent);
        places[n] = cell;
        places[std::int64_t{size} + n] = Kokkos::atomic_fetch_add(&counts(cell), 1);
      });
  Kokkos::parallel_scan(
      label, Kokkos::RangePolicy<ExecutionSpace>(0, static_cast<int>(counts.size())),
      KOKKOS_LAMBDA(int cell, int& before, bool is_final) {
        const int own = counts(cell);
        if (is_final) {
          counts(cell) = before;
        }
        before += own;
      });
  for_each_particle(
      label, size,
      KOKKOS_LAMBDA(int n) { order[counts(places[n]) + places[std::int64_t{size} + n]] = n; });
}

void copy_in_order(const double* from, const int* order, int size, double* to) {
  for_each_particle(
      "lodestone::particles::sort", size, KOKKOS_LAMBDA(int n) { to[n] = from[order[n]]; });
}

}  // namespace
}  // namespace detail

Particles::Particles(ParticleInfo info)
    : info_(std::move(info)),
      columns_(static_cast<std::size_t>(info_.columns())),
      counter_("lodestone::particles::counter") {
  if (info_.values.size() > ParticleInfo::most_values) {
    throw std::invalid_argument(
        fmt::format("a particle carries at most {} values", ParticleInfo::most_values));
  }
}

double Particles::bytes_each(const ParticleInfo& info, bool with_room_to_grow) {
  return (info.columns() * 1.0 * sizeof(double) + sizeof(int)) *
         (with_room_to_grow ? detail::room_to_grow : 1);
}

double Particles::sort_bytes(double particles, double cells) {
  return sizeof(int) * (3 * particles + cells + 2);
}

ParticleView Particles::view() const {
  ParticleView view{{}, info_.columns(), info_.has_velocity};
  std::ranges::transform(columns_, view.columns.begin(),
                         [](const auto& one) { return one.data(); });
  return view;
}

void Particles::resize(std::int64_t size) {
  if (static_cast<double>(size) > ParticleInfo::most_particles) {
    throw RunError(
        fmt::format("there would be {} particles of {} on one rank; use fewer", size, info_.name));
  }
  if (const auto needed = static_cast<std::size_t>(size); needed > columns_.front().size()) {
    const auto room =
        size_ == 0 ? needed
                   : static_cast<std::size_t>(detail::room_to_grow * static_cast<double>(size));
    const std::pair<std::size_t, std::size_t> kept{0, size_};
    Kokkos::fence();
    for (Kokkos::View<double*>& column : columns_) {
      const Kokkos::View<double*> old =
          std::exchange(column, detail::particle_memory<double>(room));
      Kokkos::deep_copy(Kokkos::subview(column, kept), Kokkos::subview(old, kept));
    }
  }
  size_ = static_cast<int>(size);
}

int Particles::find_leavers(const ParticleGrid& grid, Slide slide) {
  if (grid.lets_out() && leavers_.size() < columns_.front().size()) {
    leavers_ = detail::particle_memory<int>(columns_.front().size());
  }
  detail::bring_back(grid, view(), size_, slide, leavers_.data(), counter_.data());
  int count = 0;
  if (grid.lets_out()) {
    Kokkos::deep_copy(count, counter_);
  }
  if (count > 0) {
    Kokkos::deep_copy(counter_, 0);
  }
  return count;
}

/// The last particles that stay fill the holes.
void Particles::remove_listed(int count) {
  std::vector<int> holes = detail::copy_to_host(leavers_.data(), static_cast<std::size_t>(count));
  std::ranges::sort(holes);
  std::vector<int> moves;
  auto last_hole = holes.rbegin();
  int last = size_ - 1;
  size_ -= count;
  for (auto hole = holes.begin(); hole != holes.end() && *hole < size_; ++hole) {
    for (; *last_hole == last; ++last_hole) {
      --last;
    }
    moves.insert(moves.end(), {*hole, last--});
  }
  detail::fill_holes(upload("lodestone::particles::moves", moves), view());
  Kokkos::fence();
}

void Particles::settle(const ParticleGrid& grid, const Communicator& ranks, Slide slide) {
  const auto count = static_cast<std::size_t>(find_leavers(grid, slide));
  std::vector<double> rows;
  std::vector<double> destinations;
  if (count > 0 && ranks.size() > 1) {
    const Kokkos::View<double*> packed =
        detail::particle_memory<double>(count * (columns_.size() + 1));
    detail::pack_leavers(grid, view(), leavers_.data(), static_cast<int>(count),
                         packed.data() + count, packed.data());
    rows = detail::copy_to_host(packed.data() + count, packed.size() - count);
    destinations = detail::copy_to_host(packed.data(), count);
  }
  if (count > 0) {
    remove_listed(static_cast<int>(count));
  }
  const auto destination = [&](std::size_t row) { return static_cast<int>(destinations[row]); };
  append_rows(detail::send_rows(rows, info_.columns(), destination, ranks));
}

void Particles::sort(const ParticleGrid& grid, std::span<double> scratch) {
  const auto cells = static_cast<std::size_t>(grid.lattice().places().size());
  const auto count = static_cast<std::size_t>(size_);
  if (count == 0 || !std::in_range<int>(cells)) {
    return;
  }
  Kokkos::View<double*> own;
  if (const auto needed =
          static_cast<std::size_t>(sort_bytes(size_, static_cast<double>(cells)) / sizeof(double));
      scratch.size() < needed) {
    own = detail::particle_memory<double>(needed);
    scratch = {own.data(), needed};
  }
  int* const integers = reinterpret_cast<int*>(scratch.data());
  int* const order = integers + 2 * count;
  detail::order_by_cell(grid, view(), size_, Kokkos::View<int*>(order + count, cells), integers,
                        order);
  for (const Kokkos::View<double*>& column : columns_) {
    detail::copy_in_order(column.data(), order, size_, scratch.data());
    Kokkos::deep_copy(ExecutionSpace(), Kokkos::View<double*>(column.data(), count),
                      Kokkos::View<double*>(scratch.data(), count));
  }
  Kokkos::fence();
}

std::vector<double> Particles::rows() const {
  const auto count = static_cast<std::size_t>(size_);
  std::vector<double> all(count * columns_.size());
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    for (std::size_t n = 0;
         const double value : detail::copy_to_host(columns_[column].data(), count)) {
      all[n++ * columns_.size() + column] = value;
    }
  }
  return all;
}

void Particles::append_rows(const std::vector<double>& rows) {
  if (rows.empty()) {
    return;
  }
  const int first = size_;
  const std::int64_t count = std::ssize(rows) / info_.columns();
  resize(first + count);
  const auto packed = upload("lodestone::particles::rows", rows);
  detail::unpack_rows(packed.data(), static_cast<int>(count), view(), first);
  Kokkos::fence();
}

}  // namespace lodestone
