#include "observables/budget.hpp"

namespace lodestone::solar::detail {
namespace {

double total_of(const Fields& fields, int field, const Range& cells) {
  return sum_over(
      "lodestone::solar::budget", cells, KOKKOS_LAMBDA(Index at) { return fields(field, at); });
}

double total_field_energy(const Fields& u, const Range& cells) {
  return sum_over(
      "lodestone::solar::field_energy", cells, KOKKOS_LAMBDA(Index at) {
        const Vec3 field = load_vector<double>(u, state::field, u.offset(at));
        return 0.5 * dot(field, field);
      });
}

/// The flow is that of the layer, or on a wall that of the maps.
double flux_of_flow(const Fields& u, const Range& layer, bool on_wall, const DrivenValues& maps) {
  return sum_over(
      "lodestone::solar::poynting_flux", layer, KOKKOS_LAMBDA(Index at) {
        const Cell cell = Cell::from(u, u.offset(at));
        const Vec3 velocity =
            on_wall ? maps.pair(mapped::velocity, at) : 1 / cell.density * cell.momentum;
        return cross(cross(cell.field, velocity), cell.field).z;
      });
}

/// The work of the maps' electric field.
double flux_of_injection(const Block& block, const Fields& u, const DrivenValues& maps) {
  return sum_over(
      "lodestone::solar::injected_power", own_layers(block, 0, 2), KOKKOS_LAMBDA(Index at) {
        const Vec3 rate = maps.injection(block, at);
        const Vec3 field = load_vector<double>(u, state::field, u.offset(at));
        return block.spacing.z * dot(rate, field);
      });
}

}  // namespace

Budget::Budget(const Settings& settings, const Domain& domain)
    : level_(*settings.budget_level),
      on_wall_(level_ == 0 && settings.has_driven_wall()),
      potential_(domain, settings.potential_field) {}

std::vector<Diagnostic> Budget::measure(const Stepper& stepper, const Fields& u,
                                        const Fields& rates) {
  const Block& block = stepper.work().block;
  const Range cells = own_layers(block, level_, block.mesh_cells.z);
  const double volume = block.cell_volume();
  potential_.take_layer(u, level_);
  const double flux =
      flux_of_flow(u, own_layers(block, level_, level_ + 1), on_wall_, stepper.maps()) +
      (on_wall_ ? flux_of_injection(block, u, stepper.maps()) : 0);
  std::vector<Diagnostic> columns{
      {"free_magnetic_energy", volume * total_field_energy(u, cells) - potential_.energy(level_)},
      {"poynting_flux", volume / block.spacing.z * flux}};
  for (int field = 0; const char* name : rate_names) {
    columns.push_back({name, volume * total_of(rates, field++, cells)});
  }
  return columns;
}

}  // namespace lodestone::solar::detail
