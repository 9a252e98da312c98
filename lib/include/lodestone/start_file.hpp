#pragma once

// Starting a new run from an HDF5 file, whose mesh need not be the run's own.

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "lodestone/earlier_run.hpp"
#include "lodestone/mesh.hpp"

namespace lodestone {

class Domain;
template <class Real>
class BasicFields;

/// One dataset of a file, and the field that it sets.
struct StartField {
  /// For a dataset that only the conversion needs.
  static constexpr int unused = -1;

  std::string dataset{};
  int field = unused;
  /// In the cells, or on faces. Fields on faces come three in a row, across x, y and z, and keep
  /// their fluxes and their divergence.
  Place place = Place::cell;
  /// True if the field lies on faces, but the dataset has the mean of each cell's two faces.
  bool centred = false;
  /// True if its product with the first field of the list is what must be conserved.
  bool per_mass = false;
  /// True if a zero that lossy compression has left stands for a small positive value.
  bool positive = false;
  /// How a run does without it, such as "set mhd.magnetic = false", for the message if it is
  /// missing.
  std::string remedy{};

  Place stored_place() const { return centred ? Place::cell : place; }
};

/// All that a run takes from a file.
struct StartFields {
  std::vector<StartField> list{};
  /// If it is set, it is called on the host for each cell of the file before any interpolation, and
  /// turns the stored values, in the order of `list`, into those that the run wants. A field on
  /// faces appears as the mean of its two faces, and cannot be changed.
  std::function<void(std::span<double> cell)> convert{};
};

/// A snapshot or checkpoint of the program, which says what mesh it has and can be carried to
/// another; or any other HDF5 file, whose datasets must have the run's own cells.
class StartFile {
 public:
  /// The file is the program's own if its settings have the key `signature`. It need not exist yet.
  StartFile(const std::filesystem::path& path, const std::string& signature);

  const std::filesystem::path& path() const { return path_; }
  const EarlierRun& earlier() const { return earlier_; }

  /// Throws an InputError that names `path` among `keys` if the file cannot be read.
  void require_readable(const Section& keys) const;

  // These throw an InputError in that case too.

  /// At which the program wrote its own file.
  double time() const;
  bool has(const std::string& dataset) const;
  bool is_checkpoint() const;
  /// Whether the file holds a plain mesh with just the cells of `mesh`.
  bool has_cells_of(const Mesh& mesh) const;

  /// The whole layers of a uniform `mesh` that lie below the file's top along z.
  Mesh part_below_top(const Mesh& mesh) const;

  /// Throws an InputError unless `load` can set `fields` on `mesh`. It names a key of [mesh], or
  /// else `path` among `keys`.
  void validate(const Section& keys, const Mesh& mesh, const StartFields& fields) const;

  /// For a field that must have no divergence. Throws an InputError if `mesh` has one of these
  /// boundaries, which join the two ends of an axis, at places that the earlier run did not join.
  void refuse_new_joins(const Input& input, const Mesh& mesh,
                        const std::vector<std::string>& boundaries) const;

  /// Collective. Sets `fields` in the domain's own cells and on their faces. Each value is the mean
  /// of limited linear profiles in the file's cells, and does not depend on the ranks. With a
  /// `part`, from `part_below_top`, the cells above it are left alone.
  void load(const Domain& domain, const StartFields& fields, const BasicFields<double>& values,
            const std::optional<Mesh>& part = {}) const;

 private:
  std::filesystem::path path_;
  EarlierRun earlier_;
};

/// Collective. Takes a gradient from the three face fields from `first` on, which is the least
/// change that leaves their divergence at round-off. `values` is laid out like the saved fields,
/// and its ghosts are filled. The result does not depend on the ranks.
void remove_divergence(Domain& domain, const BasicFields<double>& values, int first);

}  // namespace lodestone
