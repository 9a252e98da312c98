#include "discs/ring_shift.hpp"

namespace lodestone::mhd::detail {
namespace {

/// A shift in cells, as a whole number and a share of one more that lies from 0 to 1.
struct Shift {
  Pack whole;
  Pack share;
  int least;  ///< of the whole numbers in the lanes that count
  int most;

  LODESTONE_INLINE Shift(const Site& site, Pack cells) {
    std::array<double, simd::width> floors{};
    least = most = static_cast<int>(std::floor(simd::lane(cells, 0)));
    for (int lane = 0; lane < simd::width; ++lane) {
      floors[lane] = std::floor(simd::lane(cells, lane));
      if (site.lanes().has(lane)) {
        least = simd::min(least, static_cast<int>(floors[lane]));
        most = simd::max(most, static_cast<int>(floors[lane]));
      }
    }
    whole = simd::load(floors.data());
    share = cells - whole;
  }
};

/// What lies in the uppermost `share` of the cell `q(0)`. With a radius of 1 it is of third order
/// and makes no new extremes (Leonard 1991); with 2 it takes PPM's parabola.
template <int Radius, class Row>
LODESTONE_INLINE Pack upper_part(const Row& q, Pack share) {
  const Pack rest = 1 - share;
  if constexpr (Radius == 1) {
    const Pack behind = q(0) - q(-1);
    const Pack ahead = q(1) - q(0);
    const Pack smooth = (1.0 / 6) * share * rest * ((1 + rest) * ahead + (1 + share) * behind);
    const Pack one = share * ahead;
    const Pack other = rest * behind;
    return share * q(0) + simd::minmod(smooth, simd::min(one, other), simd::max(one, other));
  } else {
    const FaceValues<Pack> faces = ppm(q(-2), q(-1), q(0), q(1), q(2));
    return share * (q(0) + rest * (rest * (faces.upper - q(0)) - share * (faces.lower - q(0))));
  }
}

template <class Real, int Radius>
struct SlideCells {
  /// The cell that a whole shift brings, the one before it, and their stencils.
  static constexpr int length = 2 * Radius + 2;
  static constexpr int source = Radius + 1;
  using Row = std::array<Pack, length>;

  OrbitalSpeed orbit;
  Metric metric;
  Layout layout;
  RingFields<Real> in;
  BasicFields<Real> out;
  double dt;

  /// What enters the source cell, as `lower`, and what leaves it.
  LODESTONE_INLINE static FaceValues<Pack> parts(const Row& row, Pack share) {
    return {upper_part<Radius>([&](int n) { return row[source - 1 + n]; }, share),
            upper_part<Radius>([&](int n) { return row[source + n]; }, share)};
  }

  /// Momentum and scalars ride on the mass that slides. Limited apart from it, momentum would slip
  /// against it, and gas that circles a planet would feel a false torque.
  struct MovedMass {
    Row density;
    Row volume;
    Pack share;
    FaceValues<Pack> mass;

    LODESTONE_INLINE MovedMass(const Row& densities, Pack moved_share)
        : density(densities), share(moved_share), mass(parts(density, share)) {
      each_from<0, length>([&](int n) { volume[n] = simd::reciprocal(density[n]); });
    }

    LODESTONE_INLINE Pack gain() const { return mass.lower - mass.upper; }

    /// With a reach of 1, the amount per mass stays within that of the neighbours.
    template <int Reach>
    LODESTONE_INLINE Pack gain_of(const Row& amounts) const {
      const auto carried = [&](int cell, Pack moved) {
        const auto per_mass = [&](int n) { return amounts[cell + n] * volume[cell + n]; };
        return density[cell] * upper_part<Reach>(per_mass, moved * volume[cell]);
      };
      return carried(source - 1, mass.lower) - carried(source, mass.upper);
    }
  };

  /// For the lanes whose whole shift is `whole`.
  LODESTONE_INLINE void slide(const Site& site, const Shift& shift, int whole, Pack speed) const {
    std::array<std::int64_t, length> places;
    each_from<0, length>([&](int n) { places[n] = in.offset(site.at(), n - source - whole); });
    const auto row_of = [&](int field) {
      Row row;
      each_from<0, length>([&](int n) { row[n] = in(field, places[n]); });
      return row;
    };
    const auto store = [&](int field, Pack value) {
      site.set(out, field,
               shift.least == shift.most
                   ? value
                   : (shift.whole == static_cast<double>(whole) ? value : site(out, field)));
    };
    const MovedMass moved(row_of(state::density), shift.share);
    store(state::density, moved.density[source] + moved.gain());
    if (out.count() == 1) {
      return;
    }
    slide_gas(row_of, store, moved, speed);
    for (int field = layout.first_scalar(); field < layout.count(); ++field) {
      const Row amounts = row_of(field);
      store(field, amounts[source] + moved.template gain_of<1>(amounts));
    }
  }

  /// Only the kinetic part rides on the mass, so that an even pressure stays even.
  LODESTONE_INLINE static Pack energy_gain(const std::array<Row, gas_fields>& rows,
                                           const MovedMass& moved) {
    Row kinetic;
    Row rest;
    each_from<0, length>([&](int n) {
      const Triple<Pack> momentum{rows[1][n], rows[2][n], rows[3][n]};
      kinetic[n] = 0.5 * square_norm(momentum) * moved.volume[n];
      rest[n] = rows[state::energy][n] - kinetic[n];
    });
    const FaceValues<Pack> of_rest = parts(rest, moved.share);
    return moved.template gain_of<Radius>(kinetic) + (of_rest.lower - of_rest.upper);
  }

  /// The limiter sees the gas from its ring, where no orbital energy dwarfs the heat.
  template <class RowOf, class Store>
  LODESTONE_INLINE void slide_gas(const RowOf& row_of, const Store& store, const MovedMass& moved,
                                  Pack speed) const {
    const bool has_heat = layout.isothermal == 0;
    std::array<Row, gas_fields> rows{moved.density, row_of(1), row_of(2), row_of(3),
                                     has_heat ? row_of(state::energy) : Row{}};
    GasValues<Pack> before;
    each_from<0, length>([&](int n) {
      const GasValues<Pack> gas{rows[0][n], rows[1][n], rows[2][n], rows[3][n], rows[4][n]};
      const GasValues<Pack> seen = orbit.boosted(gas, -speed);
      each_from<1, gas_fields>([&](int field) { rows[field][n] = seen[field]; });
      before = n == source ? gas : before;
    });
    GasValues<Pack> gain{moved.gain()};
    each_axis([&](auto axis) {
      gain[state::momentum + axis] = moved.template gain_of<Radius>(rows[state::momentum + axis]);
    });
    gain[state::energy] = has_heat ? energy_gain(rows, moved) : Pack{};
    gain = orbit.boosted(gain, speed);
    each_from<1, gas_fields>([&](int field) { store(field, before[field] + gain[field]); });
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Pack speed = orbit.in_cell<Pack>(site.at());
    const Shift shift(site, dt * speed * metric.per_length<Pack>(in.axis, site.at()));
    for (int whole = shift.least; whole <= shift.most; ++whole) {
      slide(site, shift, whole, speed);
    }
  }
};

template <class Real, int Radius>
struct SlidingEmfs {
  MeshGeometry geometry;
  RingFields<Real> in;
  Values edges;
  double dt;

  /// The sum of a field over the faces that slide through the site's edge.
  LODESTONE_INLINE static Pack swept(const RingFields<Real>& ring, const Site& site, int field,
                                     const Shift& shift) {
    const auto at = [&](int steps) { return ring(field, ring.offset(site.at(), steps)); };
    Pack sum{};
    for (int steps = 1; steps <= shift.most; ++steps) {
      sum += shift.whole >= static_cast<double>(steps) ? at(-steps) : Pack{};
    }
    for (int steps = -1; steps >= shift.least; --steps) {
      sum -= shift.whole <= static_cast<double>(steps) ? at(-steps - 1) : Pack{};
    }
    for (int whole = shift.least; whole <= shift.most; ++whole) {
      const Pack part = upper_part<Radius>([&](int n) { return at(n - whole - 1); }, shift.share);
      sum += shift.whole == static_cast<double>(whole) ? part : Pack{};
    }
    return sum;
  }

  /// The edge that joins the faces across `normal` of two cells in a ring. A GPU needs both axes
  /// as constants, or it looks up the geometry through slow memory.
  LODESTONE_INLINE void set_edge(const Site& site, int normal, int azimuth) const {
    const int component = 3 - normal - azimuth;
    const Site own = site.part_in(geometry.lattice.places(edge(component)));
    if (!own) {
      return;
    }
    const Metric& metric = geometry.metric;
    const Index at = site.at();
    const bool is_face = geometry.lattice.active(normal);
    const Pack speed =
        is_face ? geometry.orbit.on_face<Pack>(normal, at) : geometry.orbit.in_cell<Pack>(at);
    const Shift shift(
        own,
        dt * speed * metric.per_length<Pack>(azimuth, at, is_face ? face(normal) : Place::cell));
    const Pack flux =
        swept({in.values, azimuth, in.period}, own, state::face_field + normal, shift) *
        metric.area<Pack>(normal, at);
    const Pack length = metric.length<Pack>(component, at, edge(component));
    const double sign = normal == (azimuth + 1) % 3 ? -1 : 1;
    own.set(edges, component, length != 0 ? sign * flux / length : Pack{});
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    if (in.axis == 1) {
      set_edge(site, 0, 1);
      set_edge(site, 2, 1);
    } else {
      set_edge(site, 0, 2);
      set_edge(site, 1, 2);
    }
  }
};

bool is_of_high_order(const Workspace& work) {
  return work.settings.scheme.reconstruction != Reconstruction::plm;
}

}  // namespace

template <class Real>
void slide_cells(const Workspace& work, const RingFields<Real>& in, const BasicFields<Real>& out,
                 double dt) {
  const MeshGeometry& geometry = work.geometry;
  const auto slide = [&](const auto& kernel) {
    simd::for_each_site<double, Kokkos::LaunchBounds<128, 5>>(
        "lodestone::mhd::slide_cells", geometry.lattice, geometry.lattice.places(), kernel);
  };
  const Layout& layout = work.settings.layout;
  is_of_high_order(work)
      ? slide(SlideCells<Real, 2>{geometry.orbit, geometry.metric, layout, in, out, dt})
      : slide(SlideCells<Real, 1>{geometry.orbit, geometry.metric, layout, in, out, dt});
}

template <class Real>
void find_sliding_emfs(const Workspace& work, const RingFields<Real>& in, Values edges, double dt) {
  const MeshGeometry& geometry = work.geometry;
  const auto find = [&](const auto& kernel) {
    simd::for_each_site<double, Kokkos::LaunchBounds<128, 8>>(
        "lodestone::mhd::sliding_emfs", geometry.lattice,
        geometry.places_of(geometry.lattice.places(), {1, 1, 1}), kernel);
  };
  is_of_high_order(work) ? find(SlidingEmfs<Real, 2>{geometry, in, edges, dt})
                         : find(SlidingEmfs<Real, 1>{geometry, in, edges, dt});
}

template void slide_cells(const Workspace&, const RingFields<float>&, const BasicFields<float>&,
                          double);
template void slide_cells(const Workspace&, const RingFields<double>&, const Fields&, double);
template void find_sliding_emfs(const Workspace&, const RingFields<float>&, Values, double);
template void find_sliding_emfs(const Workspace&, const RingFields<double>&, Values, double);

}  // namespace lodestone::mhd::detail
