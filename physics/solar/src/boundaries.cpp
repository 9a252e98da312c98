#include "boundaries.hpp"

namespace lodestone::solar::detail {

namespace {

/// Of the gas in the first layer and in the second, and of the vertical field in the first.
Vec3 mean_pressures(const Domain& domain, const eos::Gas& gas, const Fields& u) {
  const Block& block = domain.block();
  const int first = -block.offset.z;
  const Vec3 sums = sum_everywhere(
      domain, own_layers(block, 0, 2), KOKKOS_LAMBDA(Index at) {
        const Cell cell = Cell::from(u, u.offset(at));
        const double pressure = gas.pressure(locate(gas, cell));
        return at.z == first ? Vec3{pressure, 0, 0.5 * cell.field.z * cell.field.z}
                             : Vec3{0, pressure, 0};
      });
  return 1.0 / block.mesh_cells.x / block.mesh_cells.y * sums;
}

}  // namespace

Inflow measure_inflow(const Domain& domain, const eos::Gas& gas) {
  const Fields u = domain.state();
  const Vec3 pressures = mean_pressures(domain, gas, u);
  const Vec3 sums = sum_everywhere(
      domain, own_layers(domain.block(), 0, 1), KOKKOS_LAMBDA(Index at) {
        const Cell cell = Cell::from(u, u.offset(at));
        // Weighted by the rising mass, or evenly where none rises.
        const double weight = simd::max(cell.momentum.z, 1e-100);
        return Vec3{weight * gas.entropy(locate(gas, cell)), weight, 0};
      });
  return {pressures.x * std::sqrt(pressures.x / pressures.y), sums.x / sums.y};
}

Boundaries::Boundaries(const Settings& settings, const Domain& domain)
    : settings_(&settings), is_driven_(settings.driving && settings.driving->act_at(0)) {
  if (settings.potential_field) {
    const Block& block = domain.block();
    const bool near_top = block.offset.z + block.with_ghosts().end.z > block.mesh_cells.z;
    const Communicator ranks = domain.communicator().split(near_top ? 1 : 0);
    if (near_top) {
      potential_.emplace(block, ranks);
    }
  }
  if (settings.driving && domain.block().offset.z < domain.block().ghosts.z) {
    driver_.emplace(*settings.driving, domain.block());
  }
}

void Boundaries::hold(const Domain& domain, double time, const Scalars& scalars) {
  const Routine routine("lodestone::solar::boundaries");
  const Settings& settings = *settings_;
  is_driven_ = settings.driving && settings.driving->act_at(time);
  if (potential_) {
    potential_->update(domain.state());
  }
  if (!settings.has_open_bottom()) {
    return;
  }
  const double pressure = settings.bottom_pressure.value_or(scalars.at(bottom_pressure_name));
  const double stored_entropy = scalars.at(bottom_entropy_name);
  const Vec3 means = mean_pressures(domain, settings.gas->device(), domain.state());
  open_bottom_ = {.gas = settings.gas->device(),
                  .mean_pressure = means.x,
                  .mean_magnetic = means.z,
                  .growth = pressure / std::sqrt(means.x * means.y),
                  .inflow_entropy = settings.star
                                        ? stored_entropy
                                        : settings.bottom_entropy.value_or(stored_entropy),
                  .layer_weight = settings.gravity * domain.block().spacing.z,
                  .holding_field = settings.has_driven_wall()
                                       ? 0
                                       : settings.holding_field.value_or(HUGE_VAL) / gauss_per_unit,
                  .carries_tube = is_driven_ && settings.driving->emergence};
}

const DrivenValues& Boundaries::maps_at(double time) {
  driven_ = driver_ && is_driven_ ? driver_->at(time) : DrivenValues();
  return driven_;
}

double Boundaries::speed_gained(const Domain& domain, double from, double to) {
  return domain.communicator().reduce(driver_ ? driver_->speed_gained(from, to) : 0,
                                      Reduction::max);
}

FieldGhosts Boundaries::field_rule(const Fields& u) const {
  const WallField bottom =
      settings_->bottom == End::closed ? WallField::vertical : WallField::mirrored;
  return {
      {is_driven_ ? (settings_->has_driven_wall() ? WallField::tied : WallField::driven) : bottom,
       potential_ ? WallField::potential : WallField::vertical},
      driven_,
      potential_ ? potential_->values() : Fields(),
      some_of(u, state::field, 3)};
}

void Boundaries::fill(Domain& domain, const Fields& u, double time,
                      const std::function<void(const Range&)>& work) {
  const Routine routine("lodestone::solar::boundaries");
  maps_at(time);
  const StateGhosts rule{field_rule(u),
                         open_bottom_,
                         {settings_->has_open_bottom(), settings_->top == End::open},
                         settings_->top_energy,
                         u};
  fill_ghosts_by(domain, u, rule, work);
}

void Boundaries::fill_field(Domain& domain) const {
  const FieldGhosts rule = field_rule(domain.state());
  fill_ghosts_by(domain, rule.field, rule);
}

}  // namespace lodestone::solar::detail
