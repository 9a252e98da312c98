#pragma once

#include "lodestone/loops.hpp"
#include "lodestone/routine.hpp"
#include "settings.hpp"

namespace lodestone::solar::detail {

/// What the kernels of a step share. It is copied into them.
struct Work {
  Block block;
  eos::Gas gas;
  Limits limits;
  Sponge sponge;
  Tally tally;
  Fields thermal;  ///< of the state that was last given to find_thermal
  Fields held;
  Fields drag;               ///< the damping force on each layer
  double per_limit_squared;  ///< 1 / (the limit of the Alfven speed)^2
  double coronal_pressure;   ///< hot gas below this pressure is left to the thin losses
  bool sealed_bottom;        ///< whether no mass may diffuse through it
  bool slippery_bottom;      ///< the same for horizontal momentum
};

/// The shortest side of a cell, leaving out collapsed axes.
inline double finest_spacing(const Block& block) {
  const Vec3 per_length = block.inverse_spacing();
  return 1 / std::max({per_length.x, per_length.y, per_length.z});
}

/// The block's share of the mesh's layers from `first` to before `end`.
inline Range own_layers(const Block& block, int first, int end) {
  const Range cells = block.interior();
  return cells.intersection(cells.with(2, first - block.offset.z, end - block.offset.z));
}

/// The block's columns, as one layer.
inline Range columns_of(const Block& block) { return block.interior().with(2, 0, 1); }

/// The index from 0 to `period` - 1 that is a periodic image of `index`.
constexpr int wrapped(int index, int period) { return (index % period + period) % period; }

/// The shortest offset between the periodic images of two points. It is 0 along a collapsed axis.
KOKKOS_INLINE_FUNCTION Vec3 nearest_image(const Block& block, Vec3 offset) {
  for (int axis = 0; axis < 2; ++axis) {
    const double period = block.mesh_cells[axis] * block.spacing[axis];
    offset[axis] =
        block.active(axis) ? offset[axis] - period * std::round(offset[axis] / period) : 0;
  }
  return offset;
}

/// Over `range` on all ranks, the largest of each of `body(Lanes) -> array<Pack, N>`, and at least
/// 0. A NaN is passed over.
template <std::size_t N, class Body>
std::array<double, N> maxima(const char* label, const Domain& domain, const Range& range,
                             const Body& body) {
  std::array<double, N> result = simd::maxima_over_packs<N>(label, range, body);
  domain.communicator().reduce(result, Reduction::max);
  return result;
}

/// Fields that both the host and kernels can reach, for what MPI must add up.
class SharedFields {
 public:
  SharedFields(const std::string& label, int count, const Range& range)
      : size_(static_cast<std::size_t>(count * range.size())),
        storage_(label, size_ + simd::width),
        fields_(storage_.data(), count, range) {}

  const Fields& fields() const { return fields_; }

  /// Waits for the kernels.
  std::span<double> on_host() const {
    Kokkos::fence();
    return {storage_.data(), size_};
  }

  void sum_over(const Communicator& ranks) const {
    if (ranks.size() > 1) {
      ranks.reduce(on_host(), Reduction::sum);
    }
  }

 private:
  std::size_t size_;
  Kokkos::View<double*, PinnedSpace> storage_;
  Fields fields_;
};

/// Copies `count` fields over `range`.
inline void copy_fields(const Fields& from, const Fields& to, int count, const Range& range) {
  for_each(
      "lodestone::solar::copy", range, KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < count; ++field) {
          to(field, at) = from(field, at);
        }
      });
}

/// Collective. The sum of `body(Index) -> Vec3` over `range` on all ranks.
template <class Body>
Vec3 sum_everywhere(const Domain& domain, const Range& range, const Body& body) {
  const Vec3 own = reduce("lodestone::solar::sums", range, Vec3{}, body, Add{});
  std::array sums{own.x, own.y, own.z};
  domain.communicator().reduce(sums, Reduction::sum);
  return {sums[0], sums[1], sums[2]};
}

/// Fills one field, over its whole range, from host memory.
inline void upload(const std::vector<double>& values, const Fields& fields, int field) {
  const Fields::View target = fields.view(field);
  Kokkos::deep_copy(target,
                    Kokkos::View<const double***, Kokkos::LayoutRight, Kokkos::HostSpace>(
                        values.data(), target.extent(0), target.extent(1), target.extent(2)));
}

}  // namespace lodestone::solar::detail
