#pragma once

#include "run/refinement_settings.hpp"

namespace lodestone::detail {

/// What the cells of one block ask, each as the directions in which they ask it of the block itself
/// and of its neighbours.
struct Requests {
  Directions finer = 0;
  Directions no_coarser = 0;
};

/// Asks the criteria about every cell.
class MeshSurvey {
 public:
  /// For the domain's present blocks.
  MeshSurvey(const RefinementSettings& settings, const Domain& domain);

  static double bytes(const RefinementSettings& settings, const Block& block);

  /// Collective. The requests of all leaves of the tree. The ghosts of the state are filled.
  std::vector<Requests> ask(const Domain& domain, NamedFields& fields, double time) const;

 private:
  std::vector<Quantity> load(const ChosenCriterion& criterion, const Domain& domain,
                             const NamedFields& fields) const;

  const RefinementSettings* settings_;
  Fields values_;
  Kokkos::View<Quantity*> quantities_;
  Kokkos::View<Requests*> requests_;
};

}  // namespace lodestone::detail
