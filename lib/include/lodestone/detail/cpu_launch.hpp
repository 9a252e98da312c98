#pragma once

// How a CPU runs a loop. Kokkos sees one item for each thread, and not the kernel's type, so its
// launch is compiled once for all kernels. Otherwise it would also compile each kernel twice.

#include <cstdint>

#include "lodestone/detail/policy.hpp"

namespace lodestone::detail {

/// Equal shares of `count` items, of which each gives a `Result`.
template <class Result>
struct ThreadShares {
  const void* kernel;
  Result (*run)(const void* kernel, std::int64_t begin, std::int64_t end);
  std::int64_t count;
  int threads = ExecutionSpace().concurrency();

  auto policy() const { return flat_policy(threads).set_chunk_size(1); }

  Result operator()(std::int64_t thread) const {
    return run(kernel, count * thread / threads, count * (thread + 1) / threads);
  }
};

template <class Kernel>
void run_share(const void* erased, std::int64_t begin, std::int64_t end) {
  const Kernel& kernel = *static_cast<const Kernel*>(erased);
  for (std::int64_t n = begin; n < end; ++n) {
    kernel(n);
  }
}

template <class Folder>
auto fold_share(const void* erased, std::int64_t begin, std::int64_t end) {
  const Folder& folder = *static_cast<const Folder*>(erased);
  auto total = folder.identity;
  for (std::int64_t n = begin; n < end; ++n) {
    folder(n, total);
  }
  return total;
}

[[gnu::noinline]] inline void run_shares(const char* label, const ThreadShares<void>& shares) {
  Kokkos::parallel_for(label, shares.policy(), shares);
}

template <class T, class Combine>
[[gnu::noinline]] T fold_shares(const char* label, const ThreadShares<T>& shares, T identity,
                                Combine combine) {
  T total = identity;
  Kokkos::parallel_reduce(label, shares.policy(),
                          Reducer<T, ThreadShares<T>, Combine>{identity, shares, combine}, total);
  return total;
}

/// Calls `kernel(n)` for each n below `count`. `Properties` of the policy matter only to a GPU.
template <class... Properties, class Kernel>
void launch(const char* label, std::int64_t count, const Kernel& kernel) {
  run_shares(label, {&kernel, &run_share<Kernel>, count});
}

/// Folds `item(n) -> T` for each n below `count` with `combine(T, T) -> T`.
template <class... Properties, class T, class Item, class Combine>
T reduce_items(const char* label, std::int64_t count, T identity, const Item& item,
               Combine combine) {
  using Folder = Reducer<T, Item, Combine>;
  const Folder folder{identity, item, combine};
  return fold_shares<T>(label, {&folder, &fold_share<Folder>, count}, identity, combine);
}

}  // namespace lodestone::detail
