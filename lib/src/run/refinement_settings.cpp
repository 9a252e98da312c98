#include "run/refinement_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace lodestone::detail {
namespace {

constexpr int most_levels = 15;
constexpr int most_blocks_ever = 2'000'000;
constexpr int most_cells_in_block = 1 << 24;
constexpr int most_cells_across = 1 << 22;

/// Ghosts must not reach beyond the finer blocks next door.
int least_block_side(int ghosts) { return 2 * ghosts + 2; }

bool suits(int side, int cells, int ghosts) {
  return side % 2 == 0 && side >= least_block_side(ghosts) && cells % side == 0;
}

/// The side nearest to `wanted` that suits the axis; 0 if none does.
int nearest_side(int cells, int ghosts, double wanted) {
  int best = 0;
  for (int side = 2; side <= std::min(cells, 4096); side += 2) {
    if (suits(side, cells, ghosts) &&
        (best == 0 || std::abs(std::log(side / wanted)) < std::abs(std::log(best / wanted)))) {
      best = side;
    }
  }
  return best;
}

/// Large blocks run faster, and small ones follow a feature more closely. The choice is the same on
/// every machine, since the result depends on it.
Index default_block(const Section& keys, const Mesh& mesh, int ghosts) {
  const bool three = mesh.active(0) && mesh.active(1) && mesh.active(2);
  const double typical =
      std::pow(mesh.cell_count(), 1.0 / (mesh.active(0) + mesh.active(1) + mesh.active(2)));
  const double wanted = typical < 48 ? 8 : std::clamp(typical / (three ? 4 : 16), 16.0, 32.0);
  Index block{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    block[axis] = mesh.active(axis) ? nearest_side(mesh.cells[axis], ghosts, wanted) : 1;
    if (block[axis] == 0) {
      keys.reject(
          "cells",
          fmt::format("a mesh of blocks needs an even number of cells along {}, and at least {}; "
                      "a multiple of 16 serves well",
                      "xyz"[axis], least_block_side(ghosts)));
    }
  }
  return block;
}

Index read_block(const Section& keys, const Mesh& mesh, int ghosts) {
  const Index block = keys.get("block", default_block(keys, mesh, ghosts), at_least(1));
  keys.allow_change({"block"});  // a plain run may gain it, and read_tree refuses any other change
  if (!keys.has("block") && std::max({block.x, block.y, block.z}) > 64) {
    keys.input().warn(
        fmt::format("mesh.cells has no smaller even divisors than a mesh.block of [{}, {}, {}], "
                    "which is refined "
                    "as a whole; choose multiples of 16",
                    block.x, block.y, block.z));
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (!mesh.active(axis) && block[axis] != 1) {
      keys.reject("block", fmt::format("the mesh has one cell along {}, so give a block 1 there",
                                       "xyz"[axis]));
    }
    if (mesh.active(axis) && !suits(block[axis], mesh.cells[axis], ghosts)) {
      keys.reject("block", fmt::format("along {} a block needs an even number of cells, at least "
                                       "{}, that divides the mesh's {}; try {}",
                                       "xyz"[axis], least_block_side(ghosts), mesh.cells[axis],
                                       nearest_side(mesh.cells[axis], ghosts, block[axis])));
    }
  }
  const double cells = static_cast<double>(block.x) * block.y * block.z;
  if (cells > most_cells_in_block) {
    keys.reject("block", fmt::format("a block has at most {} cells; choose smaller ones",
                                     most_cells_in_block));
  }
  if (mesh.cell_count() / cells > most_blocks_ever) {
    keys.reject("block",
                fmt::format("a mesh has at most {} blocks; choose larger ones", most_blocks_ever));
  }
  return block;
}

int read_level(const Section& keys, const char* key, int level, const Mesh& mesh) {
  const int widest = std::max({mesh.cells.x, mesh.cells.y, mesh.cells.z});
  if (level > 0 && std::ldexp(widest, level) > most_cells_across) {
    keys.reject(key, fmt::format("the finest level has at most {} cells across the mesh; lower it",
                                 most_cells_across));
  }
  return level;
}

StaticRegion read_region(const Section& keys, const Mesh& mesh, std::optional<int> levels) {
  const StaticRegion region{
      keys.require<Vec3>("lower"), keys.require<Vec3>("upper"),
      read_level(keys, "level", keys.require<int>("level", between(1, most_levels)), mesh)};
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.active(axis) && region.upper[axis] <= region.lower[axis]) {
      keys.reject("upper", fmt::format("it must exceed lower along {}", "xyz"[axis]));
    }
    if (mesh.active(axis) &&
        (region.lower[axis] >= mesh.upper[axis] || region.upper[axis] <= mesh.lower[axis])) {
      keys.reject(
          region.lower[axis] >= mesh.upper[axis] ? "lower" : "upper",
          fmt::format(
              "the region lies outside the mesh, which runs from {} to {} along {}; move it",
              mesh.lower[axis], mesh.upper[axis], "xyz"[axis]));
    }
  }
  if (levels && region.level > *levels) {
    keys.reject("level",
                fmt::format("refinement.levels is {}; raise that, or lower this", *levels));
  }
  return region;
}

/// The fields on cells, and the vectors that three of them make.
std::map<std::string, std::vector<std::string>> known_quantities(const Declaration& declaration) {
  std::map<std::string, std::vector<std::string>> known;
  for (const FieldInfo& field : declaration.fields) {
    if (field.place == Place::cell) {
      known[field.name] = {field.name};
      if (field.vector_axis >= 0 &&
          field.name.ends_with(std::string("_") + "xyz"[field.vector_axis])) {
        known[field.name.substr(0, field.name.size() - 2)].push_back(field.name);
      }
    }
  }
  return known;
}

std::vector<std::vector<std::string>> read_quantities(const Section& keys,
                                                      const CriterionDefaults& defaults,
                                                      const Declaration& declaration,
                                                      const Refinable& solver) {
  const auto known = known_quantities(declaration);
  std::vector<std::string> names;
  std::ranges::transform(known, std::back_inserter(names),
                         [](const auto& entry) { return entry.first; });
  const auto& usual = defaults.fields.empty() ? solver.watched : defaults.fields;
  const auto fields = keys.get("fields", usual);
  if (fields.empty() || fields.size() < defaults.fields.size()) {
    keys.reject("fields",
                fmt::format("name the fields to watch, such as {}", fmt::join(usual, ", ")));
  }
  std::vector<std::vector<std::string>> quantities;
  quantities.reserve(fields.size());
  for (const std::string& word : fields) {
    quantities.push_back(known.at(keys.match("fields", word, names)));
  }
  return quantities;
}

ChosenCriterion read_criterion(const Section& keys, const std::string& module,
                               const Declaration& declaration, const Refinable& solver,
                               NamedFields& fields) {
  ChosenCriterion chosen{solver.criteria.make(module, keys), {}, 0, 0};
  const CriterionDefaults defaults = chosen.module.host().defaults();
  if (defaults.watches_formula) {
    chosen.quantities.emplace_back(1, fields.add_formula(keys, OnBadValue::fail));
  } else {
    chosen.quantities = read_quantities(keys, defaults, declaration, solver);
  }
  chosen.refine_above = keys.get("refine_above", defaults.refine_above, positive);
  chosen.coarsen_below =
      keys.get("coarsen_below", defaults.coarsen_share * chosen.refine_above, at_least(0));
  if (chosen.coarsen_below >= chosen.refine_above) {
    keys.reject("coarsen_below", "it must lie below refine_above, and best below half of it");
  }
  return chosen;
}

/// Each is made from the table [criterion.NAME], which may name another module.
std::vector<ChosenCriterion> read_criteria(const Input& input, const Declaration& declaration,
                                           const Refinable& solver, NamedFields& fields) {
  const Section keys = input.section("refinement");
  const Section tables = input.section("criterion");
  std::vector<std::string> names = solver.criteria.names();
  std::ranges::copy_if(tables.tables(), std::back_inserter(names),
                       [&](const std::string& name) { return !solver.criteria.contains(name); });
  std::vector<ChosenCriterion> criteria;
  const std::vector<std::string> usual =
      tables.tables().empty() ? solver.default_criteria : tables.tables();
  for (const std::string& word : keys.find<std::vector<std::string>>("criteria").value_or(usual)) {
    const std::string name = keys.match("criteria", word, names);
    const Section own = tables.section(name);
    const std::string module =
        own.one_of("module", solver.criteria.names(), solver.criteria.contains(name) ? name : "");
    criteria.push_back(read_criterion(own, module, declaration, solver, fields));
  }
  if (criteria.empty()) {
    keys.reject("criteria",
                "name at least one; for a mesh that does not adapt, leave refinement.levels out");
  }
  return criteria;
}

}  // namespace

RefinementSettings::RefinementSettings(const Input& input, const Mesh& root,
                                       const Declaration& declaration, const Refinable& solver,
                                       NamedFields& fields)
    : mesh(root),
      block(read_block(input.section("mesh"), root, declaration.ghosts)),
      most_blocks(input.section("refinement")
                      .get("max_blocks", most_blocks_ever, between(1, most_blocks_ever))) {
  const Section keys = input.section("refinement");
  const std::optional<int> adaptive = keys.find<int>("levels", between(0, most_levels));
  levels = read_level(keys, "levels", adaptive.value_or(0), mesh);
  for (const std::string& name : keys.section("region").tables()) {
    regions.push_back(read_region(keys.section("region").section(name), mesh, adaptive));
    levels = std::max(levels, regions.back().level);
  }
  if (!adaptive && input.section("").has("criterion")) {
    keys.reject("levels", "a criterion needs refinement.levels, the most levels that it may add");
  }
  if (adaptive) {
    criteria = read_criteria(input, declaration, solver, fields);
    interval = keys.get("interval", 5, at_least(1));
    margin = keys.get("margin", 2, between(0, 1000));
    patience = keys.get("patience", 3, between(1, 1e6));
  }
}

int RefinementSettings::least_level(const Tree& tree, const Leaf& leaf) const {
  const Range cells = tree.cells_of(leaf);
  const auto face_at = [&](int axis, int index) {
    const int root = index >> leaf.level;
    return mesh.lower_face(axis, root) +
           std::ldexp(index - (root << leaf.level), -leaf.level) * mesh.width(axis, root);
  };
  int least = 0;
  for (const StaticRegion& region : regions) {
    bool overlaps = true;
    for (int axis = 0; axis < 3; ++axis) {
      const double lower = face_at(axis, cells.begin[axis]);
      const double upper = face_at(axis, cells.end[axis]);
      // A region that ends on a block's face must not take the next block for its round-off.
      const double slack = 1e-6 * std::min(upper - lower, region.upper[axis] - region.lower[axis]);
      overlaps = overlaps && (!mesh.active(axis) || (region.lower[axis] < upper - slack &&
                                                     region.upper[axis] > lower + slack));
    }
    least = overlaps ? std::max(least, region.level) : least;
  }
  return least;
}

Tree RefinementSettings::with_regions(Tree tree) const {
  while (tree.size() <= most_blocks) {
    std::vector<Wish> wishes;
    for (const Leaf& leaf : tree.leaves()) {
      wishes.push_back(least_level(tree, leaf) > leaf.level ? Wish::split : Wish::stay);
    }
    if (std::ranges::count(wishes, Wish::split) == 0) {
      break;
    }
    tree = tree.with(tree.adapted(wishes));
  }
  return tree;
}

std::unique_ptr<RefinementSettings> read_refinement(const Input& input, const Mesh& mesh,
                                                    const Declaration& declaration,
                                                    const Solver& solver, NamedFields& fields) {
  const std::optional<Refinable> refinable = solver.refinable();
  if (!refinable || !asks_for_blocks(input)) {
    return nullptr;
  }
  return std::make_unique<RefinementSettings>(input, mesh, declaration, *refinable, fields);
}

}  // namespace lodestone::detail

int lodestone::levels_asked_for(const Input& input) {
  const Section keys = input.section("refinement");
  int levels = keys.find<int>("levels", between(0, detail::most_levels)).value_or(0);
  for (const std::string& name : keys.section("region").tables()) {
    levels = std::max(levels, keys.section("region").section(name).require<int>(
                                  "level", between(1, detail::most_levels)));
  }
  return levels;
}

bool lodestone::asks_for_blocks(const Input& input) {
  return levels_asked_for(input) > 0 || input.section("mesh").has("block") ||
         !input.section("criterion").tables().empty();
}
