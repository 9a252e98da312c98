#pragma once

// The block-tridiagonal systems of the lines along z.

#include "flow/kernels.hpp"
#include "flow/residual.hpp"

namespace lodestone::aero::detail {

/// Fills the lines' matrices, and their right sides with the residual. The faces across x and y
/// add to the diagonal only. A cell outside the flow gets the identity, and so never changes.
template <class F>
struct AssembleLines {
  using Vector = typename F::Vector;
  using Lines = linear::BasicLineEntries<typename F::LineReal>;

  Work work;
  Triple<Faces> faces;
  Lines lines;
  Pace pace;

  /// The lanes of the last Pack that lie past the block's end have lines too.
  LODESTONE_INLINE void store_row(Index at, Mask active, int band, int i, const Vector& row) const {
    auto* first = &lines.block(line_of(work.block, at), at.z, band, i);
    LODESTONE_UNROLL
    for (int j = 0; j < F::unknowns; ++j) {
      simd::store(first + std::ptrdiff_t{j} * Lines::group,
                  active ? row[j] : pack(band == 0 && i == j ? 1 : 0));
    }
  }

  /// Adds row i of the derivatives of the outflow through one of the cell's faces. A ghost cell
  /// that follows this cell counts as a part of it.
  template <int Axis, int End>
  LODESTONE_INLINE void add_face(const simd::Site& site, Mask active, int i, Vector& row) const {
    constexpr int m = F::layout().momentum();
    constexpr double sign = End == 0 ? -1 : 1;
    const std::int64_t step = work.lattice.step(Axis);
    const Pack side = site(work.geometry, shape::side, (2 * End - 1) * step);
    const Mask follows = side >= code(Side::outflow);
    const Index face = site.at() + along(Axis, End);
    const auto by_own = faces[Axis].jacobian.template at<F::unknowns>(face, 1 - End);
    const auto by_other = faces[Axis].jacobian.template at<F::unknowns>(face, End);
    const bool needs_other = Axis == 2 || simd::any(follows);
    Vector beyond{};
    LODESTONE_UNROLL
    for (int j = 0; j < F::unknowns; ++j) {
      row[j] += sign * by_own(i, j);
      if (needs_other) {
        beyond[j] = sign * by_other(i, j);
      }
    }
    if (Axis == 2) {
      store_row(site.at(), active, 2 * End - 1, i, beyond);
    }
    if (simd::any(follows)) {
      const Pack3 normal = normal_at(work, Axis, Spot{site.offset() + End * step});
      const Pack3 turned = reflected({beyond[m], beyond[m + 1], beyond[m + 2]},
                                     simd::select(side >= code(Side::mirror), normal, Pack3{}));
      LODESTONE_UNROLL
      for (int j = 0; j < F::unknowns; ++j) {
        row[j] = follows ? row[j] + (j >= m && j < m + 3 ? turned[j - m] : beyond[j]) : row[j];
      }
    }
  }

  template <int Axis>
  LODESTONE_INLINE void add_faces(const simd::Site& site, Mask active, int i, Vector& row) const {
    add_face<Axis, 0>(site, active, i, row);
    add_face<Axis, 1>(site, active, i, row);
  }

  /// The volume over the length of the step.
  LODESTONE_INLINE Pack damping(Spot at, const Point<F>& gas) const {
    const Fields& g = work.geometry;
    const Pack sound = simd::sqrt(gas.gamma * gas.pressure * simd::reciprocal(gas.density));
    const auto swept = [&](int axis, Spot face) {
      return face(g, shape::area(axis)) *
             (simd::abs(dot(gas.velocity(), normal_at(work, axis, face))) + sound);
    };
    const auto both = [&](int axis) {
      return swept(axis, at) + swept(axis, at + work.lattice.step(axis));
    };
    const Pack rate = 0.5 * (both(0) + both(2) + (work.block.active(1) ? both(1) : Pack{}));
    return rate * (1 / pace.cfl + at(work.primitive, F::layout().near_shock()) / pace.shock_cfl) +
           (pace.inertia + pace.line_speed * simd::reciprocal(at(g, shape::line_length))) *
               at(g, shape::volume);
  }

  /// More damping. `growth` is the volume over the e-folding time of the temperature: where a cold,
  /// fast stream first meets the wall, a longer step outruns the Jacobian. In a steady run this
  /// fades as the CFL number rises, or it would keep a strong shock swinging.
  LODESTONE_INLINE Pack caution(Pack growth) const {
    constexpr double fading_cfl = 20;
    return simd::abs(growth) * (pace.inertia > 0 ? 1 : std::fmin(1.0, fading_cfl / pace.cfl));
  }

  /// What a cell's own terms add to its diagonal block.
  struct OwnTerms {
    Pack diagonal;
    Vector warming;  ///< the derivatives of its temperature
    Vector hoop;     ///< those of the force away from the axis
  };

  LODESTONE_INLINE OwnTerms own_terms(Spot at) const {
    constexpr Layout l = F::layout();
    const auto read = [&](int field) { return at(work.primitive, field); };
    const Point<F> gas = point_at<F, false>(work, at);
    const Pack open = work.axisymmetric ? hoop_area(work, at) : Pack{};
    const Pack drag = work.axisymmetric && work.viscous
                          ? 4.0 / 3 * read(l.viscosity()) / at(work.geometry, shape::centre + 2)
                          : Pack{};
    OwnTerms own{};
    Pack heating{};
    LODESTONE_UNROLL
    for (int j = 0; j < F::unknowns; ++j) {
      const Response<F> response = response_to(j, work, gas, read);
      own.warming[j] = response.primitive[l.energy()];
      own.hoop[j] = open * (response.pressure - drag * response.velocity().z);
      heating += own.warming[j] * at(work.residual, j);
    }
    own.diagonal = damping(at, gas) + caution(heating * simd::reciprocal(read(l.energy())));
    return own;
  }

  /// On a skewed grid diffusion may drain a variable of the closure that has all but vanished. The
  /// loss then counts as a decay, so that the variable rests at zero and its neighbours know it.
  LODESTONE_INLINE Pack eddy_damping(const simd::Site& site, int i) const {
    constexpr Layout l = F::layout();
    const double trace =
        vanishing_share * (i == l.eddy() ? work.stream_eddies[0] : work.stream_eddies[1]);
    const Pack value = site(work.primitive, i);
    const Pack loss = simd::max(-site(work.residual, i), Pack{});
    const Pack held = site(work.primitive, l.density()) * (value + 1e-6 * trace);
    return site(work.geometry, shape::volume) * site(work.eddy_sources, l.eddies() + i - l.eddy()) +
           (value < trace ? loss / held : Pack{});
  }

  LODESTONE_INLINE void add_own(const simd::Site& site, const OwnTerms& own, int i,
                                Vector& row) const {
    constexpr Layout l = F::layout();
    const Pack volume = site(work.geometry, shape::volume);
    const Pack decay = i >= l.eddy() ? eddy_damping(site, i) : Pack{};
    LODESTONE_UNROLL
    for (int j = 0; j < F::unknowns; ++j) {
      if (l.species > 1 && i < l.species && work.chemistry.count() > 0) {
        const Reactions made = reactions_at(work.chemistry, site.at());
        row[j] -= volume * (simd::load<Pack>(&made.by_temperature(i)) * own.warming[j] +
                            (j < l.species ? simd::load<Pack>(&made.by_density(i, j)) : Pack{}));
      }
      row[j] +=
          (i == j ? own.diagonal + decay : Pack{}) - (i == l.momentum() + 2 ? own.hoop[j] : Pack{});
    }
  }

  LODESTONE_FLATTEN KOKKOS_FUNCTION void operator()(const simd::Lanes& lanes) const {
    const Index at = lanes.at();
    const simd::Site site(lanes, work.lattice.offset(at));
    const Mask active = site.lanes().mask() && site(work.geometry, shape::volume) > 0;
    const OwnTerms own = own_terms({site.offset()});
    LODESTONE_NO_UNROLL
    for (int i = 0; i < F::unknowns; ++i) {
      Vector row{};
      add_faces<0>(site, active, i, row);
      if (work.block.active(1)) {
        add_faces<1>(site, active, i, row);
      }
      add_faces<2>(site, active, i, row);
      add_own(site, own, i, row);
      store_row(at, active, 0, i, row);
      site.lanes().store(&lines.value(line_of(work.block, at), at.z, i), site(work.residual, i));
    }
  }
};

}  // namespace lodestone::aero::detail
