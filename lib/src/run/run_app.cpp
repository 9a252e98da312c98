#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <csignal>

#include "input/store.hpp"
#include "lodestone/app.hpp"
#include "lodestone/simulation.hpp"
#include "run/command_line.hpp"
#include "run/launch.hpp"

namespace lodestone {
namespace {

std::atomic<bool> stop_signalled = false;

extern "C" void note_stop_signal(int /*signal*/) { stop_signalled = true; }

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = note_stop_signal;
  sigset_t caught;
  sigemptyset(&caught);
  for (const int number : {SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGINT, SIGHUP, SIGPIPE}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    // Under nohup, a run is meant to outlive its terminal.
    if (inherited.sa_handler == SIG_IGN && (number == SIGHUP || number == SIGPIPE)) {
      continue;
    }
    // A second Ctrl-C does not wait for the checkpoint.
    action.sa_flags = static_cast<int>(SA_RESTART | (number == SIGINT ? SA_RESETHAND : 0));
    sigaction(number, &action, nullptr);
    sigaddset(&caught, number);
  }
  // A process inherits the signals that its launcher had blocked.
  pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
}

std::string list_modules(const App& app) {
  std::string text;
  for (const auto& [key, names] : app.modules) {
    text += fmt::format("{}: {}\n", key, fmt::join(names, ", "));
  }
  return text;
}

/// Does what the command line asks, and returns what the first rank should print.
std::string obey(const detail::CommandLine& line, const App& app) {
  if (line.help) {
    return *line.help;
  }
  if (line.version) {
    return fmt::format("{} {}\n", app.name, version());
  }
  if (line.list_modules) {
    return list_modules(app);
  }
  const Input input = complete_input(app, line.input(app.foreign_input));
  const RunOptions options{.restart = line.restart,
                           .stop_requested = [] { return stop_signalled.load(); },
                           .only_files = true};
  if (line.check) {
    return Simulation::check(input, app.make_solver, options);
  }
  Simulation(input, app.make_solver, options).run();
  return "";
}

}  // namespace

Input complete_input(const App& app, Input given, std::string_view overrides,
                     std::string_view origin) {
  detail::InputStore& store = detail::InputStore::of(given);
  for (auto& [key, entry] : detail::parse_toml(overrides, origin)) {
    entry.origin = origin;
    store.given.insert_or_assign(key, std::move(entry));
  }
  if (!store.has_document) {
    given.add_defaults(app.defaults_without_file);
  }
  given.add_defaults(app.defaults);
  return given;
}

int run_app(int argc, char** argv, const App& app) {
  catch_stop_signals();
  return detail::launch(argc, argv, detail::foresee_needs(argc, argv, app), [&] {
    const std::string text =
        obey(detail::parse_command_line(argc, argv, app.name, app.summary, app.foreign_input), app);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
      std::cout << text << std::flush;
    }
    return 0;
  });
}

}  // namespace lodestone
