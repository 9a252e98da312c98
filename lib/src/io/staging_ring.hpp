#pragma once

#include <deque>
#include <span>

namespace lodestone::detail {

/// Lends contiguous stretches of one buffer, to be returned oldest first.
class StagingRing {
 public:
  explicit StagingRing(std::span<double> memory) : memory_(memory) {}

  /// Empty if there is no room until something is released.
  std::span<double> try_reserve(std::size_t count) {
    double* const begin = memory_.data();
    double* const end = begin + memory_.size();
    double* start = begin;
    double* limit = end;
    if (!lent_.empty()) {
      double* const oldest = lent_.front().data();
      start = lent_.back().data() + lent_.back().size();
      if (start > oldest && static_cast<std::size_t>(end - start) < count) {
        start = begin;
      }
      limit = start > oldest ? end : oldest;
    }
    if (static_cast<std::size_t>(limit - start) < count) {
      return {};
    }
    return lent_.emplace_back(start, count);
  }

  std::span<double> oldest() const { return lent_.front(); }
  void release_oldest() { lent_.pop_front(); }

 private:
  std::span<double> memory_;
  std::deque<std::span<double>> lent_;
};

}  // namespace lodestone::detail
