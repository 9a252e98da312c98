#include "terms/mesh_sums.hpp"

namespace lodestone::mhd {

MeshSum::MeshSum(const Input& input, const std::string& name) {
  const Section tables = input.section("sum");
  const std::vector<std::string> names = tables.tables();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    tables.reject(name, "a module needs this sum; add the table [sum." + name +
                            "], with a formula or a module");
  }
  index_ = static_cast<int>(found - names.begin());
}

namespace detail {
namespace {

constexpr const char* sum_label = "lodestone::mhd::sum";

struct CellVolume {
  Metric metric;
  KOKKOS_FUNCTION std::array<double, 1> operator()(Index at) const { return {metric.volume(at)}; }
};

/// `factor` times the integrand, or `unsound` in a cell that is not physical.
template <class Real>
struct AskIntegrand {
  DeviceRef<Integrand> integrand;
  GasLaw gas_law;
  Metric metric;
  BasicFields<Real> u;
  double time;
  double factor = 1;
  double unsound = 0;

  KOKKOS_FUNCTION double operator()(Index at) const {
    const Flow<double> flow = gas_law.flow(u, at);
    return flow.physical() ? factor * integrand->value(gas_law.cell(
                                          flow, u, at, metric.position(at), {time, nullptr}))
                           : unsound;
  }
};

template <class Real>
struct WeighByVolume {
  AskIntegrand<Real> ask;
  KOKKOS_FUNCTION std::array<double, 1> operator()(Index at) const {
    return {ask(at) * ask.metric.volume(at)};
  }
};

}  // namespace

std::vector<SumSettings> read_sums(const Input& input, const Modules& modules) {
  const Section tables = input.section("sum");
  std::vector<SumSettings> sums;
  for (const std::string& name : tables.tables()) {
    const Section keys = tables.section(name);
    const std::string module = keys.one_of("module", modules.integrands.names(),
                                           modules.integrands.contains(name) ? name : "formula");
    sums.push_back({name, modules.integrands.make(module, keys), read_statistic(keys)});
  }
  return sums;
}

MeshSums::MeshSums(const std::vector<SumSettings>& settings, const GasLaw& gas_law,
                   const Domain& domain)
    : settings_(&settings),
      gas_law_(gas_law),
      domain_(&domain),
      adders_(settings.size()),
      on_device_("lodestone::mhd::sums", settings.size()),
      values_(settings.size()) {
  if (!settings.empty()) {
    volume_ = ExactSum<1>()(sum_label, domain, CellVolume{domain.metric()})[0];
  }
}

template <class Real>
void MeshSums::update(const BasicFields<Real>& u, double time) {
  for (std::size_t n = 0; n < values_.size(); ++n) {
    const Statistic statistic = (*settings_)[n].statistic;
    AskIntegrand<Real> ask{(*settings_)[n].integrand.device(), gas_law_, domain_->metric(), u,
                           time};
    if (statistic == Statistic::integral || statistic == Statistic::mean) {
      values_[n] = adders_[n](sum_label, *domain_, WeighByVolume<Real>{ask})[0] /
                   (statistic == Statistic::mean ? volume_ : 1);
      continue;
    }
    ask.factor = statistic == Statistic::greatest ? 1 : -1;
    ask.unsound = -HUGE_VAL;
    values_[n] =
        ask.factor * domain_->communicator().reduce(
                         max_over(sum_label, domain_->block().interior(), ask), Reduction::max);
  }
  if (!values_.empty()) {
    Kokkos::deep_copy(
        on_device_, Kokkos::View<const double*, Kokkos::HostSpace>(values_.data(), values_.size()));
  }
}

template void MeshSums::update(const BasicFields<float>&, double);
template void MeshSums::update(const Fields&, double);

std::vector<Diagnostic> MeshSums::columns() const {
  std::vector<Diagnostic> columns;
  columns.reserve(values_.size());
  for (std::size_t n = 0; n < values_.size(); ++n) {
    columns.push_back({"sum_" + (*settings_)[n].name, values_[n], Reduction::max});
  }
  return columns;
}

}  // namespace detail
}  // namespace lodestone::mhd
