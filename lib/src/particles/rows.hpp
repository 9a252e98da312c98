#pragma once

#include <functional>
#include <vector>

#include "lodestone/communicator.hpp"

namespace lodestone::detail {

/// Collective. Sends each row of `width` numbers to the rank `destination(row's number)`, or drops
/// it if that is negative. Returns the rows that arrive.
std::vector<double> send_rows(const std::vector<double>& rows, int width,
                              const std::function<int(std::size_t)>& destination,
                              const Communicator& ranks);

/// A rank's run of a table that all ranks hold between them.
struct OrderedRows {
  int width = 0;
  std::vector<double> values;
  std::int64_t first = 0;
  std::int64_t total = 0;

  std::int64_t count() const { return std::ssize(values) / width; }
};

/// Collective. The rows of all ranks in the order of the column `key`, which is not negative.
OrderedRows order_rows(std::vector<double> rows, int width, int key, const Communicator& ranks);

}  // namespace lodestone::detail
