#include "start.hpp"

#include <fmt/format.h>

#include "boundaries/axis.hpp"
#include "diagnostics.hpp"
#include "lodestone/loops.hpp"
#include "problems/from_file.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Relative to the largest field over a cell's width. It admits fields saved as 32-bit numbers.
constexpr double divergence_tolerance = 1e-5;

/// `problem` is the table that gave the values, or null if a host program has set them.
void refuse_if_found(const Section* problem, const Domain& domain, const Peak& peak, double limit,
                     const std::string& fault, const std::string& remedy,
                     const std::string& key = "name") {
  const std::string place =
      domain.communicator().first_nonempty(peak.value > limit ? domain.describe(peak.at) : "");
  if (place.empty()) {
    return;
  }
  if (problem == nullptr) {
    throw InputError(fmt::format("the new {} in {}; {}", fault, place, remedy));
  }
  problem->reject(problem->has("path") ? "path" : (problem->has(key) ? key : "name"),
                  fmt::format("the initial {} in {}; {}", fault, place, remedy));
}

/// The key of a problem that gives a position of the state, if the problem has such keys.
std::string key_of_field(const Settings& settings, int field) {
  if (field >= settings.layout.first_scalar()) {
    return "scalars";
  }
  if (settings.layout.is_face(field)) {
    return settings.problem_keys.has("vector_potential") ? "vector_potential" : "field";
  }
  return field == state::density ? "density" : (field == state::energy ? "pressure" : "velocity");
}

void check_values(const Settings& settings, const Domain& domain, const Fields& w) {
  for (int field = 0; field < settings.layout.count(); ++field) {
    const bool positive = field == state::density || settings.layout.is_energy(field);
    const Peak bad = peak_over(
        "lodestone::mhd::check_values", domain.block().interior(domain.saved()[field].place),
        KOKKOS_LAMBDA(Index at) {
          return w(field, at) * 0 == 0 && (!positive || w(field, at) > 0) ? 0.0 : 1.0;
        });
    refuse_if_found(&settings.problem_keys, domain, bad, 0,
                    primitive_name(settings.layout, field) +
                        (positive ? " is not a positive number" : " is not finite"),
                    "correct it", key_of_field(settings, field));
  }
}

/// The Riemann solver forms products of four densities and pressures.
void check_range(const Settings& settings, const Section* problem, const Domain& domain,
                 const Fields& w) {
  const double isothermal = settings.layout.isothermal;
  const Peak furthest = peak_over(
      "lodestone::mhd::check_range", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        const double density = w(state::density, at);
        const double pressure = isothermal > 0 ? isothermal * density : w(state::energy, at);
        return simd::max(1 / simd::min(density, pressure), simd::max(density, pressure));
      });
  const std::string values = isothermal > 0
                                 ? "density, or that times the square of the sound speed,"
                                 : "density or pressure";
  refuse_if_found(problem, domain, furthest, 1e8, values + " is not within 1e-8 to 1e8",
                  "choose other units, or set mhd.precision = 64");
}

void check_divergence(const Section* problem, const Domain& domain, const Fields& w, int faces) {
  const Metric metric = domain.metric();
  const Range cells = domain.block().interior();
  const double largest = max_over(
      "lodestone::mhd::largest_field", cells, KOKKOS_LAMBDA(Index at) {
        return simd::abs(w(faces, at)) + simd::abs(w(faces + 1, at)) + simd::abs(w(faces + 2, at));
      });
  const Peak worst = peak_over(
      "lodestone::mhd::check_divergence", cells, KOKKOS_LAMBDA(Index at) {
        return simd::abs(field_divergence(w, faces, metric, at)) /
               simd::max(metric.per_length(0, at),
                         simd::max(metric.per_length(1, at), metric.per_length(2, at)));
      });
  const double scale = domain.communicator().reduce(largest, Reduction::max);
  refuse_if_found(problem, domain, worst, divergence_tolerance * scale,
                  "magnetic field has a divergence",
                  "make its normal component continuous, across periodic boundaries too, or take "
                  "it from a vector potential",
                  problem != nullptr && problem->has("field") ? "field" : "vector_potential");
}

bool differs_in_field(const Domain& domain, const Fields& w, int faces) {
  const Fields u = domain.state();
  const double changes = sum_over(
      "lodestone::mhd::differs_in_field", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        bool differs = false;
        for (int axis = 0; axis < 3; ++axis) {
          const int field = faces + axis;
          const Index upper = at + along(axis);
          differs = differs || w(field, at) != u(field, at) || w(field, upper) != u(field, upper);
        }
        return differs ? 1.0 : 0.0;
      });
  return domain.communicator().reduce(changes, Reduction::sum) > 0;
}

/// Checks what depends on several values or cells, and sets the faces that lie on the axis.
void complete_primitives(const Settings& settings, const Section* problem, const Domain& domain,
                         const Fields& primitives) {
  if (settings.single_precision) {
    check_range(settings, problem, domain, primitives);
  }
  // A field that a host has left alone is not blamed for the round-off that its steps have
  // gathered.
  const int faces = settings.layout.face_field();
  if (settings.layout.magnetic &&
      (problem != nullptr || differs_in_field(domain, primitives, faces))) {
    check_divergence(problem, domain, primitives, faces);
    SymmetryAxis(domain, settings.layout).set_faces(primitives);
  }
}

void conserve_in_place(const Settings& settings, const Section* problem, const Domain& domain,
                       const Fields& u) {
  const GasLaw gas_law = settings.gas_law();
  // In 32 bits the internal energy must outlast a few roundings of the total.
  const bool narrow = settings.single_precision && settings.layout.has_energy();
  const double least_share = narrow ? 2e-7 : 0;
  const Peak lost = peak_over(
      "lodestone::mhd::conserve", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        gas_law.conserve(u, u, at);
        const Flow<double> flow = gas_law.flow(u, at);
        return flow.physical() && flow.internal_energy > least_share * flow.total_energy() ? 0.0
                                                                                           : 1.0;
      });
  refuse_if_found(problem, domain, lost, 0,
                  "internal energy is not positive, or is lost in the round-off of the total,",
                  narrow ? "raise the pressure, or set mhd.precision = 64" : "raise the pressure");
}

}  // namespace

void sample_problem(const Settings& settings, Domain& domain, const Fields& primitives) {
  settings.problem->initialize(InitialState(domain, primitives, settings.equation_of_state.host(),
                                            settings.layout, settings.gravity.external()));
  check_values(settings, domain, primitives);
  complete_primitives(settings, &settings.problem_keys, domain, primitives);
}

void start_problem(const Settings& settings, Domain& domain) {
  sample_problem(settings, domain, domain.state());
  conserve_in_place(settings, &settings.problem_keys, domain, domain.state());
  restore_checkpoint_bits(*settings.problem, settings.layout, domain);
}

std::vector<SettableField> settable_primitives(const Layout& layout) {
  std::vector<SettableField> fields(static_cast<std::size_t>(layout.count()));
  for (int field = 0; field < layout.count(); ++field) {
    const bool must_be_positive = field == state::density || layout.is_energy(field);
    fields[field] = {primitive_name(layout, field), must_be_positive ? positive : Bounds{}};
  }
  return fields;
}

void conserve_primitives(const Settings& settings, const Domain& domain, const Fields& values) {
  complete_primitives(settings, nullptr, domain, values);
  conserve_in_place(settings, nullptr, domain, values);
}

}  // namespace lodestone::mhd::detail
