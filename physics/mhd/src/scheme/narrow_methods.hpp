#pragma once

// Each of these narrows a method to the tasks that a faster kernel can serve.

#include "scheme/stage_sweep.hpp"

namespace lodestone::mhd::detail {

template <int Axes, class Method>
struct InDimensions : Method {
  using Method::Method;
  static constexpr int known_axes = Axes;

  static bool suits(const SweepTask<double>& task) {
    const simd::Lattice& lattice = task.geometry.lattice;
    return lattice.active(0) && lattice.active(1) && lattice.active(2) == (Axes == 3) &&
           Method::suits(task);
  }
};

template <class Method>
struct Isothermal : Method {
  using Method::Method;
  static constexpr bool moves_energy = false;

  static bool suits(const SweepTask<double>& task) {
    return !task.stage.has_energy && Method::suits(task);
  }
  LODESTONE_INLINE static void narrow(SweepTask<double>& task) {
    task.stage.strong_field = false;
    Method::narrow(task);
  }
};

/// On a mesh of one level. A Cartesian one must be uniform.
template <Geometry Kind, class Method>
struct OnMesh : Method {
  using Method::Method;
  static constexpr bool is_narrow = true;
  static constexpr bool straight = Kind == Geometry::cartesian;

  static bool suits(const SweepTask<double>& task) {
    return task.geometry.metric.geometry() == Kind && task.geometry.uniform == straight &&
           !task.arrays.surface_fluxes && !task.arrays.surface_edges && Method::suits(task);
  }
  LODESTONE_INLINE static void narrow(SweepTask<double>& task) {
    MeshGeometry& geometry = task.geometry;
    geometry.metric.assume(Kind);
    geometry.orbit.assume(Kind == Geometry::spherical ? 2 : 1);
    geometry.uniform = geometry.even_blocks = straight;
    task.keeps_surfaces = false;
    task.has_extras = task.has_extras || !straight;
    task.keeps_ends = task.keeps_ends && straight;
    Method::narrow(task);
  }
};

/// Ideal flow and nothing else.
template <class Method>
struct Plain : Method {
  using Method::Method;

  static bool suits(const SweepTask<double>& task) {
    return task.stage.has_energy && !task.adjusts_faces && !task.adjusts_cells &&
           !task.has_extras && !task.alters_edges && Method::suits(task);
  }
  LODESTONE_INLINE static void narrow(SweepTask<double>& task) {
    task.stage.has_energy = true;
    task.adjusts_faces = task.adjusts_cells = task.has_extras = task.alters_edges = false;
    task.stage.strong_field = false;
    Method::narrow(task);
  }
};

/// As `sweep_with`, by the first of the methods that suits. A CPU predicts the tests that they
/// remove, and would gain too little for the time to build them.
template <class... Methods, class... More>
bool sweep_on_gpu([[maybe_unused]] const SweepTask<double>& task,
                  [[maybe_unused]] const More&... more) {
  if constexpr (on_gpu) {
    return (sweep_with<Methods>(task, more...) || ...);
  } else {
    return false;
  }
}

}  // namespace lodestone::mhd::detail
