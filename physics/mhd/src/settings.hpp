#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cell.hpp"
#include "lodestone/mhd/modules.hpp"
#include "lodestone/runge_kutta.hpp"
#include "scheme/tile.hpp"

namespace lodestone::mhd::detail {

inline const std::string fixed_boundary = "fixed";

/// The input, read once, with the modules that it names.
struct Settings {
  Settings(const Input& input, const Modules& modules);

  GasLaw gas_law() const;
  SourceTerms source_terms(const Block& block, double time) const;
  bool has_fixed_boundary() const;

  Section problem_keys;
  std::unique_ptr<Problem> problem;  ///< first, since it gives defaults for the rest
  std::vector<std::string> boundary_names;
  Mesh mesh;
  std::vector<RungeKuttaStage> stages;
  double cfl;
  Scheme scheme;
  bool single_precision;
  DevicePtr<eos::EquationOfState> equation_of_state;
  std::vector<DevicePtr<Source>> sources;
  Kokkos::View<DeviceRef<Source>*> sources_on_device;
  std::map<std::string, DevicePtr<Boundary>> boundaries;
};

}  // namespace lodestone::mhd::detail
