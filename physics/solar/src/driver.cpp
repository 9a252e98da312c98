#include "driver.hpp"

#include "lodestone/read_dataset.hpp"

namespace lodestone::solar::detail {

Driver::Driver(const Driving& driving, const Block& block) : driving_(&driving), block_(block) {
  const Range layer = block.with_ghosts().with(2, 0, 1);
  values_.given = driving.given;
  values_.earlier = Fields("lodestone::solar::driver", mhd_count, layer);
  values_.later = Fields("lodestone::solar::driver", mhd_count, layer);
}

void Driver::read(int frame, const Fields& maps) const {
  const Index n{block_.mesh_cells.x, block_.mesh_cells.y, static_cast<int>(driving_->times.size())};
  const Range& layer = maps.range();
  for (int map = 0; map < mhd_count; ++map) {
    if (!driving_->given.at(map)) {
      continue;
    }
    const char* name = Driving::names.at(map);
    const std::vector<double> whole =
        read_box(driving_->path, name, n, Range{{}, n}.with(2, frame, frame + 1));
    std::vector<double> own;
    for (int y = layer.begin.y; y < layer.end.y; ++y) {
      for (int x = layer.begin.x; x < layer.end.x; ++x) {
        const std::size_t row = (y + block_.offset.y + 2 * n.y) % n.y;
        const double value = whole[row * n.x + (x + block_.offset.x + 2 * n.x) % n.x];
        own.push_back(map >= state::field ? value / gauss_per_unit : value);
      }
    }
    upload(own, maps, map);
  }
}

const DrivenValues& Driver::at(double time) {
  const std::vector<double>& times = driving_->times;
  const int last = static_cast<int>(times.size()) - 1;
  const int passed = static_cast<int>(std::ranges::upper_bound(times, time) - times.begin());
  const int frame = std::max(std::min(passed - 1, last - 1), 0);
  if (frame_ != frame) {
    if (frame_ == frame - 1) {
      std::swap(values_.earlier, values_.later);
    } else {
      read(frame, values_.earlier);
    }
    read(std::min(frame + 1, last), values_.later);
    frame_ = frame;
  }
  values_.share = last == 0 ? 0 : (time - times[frame]) / (times[frame + 1] - times[frame]);
  return values_;
}

}  // namespace lodestone::solar::detail
