#include <CLI/CLI.hpp>
#include <lodestone/core.hpp>

#include "bench.hpp"

namespace {

/// What a benchmark times, which decides the flags that it takes.
enum class Kind : std::uint8_t { kernel, step, study };

struct Entry {
  std::string name;
  bench::Benchmark run;
  Kind kind;
};

bench::Report suite(const bench::Options& options);

const std::vector<Entry> benchmarks{{"stream", bench::stream, Kind::kernel},
                                    {"mhd-plm", bench::mhd_plm, Kind::step},
                                    {"mhd-wenoz", bench::mhd_wenoz, Kind::step},
                                    {"mhd-plm-small", bench::mhd_plm_small, Kind::step},
                                    {"mhd-wenoz-small", bench::mhd_wenoz_small, Kind::step},
                                    {"mhd-plm-32", bench::mhd_plm_32, Kind::step},
                                    {"mhd-wenoz-32", bench::mhd_wenoz_32, Kind::step},
                                    {"mhd-blocks", bench::mhd_blocks, Kind::step},
                                    {"mhd-static", bench::mhd_static, Kind::step},
                                    {"mhd-adaptive", bench::mhd_adaptive, Kind::study},
                                    {"cloud", bench::cloud, Kind::step},
                                    {"solar", bench::solar, Kind::step},
                                    {"solar-four-bin", bench::solar_four_bin, Kind::step},
                                    {"seismic", bench::seismic, Kind::step},
                                    {"aero", bench::aero, Kind::step},
                                    {"aero-air", bench::aero_air, Kind::step},
                                    {"dispatch", bench::dispatch, Kind::kernel},
                                    {"mhd-options", bench::mhd_options, Kind::study},
                                    {"mhd-physics", bench::mhd_physics, Kind::study},
                                    {"mhd-formulas", bench::mhd_formulas, Kind::study},
                                    {"mhd-planet", bench::mhd_planet, Kind::study},
                                    {"mhd-disc", bench::mhd_disc, Kind::study},
                                    {"mhd-dust", bench::mhd_dust, Kind::study},
                                    {"io", bench::io, Kind::study},
                                    {"halo", bench::halo, Kind::study},
                                    {"suite", suite, Kind::kernel}};

bench::Report suite(const bench::Options& options) {
  bench::Report results;
  double bandwidth = 0;
  for (const auto& [name, run, kind] : benchmarks) {
    if (run == suite || (run == bench::halo && options.ranks.size() == 1)) {
      continue;
    }
    std::clog << (options.ranks.rank() == 0 ? "measuring " + name + "\n" : "");
    bench::Report result = run(options);
    if (run == bench::stream) {
      bandwidth = result.number("bytes_per_second");
    } else if (kind == Kind::step) {
      result.add("bandwidth_share", result.number("cell_steps_per_second") *
                                        result.number("least_traffic_per_cell_step") / bandwidth);
    }
    results.add(name, result);
  }
  bench::Report report;
  report.add("benchmarks", results);
  return report;
}

bench::Report run(const Entry& benchmark, const bench::Options& options, bool scaling) {
  if (!options.overrides.empty() && benchmark.kind == Kind::kernel) {
    throw lodestone::InputError("command line: " + benchmark.name +
                                " takes no overrides; remove '" + options.overrides.front() + "'");
  }
  if (scaling && benchmark.kind != Kind::step) {
    throw lodestone::InputError("command line: " + benchmark.name +
                                " takes no --scaling; choose a solver's step, such as mhd-plm");
  }
  bench::Report report;
  report.add("name", benchmark.name);
  report.add("backend", Kokkos::DefaultExecutionSpace::name());
  report.add("concurrency", Kokkos::DefaultExecutionSpace().concurrency());
  report.add("ranks", options.ranks.size());
  report.append(scaling ? bench::scale(benchmark.run, options) : benchmark.run(options));
  report.add("machine", bench::machine());
  return report;
}

/// Returns what the first rank should print.
std::string obey(int argc, char** argv, const lodestone::Communicator& ranks) {
  std::string name;
  std::string scaling;
  bench::Options options;
  options.ranks = ranks;
  std::vector<std::string> names(benchmarks.size());
  std::ranges::transform(benchmarks, names.begin(), &Entry::name);
  bool json = false;
  CLI::App parser("Measures this machine with Lodestone's own kernels.", "lodestone-bench");
  parser.add_option("name", name, "The benchmark")->required()->check(CLI::IsMember(names));
  parser.add_option("overrides", options.overrides,
                    "section.key=value, for the benchmarks that run a simulation");
  parser.add_option("--cells", options.cells, "Cells along each edge of the cube")
      ->check(CLI::Range(2, 4096));
  parser.add_option("--repeats", options.repeats, "Timed repeats")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  parser.add_option("--seconds", options.seconds, "The least time for one repeat")
      ->check(CLI::Range(0.0, 3600.0))
      ->capture_default_str();
  parser
      .add_option("--scaling", scaling,
                  "Repeat on 1, 2, 4, ... ranks, with a growing or a fixed mesh")
      ->check(CLI::IsMember({"weak", "strong"}));
  parser.add_flag("--json", json, "Print one JSON object");
  parser.set_version_flag("--version", "lodestone-bench " + lodestone::version());
  try {
    parser.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return parser.help();
  } catch (const CLI::CallForVersion& version) {
    return version.what() + std::string("\n");
  } catch (const CLI::ParseError& error) {
    throw lodestone::InputError(std::string("command line: ") + error.what() + "; see --help");
  }
  options.weak = scaling == "weak";
  const bench::Report report =
      run(*std::ranges::find(benchmarks, name, &Entry::name), options, !scaling.empty());
  return json ? report.json() + "\n" : report.table();
}

}  // namespace

int main(int argc, char** argv) {
  return lodestone::run_main(argc, argv, [&] {
    const lodestone::Communicator world(MPI_COMM_WORLD);
    const std::string text = obey(argc, argv, world);
    std::cout << (world.rank() == 0 ? text : "");
    return 0;
  });
}
