#include "terms/diffusion_settings.hpp"

#include <algorithm>

#include "formulas/vocabulary.hpp"

namespace lodestone::mhd::detail {

namespace {

/// Whether the coefficient is a formula of more than constants.
bool varies(const Section& keys) {
  return keys.is_text("coefficient") &&
         !require_formula(keys, "coefficient", cell_vocabulary(keys.input())).constant();
}

}  // namespace

DiffusionSettings::DiffusionSettings(const Input& input, const Modules& modules) {
  const Section keys = input.section("diffusion");
  for (std::size_t term = 0; term < laws.size(); ++term) {
    const Section own = keys.section(transport_names.at(term));
    const bool is_formula = varies(own);
    const auto coefficient = is_formula ? 0 : own.find<double>("coefficient");
    if (!coefficient && !keys.has(transport_names.at(term)) && !own.find<std::string>("law")) {
      continue;
    }
    if (coefficient.value_or(0) < 0 && static_cast<Transport>(term) != Transport::hall) {
      own.reject("coefficient", "it must not be negative");
    }
    laws.at(term) = modules.diffusivities.make(
        own.one_of("law", modules.diffusivities.names(), is_formula ? "formula" : "constant"), own);
  }
  if (has_parabolic()) {
    super_steps =
        keys.choose<bool>("integrator", {{"explicit", false}, {"rkl2", true}}, "explicit");
  }
  if (super_steps) {
    most_stages = keys.get("most_stages", 30, between(2, 1000));
  }
}

int DiffusionSettings::count() const {
  return static_cast<int>(
      std::ranges::count_if(laws, [](const auto& law) { return static_cast<bool>(law); }));
}

}  // namespace lodestone::mhd::detail
