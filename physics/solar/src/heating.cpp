#include "heating.hpp"

#include <numbers>

namespace lodestone::solar::detail {

using radiation::Transfer;

/// Rays interpolate extinction and source apart, so across the unresolved transition region they
/// would pair a cool cell's extinction with a hot cell's source, and gain light that no gas lost.
/// There the source is capped at this temperature, and the extinction raised to keep the emission.
constexpr double warmest_source = 1e4;

template <class Real>
struct FillMedium {
  Work work;
  radiation::Opacity opacity;
  Fields u;
  BasicFields<Real> medium;
  Fields emission_growth;
  double spacing;

  /// The share of an added emission that escapes from the shortest waves on the mesh. It tends to 1
  /// in thin cells, and to the rate of diffusion in thick ones.
  LODESTONE_INLINE Pack escaping(Pack extinction) const {
    const Pack thickness = spacing * extinction;
    return simd::reciprocal(1.0 + thickness * (1.0 + 3.0 * thickness));
  }

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const Index at = lanes.at();
    const Pack temperature = at_corner(work.thermal, thermal::temperature, at);
    const Pack pressure = at_corner(work.thermal, thermal::pressure, at);
    const Pack density = at_corner(u, state::density, at);
    const TablePlace<Pack> place = opacity.locate(temperature, pressure);
    const Mask clear = is_coronal(work, temperature, pressure);
    const Mask transitional = temperature > warmest_source && pressure < 100.0 && !clear;
    work.tally.add(Event::outside_opacity, radiation::Opacity::outside(place) && !clear &&
                                               lanes.within(work.block.interior()).mask());
    Pack growth{};
    for (int bin = 0; bin < opacity.bins(); ++bin) {
      Pack extinction = density * opacity.opacity(bin, place);
      Pack source = opacity.source(bin, place);
      if (simd::any(transitional)) {
        const double capped = opacity.source(bin, opacity.locate(warmest_source, 1.0));
        extinction = transitional ? extinction * source * (1 / capped) : extinction;
        source = transitional ? splat<Pack>(capped) : source;
      }
      lanes.store(&medium(Transfer::extinction(bin), at), clear ? Pack{} : extinction);
      lanes.store(&medium(Transfer::source(bin), at), clear ? Pack{} : source);
      growth += extinction * source * opacity.source_exponent(bin, place) * escaping(extinction);
    }
    lanes.store(&emission_growth(0, at), clear ? Pack{} : 4 * std::numbers::pi * growth);
  }
};

/// Equilibrium with the radiation fails in the thinnest gas, so the heating fades out there.
struct FadeHeating {
  Fields held;

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const Pack tau = load(&held(held::optical_depth, lanes.at()));
    double* heating = &held(held::heating, lanes.at());
    lanes.store(heating, tau * tau * simd::reciprocal(tau * tau + 1e-16) * load(heating));
  }
};

template <class Real>
void solve_transfer(const Work& work, const radiation::Opacity& opacity, const Fields& u,
                    radiation::BasicTransfer<Real>& transfer, const Fields& emission_growth) {
  const Range corners{{}, work.block.cells + work.block.margin(1)};
  simd::for_each_pack("lodestone::solar::medium", corners,
                      FillMedium<Real>{work, opacity, u, transfer.medium(), emission_growth,
                                       finest_spacing(work.block)});
  transfer.solve();
}

RadiativeHeating::RadiativeHeating(const Settings& settings, const Domain& domain, const Work& work)
    : opacity_(settings.opacity->device()) {
  static_assert(held::heating == Transfer::heating &&
                held::optical_depth == Transfer::optical_depth);
  if (settings.radiation_bits == 32) {
    transfer_ =
        std::make_unique<radiation::BasicTransfer<float>>(domain, opacity_.bins(), work.held);
  } else {
    transfer_ = std::make_unique<Transfer>(domain, opacity_.bins(), work.held);
  }
}

double RadiativeHeating::bytes(const Settings& settings, const Block& block) {
  return Transfer::bytes(block, settings.opacity->bins) * settings.radiation_bits / 64;
}

void RadiativeHeating::update(const Work& work, const Fields& u, const Fields& emission_growth) {
  const Routine routine("lodestone::solar::radiation");
  std::visit([&](auto& transfer) { solve_transfer(work, opacity_, u, *transfer, emission_growth); },
             transfer_);
  simd::for_each_pack("lodestone::solar::fade_heating", work.block.interior(),
                      FadeHeating{work.held});
}

const Fields& RadiativeHeating::emergent() const {
  return std::visit([](const auto& transfer) -> const Fields& { return transfer->emergent(); },
                    transfer_);
}

}  // namespace lodestone::solar::detail
