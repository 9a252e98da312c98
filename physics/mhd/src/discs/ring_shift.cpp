#include "discs/ring_shift.hpp"

#include "scheme/induction.hpp"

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

/// One thread marches along this many places of its rings, so that it works out each face once.
constexpr int run_length = on_gpu ? 16 : 8;

/// The places of a site's rings that one thread takes. The site counts such runs along `axis`.
struct RingRun {
  Index first;
  int length;

  LODESTONE_INLINE RingRun(const Site& site, int axis, Index end)
      : first(site.at() + along(axis, (run_length - 1) * part_along(axis, site.at()))),
        length(simd::min(+run_length, part_along(axis, end) - part_along(axis, first))) {}

  static Range all_of(const Range& places, int axis) {
    return places.with(axis, 0, static_cast<int>(divide_up(places.end[axis], run_length)));
  }
};

/// Moves a window of cells along a ring. `read(offset)` loads a cell and `prepare` converts it,
/// `cross(cell)` gives what leaves `cell(0)`, and `set(n, cell, entering, leaving)` takes the
/// result for place n of the run. One loop does it all, so that no place has arithmetic of its own.
template <int Radius, class Real, class Read, class Prepare, class Cross, class Set>
LODESTONE_INLINE void march(const RingFields<Real>& ring, const RingRun& run, int whole,
                            const Read& read, const Prepare& prepare, const Cross& cross,
                            const Set& set) {
  auto cursor = ring.find(run.first, -whole - 1 - Radius);
  auto next = read(ring.advance(cursor));
  std::array<decltype(prepare(next)), 2 * Radius + 1> window{};
  const auto cell = [&](int n) -> const auto& { return window[Radius + n]; };
  decltype(cross(cell)) leaving{};
  LODESTONE_NO_UNROLL
  for (int n = -1 - 2 * Radius; n < run.length; ++n) {
    each_from<0, 2 * Radius>([&](int k) { window[k] = window[k + 1]; });
    window[2 * Radius] = prepare(next);
    if (n + 1 < run.length) {
      next = read(ring.advance(cursor));
    }
    if (n >= -1) {
      const auto entering = leaving;
      leaving = cross(cell);
      if (n >= 0) {
        set(n, cell(0), entering, leaving);
      }
    }
  }
}

/// Momentum and scalars ride on the mass that slides. Limited apart from it, momentum would slip
/// against it, and gas that circles a planet would feel a false torque. With a reach of 1, the
/// amount per mass stays within that of the neighbours.
template <int Reach, class Cell, class PerMass>
LODESTONE_INLINE Pack carried(const Cell& cell, Pack mass, const PerMass& per_mass) {
  return cell(0).density() *
         upper_part<Reach>([&](int n) { return per_mass(cell(n)); }, mass * cell(0).volume);
}

/// The lanes of one run that share a whole shift, and where their results go.
template <class Real>
struct SlidLanes {
  const Site& site;
  const RingRun& run;
  const Shift& shift;
  int whole;
  const BasicFields<Real>& out;
  std::int64_t step;

  LODESTONE_INLINE void store(int field, int place, Pack value) const {
    Real* address = out.data(field) + (out.offset(run.first) + place * step);
    const bool is_all = on_gpu || shift.least == shift.most;
    site.lanes().store(
        address,
        is_all ? value : (shift.whole == static_cast<double>(whole) ? value : simd::load(address)));
  }
};

/// The limiter sees the gas from its ring, where no orbital energy dwarfs the heat.
template <class Real, int Radius, bool HasEnergy>
struct SlideGas {
  static constexpr int teams = Radius > 1 ? 3 : (HasEnergy ? 4 : 6);  ///< on a GPU's multiprocessor
  static constexpr int count = HasEnergy ? +gas_fields : +state::energy;

  struct Cell {
    GasValues<Pack> stored;
    Pack volume;
    Triple<Pack> velocity;
    Pack kinetic;  ///< per mass
    Pack rest;     ///< of the energy

    LODESTONE_INLINE Pack density() const { return stored[state::density]; }
  };

  LODESTONE_INLINE static Cell prepare(const GasValues<Pack>& stored, const GasValues<Pack>& seen) {
    const Pack volume = simd::reciprocal(stored[state::density]);
    const Triple<Pack> velocity = volume * Triple<Pack>{seen[1], seen[2], seen[3]};
    const Pack kinetic = 0.5 * square_norm(velocity);
    return {stored, volume, velocity, kinetic,
            seen[state::energy] - stored[state::density] * kinetic};
  }

  /// Only the kinetic part of the energy rides on the mass, so that an even pressure stays even.
  template <class Window>
  LODESTONE_INLINE static GasValues<Pack> cross(const Window& cell, Pack share) {
    const Pack mass = upper_part<Radius>([&](int n) { return cell(n).density(); }, share);
    GasValues<Pack> leaving{mass};
    each_axis([&](auto axis) {
      leaving[state::momentum + axis] =
          carried<Radius>(cell, mass, [&](const Cell& one) { return one.velocity[axis]; });
    });
    if constexpr (HasEnergy) {
      leaving[state::energy] =
          carried<Radius>(cell, mass, [](const Cell& one) { return one.kinetic; }) +
          upper_part<Radius>([&](int n) { return cell(n).rest; }, share);
    }
    return leaving;
  }

  LODESTONE_INLINE void operator()(const RingFields<Real>& in, const SlidLanes<Real>& lanes,
                                   const OrbitalSpeed& orbit, Pack speed) const {
    const auto read = [&](std::int64_t offset) {
      GasValues<Pack> stored{};
      each_from<0, count>([&](int field) { stored[field] = in(field, offset); });
      return stored;
    };
    const auto set = [&](int place, const Cell& cell, const GasValues<Pack>& entering,
                         const GasValues<Pack>& leaving) {
      GasValues<Pack> gain{};
      each_from<0, count>([&](int field) { gain[field] = entering[field] - leaving[field]; });
      gain = orbit.boosted(gain, speed);
      each_from<0, count>(
          [&](int field) { lanes.store(field, place, cell.stored[field] + gain[field]); });
    };
    march<Radius>(
        in, lanes.run, lanes.whole, read,
        [&](const GasValues<Pack>& stored) {
          return prepare(stored, orbit.boosted(stored, -speed));
        },
        [&](const auto& cell) { return cross(cell, lanes.shift.share); }, set);
  }
};

/// One field: the density itself, or a scalar that rides on it.
template <class Real, int Radius>
struct SlideAmount {
  static constexpr int teams = 6;

  struct Cell {
    Pack mass;
    Pack amount;
    Pack volume;

    LODESTONE_INLINE Pack density() const { return mass; }
  };

  int field;

  LODESTONE_INLINE void operator()(const RingFields<Real>& in, const SlidLanes<Real>& lanes,
                                   const OrbitalSpeed& /*orbit*/, Pack /*speed*/) const {
    const auto cross = [&](const auto& cell) {
      const Pack mass = upper_part<Radius>([&](int n) { return cell(n).mass; }, lanes.shift.share);
      return field == state::density
                 ? mass
                 : carried<1>(cell, mass, [](const Cell& one) { return one.amount * one.volume; });
    };
    march<Radius>(
        in, lanes.run, lanes.whole,
        [&](std::int64_t offset) {
          return Cell{in(state::density, offset), in(field, offset), Pack{}};
        },
        [](const Cell& cell) { return Cell{cell.mass, cell.amount, simd::reciprocal(cell.mass)}; },
        cross,
        [&](int place, const Cell& cell, Pack entering, Pack leaving) {
          lanes.store(field, place, cell.amount + (entering - leaving));
        });
  }
};

template <class Real, class Slide>
struct SlideRuns {
  OrbitalSpeed orbit;
  Metric metric;
  Index end;
  RingFields<Real> in;
  BasicFields<Real> out;
  double dt;
  Slide slide;

  LODESTONE_INLINE void operator()(const Site& site) const {
    const RingRun run(site, in.axis, end);
    const Pack speed = orbit.in_cell<Pack>(run.first);
    const Pack per_length = in.axis == 1 ? metric.per_length<Pack>(1, run.first)
                                         : metric.per_length<Pack>(2, run.first);
    const Shift shift(site, dt * speed * per_length);
    for (int whole = shift.least; whole <= shift.most; ++whole) {
      slide(in, SlidLanes<Real>{site, run, shift, whole, out, out.stride(in.axis)}, orbit, speed);
    }
  }
};

template <class Real, int Radius>
struct SlidingEmfs {
  MeshGeometry geometry;
  RingFields<Real> in;
  int faces;  ///< the position of the field
  Fields edges;
  double dt;

  /// The sum of a field over the `whole` faces that slide through the edge at `at`, in their order.
  LODESTONE_INLINE static Pack swept_whole(const RingFields<Real>& ring, int field, Index at,
                                           int whole) {
    auto cursor = ring.find(at, simd::min(-whole, 0));
    Pack sum{};
    for (int n = 0; n < (whole < 0 ? -whole : whole); ++n) {
      sum += ring(field, ring.advance(cursor));
    }
    return whole < 0 ? -sum : sum;
  }

  /// The edges that join the faces across `Normal` of the cells in a ring. A GPU needs both axes
  /// as constants, or it looks up the geometry through slow memory.
  template <int Normal, int Azimuth>
  LODESTONE_INLINE void set_edges(const Site& site) const {
    constexpr int component = 3 - Normal - Azimuth;
    const Range places = geometry.lattice.places(edge(component));
    const Site own = site.part_in(places);
    if (!own) {
      return;
    }
    const Metric& metric = geometry.metric;
    const RingFields<Real> ring{in.values, Azimuth, in.period};
    const RingRun run(site, Azimuth, places.end);
    const Index at = run.first;
    const bool is_face = geometry.lattice.active(Normal);
    const Pack speed =
        is_face ? geometry.orbit.on_face<Pack>(Normal, at) : geometry.orbit.in_cell<Pack>(at);
    const Shift shift(
        own,
        dt * speed * metric.per_length<Pack>(Azimuth, at, is_face ? face(Normal) : Place::cell));
    const Pack length = metric.length<Pack>(component, at, edge(component));
    const double sign = Normal == (Azimuth + 1) % 3 ? -1 : 1;
    const Pack factor =
        length != 0 ? sign * metric.area<Pack>(Normal, at) * simd::reciprocal(length) : Pack{};
    for (int whole = shift.least; whole <= shift.most; ++whole) {
      const SlidLanes<double> lanes{own, run, shift, whole, edges, edges.stride(Azimuth)};
      march<Radius>(
          ring, run, whole + 1, [&](std::int64_t offset) { return ring(faces + Normal, offset); },
          [](Pack field) { return field; },
          [&](const auto& cell) { return upper_part<Radius>(cell, shift.share); },
          [&](int place, Pack /*field*/, Pack /*entering*/, Pack part) {
            lanes.store(
                component, place,
                factor *
                    (swept_whole(ring, faces + Normal, at + along(Azimuth, place), whole) + part));
          });
    }
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    if (in.axis == 1) {
      set_edges<0, 1>(site);
      set_edges<2, 1>(site);
    } else {
      set_edges<0, 2>(site);
      set_edges<1, 2>(site);
    }
  }
};

/// The edges along `Azimuth` have no field.
template <class Real, int Azimuth>
struct SlideFaces {
  MeshGeometry geometry;
  Stage<Real> stage;
  Values edges;

  LODESTONE_INLINE void operator()(const simd::BasicSite<Real>& site) const {
    const auto faces = site.vector(stage.in, stage.face_field());
    const auto stored = values_round(site, edges, geometry.lattice);
    transport_field(site, geometry, stage, {faces, faces}, geometry.lattice.places().end,
                    [&](int component, Index step) {
                      return component == Azimuth ? simd::PackOf<Real>{} : stored(component, step);
                    });
  }
};

/// Calls `visit` with the radius of the slides' stencil as a constant.
template <class Visit>
void with_radius(const Workspace& work, const Visit& visit) {
  work.settings.scheme.reconstruction == Reconstruction::plm
      ? visit(std::integral_constant<int, 1>{})
      : visit(std::integral_constant<int, 2>{});
}

template <class Real, class Slide>
void slide_runs(const MeshGeometry& geometry, const RingFields<Real>& in,
                const BasicFields<Real>& out, double dt, const Slide& slide) {
  const Range cells = geometry.lattice.places();
  simd::for_each_site<double, Kokkos::LaunchBounds<128, Slide::teams>>(
      "lodestone::mhd::slide_cells", geometry.lattice, RingRun::all_of(cells, in.axis),
      SlideRuns<Real, Slide>{geometry.orbit, geometry.metric, cells.end, in, out, dt, slide});
}

}  // namespace

template <class Real>
void slide_cells(const Workspace& work, const RingFields<Real>& in, const BasicFields<Real>& out,
                 double dt) {
  const Layout& layout = work.settings.layout;
  with_radius(work, [&](auto constant) {
    constexpr int radius = decltype(constant)::value;
    if (out.count() == 1) {
      slide_runs(work.geometry, in, out, dt, SlideAmount<Real, radius>{state::density});
      return;
    }
    layout.has_energy() ? slide_runs(work.geometry, in, out, dt, SlideGas<Real, radius, true>{})
                        : slide_runs(work.geometry, in, out, dt, SlideGas<Real, radius, false>{});
    for (int field = layout.first_scalar(); field < layout.count(); ++field) {
      slide_runs(work.geometry, in, out, dt, SlideAmount<Real, radius>{field});
    }
  });
}

template <class Real>
void find_sliding_emfs(const Workspace& work, const RingFields<Real>& in, Values edges, double dt) {
  const MeshGeometry& geometry = work.geometry;
  const Fields out(edges[0], 3, work.domain.block().allocated());
  with_radius(work, [&](auto constant) {
    simd::for_each_site<double, Kokkos::LaunchBounds<128, 8>>(
        "lodestone::mhd::sliding_emfs", geometry.lattice,
        RingRun::all_of(geometry.places_of(geometry.lattice.places(), {1, 1, 1}), in.axis),
        SlidingEmfs<Real, decltype(constant)::value>{geometry, in,
                                                     work.settings.layout.face_field(), out, dt});
  });
}

template <class Real>
void slide_faces(const Workspace& work, const BasicFields<Real>& in, const BasicFields<Real>& out,
                 Values edges) {
  const MeshGeometry& geometry = work.geometry;
  const Stage<Real> stage{work.settings.layout.has_energy(), in, in, out, 1, 1, 0};
  const auto slide = [&geometry](const auto& kernel) {
    simd::for_each_site<Real, Kokkos::LaunchBounds<128, 8>>(
        "lodestone::mhd::slide_faces", geometry.lattice,
        geometry.places_of(geometry.lattice.places(), {1, 1, 1}), kernel);
  };
  geometry.orbit.azimuth() == 1 ? slide(SlideFaces<Real, 1>{geometry, stage, edges})
                                : slide(SlideFaces<Real, 2>{geometry, stage, edges});
}

template void slide_faces(const Workspace&, const BasicFields<float>&, const BasicFields<float>&,
                          Values);
template void slide_faces(const Workspace&, const Fields&, const Fields&, Values);
template void slide_cells(const Workspace&, const RingFields<float>&, const BasicFields<float>&,
                          double);
template void slide_cells(const Workspace&, const RingFields<double>&, const Fields&, double);
template void find_sliding_emfs(const Workspace&, const RingFields<float>&, Values, double);
template void find_sliding_emfs(const Workspace&, const RingFields<double>&, Values, double);

}  // namespace lodestone::mhd::detail
