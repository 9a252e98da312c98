#pragma once

// Kernels that are written once for a Pack: a SIMD vector along x on a CPU, one number on a GPU.

#include "lodestone/block.hpp"
#include "lodestone/fields.hpp"
#include "lodestone/pack_loops.hpp"

namespace lodestone::simd {

/// Fields as a Site reads them: far smaller to capture than the Fields, which must outlive it.
class Values {
 public:
  Values() = default;
  Values(const Fields& fields)
      : data_(fields.count() > 0 ? fields.data(0) : nullptr), size_(fields.range().size()) {}

  /// False if there are no fields.
  constexpr explicit operator bool() const { return data_ != nullptr; }
  constexpr double* data(int field) const { return data_ + field * size_; }
  constexpr double* operator[](int field) const { return data(field); }

  /// The fields from this one on.
  constexpr Values from(int field) const {
    Values rest = *this;
    rest.data_ = (*this)[field];
    return rest;
  }

 private:
  double* data_ = nullptr;
  std::int64_t size_ = 0;
};

/// The layout of all fields over a block's `allocated()` range.
class Lattice {
 public:
  Lattice() = default;
  explicit Lattice(const Block& block) : cells_(block.interior().end) {
    const Fields shape(nullptr, 0, block.allocated());
    origin_ = shape.offset({});
    block_step_ = shape.block_stride();
    for (int axis = 0; axis < 3; ++axis) {
      steps_[axis] = block.active(axis) ? shape.stride(axis) : 0;
    }
  }

  /// The shift to the next cell along `axis`, which is 0 if that is collapsed.
  constexpr std::int64_t step(int axis) const {
    return axis == 0 ? +steps_.x : (axis == 1 ? +steps_.y : +steps_.z);
  }
  constexpr bool active(int axis) const { return step(axis) != 0; }
  constexpr std::int64_t offset(Index at) const {
    return origin_ + at.x + at.y * steps_.y + at.z * steps_.z + at.block * block_step_;
  }

  /// The block's cells, faces or edges, and `margin` more on each side. Nothing is added along a
  /// collapsed axis.
  constexpr Range places(Place place = Place::cell, Index margin = {}) const {
    const auto where_active = [this](Index n) {
      return Index{active(0) ? n.x : 0, active(1) ? n.y : 0, active(2) ? n.z : 0};
    };
    return Range{{}, cells_ + where_active(stagger(place))}.grown(where_active(margin));
  }

 private:
  Index cells_;
  Triple<std::int64_t> steps_;
  std::int64_t block_step_ = 0;
  std::int64_t origin_ = 0;
};

/// A Pack of neighbours along x, whose lanes are `Real`. Lanes past the end of a loop read whatever
/// is there, and write nothing. `values` is a Values, or BasicFields of either precision over the
/// block's `allocated()` range. A `shift` is a sum of the Lattice's steps.
template <class Real>
class BasicSite {
 public:
  using Pack = PackOf<Real>;

  LODESTONE_INLINE BasicSite(const LanesOf<Real>& lanes, std::int64_t offset)
      : lanes_(lanes), offset_(offset) {}

  /// The index of the first lane, and its position within each field.
  LODESTONE_INLINE Index at() const { return lanes_.at(); }
  LODESTONE_INLINE std::int64_t offset() const { return offset_; }
  LODESTONE_INLINE const LanesOf<Real>& lanes() const { return lanes_; }
  LODESTONE_INLINE auto within(const Range& range) const { return lanes_.within(range).mask(); }

  /// The site with only the lanes in `range`. Test it before writing through it.
  LODESTONE_INLINE BasicSite part_in(const Range& range) const {
    return {lanes_.within(range), offset_};
  }
  LODESTONE_INLINE BasicSite part_below(Index end) const { return {lanes_.below(end), offset_}; }
  LODESTONE_INLINE explicit operator bool() const { return static_cast<bool>(lanes_); }

  template <class View>
  LODESTONE_INLINE Pack operator()(const View& values, int field, std::int64_t shift = 0) const {
    return load<Pack>(values.data(field) + offset_ + shift);
  }
  /// Three fields from `field` on.
  template <class View>
  LODESTONE_INLINE Triple<Pack> vector(const View& values, int field,
                                       std::int64_t shift = 0) const {
    return {(*this)(values, field, shift), (*this)(values, field + 1, shift),
            (*this)(values, field + 2, shift)};
  }

  template <class View>
  LODESTONE_INLINE void set(const View& values, int field, Pack value,
                            std::int64_t shift = 0) const {
    lanes_.store(values.data(field) + offset_ + shift, value);
  }
  template <class View>
  LODESTONE_INLINE void add(const View& values, int field, Pack value) const {
    set(values, field, (*this)(values, field) + value);
  }
  /// For memory outside the Lattice: the first lane goes to `address`, and the others follow it.
  LODESTONE_INLINE void store(double* address, Pack value) const { lanes_.store(address, value); }

 private:
  LanesOf<Real> lanes_;
  std::int64_t offset_;
};

using Site = BasicSite<double>;

}  // namespace lodestone::simd

namespace lodestone::detail {

template <class Real, class Body>
struct AtSite {
  simd::Lattice lattice;
  Body body;

  LODESTONE_FLATTEN KOKKOS_FUNCTION auto operator()(const simd::LanesOf<Real>& lanes) const {
    return body(simd::BasicSite<Real>(lanes, lattice.offset(lanes.at())));
  }
};

}  // namespace lodestone::detail

namespace lodestone::simd {

/// Calls `body(const BasicSite<Real>&)` for Packs that cover `range`. `Properties` go to the Kokkos
/// policy.
template <class Real = double, class... Properties, class Body>
void for_each_site(const char* label, const Lattice& lattice, const Range& range,
                   const Body& body) {
  for_each_pack<Real, Properties...>(label, range, detail::AtSite<Real, Body>{lattice, body});
}

/// The largest of `body(site) -> Pack`, for values that are not negative or NaN.
template <class Real = double, class... Properties, class Body>
double max_over_sites(const char* label, const Lattice& lattice, const Range& range,
                      const Body& body) {
  return max_over_packs<Real, Properties...>(label, range,
                                             detail::AtSite<Real, Body>{lattice, body});
}

}  // namespace lodestone::simd
