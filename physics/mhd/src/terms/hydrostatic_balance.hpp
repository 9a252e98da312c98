#pragma once

#include "workspace.hpp"

namespace lodestone::mhd::detail {

/// Compares the fall of pressure across a few faces with the fall that would bear the gas's weight.
class BalanceMisfit {
 public:
  /// Where a cell spans scale heights, a misfit that is small against the weight can still exceed
  /// the lower pressure, so there it counts for more.
  LODESTONE_INLINE void add(Pack below, Pack above, Pack fall_at_rest) {
    const Pack fall = below - above;
    const Pack steepness = fall * simd::reciprocal(simd::min(below, above));
    falls_ += fall * fall;
    const Pack misfit = (fall - fall_at_rest) * (1 + steepness * steepness);
    misfits_ += misfit * misfit;
  }

  /// How far to treat the gas as an atmosphere: 1 at rest, and 0 where pressure bears less than
  /// half of the weight, as in a disc or in free fall. Both treatments are of second order.
  LODESTONE_INLINE Pack share() const {
    return misfits_ < falls_ ? 1 - misfits_ * simd::reciprocal(falls_) : Pack{};
  }

 private:
  Pack falls_{};
  Pack misfits_{};
};

/// The weight of a cell's gas over its faces, which for gas at rest is just its fall of pressure.
struct BalancedWeight {
  simd::Lattice lattice;
  Values pressure;
  Triple<Values> drops;  ///< by how much the pressure of gas at rest would fall across each face

  LODESTONE_INLINE FaceValues<Pack> operator()(const Site& site, int axis, Pack density,
                                               FaceValues<Pack> rises) const {
    if (!drops[axis]) {
      return {density * rises.lower, density * rises.upper};
    }
    const std::int64_t step = lattice.step(axis);
    const FaceValues<Pack> at_rest{site(drops[axis], 0), site(drops[axis], 0, step)};
    BalanceMisfit misfit;
    misfit.add(site(pressure, 0, -step), site(pressure, 0), at_rest.lower);
    misfit.add(site(pressure, 0), site(pressure, 0, step), at_rest.upper);
    const auto blend = [share = misfit.share()](Pack plain, Pack balanced) {
      return plain + share * (balanced - plain);
    };
    return {blend(density * rises.lower, at_rest.lower),
            blend(density * rises.upper, at_rest.upper)};
  }
};

/// Keeps an atmosphere at rest to round-off. The pressure on a face is reconstructed from what the
/// cells' pressures would be if gas at rest carried them there. That is exact for gas whose
/// temperature is linear in the potential.
class HydrostaticBalance {
 public:
  /// Along the axes where the external potential `pulls`.
  HydrostaticBalance(Workspace& work, Triple<bool> pulls);

  static int field_count(int axes) { return 1 + 4 * axes; }

  /// Leaves out the first axis, or takes it again.
  void set_radial(bool balanced);
  /// Whether any axis is balanced.
  bool acts() const { return weight_.drops.x || weight_.drops.y || weight_.drops.z; }

  /// Sets the sweep's face pressures, and what `weight` reads.
  template <class Real>
  void update(const BasicFields<Real>& u) const;

  const BalancedWeight& weight() const { return weight_; }

 private:
  Workspace* work_;
  Values radial_;         ///< the drops across x, and then the pressures on those faces
  Triple<Values> rises_;  ///< of the potential across each face, as gas at rest sees them
  BalancedWeight weight_;
};

}  // namespace lodestone::mhd::detail
