// Passive scalars ride on the mass flux, each within the range that it starts with or that inflow
// brings. Their fluxes go unlimited until a stage first leaves a range. The tallies hold the ranges
// and that fact.

#include <utility>

#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr const char* range_label = "lodestone::mhd::scalar_range";
const std::string limited_tally = "scalars_are_limited";

std::string tally_of(int index, const char* end) {
  return "scalar_" + std::to_string(index) + "_" + end;
}

struct Hull {
  constexpr Span operator()(const Span& a, const Span& b) const {
    return {b.lowest < a.lowest ? b.lowest : a.lowest,
            b.highest > a.highest ? b.highest : a.highest};
  }
};

/// The concentrations of one scalar on this rank.
///
/// A smooth crest lies between the centres of cells, and a stage overshoots it. Both are within a
/// quarter of the second difference, which `with_crests` allows for. A jump has no curvature of one
/// sign, and gets no allowance.
template <class Real>
Span span_of_cells(const Block& block, const BasicFields<Real>& u, int field, bool with_crests) {
  return reduce(
      range_label, block.interior(), Span{HUGE_VAL, -HUGE_VAL},
      KOKKOS_LAMBDA(Index at) {
        const auto value = [&](Index cell) {
          return static_cast<double>(u(field, cell)) / u(state::density, cell);
        };
        Span span{value(at), value(at)};
        for (int axis = 0; axis < 3 && with_crests; ++axis) {
          const Index step = along(axis, block.active(axis) ? 1 : 0);
          const auto bend = [&](Index cell) {
            return value(cell + step) - 2 * value(cell) + value(cell - step);
          };
          const double below = bend(at - step);
          const double above = bend(at + step);
          const double curvature =
              simd::minmod(bend(at), simd::min(below, above), simd::max(below, above));
          (curvature > 0 ? span.lowest : span.highest) -= 0.25 * curvature;
        }
        return span;
      },
      Hull{});
}

/// Positive if the concentration lies outside `range` by more than the round-off of `Real`.
template <class Real>
LODESTONE_INLINE Pack excess(Pack amount, Pack density, Span range) {
  const double slack =
      (simd::is_narrow<Real> ? 1e-5 : 1e-13) * (simd::abs(range.lowest) + simd::abs(range.highest));
  const Pack outside = simd::max((range.lowest - slack) * density - amount,
                                 amount - (range.highest + slack) * density);
  return outside > 0 ? outside : Pack{};
}

template <class Real>
double largest_excess(const simd::Lattice& lattice, const BasicFields<Real>& u, int field,
                      Span range) {
  return max_over_sites(
      range_label, lattice, lattice.places(), KOKKOS_LAMBDA(const Site& site) {
        return excess<Real>(site(u, field), site(u, state::density), range);
      });
}

template <class Real>
void find_concentration(const simd::Lattice& lattice, int layers, const BasicFields<Real>& u,
                        int field, Values out) {
  for_each_site(
      "lodestone::mhd::concentration", lattice,
      lattice.places(Place::cell, {layers, layers, layers}), KOKKOS_LAMBDA(const Site& site) {
        site.set(out, 0, site(u, field) * simd::reciprocal(site(u, state::density)));
      });
}

/// Each cell's mass, over what leaves it in a step.
template <class Real>
void find_turnovers(const MeshGeometry& geometry, const Triple<Values>& mass_fluxes,
                    const Stage<Real>& stage, Values turnovers) {
  for_each_site(
      "lodestone::mhd::turnovers", geometry.lattice, geometry.lattice.places(),
      KOKKOS_LAMBDA(const Site& site) {
        Pack outflow{};
        each_axis([&](auto axis) {
          if (const Values mass = mass_fluxes[axis]) {
            outflow +=
                geometry.outflow(axis, site.at(), simd::min(site(mass, 0), Pack{}),
                                 simd::max(site(mass, 0, geometry.lattice.step(axis)), Pack{}));
          }
        });
        const Pack density = site(stage.in, state::density);
        const Pack leaving = simd::min(simd::max(stage.dt * outflow, 1e-6 * density), density);
        site.set(turnovers, 0, density * simd::reciprocal(leaving));
      });
}

/// Sets one scalar in `stage.out`, and returns its `excess`. Each cell works out the fluxes on all
/// its faces. `Plain` promises PLM, without limits, troubled cells or levels.
template <class Real, bool Plain>
struct CarryScalar {
  MeshGeometry geometry;
  Stage<Real> stage;
  Triple<Values> mass_fluxes;
  EndFluxes end_fluxes;
  Surfaces surfaces;
  Reconstruction kind;
  Values concentration;
  Values turnovers;  ///< empty if the fluxes are not limited
  int field;
  Span range;

  /// Keeps both the gas that leaves a cell and the gas that stays within the range, so that their
  /// mixtures are too (after Zhang and Shu 2010).
  LODESTONE_INLINE Pack limited(Pack face, Pack cell, Pack turnover) const {
    const Pack lowest = simd::min(cell, simd::splat<Pack>(range.lowest));
    const Pack highest = simd::max(cell, simd::splat<Pack>(range.highest));
    const Pack most = simd::min(highest, lowest + turnover * (cell - lowest));
    const Pack least = simd::max(lowest, highest - turnover * (highest - cell));
    return simd::max(simd::min(face, most), least);
  }

  /// Through the cell's face on `side`.
  LODESTONE_INLINE Pack flux(const Site& site, int axis, int side) const {
    const std::int64_t step = geometry.lattice.step(axis);
    const Pack mass = site(part_along(axis, mass_fluxes), 0, side * step);
    const auto upwind = [&](Values values, int cells) {
      const Pack from_below = site(values, 0, (side + cells - 1) * step);
      const Pack from_above = site(values, 0, (side - cells) * step);
      return mass > 0 ? from_below : from_above;
    };
    const auto row = [&](int cells) { return upwind(concentration, cells); };
    Pack face = reconstruct(Plain ? Reconstruction::plm : kind, row).upper;
    if (!Plain && stage.falls_back()) {
      const Pack marks =
          site(stage.troubled, 0, side * step) + site(stage.troubled, 0, (side - 1) * step);
      face = marks > 0 ? row(0) : face;
    }
    if (!Plain && turnovers) {
      face = limited(face, row(0), upwind(turnovers, 0));
    }
    if (!Plain && axis == 0 && end_fluxes) {
      end_fluxes.record(site, side, std::array<Pack, 2>{mass, mass * face});
    }
    if (!Plain && surfaces) {
      surfaces.record(axis, site, side, std::array{mass * face});
    }
    return mass * face;
  }

  LODESTONE_INLINE Pack operator()(const Site& site) const {
    const Pack density = site(stage.out, state::density);
    Pack loss{};
    each_axis([&](auto axis) {
      if (geometry.lattice.active(axis)) {
        loss += geometry.outflow(axis, site.at(), flux(site, axis, 0), flux(site, axis, 1));
      }
    });
    const Pack amount =
        stage.after_loss(stage.blend(site(stage.start, field), site(stage.in, field)), loss);
    site.set(stage.out, field, amount);
    return excess<Real>(amount, density, range);
  }
};

template <class Real>
class PassiveScalars final : public Term<Real> {
 public:
  explicit PassiveScalars(Workspace& work)
      : work_(&work),
        layout_(work.settings.layout),
        concentration_(work.allocate("lodestone::mhd::concentration", 1)),
        turnovers_(work.domain.make_fields("lodestone::mhd::turnovers", 1)) {
    for (int axis = 0; axis < 3; ++axis) {
      work.ask_for_mass_flux(axis);
    }
  }

  static bool is_chosen(const Settings& settings) { return settings.layout.scalars > 0; }
  static double bytes(const Settings& /*settings*/, const Block& block) {
    return bytes_of_fields(2, block);
  }

  /// Widens the ranges to what inflow or a source has brought. A run's first state, whose ghosts
  /// are filled, has none yet.
  void prepare(const BasicFields<Real>& u, double /*time*/, Tallies& tallies) override {
    if (std::exchange(known_in_range_, nullptr) == u.data(0)) {
      return;
    }
    for (int index = 0; index < layout_.scalars; ++index) {
      const bool first = !tallies.amounts.contains(tally_of(index, "lowest"));
      const int field = layout_.first_scalar() + index;
      if (first || on_any_rank(largest_excess(lattice(), u, field, range_of(index, tallies)))) {
        widen(index, span_of_cells(work_->domain.block(), u, field, first), tallies);
      }
    }
  }

  void add(const Stage<Real>& stage, Tallies& tallies) override {
    known_in_range_ = nullptr;
    if (!tallies.amounts.contains(limited_tally) && !stage.falls_back() &&
        !on_any_rank(carry_all(stage, {}, tallies))) {
      const bool is_final = work_->settings.sources.empty() && work_->settings.resets.empty() &&
                            !work_->settings.floors.any();
      known_in_range_ = is_final ? stage.out.data(0) : nullptr;
      return;
    }
    tallies.amounts[limited_tally] = 1;
    find_turnovers(work_->geometry, work_->arrays.mass_fluxes, stage, turnovers_);
    work_->domain.fill_ghosts(turnovers_);
    carry_all(stage, turnovers_, tallies);
  }

 private:
  const simd::Lattice& lattice() const { return work_->geometry.lattice; }

  bool on_any_rank(double own_excess) const {
    return work_->domain.communicator().reduce(own_excess, Reduction::max) > 0;
  }

  static Span range_of(int index, const Tallies& tallies) {
    return {tallies.amounts.at(tally_of(index, "lowest")),
            tallies.amounts.at(tally_of(index, "highest"))};
  }

  void widen(int index, Span own, Tallies& tallies) const {
    std::array<double, 2> ends{-own.lowest, own.highest};
    work_->domain.communicator().reduce(ends, Reduction::max);
    double& lowest = tallies.amounts.try_emplace(tally_of(index, "lowest"), HUGE_VAL).first->second;
    double& highest =
        tallies.amounts.try_emplace(tally_of(index, "highest"), ends[1]).first->second;
    lowest = std::min(lowest, -ends[0]);
    highest = std::max(highest, ends[1]);
  }

  /// Returns the largest `excess` on this rank.
  double carry_all(const Stage<Real>& stage, Values turnovers, const Tallies& tallies) const {
    const Reconstruction kind = work_->settings.scheme.reconstruction;
    const bool shears = work_->settings.frame.shearing_box;
    const bool plain = kind == Reconstruction::plm && !turnovers && !shears && !work_->levels;
    double largest = 0;
    for (int index = 0; index < layout_.scalars; ++index) {
      const int field = layout_.first_scalar() + index;
      const Span range = range_of(index, tallies);
      find_concentration(lattice(), radius_of(kind) + 1, stage.in, field, concentration_);
      double own = plain ? carry<true>(stage, turnovers, field, range)
                         : carry<false>(stage, turnovers, field, range);
      if (shears) {
        work_->boundaries.shear().match_scalar_flux(stage, field, range);
      }
      if (shears || work_->levels) {
        work_->levels.correct(stage.out, field, 1, stage.span());
        own = largest_excess(lattice(), stage.out, field, range);
      }
      largest = std::max(largest, own);
    }
    return largest;
  }

  template <bool Plain>
  double carry(const Stage<Real>& stage, Values turnovers, int field, Span range) const {
    const SweepArrays& arrays = work_->arrays;
    return max_over_sites(
        "lodestone::mhd::scalars", lattice(), lattice().places(),
        CarryScalar<Real, Plain>{work_->geometry, stage, arrays.mass_fluxes, arrays.end_fluxes,
                                 arrays.surface_fluxes, work_->settings.scheme.reconstruction,
                                 concentration_, turnovers, field, range});
  }

  Workspace* work_;
  Layout layout_;
  Values concentration_;  ///< of one scalar at a time
  Fields turnovers_;
  const Real* known_in_range_ = nullptr;  ///< the state that the last stage wrote, if it is
};

}  // namespace

TermKind scalars_term() { return TermKind::of<PassiveScalars>(); }

}  // namespace lodestone::mhd::detail
