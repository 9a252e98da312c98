#pragma once

#include <filesystem>

#include "lodestone/domain.hpp"
#include "lodestone/eos/equation_of_state.hpp"
#include "lodestone/loops.hpp"
#include "lodestone/mhd/detail/sampling.hpp"

namespace lodestone::mhd {

/// What a Problem writes the initial state into. The functions that it is given run on the device.
class InitialState {
 public:
  InitialState(Domain& domain, const Fields& primitives, const eos::EquationOfState& gas_law)
      : domain_(&domain),
        sampling_{primitives,
                  domain.block(),
                  {mesh().periodic(0), mesh().periodic(1), mesh().periodic(2)}},
        gas_law_(&gas_law) {}

  const Mesh& mesh() const { return domain_->mesh(); }
  /// For calls on the host.
  const eos::EquationOfState& equation_of_state() const { return *gas_law_; }

  /// Sets everything from `gas(Vec3 position) -> Primitive`. The field is sampled on the faces, so
  /// it is free of divergence only if no component varies along its own axis.
  template <class Gas>
  void set(const Gas& gas) const {
    for_each("lodestone::mhd::initial_gas", sampling_.block.allocated(),
             detail::SampleGas<Gas>{sampling_, gas});
  }

  /// After `set`, adds the curl of `potential(Vec3 position) -> Vec3` to the field.
  template <class Potential>
  void add_curl(const Potential& potential) const {
    for_each("lodestone::mhd::initial_curl", sampling_.block.allocated(),
             detail::AddCurl<Potential>{sampling_, potential});
  }

  /// Sets everything from an HDF5 file, as the problem `from_file` does.
  void load(const std::filesystem::path& file) const;

 private:
  Domain* domain_;
  detail::Sampling sampling_;
  const eos::EquationOfState* gas_law_;
};

}  // namespace lodestone::mhd
