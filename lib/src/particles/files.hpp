#pragma once

// Particles in checkpoints and snapshots. Both hold them in the order of their ids, so a file does
// not depend on the ranks that wrote it.

#include "io/writer.hpp"
#include "lodestone/particles/store.hpp"
#include "run/named_fields.hpp"

namespace lodestone::detail {

/// The name of a kind's dataset in a checkpoint, and of the scalar that counts it there.
std::string stored_name(const ParticleInfo& info);

/// Collective. The dataset has a row for each column of the particles.
OwnArray array_to_save(const Particles& particles, const Communicator& ranks);
/// The array that reads this rank's even share of `total` particles into `rows`.
OwnArray array_to_restore(const ParticleInfo& info, std::int64_t total, const Communicator& ranks,
                          std::vector<double>& rows);

/// Collective. Hands each of the solver's particles to the rank that holds its position.
void rehome_particles(Solver& solver, const Domain& domain);

/// Collective. Completes `job`, whose datasets are the recorded fields, and writes it.
void write_particles(const Particles& particles, const Domain& domain, const NamedFields& fields,
                     FileJob job, std::int64_t piece_size, Writer& writer);

}  // namespace lodestone::detail
