#include <numbers>

#include "heating.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::radiation {
namespace detail {

/// All the corners of the block's cells.
Range corners_of(const Block& block) { return {{}, block.cells + block.margin(1)}; }

Index ghosts_of(const Block& block) {
  Index ghosts = block.margin(sideways_reach(block));
  ghosts.z = 1;
  return ghosts;
}

template <class From, class To>
void copy_fields(const BasicFields<From>& from, int first_from, const BasicFields<To>& to,
                 int first_to, int count, const Range& range) {
  for_each(
      "lodestone::radiation::copy", range, KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < count; ++field) {
          to(first_to + field, at) = static_cast<To>(from(first_from + field, at));
        }
      });
}

/// `plane` holds the upward front on level `top`.
template <class Real>
void gather_emergent(int bins, const BasicFields<Real>& plane, const BasicFields<Real>& medium,
                     int top, const Fields& emergent) {
  for_each(
      "lodestone::radiation::emergent", emergent.range(), KOKKOS_LAMBDA(Index at) {
        double flux = 0;
        for (int ray = 0; ray < carried; ++ray) {
          double intensity = 0;
          for (int bin = 0; bin < bins; ++bin) {
            intensity += plane(bin * carried + ray, at);
            intensity += ray == vertical ? 0 : medium(Transfer::source(bin), at + along(2, top));
          }
          emergent(ray, at) = intensity;
          const double cosine = ray / family_size == 2 ? steep_cosine : shallow_cosine;
          flux += ray == vertical ? 0 : cosine * intensity;
        }
        emergent(Transfer::flux, at) = 2 * std::numbers::pi / upward_rays * flux;
      });
}

/// Hands wavefronts to the blocks above and below.
class Relay {
 public:
  Relay(const Domain& domain, int bins)
      : column_(domain.column()),
        level_(corners_of(domain.block()).with(2, 0, 1)),
        fields_(bins * carried),
        size_(column_.size() > 1 ? static_cast<int>(fields_ * level_.size()) : 0),
        buffers_("lodestone::radiation::relay", std::size_t{3} * size_) {}

  int blocks() const { return column_.size(); }
  int blocks_before(int way) const {
    return way == up ? column_.rank() : blocks() - 1 - column_.rank();
  }
  bool has_next(int way) const { return blocks_before(1 - way) > 0; }

  template <class Real>
  void send(int way, const BasicFields<Real>& plane) {
    copy_fields(plane, way * fields_, Fields(buffer(way), fields_, level_), 0, fields_, level_);
    Kokkos::fence();
    MPI_Isend(buffer(way), size_, MPI_DOUBLE, next(way), way, column_.handle(), &sent_.at(way));
  }

  template <class Real>
  void receive(int way, const BasicFields<Real>& plane) {
    MPI_Recv(buffer(2), size_, MPI_DOUBLE, next(1 - way), way, column_.handle(), MPI_STATUS_IGNORE);
    copy_fields(Fields(buffer(2), fields_, level_), 0, plane, way * fields_, fields_, level_);
    Kokkos::fence();
  }

  void finish() {
    if (column_.size() > 1) {
      MPI_Waitall(2, sent_.data(), MPI_STATUSES_IGNORE);
    }
  }

 private:
  int next(int way) const { return column_.rank() + (way == up ? 1 : -1); }
  double* buffer(int which) const { return buffers_.data() + std::int64_t{which} * size_; }

  Communicator column_;
  Range level_;
  int fields_;
  int size_;
  Kokkos::View<double*, PinnedSpace> buffers_;
  std::array<MPI_Request, 2> sent_{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
};

const Domain& checked(const Domain& domain, int bins) {
  const Mesh& mesh = domain.mesh();
  if (!mesh.periodic(0) || !mesh.periodic(1) || mesh.periodic(2) || bins < 1) {
    throw std::invalid_argument(
        "radiative transfer needs a bin or more, and a mesh that is periodic in x and y but not z");
  }
  return domain;
}

}  // namespace detail

using namespace detail;

template <class Real>
struct BasicTransfer<Real>::Parts {
  using Values = BasicFields<Real>;

  Parts(const Domain& domain, int bin_count, const Fields& given_cells)
      : block(checked(domain, bin_count).block()),
        bins(bin_count),
        volume(domain.twin(ghosts_of(block),
                           std::vector(std::size_t{2} * bins, FieldInfo{.place = Place::face_z}))),
        layer(domain.layer(ghosts_of(block),
                           std::vector<FieldInfo>(std::size_t{2} * bins * carried))),
        medium(take_state(*volume)),
        before(take_state(*layer)),
        after("lodestone::radiation::plane", before.count(), before.range()),
        moments("lodestone::radiation::moments", bins * moment_count, corners_of(block)),
        cells(given_cells.count() > 0 ? given_cells
                                      : domain.make_fields("lodestone::radiation::cells", 2)),
        emergent("lodestone::radiation::emergent", flux + 1, corners_of(block).with(2, 0, 1)),
        wavefronts(block, bins, medium, moments, before),
        relay(domain, bins) {}

  /// Frees the domain's own fields, which have 64 bits, and gives fields of their shape.
  static Values take_state(Domain& domain) {
    const int count = std::exchange(domain.state(), {}).count();
    return {"lodestone::radiation::values", count, domain.block().allocated()};
  }

  /// Collective. The fronts end on the last opaque level, unless blocks lie above each other.
  void find_floor() {
    const int opaque = relay.blocks() == 1 ? wavefronts.opaque_levels() : 0;
    floor = static_cast<int>(layer->communicator().reduce(std::max(opaque - 1, 0), Reduction::min));
  }

  /// The steps that take a front through this block.
  int span() const { return block.cells.z - floor; }

  /// The fronts start from the floor and the top, and move one level in each tick. Passing to
  /// the next block takes a tick too, so that two blocks never wait for each other.
  void tick(int ticks) {
    const std::array steps{
        ticks - relay.blocks_before(up) - block.offset.z,
        ticks - relay.blocks_before(down) - (block.mesh_cells.z - block.offset.z - block.cells.z)};
    const int overlap = steps[up] + steps[down] - 2 - span();  // of the summed levels
    std::array<Front, 2> fronts{};
    int count = 0;
    for (const int way : {up, down}) {
      if (const int step = steps.at(way); step >= 0 && step <= span() + 1) {
        fronts.at(count++) = {way, way == up ? floor + step : block.cells.z - step,
                              origin_of(way, step), overlap > 0};
      }
    }
    if (count == 2 && overlap == 0) {  // both would write the same moments
      fronts[1].second = true;
    }
    if (count == 2 && overlap != 0 && ticks % 2 == 1) {
      std::swap(fronts[0], fronts[1]);  // the front that moved last is still in the cache
    }
    if (count > 0) {
      advance(fronts, count);
    }
    for (const int way : {up, down}) {
      if (steps.at(way) == span()) {
        release(way);
      }
    }
  }

  Origin origin_of(int way, int step) const {
    if (step == 0 && way == up && floor > 0) {
      return Origin::opaque_interior;
    }
    if (step == 0) {
      return relay.has_next(1 - way) ? Origin::other_block : Origin::wall;
    }
    return step > span() ? Origin::none : Origin::level_before;
  }

  void advance(const std::array<Front, 2>& fronts, int count) {
    for (const Front& front : std::span(fronts.data(), static_cast<std::size_t>(count))) {
      if (front.origin == Origin::other_block) {
        relay.receive(front.way, before);
      }
    }
    if (on_gpu && layer->communicator().size() == 1) {
      advance_part(fronts, count, layer->block().with_ghosts());
    } else {
      layer->fill_ghosts_during(before, [&](Range part) {
        // The corners on the upper sides are computed here too, so the moments need no exchange.
        for (int axis = 0; axis < 2; ++axis) {
          part.end[axis] += part.end[axis] == block.cells[axis] ? block.margin(1)[axis] : 0;
        }
        advance_part(fronts, count, part);
      });
    }
    std::swap(before, after);
  }

  void advance_part(const std::array<Front, 2>& fronts, int count, const Range& part) const {
    if (count == 2 && fronts[0].second != fronts[1].second) {
      wavefronts.advance(fronts, 1, part, before, after);
      wavefronts.advance({fronts[1]}, 1, part, before, after);
    } else {
      wavefronts.advance(fronts, count, part, before, after);
    }
  }

  void release(int way) {
    if (relay.has_next(way)) {
      relay.send(way, before);
    } else if (way == up) {
      gather_emergent(bins, before, medium, block.cells.z, emergent);
    }
  }

  Block block;
  int bins;
  std::unique_ptr<Domain> volume;
  std::unique_ptr<Domain> layer;
  Values medium;
  Values before;
  Values after;
  Values moments;
  Fields cells;
  Fields emergent;
  Wavefronts<Real> wavefronts;
  Relay relay;
  int floor = 0;  ///< the lowest level that the fronts cross
};

template <class Real>
BasicTransfer<Real>::BasicTransfer(const Domain& domain, int bins, const Fields& cells)
    : parts_(std::make_unique<Parts>(domain, bins, cells)) {}

template <class Real>
BasicTransfer<Real>::~BasicTransfer() = default;

template <class Real>
double BasicTransfer<Real>::bytes(const Block& block, int bins) {
  const Range wide = corners_of(block).grown(ghosts_of(block));
  const std::int64_t per_bin = 2 * wide.size() + moment_count * corners_of(block).size() +
                               std::int64_t{4} * carried * wide.with(2, 0, 1).size();
  return sizeof(Real) * static_cast<double>(bins * per_bin);
}

template <class Real>
const BasicFields<Real>& BasicTransfer<Real>::medium() const {
  return parts_->medium;
}

template <class Real>
Range BasicTransfer<Real>::medium_range() const {
  return parts_->block.interior(Place::face_z);
}

template <class Real>
const Fields& BasicTransfer<Real>::cells() const {
  return parts_->cells;
}

template <class Real>
const Fields& BasicTransfer<Real>::emergent() const {
  return parts_->emergent;
}

template <class Real>
void BasicTransfer<Real>::solve() {
  Parts& parts = *parts_;
  parts.volume->fill_ghosts(medium());
  parts.find_floor();
  for (int ticks = 0; ticks <= parts.block.mesh_cells.z - parts.floor + parts.relay.blocks();
       ++ticks) {
    parts.tick(ticks);
  }
  if (parts.floor > 0) {
    parts.wavefronts.solve_interior(parts.floor);
  }
  find_heating(parts.block, parts.bins, parts.moments, parts.cells);
  parts.relay.finish();
}

template class BasicTransfer<double>;
template class BasicTransfer<float>;

}  // namespace lodestone::radiation
