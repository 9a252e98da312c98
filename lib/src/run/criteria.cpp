#include <cmath>

#include "lodestone/refinement.hpp"

namespace lodestone {
namespace {

/// The largest over the quantities of the root of the ratio of two sums. `add(below, own, above,
/// noise, top, bottom)` adds to them for each component along each axis.
template <class Add>
LODESTONE_INLINE double largest_ratio(const Stencil& cell, const Add& add) {
  const Triple<bool> spans{cell.spans(0), cell.spans(1), cell.spans(2)};
  double largest = 0;
  for (int n = 0; n < cell.count(); ++n) {
    const Quantity quantity = cell.quantity(n);
    double top = 0;
    double bottom = 0;
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      double along_axis = 0;
      for (int part = 0; spans[axis] && part < quantity.components; ++part) {
        add(cell(n, along(axis, -1), part), cell(n, {}, part), cell(n, along(axis), part),
            quantity.noise, top, along_axis);
      }
      bottom = simd::max(bottom, along_axis);
    }
    largest = top > largest * bottom && bottom > 0 ? top / bottom : largest;
  }
  return std::sqrt(largest);
}

/// The change across a cell, over the value.
class GradientCriterion final : public Criterion {
 public:
  explicit GradientCriterion(const Section& /*keys*/) {}

  CriterionDefaults defaults() const override { return {.refine_above = 0.1}; }

  KOKKOS_FUNCTION double indicator(Stencil cell) const override {
    return largest_ratio(cell, [](double below, double own, double above, double noise, double& top,
                                  double& bottom) {
      const double size = simd::max(simd::abs(own), 100 * noise);
      top += 0.25 * (above - below) * (above - below);
      bottom += size * size;
    });
  }
};

/// The size of a field or of a vector. Neither the fields nor the limit have a default.
class ValueCriterion final : public Criterion {
 public:
  explicit ValueCriterion(const Section& keys) {
    keys.require<double>("refine_above", positive);
    keys.require<std::vector<std::string>>("fields");
  }

  CriterionDefaults defaults() const override { return {.coarsen_share = 0.5}; }

  KOKKOS_FUNCTION double indicator(Stencil cell) const override {
    double largest = 0;
    for (int n = 0; n < cell.count(); ++n) {
      double square = 0;
      for (int part = 0; part < cell.quantity(n).components; ++part) {
        square += cell(n, {}, part) * cell(n, {}, part);
      }
      largest = simd::max(largest, square);
    }
    return std::sqrt(largest);
  }
};

/// The value of a formula. The default limits suit a condition, which is 1 or 0.
class FormulaCriterion final : public Criterion {
 public:
  explicit FormulaCriterion(const Section& /*keys*/) {}

  CriterionDefaults defaults() const override {
    return {.refine_above = 0.5, .coarsen_share = 0.5, .watches_formula = true};
  }

  KOKKOS_FUNCTION double indicator(Stencil cell) const override { return cell(0); }
};

/// The second difference over the first ones, with a filter against ripples (Löhner 1987).
class CurvatureCriterion final : public Criterion {
 public:
  explicit CurvatureCriterion(const Section& keys)
      : filter_(keys.get("filter", 0.01, at_least(0))) {}

  CriterionDefaults defaults() const override { return {.refine_above = 0.3}; }

  KOKKOS_FUNCTION double indicator(Stencil cell) const override {
    return largest_ratio(cell, [filter = filter_](double below, double own, double above,
                                                  double noise, double& top, double& bottom) {
      const double bend = (above + below) - 2 * own;
      const double size = (simd::abs(above - own) + simd::abs(own - below)) + noise +
                          filter * ((simd::abs(above) + simd::abs(below)) + 2 * simd::abs(own));
      top += bend * bend;
      bottom += size * size;
    });
  }

 private:
  double filter_;
};

}  // namespace

Criteria builtin_criteria() {
  Criteria criteria;
  criteria.add<GradientCriterion>("gradient");
  criteria.add<CurvatureCriterion>("curvature");
  criteria.add<ValueCriterion>("value");
  criteria.add<FormulaCriterion>("formula");
  criteria.allow_replacing();
  return criteria;
}

}  // namespace lodestone
