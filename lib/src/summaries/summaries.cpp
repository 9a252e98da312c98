#include "summaries/summaries.hpp"

#include "run/phase.hpp"

namespace lodestone::detail {

void add_summary_files(const std::vector<Summary>& summaries, std::vector<OwnFile>& files) {
  for (const Summary& summary : summaries) {
    if (std::ranges::count(files, std::filesystem::path(summary.file), &OwnFile::path) > 0) {
      throw InputError(
          summary.file +
          " is one of the solver's own files; give its table in [output] another name");
    }
    files.push_back({.path = summary.file, .grows = true});
  }
}

double summary_bytes(const std::vector<Summary>& summaries, const Mesh& mesh, const Block& block,
                     int ranks) {
  double values = 0;
  for (const Summary& summary : summaries) {
    // A spectrum holds its field, two complex copies and, between ranks, two messages.
    const double transform = (ranks > 1 ? 9 : 5) * mesh.refined(summary.level).cell_count() / ranks;
    values = std::max(values, 2 * static_cast<double>(block.interior().size()) +
                                  (summary.kind == Summary::Kind::spectrum ? transform : 0));
  }
  return sizeof(double) * values;
}

void write_summary(const Summary& summary, const Domain& domain, NamedFields& fields,
                   const std::filesystem::path& directory, double time, std::int64_t step) {
  const Phase phase("history");
  fields.prepare(domain, time);
  const std::vector<HistoryColumns> rows = summary.kind == Summary::Kind::profile
                                               ? profile_rows(summary, domain, fields)
                                               : spectrum_rows(summary, domain, fields);
  if (domain.communicator().rank() == 0) {
    append_rows(directory / summary.file, time, step, rows);
  }
}

}  // namespace lodestone::detail
