#include "observables/views.hpp"

#include <fmt/format.h>

#include <numbers>
#include <set>

#include "lodestone/formula.hpp"
#include "loss_curves.hpp"

namespace lodestone::solar::detail {
namespace {

int read_axis(const Section& keys) {
  return keys.choose<int>("axis", {{"x", 0}, {"y", 1}, {"z", 2}}, "z");
}

ContinuumView read_continuum(const std::string& name, const Section& keys, double metallicity) {
  constexpr double cm_per_nm = 1e-7;
  const double wavelength = cm_per_nm * keys.require<double>("wavelength", between(200, 1e5));
  const double mu = keys.get("mu", 1.0, between(0.05, 1));
  const double azimuth = std::numbers::pi / 180 * keys.get("azimuth", 0.0);
  const double lean = std::sqrt(1 - mu * mu);
  return {{.name = name, .fields = {{name, "erg/cm**3/s/sr"}}, .on_corners = true},
          radiation::continuum_table(wavelength, metallicity),
          {lean * std::cos(azimuth), lean * std::sin(azimuth), mu}};
}

/// Each bin's field is named for the hundredths of log T at its middle.
ThinView read_emission_measure(const std::string& name, const Section& keys) {
  const double first = keys.get("first", 4.5, between(4.3, 9));
  const double last = keys.get("last", std::max(7.5, first), between(first, 9));
  const double step = keys.get("step", 0.1, between(0.02, 5));
  ThinView view{{.name = name}, {}};
  view.map.axis = read_axis(keys);
  for (int bin = 0; bin * step < last - first + 1e-6; ++bin) {
    const auto edge = [&](double side) { return std::pow(10, first + (bin + side) * step); };
    view.map.fields.push_back(
        {fmt::format("{}_{:.0f}", name, 100 * (first + bin * step)), "1/cm**5"});
    view.curve.push_back({edge(-0.5), edge(0.5), 0, 0});
  }
  return view;
}

ThinView read_euv(const std::string& name, const Section& keys) {
  ThinView view{{.name = name, .fields = {{name}}}, {}};
  view.map.axis = read_axis(keys);
  view.curve = read_response(keys);
  return view;
}

class Names {
 public:
  explicit Names(const Declaration& declaration) {
    std::ranges::transform(declaration.fields, std::inserter(taken_, taken_.end()),
                           &FieldInfo::name);
    for (const MapInfo& map : declaration.maps) {
      take(map);
    }
  }

  /// False if any of the map's names was taken.
  bool take(const MapInfo& map) {
    std::set<std::string> names{map.name};
    std::ranges::transform(map.fields, std::inserter(names, names.end()), &FieldInfo::name);
    taken_.merge(names);
    return names.empty();
  }

 private:
  std::set<std::string> taken_{"snapshot", "checkpoint", "failure", "time", "x", "y", "z"};
};

}  // namespace

Views read_views(const Input& input, const Declaration& declaration, double metallicity) {
  Views views;
  Names names(declaration);
  const auto read_all = [&](const char* table, auto& list, const auto& read) {
    const Section keys = input.section(table);
    for (const std::string& name : keys.tables()) {
      list.push_back(read(name, keys.section(name)));
      if (!is_formula_name(name) || !names.take(list.back().map)) {
        keys.reject(
            name,
            "name it with a-z, 0-9 and _, beginning with a letter, and unlike any field or series");
      }
    }
  };
  read_all("continuum", views.continuum, [&](const std::string& name, const Section& keys) {
    return read_continuum(name, keys, metallicity);
  });
  read_all("emission_measure", views.thin, read_emission_measure);
  read_all("euv", views.thin, read_euv);
  return views;
}

}  // namespace lodestone::solar::detail
