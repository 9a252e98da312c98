#pragma once

#include <concepts>
#include <limits>
#include <memory>
#include <string>

#include "lodestone/eos/equation_of_state.hpp"
#include "lodestone/mhd/cell.hpp"
#include "lodestone/mhd/initial_state.hpp"
#include "lodestone/mhd/particle_physics.hpp"
#include "lodestone/mhd/potential.hpp"
#include "lodestone/mhd/variables.hpp"
#include "lodestone/refinement.hpp"
#include "lodestone/registry.hpp"

namespace lodestone::mhd {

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

  /// The rate at which the concentration of a passive scalar changes.
  KOKKOS_FUNCTION virtual double scalar_rate(const Cell& /*cell*/, int /*index*/) const {
    return 0;
  }

  /// An electric field whose curl takes from the magnetic field. It leaves the heat as it is. The
  /// ghost cells beside the mesh are asked too.
  KOKKOS_FUNCTION virtual Vec3 electric_field(const Cell& /*cell*/) const { return {}; }

  /// On the host: false if the module acts alike all along this axis. Orbital advection turns
  /// itself on only if all modules say so of the azimuth.
  virtual bool varies_along(int /*axis*/) const { return true; }

  /// The functions that are worth calling. Those that a module does not override are left out.
  struct Parts {
    bool step_limit = true;
    bool scalars = true;
    bool electric_field = true;
  };
  const Parts& parts() const { return parts_; }

 protected:
  void use_only(Parts parts) { parts_ = parts; }

 private:
  template <class Module>
  friend void note_overrides(Module& source)
    requires std::is_base_of_v<Source, Module>
  {
    Parts& own = static_cast<Source&>(source).parts_;
    own.step_limit &= !requires {
      { &Module::max_time_step } -> std::same_as<double (Source::*)(const Cell&) const>;
    };
    own.scalars &= !requires {
      { &Module::scalar_rate } -> std::same_as<double (Source::*)(const Cell&, int) const>;
    };
    own.electric_field &= !requires {
      { &Module::electric_field } -> std::same_as<Vec3 (Source::*)(const Cell&) const>;
    };
  }

  Parts parts_;
};

/// A device module that sets the gas of some cells after each stage, and once at the start: a sink,
/// an obstacle or a damping zone. The magnetic field stays as it is.
class Reset {
 public:
  KOKKOS_FUNCTION virtual ~Reset() {}  // NOLINT(*-equals-default): nvcc needs a body

  KOKKOS_FUNCTION virtual bool covers(const Cell& cell) const = 0;
  /// The new gas of a cell that it covers. A gradual change takes `dt` as the time that has passed.
  KOKKOS_FUNCTION virtual Primitive state(const Cell& cell, double dt) const = 0;
  /// The new concentration of a passive scalar.
  KOKKOS_FUNCTION virtual double scalar(const Cell& cell, int index, double /*dt*/) const {
    return cell.scalars[index];
  }

  /// As that of a Source.
  virtual bool varies_along(int /*axis*/) const { return true; }
};

/// A device module that lets the gas relax towards the problem's start, exactly for any rates. It
/// is asked once for each cell.
class Relaxation {
 public:
  struct Rates {
    double flow = 0;         ///< of the density and the velocity
    double temperature = 0;  ///< of the internal energy per mass
    double goal_share = 1;   ///< the share of the start's temperature that is the goal
  };

  KOKKOS_FUNCTION virtual ~Relaxation() {}  // NOLINT(*-equals-default): nvcc needs a body

  /// `position` is in the mesh's coordinates.
  KOKKOS_FUNCTION virtual Rates rates(Vec3 position) const = 0;

  /// As that of a Source.
  virtual bool varies_along(int /*axis*/) const { return true; }
};

/// A device module: what a table [sum.NAME] adds up over the cells. It cannot read a MeshSum.
class Integrand {
 public:
  KOKKOS_FUNCTION virtual ~Integrand() {}  // NOLINT(*-equals-default): nvcc needs a body

  KOKKOS_FUNCTION virtual double value(const Cell& cell) const = 0;
};

/// A device module: a transport coefficient, called for each cell in each stage.
class Diffusivity {
 public:
  KOKKOS_FUNCTION virtual ~Diffusivity() {}  // NOLINT(*-equals-default): nvcc needs a body

  /// A length squared over a time. For conduction, the heat flux over the gradient of
  /// pressure / density. Only the Hall term's may be negative.
  KOKKOS_FUNCTION virtual double value(const Cell& cell) const = 0;

  /// On the host: true if the value depends only on the position, or on the sound speed of an
  /// isothermal gas too. Each cell is then asked once.
  virtual bool is_steady() const { return false; }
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

  /// Whether the module sets the ghosts behind this point of the boundary.
  KOKKOS_FUNCTION virtual bool covers(Vec3 /*position*/, double /*time*/) const { return true; }
  /// On the host: the boundary where it does not, which is outflow, diode, reflecting or mirror.
  virtual std::string elsewhere() const { return "outflow"; }

  /// The electric field along an edge in the boundary, given the solver's `own`. Where it is 0, or
  /// a difference between the edge's ends over its length, the normal field stays as it is.
  KOKKOS_FUNCTION virtual double electric_field(const WallEdge& /*edge*/, double own) const {
    return own;
  }

  /// As that of a Source.
  virtual bool varies_along(int /*axis*/) const { return true; }

  /// The functions that are worth calling. Those that a module does not override are left out.
  struct Parts {
    bool cover = true;
    bool electric_field = true;
  };
  const Parts& parts() const { return parts_; }

 protected:
  void use_only(Parts parts) { parts_ = parts; }

 private:
  template <class Module>
  friend void note_overrides(Module& boundary)
    requires std::is_base_of_v<Boundary, Module>
  {
    Parts& own = static_cast<Boundary&>(boundary).parts_;
    own.cover &= !requires {
      { &Module::covers } -> std::same_as<bool (Boundary::*)(Vec3, double) const>;
    };
    own.electric_field &= !requires {
      {
        &Module::electric_field
      } -> std::same_as<double (Boundary::*)(const WallEdge&, double) const>;
    };
  }

  Parts parts_;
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
  Registry<DevicePtr<Reset>> resets{};               ///< mhd.resets, [reset.NAME]
  Registry<DevicePtr<Integrand>> integrands{};       ///< [sum.NAME]
  Registry<DevicePtr<Relaxation>> relaxations{};     ///< mhd.relaxations, [relaxation.NAME]
  Registry<DevicePtr<ParticlePhysics>> particles{};  ///< [particles.NAME]
};

Modules builtin_modules();

}  // namespace lodestone::mhd
