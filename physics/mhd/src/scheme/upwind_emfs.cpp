// The electric field of UCT-HLLD (Mignone and Del Zanna 2021): the Riemann solver's own weights,
// applied to velocities and magnetic fields that are reconstructed from the faces to the edge.

#include "scheme/sweep.hpp"

namespace lodestone::mhd::detail {
namespace {

template <class Real>
struct UpwindEmfs {
  SweepTask<Real> task;

  LODESTONE_INLINE Pack weight(const Site& site, int normal, int field, Index shift) const {
    return simd::load(task.uct_weights.data(uct::count * normal + field) +
                      task.uct_weights.offset(site.at() + shift));
  }

  /// The flux along `Along` of the field along `Other`.
  template <int Along, int Other>
  LODESTONE_INLINE Pack induction(const Site& site, Reconstruction kind,
                                  simd::Mask troubled) const {
    const auto at_edge = [&](const auto& row) {
      const FaceValues<Pack> sides = either_side(kind, row);
      return FaceValues<Pack>{troubled ? row(-1) : sides.lower, troubled ? row(0) : sides.upper};
    };
    const auto mean = [&](int field) {
      return 0.5 * (weight(site, Along, field, {}) + weight(site, Along, field, along(Other, -1)));
    };
    const FaceValues<Pack> speed = at_edge([&](int n) {
      return weight(site, Other, uct::velocity + (Along == (Other + 1) % 3 ? 0 : 1),
                    along(Along, n));
    });
    const FaceValues<Pack> field = at_edge([&](int n) {
      return site(task.stage.in, state::face_field + Other, n * task.stage.in.stride(Along));
    });
    const Pack left = mean(uct::left);
    return (left * speed.lower + mean(uct::left_spread)) * field.lower +
           ((1 - left) * speed.upper - mean(uct::right_spread)) * field.upper;
  }

  template <int Axis>
  LODESTONE_INLINE void set_edge(const Site& site, Reconstruction kind) const {
    constexpr int a = (Axis + 1) % 3;
    constexpr int b = (Axis + 2) % 3;
    const std::int64_t down_a = -task.geometry.lattice.step(a);
    const std::int64_t down_b = -task.geometry.lattice.step(b);
    const Site own = site.part_in(task.geometry.places_of(task.cells, stagger(edge(Axis))));
    if (down_a == 0 || down_b == 0 || !own) {
      return;
    }
    const auto mark = [&](std::int64_t shift) { return site(task.stage.troubled, 0, shift); };
    const simd::Mask troubled =
        task.stage.falls_back() ? mark(0) + mark(down_a) + mark(down_b) + mark(down_a + down_b) > 0
                                : simd::Mask{};
    Pack emf = induction<b, a>(site, kind, troubled) - induction<a, b>(site, kind, troubled);
    if (task.arrays.added_emfs) {
      emf += site(task.arrays.added_emfs, Axis);
    }
    own.set(task.arrays.edge_emfs, Axis,
            task.arrays.conductors.ground(task.geometry.metric, site, Axis, emf));
  }

  LODESTONE_INLINE void operator()(const Site& site) const {
    const auto set_edges = [&](Reconstruction kind) {
      each_axis([&](auto axis) { set_edge<decltype(axis)::value>(site, kind); });
    };
    // PLM gets code without branches, so that a GPU can start all its loads at once.
    if (task.scheme.reconstruction == Reconstruction::plm) {
      set_edges(Reconstruction::plm);
    } else {
      set_edges(task.scheme.reconstruction);
    }
  }
};

}  // namespace

template <class Real>
void find_upwind_emfs(const SweepTask<Real>& task) {
  for_each_site("lodestone::mhd::upwind_emfs", task.geometry.lattice,
                task.geometry.places_of(task.cells, {1, 1, 1}), UpwindEmfs<Real>{task});
}

template void find_upwind_emfs(const SweepTask<float>&);
template void find_upwind_emfs(const SweepTask<double>&);

}  // namespace lodestone::mhd::detail
