#pragma once

// The properties of each size bin and of each pair, worked out once on the host.

#include <array>

#include "microphysics/particles.hpp"

namespace lodestone::cloud::detail {

/// Drops fill the first `bins` rows of a table, and ice of the same masses the next.
struct BinTables {
  struct Particle {
    double mass;
    double per_mass;
    double radius;
    double speed;  ///< at 850 hPa
    double ventilation;
    double bursting;  ///< the chance per second of breaking up
  };

  /// Where the sum of two masses lies, counted from the heavier bin.
  struct Merger {
    int bins_up;
    double courant;  ///< the rest of the way, as a share of a bin
  };

  static constexpr double smallest_radius = 2e-6;
  static constexpr int doublings = 32;
  static constexpr int finest = 8;  ///< bins per doubling
  static constexpr int most_bins = doublings * finest + 1;

  int per_doubling;
  int bins;
  Kokkos::View<Particle*> particles;
  Kokkos::View<Merger*> mergers;                       ///< by the difference of the two bins
  Kokkos::View<double**, Kokkos::LayoutRight> kernel;  ///< m³/s at 850 hPa

  explicit BinTables(const Section& keys)
      : per_doubling(keys.get("bins_per_doubling", 1, between(1, finest))),
        bins(doublings * per_doubling + 1),
        particles("lodestone::cloud::bin_particles", 2 * std::size_t(bins)),
        mergers("lodestone::cloud::bin_mergers", bins),
        kernel("lodestone::cloud::bin_kernel", particles.size(), particles.size()) {
    const auto all = Kokkos::create_mirror_view(particles);
    const double ice_density = keys.get("ice_density", 400.0, between(50, 917));
    const bool ventilated = keys.get("ventilation", true);
    const bool power_law =
        keys.one_of("drop_speed", {"measured", "power_law"}, "measured") == "power_law";
    const std::string kind =
        keys.one_of("kernel", {"gravitational", "golovin", "none"}, "gravitational");
    const bool bursts = kind == "gravitational";  // Komabayasi et al. (1964)
    for (int n = 0; n < 2 * bins; ++n) {
      const double mass = 4 * pi / 3 * water_density * cube(drop_radius(n % bins));
      const double d = std::cbrt(6 * mass / (pi * (n < bins ? water_density : ice_density)));
      const double speed = n < bins ? drop_speed(d, power_law) : ice_speed(d, ice_density);
      const double x = ventilated ? 0.86 * std::sqrt(speed * d / 1.6e-5) : 0;
      all(n) = {mass,
                1 / mass,
                d / 2,
                speed,
                x < 1.4 ? 1 + 0.108 * x * x : 0.78 + 0.308 * x,
                bursts && n < bins && d > 3e-3 ? 2.94e-7 * std::exp(1700 * d) : 0};
    }
    Kokkos::deep_copy(particles, all);
    tabulate_pairs(all.data(), kind);
  }

  double drop_radius(int bin) const {
    return smallest_radius * std::exp2(bin / (3.0 * per_doubling));
  }

 private:
  /// Rogers and Yau (1989) for small drops, Atlas et al. (1973) for large ones.
  static double drop_speed(double d, bool power_law) {
    if (power_law) {
      return 841.997 * std::pow(d, 0.8);
    }
    return d < 7e-4 ? std::min(2.975e7 * d * d, 4e3 * d) : 9.65 - 10.3 * std::exp(-600 * d);
  }

  static double ice_speed(double d, double density) {
    return std::min(
        {2.975e4 * density * d * d, 2e3 * d, 19.3 * std::sqrt(density / 400) * std::pow(d, 0.37)});
  }

  /// With the collision efficiency of Long (1974).
  static double swept_volume(const Particle& a, const Particle& b) {
    const double large = std::max(a.radius, b.radius);
    const double small = std::min(a.radius, b.radius);
    const double efficiency =
        large > 50e-6 ? 1 : clamped(4.5e8 * large * large * (1 - 3e-6 / small), 1e-3, 1);
    return pi * (large + small) * (large + small) * std::abs(a.speed - b.speed) * efficiency;
  }

  void tabulate_pairs(const Particle* all, const std::string& kind) const {
    const auto rates = Kokkos::create_mirror_view(kernel);
    const auto sums = Kokkos::create_mirror_view(mergers);
    for (int i = 0; i < 2 * bins && kind != "none"; ++i) {
      for (int j = 0; j < 2 * bins; ++j) {
        rates(i, j) = kind == "golovin" ? 1500 * (all[i].mass + all[j].mass) / water_density
                                        : swept_volume(all[i], all[j]);
      }
    }
    for (int gap = 0; gap < bins; ++gap) {
      const double up = per_doubling * std::log2(1 + std::exp2(-1.0 * gap / per_doubling));
      sums(gap) = {static_cast<int>(up), up - std::floor(up)};
    }
    Kokkos::deep_copy(kernel, rates);
    Kokkos::deep_copy(mergers, sums);
  }
};

}  // namespace lodestone::cloud::detail
