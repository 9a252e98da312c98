// The potentials that depend on time. No atmosphere rests in them, so they are not balanced.

#include "terms/potential_forces.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

template <class Real>
class ChangingGravity final : public Term<Real> {
 public:
  explicit ChangingGravity(Workspace& work)
      : work_(&work),
        rises_{work.geometry.lattice, work.allocate("lodestone::mhd::changing_potential", 1)} {
    for (int axis = 0; axis < 3; ++axis) {
      work.ask_for_work_flux(axis);
    }
  }

  static bool is_chosen(const Settings& settings) { return settings.gravity.count_changing() > 0; }
  static double bytes(const Settings& /*settings*/, const Block& block) {
    return bytes_of_fields(1, block);
  }

  const char* name() const override { return "gravity"; }

  void prepare(const BasicFields<Real>& /*u*/, double time, Tallies& /*tallies*/) override {
    sample_potential(work_->geometry, work_->settings.gravity.external().changing_part().at(time),
                     rises_.potential);
  }

  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    add_potential_forces(*work_, stage, {true, true, true}, rises_);
  }

  double step_rate(const BasicFields<Real>& /*u*/, double /*time*/,
                   Values each_cell) const override {
    return highest_fall_rate(*work_, rises_, each_cell);
  }

 private:
  const Workspace* work_;
  StoredRises rises_;
};

}  // namespace

TermKind changing_gravity_term() { return TermKind::of<ChangingGravity>(); }

}  // namespace lodestone::mhd::detail
