#include "settings.hpp"

#include <set>

namespace lodestone::mhd::detail {
namespace {

std::vector<std::string> names_of_boundaries(const Modules& modules) {
  for (const char* builtin : {"periodic", "outflow", "reflecting", "fixed"}) {
    if (modules.boundaries.contains(builtin)) {
      throw std::invalid_argument(std::string("boundary name '") + builtin +
                                  "' is taken: choose another");
    }
  }
  std::vector<std::string> names = modules.boundaries.names();
  names.push_back(fixed_boundary);
  return names;
}

Scheme read_scheme(const Section& keys) {
  return {keys.choose<Reconstruction>("reconstruction",
                                      {{"plm", Reconstruction::plm},
                                       {"ppm", Reconstruction::ppm},
                                       {"wenoz", Reconstruction::wenoz}},
                                      "plm"),
          keys.choose<Riemann>(
              "riemann", {{"hlld", Riemann::hlld}, {"hll", Riemann::hll}, {"llf", Riemann::llf}},
              "hlld")};
}

DevicePtr<eos::EquationOfState> read_equation_of_state(const Input& input, const Modules& modules) {
  const std::string name =
      input.section("mhd").one_of("eos", modules.equations_of_state.names(), "ideal");
  return modules.equations_of_state.make(name, input.section("eos").section(name));
}

std::vector<DevicePtr<Source>> read_sources(const Input& input, const Modules& modules) {
  const Section keys = input.section("mhd");
  std::set<std::string> seen;
  std::vector<DevicePtr<Source>> sources;
  for (const std::string& word : keys.get<std::vector<std::string>>("sources", {})) {
    const std::string name = keys.match("sources", word, modules.sources.names());
    if (!seen.insert(name).second) {
      keys.reject("sources", "list " + name + " only once");
    }
    sources.push_back(modules.sources.make(name, input.section("source").section(name)));
  }
  return sources;
}

Kokkos::View<DeviceRef<Source>*> list_on_device(const std::vector<DevicePtr<Source>>& sources) {
  const Kokkos::View<DeviceRef<Source>*> list("lodestone::mhd::sources", sources.size());
  const auto host = Kokkos::create_mirror_view(list);
  std::ranges::transform(sources, host.data(), &DevicePtr<Source>::device);
  Kokkos::deep_copy(list, host);
  return list;
}

}  // namespace

Settings::Settings(const Input& input, const Modules& modules)
    : problem_keys(input.section("problem")),
      problem(modules.problems.make(problem_keys.one_of("name", modules.problems.names()),
                                    problem_keys)),
      boundary_names(names_of_boundaries(modules)),
      mesh(read_mesh(input, boundary_names)),
      stages(read_integrator(input)),
      cfl(input.section("time").get("cfl", 0.3,
                                    {.lowest = 0, .highest = 1, .excludes_lowest = true})),
      scheme(read_scheme(input.section("mhd"))),
      single_precision(read_precision(input.section("mhd"), 64) == 32),
      equation_of_state(read_equation_of_state(input, modules)),
      sources(read_sources(input, modules)),
      sources_on_device(list_on_device(sources)) {
  for (const auto& ends : mesh.boundary) {
    for (const std::string& name : ends) {
      if (modules.boundaries.contains(name) && boundaries.count(name) == 0) {
        boundaries[name] = modules.boundaries.make(name, input.section("boundary").section(name));
      }
    }
  }
}

GasLaw Settings::gas_law() const {
  const auto* ideal = dynamic_cast<const eos::IdealGas*>(&equation_of_state.host());
  return {ideal != nullptr ? ideal->gamma() : 0, equation_of_state.device()};
}

SourceTerms Settings::source_terms(const Block& block, double time) const {
  return {sources_on_device.data(), static_cast<int>(sources.size()), block, time};
}

bool Settings::has_fixed_boundary() const {
  return std::any_of(mesh.boundary.begin(), mesh.boundary.end(), [](const auto& ends) {
    return ends[0] == fixed_boundary || ends[1] == fixed_boundary;
  });
}

}  // namespace lodestone::mhd::detail
