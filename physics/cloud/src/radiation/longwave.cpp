// Thermal radiation by the simple spectral model of Williams (2025, arXiv:2508.09353): isothermal
// layers that do not scatter, with water lines, their continuum, carbon dioxide and grey clouds.

#include <array>

#include "builtin.hpp"
#include "radiation/layer.hpp"

namespace lodestone::cloud::detail {

class Longwave final : public Radiation {
 public:
  explicit Longwave(const Section& keys)
      : co2_(keys.get("co2_ppmv", 355.0, between(0, 1e4)) * 1e-6 * 44.01 / 28.97) {
    constexpr double spacing = 62.25;
    for (int n = 0; n < point_count; ++n) {
      const double nu = 10 + spacing * n;  // per cm
      points_.at(n) = {.emission = 3.741772e-8 * nu * nu * nu * spacing,
                       .quantum = 1.438777 * nu,
                       .lines = water_lines(nu),
                       .continuum = nu < 1700 ? 0.004 : 0.0002,
                       .co2 = nu > 500 && nu < 850 ? 110 * std::exp(-std::abs(nu - 667) / 12) : 0};
    }
  }

  int work_fields() const override { return field_count; }

  KOKKOS_FUNCTION void fluxes(FieldColumn column, FieldColumn species, FieldColumn work,
                              const Surroundings& around) const override {
    describe_layers(column, species, work);
    const int top = column.levels();
    for (int n = 0; n < point_count; ++n) {
      const Point point = points_[n];
      double flux = 0;
      for (int k = top; k >= 0; --k) {
        const double depth = point.lines * work(line_path, k) + point.co2 * work(co2_path, k) +
                             point.continuum * work(continuum_path, k) + work(cloud_depth, k);
        const double through = std::exp(-depth);
        const double emitted = (1 - through) * point.planck(work(coldness, k));
        work(transmission, k) = through;
        work(source, k) = emitted;
        flux = flux * through + emitted;
        column(air::down, k) += flux;
      }
      flux = point.planck(1 / around.ground_temperature);
      for (int k = 0; k <= top; ++k) {
        column(air::up, k) += flux;
        flux = flux * work(transmission, k) + work(source, k);
      }
    }
  }

 private:
  enum : std::uint8_t {
    line_path,
    co2_path,
    continuum_path,
    cloud_depth,
    coldness,  ///< 1 / temperature
    transmission,
    source,
    field_count
  };

  /// One wavenumber, with its absorption coefficients in m²/kg.
  struct Point {
    double emission;
    double quantum;  ///< K
    double lines;
    double continuum;
    double co2;

    LODESTONE_INLINE double planck(double inverse_temperature) const {
      return emission / (std::exp(quantum * inverse_temperature) - 1);
    }
  };
  static constexpr int point_count = 41;

  static double water_lines(double nu) {
    if (nu <= 1000) {
      return 37 * std::exp(-std::max(nu - 200, 0.0) / 56);
    }
    return 5 * std::exp(-std::max({(1450 - nu) / 37, 0.0, (nu - 1700) / 52}));
  }

  LODESTONE_INLINE void describe_layers(FieldColumn column, FieldColumn species,
                                        FieldColumn work) const {
    constexpr double slant = 1.5;
    for (int k = 0; k <= column.levels(); ++k) {
      const Layer layer(column, species, k);
      const double broadening = slant * layer.pressure / 5e4;
      const double vapour_pressure =
          layer.pressure * layer.mixing_ratio / (r_dry / r_vapour + layer.mixing_ratio);
      const double ice =
          layer.ice > 0 ? layer.ice * 30e-6 / std::fmax(column(air::ice_radius, k), 30e-6) : 0;
      work(line_path, k) = broadening * layer.vapour();
      work(co2_path, k) = broadening * layer.gas * co2_;
      work(continuum_path, k) = slant * layer.vapour() * vapour_pressure / 224.92 *
                                std::exp(0.02 * (260 - layer.temperature));
      work(cloud_depth, k) = slant * 50 * (layer.liquid + ice);
      work(coldness, k) = 1 / layer.temperature;
    }
  }

  double co2_;  ///< mass fraction
  std::array<Point, point_count> points_{};
};

void add_longwave(Registry<DevicePtr<Radiation>>& registry) { registry.add<Longwave>("longwave"); }

}  // namespace lodestone::cloud::detail
