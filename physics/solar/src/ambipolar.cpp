#include "ambipolar.hpp"

#include <numbers>

#include "lodestone/eos/detail/saha.hpp"

namespace lodestone::solar::detail {

/// The coefficient A of a cell, from its tabulated ionisation. Each ion counts as singly charged,
/// and collides with the neutrals as a proton does with hydrogen.
LODESTONE_INLINE Pack drift_coefficient(const Ambipolar& settings, const eos::Gas& gas,
                                        const Conserved& cell) {
  using eos::detail::boltzmann;
  constexpr double reduced_mass = 0.504 * eos::detail::atomic_mass;
  const Pack volume = simd::reciprocal(cell.density);
  const TablePlace<Pack> place = gas.locate(cell.density, volume * cell.internal_energy(volume));
  const Pack thermal = boltzmann * gas.temperature(place);
  const Pack ions = gas.electron_density(place);
  const Pack neutrals = simd::max(gas.pressure(place) / thermal - 2.0 * ions, Pack{});
  const Pack speed = simd::sqrt(8 / (std::numbers::pi * reduced_mass) * thermal);
  return neutrals / ((neutrals + ions) * (neutrals + ions) * ions * speed *
                     (reduced_mass * settings.cross_section));
}

/// The electric field of the drift, in the units of a velocity times a field, and its heating.
struct Drift {
  Vector electric;
  Pack heating;

  LODESTONE_INLINE Drift(const Fields& u, std::int64_t at, Vec3 per_length, Pack coefficient,
                         double cap) {
    const Vector field = load_vector(u, state::field, at);
    const Pack capped = simd::min(coefficient, cap * simd::reciprocal(dot(field, field) + 1e-100));
    const Vector force = cross(curl(u, state::field, at, per_length), field);
    electric = capped * cross(field, force);
    heating = capped * dot(force, force);
  }
};

/// Returns the diffusivity.
struct HoldDriftCoefficient {
  Ambipolar settings;
  Work work;
  Fields u;
  Fields out;

  LODESTONE_INLINE std::array<Pack, 1> operator()(const Lanes& lanes) const {
    const Conserved cell = Conserved::from(u, u.offset(lanes.at()));
    const Pack coefficient = drift_coefficient(settings, work.gas, cell);
    lanes.store(&out(0, lanes.at()), coefficient);
    const Pack diffusivity = coefficient * dot(cell.field, cell.field);
    work.tally.add(Event::ambipolar_cap, diffusivity > settings.cap && lanes.mask());
    return {diffusivity};
  }
};

/// Sets fields 0 to 2 of `out` to the electric field, and field 3 to the heating.
struct FindDrift {
  Fields u;
  Fields coefficient;
  Vec3 per_length;
  double cap;
  Fields out;

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    const Drift drift(u, at, per_length, load(coefficient.data(0) + at), cap);
    store_vector(lanes, out, 0, at, drift.electric);
    lanes.store(out.data(3) + at, drift.heating);
  }
};

/// One stage, on the energy and the field. `older` holds them as they were a stage earlier.
struct LegendreStage {
  Fields u;
  Fields drift;
  Fields older;
  Vec3 per_length;
  double momentum;  ///< the share of the last stage's change that goes on
  double dt;

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    const Vector loss = curl(drift, 0, at, per_length);
    const std::array rates{load(drift.data(3) + at), -loss.x, -loss.y, -loss.z};
    LODESTONE_UNROLL
    for (int n = 0; n < 4; ++n) {
      const Pack now = load(u.data(state::energy + n) + at);
      const Pack last_change = momentum > 0 ? now - load(older.data(n) + at) : Pack{};
      lanes.store(older.data(n) + at, now);
      lanes.store(u.data(state::energy + n) + at, now + momentum * last_change + dt * rates[n]);
    }
  }
};

struct StoreDriftHeating {
  Ambipolar settings;
  Work work;
  Fields u;
  Fields out;

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    const Pack coefficient = drift_coefficient(settings, work.gas, Conserved::from(u, at));
    lanes.store(out.data(0) + at,
                Drift(u, at, work.block.inverse_spacing(), coefficient, settings.cap).heating);
  }
};

void diffuse_ambipolar(const Ambipolar& settings, const Work& work, Domain& domain,
                       const Boundaries& boundaries, double dt,
                       const std::array<Fields, 2>& scratch) {
  const Routine routine("lodestone::solar::ambipolar");
  const Fields& u = domain.state();
  const Range cells = work.block.interior();
  const Vec3 per_length = work.block.inverse_spacing();
  const Fields coefficient = some_of(scratch[0], 4, 1);
  const double largest = maxima<1>("lodestone::solar::drift_coefficient", domain, cells,
                                   HoldDriftCoefficient{settings, work, u, coefficient})[0];
  // The field may grow during the step, and the diffusivity with it, but not beyond this bound.
  const double bound = std::min(2 * largest, settings.cap);
  // A wave on the stencil turns at most 1.372 radians per cell. The operator depends on the field,
  // which can triple its rate of decay.
  const double fastest_decay = 3 * bound * 1.372 * 1.372 * dot(per_length, per_length);
  const auto stages = static_cast<int>(std::ceil(std::sqrt(dt * fastest_decay + 0.25) - 0.5));
  const Fields electric = some_of(scratch[0], 0, 3);
  for (int stage = 1; stage <= stages; ++stage) {
    boundaries.fill_field(domain);
    simd::for_each_pack("lodestone::solar::drift", cells,
                        FindDrift{u, coefficient, per_length, bound, scratch[0]});
    const LegendreStage update{u,
                               scratch[0],
                               scratch[1],
                               per_length,
                               (stage - 1.0) / stage,
                               (2 * stage - 1.0) / stage * 2 * dt / (stages * (stages + 1.0))};
    fill_ghosts_by(domain, electric, MirrorGhosts{electric, 2}, [&](const Range& part) {
      simd::for_each_pack("lodestone::solar::drift_stage", part, update);
    });
  }
}

void find_ambipolar_heating(const Ambipolar& settings, const Work& work, const Fields& u,
                            const Fields& out) {
  simd::for_each_pack("lodestone::solar::drift_heating", work.block.interior(),
                      StoreDriftHeating{settings, work, u, out});
}

}  // namespace lodestone::solar::detail
