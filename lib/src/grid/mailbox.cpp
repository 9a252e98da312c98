#include "grid/mailbox.hpp"

#include "run/phase.hpp"

namespace lodestone::detail {
namespace {

/// The first `count` values of type Real, between buffers that are declared as double.
template <class Real, class To, class From>
void copy_leading(const To& to, const From& from, std::size_t count) {
  const std::pair<std::size_t, std::size_t> used{
      0, (count * sizeof(Real) + sizeof(double) - 1) / sizeof(double)};
  Kokkos::deep_copy(ExecutionSpace(), Kokkos::subview(to, used), Kokkos::subview(from, used));
}

}  // namespace

Mailbox::Mailbox(std::vector<Message> sent, std::vector<Message> received,
                 Communicator communicator, bool stages_through_host)
    : communicator_(std::move(communicator)),
      stages_through_host_(stages_through_host),
      send_{std::move(sent)},
      receive_{std::move(received)},
      requests_(send_.messages.size() + receive_.messages.size(), MPI_REQUEST_NULL) {}

void Mailbox::allocate_buffers(Channel& channel) const {
  for (const Message& message : channel.messages) {
    if (!std::in_range<int>(2 * message.count * reserved_)) {
      throw InputError(
          "mesh.cells: a halo message would pass MPI's limit of 2^31 values; use more ranks");
    }
  }
  const std::size_t values = channel.elements() * static_cast<std::size_t>(reserved_);
  channel.memory = values == 0 ? nullptr : allocate_for_mpi("lodestone::halo::buffer", values);
  channel.buffer = Kokkos::View<double*>(channel.memory.get(), values);
  channel.host_buffer = Kokkos::View<double*, PinnedSpace>("lodestone::halo::host_buffer",
                                                           stages_through_host_ ? values : 0);
}

void Mailbox::reserve(int values) {
  if (values > reserved_) {
    reserved_ = values;
    ExecutionSpace().fence();
    allocate_buffers(send_);
    allocate_buffers(receive_);
  }
}

template <class Real>
Real* Mailbox::address_for_mpi(const Channel& channel) const {
  return reinterpret_cast<Real*>(stages_through_host_ ? channel.host_buffer.data()
                                                      : channel.buffer.data());
}

template <class Real>
void Mailbox::post(int values) {
  if (stages_through_host_) {
    copy_leading<Real>(send_.host_buffer, send_.buffer, send_.elements() * values);
  }
  // The last exchange's unpacking is also over after this, so its buffer is free.
  ExecutionSpace().fence();
  MPI_Datatype type = std::is_same_v<Real, float> ? MPI_FLOAT : MPI_DOUBLE;
  MPI_Request* request = requests_.data();
  for (const auto& [rank, first, elements] : receive_.messages) {
    MPI_Irecv(address_for_mpi<Real>(receive_) + first * values, static_cast<int>(elements * values),
              type, rank, 0, communicator_.handle(), request++);
  }
  for (const auto& [rank, first, elements] : send_.messages) {
    MPI_Isend(address_for_mpi<Real>(send_) + first * values, static_cast<int>(elements * values),
              type, rank, 0, communicator_.handle(), request++);
  }
}

template <class Real>
void Mailbox::wait(int values) {
  {
    const Phase phase("waiting for halos");
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }
  if (stages_through_host_) {
    copy_leading<Real>(receive_.buffer, receive_.host_buffer, receive_.elements() * values);
  }
}

template void Mailbox::post<float>(int);
template void Mailbox::post<double>(int);
template void Mailbox::wait<float>(int);
template void Mailbox::wait<double>(int);

}  // namespace lodestone::detail
