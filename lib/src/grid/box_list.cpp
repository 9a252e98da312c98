#include "lodestone/box_list.hpp"

#include <bit>

namespace lodestone {

detail::BoxTeams::BoxTeams(std::size_t boxes, std::int64_t largest, int each)
    : boxes_(static_cast<std::int64_t>(boxes)) {
  if (on_gpu) {
    const auto wanted = static_cast<std::uint64_t>(divide_up(largest, each));
    team_bits_ = std::clamp(std::countr_zero(std::bit_ceil(wanted)), 5, 16);
  }
}

BoxList::BoxList(const std::vector<Range>& boxes) : boxes_(upload("lodestone::boxes", boxes)) {
  if (!boxes.empty()) {
    teams_ = {boxes.size(), std::ranges::max(boxes, {}, &Range::size).size(), 1};
  }
}

}  // namespace lodestone
