#pragma once

#include "scheme/geometry.hpp"
#include "scheme/sweep_arrays.hpp"
#include "scheme/thermodynamics.hpp"

namespace lodestone::mhd::detail {

/// Positions of the InductionWeights of the faces across one axis. Each axis has `count` fields.
namespace uct {
inline constexpr int left = 0;
inline constexpr int left_spread = 1;
inline constexpr int right_spread = 2;
inline constexpr int velocity = 3;  ///< along the next axis and the last
inline constexpr int count = 5;
}  // namespace uct

/// The gas and the field of a state, at the positions of `mhd::state`. With a pointer to each, an
/// address takes one addition. In place of an energy that is not stored, loads find the density.
template <class Real>
class FieldPointers {
 public:
  FieldPointers(const BasicFields<Real>& u, bool has_energy)
      : row_(u.stride(1)), plane_(u.stride(2)) {
    fields_.fill(u.data(state::density));
    for (int stored = 0; stored < u.count(); ++stored) {
      const int field = has_energy || stored < state::energy ? stored : stored + 1;
      if (field < std::ssize(fields_)) {
        fields_.at(field) = u.data(stored);
      }
    }
  }

  constexpr Real* data(int field) const { return fields_[field]; }
  constexpr std::int64_t stride(int axis) const {
    return axis == 0 ? 1 : (axis == 1 ? +row_ : +plane_);
  }

 private:
  std::array<Real*, state::first_scalar(true)> fields_{};
  std::int64_t row_;
  std::int64_t plane_;
};

template <class Real>
using SweptStage = Stage<Real, FieldPointers<Real>>;

template <class Real>
SweptStage<Real> with_pointers(const Stage<Real>& stage) {
  return {stage.has_energy,
          FieldPointers(stage.start, stage.has_energy),
          FieldPointers(stage.in, stage.has_energy),
          FieldPointers(stage.out, stage.has_energy),
          stage.weight,
          stage.dt,
          stage.time,
          stage.strong_field,
          stage.dense_shocks,
          stage.troubled};
}

/// The ideal part of a stage in one box of cells, which needs nothing but their ghosts.
template <class Real>
struct SweepTask {
  SweptStage<Real> stage;
  Range cells;
  Scheme scheme;
  MeshGeometry geometry;
  Thermodynamics gas;
  SweepArrays arrays;
  Fields uct_weights;  ///< over the cells and the faces round them, if the scheme needs any
  int* alarm;          ///< set to 1 if a cell of `stage.in` is not physical

  // What the phases do beyond plain ideal flow. Each of these spares that several tests.
  bool adjusts_faces = stage.dense_shocks || has_any(arrays.face_pressures);
  bool adjusts_cells = geometry.orbit || gas.layout.temperatures != nullptr;
  bool has_extras = stage.strong_field || geometry.orbit || !geometry.uniform ||
                    arrays.end_fluxes || has_any(arrays.mass_fluxes);
  bool alters_edges =
      arrays.added_emfs || arrays.edge_emfs || arrays.surface_edges || arrays.conductors.any;

  bool keeps_ends = static_cast<bool>(arrays.end_fluxes);
  bool keeps_surfaces = arrays.surface_fluxes || arrays.surface_edges;

  static bool has_any(const Triple<Values>& values) { return values.x || values.y || values.z; }

  /// The layers round the cells in which upwind edges need the faces' weights, beyond the first.
  Index uct_margin() const {
    const int layers = scheme.uct_hlld ? radius_of(scheme.reconstruction) : 0;
    return Index{} - geometry.lattice.places(Place::cell, {layers, layers, layers}).begin;
  }
};

// These set the gas in `stage.out`, and the face fields unless the edges are to be kept.

/// Returns false, and does nothing, if no tuned kernel serves the task.
template <class Real>
bool sweep_tuned(const SweepTask<Real>& task);
/// The same for the kernels that a GPU has for common meshes and gases.
bool sweep_special(const SweepTask<double>& task);
template <class Real>
void sweep_any(const SweepTask<Real>& task);

/// Replaces the contact electric fields in `arrays.edge_emfs` by those of UCT-HLLD.
template <class Real>
void find_upwind_emfs(const SweepTask<Real>& task);

}  // namespace lodestone::mhd::detail
