#pragma once

#include "grid/mailbox.hpp"
#include "grid/transfer_plan.hpp"
#include "lodestone/box_list.hpp"
#include "lodestone/fields.hpp"
#include "lodestone/metric.hpp"

namespace lodestone::detail {

inline constexpr int place_count = 7;

/// The volume, area or length over which a value at `place` is a mean.
LODESTONE_INLINE double size_at(const Metric& metric, Place place, Index at) {
  const int code = static_cast<int>(place);
  return code == 0 ? metric.volume(at)
                   : (code < 4 ? metric.area(code - 1, at) : metric.length(code - 4, at, place));
}

/// The sum of `term(n)` over the eight children of a cell, where bit `axis` of n marks the upper
/// ones. It has the same bits in a mirror image.
template <class Term>
LODESTONE_INLINE double sum_of_eight(const Term& term) {
  return ((term(0) + term(1)) + (term(2) + term(3))) + ((term(4) + term(5)) + (term(6) + term(7)));
}

constexpr Index child_number(int n) { return {n & 1, (n >> 1) & 1, n >> 2}; }

/// The blocks that a transfer reads.
struct SourceBlocks {
  Index cells;
  Index active;
  Metric metric;
  bool uniform;  ///< whether the children of a cell all have one size

  /// Bit p is set if the element `step` into a transfer has a value at Place p to pass on.
  LODESTONE_INLINE unsigned places_at(const Transfer& transfer, Index step) const {
    const Index source = transfer.source_of(step);
    Index side;
    unsigned closing = 0;
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      side[axis] = active[axis] * (source[axis] == 0 ? -1 : (source[axis] == cells[axis] ? 1 : 0));
      closing |= step[axis] + active[axis] == transfer.extent[axis] ? 1U << axis : 0;
    }
    unsigned places = 0;
    LODESTONE_UNROLL
    for (int code = 0; code < place_count; ++code) {
      const Index between = stagger(static_cast<Place>(code));
      const bool exists = (closing & ~static_cast<unsigned>(dot(between, {1, 2, 4}))) == 0;
      places |= exists && has(transfer.owned, times(side, between)) ? 1U << code : 0;
    }
    return places;
  }

  /// The steps into a transfer at which it has values at `place`, less the faces that are not
  /// owned.
  LODESTONE_INLINE Range steps_of(const Transfer& transfer, Place place) const {
    const Index between = stagger(place);
    Range steps{{}, transfer.extent - times(active, Index{1, 1, 1} - between)};
    if (const int axis = static_cast<int>(place) - 1; axis >= 0 && axis < 3 && active[axis] != 0) {
      const int last = transfer.source_of(transfer.extent - Index{1, 1, 1})[axis];
      steps.begin[axis] +=
          transfer.source[axis] == 0 && !has(transfer.owned, along(axis, -1)) ? 1 : 0;
      steps.end[axis] -= last == cells[axis] && !has(transfer.owned, along(axis)) ? 1 : 0;
    }
    return steps;
  }

  /// Of `value(Index)` over the fine cells, faces or edges that make up the coarse one at `first`.
  template <class Value>
  LODESTONE_INLINE double mean(Place place, Index first, const Value& value) const {
    const Index across = times(active, Index{1, 1, 1} - stagger(place));
    const auto child = [&](int n) { return first + times(across, child_number(n)); };
    if (!uniform) {
      std::array<double, 8> sizes;
      LODESTONE_NO_UNROLL
      for (int n = 0; n < 8; ++n) {
        sizes[n] = size_at(metric, place, child(n));
      }
      if (const double whole = sum_of_eight([&](int n) { return sizes[n]; }); whole != 0) {
        return sum_of_eight([&](int n) { return sizes[n] * value(child(n)); }) / whole;
      }
    }
    return 0.125 * sum_of_eight([&](int n) { return value(child(n)); });
  }
};

/// Copies a box of one field on a CPU. The rows are too short for the processor to foresee them, so
/// this asks for those of a later field.
template <class Real>
LODESTONE_INLINE void copy_rows(const BasicFields<Real>& source, Index from,
                                const BasicFields<Real>& target, Index to, Index extent,
                                int field) {
  const int later = simd::min(field + 1, source.count() - 1);
  for (int z = 0; z < extent.z; ++z) {
    std::int64_t in = source.offset(from + along(2, z));
    std::int64_t out = target.offset(to + along(2, z));
    for (int y = 0; y < extent.y; ++y, in += source.stride(1), out += target.stride(1)) {
      simd::prefetch(source.data(later) + in);
      simd::prefetch(target.data(later) + out);
      const Real* row = source.data(field) + in;
      Real* copy = target.data(field) + out;
      for (int x = 0; x < extent.x; ++x) {
        copy[x] = row[x];
      }
    }
  }
}

enum class Leg : std::uint8_t { local, send, receive };

/// Moves the values of a list of transfers. `Access` has `count()` and `place(field)`, reads with
/// `read(field, at)`, and writes with `write(field, at, value, to_coarse_copy)`.
template <Leg Way, class Access>
struct MoveValues {
  const Transfer* transfers;
  BoxTeams teams;
  SourceBlocks sources;
  Access access;
  std::conditional_t<Way == Leg::receive, const double*, double*> message;

  LODESTONE_FLATTEN KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const Transfer transfer = transfers[teams.box_of(thread)];
    Way != Leg::receive&& transfer.restricts ? move<true>(transfer, thread)
                                             : move<false>(transfer, thread);
  }

  /// A GPU's thread takes all fields of an element, and a CPU one field at a time.
  template <bool Restricts>
  LODESTONE_INLINE void move(const Transfer& transfer, std::int64_t thread) const {
    if constexpr (on_gpu) {
      teams.share(thread, {}, transfer.extent,
                  [&](Index step) { move_element<Restricts>(transfer, step); });
    } else {
      for (int field = 0; field < access.count(); ++field) {
        move_field<Restricts>(transfer, field);
      }
    }
  }

  /// A batch is read before any of it is written, which keeps the loads in flight together.
  template <bool Restricts>
  LODESTONE_INLINE void move_element(const Transfer& transfer, Index step) const {
    constexpr int batch = Restricts ? 1 : 8;
    const unsigned places = sources.places_at(transfer, step);
    for (int first = 0; first < access.count(); first += batch) {
      std::array<double, batch> values;
      unsigned moved = 0;
      LODESTONE_UNROLL
      for (int n = 0; n < batch; ++n) {
        if (first + n < access.count() && includes(places, access.place(first + n))) {
          values[n] = take<Restricts>(transfer, first + n, step);
          moved |= 1U << n;
        }
      }
      LODESTONE_UNROLL
      for (int n = 0; n < batch; ++n) {
        if (((moved >> n) & 1U) != 0) {
          give(transfer, first + n, step, values[n]);
        }
      }
    }
  }

  /// The cells or faces that move make a box. Only edges need a test for each.
  template <bool Restricts>
  LODESTONE_INLINE void move_field(const Transfer& transfer, int field) const {
    const Place place = access.place(field);
    const Range steps = sources.steps_of(transfer, place);
    if constexpr (Way == Leg::local && !Restricts && requires { access.target; }) {
      if (place < Place::edge_x && transfer.enlarges == 0 && !transfer.to_coarse_copy) {
        copy_rows(access.source, transfer.source + steps.begin, access.target,
                  transfer.first + steps.begin, steps.extent(), field);
        return;
      }
    }
    const auto pass = [&](Index step) {
      give(transfer, field, step, take<Restricts>(transfer, field, step));
    };
    if (place < Place::edge_x) {
      teams.share(0, steps.begin, steps.extent(), pass);
    } else {
      teams.share(0, steps.begin, steps.extent(), [&](Index step) {
        if (includes(sources.places_at(transfer, step), place)) {
          pass(step);
        }
      });
    }
  }

  static constexpr bool includes(unsigned places, Place place) {
    return ((places >> static_cast<int>(place)) & 1U) != 0;
  }

  /// In a message the fields of a transfer follow each other.
  LODESTONE_INLINE auto& in_message(const Transfer& transfer, int field, Index step) const {
    const Index n = transfer.extent;
    return message[transfer.slot * access.count() + step.x +
                   n.x * (step.y + n.y * (step.z + std::int64_t{n.z} * field))];
  }

  template <bool Restricts>
  LODESTONE_INLINE double take(const Transfer& transfer, int field, Index step) const {
    if constexpr (Way == Leg::receive) {
      return in_message(transfer, field, step);
    } else {
      return read<Restricts>(field, transfer.source_of(step));
    }
  }

  LODESTONE_INLINE void give(const Transfer& transfer, int field, Index step, double value) const {
    if constexpr (Way == Leg::send) {
      in_message(transfer, field, step) = value;
    } else {
      access.write(field, transfer.first + step, value, transfer.to_coarse_copy);
    }
  }

  template <bool Restricts>
  LODESTONE_INLINE double read(int field, Index source) const {
    if constexpr (Restricts) {
      return sources.mean(access.place(field), source,
                          [&](Index at) -> double { return access.read(field, at); });
    } else {
      return access.read(field, source);
    }
  }
};

/// Carries out a TransferPlan, with one kernel for each of its routes.
class BlockExchange {
 public:
  BlockExchange(const TransferPlan& plan, const SourceBlocks& sources, Communicator communicator,
                bool stages_through_host)
      : sources_(sources),
        local_(plan.local),
        send_(plan.send),
        receive_(plan.receive),
        mailbox_(plan.send.messages, plan.receive.messages, std::move(communicator),
                 stages_through_host) {}

  /// Collective. MoveValues says what an `Access` is.
  template <class Access>
  void run(const Access& access) {
    if (mailbox_.has_messages()) {
      mailbox_.reserve(access.count());
      move<Leg::send>("lodestone::blocks::pack", send_, access, mailbox_.outbox());
      mailbox_.post<double>(access.count());
    }
    move<Leg::local>("lodestone::blocks::copy", local_, access, nullptr);
    if (mailbox_.has_messages()) {
      mailbox_.wait<double>(access.count());
      move<Leg::receive>("lodestone::blocks::unpack", receive_, access, mailbox_.inbox());
    }
  }

 private:
  struct Route {
    explicit Route(const TransferRoute& route)
        : transfers(upload("lodestone::blocks::transfers", route.transfers)),
          teams(route.transfers.size(), route.largest, 8) {}

    Kokkos::View<Transfer*> transfers;
    BoxTeams teams;
  };

  template <Leg Way, class Access, class Pointer>
  void move(const char* label, const Route& route, const Access& access, Pointer message) const {
    if (route.transfers.size() > 0) {
      Kokkos::parallel_for(
          label, flat_policy(route.teams.threads()),
          MoveValues<Way, Access>{route.transfers.data(), route.teams, sources_, access, message});
    }
  }

  SourceBlocks sources_;
  Route local_;
  Route send_;
  Route receive_;
  Mailbox mailbox_;
};

}  // namespace lodestone::detail
