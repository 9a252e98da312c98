#include <fmt/format.h>

#include <lodestone/aero.hpp>

#include "air.hpp"
#include "bench.hpp"
#include "flow/flow_solver.hpp"
#include "flow/gas_kernels.hpp"
#include "perfect_gas.hpp"

namespace bench {
namespace {

namespace flow = lodestone::aero::detail;

/// Stands in for a DeviceRef, so that the compiler sees which gas is called.
template <class Model>
struct Inlined {
  const Model* model;
  KOKKOS_FUNCTION const Model* operator->() const { return model; }
};

/// The sphere-cone in three dimensions, with about as many cells as a cube of that edge.
lodestone::Input sphere_cone(const Options& options, const std::string& gas, int mach) {
  lodestone::Input input = endless_run(
      options, {"output.enabled=false", "aero.gas=" + gas, fmt::format("stream.mach={}", mach)});
  const int n = options.cells_or(32, 160);
  const lodestone::Index copies = options.copies(2);
  input.add_defaults(fmt::format("mesh.cells = [{}, {}, {}]\nimplicit.tolerance = 0",
                                 std::max(8 * n / 5, 2) * copies.x,
                                 std::max(4 * n / 5, 4) * copies.y, std::max(4 * n / 5, 2)));
  return input;
}

/// Times the kernels that call the gas, as the solver runs them and with the same gas inlined.
template <class Model, int Species>
void compare_with_inlined(const Options& options, const lodestone::Input& input,
                          const flow::Stepper& stepper, double step_seconds, Report& report) {
  using F = flow::Fixed<Species, false>;
  const flow::Work& work = stepper.work();
  const Model model(input.section("gas"));
  const lodestone::DevicePtr<Model> exact = lodestone::copy_for_device(model);
  const lodestone::DevicePtr<lodestone::aero::Gas> any = lodestone::copy_for_device(model);
  const Inlined<Model> inlined{exact.device().operator->()};
  const auto seconds = [&](const std::function<void()>& call) {
    return 1 / median(sample_rates(options, call));
  };
  const double at_run_time = seconds([&] { stepper.kernels().call_gas(work, any.device()); });
  const double when_inlined = seconds([&] {
    flow::find_primitives<F>(work, inlined);
    if (work.chemistry.count() > 0) {
      flow::find_reactions<F>(work, inlined);
    }
  });
  report.add("gas_share", at_run_time / step_seconds);
  report.add("gas_time_over_inlined", at_run_time / when_inlined);
  report.add("step_time_over_inlined", step_seconds / (step_seconds - at_run_time + when_inlined));
}

template <class Model, int Species>
Report time_flow(const Options& options, const std::string& gas, int mach) {
  const lodestone::Input input = sphere_cone(options, gas, mach);
  flow::FlowSolver* solver = nullptr;
  TimedRun run(options, input, [&](const lodestone::Input& keys) {
    auto made = std::make_unique<flow::FlowSolver>(keys, lodestone::aero::builtin_modules());
    solver = made.get();
    return made;
  });
  Report report;
  const double step_seconds = run.measure(options, report);
  const double n = solver->settings().layout.unknowns();
  const double sweeps = solver->settings().implicit.sweeps;
  // Factoring reads three blocks and writes two. A solve reads three, and passes its values twice
  // each way.
  const double line_bytes = sizeof(double) * (5 * n * n + sweeps * (3 * n * n + 4 * n));
  // The faces' six blocks of 32 bits are written and read, and four are read in each later sweep.
  report.add("least_traffic_per_cell_step", line_bytes + n * n * (48 + 24 + 16 * (sweeps - 1)));
  auto times = seconds_by_label(Labels::regions, "lodestone::aero::",
                                [&] { seconds_for(options, 1, [&] { run.step(); }); });
  double total = 0;
  for (const auto& entry : times) {
    total += entry.second;
  }
  report.add("residual_and_jacobian_share", (times["residual"] + times["jacobian"]) / total);
  for (const std::string part : {"line_solve", "line_coupling", "update"}) {
    report.add(part + "_share", times[part] / total);
  }
  report.add("line_solve_bytes_per_second",
             line_bytes * run.domain().mesh().cell_count() / times["line_solve"]);
  if (solver->settings().layout.unknowns() == Species + 4) {
    compare_with_inlined<Model, Species>(options, input, solver->stepper(), step_seconds, report);
  }
  return report;
}

}  // namespace

Report aero(const Options& options) { return time_flow<flow::PerfectGas, 1>(options, "perfect", 6); }
Report aero_air(const Options& options) { return time_flow<flow::Air, 5>(options, "air5", 9); }

}  // namespace bench
