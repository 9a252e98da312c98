#pragma once

// Viscous stress, conduction and the diffusion of species and eddies.

#include "flow/point.hpp"

namespace lodestone::aero::detail {

inline constexpr double eddy_sigma = 2.0 / 3;

/// Gradients at the centre of a cell, or on its lower face across `axis`, from one difference along
/// each index. They are exact for a linear field on any grid.
class Gradients {
 public:
  static constexpr int at_centre = -1;

  LODESTONE_INLINE Gradients(const Work& work, Index at, int axis)
      : at_(at), behind_(at - along(axis)), axis_(axis), flat_(!work.block.active(1)) {
    const auto span = [&](int n) {
      return Vec3{difference(work.geometry, shape::centre, n),
                  difference(work.geometry, shape::centre + 1, n),
                  difference(work.geometry, shape::centre + 2, n)};
    };
    const Vec3 a = span(0);
    const Vec3 b = flat_ ? Vec3{0, 1, 0} : span(1);
    const Vec3 c = span(2);
    const double inverse = simd::reciprocal(dot(a, cross(b, c)));
    basis_ = {inverse * cross(b, c), inverse * cross(c, a), inverse * cross(a, b)};
  }

  LODESTONE_INLINE Vec3 of(const Fields& fields, int field) const {
    const Vec3 in_plane =
        difference(fields, field, 0) * basis_.x + difference(fields, field, 2) * basis_.z;
    return flat_ ? in_plane : in_plane + difference(fields, field, 1) * basis_.y;
  }

  /// One for each component.
  LODESTONE_INLINE Triple<Vec3> of_vector(const Fields& fields, int first) const {
    return {of(fields, first), of(fields, first + 1), of(fields, first + 2)};
  }

 private:
  LODESTONE_INLINE double difference(const Fields& f, int n, int axis) const {
    const Index step = along(axis);
    return axis == axis_ ? f(n, at_) - f(n, behind_)
                         : (f(n, at_ + step) - f(n, at_ - step)) +
                               (f(n, behind_ + step) - f(n, behind_ - step));
  }

  Index at_;
  Index behind_;
  int axis_;
  bool flat_;
  Triple<Vec3> basis_;
};

/// The viscous force per area and viscosity. `hoop` is the stretching around the axis.
constexpr Vec3 traction(const Triple<Vec3>& du, double hoop, Vec3 n) {
  const double divergence = du.x.x + du.y.y + du.z.z + hoop;
  return Vec3{dot(du.x, n), dot(du.y, n), dot(du.z, n)} + n.x * du.x + n.y * du.y + n.z * du.z -
         2.0 / 3 * divergence * n;
}

/// The transport coefficients on a face, and the flux per area that they make of gradients.
template <class F>
class Diffuser {
 public:
  using Vector = typename F::Vector;

  LODESTONE_INLINE Diffuser(const Work& work, const Faces& faces, Index at) {
    constexpr Layout l = F::layout();
    const Index step = along(faces.axis);
    const Side side = faces.side(dot(at, step));
    const double own = no_slip(side) ? (dot(at, step) == faces.first ? 0 : 1) : 0.5;
    const auto mean = [&](int n) {
      return own * work.primitive(n, at) + (1 - own) * work.primitive(n, at - step);
    };
    velocity_ = {mean(l.momentum()), mean(l.momentum() + 1), mean(l.momentum() + 2)};
    viscosity_ = mean(l.viscosity());
    conductivity_ = side == Side::adiabatic ? 0 : mean(l.conductivity());
    if constexpr (l.species > 1) {
      diffusivity_ = no_slip(side) && !work.catalytic ? 0 : mean(l.diffusivity());
      LODESTONE_UNROLL
      for (int s = 0; s < l.species; ++s) {
        enthalpies_[s] = mean(l.energies() + s) + work.gas_constants[s] * mean(l.energy());
      }
    }
    if constexpr (l.turbulent) {
      eddy_diffusivity_ =
          (mean(l.molecular_viscosity()) + mean(l.density()) * mean(l.eddy())) / eddy_sigma;
    }
  }

  constexpr Vec3 velocity() const { return velocity_; }

  /// `slopes` are the normal derivatives of the primitive fields, bar the velocity.
  LODESTONE_INLINE Vector flux(const Vector& slopes, Vec3 strain) const {
    constexpr Layout l = F::layout();
    Vector out{};
    out[l.energy()] = -conductivity_ * slopes[l.energy()] - viscosity_ * dot(strain, velocity_);
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      out[l.momentum() + axis] = -viscosity_ * strain[axis];
    }
    if constexpr (l.species > 1) {
      LODESTONE_UNROLL
      for (int s = 0; s < l.species; ++s) {
        out[s] = -diffusivity_ * slopes[s];
        out[l.energy()] += enthalpies_[s] * out[s];
      }
    }
    if constexpr (l.turbulent) {
      out[l.eddy()] = -eddy_diffusivity_ * slopes[l.eddy()];
    }
    return out;
  }

 private:
  Vec3 velocity_;
  double viscosity_;
  double conductivity_;
  double diffusivity_ = 0;
  double eddy_diffusivity_ = 0;
  PerSpecies enthalpies_{};
};

template <class F>
LODESTONE_INLINE typename F::Vector diffusive_flux(const Work& work, const Faces& faces, Index at,
                                                   Vec3 normal) {
  constexpr Layout l = F::layout();
  const Diffuser<F> diffuser(work, faces, at);
  const Gradients gradients(work, at, faces.axis);
  typename F::Vector slopes{};
  LODESTONE_UNROLL
  for (int n = l.species > 1 ? 0 : 1; n < F::unknowns; ++n) {
    if (n < l.momentum() || n >= l.energy()) {
      slopes[n] = dot(gradients.of(work.primitive, n), normal);
    }
  }
  const auto radius = [&](Index cell) { return work.geometry(shape::centre + 2, cell); };
  const double hoop =
      work.axisymmetric ? 2 * diffuser.velocity().z / (radius(at) + radius(at - along(faces.axis)))
                        : 0;
  return diffuser.flux(slopes,
                       traction(gradients.of_vector(work.primitive, l.momentum()), hoop, normal));
}

}  // namespace lodestone::aero::detail
