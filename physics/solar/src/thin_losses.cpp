#include "thin_losses.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::solar::detail {

/// The transition region is far thinner than a cell, so a cell's own temperature would miss it or
/// smear it. The losses are integrated exactly with ln T and ln(density) linear between the
/// centres.
struct ApplyLosses {
  Work work;
  Fields u;
  const PowerLaw* pieces;
  int count;
  bool alone;

  struct Logs {
    double temperature;
    double density;
  };

  KOKKOS_FUNCTION Logs logs_at(Index at) const {
    return {std::log(work.thermal(thermal::temperature, at)), std::log(u(state::density, at))};
  }

  /// The first piece that ends above `temperature`.
  KOKKOS_FUNCTION int piece_of(double temperature) const {
    int first = 0;
    for (int end = count; first < end;) {
      const int middle = (first + end) / 2;
      (pieces[middle].to > temperature ? end : first) =
          pieces[middle].to > temperature ? middle : middle + 1;
    }
    return first;
  }

  /// The mean of density^2 times the loss function, on the way from one point to another.
  KOKKOS_FUNCTION double mean_between(Logs a, Logs b) const {
    const Logs cool = a.temperature < b.temperature ? a : b;
    const Logs hot = a.temperature < b.temperature ? b : a;
    const double rise = simd::max(hot.temperature - cool.temperature, 1e-12);
    double mean = 0;
    for (int n = piece_of(cool.temperature); n < count && pieces[n].from < hot.temperature; ++n) {
      const PowerLaw& piece = pieces[n];
      const double from = simd::clamp((piece.from - cool.temperature) / rise, 0, 1);
      const double to = simd::clamp((piece.to - cool.temperature) / rise, 0, 1);
      const double first = 2 * cool.density + piece.log_factor + piece.exponent * cool.temperature;
      const double slope = 2 * (hot.density - cool.density) + piece.exponent * rise;
      const double growth = slope * (to - from);
      mean += (to - from) * std::exp(first + slope * from) *
              (growth == 0 ? 1 : std::expm1(growth) / growth);
    }
    return mean;
  }

  KOKKOS_FUNCTION double loss(Index at) const {
    const double depth = work.thermal(thermal::pressure, at) / 100;  // denser gas is not thin
    if (depth >= 1) {
      return 0;
    }
    const Logs centre = logs_at(at);
    double sum = 0;
    for (int side = -1; side <= 1; side += 2) {
      const Logs next = logs_at(at + along(2, side));
      sum += mean_between(centre, {0.5 * (centre.temperature + next.temperature),
                                   0.5 * (centre.density + next.density)});
    }
    constexpr double pairs_per_density_squared = 0.595 * 6e23 * 6e23;  // n_e n_H
    return 0.5 * sum * pairs_per_density_squared * (1 - depth * depth);
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    work.held(held::heating, at) = (alone ? 0 : work.held(held::heating, at)) - loss(at);
  }
};

ThinLosses::ThinLosses(const LossCurve& curve) : pieces_("lodestone::solar::losses", curve.size()) {
  const auto host = Kokkos::create_mirror_view(pieces_);
  for (std::size_t n = 0; n < curve.size(); ++n) {
    host(n) = {std::log(curve[n].from), std::log(curve[n].to), curve[n].log_factor,
               curve[n].exponent};
  }
  Kokkos::deep_copy(pieces_, host);
}

void ThinLosses::apply(const Work& work, const Fields& u, bool alone) const {
  const Routine routine("lodestone::solar::thin_losses");
  for_each("lodestone::solar::thin_losses", work.block.interior(),
           ApplyLosses{work, u, pieces_.data(), static_cast<int>(pieces_.size()), alone});
}

}  // namespace lodestone::solar::detail
