#pragma once

// Floors and caps, and the count of every cell that meets one or leaves a table.

#include <array>

#include "cell.hpp"

namespace lodestone::solar::detail {

enum class Event : std::uint8_t {
  outside_eos,
  outside_opacity,
  density_floor,
  energy_floor,
  energy_cap,
  speed_cap,
  heating_cap,
  ambipolar_cap,
  // The rest only serve to judge the run, and history.csv leaves them out.
  slow_alfven_limit,
  surface_near_top,
  surface_above_top,
  surface_far_above_top,
  surface_near_bottom,
  surface_below_bottom,
  count
};

using EventCounts = std::array<double, static_cast<std::size_t>(Event::count)>;

inline constexpr std::array event_names{
    "outside_eos_table", "outside_opacity_table", "density_floors", "energy_floors", "energy_caps",
    "speed_caps",        "heating_caps",          "ambipolar_caps"};

/// Counts in device memory. Events are rare, so atomic additions cost little.
struct Tally {
  double* counts;

  LODESTONE_INLINE void add_one(Event event) const {
    Kokkos::atomic_add(counts + static_cast<int>(event), 1.0);
  }

  LODESTONE_INLINE void add(Event event, Mask lanes) const {
    if (simd::any(lanes)) {
      Kokkos::atomic_add(counts + static_cast<int>(event),
                         static_cast<double>(simd::count_true(lanes)));
    }
  }
};

/// Energies are per unit mass.
struct Limits {
  double density_floor;
  double energy_floor;
  double energy_cap;
  double speed_cap;
  double densest_capped;  ///< denser gas is rightly hot, deep in the star

  /// Leaves a cell within the limits, or with a NaN, exactly as it is.
  LODESTONE_INLINE void enforce(Conserved& u, Mask live, Mask counted, const Tally& tally) const {
    const Mask empty = u.density < density_floor;
    const Pack density = empty ? splat<Pack>(density_floor) : u.density;
    const Pack twice_kinetic = dot(u.momentum, u.momentum);  // these three are times density^2
    const Pack internal = u.energy * density - 0.5 * twice_kinetic;
    const Pack squared = density * density;
    const Mask cold = internal < energy_floor * squared;
    const Mask hot = internal > energy_cap * squared && density < densest_capped;
    const Mask fast = twice_kinetic > speed_cap * speed_cap * squared;
    const Mask changed = empty || cold || hot || fast;
    if (!simd::any(changed && live)) {
      return;
    }
    const Pack energy =
        cold ? splat<Pack>(energy_floor) : (hot ? splat<Pack>(energy_cap) : internal / squared);
    const Pack slowed = fast ? speed_cap * density / simd::sqrt(twice_kinetic) : splat<Pack>(1);
    u.density = density;
    u.momentum = slowed * u.momentum;
    u.energy = changed ? density * energy + 0.5 * dot(u.momentum, u.momentum) / density : u.energy;
    tally.add(Event::density_floor, empty && counted);
    tally.add(Event::energy_floor, cold && counted);
    tally.add(Event::energy_cap, hot && counted);
    tally.add(Event::speed_cap, fast && counted);
  }
};

}  // namespace lodestone::solar::detail
