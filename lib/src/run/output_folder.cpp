#include "run/output_folder.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "io/attic.hpp"
#include "io/history.hpp"
#include "io/plain_file.hpp"
#include "io/xdmf.hpp"
#include "run/folder_survey.hpp"

namespace lodestone::detail {
namespace {

namespace fs = std::filesystem;

/// Runs `action` on the first rank, and gives its failure to all as an error in the key.
template <class Action>
void on_first_rank(const Input& input, const Communicator& ranks, Action action) {
  try {
    ranks.fail_together<std::runtime_error>([&] {
      if (output_directory(input) && ranks.rank() == 0) {
        action();
      }
    });
  } catch (const std::runtime_error& error) {
    input.section("output").reject("directory", error.what());
  }
}

/// Only making a file shows that it can be done: permissions do not tell of a read-only disk.
void make_writable_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  const fs::path probe = partial_path(folder / ".probe");
  if (!error && !std::ofstream(probe)) {
    error = {errno, std::generic_category()};
  }
  if (error) {
    throw InputError(fmt::format("cannot write in '{}' ({}); mend that, or choose another folder",
                                 folder.string(), error.message()));
  }
  fs::remove(probe);
}

void prove_writable(const Plan& plan, const FolderSurvey& survey) {
  const fs::path& directory = plan.output.directory;
  std::set<fs::path> folders;
  for (const OwnFile& file : plan.own_files) {
    folders.insert((directory / file.path).parent_path());
  }
  for (const FoundFile& file : survey.files()) {
    if (file.fate == Fate::cut_back) {
      PlainFile(directory / file.name, PlainFile::Mode::update).close();
    } else if (file.fate != Fate::keep) {
      folders.insert((directory / file.name).parent_path());
    }
  }
  std::ranges::for_each(folders, make_writable_folder);
}

/// Removes the unfinished files of a killed run.
void remove_partial_files(const fs::path& directory, const FolderSurvey& survey) {
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    const fs::path whole = directory / entry.path().stem();
    if (entry.path() == partial_path(whole) && recognise(whole, survey.series())) {
      fs::remove(entry.path());
    }
  }
  for (const RunRecord& record : survey.found()) {
    for (const auto* names : {&record.files, &record.titled_files}) {
      for (const std::string& name : *names) {
        std::error_code ignored;
        fs::remove(partial_path(directory / name), ignored);
      }
    }
  }
}

void rewind_history(const fs::path& path, std::int64_t step, Attic& attic) {
  const std::string text = read_text(path);
  if (const std::string kept = history_until(text, step); kept.empty()) {
    attic.move_in(path.filename());
  } else if (kept != text) {
    attic.copy_in(path.filename());
    write_atomically(path, kept);
  }
}

void cut_back(const Plan& plan, const FolderSurvey& survey, const std::string& name, Attic& attic) {
  const fs::path path = plan.output.directory / name;
  if (name == history_name || std::ranges::count(plan.output.summaries, name, &Summary::file) > 0) {
    rewind_history(path, plan.first_step(), attic);
  } else if (recognise(path, survey.series())) {
    rewind_xdmf(path, plan.next_index_of(path.stem()));
  } else if (!survey.stopped_at_checkpoint()) {
    attic.copy_in(name);  // the solver does the cutting
  }
}

/// Returns lines for the log.
std::string clear_the_way(const Plan& plan, const FolderSurvey& survey) {
  const fs::path& directory = plan.output.directory;
  Attic attic(directory);
  std::string notes;
  for (const auto& [name, fate] : survey.files()) {
    if (fate == Fate::remove) {
      fs::remove(directory / name);
      notes = "removed the files of the earlier run in " + directory.string();
    } else if (fate == Fate::set_aside) {
      attic.move_in(name);
    } else if (fate == Fate::cut_back) {
      cut_back(plan, survey, name, attic);
    }
  }
  if (const auto& folder = attic.folder()) {
    notes += fmt::format("{}moved the files that this run supersedes to {}",
                         notes.empty() ? "" : "\n", folder->string());
  }
  return notes;
}

void write_inventory(const Plan& plan, const Inventory& inventory) {
  write_atomically(plan.output.directory / inventory_name, to_text(inventory));
}

}  // namespace

void lock_output_folder(const Input& input, const Communicator& ranks, FolderLock& lock) {
  on_first_rank(input, ranks, [&] { lock.acquire(read_output_directory(input)); });
}

OutputFolder::OutputFolder(const Plan& plan, Communicator ranks, FolderLock& lock)
    : plan_(&plan), ranks_(std::move(ranks)), lock_(&lock) {
  lock_output_folder(plan.keys, ranks_, lock);
  on_first_rank(plan.keys, ranks_, [&] { shows_finished_ = FolderSurvey(plan).shows_finished(); });
  shows_finished_ = ranks_.reduce(shows_finished_ ? 1 : 0, Reduction::max) == 1;
}

std::string OutputFolder::prepare() {
  std::string notes;
  on_first_rank(plan_->keys, ranks_, [&] {
    const fs::path& directory = plan_->output.directory;
    if (std::error_code ignored; !fs::is_directory(directory, ignored)) {
      make_writable_folder(directory);
    }
    lock_->acquire(directory);
    const FolderSurvey survey(*plan_);
    prove_writable(*plan_, survey);
    // If this run is killed while it moves files, those that are left must not pass for finished.
    if (Inventory found = survey.found(); !found.empty() && !found.back().stop.empty()) {
      found.back().stop = found.back().finished = "";
      write_inventory(*plan_, found);
    }
    remove_partial_files(directory, survey);
    notes = clear_the_way(*plan_, survey);
    inventory_ = survey.next_inventory();
    write_inventory(*plan_, inventory_);
  });
  return notes;
}

void OutputFolder::record_stop(const std::string& stop, const std::string& finished) {
  if (!inventory_.empty()) {
    sync_files(plan_->output.directory, plan_->growing_files());
    inventory_.back().stop = stop;
    inventory_.back().finished = finished;
    write_inventory(*plan_, inventory_);
    sync_file(plan_->output.directory);
  }
}

}  // namespace lodestone::detail
