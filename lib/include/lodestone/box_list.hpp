#pragma once

// Loops over many small boxes of indices, each in a block of its own, in one kernel.

#include <string>
#include <vector>

#include "lodestone/backend.hpp"
#include "lodestone/range.hpp"
#include "lodestone/upload.hpp"

namespace lodestone {

namespace detail {

/// How the threads share a list of boxes. On a CPU one takes a whole box. On a GPU each box has a
/// power of two of them, which stride through it.
class BoxTeams {
 public:
  BoxTeams() = default;
  /// In the `largest` box a thread should take about `each` elements.
  BoxTeams(std::size_t boxes, std::int64_t largest, int each);

  std::int64_t threads() const { return boxes_ << team_bits_; }
  constexpr std::int64_t box_of(std::int64_t thread) const { return thread >> team_bits_; }

  /// Calls `visit(Index)` for the thread's share of a box.
  template <class Visit>
  LODESTONE_INLINE void share(std::int64_t thread, Index first, Index extent,
                              const Visit& visit) const {
    if constexpr (on_gpu) {
      const int team = 1 << team_bits_;
      for (auto n = static_cast<int>(thread & (team - 1)); n < extent.x * extent.y * extent.z;
           n += team) {
        visit(first + unflatten(static_cast<unsigned>(n), extent));
      }
    } else {
      for (int z = 0; z < extent.z; ++z) {
        for (int y = 0; y < extent.y; ++y) {
          for (int x = 0; x < extent.x; ++x) {
            visit(first + Index{x, y, z});
          }
        }
      }
    }
  }

 private:
  std::int64_t boxes_ = 0;
  int team_bits_ = 0;
};

template <class Body>
struct ForBoxes {
  const Range* boxes;
  BoxTeams teams;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const Range box = boxes[teams.box_of(thread)];
    teams.share(thread, box.begin, box.extent(), body);
  }
};

}  // namespace detail

class BoxList {
 public:
  BoxList() = default;
  /// Each box lies in one block.
  explicit BoxList(const std::vector<Range>& boxes);

  /// Calls `body(Index)` on the device for each index of each box, in no particular order.
  template <class Body>
  void for_each(const char* label, const Body& body) const {
    if (boxes_.size() > 0) {
      Kokkos::parallel_for(label, flat_policy(teams_.threads()),
                           detail::ForBoxes<Body>{boxes_.data(), teams_, body});
    }
  }

 private:
  Kokkos::View<Range*> boxes_;
  detail::BoxTeams teams_;
};

}  // namespace lodestone
