#include <condition_variable>
#include <mutex>

#include "io/hdf5_queue.hpp"
#include "io/staging_ring.hpp"
#include "io/write_file.hpp"
#include "io/writer.hpp"
#include "lodestone/error.hpp"

namespace lodestone::detail {
namespace {

std::size_t size_of(const Piece& piece) { return static_cast<std::size_t>(piece.box.size()); }

class DirectWriter final : public Writer {
 public:
  DirectWriter(Communicator ranks, std::span<double> staging)
      : ranks_(std::move(ranks)), staging_(staging) {}

  void write(const FileJob& job, const PieceFiller& fill) override {
    wait_for_hdf5_jobs();
    write_file(job, ranks_, [&](std::size_t n, const PieceSink& sink) {
      const std::span<double> values = staging_.first(size_of(job.pieces[n]));
      fill(job.pieces[n], values);
      sink(values);
    });
  }

 private:
  Communicator ranks_;
  std::span<double> staging_;
};

class BackgroundWriter final : public Writer {
 public:
  // The thread needs a communicator of its own, or its collectives would match the solver's.
  BackgroundWriter(const Communicator& ranks, std::span<double> staging)
      : ranks_(ranks.split(0)), ring_(staging) {}

  ~BackgroundWriter() override {
    change([this] { closed_ = true; });
    wait_for_hdf5_jobs();
  }

  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;

  void write(const FileJob& job, const PieceFiller& fill) override {
    enqueue_hdf5_job([this, job] { write_in_background(job); });
    for (const Piece& piece : job.pieces) {
      fill(piece, reserve(size_of(piece)));
      change([this] { ++filled_; });
    }
  }

  void flush() override {
    wait_for_hdf5_jobs();
    poll();
  }

  void poll() override {
    const std::scoped_lock lock(mutex_);
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  template <class Change>
  void change(Change apply) {
    const std::scoped_lock lock(mutex_);
    apply();
    changed_.notify_all();
  }

  std::span<double> reserve(std::size_t count) {
    std::span<double> values;
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] {
        values = ring_.try_reserve(count);
        return !values.empty() || failure_;
      });
    }
    poll();
    return values;
  }

  std::span<double> next_filled() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return filled_ > 0 || closed_; });
    if (filled_ == 0) {
      throw RunError("the run ended before the file's values were ready");
    }
    --filled_;
    return ring_.oldest();
  }

  /// After a failure nothing more is written, so no checkpoint counts a snapshot that is missing.
  void write_in_background(const FileJob& job) {
    try {
      poll();
      write_file(job, ranks_, [this](std::size_t /*in order*/, const PieceSink& sink) {
        sink(next_filled());
        change([this] { ring_.release_oldest(); });
      });
    } catch (...) {
      change([this] { failure_ = std::current_exception(); });
    }
  }

  Communicator ranks_;
  std::mutex mutex_;
  std::condition_variable changed_;
  StagingRing ring_;
  std::size_t filled_ = 0;
  bool closed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Writer> make_direct_writer(Communicator ranks, std::span<double> staging) {
  return std::make_unique<DirectWriter>(std::move(ranks), staging);
}

std::unique_ptr<Writer> make_background_writer(const Communicator& ranks,
                                               std::span<double> staging) {
  return std::make_unique<BackgroundWriter>(ranks, staging);
}

}  // namespace lodestone::detail
