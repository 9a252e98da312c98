#pragma once

#include <memory>

#include "grid/tree.hpp"
#include "run/named_fields.hpp"

namespace lodestone::detail {

/// A box that is always refined to at least `level`.
struct StaticRegion {
  Vec3 lower;
  Vec3 upper;
  int level;
};

struct ChosenCriterion {
  DevicePtr<Criterion> module;
  /// The names of the fields of each quantity.
  std::vector<std::vector<std::string>> quantities;
  double refine_above;
  double coarsen_below;
};

/// `mesh.block` and [refinement].
struct RefinementSettings {
  RefinementSettings(const Input& input, const Mesh& root, const Declaration& declaration,
                     const Refinable& solver, NamedFields& fields);

  /// The level that the regions ask of a leaf.
  int least_level(const Tree& tree, const Leaf& leaf) const;
  /// `tree`, split until the regions are content, or until it has more than `most_blocks`.
  Tree with_regions(Tree tree) const;

  Mesh mesh;
  Index block;
  std::vector<StaticRegion> regions;
  int levels = 0;                         ///< the finest that a leaf may have
  std::vector<ChosenCriterion> criteria;  ///< none if the mesh does not adapt
  int interval = 1;
  int margin = 0;
  int patience = 1;
  int most_blocks;
};

/// Null if the run has one block on each rank.
std::unique_ptr<RefinementSettings> read_refinement(const Input& input, const Mesh& mesh,
                                                    const Declaration& declaration,
                                                    const Solver& solver, NamedFields& fields);

}  // namespace lodestone::detail
