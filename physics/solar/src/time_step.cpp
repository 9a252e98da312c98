#include "time_step.hpp"

#include <fmt/format.h>

#include "lodestone/loops.hpp"

namespace lodestone::solar::detail {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct CellExtremes {
  Work work;
  Fields u;

  LODESTONE_INLINE std::array<Pack, 6> operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    const Conserved cell = Conserved::from(u, at);
    const Pack volume = load(work.thermal.data(thermal::volume) + at);
    const Pack energy = cell.internal_energy(volume);
    work.tally.add(
        Event::outside_eos,
        eos::Gas::outside(work.gas.locate(cell.density, volume * energy)) && lanes.mask());
    const Pack sound_squared =
        largest_gamma * volume * load(work.thermal.data(thermal::pressure) + at);
    const Pack speed = volume * simd::sqrt(dot(cell.momentum, cell.momentum));
    const AlfvenLimiter limiter(volume, cell.field, work.per_limit_squared);
    const Pack signal = speed + limiter.fast_speed(sound_squared);
    const Pack heating = simd::abs(load(work.held.data(held::heating) + at));
    const Mask sound = signal + heating + energy < infinity && energy > 0.0 && cell.density > 0.0;
    return {
        sound ? signal : splat<Pack>(infinity),
        speed + limiter.fast_speed(work.sponge.sound_share_squared(lanes.at().z) * sound_squared),
        speed,
        sound_squared,
        heating * simd::reciprocal(energy),
        cell.density};
  }
};

namespace {

constexpr double diffusion_courant = 0.9;

}  // namespace

Extremes find_extremes(const Work& work, const Domain& domain) {
  const auto most =
      maxima<6>("lodestone::solar::extremes", domain, CellExtremes{work, domain.state()});
  return {most[0], most[1], most[2], std::sqrt(most[3]), most[4], most[5]};
}

double signal_reach(const Settings& settings, const Block& block) {
  // The stages are stable up to 2.83 radians per step, and the stencil's fastest wave turns 1.372
  // radians per cell. This bounds waves that cross all axes at once.
  constexpr double stable_cells = 2.8 / 1.372;
  const Vec3 per_length = block.inverse_spacing();
  return std::min(settings.cfl * finest_spacing(block),
                  stable_cells / std::sqrt(dot(per_length, per_length)));
}

double stable_step(const Settings& settings, const Block& block, const Extremes& extremes) {
  if (extremes.signal_speed == infinity) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const double mhd = signal_reach(settings, block) / extremes.signal_speed;
  const double diffusive = 2 * diffusion_courant * finest_spacing(block) / extremes.diffusion_speed;
  const double radiative = std::max(0.5 / extremes.heating_rate, settings.shortest_radiative_step);
  return std::min({mhd, settings.diffusion ? diffusive : infinity, radiative});
}

int diffusion_passes(const Block& block, const Extremes& extremes, double dt) {
  return dt * extremes.diffusion_speed > diffusion_courant * finest_spacing(block) ? 2 : 1;
}

Fault fastest_cell(const Work& work, const Fields& u) {
  const Peak peak = peak_over(
      "lodestone::solar::fastest_cell", work.block.interior(), KOKKOS_LAMBDA(Index at) {
        const auto cell = ConservedOf<double>::from(u, u.offset(at));
        const double speed =
            std::sqrt(dot(cell.momentum, cell.momentum)) / cell.density +
            std::sqrt(largest_gamma * work.thermal(thermal::pressure, at) / cell.density);
        return speed < infinity ? speed : infinity;
      });
  return {peak.at, fmt::format("flow and sound are fastest, {:.3e} cm/s", peak.value), peak.value};
}

}  // namespace lodestone::solar::detail
