// The Ohmic, ambipolar and Hall electric fields on the edges.

#include "terms/diffusion.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The polar angle of the centroid of a radial face.
double polar_centroid(const Mesh& mesh, int index) {
  const double half = 0.5 * mesh.width(1, index);
  const double centre = mesh.centre(1, index);
  return centre + (1 - half / std::tan(half)) / std::tan(centre);
}

/// On a sphere the radial field is a mean over a face, whose centroid near a pole lies far from its
/// middle. These factors move the derivatives of that field along `across` to the centroids.
/// A field that is symmetric about the axis is level at the pole, and needs none.
AxisTable centroid_factors(const Domain& domain, int across) {
  return {domain, [&](const Mesh& mesh, int axis, int index) {
            if (mesh.geometry != Geometry::spherical || axis != 1 || mesh.periodic(1) ||
                !mesh.active(2)) {
              return 1.0;
            }
            const double centroid = polar_centroid(mesh, index);
            return across == 2 ? std::sin(mesh.centre(1, index)) / std::sin(centroid)
                               : (mesh.centre(1, index) - mesh.centre(1, index - 1)) /
                                     (centroid - polar_centroid(mesh, index - 1));
          }};
}

/// A uniform field that crosses the axis turns once along the azimuth. The mean over a face and the
/// difference between two each shrink that wave, and the radius magnifies the error near the axis.
/// This factor makes up for both, on meshes that are fine enough for it to be near 1.
double turn_factor(const Mesh& mesh, int /*axis*/, int /*index*/) {
  const int azimuth = azimuth_axis(mesh.geometry);
  const double half = 0.5 * mesh.spacing(azimuth);
  const bool applies = mesh.curved() && !mesh.stretched(azimuth) && half < 0.4;
  return applies ? std::pow(half / std::sin(half), 2) : 1;
}

template <class Real>
struct FindCurrents {
  MeshGeometry geometry;
  BasicFields<Real> u;
  int faces;  ///< the position of the field in `u`
  CurrentFactors factors;
  Values currents;

  /// The part of the curl along `axis` that comes from the change of `component` along `across`.
  LODESTONE_INLINE Pack part(const Site& site, int axis, int component, int across) const {
    const Pack upper = site(u, faces + component);
    const Pack lower = site(u, faces + component, -geometry.lattice.step(across));
    const Pack slope = (upper - lower) * geometry.per_length<Pack>(across, site.at(), edge(axis));
    const Metric& metric = geometry.metric;
    if (!metric.curved()) {
      return slope;
    }
    const double factor =
        (component == 0 ? factors.centroids[across - 1](site.at()).y : 1) *
        (across == azimuth_axis(metric.geometry()) ? factors.turn(site.at()).y : 1);
    return factor * slope +
           0.5 * (upper + lower) * metric.bending<Pack>(site.at(), edge(axis))(component, across);
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    Triple<Pack> current;
    each_axis([&](auto axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      current[axis] = part(site, axis, last, next) - part(site, axis, next, last);
    });
    each_axis([&](auto axis) { site.set(currents, axis, current[axis]); });
  }
};

template <class Real>
struct FindResistiveEmfs {
  MeshGeometry geometry;
  BasicFields<Real> u;
  int faces;  ///< the position of the field in `u`
  DiffusionArrays arrays;
  ChosenWalls conductors;

  /// The mean of four values, at the site and shifted by either or both of two steps.
  template <class View>
  LODESTONE_INLINE static Pack mean(const Site& site, const View& values, int field,
                                    std::int64_t one, std::int64_t other, std::int64_t shift = 0) {
    return 0.25 * ((site(values, field, shift) + site(values, field, shift + one + other)) +
                   (site(values, field, shift + one) + site(values, field, shift + other)));
  }

  /// The part of the current that comes from the jump of `component` at the edge, along `across`.
  LODESTONE_INLINE Pack unresolved(const Site& site, int axis, int component, int across) const {
    const std::int64_t step = geometry.lattice.step(across);
    const FaceValues<Pack> sides = either_side(
        Reconstruction::wenoz, [&](int n) { return site(u, faces + component, n * step); });
    return (sides.upper - sides.lower) * geometry.per_length<Pack>(across, site.at(), edge(axis));
  }

  /// The ambipolar and Hall fields along `axis`.
  LODESTONE_INLINE Pack across_field(const Site& site, int axis) const {
    const int a = (axis + 1) % 3;
    const int b = (axis + 2) % 3;
    const std::int64_t up = geometry.lattice.step(axis);
    const std::int64_t down_a = -geometry.lattice.step(a);
    const std::int64_t down_b = -geometry.lattice.step(b);
    const Triple<Pack> current{site(arrays.currents, axis),
                               mean(site, arrays.currents, a, up, down_a),
                               mean(site, arrays.currents, b, up, down_b)};
    const Triple<Pack> field{0.5 * (mean(site, u, faces + axis, down_a, down_b) +
                                    mean(site, u, faces + axis, down_a, down_b, up)),
                             0.5 * (site(u, faces + a) + site(u, faces + a, down_b)),
                             0.5 * (site(u, faces + b) + site(u, faces + b, down_a))};
    const Triple<Pack> direction = simd::inverse_sqrt(square_norm(field) + 1e-290) * field;
    Pack electric{};
    if (arrays.ambipolar) {
      electric += mean(site, arrays.ambipolar, 0, down_a, down_b) *
                  (current.x - dot(current, direction) * direction.x);
    }
    if (arrays.hall) {
      const Pack hall = mean(site, arrays.hall, 0, down_a, down_b);
      electric += hall * cross(current, direction).x +
                  whistler_damping * simd::abs(hall) *
                      (unresolved(site, axis, b, a) - unresolved(site, axis, a, b));
    }
    return electric;
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    Triple<Pack> electric;
    if (arrays.ohmic) {
      each_axis([&](auto axis) {
        electric[axis] = site(arrays.currents, axis) * mean(site, arrays.ohmic, 0,
                                                            -geometry.lattice.step((axis + 1) % 3),
                                                            -geometry.lattice.step((axis + 2) % 3));
      });
    }
    if (arrays.ambipolar || arrays.hall) {
      each_axis([&](auto axis) { electric[axis] += across_field(site, axis); });
    }
    each_axis([&](auto axis) {
      site.set(arrays.emfs, axis, conductors.ground(geometry.metric, site, axis, electric[axis]));
    });
  }
};

}  // namespace

CurrentFactors::CurrentFactors(const Domain& domain)
    : centroids{centroid_factors(domain, 1), centroid_factors(domain, 2)},
      turn(domain, turn_factor) {}

template <class Real>
void DiffusionOperator::find_emfs(const BasicFields<Real>& u) const {
  if (!arrays_.emfs) {
    return;
  }
  const MeshGeometry& geometry = work_->geometry;
  const int faces = work_->settings.layout.face_field();
  const Range edges = geometry.places_of(geometry.lattice.places(), {1, 1, 1});
  const Index ghosts = Index{} - geometry.lattice.places(Place::cell, {1, 1, 1}).begin;
  for_each_site("lodestone::mhd::currents", geometry.lattice, edges.grown(ghosts),
                FindCurrents<Real>{geometry, u, faces, current_factors_, arrays_.currents});
  // On the axis the bending, which is left out there, adds as much again.
  work_->boundaries.axis().join_edges(arrays_.currents, 2);
  for_each_site("lodestone::mhd::resistive_emfs", geometry.lattice, edges,
                FindResistiveEmfs<Real>{geometry, u, faces, arrays_, work_->arrays.conductors});
}

template void DiffusionOperator::find_emfs(const BasicFields<float>&) const;
template void DiffusionOperator::find_emfs(const Fields&) const;

}  // namespace lodestone::mhd::detail
