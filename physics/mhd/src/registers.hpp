#pragma once

#include <vector>

#include "lodestone/domain.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {

template <class From, class To>
void copy_state(const BasicFields<From>& from, const BasicFields<To>& to) {
  // On a GPU, several values for each thread keep enough loads in flight.
  constexpr int batch = on_gpu ? 8 : 1;
  const From* source = from.data(0);
  To* target = to.data(0);
  const std::int64_t count = from.count() * from.range().size() / batch;  // rows are whole lines
  Kokkos::parallel_for(
      "lodestone::mhd::copy_state", flat_policy(count), KOKKOS_LAMBDA(std::int64_t n) {
        std::array<From, batch> values;
        for (int k = 0; k < batch; ++k) {
          values[k] = source[n + k * count];
        }
        for (int k = 0; k < batch; ++k) {
          target[n + k * count] = static_cast<To>(values[k]);
        }
      });
}

/// The copies of the state that a step works in. No stage writes to the one that it starts from,
/// so that the step can be taken again.
///
/// In 32 bits the steps run on a copy of the domain's state, which each step widens into it. Until
/// then the domain's memory is free, and serves as the last spare register.
template <class Real>
class Registers {
  static constexpr bool narrow = simd::is_narrow<Real>;

 public:
  using State = BasicFields<Real>;

  /// They allocate `spares` states in all.
  Registers(Domain& domain, int spares) : domain_(&domain) {
    const Fields& state = domain.state();
    for (int n = 0; n < spares; ++n) {
      spares_.emplace_back("lodestone::mhd::register", state.count(), state.range());
    }
    if constexpr (narrow) {
      narrow_start_ = spares_.back();
      spares_.back() = State(reinterpret_cast<Real*>(state.data(0)), state.count(), state.range());
    }
  }

  State& start() {
    if constexpr (narrow) {
      return narrow_start_;
    } else {
      return domain_->state();
    }
  }

  /// The spare registers in order, from `n` = 0. If `busy` is one of them, it is passed over.
  const State& spare(int n, const State& busy) const {
    return spares_.at(position_of(busy) <= n ? n + 1 : n);
  }

  /// The first spare register that is none of these.
  const State& other_than(std::initializer_list<State> busy) const {
    return *std::ranges::find_if(spares_, [&](const State& spare) {
      return std::ranges::none_of(busy, [&](const State& u) { return u.data(0) == spare.data(0); });
    });
  }

  /// Takes the domain's state as the start.
  void adopt() {
    if constexpr (narrow) {
      copy_state(domain_->state(), start());
    }
  }

  /// Makes `result`, which is the start or a spare register, the next start.
  void accept(const State& result) {
    earlier_start_ = position_of(result);
    if (narrow && earlier_start_ == std::ssize(spares_) - 1) {
      copy_state(result, spares_.front());
      earlier_start_ = 0;
    }
    swap_starts();
  }

  /// The start from before `accept`.
  const State& earlier_start() const { return spares_.at(earlier_start_); }

  /// Goes back to the start from before `accept`.
  void undo() { swap_starts(); }

  /// Makes the start the domain's state.
  void publish() {
    if constexpr (narrow) {
      copy_state(start(), domain_->state());
    }
  }

 private:
  std::ptrdiff_t position_of(const State& state) const {
    return std::ranges::find(spares_, state.data(0), [](const State& u) { return u.data(0); }) -
           spares_.begin();
  }

  void swap_starts() {
    if (earlier_start_ < std::ssize(spares_)) {
      std::swap(start(), spares_[earlier_start_]);
    }
  }

  Domain* domain_;
  std::vector<State> spares_;
  State narrow_start_;
  std::ptrdiff_t earlier_start_ = 0;  ///< among the spares
};

}  // namespace lodestone::mhd::detail
