#include "workspace.hpp"

#include "boundaries/walls.hpp"

namespace lodestone::mhd::detail {

Workspace::Workspace(const Settings& run_settings, Domain& run_domain)
    : settings(run_settings),
      domain(run_domain),
      sums(settings.sums, settings.gas_law(), domain),
      boundaries(settings, domain, sums),
      geometry{simd::Lattice(domain.block()),
               domain.metric(),
               LeverArm(settings),
               domain.block().inverse_spacing(),
               settings.mesh.uniform_cartesian() && domain.finest_level() == 0,
               settings.mesh.uniform_cartesian()},
      gas(settings.gas_law(),
          allocate("lodestone::mhd::gas_table", Thermodynamics::table_fields(settings.gas_law()))),
      levels(domain, gas_fields, settings.layout.magnetic),
      arrays{{},
             {},
             {},
             {},
             boundaries.shear().end_fluxes(),
             find_conductors(settings),
             levels.fluxes(),
             levels.edges()},
      alarm("lodestone::mhd::alarm") {}

double Workspace::bytes(const Settings& settings, const Block& block) {
  const bool may_ask_for_mass_flux =
      settings.layout.scalars > 0 || (settings.frame.rotation != 0 && settings.mesh.curved()) ||
      (settings.has_potential_energy() && settings.layout.has_energy());
  const int fields = Thermodynamics::table_fields(settings.gas_law()) +
                     (may_ask_for_mass_flux ? settings.dimensions() : 0) +
                     (settings.local_gas() != nullptr ? 1 : 0);
  return sizeof(double) * static_cast<double>(fields * block.allocated().size()) +
         Boundaries::bytes(settings, block) +
         (settings.levels > 0 ? FluxCorrection::bytes(block, gas_fields, settings.layout.magnetic)
                              : 0);
}

Values Workspace::allocate(const std::string& label, int count) {
  return count > 0 ? Values(storage_.emplace_back(domain.make_fields(label, count))) : Values();
}

void Workspace::ask_for_mass_flux(int axis) {
  if (geometry.lattice.active(axis) && !arrays.mass_fluxes[axis]) {
    arrays.mass_fluxes[axis] = allocate("lodestone::mhd::mass_flux", 1);
  }
}

void Workspace::ask_for_work_flux(int axis) {
  if (settings.layout.has_energy()) {
    ask_for_mass_flux(axis);
  }
}

}  // namespace lodestone::mhd::detail
