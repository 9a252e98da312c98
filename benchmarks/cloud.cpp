// The cloud model's step in a field of mature storms, split by module.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lodestone/cloud.hpp>

#include "bench.hpp"
#include "scratch.hpp"

namespace bench {
namespace {

using lodestone::Index;

constexpr int storm_spacing = 64;  ///< cells of 1 km

lodestone::Input storm_input(const Options& options, const std::string& scheme, Index cells,
                             std::vector<std::string> settings) {
  settings.push_back("microphysics.scheme=" + scheme);
  lodestone::Input input = endless_run(options, settings);
  input.add_defaults(fmt::format(
      "mesh = {{ cells = [{0}, {1}, 41], upper = [{0}e3, {1}e3, 20.5e3] }}", cells.x, cells.y));
  return input;
}

/// Turns the slab about its middle into round storms, each of its own size. The winds stay.
void revolve(const lodestone::Domain& slab, const lodestone::Domain& domain) {
  const lodestone::Fields from = slab.state();
  const lodestone::Fields to = domain.state();
  const lodestone::Block block = domain.block();
  const int half = slab.block().cells.x / 2;
  for (int field = 0; field < to.count(); ++field) {
    if (domain.saved()[field].place != lodestone::Place::cell) {
      continue;
    }
    lodestone::for_each(
        "bench::revolve", block.interior(), KOKKOS_LAMBDA(Index at) {
          const Index cell = block.offset + at;
          const int storm = cell.x / (2 * half) + 7 * (cell.y / (2 * half));
          const double x = cell.x % (2 * half) - half + 0.5;
          const double y = cell.y % (2 * half) - half + 0.5;
          const double radius =
              std::fmin((1.1 + 0.1 * std::sin(storm)) * std::sqrt(x * x + y * y), half - 1.0);
          const int inner = static_cast<int>(radius);
          const double share = radius - inner;
          to(field, at) = (1 - share) * from(field, {half + inner, 0, at.z}) +
                          share * from(field, {half + std::min(inner + 1, half - 1), 0, at.z});
        });
  }
}

double bytes_copied = 0;

/// Makes Kokkos report its copies to `bytes_copied` during `work`.
void count_copies(const std::function<void()>& work) {
  namespace tools = Kokkos::Tools::Experimental;
  using Kokkos::Tools::SpaceHandle;
  const auto before = tools::get_callbacks();
  tools::set_begin_deep_copy_callback(
      [](SpaceHandle, const char*, const void*, SpaceHandle, const char*, const void*,
         std::uint64_t bytes) { bytes_copied += static_cast<double>(bytes); });
  bytes_copied = 0;
  work();
  tools::set_callbacks(before);
}

/// One core could not grow the storms in three dimensions, so they grow for 40 minutes in two.
class Storms {
 public:
  Storms(const Options& options, const std::string& scheme)
      : options_(&options),
        scheme_(scheme),
        cells_(options.cells_or(64, 256) * options.copies(2)),
        slab_(slab_input(), lodestone::cloud::solver(),
              {.communicator = MPI_COMM_SELF, .log = nullptr}) {
    slab_.run();
  }

  std::unique_ptr<TimedRun> start(const std::vector<std::string>& settings) {
    auto run = std::make_unique<TimedRun>(
        *options_, storm_input(*options_, scheme_, cells_, settings), lodestone::cloud::solver());
    revolve(slab_.domain(), run->domain());
    run->simulation().state_changed();
    return run;
  }

  /// Cells per second of each part of the step. Every back end times the same few steps.
  Report split(TimedRun& run) const {
    std::map<std::string, std::vector<double>> samples;
    run.step();
    for (int repeat = 0; repeat < options_->repeats; ++repeat) {
      const auto step = [&] {
        samples["step"].push_back(seconds_for(*options_, 1, [&] { run.step(); }));
      };
      for (const auto& [part, seconds] :
           seconds_by_label(Labels::regions, "lodestone::cloud::", step)) {
        samples[part].push_back(seconds);
      }
    }
    samples.erase("other");
    Report report;
    for (const auto& [part, seconds] : samples) {
      report.add(part + "_cells_per_second", run.domain().mesh().cell_count() / median(seconds));
    }
    return report;
  }

  /// Two intervals with and without snapshots of the bins, from just after the first is handed
  /// over.
  Report output_cost(double interval) {
    const Scratch scratch;
    std::vector<std::string> bins;
    for (const lodestone::FieldInfo& field : slab_.domain().saved()) {
      if (field.name.find("_bin_") != std::string::npos) {
        bins.push_back(field.name);
      }
    }
    Report report;
    for (const bool writing : {false, true}) {
      const auto run = start(
          {fmt::format("output.enabled={}", writing),
           fmt::format("output.fields=['{}']", fmt::join(bins, "','")),
           fmt::format("output.interval={}", interval), "output.maps=[]", "output.precision=32",
           "output.relative_error=1e-3", "output.checkpoints=false", "output.history_interval=1e30",
           "output.overwrite=true", "output.directory=" + scratch.path().string()});
      const auto until = [&](double time) {
        return seconds_for(*options_, 1, [&] {
          while (run->time() < time * (1 - 1e-9)) {
            run->step();
          }
        });
      };
      until(interval);
      report.add(writing ? "seconds_with" : "seconds_without", until(3 * interval));
      if (writing) {
        report.add("seconds_to_write_one",
                   seconds_for(*options_, 1, [&] { run->simulation().flush(); }));
      }
    }
    report.add("cost", report.number("seconds_with") / report.number("seconds_without") - 1);
    report.add("file_bytes", static_cast<double>(
                                 std::filesystem::file_size(scratch.path() / "snapshot.00003.h5")));
    MPI_Barrier(options_->ranks.handle());
    return report;
  }

 private:
  lodestone::Input slab_input() const {
    lodestone::Input input =
        storm_input(*options_, scheme_, cells_,
                    {"sounding.winds=calm", "sounding.frame=[0,0,0]", "bubble.warmth=3"});
    const int levels = input.section("mesh").require<Index>("cells").z;
    const int width = std::min(cells_.x, storm_spacing);
    input.set(fmt::format("mesh.cells=[{},1,{}]", width, levels));
    input.set(fmt::format("mesh.upper=[{}e3,1e3,{}]", width,
                          input.section("mesh").require<lodestone::Vec3>("upper").z));
    input.set("time.end=2400");
    input.set("output.enabled=false");
    return input;
  }

  const Options* options_;
  std::string scheme_;
  Index cells_;
  lodestone::Simulation slab_;
};

void time_whole_step(const Options& options, TimedRun& run, Report& report) {
  run.measure(options, report);
  count_copies([&] { run.step(); });
  report.add("bytes_copied_per_step", bytes_copied);
  // Three stages and eight sound steps over 5 fields, and four passes over each species.
  const int species = run.domain().state().count() - 5;
  report.add("least_traffic_per_cell_step", 2.0 * sizeof(double) * (5 * (3 + 8) + 4 * species));
}

}  // namespace

Report cloud(const Options& options) {
  const lodestone::Input given = endless_run(options, {});
  const auto chosen = given.section("microphysics").find<std::string>("scheme");
  const std::vector<std::string> schemes =
      chosen ? std::vector{*chosen} : std::vector<std::string>{"one_moment", "two_moment", "bins"};
  // A processor would take many minutes over this.
  const bool on_gpu = Options{}.cells_or(0, 1) == 1;
  const auto interval = given.section("output").find<double>("interval", lodestone::positive);
  Report report;
  Report parts;
  for (const std::string& scheme : schemes) {
    Storms storms(options, scheme);
    {
      const auto run = storms.start({"output.enabled=false"});
      parts.add(scheme, storms.split(*run));
      if (scheme == schemes.front()) {
        time_whole_step(options, *run, report);
      }
    }
    if (scheme == "one_moment") {
      const auto run = storms.start({"output.enabled=false", "radiation.interval=0",
                                     "radiation.schemes=['shortwave','longwave']"});
      parts.add("radiation", storms.split(*run));
    }
    if (scheme == "bins" && (on_gpu || interval)) {
      parts.add("bin_output", storms.output_cost(interval.value_or(300)));
    }
  }
  report.append(parts);
  return report;
}

}  // namespace bench
