#include "driving/driver.hpp"

namespace lodestone::solar::detail {

/// What a map's value must be multiplied by. An electric field of 1 V/cm is 1e8 gauss cm/s.
constexpr double to_state_units(int map) {
  return map < mapped::field ? 1 : (map < mapped::electric_field ? 1 : 1e8) / gauss_per_unit;
}

/// Where a column meets the bottom. That of a ghost is its image's within the mesh.
KOKKOS_INLINE_FUNCTION Vec3 foot_of(const Block& block, Index at) {
  const Index in_mesh{wrapped(at.x + block.offset.x, block.mesh_cells.x),
                      wrapped(at.y + block.offset.y, block.mesh_cells.y), 0};
  const Vec3 centre = block.position(in_mesh - block.offset);
  return {centre.x, centre.y, block.mesh_lower.z};
}

struct EvaluateMaps {
  FormulaProgram program;
  MapFlags given;
  Block block;
  double time;
  bool checks;  ///< false for a time that the run may never reach
  Fields out;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const Vec3 place = foot_of(block, at);
    const FormulaValues values(
        program, [&](int variable) { return position_or_time(variable, place, time); });
    for (int map = 0; map < mapped::count; ++map) {
      if (given[map]) {
        const double lowest = must_be_positive(map) ? 1e-300 : -HUGE_VAL;
        out(map, at) =
            to_state_units(map) *
            (checks ? program.checked(map, values[map], place, time, NAN, lowest) : values[map]);
      }
    }
  }
};

struct SampleTube {
  Emergence tube;
  Block block;
  double time;
  Fields out;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const Vec3 offset = nearest_image(block, foot_of(block, at) - tube.centre);
    const Emergence::Sample sample = tube.at({offset.x, offset.y, -0.5 * block.spacing.z}, time);
    for (int axis = 0; axis < 3; ++axis) {
      out(mapped::velocity + axis, at) = sample.inside ? (axis == 2 ? tube.speed : 0) : NAN;
    }
    out(mapped::field, at) = sample.field_x / gauss_per_unit;
    out(mapped::field + 1, at) = sample.field_y / gauss_per_unit;
  }
};

double fastest_in_maps(const DrivenValues& maps) {
  return max_over(
      "lodestone::solar::driven_speed", maps.earlier.range(), KOKKOS_LAMBDA(Index at) {
        Vec3 velocity = maps.pair(mapped::velocity, at);
        velocity.z = maps.value_or(mapped::velocity + 2, at, 0);
        return std::sqrt(dot(velocity, velocity));
      });
}

namespace {

double speed_gained_in(const MapFile& file, double from, double to) {
  const std::vector<double>& times = file.times();
  const std::vector<double>& speeds = file.speeds();
  const auto speed_at = [&](double time) {
    const auto next =
        static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
    if (next == 0 || next == times.size()) {
      return next == 0 ? speeds.front() : speeds.back();
    }
    const double share = (time - times[next - 1]) / (times[next] - times[next - 1]);
    return std::lerp(speeds[next - 1], speeds[next], share);
  };
  double fastest = speed_at(to);
  for (std::size_t n = 0; n < times.size(); ++n) {
    fastest = times[n] > from && times[n] < to ? std::max(fastest, speeds[n]) : fastest;
  }
  return std::max(fastest - speed_at(from), 0.0);
}

}  // namespace

double Driver::bytes(const Block& block) {
  return 2.0 * sizeof(double) * int{mapped::count} *
         static_cast<double>(block.with_ghosts().with(2, 0, 1).size());
}

Driver::Driver(const Maps& maps, const Block& block) : maps_(&maps), block_(block) {
  const Range layer = block.with_ghosts().with(2, 0, 1);
  values_.given = maps.given;
  values_.earlier = Fields("lodestone::solar::driver", mapped::count, layer);
  values_.later =
      maps.file ? Fields("lodestone::solar::driver", mapped::count, layer) : values_.earlier;
}

void Driver::read(int frame, const Fields& maps) const {
  for (int map = 0; map < mapped::count; ++map) {
    if (!maps_->given.at(map)) {
      continue;
    }
    std::vector<double> own = maps_->file->read(map, frame, maps.range().shifted(block_.offset));
    for (double& value : own) {
      value *= to_state_units(map);
    }
    upload(own, maps, map);
  }
}

void Driver::follow_file(double time) {
  const std::vector<double>& times = maps_->file->times();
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
}

const DrivenValues& Driver::at(double time) {
  if (std::exchange(time_, time) == time) {
    return values_;
  }
  const Fields& out = values_.earlier;
  if (maps_->formulas) {
    for_each("lodestone::solar::map_formulas", out.range(),
             EvaluateMaps{*maps_->formulas, maps_->given, block_, maps_->start + time, true, out});
  } else if (maps_->emergence) {
    for_each("lodestone::solar::emergence", out.range(),
             SampleTube{*maps_->emergence, block_, time, out});
  } else {
    follow_file(maps_->start + time);
  }
  return values_;
}

double Driver::speed_gained(double from, double to) {
  if (maps_->file) {
    return speed_gained_in(*maps_->file, maps_->start + from, maps_->start + to);
  }
  if (maps_->emergence) {
    return maps_->emergence->speed;
  }
  for_each("lodestone::solar::map_formulas", values_.earlier.range(),
           EvaluateMaps{*maps_->formulas, maps_->given, block_, maps_->start + to, false,
                        values_.earlier});
  time_.reset();
  const double later = fastest_in_maps(values_);
  return std::max(later - fastest_in_maps(at(from)), 0.0);
}

}  // namespace lodestone::solar::detail
