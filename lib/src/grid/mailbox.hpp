#pragma once

#include <memory>
#include <vector>

#include "grid/halo_plan.hpp"
#include "lodestone/backend.hpp"
#include "lodestone/communicator.hpp"

namespace lodestone::detail {

/// The messages of one exchange with other ranks, and the buffers that kernels fill and empty.
class Mailbox {
 public:
  Mailbox(std::vector<Message> sent, std::vector<Message> received, Communicator communicator,
          bool stages_through_host);

  bool has_messages() const { return !requests_.empty(); }

  /// Grows the buffers, if they cannot yet hold this many 64-bit values for each element.
  void reserve(int values);
  int reserved() const { return reserved_; }
  double* outbox() const { return send_.buffer.data(); }
  const double* inbox() const { return receive_.buffer.data(); }

  /// Sends the outbox once the kernels have filled it, with `values` of type Real for each element.
  template <class Real>
  void post(int values);
  /// Returns when kernels may read the inbox.
  template <class Real>
  void wait(int values);

 private:
  struct Channel {
    std::vector<Message> messages{};
    std::shared_ptr<double> memory{};
    Kokkos::View<double*> buffer{};  ///< a view of `memory`
    Kokkos::View<double*, PinnedSpace> host_buffer{};

    std::size_t elements() const {
      return messages.empty() ? 0 : messages.back().first + messages.back().count;
    }
  };

  void allocate_buffers(Channel& channel) const;
  template <class Real>
  Real* address_for_mpi(const Channel& channel) const;

  Communicator communicator_;
  bool stages_through_host_;
  int reserved_ = 0;
  Channel send_;
  Channel receive_;
  std::vector<MPI_Request> requests_;
};

}  // namespace lodestone::detail
