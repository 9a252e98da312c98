// Parabolic diffusion in steps of its own, which may be far longer than explicit ones.

#include <cmath>

#include "scheme/induction.hpp"
#include "terms/diffusion.hpp"
#include "terms/temperature_range.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

/// The coefficients of RKL2 (Meyer, Balsara and Aslam 2014).
class Legendre {
 public:
  /// The fewest stages that cover this many explicit steps.
  explicit Legendre(double steps)
      : stages_(std::max(2, static_cast<int>(std::ceil((std::sqrt(9 + 16 * steps) - 1) / 2)))) {}

  static double reach(int stages) { return (stages * (stages + 1.0) - 2) / 4; }

  int stages() const { return stages_; }
  /// Each stage's Euler step, as a share of the whole.
  double share() const { return 1 / reach(stages_); }

  // The weights, in stage j, of the changes after that step, two stages before, and the first.
  static double latest(int j) { return j == 1 ? b(1) : (2.0 * j - 1) / j * b(j) / b(j - 1); }
  static double earlier(int j) { return (1.0 - j) / j * b(j) / b(j - 2); }
  static double first(int j) { return (b(j - 1) - 1) * latest(j) / b(1); }

 private:
  static double b(int j) { return j < 2 ? 1.0 / 3 : (j * (j + 1.0) - 2) / (2.0 * j * (j + 1)); }

  int stages_;
};

/// The states that a stage of RKL2 is made from.
struct PastStages {
  Fields start;
  Fields first;
  Fields earlier;
  Fields latest;
};

/// Sets `out` to all of a stage but its Euler step.
void combine_past_stages(const simd::Lattice& lattice, const Range& places, const PastStages& past,
                         int stage, const Fields& out) {
  const Vec3 weights{stage > 1 ? Legendre::first(stage) : 0,
                     stage > 1 ? Legendre::earlier(stage) : 0, Legendre::latest(stage)};
  for_each_site(
      "lodestone::mhd::super_step", lattice, places, KOKKOS_LAMBDA(const Site& site) {
        for (int field = 0; field < out.count(); ++field) {
          const Pack start = site(past.start, field);
          site.set(out, field,
                   start + (weights.x * (site(past.first, field) - start) +
                            weights.y * (site(past.earlier, field) - start) +
                            weights.z * (site(past.latest, field) - start)));
        }
      });
}

class SuperSteps final : public Term<double> {
 public:
  explicit SuperSteps(Workspace& work) : work_(&work), diffusion_(work, true) {
    if (const DiffusionArrays& arrays = diffusion_.arrays(); arrays.temperature) {
      temperatures_.emplace(work, arrays.viscosity || arrays.emfs);
    }
  }

  static bool is_chosen(const Settings& settings) { return settings.diffusion.super_steps; }
  static double bytes(const Settings& settings, const Block& block) {
    return bytes_of_fields(DiffusionOperator::field_count(settings.diffusion, true), block);
  }
  static std::unique_ptr<Term<double>> make(Workspace& work) {
    return std::make_unique<SuperSteps>(work);
  }

  const char* name() const override { return "diffusion"; }
  bool reads_ghosts_first() const override { return true; }
  bool needs_sound_stages() const override { return true; }

  /// The Runge-Kutta stages have no use for the coefficients, so they are found only here.
  double step_rate(const Fields& u, double time, Values each_cell) const override {
    diffusion_.prepare(u, time);
    return diffusion_.step_rate(u, false, each_cell) /
           (2 * Legendre::reach(work_->settings.diffusion.most_stages));
  }

  /// A step that leaves the temperature's range by far, or loses positivity, is taken in halves.
  /// Two stages are no worse than an explicit step.
  bool take_split_step(Fields& u, const SplitStep<double>& step, Tallies& tallies) override {
    prepare_stage(u, step.time);
    const double explicit_steps = step.dt * work_->domain.communicator().reduce(
                                                diffusion_.step_rate(u, false, {}), Reduction::max);
    if (!(explicit_steps < 1e9)) {
      return false;
    }
    if (temperatures_) {
      temperatures_->measure(diffusion_.arrays().temperature);
    }
    const Legendre method(explicit_steps);
    const Fields result = take_stages(u, method, step);
    const bool in_range = !temperatures_ || temperatures_->enforce(result);
    const bool positive = step.positivity.holds(result);
    if (!(in_range && positive) && method.stages() > 2) {
      const auto take_half = [&] {
        return take_split_step(u, {step.registers, step.positivity, step.time, 0.5 * step.dt},
                               tallies);
      };
      return take_half() && take_half();
    }
    u = result;
    return positive || step.positivity.raise_energy(u, 1, tallies);
  }

 private:
  void prepare_stage(const Fields& u, double time) const {
    work_->fill_ghosts(u, time);
    diffusion_.prepare(u, time);
  }

  /// Returns the register that holds the result.
  Fields take_stages(const Fields& start, const Legendre& method, const SplitStep<double>& step) {
    const auto after = [&](int stage) -> const Fields& {
      return stage <= 0 ? start : step.registers.spare(stage == 1 ? 0 : 1 + stage % 3, start);
    };
    const MeshGeometry& geometry = work_->geometry;
    const Block& block = work_->domain.block();
    const Range places{{},
                       block.interior().end + block.margin(1)};  // the cells and all their faces
    for (int stage = 1; stage <= method.stages(); ++stage) {
      const Fields& in = after(stage - 1);
      if (stage > 1) {
        prepare_stage(in, step.time);
      }
      combine_past_stages(geometry.lattice, places,
                          {start, stage > 1 ? after(1) : start, after(stage - 2), in}, stage,
                          after(stage));
      add_euler_step(in, after(stage), Legendre::latest(stage) * method.share() * step.dt,
                     step.time);
    }
    return after(method.stages());
  }

  void add_euler_step(const Fields& in, const Fields& out, double dt, double time) const {
    diffusion_.find_emfs(in);
    diffusion_.add_fluxes(
        Stage<double>{work_->settings.layout.has_energy(), in, in, out, 1, dt, time});
    if (const Values emfs = diffusion_.arrays().emfs) {
      work_->boundaries.join_edges(emfs, time);
      work_->levels.match_edges(emfs);
      transport_field(work_->geometry, stage_in_place(work_->settings.layout, out, dt), emfs);
    }
    work_->boundaries.axis().set_faces(out);
  }

  Workspace* work_;
  DiffusionOperator diffusion_;
  std::optional<TemperatureRange> temperatures_;
};

}  // namespace

/// There is none in 32 bits, which the settings refuse.
TermKind super_steps_term() {
  return {SuperSteps::is_chosen, SuperSteps::bytes, SuperSteps::make, nullptr};
}

}  // namespace lodestone::mhd::detail
