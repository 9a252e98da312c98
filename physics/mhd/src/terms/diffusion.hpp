#pragma once

#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// The Ohmic coefficient that a jump between reconstructed fields feels, over the Hall coefficient.
/// It damps the shortest whistlers, as a Riemann solver does the other waves.
inline constexpr double whistler_damping = 0.5;

/// The values in the cells that diffusion reads, with one layer of ghosts. Those that no chosen
/// kind of transport needs are empty.
struct DiffusionArrays {
  Values viscosity;  ///< kinematic
  Values ohmic;
  Values ambipolar;
  Values hall;
  Values conduction;
  Values aligned_conduction;
  Values temperature;
  Values velocity;
  Values currents;  ///< on the edges, as are the electric fields
  Values emfs;

  /// In the order of Transport.
  constexpr std::array<Values, transport_names.size()> coefficients() const {
    return {viscosity, ohmic, ambipolar, hall, conduction, aligned_conduction};
  }
};

/// The reflecting walls, which take no shear stress and let no heat through.
ChosenWalls reflecting_walls(const Domain& domain);

/// Factors that make the current of a smooth field exact near the axis of a curved mesh.
struct CurrentFactors {
  explicit CurrentFactors(const Domain& domain);

  std::array<AxisTable, 2> centroids;  ///< for derivatives of the radial field along y and along z
  AxisTable turn;                      ///< for derivatives along the azimuth
};

/// Viscosity, conduction and the non-ideal electric fields: those that the stages take, or those
/// that the super-steps do.
class DiffusionOperator {
 public:
  DiffusionOperator(Workspace& work, bool super_stepped);

  /// 0 if none of them is chosen.
  static int field_count(const DiffusionSettings& settings, bool super_stepped);

  const DiffusionArrays& arrays() const { return arrays_; }

  /// Asks the modules about a state whose ghosts are filled. All other calls work on that state.
  /// Only `add_fluxes` needs the velocity, and only with viscosity.
  template <class Real>
  void prepare(const BasicFields<Real>& u, double time, bool with_velocity = true) const;

  /// Collective. Sets `arrays().emfs`, if there are any.
  template <class Real>
  void find_emfs(const BasicFields<Real>& u) const;

  /// Collective. Adds the fluxes of momentum and energy to `stage.out`. They include the Poynting
  /// flux of the electric fields, unless the stage has a strong field.
  template <class Real>
  void add_fluxes(const Stage<Real>& stage, bool with_viscosity = true) const;

  /// The inverse of the longest explicit step on this rank. With `waves` it adds their rate first,
  /// which is infinite if a cell is not sound.
  template <class Real>
  double step_rate(const BasicFields<Real>& u, bool waves, Values each_cell) const;

 private:
  Workspace* work_;
  AxisTable centres_;
  CurrentFactors current_factors_;
  DiffusionArrays arrays_;
};

}  // namespace lodestone::mhd::detail
