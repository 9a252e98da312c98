#pragma once

#include "lodestone/domain.hpp"
#include "lodestone/field_adder.hpp"

namespace lodestone::mhd::detail {

/// The potential of all mass in a spherical mesh, as a sum of spherical harmonics. Each radius
/// tells the mass inside it from that outside, so the sum holds on the walls of a wedge too.
class SphericalHarmonics {
 public:
  /// Up to the degree `highest`, or that which the cells resolve.
  SphericalHarmonics(const Domain& domain, int highest);

  /// How many times the azimuth of the mesh fits into a turn; 0 unless that is a whole number.
  static int wedges_in_turn(const Mesh& mesh);

  /// Collective. For the density in field 0 of `u`.
  template <class Real>
  void expand(const BasicFields<Real>& u);

  /// Sets `cells` of field 0, which may be ghosts, to the potential with this G.
  void evaluate(const Range& cells, double constant, const Fields& potential) const;

  /// The tables that kernels read. The harmonics of each order follow each other by degree.
  struct Tables {
    int degrees;
    int orders;
    int order_step;  ///< a wedge has only the multiples of this as its orders
    Fields
        legendre;  ///< over the angle from the pole and the harmonic: at the centre, and the mean
    Fields waves;  ///< over the azimuth and the order: the cosine and the sine
    Fields radii;  ///< of the whole mesh, with one ghost at each end
    Index offset;

    constexpr int count() const { return first_of(orders); }
    constexpr int first_of(int order) const {
      return order * degrees - order_step * order * (order - 1) / 2;
    }
  };

 private:
  const Domain* domain_;
  Tables tables_;
  double copies_;  ///< of the wedge in the whole turn
  Fields rings_;   ///< the mass of each ring times each order's cosine and sine
  Fields shells_;  ///< the moments of each shell of the whole mesh
  Fields radial_;  ///< the sums of those, as each radius feels them
  FieldAdder adder_;
};

}  // namespace lodestone::mhd::detail
