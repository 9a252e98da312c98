#pragma once

#include <string>
#include <vector>

#include "cell.hpp"
#include "lodestone/exact_sum.hpp"
#include "lodestone/solver.hpp"
#include "lodestone/statistic.hpp"

namespace lodestone::mhd::detail {

/// One table [sum.NAME].
struct SumSettings {
  std::string name;
  DevicePtr<Integrand> integrand;
  Statistic statistic;
};

/// In the order of their names, which is that of their values in a kernel.
std::vector<SumSettings> read_sums(const Input& input, const Modules& modules);

/// The sums over the mesh that modules read. They have the same bits on any ranks.
class MeshSums {
 public:
  /// Collective.
  MeshSums(const std::vector<SumSettings>& settings, const GasLaw& gas_law, const Domain& domain);

  /// Collective. It passes over cells that are not physical.
  template <class Real>
  void update(const BasicFields<Real>& u, double time);

  /// For kernels, with the sums of the last update.
  Moment at(double time) const { return {time, on_device_.data()}; }
  /// The same sums as columns of history.csv.
  std::vector<Diagnostic> columns() const;

 private:
  const std::vector<SumSettings>* settings_;
  GasLaw gas_law_;
  const Domain* domain_;
  std::vector<ExactSum<1>> adders_;
  double volume_ = 0;
  Kokkos::View<double*> on_device_;
  std::vector<double> values_;
};

}  // namespace lodestone::mhd::detail
