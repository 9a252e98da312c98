#include "stage.hpp"

#include "stiffness.hpp"

namespace lodestone::solar::detail {

template <bool WithTemperature>
struct FindThermal {
  eos::Gas gas;
  Fields u;
  Fields out;

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    const Conserved cell = Conserved::from(u, at);
    const Pack volume = simd::reciprocal(cell.density);
    const TablePlace<Pack> place = gas.locate(cell.density, volume * cell.internal_energy(volume));
    lanes.store(out.data(thermal::pressure) + at, gas.pressure(place));
    lanes.store(out.data(thermal::volume) + at, volume);
    if constexpr (WithTemperature) {
      lanes.store(out.data(thermal::temperature) + at, gas.temperature(place));
    }
  }
};

template <bool Conducts>
struct AdvanceStage {
  Work work;
  Stage stage;
  Vec3 per_length;
  Fields start;
  Fields u;
  Fields out;

  /// Sums of derivatives over the axes.
  struct Derivatives {
    Conserved outflow;
    Vector stress;         ///< div(BB - B^2/2), which conserves momentum
    Vector current_force;  ///< curl B x B, which stays accurate in strong fields
  };

  /// Adds the fluxes of the cell at `at`, with a weight of the stencil along `Axis`.
  template <int Axis>
  LODESTONE_INLINE void add(Derivatives& sums, Vector& slope, std::int64_t at,
                            double weight) const {
    const Vector momentum = load_vector(u, state::momentum, at);
    const Vector field = load_vector(u, state::field, at);
    const Pack volume = load(work.thermal.data(thermal::volume) + at);
    const Pack pressure = load(work.thermal.data(thermal::pressure) + at);
    const Pack mass_flux = weight * momentum[Axis];
    const Pack speed = mass_flux * volume;
    const Pack normal = weight * field[Axis];
    const Pack normal_volume = normal * volume;
    Conserved& outflow = sums.outflow;
    outflow.density += mass_flux;
    outflow.energy =
        simd::mul_add(speed, load(u.data(state::energy) + at) + pressure, outflow.energy);
    if constexpr (Conducts) {
      outflow.energy = simd::mul_add(normal, load(u.data(state::heat_flux) + at), outflow.energy);
    }
    LODESTONE_UNROLL
    for (int n = 0; n < 3; ++n) {
      outflow.momentum[n] = simd::mul_add(speed, momentum[n], outflow.momentum[n]);
      sums.stress[n] = simd::mul_add(normal, field[n], sums.stress[n]);
      if (n != Axis) {
        outflow.field[n] += speed * field[n] - normal_volume * momentum[n];
        slope[n] = simd::mul_add(weight, field[n], slope[n]);
      }
    }
    outflow.momentum[Axis] = simd::mul_add(weight, pressure, outflow.momentum[Axis]);
    sums.stress[Axis] = simd::mul_add(-0.5 * weight, dot(field, field), sums.stress[Axis]);
  }

  template <int Axis>
  LODESTONE_INLINE void add_axis(Derivatives& sums, std::int64_t at, const Vector& field) const {
    if (per_length[Axis] == 0) {
      return;
    }
    const std::int64_t stride = u.stride(Axis);
    const double near = central(per_length[Axis], 0.0);
    const double far = central(0.0, per_length[Axis]);
    Vector slope{};
    add<Axis>(sums, slope, at + 2 * stride, far);
    add<Axis>(sums, slope, at - 2 * stride, -far);
    add<Axis>(sums, slope, at + stride, near);
    add<Axis>(sums, slope, at - stride, -near);
    sums.current_force = sums.current_force + field[Axis] * slope;
    sums.current_force[Axis] -= dot(field, slope);
  }

  /// The heat flux relaxes to Spitzer's, saturated, no faster than lets its waves fit the step.
  LODESTONE_INLINE Pack heat_flux_rate(std::int64_t at, const Conserved& cell, Pack speed,
                                       Pack internal_energy) const {
    const double* temperatures = work.thermal.data(thermal::temperature) + at;
    const double* fluxes = u.data(state::heat_flux) + at;
    Pack along_field{};
    Pack ripple{};
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t stride = u.stride(axis);
      along_field += per_length[axis] * cell.field[axis] * difference(temperatures, stride);
      ripple += (load(fluxes + 2 * stride) + load(fluxes - 2 * stride)) -
                4.0 * (load(fluxes + stride) + load(fluxes - stride)) + 6.0 * load(fluxes);
    }
    const Pack temperature = load(temperatures);
    const Pack power = temperature * simd::sqrt(temperature);
    const Pack per_field = simd::inverse_sqrt(dot(cell.field, cell.field) + 1e-20);
    const Pack spitzer = stage.conductivity * power * temperature;
    const Pack free_streaming = 6.9e12 * cell.density * power;
    const Pack gradient = along_field * per_field;
    const Pack saturated =
        spitzer * free_streaming * simd::reciprocal(free_streaming + spitzer * simd::abs(gradient));
    const double per_step = 1 / stage.dt;
    const Pack wave = stage.reach * per_step - speed;
    const Pack rate =
        simd::min(wave * wave * internal_energy * simd::reciprocal(saturated * temperature),
                  splat<Pack>(0.25 * per_step));
    return -rate * (saturated * gradient * per_field + load(fluxes)) - 0.02 * per_step * ripple;
  }

  LODESTONE_INLINE void prefetch_row(std::int64_t at) const {
    constexpr int evolved = mhd_count + (Conducts ? 1 : 0);
    prefetch<evolved>(u, at + 2 * u.stride(2));
    prefetch<Conducts ? 3 : 2>(work.thermal, at + 2 * u.stride(2));
    prefetch<evolved>(start, at);
    prefetch<evolved>(out, at);
    prefetch<1>(work.held, at);
  }

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    prefetch_row(at + u.stride(1));
    const Conserved cell = Conserved::from(u, at);
    Derivatives sums{};
    add_axis<0>(sums, at, cell.field);
    add_axis<1>(sums, at, cell.field);
    add_axis<2>(sums, at, cell.field);

    const Pack volume = load(work.thermal.data(thermal::volume) + at);
    const Vector velocity = volume * cell.momentum;
    const AlfvenLimiter limiter(volume, cell.field, work.per_limit_squared);
    Vector force = sums.current_force + limiter.kept() * (sums.stress - sums.current_force);
    force.z += work.drag(0, {0, 0, lanes.at().z}) - stage.gravity * cell.density;
    const Pack heating = load(work.held.data(held::heating) + at);
    Conserved rate = Conserved{{}, force, dot(velocity, force) + heating, {}} - sums.outflow;
    limiter.restrain(rate, velocity);

    const double dt = stage.share * stage.dt;
    const Conserved first = Conserved::from(start, at);
    Conserved next = first + dt * rate;
    if (lanes.at().z >= stage.stiff.begin.z && lanes.at().z < stage.stiff.end.z) {
      relax(first, next, stage.dt * load(work.held.data(held::stiffness) + at));
    }
    work.limits.enforce(next, lanes.mask(), lanes.mask(), work.tally);
    if constexpr (Conducts) {
      const Pack change = heat_flux_rate(at, cell, simd::sqrt(dot(velocity, velocity)),
                                         cell.internal_energy(volume));
      lanes.store(out.data(state::heat_flux) + at,
                  load(start.data(state::heat_flux) + at) + dt * change);
    }
    store(lanes, out, at, next);
  }
};

void find_thermal(const Work& work, const Fields& u, const Range& range, bool with_temperature) {
  const Routine routine("lodestone::solar::eos");
  if (with_temperature) {
    simd::for_each_pack("lodestone::solar::thermal", range,
                        FindThermal<true>{work.gas, u, work.thermal});
  } else {
    simd::for_each_pack("lodestone::solar::pressure", range,
                        FindThermal<false>{work.gas, u, work.thermal});
  }
}

void advance_stage(const Work& work, const Stage& stage, const Fields& start, const Fields& u,
                   const Fields& out, const Range& range) {
  const Routine routine("lodestone::solar::mhd");
  const Vec3 per_length = work.block.inverse_spacing();
  if (stage.conductivity > 0) {
    simd::for_each_stencil<2>("lodestone::solar::stage", range,
                              AdvanceStage<true>{work, stage, per_length, start, u, out});
  } else {
    simd::for_each_stencil<2>("lodestone::solar::stage", range,
                              AdvanceStage<false>{work, stage, per_length, start, u, out});
  }
}

}  // namespace lodestone::solar::detail
