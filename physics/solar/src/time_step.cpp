#include "time_step.hpp"

#include <fmt/format.h>

#include "lodestone/loops.hpp"
#include "stiffness.hpp"

namespace lodestone::solar::detail {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The speeds in a pack of cells.
struct Speeds {
  Pack volume;
  Pack sound_squared;
  Pack flow;
  AlfvenLimiter limiter;

  LODESTONE_INLINE Speeds(const Work& work, const Conserved& cell, std::int64_t at)
      : volume(load(work.thermal.data(thermal::volume) + at)),
        sound_squared(largest_gamma * volume * load(work.thermal.data(thermal::pressure) + at)),
        flow(volume * simd::sqrt(dot(cell.momentum, cell.momentum))),
        limiter(volume, cell.field, work.per_limit_squared) {}

  /// The fastest signal, if sound has this share of the square of its speed.
  LODESTONE_INLINE Pack signal(double sound_share = 1) const {
    return flow + limiter.fast_speed(sound_share * sound_squared);
  }
};

struct GhostSignal {
  Work work;
  Fields u;

  LODESTONE_INLINE std::array<Pack, 1> operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    return {Speeds(work, Conserved::from(u, at), at).signal()};
  }
};

struct CellExtremes {
  Work work;
  Fields u;
  Fields emission_growth;
  bool heated;
  double reach;

  LODESTONE_INLINE Pack emission_growth_in(Index cell) const {
    return emission_growth.count() > 0 ? at_corner(emission_growth, 0, cell + Index{1, 1, 1})
                                       : Pack{};
  }

  LODESTONE_INLINE void count_slow_limit(const Speeds& speeds, Mask lanes) const {
    const Pack fastest_squared = simd::max(speeds.flow * speeds.flow, speeds.sound_squared);
    work.tally.add(Event::slow_alfven_limit, speeds.limiter.kept() < 0.5 &&
                                                 work.per_limit_squared * fastest_squared > 1.0 &&
                                                 lanes);
  }

  /// In the order of Extremes. The last two count the layers up to a stiff cell, from either end.
  LODESTONE_INLINE std::array<Pack, 8> operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    const Conserved cell = Conserved::from(u, at);
    const Speeds speeds(work, cell, at);
    const Pack energy = cell.internal_energy(speeds.volume);
    const TablePlace<Pack> place = work.gas.locate(cell.density, speeds.volume * energy);
    work.tally.add(Event::outside_eos, eos::Gas::outside(place) && lanes.mask());
    count_slow_limit(speeds, lanes.mask());
    const Pack signal = speeds.signal();
    const Pack heating = simd::abs(load(work.held.data(held::heating) + at));
    Pack stiffness{};
    if (heated) {
      stiffness = stiffness_of(work.gas, place, cell.density, energy, heating,
                               emission_growth_in(lanes.at()));
      lanes.store(work.held.data(held::stiffness) + at, stiffness);
    }
    // No step is longer than reach / signal.
    const Mask stiff = stiffness * reach > least_stiff * signal;
    const int level = work.block.offset.z + lanes.at().z;
    const Mask sound = signal + heating + energy < infinity && energy > 0.0 && cell.density > 0.0;
    return {sound ? signal : splat<Pack>(infinity),
            speeds.signal(work.sponge.sound_share_squared(lanes.at().z)),
            speeds.flow,
            speeds.sound_squared,
            heating * simd::reciprocal(energy),
            cell.density,
            stiff ? splat<Pack>(level + 1) : Pack{},
            stiff ? splat<Pack>(work.block.mesh_cells.z - level) : Pack{}};
  }
};

namespace {

constexpr double diffusion_courant = 0.9;

double signal_in_ghost_layer(const Work& work, const Domain& domain, int level) {
  const int z = level - work.block.offset.z;
  const Range layer =
      work.block.interior().with(2, z, z + 1).intersection(work.block.with_ghosts());
  return maxima<1>("lodestone::solar::ghost_signal", domain, layer,
                   GhostSignal{work, domain.state()})[0];
}

}  // namespace

Extremes find_extremes(const Settings& settings, const Work& work, const Domain& domain,
                       const Fields& emission_growth) {
  const Block& block = work.block;
  const bool heated = settings.opacity || !settings.losses.empty();
  const auto most = maxima<8>(
      "lodestone::solar::extremes", domain, block.interior(),
      CellExtremes{work, domain.state(), emission_growth, heated, signal_reach(settings, block)});
  const Range stiff =
      own_layers(block, block.mesh_cells.z - static_cast<int>(most[7]), static_cast<int>(most[6]));
  return {most[0], most[1], most[2], std::sqrt(most[3]), most[4], most[5], stiff};
}

double boundary_signal_speed(const Settings& settings, const Work& work, const Domain& domain,
                             double gained) {
  const double top =
      settings.top_energy > 0 ? signal_in_ghost_layer(work, domain, work.block.mesh_cells.z) : 0;
  return settings.driving ? std::max(top, signal_in_ghost_layer(work, domain, -1) + gained) : top;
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
  const double radiative =
      std::max(0.5 / extremes.heating_rate, settings.shortest_radiative_step.value_or(infinity));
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
