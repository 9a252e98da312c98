#include "general/diffusion.hpp"

#include <numbers>

#include "time_step.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The share of the stability limits that a step takes.
constexpr double stability_share = 0.8;

/// In the order of Term.
constexpr std::array coefficient_of{&Coefficients::viscosity,  &Coefficients::ohmic,
                                    &Coefficients::ambipolar,  &Coefficients::hall,
                                    &Coefficients::conduction, &Coefficients::aligned_conduction};

bool conducts(const DiffusionSettings& settings) {
  return settings.has(Term::conduction) || settings.has(Term::aligned_conduction);
}

bool has_currents(const DiffusionSettings& settings) {
  return settings.has(Term::ohmic) || settings.has(Term::ambipolar) || settings.has(Term::hall);
}

void ask_module(const Work& work, DeviceRef<Diffusivity> law, const AxisTable& centres, double time,
                bool per_mass, Values out) {
  for_each(
      "lodestone::mhd::diffusivity", work.lattice.places(Place::cell, {1, 1, 1}),
      KOKKOS_LAMBDA(Index at) {
        const Cell cell = work.cell(at, centres(at), time);
        out[0][work.lattice.offset(at)] =
            is_physical(cell) ? law->value(cell) * (per_mass ? cell.gas.density : 1) : 0;
      });
}

void find_temperature(const Work& work, Values out) {
  for_each_site(
      "lodestone::mhd::temperature", work.lattice, work.lattice.places(Place::cell, {1, 1, 1}),
      KOKKOS_LAMBDA(const Site& site) {
        site.set(out, 0,
                 site(work.primitives, primitive::pressure) *
                     simd::reciprocal(site(work.primitives, primitive::density)));
      });
}

}  // namespace

Diffusion::Diffusion(const Domain& domain, const DiffusionSettings& settings)
    : settings_(&settings),
      centres_(centre_table(domain)),
      walls_(domain.walls()),
      storage_(domain.make_fields("lodestone::mhd::diffusion", field_count(settings))) {
  int next = 0;
  const auto take = [&](bool wanted) { return wanted ? Values(storage_).from(next++) : Values(); };
  for (std::size_t term = 0; term < coefficient_of.size(); ++term) {
    coefficients_.*coefficient_of.at(term) = take(settings.has(static_cast<Term>(term)));
  }
  coefficients_.temperature = take(conducts(settings));
  currents_ = take(has_currents(settings));
}

int Diffusion::field_count(const DiffusionSettings& settings) {
  return settings.count() + (conducts(settings) ? 1 : 0) + (has_currents(settings) ? 3 : 0);
}

void Diffusion::update(const Work& work, double time) const {
  for (std::size_t term = 0; term < coefficient_of.size(); ++term) {
    if (const auto& law = settings_->laws.at(term)) {
      ask_module(work, law.device(), centres_, time, static_cast<Term>(term) == Term::viscosity,
                 coefficients_.*coefficient_of.at(term));
    }
  }
  if (coefficients_.temperature) {
    find_temperature(work, coefficients_.temperature);
  }
}

void Diffusion::add_rates(const Work& work, const Coefficients& terms, Values rates) {
  for_each_site(
      "lodestone::mhd::time_step", work.lattice, work.lattice.places(),
      KOKKOS_LAMBDA(const Site& site) {
        const Bending<Pack> bend = work.metric.bending<Pack>(site.at());
        const Pack curvature = bend.y_along_x * bend.y_along_x + bend.z_along_x * bend.z_along_x +
                               bend.z_along_y * bend.z_along_y;
        // Half of Gershgorin's bound on the rate of any mode.
        const auto bound = [&](Values values) {
          Pack sum = values ? curvature * simd::abs(site(values, 0)) : Pack{};
          each_axis([&](auto axis) {
            if (const std::int64_t step = work.lattice.step(axis); values) {
              const Pack per_length = work.metric.per_length<Pack>(axis, site.at());
              sum += per_length * per_length *
                     simd::abs(site(values, 0) +
                               0.5 * (site(values, 0, -step) + site(values, 0, step)));
            }
          });
          return sum;
        };
        const Pack volume = simd::reciprocal(site(work.primitives, primitive::density));
        const Pack momentum = 4.0 / 3 * volume * bound(terms.viscosity);
        const Pack heat = volume / work.energy_ratio *
                          (bound(terms.conduction) + bound(terms.aligned_conduction));
        const Pack field = bound(terms.ohmic) + bound(terms.ambipolar) +
                           2 / std::numbers::sqrt3 * bound(terms.hall);
        const Pack rate = simd::max(simd::max(momentum, heat), field) / stability_share;
        site.add(rates, 0, (momentum + heat + field) * 0 == 0 ? rate : simd::splat<Pack>(infinity));
      });
}

}  // namespace lodestone::mhd::detail
