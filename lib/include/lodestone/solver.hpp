#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lodestone/declaration.hpp"
#include "lodestone/domain.hpp"
#include "lodestone/input.hpp"
#include "lodestone/refinement.hpp"

namespace lodestone {

class Particles;

/// This rank's share of one column of history.csv.
struct Diagnostic {
  std::string name;
  double value;
  Reduction across_ranks = Reduction::sum;
};

/// A cell to blame for a failed run. The most severe one over all ranks is reported.
struct Fault {
  Index cell;
  std::string what;
  double severity = 0;
};

/// Running totals that checkpoints keep and history.csv shows. Equal on all ranks.
using Counters = std::map<std::string, std::int64_t>;

/// Numbers that belong to the state, and that checkpoints keep exactly. Equal on all ranks.
using Scalars = std::map<std::string, double>;

/// State that a solver stores in its own way, and that checkpoints keep as one dataset.
struct OwnArray {
  std::string name{};
  Index shape{};
  /// The boxes of the dataset that this rank holds.
  std::vector<Range> parts{};
  /// Copy to and from field 0 of a piece of a part. Kernels and the host can both reach the piece.
  std::function<void(const Fields& piece)> save{};
  std::function<void(const Fields& piece)> restore{};
  /// True if 32 bits hold every value exactly.
  bool single_precision = false;
};

/// The OwnArray of one field that lies in the blocks of a domain, at `place`.
OwnArray array_of_field(const Domain& domain, const std::string& name, const Fields& fields,
                        int field, Place place = Place::cell);

/// A file that a solver writes itself.
struct OwnFile {
  std::filesystem::path path{};  ///< within the output folder
  /// True if a resumed run cuts it back and adds to it, and false if it writes it anew.
  bool grows = false;
  /// True if its name holds the case's own, so that it can stay when another case takes the folder.
  bool titled = false;
};

/// A field that a host program may set, and the values that it takes.
struct SettableField {
  std::string name{};
  Bounds bounds{};
};

/// The physics of a run. The constructor reads the input and allocates no fields. Every rank makes
/// the same calls in the same order, so any of them may communicate.
class Solver {
 public:
  Solver() = default;
  virtual ~Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  virtual Declaration declare() const = 0;

  /// Sets `domain.state()` at the start of a new run.
  virtual void initialize(Domain& domain) = 0;

  /// The longest stable step on this rank.
  virtual double max_time_step(const Domain& domain) = 0;

  virtual void advance(Domain& domain, double time, double dt) = 0;

  /// Asked after each `advance` of a solver without a fixed step. If the step proved too long, the
  /// solver has left its state as it was, and names the shorter step to try, on every rank.
  virtual std::optional<double> shorter_step() const { return std::nullopt; }

  /// Asked after each step. If the run has left the range where its method holds, the cause and the
  /// remedy, from any rank; the run then fails with them. Otherwise it is empty.
  virtual std::string breakdown(const Domain& /*domain*/) { return {}; }

  /// A few words that end each line of progress in the log, such as a residual. The first rank's
  /// are shown, and ranks may ask at different steps, so it must not communicate.
  virtual std::string progress() const { return {}; }

  /// Device memory that `allocate` will take, so that a grid too large is refused at once.
  virtual double work_bytes(const Block& /*block*/) const { return 0; }

  /// Throws an InputError if a new run could not start. It must be quick: `--check` calls it.
  virtual void validate(const Mesh& /*mesh*/) const {}

  /// Checks that are too long for each rank to make alone, before any run and in `--check`. If
  /// they fail, all of `ranks` throw the same InputError.
  virtual void validate_together(const Communicator& /*ranks*/) {}

  /// Called before `initialize` or before a checkpoint is read, and again whenever the blocks of a
  /// refined mesh have changed.
  virtual void allocate(Domain& /*domain*/) {}

  /// A solver that takes its geometry from a Metric and corrects its fluxes between levels says so
  /// here. Its runs then accept `mesh.block` and [refinement].
  virtual std::optional<Refinable> refinable() const { return std::nullopt; }

  /// Called before each check of a refined mesh: fills the ghosts of `domain.state()`.
  virtual void prepare_regrid(Domain& domain) { domain.fill_ghosts(domain.state()); }

  /// Called before the blocks change, to free what `allocate` took.
  virtual void release() {}

  /// Called before blocks merge. A solver may give one field of `make_fields`, to guide its
  /// mending.
  virtual Fields regrid_guide(const Domain& /*domain*/) const { return {}; }

  /// Called when blocks have split or merged, before `allocate`, to mend their cells in
  /// `domain.state()`. `guide` holds the means of that field in the cells that have merged.
  virtual void mend_new_blocks(const Domain& /*domain*/, const LevelCrossing& /*cells*/,
                               const Fields& /*guide*/) {}

  /// The state at `time` that is not in `domain.state()`. A restart asks for it once `counters` and
  /// `scalars` are restored.
  virtual std::vector<OwnArray> own_state(const Domain& /*domain*/, double /*time*/) { return {}; }

  /// Those that the declaration lists. `initialize` seeds them; a restart and a change of the
  /// blocks give each rank its own.
  virtual std::vector<Particles*> particles() { return {}; }

  /// Lines for the log once the state is set, and for `--check`.
  virtual std::vector<std::string> remarks() const { return {}; }

  /// Every file that the solver may write itself, on any of this many ranks. The run loop guards
  /// them as it does its own, and makes their folders.
  virtual std::vector<OwnFile> own_files(int /*ranks*/) const { return {}; }

  /// Called when the run stops cleanly, to complete those files.
  virtual void finish(const Domain& /*domain*/) {}

  /// Reasons not to trust the result, each with its remedy. They are the last lines of the log.
  virtual std::vector<std::string> doubts(const Domain& /*domain*/) const { return {}; }

  /// Called when the state has been set by anything but `advance`.
  virtual void state_changed(Domain& /*domain*/, double /*time*/) {}

  /// What a host program may set in the place of each saved field, in their order: that field, or a
  /// derived one such as the velocity for the momentum. Saved fields without a named entry stay.
  virtual std::vector<SettableField> settable_fields() const { return {}; }

  /// Turns `values`, which are those fields with their ghosts, into the saved fields in place.
  /// The domain still has the old state. If they cannot be run, every rank throws an InputError.
  virtual void conserve(Domain& /*domain*/, const Fields& /*values*/) {}

  /// Called on every rank before each snapshot or map, for derived fields that must communicate:
  /// `derive` itself reaches only the ranks that hold a part of the file.
  virtual void prepare_output(const Domain& /*domain*/) {}

  /// Writes the derived field `name` to field 0 of `out`, over `out.range()`.
  virtual void derive(const Domain& /*domain*/, const std::string& name,
                      const Fields& /*out*/) const {
    throw RunError("the solver declares the derived field '" + name + "' but has no derive()");
  }

  /// On a body-fitted grid, writes the cells' volumes as `derive` would and returns true. They
  /// weight the means of coarsened snapshots.
  virtual bool cell_volumes(const Fields& /*out*/) const { return false; }

  virtual std::vector<Diagnostic> diagnose(const Domain& /*domain*/) const { return {}; }

  /// True, on every rank, ends the run as if it had reached its end time.
  virtual bool is_steady() const { return false; }

  /// The cell behind a failed or collapsing time step, when every value is finite.
  virtual std::optional<Fault> find_fault(const Domain& /*domain*/) const { return std::nullopt; }

  Counters& counters() { return counters_; }
  const Counters& counters() const { return counters_; }
  Scalars& scalars() { return scalars_; }
  const Scalars& scalars() const { return scalars_; }

 private:
  Counters counters_;
  Scalars scalars_;
};

using SolverFactory = std::function<std::unique_ptr<Solver>(const Input&)>;

}  // namespace lodestone
