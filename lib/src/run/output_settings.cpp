#include "run/output_settings.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include "input/words.hpp"
#include "io/run_files.hpp"
#include "lodestone/files.hpp"

namespace lodestone::detail {
namespace {

using Names = std::vector<std::string>;

constexpr double most_snapshots = 1e6;

Names cell_fields(const std::vector<FieldInfo>& fields, bool with_hidden) {
  Names names;
  for (const FieldInfo& field : fields) {
    if (field.place == Place::cell &&
        (with_hidden || (field.role != Role::hidden && !field.on_request))) {
      names.push_back(field.name);
    }
  }
  return names;
}

ErrorBound read_bound(const Section& keys, ErrorBound fallback) {
  return {keys.get("relative_error", fallback.relative, between(0, 0.5)),
          keys.get("absolute_error", fallback.absolute, at_least(0))};
}

/// Returns their names.
Names read_fields(const Section& keys, const std::vector<FieldInfo>& declared, Series& series) {
  const ErrorBound common = read_bound(keys, {});
  Names names;
  const Section derived = keys.input().section("output").section("derived");
  for (const std::string& word :
       keys.get_with_new_tables("fields", cell_fields(declared, false), derived)) {
    const std::string name = keys.match("fields", word, cell_fields(declared, true));
    if (std::ranges::count(names, name) > 0) {
      keys.reject("fields", "list " + name + " only once");
    }
    names.push_back(name);
    const Section own = keys.section("field");
    const FieldInfo& info = *std::ranges::find(declared, name, &FieldInfo::name);
    series.fields.push_back({.name = name,
                             .unit = info.unit,
                             .error = own.has(name) ? read_bound(own.section(name), {}) : common,
                             .standard_name = info.standard_name});
  }
  for (const std::string& table : keys.section("field").tables()) {
    const Section own = keys.section("field").section(table);
    own.match(own.has("absolute_error") ? "absolute_error" : "relative_error", table, names);
  }
  return names;
}

void read_region(const Section& keys, const Mesh& mesh, Series& series) {
  series.region = {{}, mesh.cells};
  const int factor = keys.get("coarsen", 1, at_least(1));
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name(1, "xyz"[axis]);
    const int cells = mesh.cells[axis];
    if (const auto position =
            keys.section("slice").find<double>(name, between(mesh.lower[axis], mesh.upper[axis]))) {
      const int cell = mesh.cell_at(axis, *position);
      series.region = series.region.with(axis, cell, cell + 1);
      series.slice[axis] = position;
    } else if (mesh.active(axis)) {
      if (cells % factor != 0) {
        keys.reject("coarsen",
                    fmt::format("choose a divisor of the {} cells along {}", cells, name));
      }
      series.coarsen[axis] = factor;
    }
  }
}

std::optional<double> read_interval(const Section& keys, const char* key, double end,
                                    bool open_ended) {
  const std::optional<double> interval = keys.find<double>(key, positive);
  if (interval && !open_ended && end / *interval > most_snapshots) {
    keys.reject(key, "this asks for over a million snapshots; lengthen it");
  }
  return interval;
}

/// A series that is coarsened is meant to be small, and has no blocks by default.
void read_levels(const Section& keys, const RunOutline& run, int levels, Series& series) {
  series.level = keys.get("level", 0, between(0, levels));
  read_region(keys, run.mesh.refined(series.level), series);
  const bool coarsened = series.coarsen != Index{1, 1, 1};
  if (coarsened && !run.mesh.uniform_cartesian()) {
    keys.reject("coarsen",
                "a stretched or curved mesh of many blocks cannot be coarsened; leave it out");
  }
  series.with_blocks = levels > 0 && series.region.size() > 1 && keys.get("blocks", !coarsened);
}

Series read_series(const std::string& name, const Section& keys, const RunOutline& run) {
  Series series{.name = name,
                .schedule = {read_interval(keys, "interval", run.end, run.open_ended), run.end}};
  Names pictures = read_fields(keys, run.declaration.fields, series);
  if (run.levels) {
    read_levels(keys, run, *run.levels, series);
  } else {
    read_region(keys, run.mesh, series);
  }
  series.single_precision = read_precision(keys, 64) == 32;
  series.compress =
      keys.get("compress", false) || std::ranges::any_of(series.fields, [](const Dataset& field) {
        return field.error.relative > 0 || field.error.absolute > 0;
      });
  pictures.emplace_back("none");
  const std::string picture =
      keys.find<std::string>("picture") ? keys.one_of("picture", pictures) : pictures.front();
  series.picture = picture == "none" ? "" : picture;
  return series;
}

std::vector<Series> read_all_series(const Section& keys, const RunOutline& run) {
  std::vector<Series> all{read_series("snapshot", keys, run)};
  const Section extra = keys.section("series");
  for (const std::string& name : extra.tables()) {
    if (!is_identifier(name) || name == "snapshot" || name == checkpoint_series ||
        name == dump_series) {
      extra.reject(name,
                   "name a series with a-z, 0-9 and _, and not snapshot, checkpoint or failure");
    }
    all.push_back(read_series(name, extra.section(name), run));
  }
  std::erase_if(all, [](const Series& series) { return series.fields.empty(); });
  return all;
}

std::optional<double> read_map_interval(const Section& keys, double end, bool open_ended) {
  const std::optional<double> own = read_interval(keys, "map_interval", end, open_ended);
  return own ? own : keys.find<double>("interval");
}

void add_maps(const Section& keys, const Mesh& mesh, const std::vector<MapInfo>& maps,
              const Schedule& schedule, std::vector<Series>& all) {
  Names names;
  std::ranges::transform(maps, std::back_inserter(names), &MapInfo::name);
  for (const std::string& word : keys.get("maps", names)) {
    const MapInfo& map = *std::ranges::find(maps, keys.match("maps", word, names), &MapInfo::name);
    if (std::ranges::count(all, map.name, &Series::name) > 0) {
      keys.reject("maps", "list " + map.name + " only once, and give no other series its name");
    }
    Series series{.name = map.name,
                  .schedule = schedule,
                  .region = {along(map.axis, mesh.cells[map.axis] - 1), mesh.cells},
                  .picture = map.fields.at(0).name,
                  .on_corners = map.on_corners};
    for (const FieldInfo& field : map.fields) {
      series.fields.push_back(
          {.name = field.name, .unit = field.unit, .standard_name = field.standard_name});
    }
    all.push_back(std::move(series));
  }
}

/// Each kind has a series of its own name. It follows the snapshots unless it has its own interval.
void add_particle_series(const Section& output, const RunOutline& run, std::vector<Series>& all) {
  const std::vector<FieldInfo>& declared = run.declaration.fields;
  for (std::size_t kind = 0; const ParticleInfo& info : run.declaration.particles) {
    const Section keys = output.input().section("particles").section(info.name);
    if (!is_identifier(info.name) || info.name == "snapshot" || info.name == checkpoint_series ||
        info.name == dump_series || std::ranges::count(all, info.name, &Series::name) > 0) {
      keys.reject(
          "module",
          "name the particles with a-z, 0-9 and _, and not as any series of files is named");
    }
    const std::optional<double> own = read_interval(keys, "interval", run.end, run.open_ended);
    Series series{.name = info.name,
                  .schedule = {own ? own : output.find<double>("interval"), run.end},
                  .particles = kind++};
    for (const std::string& word : keys.get("record", Names{})) {
      const std::string name = keys.match("record", word, cell_fields(declared, true));
      if (std::ranges::count(series.fields, name, &Dataset::name) > 0) {
        keys.reject("record", "list " + name + " only once");
      }
      series.fields.push_back({name, std::ranges::find(declared, name, &FieldInfo::name)->unit});
    }
    if (keys.get("snapshots", true)) {
      all.push_back(std::move(series));
    }
  }
}

/// A key that is false, true, or a word for the middle one of three choices.
template <class Choice>
Choice read_switch(const Section& keys, const char* key, bool fallback, const std::string& middle,
                   const std::array<Choice, 3>& choices) {
  if (!keys.is_text(key)) {
    return keys.get(key, fallback) ? choices[2] : choices[0];
  }
  if (lower_case(keys.require<std::string>(key)) != middle) {
    keys.reject(key, fmt::format("expected true or false, without quotes, or \"{}\"", middle));
  }
  return choices[1];
}

}  // namespace

bool is_identifier(const std::string& name) {
  return !name.empty() && name.size() <= 100 &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

Range Series::coarse(const Range& fine) const {
  const auto scaled = [this](Index at) {
    const Index inside = at - region.begin;
    return Index{inside.x / coarsen.x, inside.y / coarsen.y, inside.z / coarsen.z};
  };
  const Range part = fine.intersection(region);
  return part.empty() ? Range{} : Range{scaled(part.begin), scaled(part.end)};
}

Index OutputSettings::granule() const {
  Index granule{1, 1, 1};
  for (const Series& one : series) {
    for (int axis = 0; axis < 3; ++axis) {
      granule[axis] = std::lcm(granule[axis], one.coarsen[axis]);
    }
  }
  return granule;
}

std::filesystem::path read_output_directory(const Input& input) {
  const Section keys = input.section("output");
  auto directory = keys.get<std::filesystem::path>("directory", "out");
  if (directory.empty()) {
    keys.reject("directory", "name a folder, or \".\" for the current one");
  }
  return directory;
}

OutputSettings read_output_settings(const Input& input, const RunOutline& run) {
  const auto& [mesh, declaration, end, open_ended, levels] = run;
  const Section keys = input.section("output");
  OutputSettings settings;
  settings.enabled = keys.get("enabled", true);
  settings.directory = read_output_directory(input);
  settings.overwrite =
      read_switch(keys, "overwrite", false, "results",
                  std::array{Overwrite::nothing, Overwrite::results, Overwrite::all});
  settings.series = read_all_series(keys, run);
  if (!declaration.maps.empty() && levels) {
    throw std::invalid_argument(
        "a solver on many blocks cannot declare maps; write a slice instead");
  }
  if (!declaration.maps.empty()) {
    add_maps(keys, mesh, declaration.maps, {read_map_interval(keys, end, open_ended), end},
             settings.series);
  }
  add_particle_series(keys, run, settings.series);
  const double history = keys.find<double>("history_interval", at_least(0)).value_or(end / 100);
  settings.history = {std::max(history, std::numeric_limits<double>::min()), end};
  settings.summaries = read_summaries(keys, run, settings.history);
  settings.checkpoints =
      read_switch(keys, "checkpoints", true, "if_unfinished",
                  std::array{Checkpoints::never, Checkpoints::if_unfinished, Checkpoints::always});
  settings.checkpoint = {keys.find<double>("checkpoint_interval", positive), end};
  settings.checkpoints_kept = keys.find<std::int64_t>("checkpoints_kept", at_least(1)).value_or(0);
  settings.background = keys.get("background", true);
  settings.io_ranks = keys.get("io_ranks", 0, at_least(0));
  constexpr std::int64_t values_per_mib = (1 << 20) / sizeof(double);
  settings.staging_values = keys.get("staging_mib", 2048, at_least(1)) * values_per_mib;
  settings.log_seconds = keys.get("log_seconds", 5.0, at_least(0));
  if (!settings.enabled) {
    settings.series.clear();
    settings.summaries.clear();
    settings.checkpoints = Checkpoints::never;
  }
  return settings;
}

Series dump_of(const Mesh& mesh, const std::vector<FieldInfo>& fields, bool with_blocks) {
  Series series{.name = dump_series, .region = {{}, mesh.cells}, .with_blocks = with_blocks};
  for (const FieldInfo& field : fields) {
    if (field.place == Place::cell && !field.on_request) {
      series.fields.push_back(
          {.name = field.name, .unit = field.unit, .standard_name = field.standard_name});
    }
  }
  return series;
}

}  // namespace lodestone::detail

std::optional<std::filesystem::path> lodestone::output_directory(const Input& input) {
  const bool enabled = input.section("output").get("enabled", true);
  return enabled ? std::optional(detail::read_output_directory(input)) : std::nullopt;
}
