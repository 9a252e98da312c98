// Spectral bins of drops and of ice, after Khain et al. (2004). Each species is the mixing ratio in
// one bin, and all particles of a bin have its mass.

#include <fmt/format.h>

#include "builtin.hpp"
#include "microphysics/bin_tables.hpp"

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

  KOKKOS_FUNCTION double convert(const Cell& cell, double dt) const override {
    const Water before = water(cell);
    const double t = cell.temperature;
    if (before.liquid + before.ice <= trace &&
        before.vapour * cell.density * r_vapour * t <= saturation_pressure(t, t < melting_point)) {
      return t;
    }
    const double energy = before.energy(t);
    condense(cell, energy, dt);
    if (t < melting_point) {
      deposit(cell, energy, dt);
      freeze(cell, dt);
    } else if (before.ice > trace) {
      melt(cell, before.heat_capacity(), dt);
    }
    coagulate(cell, dt);
    return water(cell).temperature(energy);
  }

  KOKKOS_FUNCTION double fall(FieldColumn gas, FieldColumn q, int group, double dt) const override {
    const double speed = tables_.particles(group).speed;
    return settle(gas, q, 1 + group, -1, dt, [&](double density, double, double&) {
      return FallSpeeds{speed * thin_air_factor(density)};
    });
  }

  KOKKOS_FUNCTION double reflectivity(const Cell& cell) const override {
    double sum = 0;
    for (int n = 0; n < 2 * bins(); ++n) {
      sum += (n < bins() ? 1 : ice_dielectric) * cell[1 + n] * mass(n);
    }
    return sum * cell.density * 36e18 / (pi * pi * water_density * water_density);
  }

 private:
  constexpr int bins() const { return tables_.bins; }
  LODESTONE_INLINE double mass(int n) const { return tables_.particles(n).mass; }

  LODESTONE_INLINE Water water(const Cell& cell) const {
    Water sum{cell[0]};
    for (int n = 0; n < bins(); ++n) {
      sum.liquid += cell[1 + n];
      sum.ice += cell[1 + bins() + n];
    }
    return sum;
  }

  /// Particles per kg in the spectrum that begins at row `first`.
  LODESTONE_INLINE double number(const Cell& cell, int first) const {
    double sum = 0;
    for (int n = first; n < first + bins(); ++n) {
      sum += cell[1 + n] / mass(n);
    }
    return sum;
  }

  /// The relative gain of a particle that gains 4 pi r `drive` kg, with r² changing linearly.
  LODESTONE_INLINE double gain(int n, double drive) const {
    const BinTables::Particle& one = tables_.particles(n);
    const double x = std::fmax(-1.0, 8 * pi / 3 * one.radius * one.ventilation * drive / one.mass);
    const double root = std::sqrt(1 + x);
    return x * (root + 1 / (1 + root));
  }

  /// Moves the particles of row n to the two bins around their new mass, which keeps both mass and
  /// number (Kovetz and Olund 1969). Returns the mass gained.
  LODESTONE_INLINE double resize(const Cell& cell, int first, int n, double relative_gain) const {
    const double before = cell[1 + n];
    const double after = before * std::fmax(0.0, 1 + relative_gain);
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
    return after - before;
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
    for (int step = 0; step < bins() && total != 0; ++step) {
      // Against the motion, so that no particle is moved twice.
      const int n = first + (drive > 0 ? bins() - 1 - step : step);
      if (cell[1 + n] > 0) {
        const bool remnant = drive < 0 && cell[1 + n] < 1e-6 * trace;
        const double gained = resize(cell, first, n, remnant ? -1 : scale * gain(n, drive));
        if (shed) {
          cell[1 + n - first] -= gained;
        } else {
          vapour -= gained;
        }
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
      exchange += cell[1 + n] * 4 * pi * one.radius * one.ventilation / one.mass;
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
    transfer(cell[0], cell[1 + first], std::fmin(missing * mass(first), limit.excess(cell[0]) / 2));
  }

  /// Nuclei activate as the root of the supersaturation (Twomey 1959), and all of them at 1%.
  LODESTONE_INLINE void condense(const Cell& cell, double energy, double dt) const {
    const Water now = water(cell);
    const Saturation limit(cell, now.temperature(energy), now.heat_capacity(), false);
    if (const double percent = 100 * (cell[0] / limit.mixing_ratio - 1); percent > 1e-6) {
      nucleate(cell, 0, nuclei_ * std::sqrt(std::fmin(percent, 1.0)), limit);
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

  /// Merges rows i and j, of which j is no lighter, into the spectrum at `first`, by Bott's (2000)
  /// exponential flux method. `exposure` is the step times the air's density and any efficiency.
  LODESTONE_INLINE void collide(const Cell& cell, int i, int j, int first, double exposure) const {
    const double light = cell[1 + i];
    const double heavy = cell[1 + j];
    if (light <= trace || heavy <= trace) {
      return;
    }
    const int bin = j < bins() ? j : j - bins();
    const BinTables::Merger merger = tables_.mergers(bin - (i < bins() ? i : i - bins()));
    const int last = first + bins() - 1;
    const int k = std::min(first + bin + merger.bins_up, last);
    // The share of the light particles that are caught. A heavy one that stays may catch many.
    const double half = i == j ? 0.5 : 1;
    double share = std::fmin(half, half * exposure * tables_.kernel(i, j) * heavy / mass(j));
    const double partners = light * mass(j) / mass(i);
    if (k != j) {
      share = std::fmin(share, heavy / partners);
    }
    const double merged = share * (light + partners);
    cell[1 + i] -= share * light;
    double there = cell[1 + j] + share * light;
    if (k != j) {
      const double taken = std::fmin(share * partners, cell[1 + j]);
      cell[1 + j] -= taken;
      there = cell[1 + k] + share * light + taken;
    }
    double flux = 0;
    if (k < last && merged > 0) {
      const double x = std::log(cell[2 + k] / there + 1e-60);
      const double c = merger.courant;
      flux = merged * (std::fabs(x) < 1e-9 ? c : -std::exp(x / 2) * std::expm1(-x * c) / x);
      flux = std::fmin(flux, std::fmin(merged, there));
      cell[2 + k] += flux;
    }
    cell[1 + k] = there - flux;
  }

  /// Drops coalesce; below freezing they also rime on ice, and ice aggregates.
  LODESTONE_INLINE void coagulate(const Cell& cell, double dt) const {
    const double exposure = dt * cell.density * thin_air_factor(cell.density);
    const bool cold = cell.temperature < melting_point;
    const double sticking = 0.1 * std::exp(0.025 * (cell.temperature - melting_point));
    for (int i = 0; i < (cold ? 2 : 1) * bins(); ++i) {
      const bool drop = i < bins();
      const int bin = drop ? i : i - bins();
      for (int j = bin; j < bins() && cell[1 + i] > trace; ++j) {
        if (drop || j > bin) {
          collide(cell, i, j, drop ? 0 : bins(), exposure);
        }
        if (cold) {
          collide(cell, i, bins() + j, bins(), drop ? exposure : sticking * exposure);
        }
      }
    }
  }

  BinTables tables_;
  double nuclei_;  ///< per m³
};

void add_bins(Registry<DevicePtr<Microphysics>>& registry) { registry.add<Bins>("bins"); }

}  // namespace lodestone::cloud::detail
