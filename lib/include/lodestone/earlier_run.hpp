#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lodestone/input.hpp"
#include "lodestone/mesh.hpp"

namespace lodestone {

/// The settings of the run that wrote a snapshot or checkpoint, for a new run that starts from its
/// fields. Lists of `keys` hold whole keys, such as "time.cfl", and tables, such as "corona.".
class EarlierRun {
 public:
  /// The file is the program's own if its settings have the key `signature`. Any other file, and
  /// one that cannot be read, has no settings. The mesh is that of the dataset `field`, which a
  /// coarsened or sliced snapshot holds on fewer cells than the run had.
  EarlierRun(const std::filesystem::path& file, const std::string& signature,
             const std::string& field);

  /// The value of a key, as TOML.
  std::optional<std::string> setting(const std::string& key) const;

  /// The names of the tables inside `table`.
  std::set<std::string> tables(const std::string& table) const;
  /// Those of Solver::scalars, if the file is a checkpoint.
  std::map<std::string, double> scalars() const;

  /// The run's own mesh, which is the root level if it was refined.
  std::optional<Mesh> root_mesh() const;
  /// The mesh of the datasets, which in a snapshot may be coarser or finer than that.
  std::optional<Mesh> stored_mesh() const;
  /// The axis across which the file is a slice, if it is one.
  std::optional<int> sliced_axis() const;

  /// Gives `input` the earlier mesh and `keys`, bar those in `except`, beneath the user's own.
  /// Listed faces are fitted to the cells and the box that the user asks for. The new run's time
  /// begins at 0, so t in formulas gains `elapsed`.
  void pass_on(const Input& input, std::vector<std::string> keys,
               const std::vector<std::string>& except = {}, double elapsed = 0) const;

  /// Throws an InputError if the input, once read, changes one of `keys`.
  void require_unchanged(const Input& input, const std::vector<std::string>& keys) const;
  /// Likewise, and also if it has another grid.
  void require_same(const Input& input, const std::vector<std::string>& keys) const;

 private:
  struct Settings;

  [[noreturn]] void refuse_change(const Input& input, const std::string& key) const;

  std::filesystem::path file_;
  std::shared_ptr<const Settings> settings_;
};

}  // namespace lodestone
