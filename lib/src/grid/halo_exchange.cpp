#include "grid/halo_exchange.hpp"

#include <stdexcept>

#include "run/machine.hpp"
#include "run/phase.hpp"

namespace lodestone::detail {
namespace {

using Offsets = Kokkos::View<std::int64_t*>;
using Buffer = Kokkos::View<double*>;

Offsets to_device(const std::vector<std::int64_t>& offsets) {
  const Offsets result("lodestone::halo::offsets", offsets.size());
  Kokkos::deep_copy(
      result, Kokkos::View<const std::int64_t*, Kokkos::HostSpace>(offsets.data(), offsets.size()));
  return result;
}

void wrap(const Fields& fields, const Offsets& from, const Offsets& to) {
  // A processor streams best through one field at a time; a GPU wants one launch.
  const int together = on_gpu ? fields.count() : 1;
  for (int first = 0; first < fields.count(); first += together) {
    Kokkos::parallel_for(
        "lodestone::halo::wrap", flat_policy(static_cast<std::int64_t>(to.size())),
        KOKKOS_LAMBDA(std::int64_t n) {
          const std::int64_t source = from(n);
          const std::int64_t target = to(n);
          for (int field = first; field < first + together; ++field) {
            fields.data(field)[target] = fields.data(field)[source];
          }
        });
  }
}

void pack(const Fields& fields, const Offsets& offsets, const Buffer& buffer) {
  Kokkos::parallel_for(
      "lodestone::halo::pack", flat_policy(static_cast<std::int64_t>(offsets.size())),
      KOKKOS_LAMBDA(std::int64_t n) {
        for (int field = 0; field < fields.count(); ++field) {
          buffer(n * fields.count() + field) = fields.data(field)[offsets(n)];
        }
      });
}

void unpack(const Fields& fields, const Offsets& offsets, const Buffer& buffer) {
  Kokkos::parallel_for(
      "lodestone::halo::unpack", flat_policy(static_cast<std::int64_t>(offsets.size())),
      KOKKOS_LAMBDA(std::int64_t n) {
        for (int field = 0; field < fields.count(); ++field) {
          fields.data(field)[offsets(n)] = buffer(n * fields.count() + field);
        }
      });
}

template <class To, class From>
void copy_leading(const To& to, const From& from, std::size_t count) {
  const std::pair<std::size_t, std::size_t> used{0, count};
  Kokkos::deep_copy(ExecutionSpace(), Kokkos::subview(to, used), Kokkos::subview(from, used));
}

}  // namespace

HaloExchange::HaloExchange(const HaloPlan& plan, Communicator communicator, int most_fields)
    : communicator_(std::move(communicator)),
      most_fields_(most_fields),
      stages_through_host_(on_gpu && communicator_.size() > 1 && !mpi_accepts_device_pointers()),
      send_(open_channel(plan.send)),
      receive_(open_channel(plan.receive)),
      wrap_from_(to_device(plan.wrap_from)),
      wrap_to_(to_device(plan.wrap_to)),
      requests_(send_.messages.size() + receive_.messages.size(), MPI_REQUEST_NULL) {}

HaloExchange::Channel HaloExchange::open_channel(const HaloRoute& route) const {
  for (const HaloRoute::Message& message : route.messages) {
    if (!std::in_range<int>(message.count * most_fields_)) {
      throw InputError(
          "mesh.cells: a halo message would pass MPI's limit of 2^31 values; use more ranks");
    }
  }
  const std::size_t values = route.offsets.size() * static_cast<std::size_t>(most_fields_);
  return {route.messages, to_device(route.offsets), Buffer("lodestone::halo::buffer", values),
          Kokkos::View<double*, PinnedSpace>("lodestone::halo::host_buffer",
                                             stages_through_host_ ? values : 0)};
}

double* HaloExchange::address_for_mpi(const Channel& channel) const {
  return stages_through_host_ ? channel.host_buffer.data() : channel.buffer.data();
}

void HaloExchange::start(const Fields& fields) {
  const int count = fields.count();
  if (count > most_fields_) {
    throw std::invalid_argument("cannot fill the ghosts of more fields than the solver saves");
  }
  if (has_neighbours()) {
    pack(fields, send_.offsets, send_.buffer);
    if (stages_through_host_) {
      copy_leading(send_.host_buffer, send_.buffer, send_.offsets.size() * count);
    }
    // The last exchange's unpacking is also over after this, so its buffer is free.
    ExecutionSpace().fence();
    MPI_Request* request = requests_.data();
    for (const auto& [rank, first, elements] : receive_.messages) {
      MPI_Irecv(address_for_mpi(receive_) + first * count, static_cast<int>(elements * count),
                MPI_DOUBLE, rank, 0, communicator_.handle(), request++);
    }
    for (const auto& [rank, first, elements] : send_.messages) {
      MPI_Isend(address_for_mpi(send_) + first * count, static_cast<int>(elements * count),
                MPI_DOUBLE, rank, 0, communicator_.handle(), request++);
    }
  }
  wrap(fields, wrap_from_, wrap_to_);
}

void HaloExchange::finish(const Fields& fields) {
  if (!has_neighbours()) {
    return;
  }
  {
    const Phase phase("waiting for halos");
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }
  if (stages_through_host_) {
    copy_leading(receive_.buffer, receive_.host_buffer, receive_.offsets.size() * fields.count());
  }
  unpack(fields, receive_.offsets, receive_.buffer);
}

}  // namespace lodestone::detail
