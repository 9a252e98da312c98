#pragma once

#include "lodestone/mesh.hpp"
#include "lodestone/metric.hpp"

namespace lodestone::detail {

/// Owns what a Metric reads.
class MetricTables {
 public:
  MetricTables(const Mesh& mesh, const Block& block);

  static double bytes(const Block& block);
  Metric metric() const { return metric_; }

 private:
  Kokkos::View<double*> values_;
  Metric metric_;
};

}  // namespace lodestone::detail
