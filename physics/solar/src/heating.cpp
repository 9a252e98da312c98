#include "heating.hpp"

namespace lodestone::solar::detail {

using radiation::Transfer;

/// Rays interpolate extinction and source apart, so across the unresolved transition region they
/// would pair a cool cell's extinction with a hot cell's source, and gain light that no gas lost.
/// There the source is capped at this temperature, and the extinction raised to keep the emission.
constexpr double warmest_source = 1e4;

struct FillMedium {
  Work work;
  radiation::Opacity opacity;
  Fields u;
  Fields medium;

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const Index at = lanes.at();
    const Pack temperature = at_corner(work.thermal, thermal::temperature, at);
    const Pack pressure = at_corner(work.thermal, thermal::pressure, at);
    const Pack density = at_corner(u, state::density, at);
    const TablePlace<Pack> place = opacity.locate(temperature, pressure);
    const Mask clear = is_coronal(temperature, pressure);
    const Mask transitional = temperature > warmest_source && pressure < 100.0 && !clear;
    work.tally.add(Event::outside_opacity, radiation::Opacity::outside(place) && !clear &&
                                               lanes.within(work.block.interior()).mask());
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
    }
  }
};

struct HoldHeating {
  Fields cells;
  Fields out;

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const Index at = lanes.at();
    const Pack tau = load(&cells(Transfer::optical_depth, at));
    const Pack fade =
        tau * tau * simd::reciprocal(tau * tau + 1e-16);  // equilibrium fails up there
    lanes.store(&out(held::heating, at), fade * load(&cells(Transfer::heating, at)));
    lanes.store(&out(held::optical_depth, at), tau);
  }
};

void find_radiative_heating(const Work& work, const radiation::Opacity& opacity, const Fields& u,
                            Transfer& transfer) {
  const Routine routine("lodestone::solar::radiation");
  simd::for_each_pack("lodestone::solar::medium", transfer.medium_range(),
                      FillMedium{work, opacity, u, transfer.medium()});
  transfer.solve();
  simd::for_each_pack("lodestone::solar::hold_heating", work.block.interior(),
                      HoldHeating{transfer.cells(), work.held});
}

}  // namespace lodestone::solar::detail
