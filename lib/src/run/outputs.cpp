#include "run/outputs.hpp"

#include <thread>

#include "io/history.hpp"
#include "io/run_files.hpp"
#include "lodestone/particles/store.hpp"
#include "run/machine.hpp"
#include "run/phase.hpp"
#include "summaries/summaries.hpp"

namespace lodestone::detail {

Outputs::Outputs(const Plan& plan, const Domain& domain, const IoGroups& groups)
    : plan_(&plan),
      domain_(&domain),
      staging_(staging_for(plan, domain.block())),
      memory_("lodestone::output::staging", static_cast<std::size_t>(staging_.total)),
      stager_(plan, domain, staging_.piece) {
  const Communicator& ranks = domain.communicator();
  const std::span<double> memory(memory_.data(), memory_.size());
  if (plan.output.io_ranks > 0) {
    method_ = "by dedicated I/O ranks";
    writer_ = groups.make_client(memory);
  } else if (plan.output.background && (ranks.size() == 1 || mpi_allows_threads())) {
    method_ = "by a background thread";
    writer_ = make_background_writer(ranks, memory);
  } else {
    method_ = plan.output.background ? "in the step loop (MPI lacks MPI_THREAD_MULTIPLE)" : method_;
    writer_ = make_direct_writer(ranks, memory);
  }
  if (plan.resumed) {
    next_index_ = plan.resumed->next_index;
    checkpoint_step_ = plan.resumed->stamp.step;
    history_step_ = plan.resumed->stamp.step;
  }
}

Stamp Outputs::stamp(const Clock& clock) const {
  return {clock.time,    clock.step,          plan_->settings,
          plan_->run_id, plan_->file_digests, plan_->changes};
}

/// A rank whose writer has failed must notice before it waits, in the next step, for a rank that
/// the failure has left without staging room.
void Outputs::wait_for_other_ranks() {
  if (domain_->communicator().size() == 1) {
    return;
  }
  // A barrier cannot be cancelled, and MPI would go on using its freed communicator. So this copy
  // is leaked on purpose if the writer throws.
  const auto* ranks = new Communicator(domain_->communicator());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(ranks->handle(), &request);
  for (int done = 0; done == 0; std::this_thread::yield()) {
    writer_->poll();
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  delete ranks;
}

double Outputs::next_landing(double time) const {
  double landing =
      plan_->output.series.empty() ? plan_->time.end : std::numeric_limits<double>::infinity();
  for (const Series& series : plan_->output.series) {
    landing = std::min(landing, series.schedule.has_interval() ? series.schedule.next_after(time)
                                                               : plan_->time.end);
  }
  return landing;
}

void Outputs::write_snapshot(const Series& series, const Clock& clock) {
  const Phase phase("snapshots");
  stager_.write_snapshot(*writer_, series, FileKind::snapshot, next_index_[series.name],
                         stamp(clock));
  snapshot_step_[series.name] = clock.step;
  wait_for_other_ranks();
}

void Outputs::write_summaries(const Clock& clock, std::optional<double> before) {
  for (const Summary& summary : plan_->output.summaries) {
    const bool due = !before || summary.schedule.falls_in(*before, clock.time);
    const auto last = summary_step_.find(summary.file);
    if (due && (last == summary_step_.end() || last->second != clock.step)) {
      write_summary(summary, *domain_, *plan_->fields, plan_->output.directory, clock.time,
                    clock.step);
      summary_step_[summary.file] = clock.step;
    }
  }
}

void Outputs::write_first(const Clock& clock) {
  stager_.provide_fitted_corners();
  if (plan_->resumed) {
    return;
  }
  write_history(clock);
  write_summaries(clock);
  for (const Series& series : plan_->output.series) {
    write_snapshot(series, clock);
    ++next_index_[series.name];
  }
}

void Outputs::write_due(double before, const Clock& clock) {
  const OutputSettings& output = plan_->output;
  if (output.history.falls_in(before, clock.time)) {
    write_history(clock);
  }
  write_summaries(clock, before);
  for (const Series& series : output.series) {
    if (series.schedule.has_interval() ? series.schedule.falls_in(before, clock.time)
                                       : clock.time == plan_->time.end) {
      write_snapshot(series, clock);
      ++next_index_[series.name];
    }
  }
}

void Outputs::write_last_snapshots(const Clock& clock) {
  write_summaries(clock);
  for (const Series& series : plan_->output.series) {
    if (const auto last = snapshot_step_.find(series.name);
        last == snapshot_step_.end() || last->second != clock.step) {
      write_snapshot(series, clock);
    }
  }
}

void Outputs::write_history(const Clock& clock) {
  if (!plan_->output.enabled || std::exchange(history_step_, clock.step) == clock.step) {
    return;
  }
  const Phase phase("history");
  const Communicator& ranks = domain_->communicator();
  HistoryColumns columns{{"dt", clock.dt}};
  for (const Diagnostic& diagnostic : plan_->solver->diagnose(*domain_)) {
    columns.emplace_back(diagnostic.name, ranks.reduce(diagnostic.value, diagnostic.across_ranks));
  }
  if (plan_->refinement) {
    columns.emplace_back("cells", domain_->cell_count());
  }
  for (const Particles* particles : plan_->solver->particles()) {
    columns.emplace_back(particles->info().name + "_count",
                         ranks.reduce(particles->size(), Reduction::sum));
  }
  for (const auto& [name, count] : plan_->solver->counters()) {
    columns.emplace_back(name, static_cast<double>(count));
  }
  std::ranges::move(plan_->columns.measure(*domain_, clock.time), std::back_inserter(columns));
  if (ranks.rank() == 0) {
    append_history(plan_->output.directory / history_name, clock.time, clock.step, columns);
  }
}

void Outputs::write_checkpoint(const Clock& clock) {
  if (plan_->output.checkpoints == Checkpoints::never ||
      std::exchange(checkpoint_step_, clock.step) == clock.step) {
    return;
  }
  const Phase phase("checkpoints");
  const std::int64_t index = next_index_[checkpoint_series]++;
  stager_.write_checkpoint(*writer_, index, stamp(clock), next_index_);
  wait_for_other_ranks();
}

std::filesystem::path Outputs::write_dump(const Clock& clock) {
  flush();
  const Communicator& ranks = domain_->communicator();
  const std::filesystem::path& directory = plan_->output.directory;
  Series dump = dump_of(plan_->mesh, plan_->declaration.fields, domain_->finest_level() > 0);
  if (ranks.rank() == 0) {
    std::filesystem::create_directories(directory);
    // A run without output has not cleared the folder, so a dump there is another run's.
    for (int number = 2; std::filesystem::exists(directory / (dump.name + ".h5")); ++number) {
      dump.name = dump_series + "_" + std::to_string(number);
    }
  }
  dump.name = ranks.broadcast(dump.name);
  stager_.write_snapshot(*make_direct_writer(ranks, {memory_.data(), memory_.size()}), dump,
                         FileKind::dump, 0, stamp(clock));
  ranks.barrier();
  return directory / (dump.name + ".h5");
}

void Outputs::flush() {
  const Phase phase("waiting for files");
  writer_->flush();
  wait_for_other_ranks();
}

}  // namespace lodestone::detail
