#include <CLI/CLI.hpp>
#include <lodestone/core.hpp>
#include <map>

#include "bench.hpp"

namespace {

using Benchmark = bench::Report (*)(const bench::Options&);

const std::map<std::string, Benchmark> benchmarks{{"stream", bench::stream},
                                                  {"mhd-plm", bench::mhd_plm},
                                                  {"mhd-wenoz", bench::mhd_wenoz},
                                                  {"solar", bench::solar},
                                                  {"solar-four-bin", bench::solar_four_bin},
                                                  {"seismic", bench::seismic},
                                                  {"dispatch", bench::dispatch},
                                                  {"io", bench::io}};

bench::Report run(const std::string& name, const bench::Options& options, int ranks) {
  if (!options.overrides.empty() && (name == "stream" || name == "dispatch")) {
    throw lodestone::InputError("command line: " + name + " takes no overrides; remove '" +
                                options.overrides.front() + "'");
  }
  bench::Report report;
  report.add("name", name);
  report.add("backend", Kokkos::DefaultExecutionSpace::name());
  report.add("concurrency", Kokkos::DefaultExecutionSpace().concurrency());
  report.add("ranks", ranks);
  report.append(benchmarks.at(name)(options));
  return report;
}

/// Returns what the first rank should print.
std::string obey(int argc, char** argv, int ranks) {
  std::string name;
  bench::Options options;
  bool json = false;
  CLI::App parser("Measures this machine with Lodestone's own kernels.", "lodestone-bench");
  parser.add_option("name", name, "The benchmark")->required()->check(CLI::IsMember(benchmarks));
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
  const bench::Report report = run(name, options, ranks);
  return json ? report.json() : report.table();
}

}  // namespace

int main(int argc, char** argv) {
  return lodestone::run_main(argc, argv, [&] {
    const lodestone::Communicator world(MPI_COMM_WORLD);
    const std::string text = obey(argc, argv, world.size());
    std::cout << (world.rank() == 0 ? text : "");
    return 0;
  });
}
