#include "run/memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include "grid/block_mesh.hpp"
#include "grid/metric_tables.hpp"
#include "run/machine.hpp"
#include "run/mesh_survey.hpp"
#include "run/tree_snapshot.hpp"
#include "summaries/summaries.hpp"

namespace lodestone::detail {
namespace {

std::string shortage(double needed, double available, const char* where) {
  return needed <= available
             ? ""
             : fmt::format("the grid needs {} of memory {}, which has {}", describe_bytes(needed),
                           where, describe_bytes(available));
}

double largest_snapshot_bytes(const Plan& plan, const Block& block) {
  double largest = 0;
  for (const Series& series : plan.output.series) {
    if (!series.particles) {
      largest = std::max(largest, TreeSnapshot::bytes(series, block, plan.compute_ranks));
    }
  }
  return largest;
}

}  // namespace

Staging staging_for(const Plan& plan, const Block& block) {
  const OutputSettings& output = plan.output;
  // The blocks of a mesh that adapts grow in number, but the staging memory stays.
  const bool adapts = plan.refinement && !plan.refinement->criteria.empty();
  const std::int64_t blocks =
      plan.refinement ? (adapts ? 4 : 1) * (plan.first_tree->size() / plan.compute_ranks + 1) : 1;
  const std::int64_t field = blocks * Range{{}, block.cells + Index{1, 1, 1}}.size();
  const std::int64_t piece = std::min({largest_piece, output.staging_values / 2, field});
  if (!output.enabled || !(output.background || output.io_ranks > 0)) {
    return {piece, piece};
  }
  std::int64_t wanted = piece;  // lost where the ring wraps
  if (output.checkpoints == Checkpoints::always) {
    for (const FieldInfo& saved : plan.saved_fields()) {
      wanted += blocks * Range{{}, block.cells + stagger(saved.place)}.size();
    }
    wanted += plan.declaration.own_values_per_cell * blocks * Range{{}, block.cells}.size();
  }
  for (const Series& series : output.series) {
    const std::int64_t uniform = plan.refinement
                                     ? series.coarse(series.region).size() / plan.compute_ranks
                                     : series.coarse(block.interior().shifted(block.offset)).size();
    wanted += std::ssize(series.fields) * (uniform + (series.with_blocks ? field : 0));
  }
  return {piece, std::min(wanted, output.staging_values)};
}

MemoryNeed memory_for(const Plan& plan, const Block& block) {
  const auto stored = static_cast<double>(block.allocated().size());
  const double halo = stored - static_cast<double>(block.interior().size());
  const auto count = static_cast<double>(plan.saved_fields().size());
  // Each halo element has two offsets, and between ranks a place in two buffers.
  double exchange = 2 * halo * (1 + (plan.compute_ranks > 1 ? count : 0)) * sizeof(double);
  if (const auto& refinement = plan.refinement) {
    exchange = BlockMesh::bytes(block, static_cast<int>(count), refinement->levels > 0,
                                plan.compute_ranks) +
               MeshSurvey::bytes(*refinement, block) + largest_snapshot_bytes(plan, block);
  }
  const double metric =
      plan.declaration.any_mesh || plan.refinement ? MetricTables::bytes(block) : 0;
  exchange += summary_bytes(plan.output.summaries, plan.mesh, block, plan.compute_ranks);
  return {count * stored * sizeof(double) + exchange + metric + plan.solver->work_bytes(block),
          static_cast<double>(staging_for(plan, block).total) * sizeof(double)};
}

std::string find_memory_shortage(const MemoryNeed& need, const Communicator& ranks, double held) {
  const double on_host = need.staging + (on_gpu ? 0 : need.fields);
  const double on_node = ranks.node().reduce(on_host, Reduction::sum);
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  for (const std::string& problem :
       {on_gpu ? shortage(need.fields, gpu_memory() + held, "on a GPU") : "",
        shortage(on_node, host_memory(), "on a node"),
        shortage(on_host, static_cast<double>(address_space.rlim_cur), "in a process")}) {
    if (std::string first = ranks.first_nonempty(problem); !first.empty()) {
      return first;
    }
  }
  return "";
}

std::string describe_bytes(double bytes) {
  constexpr double mib = 1 << 20;
  constexpr double gib = 1 << 30;
  return fmt::format("{:.0f} bytes ({:.1f} {})", bytes, bytes / (bytes < gib ? mib : gib),
                     bytes < gib ? "MiB" : "GiB");
}

}  // namespace lodestone::detail
