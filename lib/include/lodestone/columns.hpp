#pragma once

// Loops over vertical columns, for physics that couples the levels of each and nothing sideways.

#include "lodestone/fields.hpp"
#include "lodestone/loops.hpp"

namespace lodestone {

/// One column of some Fields, light enough to pass by value to a virtual function.
class FieldColumn {
 public:
  /// Level 0 is at `foot`.
  KOKKOS_FUNCTION FieldColumn(const Fields& fields, Index foot, int levels)
      : FieldColumn(fields.data(0) + fields.offset(foot), fields.data(1) - fields.data(0),
                    fields.stride(2), levels) {}

  /// Over memory in any layout. The strides count elements.
  constexpr FieldColumn(double* foot, std::int64_t field_stride, std::int64_t level_stride,
                        int levels)
      : foot_(foot), field_stride_(field_stride), level_stride_(level_stride), levels_(levels) {}

  constexpr int levels() const { return levels_; }

  LODESTONE_INLINE double& operator()(int field, int level) const {
    return foot_[field * field_stride_ + level * level_stride_];
  }

 private:
  double* foot_;
  std::int64_t field_stride_;
  std::int64_t level_stride_;
  int levels_;
};

namespace detail {

template <class Body>
struct ForColumnTask {
  Body body;
  int foot;
  KOKKOS_FUNCTION void operator()(Index at) const { body(Index{at.x, at.y, foot}, at.z); }
};

}  // namespace detail

/// Calls `body(Index foot)` with the lowest index of each column of `range`. Neighbouring threads
/// take neighbouring columns, so their accesses to one level coalesce.
template <class Body>
void for_each_column(const char* label, const Range& range, const Body& body) {
  for_each(label, range.with(2, range.begin.z, std::min(range.begin.z + 1, range.end.z)), body);
}

/// Calls `body(Index foot, int task)` for `tasks` independent jobs in each column, such as species.
template <class Body>
void for_each_column(const char* label, const Range& range, int tasks, const Body& body) {
  for_each(label, range.with(2, 0, range.empty() ? 0 : tasks),
           detail::ForColumnTask<Body>{body, range.begin.z});
}

}  // namespace lodestone
