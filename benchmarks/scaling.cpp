// What more ranks gain, and what the halos between them cost.

#include <fmt/format.h>

#include <chrono>
#include <lodestone/mhd.hpp>
#include <thread>

#include "bench.hpp"

namespace bench {
namespace {

/// A barrier that leaves the idle ranks' cores idle.
void rest_until_all_arrive(const lodestone::Communicator& ranks) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(ranks.handle(), &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

/// The values that a block receives from other ranks in one exchange.
double received_values(const lodestone::Domain& domain) {
  const lodestone::Block& block = domain.block();
  const lodestone::Range filled{block.with_ghosts().begin,
                                block.with_ghosts().end + block.margin(1)};
  lodestone::Range own = filled;
  for (int axis = 0; axis < 3; ++axis) {
    if (block.cells[axis] < block.mesh_cells[axis]) {
      own = own.with(axis, 0, block.cells[axis]);
    }
  }
  return static_cast<double>(domain.state().count() * (filled.size() - own.size()));
}

/// The least of several tries, since ranks that share a device hold up each other's kernels.
double packing_seconds(const std::function<void()>& exchange) {
  double pack = std::numeric_limits<double>::infinity();
  double unpack = pack;
  for (int attempt = 0; attempt < 20; ++attempt) {
    auto seconds = seconds_by_label(Labels::kernels, "lodestone::halo::", exchange);
    pack = std::min(pack, seconds["pack"]);
    unpack = std::min(unpack, seconds["unpack"]);
  }
  return pack + unpack;
}

}  // namespace

Report scale(Benchmark benchmark, const Options& options) {
  Report report;
  double one_rank = 0;
  const int all = options.ranks.size();
  for (int ranks = 1; ranks < 2 * all; ranks *= 2) {
    const int count = std::min(ranks, all);
    Options part = options;
    part.ranks = options.ranks.split(options.ranks.rank() < count ? 0 : 1);
    if (options.ranks.rank() < count) {
      Report result = benchmark(part);
      const double rate = result.number("cell_steps_per_second");
      one_rank = count == 1 ? rate : one_rank;
      result.add("efficiency", rate / (count * one_rank));
      report.add(fmt::format("on_{}_ranks", count), result);
    }
    rest_until_all_arrive(options.ranks);
  }
  return report;
}

Report halo(const Options& options) {
  if (options.ranks.size() == 1) {
    throw lodestone::InputError("command line: halo needs several ranks; start it with mpirun");
  }
  const auto input = [](const Options& how) {
    return vortex(how, how.cells_or(96, 256),
                  {"output.enabled=false", "mhd.reconstruction=plm", "time.integrator=rk2"});
  };
  Options together = options;
  together.weak = true;
  Options apart = options;
  apart.ranks = options.ranks.split(options.ranks.rank());
  TimedRun run(together, input(together), lodestone::mhd::solver());
  TimedRun block(apart, input(apart), lodestone::mhd::solver());
  lodestone::Domain& domain = run.domain();
  const auto exchange = [&] { domain.fill_ghosts(domain.state()); };
  const auto stages = static_cast<double>(lodestone::read_integrator(input(apart)).size());

  Report report;
  const double step = run.measure(together, report);
  const double without = 1 / median(sample_rates(together, [&] { block.step(); }));
  const double bare = 1 / median(sample_rates(together, exchange));
  double alone = 0;
  if (options.ranks.rank() == 0) {
    alone = 1 / median(sample_rates(apart, [&] { block.step(); }));
  }
  rest_until_all_arrive(options.ranks);
  report.add("block_cells", options.cells_or(96, 256));
  report.add("exchanges_per_step", stages);
  report.add("step_seconds", step);
  report.add("step_seconds_without_messages", without);
  report.add("step_seconds_alone", alone);
  report.add("exchange_seconds", bare);
  report.add("hidden_share", 1 - (step - without) / (stages * bare));
  report.add("message_bytes", sizeof(double) * received_values(domain));
  report.add("packing_seconds", packing_seconds(exchange));
  report.add("ghost_layers", domain.block().ghosts.x);
  return report;
}

}  // namespace bench
