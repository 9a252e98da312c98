#pragma once

#include "lodestone/axis_tables.hpp"
#include "lodestone/metric.hpp"

namespace lodestone::detail {

/// Owns what a Metric reads.
class MetricTables {
 public:
  explicit MetricTables(const Domain& domain);

  static double bytes(const Block& block);
  Metric metric() const { return metric_; }

 private:
  AxisTables tables_;
  Kokkos::View<Placement*> placements_;
  Metric metric_;
};

}  // namespace lodestone::detail
