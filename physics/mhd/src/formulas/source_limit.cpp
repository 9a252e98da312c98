#include "formulas/source_limit.hpp"

#include "formulas/source_inputs.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The steps that the source's fastest change takes at least, for each factor of e.
constexpr double steps_per_change = 4;
/// The share by which a cell's state is nudged to see how the source responds.
constexpr double nudge_share = 0.1;

/// A vector is nudged obliquely to every axis and diagonal, so that no drag along one is missed.
constexpr double oblique(int axis) { return axis == 0 ? 0.4 : (axis == 1 ? -0.8 : 1.6); }

/// What a source changes. Each kernel follows one of them.
enum class Changed : std::uint8_t { mass, heat, momentum, scalar, field };

/// Results of a program, and the variables that they change, which are equally many.
struct Feedback {
  Changed changed;
  int first_result;
  int first_variable;
  int count;

  /// Mass comes with the cell's temperature, and heat moves the energy with the pressure.
  constexpr bool follows(int variable) const {
    const bool is_heat = variable == symbol::pressure || variable == symbol::internal_energy;
    return variable == first_variable || (is_heat && first_variable < symbol::velocity);
  }

  bool is_given(const FormulaProgram& program) const {
    return program.gives(first_result) || program.gives(first_result + count / 2) ||
           program.gives(first_result + count - 1);
  }
};

template <class Real>
struct FeedbackRate {
  FormulaInputs<Real> inputs;
  Feedback feedback;
  double cfl;
  Values each_cell;

  /// For mass and heat it is a share of each variable.
  LODESTONE_INLINE Pack nudge_size(const Site& site, const Flow<Pack>& flow) const {
    const Pack pressure = inputs.gas.pressure(site, flow);
    if (feedback.changed == Changed::momentum) {
      return nudge_share * simd::sqrt(pressure * flow.volume);
    }
    if (feedback.changed == Changed::field) {
      return nudge_share * simd::sqrt(dot(flow.field, flow.field) + 1e-12 * pressure);
    }
    if (feedback.changed == Changed::scalar) {
      const Pack own = simd::abs(inputs.value_of(feedback.first_variable, site, flow));
      return nudge_share * simd::max(own, simd::splat<Pack>(1e-6));
    }
    return simd::splat<Pack>(nudge_share);
  }

  /// A variable as it is, nudged up, and nudged down.
  LODESTONE_INLINE std::array<Pack, 3> nudged(int variable, Pack value, Pack nudge) const {
    const int place = variable - feedback.first_variable;
    Pack shift{};
    if (feedback.changed == Changed::mass || feedback.changed == Changed::heat) {
      shift = feedback.follows(variable) ? nudge * value : shift;
    } else if (place >= 0 && place < feedback.count) {
      shift = (feedback.count == 1 ? 1 : oblique(place)) * nudge;
    }
    return {value, value + shift, value - shift};
  }

  /// From the first result, the size of all, and how far they move for each unit of the nudge.
  LODESTONE_INLINE Pack rate_from(const Site& site, const Flow<Pack>& flow, Pack first, Pack size,
                                  Pack slope) const {
    const Index at = site.at();
    const Pack per_length = simd::max(inputs.metric.template per_length<Pack>(0, at),
                                      simd::max(inputs.metric.template per_length<Pack>(1, at),
                                                inputs.metric.template per_length<Pack>(2, at)));
    switch (feedback.changed) {
      case Changed::mass:
        return steps_per_change * simd::max(-first, slope) * flow.volume;
      case Changed::heat:
        return steps_per_change * simd::max(-first, slope) / flow.internal_energy;
      case Changed::momentum:
        return simd::max(steps_per_change * slope * flow.volume,
                         simd::sqrt(size * flow.volume * per_length) / cfl);
      case Changed::scalar:
        return steps_per_change * slope;
      default:
        return slope * per_length / cfl;
    }
  }

  LODESTONE_INLINE Pack operator()(const Site& site) const {
    const Flow<Pack> flow = inputs.flow_at(site);
    const Pack nudge = nudge_size(site, flow);
    const FormulaValues<Pack, true, 3> results(inputs.program, [&](int variable) {
      return nudged(variable, inputs.value_of(variable, site, flow), nudge);
    });
    Pack own{};
    Triple<Pack> squares{};  // of the results, and of their moves up and down
    for (int n = feedback.first_result; n < feedback.first_result + feedback.count; ++n) {
      own = inputs.checked(n, results[n], site, flow);
      const Triple<Pack> part{own, results.of_set(1, n) - own, results.of_set(2, n) - own};
      squares = squares + Triple<Pack>{part.x * part.x, part.y * part.y, part.z * part.z};
    }
    // The smaller move counts, so that a jump in a formula does not pass for a steep slope.
    const Pack move = ((squares.y < squares.z) | (squares.z != squares.z)) ? squares.y : squares.z;
    const Pack slope = move < infinity ? simd::sqrt(move) / nudge : Pack{};
    const Pack rate =
        inputs.is_sound(flow) ? rate_from(site, flow, own, simd::sqrt(squares.x), slope) : Pack{};
    if (each_cell) {
      site.set(each_cell, 0, simd::max(site(each_cell, 0), rate));
    }
    return rate;
  }
};

}  // namespace

template <class Real>
double highest_source_rate(const Workspace& work, const DevicePtr<Source>& source,
                           const BasicFields<Real>& u, double time, Values each_cell) {
  double highest = 0;
  const auto follow = [&](const FormulaProgram& program, const Feedback& feedback) {
    if (feedback.is_given(program)) {
      const simd::Lattice& lattice = work.geometry.lattice;
      const FeedbackRate<Real> rate{formula_inputs(work, program, u, time, true), feedback,
                                    work.settings.cfl, each_cell};
      // Left to itself, a GPU would give this kernel so many registers that few threads could run.
      highest = std::max(highest, simd::max_over_sites<double, Kokkos::LaunchBounds<128, 6>>(
                                      time_step_label, lattice, lattice.places(), rate));
    }
  };
  const auto& formulas = dynamic_cast<const FormulaSource&>(source.host());
  follow(formulas.gas_program(), {Changed::mass, FormulaSource::mass, symbol::density, 1});
  follow(formulas.gas_program(), {Changed::heat, FormulaSource::heating, symbol::pressure, 1});
  follow(formulas.gas_program(), {Changed::momentum, FormulaSource::force, symbol::velocity, 3});
  // A sum is taken to grow in proportion to what the source adds.
  for (int sum = symbol::first_sum; sum < symbol::first_scalar; ++sum) {
    if (formulas.gas_program().uses(sum, sum)) {
      follow(formulas.gas_program(), {Changed::mass, FormulaSource::mass, sum, 1});
      follow(formulas.gas_program(), {Changed::heat, FormulaSource::heating, sum, 1});
    }
  }
  for (int n = 0; n < FormulaProgram::most_formulas; ++n) {
    follow(formulas.scalar_program(), {Changed::scalar, n, symbol::first_scalar + n, 1});
  }
  follow(formulas.electric_program(), {Changed::field, 0, symbol::field, 3});
  return highest;
}

template double highest_source_rate(const Workspace&, const DevicePtr<Source>&,
                                    const BasicFields<float>&, double, Values);
template double highest_source_rate(const Workspace&, const DevicePtr<Source>&, const Fields&,
                                    double, Values);

}  // namespace lodestone::mhd::detail
