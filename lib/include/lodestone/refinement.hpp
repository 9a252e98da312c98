#pragma once

// What decides where a mesh is refined.

#include <string>
#include <vector>

#include "lodestone/fields.hpp"
#include "lodestone/metric.hpp"
#include "lodestone/registry.hpp"

namespace lodestone {

/// One of the things that a criterion watches: a field, or the three components of a vector.
struct Quantity {
  int first_field;
  int components;
  /// A size below which changes do not count: a thousandth of the largest, unless the quantity is
  /// positive everywhere.
  double noise;
};

/// A cell and its neighbours, as a criterion sees them.
class Stencil {
 public:
  LODESTONE_INLINE Stencil(const Fields& values, const Metric& metric, const Quantity* quantities,
                           int count, Index at, double time)
      : values_(values),
        metric_(metric),
        quantities_(quantities),
        count_(count),
        at_(at),
        time_(time) {}

  /// The quantities are those of the key `fields`, in its order.
  LODESTONE_INLINE int count() const { return count_; }
  LODESTONE_INLINE const Quantity& quantity(int n) const { return quantities_[n]; }

  /// Quantity `n` in the cell that lies `step` away, by at most one cell along each axis it
  /// `spans`.
  LODESTONE_INLINE double operator()(int n, Index step = {}, int component = 0) const {
    return values_(quantities_[n].first_field + component, at_ + step);
  }

  /// False along a collapsed axis, and across a wall that the cell touches.
  LODESTONE_INLINE bool spans(int axis) const {
    const Placement& place = metric_.placement(at_);
    return place.inverse_spacing[axis] != 0 && at_[axis] > place.between_walls.begin[axis] &&
           at_[axis] + 1 < place.between_walls.end[axis];
  }

  LODESTONE_INLINE Vec3 position() const { return metric_.position(at_); }
  /// 0 along a collapsed axis.
  LODESTONE_INLINE double width(int axis) const {
    return metric_.placement(at_).inverse_spacing[axis] != 0 ? metric_.length(axis, at_) : 0;
  }
  LODESTONE_INLINE int level() const { return metric_.placement(at_).level; }
  LODESTONE_INLINE double time() const { return time_; }

 private:
  const Fields& values_;
  const Metric& metric_;
  const Quantity* quantities_;
  int count_;
  Index at_;
  double time_;
};

/// The values of a criterion's keys that the user leaves out.
struct CriterionDefaults {
  std::vector<std::string> fields{};  ///< if there are none, those that the solver watches
  double refine_above = 1;
  double coarsen_share = 0.25;   ///< `coarsen_below`, over `refine_above`
  bool watches_formula = false;  ///< whether its one quantity is the key `formula`, not `fields`
};

/// A device module, called for each cell at each check of the mesh.
class Criterion {
 public:
  KOKKOS_FUNCTION virtual ~Criterion() {}  // NOLINT(*-equals-default): nvcc needs a body

  /// How badly the cell is resolved. It is passed by value, so that a GPU does not give the callers
  /// of other modules as many registers as a criterion needs.
  KOKKOS_FUNCTION virtual double indicator(Stencil cell) const = 0;

  /// Called on the host.
  virtual CriterionDefaults defaults() const { return {}; }
};

using Criteria = Registry<DevicePtr<Criterion>>;

/// "gradient", "curvature", "value" and "formula".
Criteria builtin_criteria();

/// What a solver that can run on many blocks tells the run loop.
struct Refinable {
  /// The fields on cells that criteria watch by default. "a" stands for a_x, a_y and a_z together.
  std::vector<std::string> watched{};
  Criteria criteria = builtin_criteria();
  std::vector<std::string> default_criteria{"curvature"};
};

/// Whether the input asks for many blocks, and for how many levels above the root at most.
bool asks_for_blocks(const Input& input);
int levels_asked_for(const Input& input);

}  // namespace lodestone
