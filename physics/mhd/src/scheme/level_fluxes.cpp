#include "scheme/level_fluxes.hpp"

#include "lodestone/loops.hpp"
#include "scheme/induction.hpp"

namespace lodestone::mhd::detail {
namespace {

/// One cell, read as the Site of a Pack is.
struct OneCell {
  std::int64_t offset;

  template <class State>
  LODESTONE_INLINE double operator()(const State& u, int field, std::int64_t shift = 0) const {
    return u.data(field)[offset + shift];
  }
};

LODESTONE_INLINE Index where_active(const simd::Lattice& lattice, Index step) {
  return {lattice.active(0) ? step.x : 0, lattice.active(1) ? step.y : 0,
          lattice.active(2) ? step.z : 0};
}

/// Calls `visit(at)` for the faces on the surfaces of all blocks across `axis`.
template <class Visit>
void for_each_surface_face(const char* label, const simd::Lattice& lattice, int axis,
                           const Visit& visit) {
  const Range cells = lattice.places();
  const int last = cells.end[axis];
  for_each(
      label, cells.with(axis, 0, lattice.active(axis) ? 2 : 0),
      KOKKOS_LAMBDA(Index end) { visit(end + along(axis, end[axis] * (last - 1))); });
}

template <class Real>
struct CorrectField {
  MeshGeometry geometry;
  Stage<Real> stage;
  Surfaces changes;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const simd::Lattice& lattice = geometry.lattice;
    const Range cells = lattice.places();
    const Index end = cells.end + where_active(lattice, {1, 1, 1});
    const auto on_edge = [&](int component, Index step) {
      const Index place = at + where_active(lattice, step);
      return Range{{}, end}.contains(place) ? changes.on_edge_or_zero(component, place) : 0;
    };
    const Vec3 curl = geometry.curl<double>(at, on_edge);
    double loss = 0;
    each_axis([&](auto axis) {
      if (lattice.places(face(axis)).contains(at) && curl[axis] != 0) {
        Real& field = stage.out(stage.face_field() + axis, at);
        field = static_cast<Real>(stage.after_loss(static_cast<double>(field), curl[axis]));
        if (axis == 0 && !lattice.active(0)) {  // which still stores its upper face
          stage.out(stage.face_field(), at + along(0)) = field;
        }
      }
      if (stage.strong_field && lattice.active(axis) && cells.contains(at)) {
        const OneCell cell{lattice.offset(at)};
        loss += geometry.outflow(axis, at, edge_poynting_flux(cell, stage.in, axis, 0, on_edge),
                                 edge_poynting_flux(cell, stage.in, axis, 1, on_edge));
      }
    });
    if (loss != 0) {
      stage.out(state::energy, at) -= static_cast<Real>(stage.span() * loss);
    }
  }
};

template <class Real>
struct RecordPoyntingFlux {
  simd::Lattice lattice;
  BasicFields<Real> u;
  SweepArrays arrays;
  Surfaces edge_changes;
  int axis;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const auto on_edge = [&](int component, Index step) {
      const Index place = at + where_active(lattice, step);
      return arrays.edge_emfs ? arrays.edge_emfs[component][lattice.offset(place)]
                              : arrays.surface_edges.on_edge(component, place) +
                                    edge_changes.on_edge(component, place);
    };
    arrays.surface_fluxes(axis, state::energy, at) +=
        edge_poynting_flux(OneCell{lattice.offset(at)}, u, axis, 0, on_edge);
  }
};

/// Whether the flux across `axis` of the momentum round a curved mesh is matched as one of angular
/// momentum. Not along a sphere's azimuth, where an even pressure would then exert a force.
constexpr bool matches_torque(Geometry geometry, int axis) {
  return geometry == Geometry::cylindrical || (geometry == Geometry::spherical && axis < 2);
}

struct WeighByLeverArm {
  Metric metric;
  Surfaces fluxes;
  int axis;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const int azimuth = azimuth_axis(metric.geometry());
    fluxes(axis, state::momentum + azimuth, at) *= metric.scale(azimuth, at, face(axis));
  }
};

template <class Real>
struct CorrectGas {
  MeshGeometry geometry;
  Stage<Real> stage;
  Triple<Values> mass_fluxes;
  Surfaces changes;

  LODESTONE_INLINE void correct_across(int axis, Index at, GasValues<double>& loss) const {
    const Metric& metric = geometry.metric;
    const int azimuth = azimuth_axis(metric.geometry());
    const FaceValues<double> areas = geometry.areas_per_volume<double>(axis, at);
    const bool upper = at[axis] > 0;
    const Index face = at + along(axis, upper ? 1 : 0);
    LODESTONE_UNROLL
    for (int field = 0; field < gas_fields; ++field) {
      const bool turns =
          matches_torque(metric.geometry(), axis) && field == state::momentum + azimuth;
      const double flow = (upper ? areas.upper : -areas.lower) *
                          (stage.stores(field) ? changes(axis, field, face) : 0);
      loss[field] += turns ? flow / geometry.lever_arm.of(metric, azimuth, at) : flow;
    }
    if (const Values mass = part_along(axis, mass_fluxes)) {
      mass[0][geometry.lattice.offset(face)] += changes(axis, state::density, face);
    }
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    if (!geometry.lattice.places().contains(at)) {
      return;
    }
    GasValues<double> loss{};
    each_axis([&](auto axis) {
      if (changes.holds(axis, at) || changes.holds(axis, at + along(axis))) {
        correct_across(axis, at, loss);
      }
    });
    LODESTONE_UNROLL
    for (int field = 0; field < gas_fields; ++field) {
      if (stage.stores(field)) {
        stage.out(field, at) -= static_cast<Real>(stage.span() * loss[field]);
      }
    }
  }
};

}  // namespace

template <class Real>
void correct_field(const Workspace& work, const Stage<Real>& stage) {
  if (work.arrays.surface_edges) {
    work.levels.beside_finer().for_each(
        "lodestone::mhd::correct_field",
        CorrectField<Real>{work.geometry, stage, work.levels.match_edges()});
  }
}

template <class Real>
void record_poynting_flux(const Workspace& work, const Stage<Real>& stage) {
  for (int axis = 0; axis < 3 && work.levels; ++axis) {
    for_each_surface_face("lodestone::mhd::surface_poynting", work.geometry.lattice, axis,
                          RecordPoyntingFlux<Real>{work.geometry.lattice, stage.in, work.arrays,
                                                   work.levels.edge_changes(), axis});
  }
}

template <class Real>
void correct_gas(const Workspace& work, const Stage<Real>& stage) {
  if (!work.levels) {
    return;
  }
  const Metric& metric = work.geometry.metric;
  for (int axis = 0; axis < 3; ++axis) {
    if (matches_torque(metric.geometry(), axis)) {
      for_each_surface_face("lodestone::mhd::surface_torque", work.geometry.lattice, axis,
                            WeighByLeverArm{metric, work.levels.fluxes(), axis});
    }
  }
  work.levels.beside_finer().for_each(
      "lodestone::mhd::correct_gas",
      CorrectGas<Real>{work.geometry, stage, work.arrays.mass_fluxes,
                       work.levels.match_fluxes(work.settings.layout.gas_count())});
}

template void correct_field(const Workspace&, const Stage<float>&);
template void correct_field(const Workspace&, const Stage<double>&);
template void record_poynting_flux(const Workspace&, const Stage<float>&);
template void record_poynting_flux(const Workspace&, const Stage<double>&);
template void correct_gas(const Workspace&, const Stage<float>&);
template void correct_gas(const Workspace&, const Stage<double>&);

}  // namespace lodestone::mhd::detail
