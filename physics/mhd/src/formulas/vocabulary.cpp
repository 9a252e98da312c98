#include "formulas/vocabulary.hpp"

#include <fmt/format.h>

#include "lodestone/text_table.hpp"
#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

using Words = std::vector<std::string>;

void name_variable(Vocabulary& vocabulary, int variable, const std::string& name) {
  vocabulary.variables.resize(std::max<std::size_t>(vocabulary.variables.size(), variable + 1));
  vocabulary.variables[variable] = name;
}

void name_gas(Vocabulary& vocabulary, int first, const std::string& prefix, bool magnetic) {
  constexpr std::array names{"density",    "pressure",    "velocity_x",  "velocity_y",
                             "velocity_z", "mag_field_x", "mag_field_y", "mag_field_z"};
  for (int n = 0; n < (magnetic ? 8 : 5); ++n) {
    name_variable(vocabulary, first + n, prefix + names.at(n));
  }
}

/// That of the source thin_cooling, under whatever name it is listed, as the field `temperature`
/// has it.
double read_temperature_scale(const Input& input) {
  const Section tables = input.section("source");
  for (const std::string& name :
       input.section("mhd").get_with_new_tables("sources", tables.tables(), tables)) {
    const Section own = tables.section(name);
    if (to_lower_case(own.find<std::string>("module").value_or(name)) == "thin_cooling") {
      return own.get("temperature_scale", 1.0, positive);
    }
  }
  return 1;
}

/// Only an ideal or isothermal gas has these as formulas of its density and pressure.
void name_thermal_values(Vocabulary& vocabulary, const Input& input) {
  const bool ideal =
      to_lower_case(input.section("mhd").get<std::string>("eos", "ideal")) == "ideal";
  if (!ideal && !is_isothermal(input)) {
    return;
  }
  const double gamma = ideal ? input.section("mhd").get("gamma", 5.0 / 3, above(1)) : 1;
  const double scale = read_temperature_scale(input);
  vocabulary.shorthands["temperature"] =
      scale == 1 ? "pressure/density" : fmt::format("{}*pressure/density", scale);
  vocabulary.shorthands["sound_speed"] = fmt::format("sqrt({}*pressure/density)", gamma);
  vocabulary.shorthands["mach_number"] = "hypot(velocity_x, velocity_y, velocity_z)/sound_speed";
  vocabulary.reserved.insert({"temperature", "sound_speed"});
}

void name_sums(Vocabulary& vocabulary, const Input& input) {
  const Section tables = input.section("sum");
  for (int n = 0; const std::string& name : tables.tables()) {
    const bool taken = std::ranges::count(vocabulary.variables, name) > 0 ||
                       vocabulary.shorthands.contains(name) || name == "pi";
    if (taken || !is_formula_name(name) || n == symbol::most_sums) {
      tables.section(name).reject("formula",
                                  fmt::format("give each of at most {} sums a name of a-z, 0-9 and "
                                              "_ that means nothing else in a formula",
                                              symbol::most_sums));
    }
    name_variable(vocabulary, symbol::first_sum + n++, name);
  }
}

int scalar_count(const Input& input) {
  return input.section("mhd").get("scalars", 0, between(0, 1000));
}

}  // namespace

Words boundary_words(const Input& input) {
  Words words;
  for (const Words& ends :
       input.section("mesh").find<std::vector<Words>>("boundary").value_or(std::vector<Words>{})) {
    std::ranges::transform(ends, std::back_inserter(words),
                           [](const std::string& word) { return to_lower_case(word); });
  }
  return words;
}

Mesh mesh_for_modules(const Input& input) {
  Words words = boundary_words(input);
  std::erase(words, "axis");
  return read_any_mesh(input, words);
}

Vocabulary place_vocabulary(const Input& input) { return Vocabulary(mesh_for_modules(input)); }

Vocabulary sum_vocabulary(const Input& input) {
  Vocabulary vocabulary = place_vocabulary(input);
  name_sums(vocabulary, input);
  return vocabulary;
}

Vocabulary cell_vocabulary(const Input& input, bool with_sums) {
  Vocabulary vocabulary = place_vocabulary(input);
  name_gas(vocabulary, symbol::density, "", is_magnetic(input));
  name_variable(vocabulary, symbol::internal_energy, "internal_energy");
  name_thermal_values(vocabulary, input);
  if (is_magnetic(input)) {
    vocabulary.shorthands["plasma_beta"] =
        "2*pressure/(mag_field_x^2 + mag_field_y^2 + mag_field_z^2)";
  }
  for (int index = scalar_count(input) - 1; index >= 0; --index) {
    name_variable(vocabulary, symbol::first_scalar + index, "scalar_" + std::to_string(index));
  }
  if (with_sums) {
    name_sums(vocabulary, input);
  }
  return vocabulary;
}

Vocabulary ghost_vocabulary(const Input& input) {
  Vocabulary vocabulary = cell_vocabulary(input);
  name_variable(vocabulary, symbol::internal_energy, "");
  name_gas(vocabulary, symbol::mirror_gas, "mirror_", is_magnetic(input));
  if (vocabulary.shorthands.contains("temperature")) {
    vocabulary.shorthands["mirror_temperature"] =
        fmt::format("{}*mirror_pressure/mirror_density", read_temperature_scale(input));
  }
  return vocabulary;
}

std::vector<Formula> read_vector(const Section& keys, const std::string& key,
                                 const Vocabulary& vocabulary) {
  std::vector<Formula> formulas = find_formulas(keys, key, 3, vocabulary);
  formulas.resize(3);
  return formulas;
}

std::vector<Formula> read_magnetic_vector(const Section& keys, const std::string& key,
                                          const Vocabulary& vocabulary) {
  std::vector<Formula> formulas = read_vector(keys, key, vocabulary);
  if (!is_magnetic(keys.input()) &&
      std::ranges::any_of(formulas, [](const Formula& one) { return one.constant() != 0.0; })) {
    keys.reject(key, "mhd.magnetic is false, so leave it out or make it zero");
  }
  return formulas;
}

std::vector<Formula> read_scalars(const Section& keys, const Vocabulary& vocabulary) {
  const int count = list_length(keys, "scalars");
  if (count > FormulaProgram::most_formulas) {
    keys.reject("scalars",
                fmt::format("formulas can set only the first {} scalars; shorten the list",
                            FormulaProgram::most_formulas));
  }
  if (count > scalar_count(keys.input())) {
    keys.reject("scalars", fmt::format("mhd.scalars is {}; raise it to {}",
                                       scalar_count(keys.input()), count));
  }
  return find_formulas(keys, "scalars", count, vocabulary);
}

std::vector<std::optional<Formula>> read_gas(const Section& keys, const Vocabulary& vocabulary,
                                             bool with_field) {
  std::vector<std::optional<Formula>> values{find_formula(keys, "density", vocabulary),
                                             find_formula(keys, "pressure", vocabulary)};
  if (values[1] && is_isothermal(keys.input())) {
    keys.reject("pressure", isothermal_remedy(keys.input()));
  }
  for (int n = 0; n < 2; ++n) {
    if (values[n].value_or(Formula(1)).constant().value_or(1) <= 0) {
      keys.reject(n == 0 ? "density" : "pressure", "it must be above 0");
    }
  }
  std::ranges::copy(find_formulas(keys, "velocity", 3, vocabulary), std::back_inserter(values));
  values.resize(5);
  if (with_field && list_length(keys, "field") > 0) {
    std::ranges::copy(read_magnetic_vector(keys, "field", vocabulary), std::back_inserter(values));
  }
  values.resize(8);
  return values;
}

GasFormulas::GasFormulas(const Section& keys, const Vocabulary& vocabulary, bool with_field) {
  std::vector<Formula> formulas;
  for (const std::optional<Formula>& value : read_gas(keys, vocabulary, with_field)) {
    set_ |= value ? 1U << formulas.size() : 0;
    formulas.push_back(value.value_or(Formula()));
  }
  gas_ = FormulaProgram(keys.input(), formulas);
  const std::vector<Formula> scalars = read_scalars(keys, vocabulary);
  scalars_ = FormulaProgram(keys.input(), scalars);
  scalar_count_ = static_cast<int>(scalars.size());
}

}  // namespace lodestone::mhd::detail
