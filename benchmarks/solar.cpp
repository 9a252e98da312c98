#include <fmt/format.h>

#include <lodestone/solar.hpp>
#include <map>

#include "bench.hpp"

namespace bench {
namespace {

/// Wall time in each of the solver's profiling regions, less that of the regions inside it.
class RoutineTimes {
 public:
  static std::map<std::string, double> of(const std::function<void()>& work) {
    namespace tools = Kokkos::Tools::Experimental;
    RoutineTimes times;
    current = &times;
    const auto before = tools::get_callbacks();
    tools::set_push_region_callback([](const char* name) { current->enter(name); });
    tools::set_pop_region_callback([] { current->leave(); });
    work();
    tools::set_callbacks(before);
    current = nullptr;
    return times.seconds_;
  }

 private:
  void charge() {
    Kokkos::fence();
    seconds_[open_.back()] += timer_.seconds();
    timer_.reset();
  }

  void enter(const std::string& name) {
    const std::string prefix = "lodestone::solar::";
    charge();
    open_.push_back(name.starts_with(prefix) ? name.substr(prefix.size()) : open_.back());
  }

  void leave() {
    charge();
    open_.pop_back();
  }

  static inline RoutineTimes* current = nullptr;
  std::vector<std::string> open_{"other"};
  std::map<std::string, double> seconds_;
  Kokkos::Timer timer_;
};

/// A box as deep as MURaM's sample, with its cells: half as wide again as they are high.
lodestone::Input granulation(const Options& options, const std::string& opacity) {
  lodestone::Input input =
      endless_run(options, {"output.enabled=false", "radiation.opacity=" + opacity});
  if (!input.section("problem").has("name")) {
    input.add_defaults(
        fmt::format("mesh.cells = [{0}, {0}, {0}]\nmesh.upper = [4.608e8, 4.608e8, "
                    "3.072e8]\nbottom.pressure = 3e7",
                    options.cells_or(64, 288)));
  }
  return input;
}

Report time_steps(const Options& options, const std::string& opacity) {
  TimedRun run(granulation(options, opacity), lodestone::solar::solver());
  Report report;
  run.measure(options, report);
  const auto times = RoutineTimes::of([&] { seconds_for(3, [&] { run.step(); }); });
  double total = 0;
  for (const auto& entry : times) {
    total += entry.second;
  }
  for (const auto& [routine, seconds] : times) {
    report.add(routine + "_share", seconds / total);
  }
  return report;
}

}  // namespace

Report solar(const Options& options) { return time_steps(options, "grey"); }
Report solar_four_bin(const Options& options) { return time_steps(options, "four_bin"); }

}  // namespace bench
