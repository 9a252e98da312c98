#include "terms/hydrostatic_balance.hpp"

#include "boundaries/walls.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Adds half the rise across `axis`. A potential need not be periodic, so the face where the ends
/// of a periodic axis meet is seen once from each `end`.
void add_half_rises(const Workspace& work, int axis, int end, Values rises) {
  const Settings& settings = work.settings;
  const ExternalPotential external = settings.gravity.external().steady_part();
  const auto table = [&](int seam, int shift) {
    return AxisTable(work.domain, [&](const Mesh& mesh, int own_axis, int index) {
      const bool moves = own_axis == axis;
      const bool wraps = moves && index == 0 && mesh.periodic(axis);
      return source_centre(settings, mesh, own_axis,
                           (wraps ? seam * mesh.cells[axis] : index) + (moves ? shift : 0));
    });
  };
  const AxisTable above = table(end, 0);
  const AxisTable below = table(end, -1);
  const simd::Lattice lattice = work.geometry.lattice;
  for_each(
      "lodestone::mhd::potential", lattice.places(Place::cell, {3, 3, 3}), KOKKOS_LAMBDA(Index at) {
        rises[0][lattice.offset(at)] += 0.5 * (external(above(at)) - external(below(at)));
      });
}

LODESTONE_INLINE Pack logarithmic_mean(Pack a, Pack b) {
  const Pack gap = (a - b) * simd::reciprocal(a + b);
  const Pack u = gap * gap;
  const Pack near = 0.5 * (a + b) * simd::reciprocal(1 + u * (1.0 / 3 + u * (0.2 + u * (1.0 / 7))));
  return simd::any(u > 1e-4) ? (u > 1e-4 ? (a - b) / simd::log(a / b) : near) : near;
}

/// Sets the pressure in each cell, and the drops on its lower faces.
template <class Real>
struct FindDrops {
  Thermodynamics gas;
  BasicFields<Real> u;
  Triple<Values> rises;
  BalancedWeight out;
  Range cells;

  LODESTONE_INLINE void operator()(const Site& site) const {
    const Flow<Pack> own = gas.flow(site, u);
    const Pack pressure = gas.pressure(site, own);
    each_axis([&](auto axis) {
      const Site face = site.part_in({cells.begin + along(axis), cells.end});
      if (out.drops[axis] && face) {
        const std::int64_t down = -out.lattice.step(axis);
        const Flow<Pack> below = gas.flow(site, u, down);
        const Pack pressure_below = gas.pressure(site, below, down);
        const Pack temperature =
            logarithmic_mean(pressure_below * below.volume, pressure * own.volume);
        face.set(out.drops[axis], 0,
                 site(rises[axis], 0) * logarithmic_mean(pressure_below, pressure) *
                     simd::reciprocal(temperature));
      }
    });
    site.set(out.pressure, 0, pressure);
  }
};

/// The pressures below and above the faces across one axis.
struct FindFacePressures {
  std::int64_t step;
  Reconstruction kind;
  Values pressures;
  Values drops;
  Values out;

  /// Of the cell that lies `cells` above the face's own.
  LODESTONE_INLINE Pack pressure(const Site& site, int cells) const {
    return site(pressures, 0, cells * step);
  }

  /// What that pressure gains if gas at rest carries it to the face.
  LODESTONE_INLINE Pack lift(const Site& site, int cells) const {
    Pack sum = 0.5 * site(drops, 0);
    for (int n = 1; n <= (cells < 0 ? -1 - cells : cells); ++n) {
      sum += site(drops, 0, (cells < 0 ? -n : n) * step);
    }
    return cells < 0 ? -sum : sum;
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    BalanceMisfit misfit;
    for (int n = -1; n <= 1; ++n) {
      misfit.add(pressure(site, n - 1), pressure(site, n), site(drops, 0, n * step));
    }
    const FaceValues<Pack> sides = either_side(kind, [&, share = misfit.share()](int cells) {
      return pressure(site, cells) + share * lift(site, cells);
    });
    site.set(out, 0, sides.lower > 0 ? sides.lower : pressure(site, -1));
    site.set(out, 1, sides.upper > 0 ? sides.upper : pressure(site, 0));
  }
};

}  // namespace

HydrostaticBalance::HydrostaticBalance(Workspace& work, Triple<bool> pulls)
    : work_(&work),
      weight_{work.geometry.lattice, work.allocate("lodestone::mhd::pressure", 1), {}} {
  for (int axis = 0; axis < 3; ++axis) {
    if (pulls[axis]) {
      rises_[axis] = work.allocate("lodestone::mhd::rises", 1);
      weight_.drops[axis] = work.allocate("lodestone::mhd::balance", 3);
      work.arrays.face_pressures[axis] = weight_.drops[axis].from(1);
      add_half_rises(work, axis, 0, rises_[axis]);
      add_half_rises(work, axis, 1, rises_[axis]);
    }
  }
  radial_ = weight_.drops.x;
}

void HydrostaticBalance::set_radial(bool balanced) {
  weight_.drops.x = balanced ? radial_ : Values();
  work_->arrays.face_pressures.x = weight_.drops.x ? radial_.from(1) : Values();
}

template <class Real>
void HydrostaticBalance::update(const BasicFields<Real>& u) const {
  const simd::Lattice& lattice = work_->geometry.lattice;
  const Scheme& scheme = work_->settings.scheme;
  const int beside = scheme.uct_hlld ? 3 : 1;  // the edges need the faces beside the block's own
  const auto layers = [&](int axis) { return weight_.drops[axis] ? 3 : beside; };
  const Range cells = lattice.places(Place::cell, {layers(0), layers(1), layers(2)});
  for_each_site("lodestone::mhd::pressure_drops", lattice, cells,
                FindDrops<Real>{work_->gas, u, rises_, weight_, cells});
  for (int axis = 0; axis < 3; ++axis) {
    if (weight_.drops[axis]) {
      const Index margin = beside * stagger(edge(axis));
      for_each_site("lodestone::mhd::face_pressures", lattice, lattice.places(face(axis), margin),
                    FindFacePressures{lattice.step(axis), scheme.reconstruction, weight_.pressure,
                                      weight_.drops[axis], work_->arrays.face_pressures[axis]});
    }
  }
}

template void HydrostaticBalance::update(const BasicFields<float>&) const;
template void HydrostaticBalance::update(const Fields&) const;

}  // namespace lodestone::mhd::detail
