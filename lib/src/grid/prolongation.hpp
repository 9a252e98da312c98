#pragma once

#include "grid/transfer_plan.hpp"
#include "lodestone/box_list.hpp"
#include "lodestone/field_info.hpp"
#include "lodestone/fields.hpp"
#include "lodestone/metric.hpp"

namespace lodestone::detail {

/// How a field passes between levels.
struct LevelTraits {
  Place place = Place::cell;
  int carried_by = -1;
  /// True for the first of three fields on the faces across x, y and z: a vector whose divergence
  /// is kept.
  bool leads_face_vector = false;
};

std::vector<LevelTraits> level_traits(const std::vector<FieldInfo>& fields);

/// Interpolates fields from the coarse copies of blocks, with limited slopes. The mean of the
/// children is the coarse value, and a face vector keeps its divergence (Tóth and Roe 2002).
class Prolongation {
 public:
  Prolongation(const ProlongationPlan& plan, const Tree& tree);

  const BoxList& coarse_cells() const { return coarse_cells_; }

  /// `traits` is a device array, or null if all fields lie in cells and take central slopes.
  template <class Real>
  void apply(const Fields& coarse, const BasicFields<Real>& fine, const LevelTraits* traits,
             const Metric& metric, bool uniform) const;

 private:
  BoxList coarse_cells_;
  Kokkos::View<Directions*> interpolated_;
  Index active_;
  Index half_;
};

}  // namespace lodestone::detail
