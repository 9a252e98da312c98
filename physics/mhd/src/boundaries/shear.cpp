#include "boundaries/shear.hpp"

#include <cmath>

namespace lodestone::mhd::detail {
namespace {

/// The far end as one end sees it.
struct FarEnd {
  StripView strips;
  int side;  ///< of the near end
  Slip slip;
  int boosted = -1;  ///< the field that is a velocity along y, if any

  /// The mean over a cell of the limited linear profile there, which conserves.
  KOKKOS_FUNCTION double operator()(int field, int layer, Index at) const {
    const auto q = [&](int n) { return strips(field, 1 - side, layer, at, slip.cells + n); };
    const double bend =
        (plm(q(-1), q(0), q(1)).upper - q(0)) - (plm(q(0), q(1), q(2)).upper - q(1));
    return q(0) + slip.share * ((q(1) - q(0)) + (1 - slip.share) * bend) +
           (field == boosted ? slip.speed : 0);
  }

  /// The flux of a gas field, which changes with the frame.
  KOKKOS_FUNCTION double flux(int field, Index at) const {
    const double own = (*this)(field, 0, at);
    if (field == state::momentum + 1) {
      return own + slip.speed * (*this)(state::density, 0, at);
    }
    if (field == state::energy) {
      return own + slip.speed * ((*this)(state::momentum + 1, 0, at) +
                                 0.5 * slip.speed * (*this)(state::density, 0, at));
    }
    return own;
  }
};

/// The cells that touch one end, to which a change of the flux there goes.
template <class Real>
struct EndCells {
  BasicFields<Real> out;
  int side;
  double span_per_width;

  KOKKOS_FUNCTION void add_flux(int field, Index face, double change) const {
    out(field, face - along(0, side)) +=
        static_cast<Real>((1 - 2 * side) * span_per_width * change);
  }
};

template <class Real>
void share_gas_fluxes(const FarEnd& far, const Range& faces, const EndCells<Real>& cells, int count,
                      Values mass_flux) {
  for_each(
      "lodestone::mhd::shear_fluxes", faces, KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < count; ++field) {
          const double change = 0.5 * (far.flux(field, at) - far.strips(field, far.side, 0, at, 0));
          cells.add_flux(field, at, change);
          if (field == state::density && mass_flux) {
            mass_flux[0][cells.out.offset(at)] += change;
          }
        }
      });
}

void share_edges(const FarEnd& far, const Range& edges, const Fields& values) {
  for_each(
      "lodestone::mhd::shear_edges", edges,
      KOKKOS_LAMBDA(Index at) { values(0, at) = 0.5 * (values(0, at) + far(0, 0, at)); });
}

void copy_far_cells(const FarEnd& far, const Range& ghosts, const Fields& values) {
  for_each(
      "lodestone::mhd::far_ghosts", ghosts,
      KOKKOS_LAMBDA(Index at) { values(0, at) = far(0, 0, at); });
}

/// In each row along y, moves the concentrations of the gas that enters towards one end of their
/// range, until as much of the scalar enters as leaves. The gas that leaves keeps its own.
template <class Real>
struct BalanceScalar {
  static constexpr int mass = 0;
  static constexpr int scalar = 1;

  StripView strips;
  Range faces;
  EndCells<Real> cells;
  int field;
  Span range;

  KOKKOS_FUNCTION double inflow(int of, int end, int place, int level) const {
    return (1 - 2 * end) * strips.values(of, {place, end, level});
  }

  /// By how much the inflow through a face would fall if it had the concentration `bound`.
  KOKKOS_FUNCTION double leeway(int end, int place, int level, double bound) const {
    const double gas = inflow(mass, end, place, level);
    return gas > 0 ? inflow(scalar, end, place, level) - gas * bound : 0;
  }

  KOKKOS_FUNCTION void operator()(Index row) const {
    const int places = strips.values.range().end.x;
    double surplus = 0;
    for (int place = 0; place < places; ++place) {
      surplus += inflow(scalar, 0, place, row.z) + inflow(scalar, 1, place, row.z);
    }
    const double bound = surplus > 0 ? range.lowest : range.highest;
    double room = 0;
    for (int place = 0; place < places; ++place) {
      room += leeway(0, place, row.z, bound) + leeway(1, place, row.z, bound);
    }
    const double share = surplus * room > 0 ? simd::min(surplus / room, 1.0) : 0;
    for (int y = faces.begin.y; y < faces.end.y; ++y) {
      cells.add_flux(
          field, {row.x, y, row.z},
          (2 * cells.side - 1) * share * leeway(cells.side, y + strips.offset.y, row.z, bound));
    }
  }
};

}  // namespace

ShearingEnds::ShearingEnds(const Domain& domain, const Settings& settings)
    : block_(domain.block()),
      layout_(settings.layout),
      slip_speed_(settings.frame.shear * settings.frame.rotation *
                  (settings.mesh.upper.x - settings.mesh.lower.x)),
      slid_time_(settings.frame.slid_time),
      length_(settings.mesh.upper.y - settings.mesh.lower.y) {
  if (settings.frame.shearing_box) {
    strips_.emplace(domain, 0, 1, layout_.count());
  }
  if (has_walls()) {
    end_fluxes_ = {
        Fields("lodestone::mhd::end_fluxes", gas_fields, block_.allocated().with(0, 0, 2)),
        block_.interior()};
  }
}

Slip ShearingEnds::slip_at(const Wall& wall, double time) const {
  const double speed = wall.side == 0 ? slip_speed_ : -slip_speed_;
  const double shift = std::fmod(-speed * (time + slid_time_), length_) / block_.spacing.y;
  return {speed, static_cast<int>(std::floor(shift)), shift - std::floor(shift)};
}

Range ShearingEnds::places_on(const Wall& wall, Place place) const {
  return strips_->faces_of(wall).intersection(simd::Lattice(block_).places(place));
}

template <class Real>
void ShearingEnds::fill_ghosts(const BasicFields<Real>& u, double time) {
  if (!has_walls()) {
    return;
  }
  const StripView strips = strips_->gather_cells(u, layout_);
  for (const Wall& wall : strips_->walls()) {
    strips_->fill_ghosts(wall, u, layout_,
                         FarEnd{strips, wall.side, slip_at(wall, time), state::momentum + 1});
  }
}

void ShearingEnds::fill_first_ghosts(const Fields& values, double time) {
  if (!has_walls()) {
    return;
  }
  const StripView strips = strips_->gather_last_cells(values);
  for (const Wall& wall : strips_->walls()) {
    const int ghost = wall.face - 1 + wall.side;
    copy_far_cells({strips, wall.side, slip_at(wall, time)},
                   simd::Lattice(block_).places(Place::cell, {1, 1, 1}).with(0, ghost, ghost + 1),
                   values);
  }
}

template <class Real>
void ShearingEnds::match_gas_fluxes(const Stage<Real>& stage, Values mass_flux) {
  if (!has_walls()) {
    return;
  }
  const StripView strips = strips_->gather_ends(end_fluxes_.values, layout_.gas_count());
  for (const Wall& wall : strips_->walls()) {
    share_gas_fluxes({strips, wall.side, slip_at(wall, stage.time)}, places_on(wall, face(0)),
                     EndCells<Real>{stage.out, wall.side, stage.span() / block_.spacing.x},
                     layout_.gas_count(), mass_flux);
  }
}

template <class Real>
void ShearingEnds::match_scalar_flux(const Stage<Real>& stage, int field, Span range) {
  if (!has_walls()) {
    return;
  }
  const StripView strips = strips_->gather_ends(end_fluxes_.values, 2);
  for (const Wall& wall : strips_->walls()) {
    if (const Range faces = places_on(wall, face(0)); !faces.empty()) {
      const EndCells<Real> cells{stage.out, wall.side, stage.span() / block_.spacing.x};
      for_each("lodestone::mhd::shear_scalars", faces.with(1, 0, 1),
               BalanceScalar<Real>{strips, faces, cells, field, range});
    }
  }
}

void ShearingEnds::match_edges(Values edges, double time) {
  if (!has_walls()) {
    return;
  }
  const Fields along_y(edges[1], 1, block_.allocated());
  const StripView strips = strips_->gather_faces(along_y, 0, 1);
  for (const Wall& wall : strips_->walls()) {
    share_edges({strips, wall.side, slip_at(wall, time)}, places_on(wall, edge(1)), along_y);
  }
}

template void ShearingEnds::fill_ghosts(const BasicFields<float>&, double);
template void ShearingEnds::fill_ghosts(const Fields&, double);
template void ShearingEnds::match_gas_fluxes(const Stage<float>&, Values);
template void ShearingEnds::match_gas_fluxes(const Stage<double>&, Values);
template void ShearingEnds::match_scalar_flux(const Stage<float>&, int, Span);
template void ShearingEnds::match_scalar_flux(const Stage<double>&, int, Span);

}  // namespace lodestone::mhd::detail
