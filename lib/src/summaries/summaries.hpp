#pragma once

#include "io/history.hpp"
#include "run/named_fields.hpp"
#include "summaries/summary_settings.hpp"

namespace lodestone::detail {

// These are collective. Each gives the rows of one time, after NamedFields::prepare.

std::vector<HistoryColumns> profile_rows(const Summary& profile, const Domain& domain,
                                         const NamedFields& fields);
std::vector<HistoryColumns> spectrum_rows(const Summary& spectrum, const Domain& domain,
                                          const NamedFields& fields);

/// Adds their files to the solver's own, so that the run loop guards them. Throws if the solver has
/// taken one of their names.
void add_summary_files(const std::vector<Summary>& summaries, std::vector<OwnFile>& files);

/// The most memory that one of them takes on a rank while it is worked out, about. `mesh` is the
/// root level.
double summary_bytes(const std::vector<Summary>& summaries, const Mesh& mesh, const Block& block,
                     int ranks);

/// Collective. Adds the rows of the present state to the summary's file in `directory`.
void write_summary(const Summary& summary, const Domain& domain, NamedFields& fields,
                   const std::filesystem::path& directory, double time, std::int64_t step);

}  // namespace lodestone::detail
