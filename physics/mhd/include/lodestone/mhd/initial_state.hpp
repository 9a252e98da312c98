#pragma once

#include <filesystem>

#include "lodestone/domain.hpp"
#include "lodestone/eos/equation_of_state.hpp"
#include "lodestone/loops.hpp"
#include "lodestone/mhd/detail/sampling.hpp"
#include "lodestone/mhd/potential.hpp"

namespace lodestone::mhd {

/// What a Problem writes the initial state into. The functions that it is given run on the device.
/// Positions are in the mesh's coordinates, and vectors have their components along its axes. A run
/// without a magnetic field ignores the field, and an isothermal one the pressure.
class InitialState {
 public:
  InitialState(Domain& domain, const Fields& primitives, const eos::EquationOfState& gas_law,
               detail::Layout layout = {}, ExternalPotential potential = {})
      : domain_(&domain),
        sampling_{primitives,
                  layout,
                  domain.metric(),
                  detail::centre_table(domain),
                  detail::face_table(domain, 0),
                  detail::face_table(domain, 1),
                  domain.finest_level(),
                  domain.block().interior()},
        gas_law_(&gas_law),
        potential_(potential) {}

  /// The root level, if the mesh is refined.
  const Mesh& mesh() const { return domain_->mesh(); }
  /// For calls on the host.
  const eos::EquationOfState& equation_of_state() const { return *gas_law_; }
  /// For calls on the device.
  const ExternalPotential& potential() const { return potential_; }

  /// Sets the gas and field from `gas(Vec3 position) -> Primitive`. The field is sampled on the
  /// faces, so it is free of divergence only if no component's flux varies along its own axis.
  template <class Gas>
  void set(const Gas& gas) const {
    for_each("lodestone::mhd::initial_gas", sampling_.primitives.range(),
             detail::SampleGas<Gas>{sampling_, gas});
  }

  /// After `set`, adds the curl of `potential(Vec3 position) -> Vec3` to the field.
  template <class VectorPotential>
  void add_curl(const VectorPotential& potential) const {
    for_each(
        "lodestone::mhd::initial_curl", sampling_.primitives.range(),
        detail::AddCurl<VectorPotential>{sampling_, potential, detail::collapsed_reach(mesh())});
  }

  /// Sets the passive scalars, which are otherwise 0, from
  /// `concentration(Vec3 position, int index) -> double`.
  template <class Concentration>
  void set_scalars(const Concentration& concentration) const {
    for_each("lodestone::mhd::initial_scalars", sampling_.primitives.range(),
             detail::SampleScalars<Concentration>{sampling_, concentration});
  }

  /// Sets everything from an HDF5 file, as the problem `from_file` does. It is collective.
  void load(const std::filesystem::path& file) const;

 private:
  Domain* domain_;
  detail::Sampling sampling_;
  const eos::EquationOfState* gas_law_;
  ExternalPotential potential_;
};

}  // namespace lodestone::mhd
