#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "coupled/coupled.hpp"
#include "coupled/marcher.hpp"
#include "lodestone/field_name.hpp"
#include "lodestone/files.hpp"
#include "lodestone/loops.hpp"
#include "tables.hpp"

namespace lodestone::aero::detail {
namespace {

/// Whether a snapshot can hold a quantity of this name.
bool is_free_name(const std::string& name) { return is_field_name(name) && name.size() < 64; }

std::vector<std::string> read_unknowns(const Section& keys) {
  auto names = keys.require<std::vector<std::string>>("unknowns");
  for (std::string& name : names) {
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  }
  if (names.empty() || names.size() > 16 || !std::ranges::all_of(names, is_free_name) ||
      std::set(names.begin(), names.end()).size() < names.size()) {
    keys.reject("unknowns", "give 1 to 16 different names of a-z, 0-9 and _, not x, y, z or time");
  }
  return names;
}

Equation read_equation(const Section& keys, const Graph& graph, const Mesh& mesh) {
  Equation equation{.capacity = graph.named_by(keys, "capacity").value_or(-1),
                    .diffusivity = graph.named_by(keys, "diffusivity").value_or(-1),
                    .source = graph.named_by(keys, "source").value_or(-1),
                    .initial = keys.require<double>("initial")};
  for (int end = 0; end < 6; ++end) {
    const std::string key = fmt::format("{}_{}", end % 2 == 0 ? "lower" : "upper", "xyz"[end / 2]);
    if (const auto value = keys.find<double>(key)) {
      if (mesh.periodic(end / 2)) {
        keys.reject(key,
                    "this axis has no walls: give it cells, and a boundary that is not periodic");
      }
      equation.fixed_walls |= 1U << end;
      equation.wall_values.at(end) = *value;
    }
  }
  return equation;
}

void fill_unknown(const Domain& domain, int field, double value) {
  const Fields u = domain.state();
  for_each(
      "lodestone::aero::start", domain.block().interior(),
      KOKKOS_LAMBDA(Index at) { u(field, at) = value; });
}

void copy_quantity(const Quantities& all, int quantity, const Fields& out) {
  for_each(
      "lodestone::aero::quantity", out.range(),
      KOKKOS_LAMBDA(Index at) { out(0, at) = all.value(quantity, at); });
}

std::vector<Diagnostic> measure_unknown(const Domain& domain, int field, const std::string& name) {
  const Fields u = domain.state();
  const Range cells = domain.block().interior();
  const auto value = KOKKOS_LAMBDA(Index at) { return u(field, at); };
  return {{"mean_" + name,
           sum_over("lodestone::aero::mean", cells, value) / domain.mesh().cell_count()},
          {"max_" + name, max_over("lodestone::aero::most", cells, value), Reduction::max}};
}

/// Collective. Diffusion that runs backwards has no stable solution, though implicit steps hide
/// that. Values just below zero are the round-off or undershoot of a quantity that vanishes.
std::string find_backward_diffusion(const CoupledSettings& settings, const CoupledSystem& system) {
  for (std::size_t n = 0; n < settings.equations.size(); ++n) {
    const Equation& equation = settings.equations[n];
    for (const int quantity : {equation.capacity, equation.diffusivity}) {
      if (quantity < 0 || equation.diffusivity < 0) {
        continue;
      }
      const auto [least, most] = system.range_of(quantity);
      if (least < -0.01 * std::max(most, 0.0)) {
        return fmt::format(
            "'{}' has fallen to {:.3g}, so {} diffuses backwards; give a model that stays positive",
            settings.graph.names().at(quantity), least, settings.unknowns[n]);
      }
    }
  }
  return {};
}

constexpr const char* newton_table = "newton.csv";

class CoupledSolver final : public Solver {
 public:
  CoupledSolver(const Input& input, const Modules& modules)
      : settings_(input, modules), folder_(output_directory(input)) {
    counters()["newton_iterations"] = 0;
  }

  Declaration declare() const override {
    Declaration declaration{
        .fixed_dt = settings_.time_step.value_or(1),
        .case_name = fmt::format("aero coupled {}", fmt::join(settings_.unknowns, ", "))};
    for (std::size_t n = 0; const std::string& name : settings_.graph.names()) {
      if (is_free_name(name)) {
        const Role role = n++ < settings_.unknowns.size() ? Role::saved : Role::derived;
        declaration.fields.push_back({.name = name, .role = role});
      }
    }
    return declaration;
  }

  double work_bytes(const Block& block) const override {
    return CoupledSystem::bytes(settings_, block);
  }
  void allocate(Domain& domain) override {
    system_ = std::make_unique<CoupledSystem>(settings_, domain);
    marcher_.emplace(settings_, *system_, *this);
  }
  std::vector<SettableField> settable_fields() const override {
    std::vector<SettableField> fields(settings_.unknowns.size());
    std::ranges::transform(settings_.unknowns, fields.begin(),
                           [](const std::string& name) { return SettableField{name}; });
    return fields;
  }
  void state_changed(Domain& /*domain*/, double time) override { system_->evaluate(time); }
  double max_time_step(const Domain& /*domain*/) override {
    return settings_.time_step.value_or(1);
  }

  void initialize(Domain& domain) override {
    for (int n = 0; const Equation& equation : settings_.equations) {
      fill_unknown(domain, n++, equation.initial);
    }
  }

  std::vector<std::string> remarks() const override {
    const auto& names = settings_.graph.names();
    return {
        fmt::format("order of evaluation: {}",
                    fmt::join(names.begin() + settings_.graph.first_model(), names.end(), ", "))};
  }

  void advance(Domain& /*domain*/, double time, double dt) override {
    failure_ = settings_.time_step ? marcher_->advance(time, dt) : marcher_->settle(time + dt);
    if (!failure_.empty()) {
      system_->evaluate(time);
    }
  }

  std::string breakdown(const Domain& /*domain*/) override {
    const std::string cause = find_backward_diffusion(settings_, *system_);
    return cause.empty() ? failure_ : cause;
  }

  std::string progress() const override {
    const std::vector<double>& norms = marcher_->last_norms();
    return norms.empty()
               ? ""
               : fmt::format("residual {:.2e}  substeps {}", norms.back(), marcher_->substeps());
  }

  void derive(const Domain& /*domain*/, const std::string& name, const Fields& out) const override {
    const auto& names = settings_.graph.names();
    copy_quantity(system_->quantities(),
                  static_cast<int>(std::ranges::find(names, name) - names.begin()), out);
  }

  std::vector<Diagnostic> diagnose(const Domain& domain) const override {
    std::vector<Diagnostic> all;
    for (int n = 0; const std::string& name : settings_.unknowns) {
      std::ranges::copy(measure_unknown(domain, n++, name), std::back_inserter(all));
    }
    return all;
  }

  std::vector<OwnFile> own_files(int /*ranks*/) const override { return {{newton_table}}; }

  void finish(const Domain& domain) override {
    if (folder_ && domain.communicator().rank() == 0) {
      std::vector<double> rows;
      for (double iteration = 0; const double norm : marcher_->last_norms()) {
        rows.insert(rows.end(), {iteration++, norm});
      }
      write_table(*folder_ / newton_table, {"iteration", "residual"}, rows);
    }
  }

 private:
  CoupledSettings settings_;
  std::optional<std::filesystem::path> folder_;
  std::unique_ptr<CoupledSystem> system_;
  std::optional<Marcher> marcher_;
  std::string failure_;
};

}  // namespace

CoupledSettings::CoupledSettings(const Input& input, const Modules& modules)
    : unknowns(read_unknowns(input.section("coupled"))),
      graph(input, unknowns, modules.expressions),
      time_step(input.section("coupled").find<double>("time_step", positive)),
      tolerance(input.section("coupled").get("tolerance", 1e-9, between(1e-14, 1))),
      most_iterations(input.section("coupled").get("iterations", 30, between(1, 1000))) {
  input.section("coupled").fix({"unknowns", "time_step"});
  Input keys = input;
  keys.add_defaults("mesh.boundary = 'reflecting'");
  if (!time_step) {
    keys.add_defaults("time.end = 1");
  }
  const Mesh mesh = read_mesh(input);
  for (const std::string& name : unknowns) {
    input.section("equation").section(name).fix({"initial"});
    equations.push_back(read_equation(input.section("equation").section(name), graph, mesh));
  }
}

std::unique_ptr<Solver> make_coupled_solver(const Input& input, const Modules& modules) {
  return std::make_unique<CoupledSolver>(input, modules);
}

}  // namespace lodestone::aero::detail
