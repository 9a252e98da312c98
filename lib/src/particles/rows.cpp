#include "particles/rows.hpp"

#include <algorithm>
#include <numeric>

namespace lodestone::detail {
namespace {

std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

}  // namespace

std::vector<double> send_rows(const std::vector<double>& rows, int width,
                              const std::function<int(std::size_t)>& destination,
                              const Communicator& ranks) {
  const auto size = static_cast<std::size_t>(width);
  std::vector<int> sent(static_cast<std::size_t>(ranks.size()));
  for (std::size_t row = 0; row < rows.size() / size; ++row) {
    if (const int rank = destination(row); rank >= 0) {
      ++sent[rank];
    }
  }
  const std::vector<int> sent_starts = starts_of(sent);
  std::vector<double> outbox(size * sent_starts.back());
  std::vector<int> next = sent_starts;
  for (std::size_t row = 0; row < rows.size() / size; ++row) {
    if (const int rank = destination(row); rank >= 0) {
      std::copy_n(&rows[row * size], size, &outbox[size * next[rank]++]);
    }
  }
  if (ranks.size() == 1) {
    return outbox;
  }
  std::vector<int> received(sent.size());
  MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, ranks.handle());
  const std::vector<int> received_starts = starts_of(received);
  std::vector<double> inbox(size * received_starts.back());
  MPI_Datatype row_type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(width, MPI_DOUBLE, &row_type);
  MPI_Type_commit(&row_type);
  MPI_Alltoallv(outbox.data(), sent.data(), sent_starts.data(), row_type, inbox.data(),
                received.data(), received_starts.data(), row_type, ranks.handle());
  MPI_Type_free(&row_type);
  return inbox;
}

OrderedRows order_rows(std::vector<double> rows, int width, int key, const Communicator& ranks) {
  const auto size = static_cast<std::size_t>(width);
  const auto key_of = [&](std::size_t row) { return rows[row * size + key]; };
  if (ranks.size() > 1) {
    double largest = 0;
    for (std::size_t row = 0; row < rows.size() / size; ++row) {
      largest = std::max(largest, key_of(row));
    }
    const double per_key = ranks.size() / (ranks.reduce(largest, Reduction::max) + 1);
    const auto owner = [&](std::size_t row) {
      return std::min(static_cast<int>(key_of(row) * per_key), ranks.size() - 1);
    };
    rows = send_rows(rows, width, owner, ranks);
  }
  std::vector<std::pair<double, std::size_t>> order(rows.size() / size);
  for (std::size_t row = 0; row < order.size(); ++row) {
    order[row] = {key_of(row), row};
  }
  std::ranges::sort(order);
  OrderedRows result{width, std::vector<double>(rows.size())};
  for (std::size_t row = 0; row < order.size(); ++row) {
    std::copy_n(&rows[order[row].second * size], size, &result.values[row * size]);
  }
  const std::vector<std::int64_t> counts = ranks.gather(result.count());
  result.first = std::accumulate(counts.begin(), counts.begin() + ranks.rank(), std::int64_t{0});
  result.total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  return result;
}

}  // namespace lodestone::detail
