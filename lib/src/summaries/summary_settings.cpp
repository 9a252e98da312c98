#include "summaries/summary_settings.hpp"

#include <fmt/format.h>

#include "input/words.hpp"
#include "run/output_settings.hpp"
#include "summaries/shells.hpp"

namespace lodestone::detail {
namespace {

using Names = std::vector<std::string>;

constexpr double most_shells = 1e7;

/// The key `fields`, in which a name without its _x stands for the whole vector.
Names read_summary_fields(const Section& keys, const Declaration& declaration, bool required) {
  Names known;
  Names usual;
  for (const FieldInfo& field : declaration.fields) {
    if (field.place == Place::cell) {
      known.push_back(field.name);
      usual.insert(usual.end(), field.role == Role::hidden || field.on_request ? 0 : 1, field.name);
    }
  }
  const auto is_known = [&](const std::string& name) {
    return std::ranges::count(known, name) > 0;
  };
  Names names;
  for (const std::string& word :
       required ? keys.require<Names>("fields") : keys.get("fields", usual)) {
    const std::string stem = lower_case(word);
    Names parts{stem + "_x", stem + "_y", stem + "_z"};
    std::erase_if(parts, std::not_fn(is_known));
    for (const std::string& name :
         parts.empty() || is_known(stem) ? Names{keys.match("fields", word, known)} : parts) {
      if (std::ranges::count(names, name) > 0) {
        keys.reject("fields", "list " + name + " only once");
      }
      names.push_back(name);
    }
  }
  if (names.empty()) {
    keys.reject("fields", "list at least one field, or leave the whole table out");
  }
  return names;
}

int read_axis(const Section& keys, const Mesh& mesh) {
  const char* last = mesh.active(2) ? "z" : (mesh.active(1) ? "y" : "x");
  return keys.choose<int>("axis", {{"x", 0}, {"y", 1}, {"z", 2}}, last);
}

void refuse_unfit_mesh(const Section& keys, const RunOutline& run, int level) {
  if (!run.mesh.uniform_cartesian() || run.declaration.corner) {
    keys.reject("fields", "a spectrum needs a uniform Cartesian mesh; leave this table out");
  }
  if (Shells(run.mesh.refined(level)).count() > most_shells) {
    keys.reject("fields",
                "the box is over 1e7 times as long as its shortest wave, and each multiple would "
                "be a row; leave this table out");
  }
}

Summary read_summary(Summary::Kind kind, const Section& keys, const RunOutline& run,
                     const Schedule& history) {
  const bool is_spectrum = kind == Summary::Kind::spectrum;
  Summary summary{.kind = kind,
                  .fields = read_summary_fields(keys, run.declaration, is_spectrum),
                  .schedule = history,
                  .level = run.levels ? keys.get("level", 0, between(0, *run.levels)) : 0};
  if (const std::optional<double> interval = keys.find<double>("interval", at_least(0))) {
    summary.schedule = {std::max(*interval, std::numeric_limits<double>::min()), run.end};
  }
  if (is_spectrum) {
    refuse_unfit_mesh(keys, run, summary.level);
    if (std::ranges::count(summary.fields, "k") + std::ranges::count(summary.fields, "power") > 0) {
      keys.reject("fields", "k and power are columns of a spectrum already; rename that field");
    }
  } else {
    summary.axis = read_axis(keys, run.mesh);
  }
  return summary;
}

}  // namespace

std::vector<Summary> read_summaries(const Section& keys, const RunOutline& run,
                                    const Schedule& history) {
  std::vector<Summary> all;
  for (const Summary::Kind kind : {Summary::Kind::profile, Summary::Kind::spectrum}) {
    const std::string word = kind == Summary::Kind::profile ? "profile" : "spectrum";
    const Section tables = keys.section(word);
    for (const std::string& name : tables.tables()) {
      if (!is_identifier(name)) {
        tables.reject(name, fmt::format("name a {} with a-z, 0-9 and _", word));
      }
      all.push_back(read_summary(kind, tables.section(name), run, history));
      all.back().file = fmt::format("{}.{}.csv", word, name);
    }
  }
  return all;
}

}  // namespace lodestone::detail
