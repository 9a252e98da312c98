#include "run/plan.hpp"

#include <fmt/format.h>

#include <set>

#include "grid/decomposition.hpp"
#include "lodestone/field_name.hpp"
#include "run/resume.hpp"

namespace lodestone::detail {
namespace {

TimeSettings read_time(const Input& input) {
  const Section keys = input.section("time");
  return {keys.require<double>("end", at_least(0)),
          keys.find<std::int64_t>("max_steps", at_least(0)),
          keys.find<double>("wall_limit", positive), keys.find<double>("min_dt", at_least(0))};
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

}  // namespace

Plan::Plan(const Input& input, const SolverFactory& make_solver, const std::string& restart,
           const Communicator& world)
    : resumed(open_restart(restart, input, world, warnings)),
      automatic_restart(restart == "auto"),
      solver(make_solver(input)),
      declaration(checked(solver->declare())),
      mesh(declaration.any_mesh ? read_any_mesh(input, declaration.boundaries)
                                : read_mesh(input, declaration.boundaries)),
      time(read_time(input)),
      output(read_output_settings(input, mesh, declaration, time.end,
                                  time.max_steps || time.wall_limit)),
      compute_ranks(world.size() - output.io_ranks),
      keys(input),
      settings(input.settings()),
      run_id(resumed ? resumed->stamp.run_id
                     : fmt::format("{:016x}", std::hash<std::string>()(settings))) {
  input.reject_unknown_keys();
  warnings.insert(warnings.end(), input.warnings().begin(), input.warnings().end());
  if (output.io_ranks > compute_ranks) {
    input.section("output").reject(
        "io_ranks",
        fmt::format("at most half of the {} rank(s) can be I/O ranks; start more", world.size()));
  }
  block_of(0);
  if (resumed) {
    compare_with_checkpoint(*resumed, input, declaration.fixed_keys, warnings);
  } else {
    solver->validate(mesh);
  }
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

Block Plan::block_of(int rank) const {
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
                                                "none",
                                                "data",
                                                "field_types",
                                                "counters",
                                                "scalars",
                                                "next_index",
                                                "gridded_data_format",
                                                "simulation_parameters"};
  return detail::is_identifier(name) && !name.starts_with("grid_") && !in_layouts.contains(name);
}
