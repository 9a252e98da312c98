#pragma once

#include <concepts>
#include <limits>
#include <memory>

#include "lodestone/eos/equation_of_state.hpp"
#include "lodestone/mhd/initial_state.hpp"
#include "lodestone/mhd/potential.hpp"
#include "lodestone/mhd/variables.hpp"
#include "lodestone/refinement.hpp"
#include "lodestone/registry.hpp"

namespace lodestone::mhd {

struct Cell {
  Vec3 position;  ///< in the mesh's coordinates, along whose axes all vectors have their components
  double time;
  Primitive gas;
  double internal_energy;  ///< per unit volume
};

/// A device module, called for each cell in each stage.
class Source {
 public:
  KOKKOS_FUNCTION virtual ~Source() {}  // NOLINT(*-equals-default): nvcc needs a body

  /// The rates of change that the term adds.
  KOKKOS_FUNCTION virtual Conserved rate(const Cell& cell) const = 0;

  /// The longest step that the term allows in this cell.
  KOKKOS_FUNCTION virtual double max_time_step(const Cell& /*cell*/) const {
    return std::numeric_limits<double>::infinity();
  }

 private:
  template <class Module>
  friend void note_overrides(Module& source)
    requires std::is_base_of_v<Source, Module>
  {
    static_cast<Source&>(source).may_limit_step_ = !requires {
      { &Module::max_time_step } -> std::same_as<double (Source::*)(const Cell&) const>;
    };
  }
  friend bool may_limit_step(const Source& source) { return source.may_limit_step_; }

  bool may_limit_step_ = true;  ///< false spares a virtual call for each cell
};

/// A device module: a transport coefficient, called for each cell in each stage.
class Diffusivity {
 public:
  KOKKOS_FUNCTION virtual ~Diffusivity() {}  // NOLINT(*-equals-default): nvcc needs a body

  /// A length squared over a time. For conduction, the heat flux over the gradient of
  /// pressure / density. Only the Hall term's may be negative.
  KOKKOS_FUNCTION virtual double value(const Cell& cell) const = 0;
};

struct GhostCell {
  Vec3 position;
  double time;
  int axis;
  int side;            ///< 0 at the lower end of the axis, 1 at the upper
  Primitive adjacent;  ///< the cell inside that touches the boundary
  Primitive mirror;    ///< the cell as far inside as this one is outside
};

/// A device module, called for each ghost cell in each stage. The normal field on the boundary
/// itself always follows from the induction equation.
class Boundary {
 public:
  KOKKOS_FUNCTION virtual ~Boundary() {}  // NOLINT(*-equals-default): nvcc needs a body

  KOKKOS_FUNCTION virtual Primitive state(const GhostCell& ghost) const = 0;

  /// The concentration of a passive scalar, given that in the adjacent cell.
  KOKKOS_FUNCTION virtual double scalar(const GhostCell& /*ghost*/, int /*index*/,
                                        double adjacent) const {
    return adjacent;
  }
};

/// A host module. Its constructor may give defaults for any key through `keys.input()`.
class Problem {
 public:
  virtual ~Problem() = default;

  virtual void initialize(const InitialState& initial) const = 0;

  /// Throws an InputError if the problem cannot start on this mesh.
  virtual void validate(const Mesh& /*mesh*/) const {}
};

/// What an input can choose from, with the key that chooses and the section that each module reads.
struct Modules {
  Registry<std::unique_ptr<Problem>> problems;                   ///< problem.name, [problem]
  Registry<DevicePtr<eos::EquationOfState>> equations_of_state;  ///< mhd.eos, [eos.NAME]
  Registry<DevicePtr<Source>> sources;                           ///< mhd.sources, [source.NAME]
  Registry<DevicePtr<Boundary>> boundaries;                      ///< mesh.boundary, [boundary.NAME]
  Registry<DevicePtr<Potential>> potentials{};       ///< gravity.potentials, [potential.NAME]
  Registry<DevicePtr<Diffusivity>> diffusivities{};  ///< diffusion.TERM.law, [diffusion.TERM]
  Criteria criteria = builtin_criteria();            ///< refinement.criteria, [criterion.NAME]
};

Modules builtin_modules();

}  // namespace lodestone::mhd
