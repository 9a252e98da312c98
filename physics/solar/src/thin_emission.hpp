#pragma once

// The emission of optically thin gas: n_e n_H times a function of the temperature. The transition
// region is far thinner than a cell, so a cell's own temperature would miss it or smear it. The
// emission is integrated exactly with ln T and ln(density) linear between the centres along z.

#include "work.hpp"

namespace lodestone::solar::detail {

/// A LossCurve, as kernels read it.
class ThinEmission {
 public:
  explicit ThinEmission(const LossCurve& curve)
      : pieces_("lodestone::solar::power_laws", curve.size()) {
    const auto host = Kokkos::create_mirror_view(pieces_);
    for (std::size_t n = 0; n < curve.size(); ++n) {
      host(n) = {std::log(curve[n].from), std::log(curve[n].to), curve[n].log_factor,
                 curve[n].exponent};
    }
    Kokkos::deep_copy(pieces_, host);
  }

  /// Calls `take(piece, emission per volume)` for the parts of a cell, with the temperatures of the
  /// cell and its neighbours times `warming`.
  template <class Take>
  KOKKOS_FUNCTION void visit(const Work& work, const Fields& u, Index at, double warming,
                             const Take& take) const {
    const auto logs_at = [&](Index cell) {
      return Logs{std::log(warming * work.thermal(thermal::temperature, cell)),
                  std::log(u(state::density, cell))};
    };
    const Logs centre = logs_at(at);
    for (int side = -1; side <= 1; side += 2) {
      const Logs next = logs_at(at + along(2, side));
      const Logs face{0.5 * (centre.temperature + next.temperature),
                      0.5 * (centre.density + next.density)};
      const bool cools = face.temperature < centre.temperature;
      visit_half(cools ? face : centre, cools ? centre : face, take);
    }
  }

 private:
  struct Logs {
    double temperature;
    double density;
  };

  /// The first piece that ends above this logarithm of a temperature.
  KOKKOS_FUNCTION std::size_t piece_of(double temperature) const {
    std::size_t first = 0;
    for (std::size_t end = pieces_.size(); first < end;) {
      const std::size_t middle = (first + end) / 2;
      const bool above = pieces_(middle).to > temperature;
      (above ? end : first) = above ? middle : middle + 1;
    }
    return first;
  }

  template <class Take>
  KOKKOS_FUNCTION void visit_half(Logs cool, Logs hot, const Take& take) const {
    constexpr double pairs_per_density_squared = 0.595 * 6e23 * 6e23;  // n_e n_H, fully ionised
    const double rise = simd::max(hot.temperature - cool.temperature, 1e-12);
    for (std::size_t n = piece_of(cool.temperature);
         n < pieces_.size() && pieces_(n).from <= hot.temperature; ++n) {
      const PowerLaw& piece = pieces_(n);
      const double from = simd::clamp((piece.from - cool.temperature) / rise, 0, 1);
      const double to = simd::clamp((piece.to - cool.temperature) / rise, 0, 1);
      const double first = 2 * cool.density + piece.log_factor + piece.exponent * cool.temperature;
      const double slope = 2 * (hot.density - cool.density) + piece.exponent * rise;
      const double growth = slope * (to - from);
      const double mean =
          std::exp(first + slope * from) * (growth == 0 ? 1 : std::expm1(growth) / growth);
      take(static_cast<int>(n), 0.5 * pairs_per_density_squared * (to - from) * mean);
    }
  }

  Kokkos::View<PowerLaw*> pieces_;  ///< with logarithms of the temperatures
};

}  // namespace lodestone::solar::detail
