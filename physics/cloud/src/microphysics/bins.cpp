// Spectral bins of drops and of ice, after Khain et al. (2004). Each species is the mixing ratio in
// one bin, and all particles of a bin have its mass.

#include <fmt/format.h>

#include "builtin.hpp"
#include "microphysics/coagulation.hpp"

namespace lodestone::cloud::detail {

class Bins final : public Microphysics {
 public:
  explicit Bins(const Section& keys)
      : tables_(keys), nuclei_(1e6 * keys.get("nuclei_per_cc", 100.0, between(0, 1e4))) {}

  std::vector<Species> species() const override {
    std::vector<Species> all{vapour_species()};
    for (int n = 0; n < 2 * bins(); ++n) {
      const bool liquid = n < bins();
      const double radius = tables_.drop_radius(n % bins());
      all.push_back({.name = fmt::format("{}_bin_{:02}", liquid ? "drop" : "ice", n % bins()),
                     .phase = liquid ? Phase::liquid : Phase::ice,
                     .radius = radius < (liquid ? 50e-6 : 200e-6) ? radius : 0});
    }
    return all;
  }

  int falling_groups() const override { return 2 * bins(); }

  KOKKOS_FUNCTION double convert(Cell cell, double dt) const override {
    const Water before = water(cell);
    const double t = cell.temperature;
    if (before.liquid + before.ice == 0 && !supersaturated(cell)) {
      return t;
    }
    if constexpr (simd::width == 1) {
      return evolve(cell, before, dt);
    } else {  // a cell's bins lie whole fields apart, and would evict each other from a CPU's cache
      std::array<double, 1 + 2 * BinTables::most_bins> near;
      for (int n = 0; n <= 2 * bins(); ++n) {
        near[n] = cell[n];
      }
      const double after =
          evolve({cell.density, t, cell.pressure, {near.data(), 1, 0, 1}}, before, dt);
      for (int n = 0; n <= 2 * bins(); ++n) {
        cell[n] = near[n];
      }
      return after;
    }
  }

  KOKKOS_FUNCTION double fall(FieldColumn gas, FieldColumn q, int group, double dt) const override {
    const double speed = tables_.particles(group).speed;
    return settle(gas, q, 1 + group, -1, dt, [&](double density, double, double&) {
      return FallSpeeds{speed * std::sqrt(reference_density / density)};
    });
  }

  KOKKOS_FUNCTION double reflectivity(Cell cell) const override {
    double sum = 0;
    for (int n = 0; n < 2 * bins(); ++n) {
      sum += (n < bins() ? 1 : ice_dielectric) * cell[1 + n] * mass(n);
    }
    return sum * cell.density * 36e18 / (pi * pi * water_density * water_density);
  }

 private:
  constexpr int bins() const { return tables_.bins; }
  LODESTONE_INLINE double mass(int n) const { return tables_.particles(n).mass; }

  LODESTONE_INLINE double evolve(const Cell& cell, const Water& before, double dt) const {
    const double t = cell.temperature;
    const double energy = before.energy(t);
    drop_traces(cell);
    condense(cell, energy, dt);
    if (t < melting_point) {
      deposit(cell, energy, dt);
      freeze(cell, dt);
    } else if (before.ice > trace) {
      melt(cell, before.heat_capacity(), dt);
    }
    coagulate(tables_, cell, dt);
    burst(tables_, cell, dt);
    return water(cell).temperature(energy);
  }

  LODESTONE_INLINE Water water(const Cell& cell) const {
    Water sum{cell[0]};
    for (int n = 0; n < bins(); ++n) {
      sum.liquid += cell[1 + n];
      sum.ice += cell[1 + bins() + n];
    }
    return sum;
  }

  LODESTONE_INLINE void drop_traces(const Cell& cell) const {
    double freed = 0;
    for (int n = 1; n <= 2 * bins(); ++n) {
      if (const double q = cell[n]; q > 0 && q <= trace) {
        freed += q;
        cell[n] = 0;
      }
    }
    cell[0] += freed;
  }

  /// Particles per kg in the spectrum that begins at row `first`.
  LODESTONE_INLINE double number(const Cell& cell, int first) const {
    double sum = 0;
    for (int n = first; n < first + bins(); ++n) {
      sum += cell[1 + n] * tables_.particles(n).per_mass;
    }
    return sum;
  }

  /// The relative gain of a particle that gains 4 pi r `drive` kg, with r² changing linearly.
  LODESTONE_INLINE double gain(int n, double drive) const {
    const BinTables::Particle& one = tables_.particles(n);
    const double x =
        simd::max(-1.0, 8 * pi / 3 * one.radius * one.ventilation * drive * one.per_mass);
    const double root = std::sqrt(1 + x);
    return x * (root + 1 / (1 + root));
  }

  /// Moves the particles of row n to the two bins around their new mass, which keeps both mass and
  /// number (Kovetz and Olund 1969). Returns the mass gained. `spread` is what the last row left
  /// for `narrow` to take back, and becomes what this one leaves.
  LODESTONE_INLINE double resize(const Cell& cell, int first, int n, double relative_gain,
                                 double& spread) const {
    const double before = cell[1 + n];
    const double after = before * simd::max(0.0, 1 + relative_gain);
    const double each = mass(n) * (1 + relative_gain);
    int k = n;
    while (k > first && (mass(k) > each || k == first + bins() - 1)) {
      --k;
    }
    while (k < first + bins() - 2 && mass(k + 1) <= each) {
      ++k;
    }
    const double upper_number = before / mass(n) * (each - mass(k)) / (mass(k + 1) - mass(k));
    const double upper = clamped(upper_number * mass(k + 1), 0, after);
    cell[1 + n] = 0;
    cell[1 + k] += after - upper;
    cell[2 + k] += upper;
    const int middle = relative_gain > 0 ? k + 1 : k;
    const double added = upper / mass(k + 1) * (mass(k + 1) - mass(k)) * (mass(k + 1) - each);
    spread = middle > first && middle < first + bins() - 1 && each > mass(k)
                 ? simd::min(added, narrow(cell, middle, spread + added))
                 : 0;
    return after - before;
  }

  /// Takes back up to `spread` of the second moment of mass, which sharing particles between two
  /// bins has added, by drawing them from either side into row n (Khain et al. 2008). Returns the
  /// rest.
  LODESTONE_INLINE double narrow(const Cell& cell, int n, double spread) const {
    const double from_below = mass(n - 1) / (mass(n) - mass(n - 1));
    const double from_above = mass(n + 1) / (mass(n + 1) - mass(n));
    const double moved = simd::min(spread / (mass(n + 1) - mass(n - 1)),
                                   simd::min(cell[n] / from_below, cell[2 + n] / from_above));
    transfer(cell[n], cell[1 + n], moved * from_below);
    transfer(cell[2 + n], cell[1 + n], moved * from_above);
    return spread - moved * (mass(n + 1) - mass(n - 1));
  }

  /// Grows or shrinks a spectrum by `gain`, scaled to change its mass by at most `most`. The
  /// difference is taken from the vapour, or with `shed` given to drops of the same bin.
  LODESTONE_INLINE void grow(const Cell& cell, int first, double drive, double most,
                             bool shed) const {
    double total = 0;
    for (int n = first; n < first + bins(); ++n) {
      total += cell[1 + n] > 0 ? cell[1 + n] * gain(n, drive) : 0;
    }
    const double scale = std::fabs(total) > most ? most / std::fabs(total) : 1;
    double vapour = cell[0];
    double spread = 0;
    for (int step = 0; step < bins() && total != 0; ++step) {
      // Against the motion, so that no particle is moved twice.
      const int n = first + (drive > 0 ? bins() - 1 - step : step);
      if (cell[1 + n] > 0) {
        const double gained = resize(cell, first, n, scale * gain(n, drive), spread);
        if (shed) {
          cell[1 + n - first] -= gained;
        } else {
          vapour -= gained;
        }
      } else {
        spread = 0;
      }
    }
    cell[0] = vapour;
  }

  /// Diffusion to or from a spectrum, under a supersaturation that it relaxes during the step.
  LODESTONE_INLINE void diffuse(const Cell& cell, int first, const Saturation& limit,
                                double dt) const {
    double exchange = 0;
    for (int n = first; n < first + bins(); ++n) {
      const BinTables::Particle& one = tables_.particles(n);
      exchange += cell[1 + n] * 4 * pi * one.radius * one.ventilation * one.per_mass;
    }
    if (exchange > 0) {
      const double rate = exchange * limit.growth * limit.feedback / limit.mixing_ratio;
      const double time = -std::expm1(-rate * dt) / rate;
      grow(cell, first, limit.growth * (cell[0] / limit.mixing_ratio - 1) * time,
           std::fabs(limit.excess(cell[0])), false);
    }
  }

  /// Tops a spectrum up to `wanted` particles per m³, in its smallest bin.
  LODESTONE_INLINE void nucleate(const Cell& cell, int first, double wanted,
                                 const Saturation& limit) const {
    const double missing = wanted / cell.density - number(cell, first);
    transfer(cell[0], cell[1 + first], simd::min(missing * mass(first), limit.excess(cell[0]) / 2));
  }

  /// Nuclei activate as the root of the supersaturation (Twomey 1959), and all of them at 1%.
  LODESTONE_INLINE void condense(const Cell& cell, double energy, double dt) const {
    const Water now = water(cell);
    const Saturation limit(cell, now.temperature(energy), now.heat_capacity(), false);
    if (const double percent = 100 * (cell[0] / limit.mixing_ratio - 1); percent > 1e-6) {
      nucleate(cell, 0, nuclei_ * std::sqrt(simd::min(percent, 1.0)), limit);
    }
    diffuse(cell, 0, limit, dt);
  }

  LODESTONE_INLINE void deposit(const Cell& cell, double energy, double dt) const {
    const Water now = water(cell);
    const double t = now.temperature(energy);
    const Saturation limit(cell, t, now.heat_capacity(), true);
    const double over_liquid = cell[0] * cell.density * r_vapour * t / saturation_pressure(t);
    if (nucleates(t, over_liquid, cell[0] / limit.mixing_ratio)) {
      nucleate(cell, bins(), ice_nuclei(t), limit);
    }
    diffuse(cell, bins(), limit, dt);
  }

  LODESTONE_INLINE void freeze(const Cell& cell, double dt) const {
    const bool all = cell.temperature < homogeneous_freezing;
    const double chance = all ? 1e30 : dt * freezing_rate(cell.temperature) / water_density;
    for (int n = 0; n < bins(); ++n) {
      if (const double drops = cell[1 + n]; drops > 0) {
        transfer(cell[1 + n], cell[1 + bins() + n], -drops * std::expm1(-chance * mass(n)));
      }
    }
  }

  /// By conduction alone, with the water shed at once.
  LODESTONE_INLINE void melt(const Cell& cell, double heat_capacity, double dt) const {
    const double warmth = (cell.temperature - melting_point) / fusion_heat(melting_point);
    grow(cell, bins(), -dt * conductivity((cell.temperature + melting_point) / 2) * warmth,
         heat_capacity * warmth, true);
  }

  BinTables tables_;
  double nuclei_;  ///< per m³
};

void add_bins(Registry<DevicePtr<Microphysics>>& registry) { registry.add<Bins>("bins"); }

}  // namespace lodestone::cloud::detail
