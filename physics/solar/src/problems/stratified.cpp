#include "lodestone/loops.hpp"
#include "problems/problems.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {
namespace {

void spread_layers(const Fields& layers, const Start& start) {
  const Fields values = start.values;
  const int offset = start.domain->block().offset.z;
  for_each(
      "lodestone::solar::stratify", start.domain->block().interior(), KOKKOS_LAMBDA(Index at) {
        values(Start::density, at) = layers(0, {0, 0, offset + at.z});
        values(Start::internal_energy, at) = layers(1, {0, 0, offset + at.z});
      });
}

/// Gas at rest: an adiabat that rises from the bottom's pressure and entropy, an isothermal
/// atmosphere on it, and perhaps a corona on that. Radiation then builds the photosphere.
class Stratified final : public Problem {
 public:
  explicit Stratified(const Section& keys) {
    Input input = keys.input();
    input.add_defaults(R"(
      mesh = { cells = [64, 64, 60], lower = [0, 0, 0], upper = [6e8, 6e8, 2.16e8] }
      bottom = { pressure = 6.3e6, entropy = 1.7205e9 }
      problem = { noise = 3e4, field = [0, 0, 10] }
      time.end = 1800
      output.map_interval = 120
    )");
    pressure_ = input.section("bottom").require<double>("pressure", positive);
    entropy_ = input.section("bottom").require<double>("entropy");
    atmosphere_ = keys.get("atmosphere_temperature", 4400.0, positive);
    if (input.section("corona").get("enabled", false)) {
      corona_ = keys.get("corona_temperature", 5e5, positive);
    }
  }

  void initialize(const Start& start) const override {
    constexpr int substeps = 16;  // from one face to the next
    const Mesh& mesh = start.domain->mesh();
    const double rise = start.gravity * mesh.spacing(2) / substeps;
    const eos::Gas gas = start.gas->host();
    std::vector<double> densities;
    std::vector<double> energies;
    Layer layer{pressure_, {1e-6, 5e12}, 0};
    for (int step = 0; step < substeps * mesh.cells.z; ++step) {
      layer = at_pressure(gas, layer, layer.pressure);
      if (step % substeps == substeps / 2) {
        densities.push_back(layer.gas.density);
        energies.push_back(layer.gas.density * layer.gas.energy);
      }
      const Layer middle =
          at_pressure(gas, layer, layer.pressure * std::exp(-0.5 * rise * layer.steepness()));
      layer.pressure *= std::exp(-rise * middle.steepness());
    }
    const Fields layers("lodestone::solar::layers", 2, {{}, {1, 1, mesh.cells.z}});
    upload(densities, layers, 0);
    upload(energies, layers, 1);
    spread_layers(layers, start);
    Kokkos::fence();
  }

 private:
  struct Layer {
    double pressure;
    eos::DensityAndEnergy gas;
    double temperature;  ///< 0 on the adiabat

    double steepness() const { return gas.density / pressure; }
  };

  /// Continues `layer` upward to this pressure.
  Layer at_pressure(const eos::Gas& gas, Layer layer, double pressure) const {
    constexpr double densest_corona = 1e-13;
    layer.pressure = pressure;
    if (layer.temperature == 0) {
      layer.gas = gas.state_at(pressure, entropy_, layer.gas);
      if (gas.temperature(gas.locate(layer.gas.density, layer.gas.energy)) > atmosphere_) {
        return layer;
      }
      layer.temperature = atmosphere_;
    } else if (corona_ > 0 && layer.gas.density < densest_corona) {
      layer.temperature = corona_;
    }
    for (int iteration = 0; iteration < 12; ++iteration) {
      layer.gas.energy =
          gas.energy_where(eos::log_temperature, std::log(layer.temperature), layer.gas.density);
      layer.gas.density *= pressure / gas.pressure(gas.locate(layer.gas.density, layer.gas.energy));
    }
    return layer;
  }

  double pressure_ = 0;
  double entropy_ = 0;
  double atmosphere_ = 0;
  double corona_ = 0;
};

}  // namespace

void add_stratified(Problems& problems) { problems.add<Stratified>("stratified"); }

}  // namespace lodestone::solar::detail
