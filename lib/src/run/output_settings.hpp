#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/file_job.hpp"
#include "lodestone/declaration.hpp"
#include "lodestone/mesh.hpp"
#include "run/schedule.hpp"
#include "summaries/summary_settings.hpp"

namespace lodestone::detail {

/// One numbered sequence of snapshots.
struct Series {
  std::string name{};
  Schedule schedule{};
  std::vector<Dataset> fields{};
  int level = 0;   ///< of the uniform mesh that it holds, in a refined run
  Range region{};  ///< in the cells of that mesh
  Triple<std::optional<double>> slice{};
  Index coarsen{1, 1, 1};
  bool single_precision = false;
  bool compress = false;
  std::string picture{};
  bool on_corners = false;   ///< as in MapInfo
  bool with_blocks = false;  ///< whether it holds the blocks of a refined mesh too
  /// For a series of particles, their position in the declaration. `fields` are those they record.
  std::optional<std::size_t> particles{};

  /// Mesh indices as indices of the file.
  Range coarse(const Range& fine) const;
};

/// What a new run may do to the files of an earlier one.
enum class Overwrite : std::uint8_t { nothing, results, all };
/// `if_unfinished` writes a checkpoint only when the run stops before time.end.
enum class Checkpoints : std::uint8_t { never, if_unfinished, always };

struct OutputSettings {
  bool enabled = true;
  std::filesystem::path directory;
  Overwrite overwrite = Overwrite::nothing;
  std::vector<Series> series;
  Schedule history;
  std::vector<Summary> summaries;
  Checkpoints checkpoints = Checkpoints::always;
  Schedule checkpoint;
  std::int64_t checkpoints_kept = 0;
  bool background = true;
  int io_ranks = 0;
  std::int64_t staging_values = 0;
  double log_seconds = 0;

  /// Blocks must begin on multiples of this, so that no coarse cell spans two ranks.
  Index granule() const;
};

std::filesystem::path read_output_directory(const Input& input);

/// What the output must know of a run.
struct RunOutline {
  const Mesh& mesh;
  const Declaration& declaration;
  double end;
  bool open_ended;            ///< whether something other than `end` may stop the run
  std::optional<int> levels;  ///< above the root, on a mesh of many blocks
};

OutputSettings read_output_settings(const Input& input, const RunOutline& run);

/// Every field on cells, whole and exact.
Series dump_of(const Mesh& mesh, const std::vector<FieldInfo>& fields, bool with_blocks);

/// Whether `name` is safe as it stands in a file name, in HDF5, XML and TOML.
bool is_identifier(const std::string& name);

}  // namespace lodestone::detail
