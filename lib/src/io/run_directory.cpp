#include "io/run_directory.hpp"

#include <algorithm>
#include <charconv>

#include "io/corners.hpp"
#include "io/history.hpp"
#include "io/plain_file.hpp"
#include "io/xdmf.hpp"

namespace lodestone::detail {
namespace {

namespace fs = std::filesystem;

std::optional<RunFile> recognise(const fs::path& path, const std::vector<std::string>& series) {
  const std::string name = path.filename().string();
  if (name == history_name || name == dump_series + ".h5") {
    return RunFile{path, "", std::nullopt};
  }
  const std::string prefix = name.substr(0, name.find('.'));
  if (prefix == name || std::ranges::find(series, prefix) == series.end()) {
    return std::nullopt;
  }
  if (name == prefix + ".xmf" || name == prefix + corners_suffix) {
    return RunFile{path, prefix, std::nullopt};
  }
  std::int64_t index = 0;
  std::from_chars(&name[prefix.size() + 1], &name[name.size()], index);
  if (name == numbered_name(prefix, index, ".h5") || name == numbered_name(prefix, index, ".png")) {
    return RunFile{path, prefix, index};
  }
  return std::nullopt;
}

std::int64_t next_index_of(const CheckpointHeader& checkpoint, const std::string& series) {
  const auto entry = checkpoint.next_index.find(series);
  return entry == checkpoint.next_index.end() ? 0 : entry->second;
}

/// A folder that is made when the first file is put in it.
class Attic {
 public:
  explicit Attic(fs::path parent) : parent_(std::move(parent)) {}

  fs::path place_for(const fs::path& file) {
    for (int number = 1; folder_.empty(); ++number) {
      if (const fs::path path = parent_ / ("superseded." + std::to_string(number));
          fs::create_directory(path)) {
        folder_ = path;
      }
    }
    return folder_ / file.filename();
  }

  std::optional<fs::path> folder() const {
    return folder_.empty() ? std::nullopt : std::optional(folder_);
  }

 private:
  fs::path parent_;
  fs::path folder_;
};

void rewind_history(const fs::path& path, std::int64_t step, Attic& attic) {
  const std::string text = read_text(path);
  if (const std::string kept = history_until(text, step); kept != text) {
    fs::copy_file(path, attic.place_for(path));
    write_atomically(path, kept);
  }
}

}  // namespace

std::vector<RunFile> list_run_files(const fs::path& directory,
                                    const std::vector<std::string>& series) {
  std::vector<RunFile> files;
  if (fs::is_directory(directory)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
      if (auto file = recognise(entry.path(), series)) {
        files.push_back(std::move(*file));
      }
    }
  }
  std::ranges::sort(files, {}, &RunFile::index);
  return files;
}

RunDirectory::RunDirectory(fs::path path, std::vector<std::string> snapshot_series)
    : path_(std::move(path)) {
  snapshot_series.push_back(checkpoint_series);
  files_ = list_run_files(path_, snapshot_series);
}

bool RunDirectory::holds_another_run(const std::optional<CheckpointHeader>& resumed) const {
  if (files_.empty() || !resumed) {
    return !files_.empty();
  }
  if (fs::equivalent(fs::absolute(resumed->path).parent_path(), path_)) {
    return false;
  }
  for (const RunFile& file : files_) {
    if (const auto id = file.path.extension() == ".h5" ? read_run_id(file.path) : std::nullopt) {
      return *id != resumed->stamp.run_id;
    }
  }
  return true;
}

void RunDirectory::remove_all() const {
  for (const RunFile& file : files_) {
    fs::remove(file.path);
  }
}

std::optional<fs::path> RunDirectory::rewind(const std::optional<CheckpointHeader>& resumed) const {
  Attic attic(path_);
  // Newest first, so that a run killed in here finds no checkpoint later than its other files.
  std::vector<RunFile> files(files_.rbegin(), files_.rend());
  std::ranges::stable_partition(
      files, [](const RunFile& file) { return file.series == checkpoint_series; });
  for (const RunFile& file : files) {
    if (resumed && file.path.filename() == history_name) {
      rewind_history(file.path, resumed->stamp.step, attic);
    } else if (resumed && file.path.extension() == ".xmf") {
      rewind_xdmf(file.path, next_index_of(*resumed, file.series));
    } else if (!resumed || (file.index ? *file.index >= next_index_of(*resumed, file.series)
                                       : file.series.empty())) {
      fs::rename(file.path, attic.place_for(file.path));
    }
  }
  return attic.folder();
}

}  // namespace lodestone::detail
