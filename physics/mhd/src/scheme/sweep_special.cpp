// Sweeps that know their mesh or their gas when they are compiled.

#include "scheme/narrow_methods.hpp"

namespace lodestone::mhd::detail {
namespace {

using Magnetic = TunedMethod<Reconstruction::plm, true>;
using Neutral = TunedMethod<Reconstruction::plm, false>;

template <class Method>
using Box = InDimensions<3, OnMesh<Geometry::cartesian, Method>>;
template <class Method>
using Sphere = InDimensions<3, OnMesh<Geometry::spherical, Method>>;

}  // namespace

bool sweep_special(const SweepTask<double>& task) {
  const auto [reconstruction, riemann, uct_hlld] = task.scheme;
  if (task.gas.table || task.stage.falls_back() || reconstruction != Reconstruction::plm) {
    return false;
  }
  if (uct_hlld) {
    return sweep_on_gpu<Box<TunedMethod<Reconstruction::plm, true, true>>>(task);
  }
  if (riemann == Riemann::hlld) {
    return sweep_on_gpu<Box<Plain<Magnetic>>, Box<Isothermal<Magnetic>>, Box<Magnetic>,
                        Sphere<Isothermal<Magnetic>>, Sphere<Magnetic>,
                        InDimensions<2, OnMesh<Geometry::cartesian, Magnetic>>,
                        InDimensions<2, Magnetic>>(task);
  }
  return riemann == Riemann::hllc &&
         sweep_on_gpu<Box<Isothermal<Neutral>>, Sphere<Isothermal<Neutral>>>(task);
}

}  // namespace lodestone::mhd::detail
