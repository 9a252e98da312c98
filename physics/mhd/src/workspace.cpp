#include "workspace.hpp"

#include "boundaries/walls.hpp"

namespace lodestone::mhd::detail {
namespace {

template <class Real>
void set_total_energy(const simd::Lattice& lattice, const Thermodynamics& gas,
                      const BasicFields<Real>& u) {
  for_each_site(
      "lodestone::mhd::isothermal", lattice, lattice.places(), KOKKOS_LAMBDA(const Site& site) {
        const Flow<Pack> flow = gas.flow(site, u);
        site.set(u, state::energy,
                 flow.density * (isothermal_square<Pack>(gas.layout, site.offset()) +
                                 0.5 * square_norm(flow.velocity)) +
                     0.5 * square_norm(flow.field));
      });
}

}  // namespace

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
             find_conductors(settings, domain),
             levels.fluxes(),
             levels.edges()} {}

double Workspace::bytes(const Settings& settings, const Block& block) {
  const bool may_ask_for_mass_flux = settings.layout.scalars > 0 || settings.has_potential_energy();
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

template <class Real>
void Workspace::set_isothermal_energy(const BasicFields<Real>& u) const {
  if (gas.layout.isothermal > 0) {
    set_total_energy(geometry.lattice, gas, u);
  }
}

template void Workspace::set_isothermal_energy(const BasicFields<float>&) const;
template void Workspace::set_isothermal_energy(const Fields&) const;

}  // namespace lodestone::mhd::detail
