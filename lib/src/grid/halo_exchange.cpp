#include "grid/halo_exchange.hpp"

#include <stdexcept>

#include "lodestone/box_list.hpp"

namespace lodestone::detail {
namespace {

using Offsets = Kokkos::View<std::int64_t*>;

/// Calls `copy(n, field)` for `size` elements of each field. A processor streams best through one
/// field at a time. A GPU wants one launch, with a thread for each value unless it has enough.
template <class Copy>
void for_each_value(const char* label, std::size_t size, int fields, const Copy& copy) {
  const auto count = static_cast<std::int64_t>(size);
  if (!on_gpu) {
    for (int field = 0; field < fields; ++field) {
      Kokkos::parallel_for(
          label, flat_policy(count), KOKKOS_LAMBDA(std::int64_t n) { copy(n, field); });
    }
  } else if (count < ExecutionSpace().concurrency()) {
    Kokkos::parallel_for(
        label, flat_policy(count * fields),
        KOKKOS_LAMBDA(std::int64_t n) { copy(n % count, static_cast<int>(n / count)); });
  } else {
    Kokkos::parallel_for(
        label, flat_policy(count), KOKKOS_LAMBDA(std::int64_t n) {
          for (int field = 0; field < fields; ++field) {
            copy(n, field);
          }
        });
  }
}

template <class Real>
void wrap(const BasicFields<Real>& fields, RowPadding padded, const Offsets& from,
          const Offsets& to) {
  for_each_value(
      "lodestone::halo::wrap", to.size(), fields.count(), KOKKOS_LAMBDA(std::int64_t n, int field) {
        fields.data(field)[padded(to(n))] = fields.data(field)[padded(from(n))];
      });
}

/// Calls `copy(n, field)` for each value of a message, in which the fields of an element lie side
/// by side. On a GPU neighbouring threads take neighbouring values.
template <class Copy>
void for_each_in_message(const char* label, std::size_t size, int fields, const Copy& copy) {
  const int batch = on_gpu ? 1 : fields;
  const Index shape{fields / batch, static_cast<int>(size), 1};
  Kokkos::parallel_for(
      label, flat_policy(Range{{}, shape}.size()), KOKKOS_LAMBDA(std::int64_t item) {
        const Index first = on_gpu ? unflatten(item, shape) : Index{0, static_cast<int>(item), 0};
        for (int field = first.x; field < first.x + batch; ++field) {
          copy(std::int64_t{first.y}, field);
        }
      });
}

template <class Real>
void pack(const BasicFields<Real>& fields, RowPadding padded, const Offsets& offsets,
          Real* buffer) {
  for_each_in_message(
      "lodestone::halo::pack", offsets.size(), fields.count(),
      KOKKOS_LAMBDA(std::int64_t n, int field) {
        buffer[n * fields.count() + field] = fields.data(field)[padded(offsets(n))];
      });
}

template <class Real>
void unpack(const BasicFields<Real>& fields, RowPadding padded, const Offsets& offsets,
            const Real* buffer) {
  for_each_in_message(
      "lodestone::halo::unpack", offsets.size(), fields.count(),
      KOKKOS_LAMBDA(std::int64_t n, int field) {
        fields.data(field)[padded(offsets(n))] = buffer[n * fields.count() + field];
      });
}

}  // namespace

HaloExchange::HaloExchange(const HaloPlan& plan, Communicator communicator, int most_fields,
                           bool stages_through_host)
    : mailbox_(plan.send.messages, plan.receive.messages, std::move(communicator),
               stages_through_host),
      sent_(upload("lodestone::halo::offsets", plan.send.offsets)),
      received_(upload("lodestone::halo::offsets", plan.receive.offsets)),
      wrap_from_(upload("lodestone::halo::offsets", plan.wrap_from)),
      wrap_to_(upload("lodestone::halo::offsets", plan.wrap_to)) {
  reserve(most_fields);
}

template <class Real>
void HaloExchange::start(const BasicFields<Real>& fields, RowPadding padding) {
  if (fields.count() * sizeof(Real) > mailbox_.reserved() * sizeof(double)) {
    throw std::invalid_argument("cannot fill the ghosts of more fields than the solver saves");
  }
  if (has_neighbours()) {
    pack(fields, padding, sent_, reinterpret_cast<Real*>(mailbox_.outbox()));
    mailbox_.post<Real>(fields.count());
  }
  wrap(fields, padding, wrap_from_, wrap_to_);
}

template <class Real>
void HaloExchange::finish(const BasicFields<Real>& fields, RowPadding padding) {
  if (has_neighbours()) {
    mailbox_.wait<Real>(fields.count());
    unpack(fields, padding, received_, reinterpret_cast<const Real*>(mailbox_.inbox()));
  }
}

template void HaloExchange::start(const BasicFields<float>&, RowPadding);
template void HaloExchange::start(const BasicFields<double>&, RowPadding);
template void HaloExchange::finish(const BasicFields<float>&, RowPadding);
template void HaloExchange::finish(const BasicFields<double>&, RowPadding);

}  // namespace lodestone::detail
