#include "doubts.hpp"

#include <fmt/format.h>

#include "diagnostics.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr double large_share_of_cells = 0.1;
constexpr double large_share_of_total = 0.01;

std::map<std::string, double> totals_over_ranks(const Settings& settings, const Domain& domain) {
  std::map<std::string, double> totals;
  for (const Diagnostic& column : measure(settings, domain, {})) {
    totals[column.name] = domain.communicator().reduce(column.value, column.across_ranks);
  }
  return totals;
}

/// The cells of slow gas that span nearly a scale height or more. Waves grow in such an atmosphere.
double count_steep_cells(const Settings& settings, const Domain& domain) {
  const ExternalPotential potential = settings.gravity.external();
  const GasLaw gas_law = settings.gas_law();
  const Metric metric = domain.metric();
  const Block block = domain.block();
  const Fields u = domain.state();
  const double own = sum_over(
      "lodestone::mhd::steep_cells", block.interior(), KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = gas_law.flow(u, at);
        const double pressure = gas_law.pressure(flow) + 0.5 * square_norm(flow.field);
        double rise = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const Index next = at + along(axis, block.active(axis) ? 1 : 0);
          rise = simd::max(rise, simd::abs(potential(metric.position(next, face(axis))) -
                                           potential(metric.position(at, face(axis)))));
        }
        const bool slow = flow.density * square_norm(flow.velocity) < pressure;
        return slow && flow.density * rise > 0.9 * pressure ? 1.0 : 0.0;
      });
  return domain.communicator().reduce(own, Reduction::sum);
}

/// The mass that orbits in cells over six scale heights wide. Its epicycles wind up to the scale
/// of the cells, where no sound wave smooths them.
double mass_in_wide_rings(const Settings& settings, const Domain& domain) {
  const int azimuth = azimuth_axis(settings.mesh.geometry);
  const double spin = settings.gravity.spin;
  const GasLaw gas_law = settings.gas_law();
  const Metric metric = domain.metric();
  const Fields u = domain.state();
  const double own = sum_over(
      "lodestone::mhd::wide_rings", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = gas_law.flow(u, at);
        const double pressure = gas_law.pressure(flow) + 0.5 * square_norm(flow.field);
        const double turning = spin + flow.velocity[azimuth] / metric.scale(azimuth, at);
        const double speed_across = turning / metric.per_length(0, at);
        const bool is_wide = flow.density * speed_across * speed_across > 6 * 6 * pressure;
        return is_wide ? flow.density * metric.volume(at) : 0.0;
      });
  return domain.communicator().reduce(own, Reduction::sum);
}

/// The cells where the round-off of a 32-bit total energy, which adds up at random over `stages`,
/// has reached a hundredth of the internal energy.
double count_rounded_cells(const Settings& settings, const Domain& domain, double stages) {
  const double least_share = 100 * 0x1p-24 * std::sqrt(stages);
  const GasLaw gas_law = settings.gas_law();
  const Fields u = domain.state();
  const double own = sum_over(
      "lodestone::mhd::rounded_cells", domain.block().interior(), KOKKOS_LAMBDA(Index at) {
        return gas_law.flow(u, at).internal_energy < least_share * u(state::energy, at) ? 1.0 : 0.0;
      });
  return domain.communicator().reduce(own, Reduction::sum);
}

}  // namespace

std::vector<std::string> find_doubts(const Settings& settings, const Domain& domain,
                                     const Tallies& before, const Tallies& now,
                                     std::int64_t steps) {
  std::vector<std::string> doubts;
  const auto note = [&](double part, double whole, double large, const std::string& text) {
    if (part > large * whole) {
      doubts.push_back(fmt::format(fmt::runtime(text), fmt::format("{:.3g}%", 100 * part / whole)));
    }
  };
  const auto since = [&](const std::string& counter) {
    return static_cast<double>(now.counts.at(counter) - before.counts.at(counter));
  };
  const double updates = static_cast<double>(steps) * domain.cell_count();
  const auto stages = static_cast<double>(steps * std::ssize(settings.stages));
  const std::string remedy = settings.floors.any()
                                 ? "loosen mhd.density_floor, mhd.pressure_floor or "
                                   "mhd.max_alfven_speed, and see that the result stays"
                                 : "the gas is too cold for its speed or field; refine the mesh, "
                                   "or raise the pressure";
  note(since(first_order_counter), stages * domain.cell_count(), large_share_of_cells,
       "{} of all updates fell back to first order to stay positive, so the result is smeared and "
       "its pressure unreliable; refine the mesh, or raise the pressure");
  note(std::min(since(floor_counter), updates), updates, large_share_of_cells,
       "floors raised {} of the cells in the mean step; " + remedy);
  if (!settings.gravity.potentials.empty() && steps > 0) {
    note(
        count_steep_cells(settings, domain), domain.cell_count(), large_share_of_cells,
        "{} of the cells are about a scale height thick or more, which lets waves grow; refine the "
        "mesh along gravity");
  }
  const auto totals = totals_over_ranks(settings, domain);
  if (!settings.gravity.potentials.empty() && settings.mesh.curved() && settings.mesh.active(0) &&
      steps > 0) {
    note(mass_in_wide_rings(settings, domain), totals.at("mass"), large_share_of_cells,
         "{} of the mass orbits in cells over six scale heights wide, which lets rings of noise "
         "grow; refine the mesh along the radius");
  }
  if (settings.single_precision && settings.layout.has_energy()) {
    note(count_rounded_cells(settings, domain, stages), domain.cell_count(), large_share_of_cells,
         "{} of the cells are too cold for 32 bits, whose round-off spoils their pressure; set "
         "mhd.precision = 64");
  }
  if (now.amounts.at(floor_mass) == 0 && now.amounts.at(floor_energy) == 0) {
    return doubts;
  }
  note(now.amounts.at(floor_mass), totals.at("mass"), large_share_of_total,
       "floors have added {} of the final mass; " + remedy);
  note(now.amounts.at(floor_energy), totals.at("total_energy") - totals.at("magnetic_energy"),
       large_share_of_total, "floors have added {} of the gas's final energy; " + remedy);
  return doubts;
}

}  // namespace lodestone::mhd::detail
