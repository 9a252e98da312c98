#include "run/restore.hpp"

#include <fmt/format.h>

#include "io/dataset_reader.hpp"
#include "particles/files.hpp"
#include "run/stored_arrays.hpp"

namespace lodestone::detail {
namespace {

[[noreturn]] void refuse_missing(const Plan& plan, const std::string& name) {
  std::string keys;
  for (const Change& change : plan.physics_changes) {
    keys += (keys.empty() ? " after the change to " : ", ") + change.key;
  }
  throw InputError(fmt::format(
      "{} holds no {}, which this input needs{}; resume with the input that made it, or start a "
      "new run",
      plan.resumed->path.string(), name, keys));
}

void read_arrays(const InputFile& file, const Plan& plan, const std::vector<OwnArray>& arrays) {
  Kokkos::View<double*, PinnedSpace> buffer;
  for (const OwnArray& array : arrays) {
    if (!file.has(array.name)) {
      refuse_missing(plan, array.name);
    }
    const DatasetReader reader(file, array.name, array.shape);
    for (const Range& part : array.parts) {
      for (const Range& box : cut(part, largest_piece)) {
        if (const auto size = static_cast<std::size_t>(box.size()); size > buffer.size()) {
          buffer = Kokkos::View<double*, PinnedSpace>("lodestone::restore::buffer", size);
        }
        reader.read(box, buffer.data());
        array.restore(Fields(buffer.data(), 1, box));
        Kokkos::fence();
      }
    }
  }
}

void read_particles(const InputFile& file, const Plan& plan, const Domain& domain) {
  for (Particles* particles : plan.solver->particles()) {
    const std::string name = stored_name(particles->info());
    if (!plan.resumed->scalars.contains(name)) {
      refuse_missing(plan, name);
    }
    std::vector<double> rows;
    if (const auto total = static_cast<std::int64_t>(plan.resumed->scalars.at(name)); total > 0) {
      read_arrays(file, plan,
                  {array_to_restore(particles->info(), total, domain.communicator(), rows)});
    }
    particles->append_rows(rows);
  }
  rehome_particles(*plan.solver, domain);
}

}  // namespace

void restore(const Plan& plan, Domain& domain) {
  const CheckpointHeader& checkpoint = *plan.resumed;
  Solver& solver = *plan.solver;
  const InputFile file(checkpoint.path);
  const bool gains_blocks = domain.has_tree() && !block_in(checkpoint);
  if (gains_blocks) {
    for (int field = 0; const FieldInfo& info : domain.saved()) {
      domain.load(checkpoint.path, info.name, domain.state(), field++);
    }
  } else {
    read_arrays(file, plan, saved_arrays(domain, true));
  }
  for (const auto& [name, count] : checkpoint.counters) {
    solver.counters()[name] = count;
  }
  for (const auto& [name, value] : checkpoint.scalars) {
    solver.scalars()[name] = value;
  }
  read_particles(file, plan, domain);
  if (!gains_blocks) {
    read_arrays(file, plan, solver.own_state(domain, checkpoint.stamp.time));
  }
}

}  // namespace lodestone::detail
