// The electric fields of sources. They are found in the cells, and each edge takes the mean of the
// four round it.

#include "scheme/induction.hpp"
#include "terms/source_list.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

bool has_electric_field(const Source& source) { return source.parts().electric_field; }

template <class Real>
void ask_in_cells(const Workspace& work, const SourceList& sources, const AxisTable& centres,
                  const BasicFields<Real>& u, double time, Values out) {
  const GasLaw gas_law = work.settings.gas_law();
  const Moment now = work.sums.at(time);
  for_each(
      "lodestone::mhd::source_emfs", work.geometry.lattice.places(Place::cell, {1, 1, 1}),
      KOKKOS_LAMBDA(Index at) {
        Vec3 sum;
        if (const Flow<double> flow = gas_law.flow(u, at); flow.physical()) {
          const Cell cell = gas_law.cell(flow, u, at, centres(at), now);
          for (std::size_t n = 0; n < sources.size(); ++n) {
            sum = sum + sources(n)->electric_field(cell);
          }
        }
        for (int axis = 0; axis < 3; ++axis) {
          out[axis][u.offset(at)] = sum[axis];
        }
      });
}

struct MeanOnEdges {
  MeshGeometry geometry;
  ChosenWalls conductors;
  Values cells;
  Values edges;

  LODESTONE_INLINE void operator()(const Site& site) const {
    each_axis([&](auto axis) {
      const std::int64_t down_a = -geometry.lattice.step((axis + 1) % 3);
      const std::int64_t down_b = -geometry.lattice.step((axis + 2) % 3);
      const Pack mean = 0.25 * ((site(cells, axis) + site(cells, axis, down_a + down_b)) +
                                (site(cells, axis, down_a) + site(cells, axis, down_b)));
      site.set(edges, axis, conductors.ground(geometry.metric, site, axis, mean));
    });
  }
};

/// Gives a cell the energy that its field gains, so that its heat stays as it is.
template <class Real>
void add_field_work(const MeshGeometry& geometry, const Stage<Real>& stage, Values edges) {
  const simd::Lattice lattice = geometry.lattice;
  const Metric metric = geometry.metric;
  for_each(
      "lodestone::mhd::source_work", lattice.places(), KOKKOS_LAMBDA(Index at) {
        const Vec3 field = centre_field(stage.in, stage.in.offset(at), Layout{});
        double loss = 0;
        for (int axis = 0; axis < 3; ++axis) {
          for (int side = 0; side < 2; ++side) {
            const Index face = at + along(axis, lattice.active(axis) ? side : 0);
            loss +=
                0.5 * field[axis] *
                curl_on_face<double>(metric, face, axis, [&](int component, int across, int end) {
                  return edges[component][lattice.offset(face) + end * lattice.step(across)];
                });
          }
        }
        stage.out(state::energy, at) -= static_cast<Real>(stage.span() * loss);
      });
}

template <class Real>
class SourceEmfs final : public Term<Real> {
 public:
  explicit SourceEmfs(Workspace& work)
      : work_(&work),
        sources_(list_on_device(work.settings.sources, has_electric_field)),
        centres_(centre_table(work.domain)),
        in_cells_(work.allocate("lodestone::mhd::source_emfs", 3)),
        on_edges_(work.allocate("lodestone::mhd::source_edges", 3)) {}

  static bool is_chosen(const Settings& settings) {
    return settings.layout.magnetic &&
           std::ranges::any_of(settings.sources, [](const auto& source) {
             return has_electric_field(source.host());
           });
  }
  static double bytes(const Settings& /*settings*/, const Block& block) {
    return bytes_of_fields(6, block);
  }

  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    const MeshGeometry& geometry = work_->geometry;
    const Range cells = geometry.lattice.places();
    ask_in_cells(*work_, sources_, centres_, stage.in, stage.time, in_cells_);
    for_each_site("lodestone::mhd::source_edges", geometry.lattice,
                  geometry.places_of(cells, {1, 1, 1}),
                  MeanOnEdges{geometry, work_->arrays.conductors, in_cells_, on_edges_});
    work_->boundaries.join_edges(on_edges_, stage.time);
    work_->levels.match_edges(on_edges_);
    if (stage.has_energy) {
      add_field_work(geometry, stage, on_edges_);
    }
    transport_field(geometry, stage_in_place(work_->settings.layout, stage.out, stage.span()),
                    on_edges_);
  }

 private:
  Workspace* work_;
  SourceList sources_;
  AxisTable centres_;
  Values in_cells_;
  Values on_edges_;
};

}  // namespace

TermKind source_emfs_term() { return TermKind::of<SourceEmfs>(); }

}  // namespace lodestone::mhd::detail
