#pragma once

#include <vector>

#include "lodestone/range.hpp"

namespace lodestone::detail {

/// The quotient rounded down, for a negative `index` too.
constexpr int divide_down(int index, int divisor) {
  return index / divisor - (index % divisor < 0 ? 1 : 0);
}

/// The cells themselves, or all their faces of one kind.
constexpr Range places_of(const Range& cells, Place place) {
  return {cells.begin, cells.end + stagger(place)};
}

/// Fields on the host over a box of cells, each with room for the upper faces too. Both faces
/// across a collapsed axis are stored.
template <class Value>
class BasicPatch {
 public:
  BasicPatch(const Range& cells, std::size_t count)
      : cells_(cells),
        row_(cells.extent().x + 1),
        plane_(row_ * (cells.extent().y + 1)),
        size_(plane_ * (cells.extent().z + 1)),
        values_(count * static_cast<std::size_t>(size_)) {}

  const Range& cells() const { return cells_; }
  std::size_t size() const { return values_.size(); }

  Value& operator()(int field, Index at) { return values_[offset(field, at)]; }
  const Value& operator()(int field, Index at) const { return values_[offset(field, at)]; }

 private:
  std::int64_t offset(int field, Index at) const {
    const Index inside = at - cells_.begin;
    return field * size_ + inside.z * plane_ + inside.y * row_ + inside.x;
  }

  Range cells_;
  std::int64_t row_;
  std::int64_t plane_;
  std::int64_t size_;
  std::vector<Value> values_;
};

using Patch = BasicPatch<double>;

}  // namespace lodestone::detail
