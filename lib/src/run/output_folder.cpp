#include "run/output_folder.hpp"

#include <unistd.h>

#include "io/corners.hpp"
#include "io/hdf5_queue.hpp"
#include "io/run_directory.hpp"

namespace lodestone::detail {
namespace {

RunDirectory survey(const Plan& plan) {
  std::vector<std::string> names;
  names.reserve(plan.output.series.size());
  for (const Series& series : plan.output.series) {
    names.push_back(series.name);
  }
  return {plan.output.directory, names};
}

/// A run that was killed before its first checkpoint starts again under `--restart auto`.
bool belongs_to_another(const Plan& plan, const RunDirectory& folder) {
  return (plan.resumed || !plan.automatic_restart) && folder.holds_another_run(plan.resumed);
}

void write_fitted_corners(const Plan& plan) {
  wait_for_hdf5_jobs();
  for (const Series& series : plan.output.series) {
    const Index step = series.coarsen;
    write_corners(
        series.coarse(series.region).extent(),
        [&](Index at) {
          return plan.declaration.corner(series.region.begin +
                                         Index{at.x * step.x, at.y * step.y, at.z * step.z});
        },
        plan.output.directory / (series.name + corners_suffix));
  }
}

/// Runs `action` on the first rank, and gives its failure to all as an error in the key.
template <class Action>
void on_first_rank(const Plan& plan, const Communicator& ranks, Action action) {
  std::string problem;
  try {
    if (ranks.rank() == 0 && plan.output.enabled) {
      action();
    }
  } catch (const std::runtime_error& error) {
    problem = error.what();
  }
  if (problem = ranks.broadcast(problem); !problem.empty()) {
    plan.keys.section("output").reject("directory", problem);
  }
}

}  // namespace

void check_output_folder(const Plan& plan, const Communicator& ranks) {
  on_first_rank(plan, ranks, [&] {
    if (!plan.output.overwrite && belongs_to_another(plan, survey(plan))) {
      throw InputError("'" + plan.output.directory.string() +
                       "' holds the files of an earlier run; choose another folder, resume with "
                       "--restart auto, or replace them with output.overwrite=true");
    }
  });
}

std::string prepare_output_folder(const Plan& plan, const Communicator& ranks) {
  std::string note;
  on_first_rank(plan, ranks, [&] {
    const std::filesystem::path& path = plan.output.directory;
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error || access(path.c_str(), W_OK | X_OK) != 0) {
      throw InputError("cannot write in '" + path.string() + "' (" +
                       (error ? error : std::error_code(errno, std::generic_category())).message() +
                       "); choose another folder");
    }
    const RunDirectory folder = survey(plan);
    if (belongs_to_another(plan, folder)) {
      folder.remove_all();
      note = "removed the files of the earlier run in " + path.string();
    } else if (const auto attic = folder.rewind(plan.resumed)) {
      note = "moved the files that this run will write again to " + attic->string();
    }
    if (plan.declaration.corner) {
      write_fitted_corners(plan);
    }
  });
  return note;
}

}  // namespace lodestone::detail
