#pragma once

#include "flow/convection.hpp"
#include "flow/spalart_allmaras.hpp"

namespace lodestone::aero::detail {

template <class F>
struct FaceFlux {
  Work work;
  Faces faces;

  LODESTONE_FLATTEN KOKKOS_FUNCTION void operator()(Index at) const {
    const double area = work.geometry(shape::area(faces.axis), at);
    if (area == 0) {
      return;
    }
    const Encounter<F> face = encounter_at<F, true>(work, faces, at);
    const Transfer<double> transfer = blended_transfer(
        normal_flow(face.left, face.normal), normal_flow(face.right, face.normal), face.shock);
    typename F::Vector flux{};
    LODESTONE_UNROLL
    for (int n = 0; n < F::unknowns; ++n) {
      flux[n] = face.flux(transfer, n);
    }
    const auto diffused =
        work.viscous ? diffusive_flux<F>(work, faces, at, face.normal) : typename F::Vector{};
    LODESTONE_UNROLL
    for (int n = 0; n < F::unknowns; ++n) {
      faces.flux(n, at) = area * (flux[n] + diffused[n]);
    }
  }
};

/// What the faces of an axisymmetric cell leave open along the radius. A uniform pressure on this
/// area balances theirs exactly.
LODESTONE_INLINE double hoop_area(const Work& work, Index at) {
  const auto outward = [&](int axis, Index face) {
    return work.geometry(shape::area(axis), face) * normal_at(work, axis, face).z;
  };
  return (outward(0, at + along(0)) - outward(0, at)) +
         (outward(2, at + along(2)) - outward(2, at));
}

template <class F>
struct CellResidual {
  Work work;
  Triple<Fields> fluxes;
  double inertia;  ///< one over the length of a time-accurate stage

  LODESTONE_FLATTEN KOKKOS_FUNCTION void operator()(Index at) const {
    constexpr Layout l = F::layout();
    const double volume = work.geometry(shape::volume, at);
    typename F::Vector gain{};
    double hoop_stress = work.axisymmetric ? work.primitive(l.pressure(), at) : 0;
    if (l.turbulent || (work.axisymmetric && work.viscous)) {
      const Gradients gradients(work, at, Gradients::at_centre);
      const Triple<Vec3> du = gradients.of_vector(work.primitive, l.momentum());
      if constexpr (l.turbulent) {
        gain[l.eddy()] = volume * eddy_gain<F>(work, at, gradients, du);
      }
      if (work.axisymmetric) {
        const double hoop =
            work.primitive(l.momentum() + 2, at) / work.geometry(shape::centre + 2, at);
        hoop_stress -= work.primitive(l.viscosity(), at) * (2.0 / 3) * (2 * hoop - du.x.x - du.z.z);
      }
    }
    if (work.axisymmetric) {
      gain[l.momentum() + 2] = hoop_stress * hoop_area(work, at);
    }
    LODESTONE_UNROLL
    for (int n = 0; n < F::unknowns; ++n) {
      const auto inflow = [&](const Fields& flux, int axis) {
        return flux(n, at) - flux(n, at + along(axis));
      };
      double source = n < l.species && work.chemistry.count() > 0
                          ? reactions_at(work.chemistry, at).rate(n)
                          : 0;
      source += work.forcing.count() > 0 ? work.forcing(n, at) : 0;
      source -= inertia > 0 ? inertia * (work.state(n, at) - work.origin(n, at)) : 0;
      work.residual(n, at) = gain[n] + inflow(fluxes.x, 0) + inflow(fluxes.z, 2) +
                             (work.block.active(1) ? inflow(fluxes.y, 1) : 0) + volume * source;
    }
  }
};

}  // namespace lodestone::aero::detail
