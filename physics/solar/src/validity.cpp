#include "validity.hpp"

#include <fmt/format.h>

#include "lodestone/loops.hpp"

namespace lodestone::solar::detail {
namespace {

/// An event that puts the result in doubt if it meets more than a share of the cells in one step.
struct Concern {
  Event event;
  const char* scalar;
  double most;
  bool in_each_pass;  ///< whether every stage and sweep counts it anew
  const char* what;
  const char* remedy;
};

constexpr std::array concerns{
    Concern{Event::outside_eos, "peak_share_outside_eos_table", 0.05, false,
            "the gas left its table", "change the set-up, or choose a solar.eos that covers it"},
    Concern{Event::outside_opacity, "peak_share_outside_opacity_table", 0.05, false,
            "the gas left the opacity table",
            "change the set-up, or choose a radiation.opacity that covers it"},
    Concern{Event::density_floor, "peak_share_density_floors", 0.02, true,
            "limits.density_floor added mass", "lower it, or lower the top of the box"},
    Concern{Event::energy_floor, "peak_share_energy_floors", 0.02, true,
            "limits.energy_floor added heat", "lower it, or lower the top of the box"},
    Concern{Event::energy_cap, "peak_share_energy_caps", 0.02, true,
            "limits.energy_cap removed heat", "raise it"},
    Concern{Event::speed_cap, "peak_share_speed_caps", 0.02, true,
            "limits.speed_cap slowed the gas", "raise it"},
    Concern{Event::heating_cap, "peak_share_heating_caps", 0.02, false,
            "the thin losses were too fast to follow", "shorten the step with time.max_dt"},
    Concern{Event::ambipolar_cap, "peak_share_ambipolar_caps", 0.05, false,
            "limits.ambipolar_cap held the diffusivity down", "raise it"},
    Concern{Event::slow_alfven_limit, "peak_share_slow_alfven_limit", 0.05, false,
            "solar.alfven_limit held the field's waves below the speed of the flow or of sound",
            "raise it"}};

constexpr const char* top_remedy = "raise the top with mesh.upper, or lower bottom.pressure";
constexpr const char* bottom_remedy = "raise bottom.pressure, or start from a deeper model";

}  // namespace

void count_misplaced_surface(const Work& work, double gravity) {
  const Block& block = work.block;
  const int layers = block.mesh_cells.z;
  const double per_half_cell = 2 / block.spacing.z;
  simd::for_each_pack(
      "lodestone::solar::top_depth", own_layers(block, layers - 1, layers),
      KOKKOS_LAMBDA(const Lanes& lanes) {
        const Index at = lanes.at();
        // This is the optical depth of the gas that would lie on the top cell, in hydrostatic
        // balance.
        const Pack scale_height = (1 / gravity) * load(&work.thermal(thermal::pressure, at)) *
                                  load(&work.thermal(thermal::volume, at));
        const Pack depth = per_half_cell * load(&work.held(held::optical_depth, at)) * scale_height;
        work.tally.add(Event::surface_near_top, depth > 0.1 && lanes.mask());
        work.tally.add(Event::surface_above_top, depth > 1.0 && lanes.mask());
        work.tally.add(Event::surface_far_above_top, depth > 100.0 && lanes.mask());
      });
  simd::for_each_pack(
      "lodestone::solar::bottom_depth", own_layers(block, 0, 1), KOKKOS_LAMBDA(const Lanes& lanes) {
        const Pack depth = load(&work.held(held::optical_depth, lanes.at()));
        work.tally.add(Event::surface_near_bottom, depth < 10.0 && lanes.mask());
        work.tally.add(Event::surface_below_bottom, depth < 1.0 && lanes.mask());
      });
}

void Validity::record(const EventCounts& events, int passes, Scalars& scalars) {
  latest_ = events;
  const auto cells = static_cast<double>(Range{{}, settings_->mesh.cells}.size());
  for (const Concern& concern : concerns) {
    // With a corona the Alfven limit rises by itself, after the first step.
    const bool mended = concern.event == Event::slow_alfven_limit && settings_->corona;
    const double count = mended ? 0 : events.at(static_cast<std::size_t>(concern.event));
    double& peak = scalars[concern.scalar];
    peak = std::max(peak, count / (cells * (concern.in_each_pass ? passes : 1)));
  }
}

bool Validity::in_most_columns(Event event) const {
  const Index cells = settings_->mesh.cells;
  return latest_.at(static_cast<std::size_t>(event)) > 0.5 * cells.x * cells.y;
}

std::string Validity::breakdown(double time) const {
  // A first state may still be looked at, and its surface may sink into the box as it cools.
  const double height = settings_->mesh.upper.z - settings_->mesh.lower.z;
  const bool settled = settings_->gravity * time * time > 8 * height;  // two times of free fall
  if (time > 0 &&
      in_most_columns(settled ? Event::surface_above_top : Event::surface_far_above_top)) {
    return fmt::format("the visible surface lies at or above the top of the box; {}", top_remedy);
  }
  if (time > 0 && settings_->is_fed_by_convection() &&
      in_most_columns(Event::surface_below_bottom)) {
    return fmt::format("the visible surface lies below the bottom of the box; {}", bottom_remedy);
  }
  return {};
}

std::vector<std::string> Validity::doubts(const Scalars& scalars) const {
  std::vector<std::string> lines;
  for (const Concern& concern : concerns) {
    if (const double peak = scalars.at(concern.scalar); peak > concern.most) {
      lines.push_back(fmt::format("{} in at least {:.0f}% of the cells at once; {}", concern.what,
                                  100 * peak, concern.remedy));
    }
  }
  const std::optional<Maps>& driving = settings_->driving;
  if (driving && driving->file &&
      std::ranges::max(driving->file->speeds()) > settings_->limits.speed_cap) {
    lines.emplace_back("the maps of bottom.path are faster than limits.speed_cap; raise it");
  }
  if (in_most_columns(Event::surface_near_top)) {
    lines.push_back(fmt::format(
        "the visible surface lies near or above the top of the box, so its light is wrong; {}",
        top_remedy));
  }
  if (in_most_columns(Event::surface_near_bottom)) {
    lines.push_back(fmt::format(
        "the visible surface lies near or below the bottom of the box, which sets its light; {}",
        bottom_remedy));
  }
  return lines;
}

}  // namespace lodestone::solar::detail
