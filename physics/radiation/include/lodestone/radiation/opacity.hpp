#pragma once

// Tabulated opacities in local thermodynamic equilibrium. Units are cgs.

#include <memory>

#include "lodestone/registry.hpp"
#include "lodestone/table.hpp"

namespace lodestone::radiation {

inline constexpr double stefan_boltzmann = 5.670374419e-5;

/// Reads an OpacityTable that outlives it. A channel is a bin, or `bins()` for 500 nm.
class Opacity {
 public:
  Opacity() = default;
  Opacity(const TableView& table, int bins)
      : table_(table), bins_(bins), per_step_(1 / table.x().step()) {}

  constexpr int bins() const { return bins_; }

  template <class Real>
  LODESTONE_INLINE TablePlace<Real> locate(Real temperature, Real pressure) const {
    return table_.locate(simd::log(temperature), simd::log(pressure));
  }

  template <class Real>
  LODESTONE_INLINE static auto outside(const TablePlace<Real>& place) {
    return place.share_x < 0.0 || place.share_x > 1.0 || place.share_y < 0.0 || place.share_y > 1.0;
  }

  /// Per unit mass. Outside the table it is that of the nearest edge.
  template <class Real>
  LODESTONE_INLINE Real opacity(int channel, const TablePlace<Real>& place) const {
    return simd::exp(table_.value<Real>(
        2 * channel,
        {place.element, simd::clamp(place.share_x, 0, 1), simd::clamp(place.share_y, 0, 1)}));
  }

  /// The Planck function. Outside the table it continues as a power of the temperature.
  template <class Real>
  LODESTONE_INLINE Real source(int channel, const TablePlace<Real>& place) const {
    return simd::exp(simd::clamp(table_.on_row(2 * channel + 1, 0, place), -200, 200));
  }

  /// The derivative of ln(source) by ln(temperature).
  template <class Real>
  LODESTONE_INLINE Real source_exponent(int channel, const TablePlace<Real>& place) const {
    const auto at = [&](double share) {
      return table_.on_row<Real>(2 * channel + 1, 0,
                                 {place.element, simd::splat<Real>(share), place.share_y});
    };
    return (at(1) - at(0)) * per_step_;
  }

 private:
  TableView table_;
  int bins_ = 0;
  double per_step_ = 0;
};

/// Over x = ln(temperature) and y = ln(pressure): ln(opacity) and then ln(Planck function), for
/// each bin and last for 500 nm. The first bin is the continuum.
struct OpacityTable {
  Table table;
  int bins = 0;

  Opacity host() const { return {table.host(), bins}; }
  Opacity device() const { return {table.device(), bins}; }
};

/// The continuum of the solar mixture at one wavelength, in cm. It is channel 0, and there are no
/// bins. The Planck function is per unit of wavelength.
std::shared_ptr<const OpacityTable> continuum_table(double wavelength, double metallicity = 0);

using OpacityTables = Registry<std::shared_ptr<const OpacityTable>>;

/// "grey" and "four_bin", computed for the solar mixture; and "muram", read from MURaM's file.
OpacityTables builtin_opacity_tables();

}  // namespace lodestone::radiation
