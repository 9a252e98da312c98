#include "scheme/ideal_flow.hpp"

#include "scheme/induction.hpp"
#include "scheme/level_fluxes.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Whether the electric field passes through memory, to be changed on its way.
bool keeps_edges(const Settings& settings) {
  return settings.layout.magnetic &&
         (settings.scheme.uct_hlld || settings.has_seams() || settings.sets_wall_edges());
}

/// The planes that one sweep takes. The weights of upwind edges cover only so many, but each cut
/// repeats some fluxes, so only blocks whose memory matters are cut.
int slab_thickness(const Settings& settings, const Block& block) {
  constexpr std::int64_t large = 1 << 22;
  const bool cut = settings.scheme.uct_hlld && block.interior().size() > large;
  return static_cast<int>(divide_up(block.cells.z, cut ? 2 : 1));
}

Range faces_with_weights(const Block& block, const Range& cells) {
  return cells.grown(block.margin(3));
}

Range first_faces_with_weights(const Settings& settings, const Block& block) {
  return faces_with_weights(block, block.interior().with(2, 0, slab_thickness(settings, block)));
}

int weight_fields(const Settings& settings) {
  return settings.scheme.uct_hlld ? 3 * uct::count : 0;
}

/// All ranks make the same choice, since each kernel rounds in its own way.
template <class Real>
void sweep_by_best_kernel(const Workspace& work, const Stage<Real>& stage,
                          const SweepTask<Real>& task) {
  if constexpr (!simd::is_narrow<Real>) {
    if (work.sweeps_plane_terms(stage)) {
      sweep_plane(task, work.plane_terms);
      return;
    }
    if (sweep_special(task)) {
      return;
    }
  }
  if (!sweep_tuned(task)) {
    sweep_any(task);
  }
}

}  // namespace

template <class Real>
IdealFlow<Real>::IdealFlow(Workspace& work)
    : work_(&work),
      uct_weights_("lodestone::mhd::uct_weights", weight_fields(work.settings),
                   first_faces_with_weights(work.settings, work.domain.block())) {
  if (keeps_edges(work.settings)) {
    work.arrays.edge_emfs = work.allocate("lodestone::mhd::edge_emfs", 3);
    work.arrays.surface_edges = {};
  }
  if (work.settings.sets_wall_edges()) {
    wall_edges_.emplace(work);
  }
}

template <class Real>
double IdealFlow<Real>::bytes(const Settings& settings, const Block& block) {
  return sizeof(double) *
         static_cast<double>((keeps_edges(settings) ? 3 : 0) * block.allocated().size() +
                             weight_fields(settings) *
                                 first_faces_with_weights(settings, block).size());
}

template <class Real>
void IdealFlow<Real>::sweep(const Stage<Real>& stage, const Range& cells) const {
  const Block& block = work_->domain.block();
  const int thickness = slab_thickness(work_->settings, block);
  for (int z = cells.begin.z; z < cells.end.z; z += thickness) {
    const Range slab = cells.with(2, z, std::min(z + thickness, cells.end.z));
    const SweepTask<Real> task{with_pointers(stage),
                               slab,
                               work_->settings.scheme,
                               work_->geometry,
                               work_->gas,
                               work_->arrays,
                               uct_weights_.reshaped(faces_with_weights(block, slab)),
                               work_->alarm.data()};
    sweep_by_best_kernel(*work_, stage, task);
    if (task.scheme.uct_hlld) {
      find_upwind_emfs(task);
    }
  }
}

template <class Real>
void IdealFlow<Real>::finish(const Stage<Real>& stage) const {
  work_->boundaries.shear().match_gas_fluxes(stage, work_->arrays.mass_fluxes.x);
  if (const Values edges = work_->arrays.edge_emfs) {
    if (wall_edges_) {
      wall_edges_->set(stage, edges);
    }
    work_->boundaries.join_edges(edges, stage.time);
    work_->levels.match_edges(edges);
    transport_field(work_->geometry, stage, edges);
  }
  correct_field(*work_, stage);
  if (stage.strong_field) {
    record_poynting_flux(*work_, stage);
  }
  correct_gas(*work_, stage);
}

template class IdealFlow<float>;
template class IdealFlow<double>;

}  // namespace lodestone::mhd::detail
