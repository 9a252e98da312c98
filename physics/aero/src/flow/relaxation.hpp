#pragma once

// Line relaxation (Wright, Candler and Bose 1998), and the update that follows it.

#include "flow/jacobian.hpp"

namespace lodestone::aero::detail {

/// The right sides of the lines: the residual, less the effect of the neighbouring lines' changes.
template <class F>
struct LoadLines {
  Block block;
  Fields residual;
  Fields change;
  FaceBlocks across_x;
  FaceBlocks across_y;
  linear::LineEntries lines;
  bool first_sweep;

  LODESTONE_INLINE void add_neighbours(const FaceBlocks& jacobian, Index at, Index step,
                                       typename F::Vector& sum) const {
    const auto by_below = jacobian.at<F::unknowns>(at, 0);
    const auto by_above = jacobian.at<F::unknowns>(at + step, 1);
    LODESTONE_UNROLL
    for (int j = 0; j < F::unknowns; ++j) {
      const double below = change(j, at - step);
      const double above = change(j, at + step);
      LODESTONE_UNROLL
      for (int i = 0; i < F::unknowns; ++i) {
        sum[i] += by_below(i, j) * below - by_above(i, j) * above;
      }
    }
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    typename F::Vector sum{};
    if (!first_sweep) {
      add_neighbours(across_x, at, along(0), sum);
      if (block.active(1)) {
        add_neighbours(across_y, at, along(1), sum);
      }
    }
    LODESTONE_UNROLL
    for (int i = 0; i < F::unknowns; ++i) {
      lines.value(line_of(block, at), at.z, i) = sum[i] + residual(i, at);
    }
  }
};

/// Adds the lines' solution to the state, or as much of it as leaves the cell's density and
/// temperature within a factor of what they were.
template <class F>
struct UpdateState {
  static constexpr double largest_factor = 1.5;

  Work work;
  linear::LineEntries lines;
  double relaxation;

  KOKKOS_FUNCTION void operator()(Index at) const {
    constexpr Layout l = F::layout();
    const Fields& w = work.primitive;
    typename F::Vector next{};
    double temperature = 0;
    double share = relaxation;
    const auto near = [](double a, double b) {
      return a < largest_factor * b && b < largest_factor * a;
    };
    for (int attempt = 0; attempt < 60; ++attempt, share *= 0.5) {
      double density = 0;
      double stored = 0;
      LODESTONE_UNROLL
      for (int n = 0; n < F::unknowns; ++n) {
        next[n] = work.state(n, at) + share * lines.value(line_of(work.block, at), at.z, n);
        if (n < l.species) {
          next[n] = next[n] < -1e-6 * w(l.density(), at) ? 0 : next[n];
          density += next[n];
          stored += next[n] * w(l.energies() + n, at);
        }
      }
      const Vec3 m{next[l.momentum()], next[l.momentum() + 1], next[l.momentum() + 2]};
      temperature = w(l.energy(), at) + (next[l.energy()] - 0.5 * dot(m, m) / density - stored) /
                                            (density * w(l.heat_capacity(), at));
      if (near(density, w(l.density(), at)) && near(temperature, w(l.energy(), at))) {
        break;
      }
    }
    if constexpr (l.turbulent) {
      next[l.eddy()] = std::fmax(next[l.eddy()], 0.1 * work.state(l.eddy(), at));
    }
    LODESTONE_UNROLL
    for (int n = 0; n < F::unknowns; ++n) {
      work.state(n, at) = next[n];
    }
    work.state(l.guess(), at) = temperature;
  }
};

}  // namespace lodestone::aero::detail
