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
  LODESTONE_INLINE static FaceValues<Pack> parts(const Row& row, FaceValues<Pack> shares) {
    return {upper_part<Radius>([&](int n) { return row[source - 1 + n]; }, shares.lower),
            upper_part<Radius>([&](int n) { return row[source + n]; }, shares.upper)};
  }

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
    const Row density = row_of(state::density);
    const FaceValues<Pack> mass = parts(density, {shift.share, shift.share});
    store(state::density, density[source] + (mass.lower - mass.upper));
    if (out.count() > 1) {
      slide_gas(row_of, store, density, mass, shift.share, speed);
      slide_scalars(row_of, store, density, mass);
    }
  }

  /// The limiter sees the gas from its ring, where no orbital energy dwarfs the heat.
  template <class RowOf, class Store>
  LODESTONE_INLINE void slide_gas(const RowOf& row_of, const Store& store, const Row& density,
                                  FaceValues<Pack> mass, Pack share, Pack speed) const {
    const bool has_heat = layout.isothermal == 0;
    std::array<Row, gas_fields> rows{density, row_of(1), row_of(2), row_of(3),
                                     has_heat ? row_of(state::energy) : Row{}};
    GasValues<Pack> before;
    each_from<0, length>([&](int n) {
      const GasValues<Pack> gas{rows[0][n], rows[1][n], rows[2][n], rows[3][n], rows[4][n]};
      const GasValues<Pack> seen = orbit.boosted(gas, -speed);
      each_from<1, gas_fields>([&](int field) { rows[field][n] = seen[field]; });
      before = n == source ? gas : before;
    });
    GasValues<Pack> gain{mass.lower - mass.upper};
    each_from<1, gas_fields>([&](int field) {
      if (field != state::energy || has_heat) {
        const FaceValues<Pack> moved = parts(rows[field], {share, share});
        gain[field] = moved.lower - moved.upper;
      }
    });
    gain = orbit.boosted(gain, speed);
    each_from<1, gas_fields>([&](int field) { store(field, before[field] + gain[field]); });
  }

  /// A scalar rides on the mass, which keeps its concentration within that of its neighbours.
  template <class RowOf, class Store>
  LODESTONE_INLINE void slide_scalars(const RowOf& row_of, const Store& store, const Row& density,
                                      FaceValues<Pack> mass) const {
    for (int field = layout.first_scalar(); field < layout.count(); ++field) {
      const Row amounts = row_of(field);
      const auto carried = [&](int cell, Pack moved) {
        const auto concentration = [&](int n) { return amounts[cell + n] / density[cell + n]; };
        return density[cell] * upper_part<1>(concentration, moved / density[cell]);
      };
      store(field,
            amounts[source] + (carried(source - 1, mass.lower) - carried(source, mass.upper)));
    }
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
