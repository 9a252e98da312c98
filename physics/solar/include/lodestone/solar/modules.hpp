#pragma once

// Units are cgs, magnetic fields are in gauss, and z is up.

#include <memory>
#include <vector>

#include "lodestone/domain.hpp"
#include "lodestone/eos/gas_table.hpp"
#include "lodestone/radiation/opacity.hpp"

namespace lodestone::solar {

/// What a problem is given to set the first state with.
struct Start {
  /// Fields of `values`, which begin as zeros. Vectors take three in a row.
  static constexpr int density = 0;
  static constexpr int velocity = 1;
  static constexpr int internal_energy = 4;  ///< per unit volume
  static constexpr int field = 5;

  const Domain* domain;
  const eos::GasTable* gas;
  double gravity;
  Fields values;  ///< to be set on the block's own cells
};

/// A host module. Its constructor may give defaults for any key through `keys.input()`.
class Problem {
 public:
  virtual ~Problem() = default;

  virtual void initialize(const Start& start) const = 0;

  /// Throws an InputError if the problem cannot start on this mesh.
  virtual void validate(const Mesh& /*mesh*/) const {}
};

/// Between two temperatures, optically thin gas loses n_e n_H factor T^exponent per unit volume.
struct PowerLaw {
  double from;
  double to;
  double log_factor;  ///< the natural logarithm
  double exponent;
};

/// In order of temperature, without overlap.
using LossCurve = std::vector<PowerLaw>;

/// What an input can choose from, with the key that chooses and the section that each module reads.
struct Modules {
  Registry<std::unique_ptr<Problem>> problems;  ///< problem.name, [problem]
  eos::GasTables equations_of_state;            ///< solar.eos, [eos.NAME]
  radiation::OpacityTables opacities;           ///< radiation.opacity, [opacity.NAME]
  Registry<LossCurve> losses;                   ///< corona.losses, [losses.NAME]
};

Modules builtin_modules();

}  // namespace lodestone::solar
