// The two schemes in which nothing falls.

#include "builtin.hpp"
#include "microphysics/particles.hpp"

namespace lodestone::cloud::detail {

class VapourOnly final : public Microphysics {
 public:
  explicit VapourOnly(const Section& /*keys*/) {}
  std::vector<Species> species() const override { return {vapour_species()}; }

  KOKKOS_FUNCTION double convert(Cell cell, double /*dt*/) const override {
    return cell.temperature;
  }
};

/// Reversible condensation.
class SaturationAdjustment final : public Microphysics {
 public:
  explicit SaturationAdjustment(const Section& /*keys*/) {}
  std::vector<Species> species() const override { return {vapour_species(), cloud_species()}; }

  KOKKOS_FUNCTION double convert(Cell cell, double /*dt*/) const override {
    const double energy = Water{cell[0], cell[1]}.energy(cell.temperature);
    const double total = cell[0] + cell[1];
    cell[1] = saturated_cloud({total}, energy, cell.density);
    cell[0] = total - cell[1];
    return Water{cell[0], cell[1]}.temperature(energy);
  }
};

void add_saturation(Registry<DevicePtr<Microphysics>>& registry) {
  registry.add<VapourOnly>("none");
  registry.add<SaturationAdjustment>("saturation");
}

}  // namespace lodestone::cloud::detail
