#pragma once

#include "boundaries/strips.hpp"
#include "scheme/sweep_arrays.hpp"
#include "settings.hpp"

namespace lodestone::mhd::detail {

/// The range of a scalar's concentration.
struct Span {
  double lowest;
  double highest;
};

/// How far the far end of a shearing box has slid at one time, as one end sees it.
struct Slip {
  double speed;
  int cells;
  double share;  ///< of one more cell
};

/// The two ends of x in a shearing box, which slide past each other along y (Hawley, Gammie and
/// Balbus 1995). Every call is collective, and does nothing in any other run.
///
/// The ends' fluxes differ at first, since the ghosts are interpolated. A kernel records them in
/// `end_fluxes`, and a `match` then corrects the cells at the ends, so that the box conserves.
class ShearingEnds {
 public:
  ShearingEnds(const Domain& domain, const Settings& settings);

  const EndFluxes& end_fluxes() const { return end_fluxes_; }

  template <class Real>
  void fill_ghosts(const BasicFields<Real>& u, double time);

  /// For one field on cells, which is the same in every frame: sets one layer of ghosts.
  void fill_first_ghosts(const Fields& values, double time);

  /// How far the upper end has fallen behind the lower along y, less the nearest whole number of
  /// lengths, as a share of one.
  double slid_share(double time) const {
    return strips_ ? std::remainder(slip_speed_ * (time + slid_time_) / length_, 1.0) : 0;
  }
  /// Of the lower end past the upper; 0 in any other run.
  double slip_speed() const { return strips_ ? slip_speed_ : 0; }

  /// Gives each end the mean of its own fluxes and the other's. It corrects `mass_flux` too, unless
  /// that is empty.
  template <class Real>
  void match_gas_fluxes(const Stage<Real>& stage, Values mass_flux);

  /// Once the matched mass flux and a scalar's are recorded, makes as much of it enter as leaves.
  template <class Real>
  void match_scalar_flux(const Stage<Real>& stage, int field, Span range);

  /// Gives each end the mean electric field along y, which conserves the vertical magnetic flux.
  void match_edges(Values edges, double time);

 private:
  bool has_walls() const { return strips_ && !strips_->walls().empty(); }
  Slip slip_at(const Wall& wall, double time) const;
  /// The wall's faces or edges, if they are the block's own.
  Range places_on(const Wall& wall, Place place) const;

  Block block_;
  Layout layout_;
  double slip_speed_;  ///< of the lower end past the upper
  double slid_time_;   ///< before time 0
  double length_;      ///< along y
  std::optional<Strips> strips_;
  EndFluxes end_fluxes_;
};

}  // namespace lodestone::mhd::detail
