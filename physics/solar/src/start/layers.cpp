#include "start/layers.hpp"

#include "work.hpp"

namespace lodestone::solar::detail {
namespace {

struct Layer {
  double pressure;
  eos::DensityAndEnergy gas;
  double temperature;  ///< 0 on the adiabat

  double steepness() const { return gas.density / pressure; }
};

/// Continues `layer` upward to this pressure.
Layer at_pressure(const Layers& layers, const eos::Gas& gas, Layer layer, double pressure) {
  constexpr double densest_corona = 1e-13;
  layer.pressure = pressure;
  if (layer.temperature == 0) {
    layer.gas = gas.state_at(pressure, *layers.entropy, layer.gas);
    if (gas.temperature(gas.locate(layer.gas.density, layer.gas.energy)) >
        layers.atmosphere_temperature) {
      return layer;
    }
    layer.temperature = layers.atmosphere_temperature;
  } else if (layer.gas.density < densest_corona) {
    layer.temperature = std::max(layer.temperature, layers.corona_temperature);
  }
  layer.gas = gas.state_at_temperature(pressure, layer.temperature);
  return layer;
}

void spread_layers(const Fields& layers, int first, const Start& start) {
  const Fields values = start.values;
  const Block& block = start.domain->block();
  const int offset = block.offset.z;
  for_each(
      "lodestone::solar::stratify", own_layers(block, first, block.mesh_cells.z),
      KOKKOS_LAMBDA(Index at) {
        values(Start::density, at) = layers(0, {0, 0, offset + at.z});
        values(Start::internal_energy, at) = layers(1, {0, 0, offset + at.z});
      });
}

}  // namespace

double read_corona_temperature(const Section& keys) {
  const bool corona = keys.input().section("corona").get("enabled", false);
  return corona ? keys.get("corona_temperature", 5e5, positive) : 0;
}

void stack_layers(const Layers& layers, int first, const Start& start) {
  constexpr int substeps = 16;  // from one face to the next
  const Mesh& mesh = start.domain->mesh();
  const double rise = start.gravity * mesh.spacing(2) / substeps;
  const eos::Gas gas = start.gas->host();
  std::vector<double> densities;
  std::vector<double> energies;
  Layer layer{layers.pressure, {1e-6, 5e12}, layers.entropy ? 0 : layers.atmosphere_temperature};
  for (int step = substeps * first; step < substeps * mesh.cells.z; ++step) {
    layer = at_pressure(layers, gas, layer, layer.pressure);
    if (step % substeps == substeps / 2) {
      densities.push_back(layer.gas.density);
      energies.push_back(layer.gas.density * layer.gas.energy);
    }
    const Layer middle =
        at_pressure(layers, gas, layer, layer.pressure * std::exp(-0.5 * rise * layer.steepness()));
    layer.pressure *= std::exp(-rise * middle.steepness());
  }
  const Fields profile("lodestone::solar::layers", 2, {{0, 0, first}, {1, 1, mesh.cells.z}});
  upload(densities, profile, 0);
  upload(energies, profile, 1);
  spread_layers(profile, first, start);
  Kokkos::fence();
}

}  // namespace lodestone::solar::detail
