#include <algorithm>
#include <deque>

#include "io/hdf5_queue.hpp"
#include "io/staging_ring.hpp"
#include "io/write_file.hpp"
#include "io/writer.hpp"

// A client sends an order, which is a FileJob, a flush or a stop, and after a FileJob its pieces.
// The server takes one piece at a time, so it holds no more than that.

namespace lodestone::detail {
namespace {

constexpr int order_tag = 1;
constexpr int piece_tag = 2;
constexpr int flushed_tag = 3;
constexpr std::string_view flush_order = "flush";
constexpr std::string_view stop_order = "stop";

class Client final : public Writer {
 public:
  Client(Communicator group, std::span<double> staging)
      : group_(std::move(group)), server_(group_.size() - 1), ring_(staging) {}

  ~Client() override {
    order(std::string(stop_order));
    wait_for_all();
  }

  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  void write(const FileJob& job, const PieceFiller& fill) override {
    order(serialize(job));
    for (const Piece& piece : job.pieces) {
      const std::span<double> values = reserve(static_cast<std::size_t>(piece.box.size()));
      fill(piece, values);
      MPI_Isend(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, server_, piece_tag,
                group_.handle(), &sends_.emplace_back().request);
    }
  }

  void flush() override {
    order(std::string(flush_order));
    wait_for_all();
    MPI_Recv(nullptr, 0, MPI_BYTE, server_, flushed_tag, group_.handle(), MPI_STATUS_IGNORE);
  }

  void poll() override {
    for (int done = 1; done != 0 && !sends_.empty();) {
      MPI_Test(&sends_.front().request, &done, MPI_STATUS_IGNORE);
      if (done != 0) {
        retire_oldest();
      }
    }
  }

 private:
  struct Send {
    MPI_Request request = MPI_REQUEST_NULL;
    std::string order;  ///< empty for a piece
  };

  void order(std::string text) {
    Send& send = sends_.emplace_back(Send{MPI_REQUEST_NULL, std::move(text)});
    MPI_Isend(send.order.data(), static_cast<int>(send.order.size()), MPI_BYTE, server_, order_tag,
              group_.handle(), &send.request);
  }

  void retire_oldest() {
    MPI_Wait(&sends_.front().request, MPI_STATUS_IGNORE);
    if (sends_.front().order.empty()) {
      ring_.release_oldest();
    }
    sends_.pop_front();
  }

  void wait_for_all() {
    while (!sends_.empty()) {
      retire_oldest();
    }
  }

  std::span<double> reserve(std::size_t count) {
    std::span<double> values = ring_.try_reserve(count);
    for (; values.empty(); values = ring_.try_reserve(count)) {
      retire_oldest();
    }
    return values;
  }

  Communicator group_;
  int server_;
  StagingRing ring_;
  std::deque<Send> sends_;
};

std::vector<std::string> receive_orders(const Communicator& group) {
  std::vector<std::string> orders;
  for (int client = 0; client + 1 < group.size(); ++client) {
    MPI_Status status;
    MPI_Probe(client, order_tag, group.handle(), &status);
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string& order = orders.emplace_back(static_cast<std::size_t>(size), '\0');
    MPI_Recv(order.data(), size, MPI_BYTE, client, order_tag, group.handle(), MPI_STATUS_IGNORE);
  }
  return orders;
}

void write_for_clients(const std::vector<std::string>& orders, const Communicator& group,
                       const Communicator& servers) {
  std::vector<std::pair<Piece, int>> pieces;
  FileJob job;
  for (int client = 0; const std::string& order : orders) {
    job = deserialize(order);
    for (const Piece& piece : job.pieces) {
      pieces.emplace_back(piece, client);
    }
    ++client;
  }
  std::ranges::stable_sort(pieces, {}, [](const auto& entry) { return entry.first.dataset; });
  job.pieces.clear();
  for (const auto& entry : pieces) {
    job.pieces.push_back(entry.first);
  }
  std::vector<double> values;
  write_file(job, servers, [&](std::size_t n, const PieceSink& sink) {
    values.resize(static_cast<std::size_t>(job.pieces[n].box.size()));
    MPI_Recv(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, pieces[n].second,
             piece_tag, group.handle(), MPI_STATUS_IGNORE);
    sink(values);
  });
}

}  // namespace

IoGroups::IoGroups(const Communicator& world, int io_ranks)
    : group_(world.split(static_cast<int>(std::int64_t{world.rank()} * io_ranks / world.size()))),
      server_(io_ranks > 0 && group_.rank() + 1 == group_.size()),
      peers_(world.split(server_ ? 1 : 0)) {}

std::unique_ptr<Writer> IoGroups::make_client(std::span<double> staging) const {
  return std::make_unique<Client>(group_, staging);
}

void IoGroups::serve() const {
  wait_for_hdf5_jobs();
  for (auto orders = receive_orders(group_); std::ranges::find(orders, stop_order) == orders.end();
       orders = receive_orders(group_)) {
    if (orders.front() != flush_order) {
      write_for_clients(orders, group_, peers_);
      continue;
    }
    peers_.barrier();
    for (int client = 0; client + 1 < group_.size(); ++client) {
      MPI_Send(nullptr, 0, MPI_BYTE, client, flushed_tag, group_.handle());
    }
  }
}

}  // namespace lodestone::detail
