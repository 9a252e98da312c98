#include "run/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "grid/block_mesh.hpp"
#include "grid/decomposition.hpp"
#include "io/history.hpp"
#include "io/inventory.hpp"
#include "lodestone/field_name.hpp"
#include "run/file_digests.hpp"
#include "run/resume.hpp"
#include "run/stored_arrays.hpp"
#include "summaries/summaries.hpp"

namespace lodestone::detail {
namespace {

TimeSettings read_time(const Input& input, const Declaration& declaration) {
  const Section keys = input.section("time");
  const TimeSettings time{
      keys.require<double>("end", at_least(0)), keys.find<std::int64_t>("max_steps", at_least(0)),
      keys.find<double>("wall_limit", positive), keys.find<double>("min_dt", at_least(0)),
      declaration.fixed_dt ? std::nullopt : keys.find<double>("max_dt", positive)};
  if (time.max_dt && *time.max_dt < time.min_dt.value_or(0)) {
    keys.reject("max_dt", "it lies below time.min_dt; raise it, or lower that");
  }
  return time;
}

std::optional<bool> read_overlap(const Input& input) {
  return input.section("mpi").choose<std::optional<bool>>(
      "overlap", {{"auto", std::nullopt}, {"on", true}, {"off", false}}, "auto");
}

DevicePointers read_device_pointers(const Input& input) {
  using enum DevicePointers;
  return input.section("mpi").choose<DevicePointers>(
      "device_pointers", {{"auto", automatic}, {"on", on}, {"off", off}}, "auto");
}

/// By convention the table [problem] describes the start, in every solver.
std::unique_ptr<Solver> make_with_fixed_problem(const SolverFactory& make_solver,
                                                const Input& input) {
  input.section("problem").fixed();
  return make_solver(input);
}

Declaration checked(Declaration declaration) {
  std::set<std::string> taken;
  std::vector<FieldInfo> fields = declaration.fields;
  for (const MapInfo& map : declaration.maps) {
    fields.insert(fields.end(), map.fields.begin(), map.fields.end());
  }
  for (const FieldInfo& field : fields) {
    if (!is_field_name(field.name) || !taken.insert(field.name).second) {
      throw std::invalid_argument(fmt::format(
          "field name '{}' is taken or malformed: choose another, of a-z, 0-9 and _", field.name));
    }
    if (field.role == Role::derived && field.place != Place::cell) {
      throw std::invalid_argument("the derived field '" + field.name + "' must be on cells");
    }
  }
  if (declaration.ghosts < 1) {
    throw std::invalid_argument("a solver declares at least one ghost layer");
  }
  return declaration;
}

std::vector<OwnFile> checked(std::vector<OwnFile> files, const OutputSettings& output) {
  std::vector<std::string> series{checkpoint_series};
  std::ranges::transform(output.series, std::back_inserter(series), &Series::name);
  for (const OwnFile& file : files) {
    const bool taken = !file.path.has_parent_path() &&
                       (recognise(file.path, series) || file.path == inventory_name);
    if (taken || !stays_inside(file.path)) {
      throw std::invalid_argument(fmt::format(
          "the solver's file '{}' is one of the run loop's, or lies outside the output folder",
          file.path.string()));
    }
  }
  return files;
}

Mesh read_declared_mesh(const Input& input, const Declaration& declaration) {
  if (declaration.mesh) {
    return *declaration.mesh;
  }
  Mesh mesh = declaration.any_mesh ? read_any_mesh(input, declaration.boundaries)
                                   : read_mesh(input, declaration.boundaries);
  std::ranges::copy(declaration.reflecting_boundaries, std::back_inserter(mesh.reflecting_names));
  return mesh;
}

std::string name_of_case(const Declaration& declaration) {
  std::vector<std::string> fields;
  std::ranges::transform(declaration.fields, std::back_inserter(fields), &FieldInfo::name);
  return declaration.case_name.empty() ? fmt::format("a solver of {}", fmt::join(fields, ", "))
                                       : declaration.case_name;
}

}  // namespace

Plan::Plan(const Input& input, const SolverFactory& make_solver, const std::string& restart,
           const Communicator& world, bool only_checked)
    : resumed(open_restart(restart, input, world, warnings)),
      automatic_restart(restart == "auto"),
      formula_watch(FormulaWatch::over(input)),
      solver(make_with_fixed_problem(make_solver, input)),
      declaration(checked(solver->declare())),
      case_name(name_of_case(declaration)),
      mesh(read_declared_mesh(input, declaration)),
      fields(std::make_unique<NamedFields>(input, mesh, *solver, declaration)),
      columns(input, *fields),
      refinement(read_refinement(input, mesh, declaration, *solver, *fields)),
      time(read_time(input, declaration)),
      output(read_output_settings(input,
                                  {mesh, declaration, time.end, time.max_steps || time.wall_limit,
                                   refinement ? std::optional(refinement->levels) : std::nullopt})),
      compute_ranks(world.size() - output.io_ranks),
      device_pointers(read_device_pointers(input)),
      overlap(read_overlap(input)),
      keys(input),
      settings(input.settings()) {
  input.reject_unknown_keys();
  warnings.insert(warnings.end(), input.warnings().begin(), input.warnings().end());
  if (output.io_ranks > compute_ranks) {
    input.section("output").reject(
        "io_ranks",
        fmt::format("at most half of the {} rank(s) can be I/O ranks; start more", world.size()));
  }
  if (!refinement) {
    block_of(0);
  }
  if (output.enabled) {
    own_files = checked(solver->own_files(compute_ranks), output);
    add_summary_files(output.summaries, own_files);
  }
  solver->validate_together(world);
  if (resumed) {
    file_digests = digest_files(input, resumed->stamp.file_digests, world);
    compare_with_checkpoint(*resumed);
    find_first_tree();
    run_id = resumed->stamp.run_id;
    return;
  }
  solver->validate(mesh);
  find_first_tree();
  file_digests = output.enabled && !only_checked ? digest_files(input, "", world) : "";
  run_id = fmt::format("{:016x}", std::hash<std::string>()(settings + file_digests));
}

void Plan::find_first_tree() {
  if (!refinement) {
    if (resumed) {
      refuse_lost_blocks(*this);
    }
    return;
  }
  const Tree roots(mesh, refinement->block);
  first_tree =
      std::make_unique<Tree>(resumed ? read_tree(*this, roots) : refinement->with_regions(roots));
  if (first_tree->size() > refinement->most_blocks) {
    keys.section("refinement")
        .reject("max_blocks", fmt::format("the mesh needs {} blocks or more, and may have {}; "
                                          "choose a larger mesh.block, or smaller regions",
                                          first_tree->size(), refinement->most_blocks));
  }
}

void Plan::compare_with_checkpoint(const CheckpointHeader& checkpoint) {
  const std::vector<Change> found = find_changes(checkpoint, keys, file_digests);
  for (const Change& change : found) {
    (change.alters_physics() ? warnings : notes)
        .push_back(
            fmt::format("{}; the change holds from step {}", change.describe(), first_step()));
  }
  changes = extend_changes(checkpoint.stamp, found);
  std::ranges::copy_if(found, std::back_inserter(physics_changes), [&](const Change& change) {
    return change.alters_physics() && (change.in_file || keys.section("").has(change.key));
  });
  if (std::ranges::count(found, "mesh.boundary", &Change::key) > 0) {
    refuse_new_joins(checkpoint, keys, mesh, saved_fields(), refinement != nullptr);
  }
}

std::int64_t Plan::next_index_of(const std::string& series) const {
  return resumed && resumed->next_index.contains(series) ? resumed->next_index.at(series) : 0;
}

std::vector<std::string> Plan::growing_files() const {
  std::vector<std::string> names{std::string(history_name)};
  for (const Series& series : output.series) {
    names.push_back(series.name + ".xmf");
  }
  for (const OwnFile& file : own_files) {
    if (file.grows) {
      names.push_back(file.path);
    }
  }
  return names;
}

std::vector<FieldInfo> Plan::saved_fields() const {
  std::vector<FieldInfo> saved = declaration.fields;
  std::erase_if(saved, [](const FieldInfo& field) { return field.role == Role::derived; });
  return saved;
}

Index Plan::granule() const {
  const Index coarse = output.granule();
  return {coarse.x, coarse.y, declaration.whole_columns ? mesh.cells.z : coarse.z};
}

Block Plan::block_of(int rank, const Tree& tree) const {
  return block_of_tree(mesh, tree, declaration.ghosts, {rank, compute_ranks});
}

Block Plan::block_of(int rank) const {
  if (first_tree) {
    return block_of(rank, *first_tree);
  }
  return Decomposition(mesh, compute_ranks, declaration.ghosts, granule()).block(rank);
}

}  // namespace lodestone::detail

bool lodestone::is_field_name(const std::string& name) {
  static const std::set<std::string> in_layouts{"x",
                                                "y",
                                                "z",
                                                "x_faces",
                                                "y_faces",
                                                "z_faces",
                                                "time",
                                                "dataset_units",
                                                "none",
                                                "data",
                                                "field_types",
                                                "counters",
                                                "scalars",
                                                "next_index",
                                                "blocks",
                                                "gridded_data_format",
                                                "simulation_parameters"};
  return detail::is_identifier(name) && !name.starts_with("grid_") && !in_layouts.contains(name);
}
