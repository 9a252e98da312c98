#include "updater.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

int slab_axis(const Block& block) { return block.active(2) ? 2 : 1; }

/// Each cut repeats some fluxes, so only blocks whose memory matters are cut.
Range first_slab(const Block& block) {
  constexpr std::int64_t large = 1 << 22;
  const int slabs = block.interior().size() > large ? 4 : 1;
  const int axis = slab_axis(block);
  return block.interior().with(axis, 0, (block.cells[axis] + slabs - 1) / slabs);
}

Range emf_range(const Block& block, const Range& cells) {
  const Range used{cells.begin - block.margin(1), cells.end + block.margin(2)};
  const Range stored = block.allocated();
  return takes_whole_rows(cells, block) ? used.with(0, stored.begin.x, stored.end.x) : used;
}

Range thermal_range(const Block& block, const Range& cells) { return cells.grown(block.margin(3)); }

int thermal_count(const Settings& settings) {
  return settings.gas_law().ideal() ? 0 : thermal::count;
}

template <class Real>
void evaluate_gas_law(const GasLaw& gas_law, const BasicFields<Real>& u,
                      const BasicFields<Real>& values) {
  for_each(
      "lodestone::mhd::equation_of_state", values.range(), KOKKOS_LAMBDA(Index at) {
        // A cell that is not physical raises the alarm in the sweep; the module never sees it.
        const Flow<double> flow = flow_at(u, at);
        const double pressure = flow.physical() ? gas_law.pressure(flow) : 1;
        values(thermal::pressure, at) = static_cast<Real>(pressure);
        values(thermal::gamma, at) =
            static_cast<Real>(flow.physical() ? gas_law.stiffness(flow) / pressure : 1);
      });
}

}  // namespace

template <class Real>
Updater<Real>::Updater(const Settings& settings, const Block& block)
    : settings_(&settings),
      gas_law_(settings.gas_law()),
      block_(block),
      emfs_("lodestone::mhd::emfs", emf::count, emf_range(block, first_slab(block))),
      thermal_("lodestone::mhd::thermal", thermal_count(settings),
               thermal_range(block, first_slab(block))),
      alarm_("lodestone::mhd::alarm") {}

template <class Real>
double Updater<Real>::bytes(const Settings& settings, const Block& block) {
  const Range slab = first_slab(block);
  return sizeof(Real) *
         static_cast<double>(emf::count * emf_range(block, slab).size() +
                             thermal_count(settings) * thermal_range(block, slab).size());
}

template <class Real>
void Updater<Real>::update(const Stage<Real>& stage, const Range& cells,
                           const BasicFields<Real>& troubled) const {
  const int axis = slab_axis(block_);
  const int thickness = first_slab(block_).end[axis];
  for (int begin = cells.begin[axis]; begin < cells.end[axis]; begin += thickness) {
    const Range slab = cells.with(axis, begin, std::min(begin + thickness, cells.end[axis]));
    update_tile({stage, block_, slab, settings_->scheme, gas_law_.gamma,
                 settings_->source_terms(block_, stage.time),
                 emfs_.reshaped(emf_range(block_, slab)),
                 thermal_.reshaped(thermal_range(block_, slab)), troubled, alarm_.data()});
  }
}

template <class Real>
void Updater<Real>::update_tile(const Tile<Real>& tile) const {
  const auto [reconstruction, riemann] = tile.scheme;
  if (!gas_law_.ideal()) {
    evaluate_gas_law(gas_law_, tile.stage.in, tile.thermal);
    sweep_any_gas(tile);
  } else if (riemann != Riemann::hlld || reconstruction == Reconstruction::ppm ||
             tile.troubled.count() > 0) {
    sweep_any_scheme(tile);
  } else if (reconstruction == Reconstruction::plm) {
    sweep_plm(tile);
  } else {
    sweep_wenoz(tile);
  }
  transport_field(tile);
}

template class Updater<float>;
template class Updater<double>;

}  // namespace lodestone::mhd::detail
