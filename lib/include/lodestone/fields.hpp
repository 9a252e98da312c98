#pragma once

#include <cstdint>
#include <string>

#include "lodestone/backend.hpp"
#include "lodestone/range.hpp"

namespace lodestone {

/// Several fields over one range of indices in one device View, each in one piece with x fastest
/// and the blocks slowest.
/// Copies share the data. On a y or z axis of extent 1 every index names the same element, so one
/// stencil serves in one, two and three dimensions. `Real` is double or float.
template <class Real>
class BasicFields {
 public:
  using View = Kokkos::View<Real***, Kokkos::LayoutRight, Kokkos::MemoryUnmanaged>;

  BasicFields() = default;

  /// Allocates `count` fields, filled with zeros.
  BasicFields(const std::string& label, int count, const Range& range);

  /// Wraps memory that kernels can reach and the caller owns.
  BasicFields(Real* data, int count, const Range& range) { arrange(data, count, range); }

  /// The same memory laid out over another range, which must be no larger.
  BasicFields reshaped(const Range& range) const {
    BasicFields result = *this;
    result.arrange(data_, count_, range);
    return result;
  }

  KOKKOS_FUNCTION int count() const { return count_; }
  KOKKOS_FUNCTION const Range& range() const { return range_; }

  /// Elements between neighbours along `axis`.
  LODESTONE_INLINE std::int64_t stride(int axis) const {
    return axis == 0 ? 1 : (axis == 1 ? row_ : plane_);
  }

  /// The position of `at` within each field.
  LODESTONE_INLINE std::int64_t offset(Index at) const {
    return origin_ + at.x + at.y * row_ + at.z * plane_ + at.block * box_;
  }

  /// Elements from one block to the next; 0 if there is only one.
  LODESTONE_INLINE std::int64_t block_stride() const { return box_; }

  LODESTONE_INLINE Real* data(int field) const { return data_ + field * size_; }

  LODESTONE_INLINE Real& operator()(int field, Index at) const {
#ifdef LODESTONE_BOUNDS_CHECK
    const Index stored{at.x, row_ == 0 ? range_.begin.y : at.y,
                       plane_ == 0 ? range_.begin.z : at.z};
    if (field < 0 || field >= count_ || !range_.contains(stored) ||
        (box_ != 0 && (at.block < range_.begin.block || at.block > range_.end.block))) {
      Kokkos::abort("lodestone::Fields: index out of range");
    }
#endif
    return data(field)[offset(at)];
  }

  /// One field of the first block, indexed (z, y, x) from `range().begin`. It does not keep the
  /// data alive.
  View view(int field) const {
    const Index n = range_.extent();
    return View(data(field), n.z, n.y, n.x);
  }

 private:
  /// Vector loads may run this far past either end.
  static constexpr std::int64_t padding = 32;

  void arrange(Real* data, int count, const Range& range) {
    const Index n = range.extent();
    data_ = data;
    count_ = count;
    range_ = range;
    size_ = range.size();
    row_ = n.y > 1 ? n.x : 0;
    plane_ = n.z > 1 ? std::int64_t{n.x} * n.y : 0;
    box_ = range.blocks() > 1 ? size_ / range.blocks() : 0;
    origin_ = 0;
    origin_ = -offset(range.begin);
  }

  Kokkos::View<Real*> storage_;
  Real* data_ = nullptr;
  std::int64_t origin_ = 0;
  std::int64_t row_ = 0;
  std::int64_t plane_ = 0;
  std::int64_t box_ = 0;
  std::int64_t size_ = 0;
  Range range_;
  int count_ = 0;
};

using Fields = BasicFields<double>;

}  // namespace lodestone
