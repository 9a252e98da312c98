#pragma once

// Collisions and break-up among the bins of a cell.

#include "lodestone/simd.hpp"
#include "microphysics/bin_tables.hpp"

namespace lodestone::cloud::detail {

/// The share of newly merged mass that passes to the next bin, which holds `ratio` times as much.
LODESTONE_INLINE double passing_share(double ratio, double courant) {
  const double at_edge = courant * simd::sqrt(ratio);
  if (courant < 4e-3) {  // the spectrum hardly changes over so short a way
    return at_edge;
  }
  const double x = -courant * std::log(ratio);
  return x == 0 ? at_edge : at_edge * std::expm1(x) / x;
}

/// Merges rows i and j, of which j is no lighter, into the spectrum at `first`, by Bott's (2000)
/// exponential flux method. `exposure` is the step times the air's density and any efficiency.
LODESTONE_INLINE void collide(const BinTables& tables, const Cell& cell, int i, int j, int first,
                              double exposure) {
  const double light = cell[1 + i];
  const double heavy = cell[1 + j];
  if (light <= trace || heavy <= trace) {
    return;
  }
  const int bin = j < tables.bins ? j : j - tables.bins;
  const BinTables::Merger merger = tables.mergers(bin - (i < tables.bins ? i : i - tables.bins));
  const int last = first + tables.bins - 1;
  const int k = std::min(first + bin + merger.bins_up, last);
  // The share of the light particles that are caught. A heavy one that stays may catch many.
  const double half = i == j ? 0.5 : 1;
  double share =
      simd::min(half, half * exposure * tables.kernel(i, j) * heavy * tables.particles(j).per_mass);
  const double partners = light * tables.particles(j).mass * tables.particles(i).per_mass;
  if (k != j && share * partners > heavy) {
    share = heavy / partners;
  }
  const double merged = share * (light + partners);
  cell[1 + i] -= share * light;
  double there = cell[1 + j] + share * light;
  if (k != j) {
    const double taken = simd::min(share * partners, cell[1 + j]);
    cell[1 + j] -= taken;
    there = cell[1 + k] + share * light + taken;
  }
  double flux = 0;
  if (k < last && merged > 0) {
    // With a floor, a bin that round-off has not quite emptied acts like an empty one.
    const double ratio = simd::max(cell[2 + k], trace) * simd::reciprocal(simd::max(there, trace));
    flux = simd::min(merged * simd::min(passing_share(ratio, merger.courant), 1.0), there);
    cell[2 + k] += flux;
  }
  cell[1 + k] = there - flux;
}

/// Drops coalesce; below freezing they also rime on ice, and ice aggregates.
LODESTONE_INLINE void coagulate(const BinTables& tables, const Cell& cell, double dt) {
  const double exposure = dt * std::sqrt(reference_density * cell.density);
  const bool cold = cell.temperature < melting_point;
  const double sticking = 0.1 * std::exp(0.025 * (cell.temperature - melting_point));
  for (int i = 0; i < (cold ? 2 : 1) * tables.bins; ++i) {
    const bool drop = i < tables.bins;
    const int bin = drop ? i : i - tables.bins;
    for (int j = bin; j < tables.bins && cell[1 + i] > trace; ++j) {
      if (drop || j > bin) {
        collide(tables, cell, i, j, drop ? 0 : tables.bins, exposure);
      }
      if (cold) {
        collide(tables, cell, i, tables.bins + j, tables.bins,
                drop ? exposure : sticking * exposure);
      }
    }
  }
}

/// Large drops break up of themselves, into fragments whose number falls off exponentially with
/// their radius (Srivastava 1971).
LODESTONE_INLINE void burst(const BinTables& tables, const Cell& cell, double dt) {
  for (int n = tables.bins - 1; tables.particles(n).bursting > 0; --n) {
    if (cell[1 + n] <= trace) {
      continue;
    }
    const double broken = -cell[1 + n] * std::expm1(-dt * tables.particles(n).bursting);
    // The share of the mass in fragments up to x / 7 of the drop's radius.
    const auto below = [](double x) {
      return 1 - std::exp(-x) * (1 + x + x * x / 2 + cube(x) / 6);
    };
    const double scale = 7 / tables.particles(n).radius;
    double left = broken;
    cell[1 + n] -= broken;
    int k = n - 1;
    for (; k > n - 12 * tables.per_doubling; --k) {
      const double smaller = broken * below(scale * tables.particles(k).radius) / below(7);
      transfer(left, cell[1 + k], left - smaller);
    }
    cell[1 + k] += left;
  }
}

}  // namespace lodestone::cloud::detail
