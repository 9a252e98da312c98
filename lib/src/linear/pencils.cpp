#include "lodestone/linear/pencils.hpp"

#include "lodestone/error.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::linear {
namespace {

void copy_box(const Range& box, const Fields& from, const Fields& to) {
  for_each(
      "lodestone::pencils::move", box, KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < to.count(); ++field) {
          to(field, at) = from(field, at);
        }
      });
}

/// The values that one rank sends to all, or receives from all, in memory that kernels and MPI can
/// both reach.
struct Parcels {
  Parcels(const Range& own, const std::vector<Range>& others, int field_count)
      : fields(field_count) {
    if (own.size() * fields > std::numeric_limits<int>::max()) {
      throw RunError(
          "a Fourier transform takes at most 1e9 cells on each rank; use more ranks, or one");
    }
    int total = 0;
    for (const Range& other : others) {
      boxes.push_back(own.intersection(other));
      counts.push_back(static_cast<int>(boxes.back().size()) * fields);
      starts.push_back(total);
      total += counts.back();
    }
    memory = Kokkos::View<double*, PinnedSpace>("lodestone::pencils::parcels",
                                                static_cast<std::size_t>(total) + 1);
  }

  Fields of(int rank) const { return {memory.data() + starts[rank], fields, boxes[rank]}; }

  int fields;
  std::vector<Range> boxes;
  std::vector<int> counts;
  std::vector<int> starts;
  Kokkos::View<double*, PinnedSpace> memory;
};

}  // namespace

Range pencil_of(Index cells, int axis, const Communicator& ranks) {
  const int slower = axis == 2 ? 1 : 2;
  const int faster = 3 - axis - slower;
  // Slabs keep the rows long, so the faster axis is cut only for ranks that they cannot employ.
  const int columns = static_cast<int>(divide_up(ranks.size(), cells[slower]));
  const int slabs = ranks.size() / columns;
  const int slab = ranks.rank() / columns;
  const int column = ranks.rank() % columns;
  const auto cut_at = [&](int along_axis, int part, int parts) {
    return static_cast<int>(std::int64_t{cells[along_axis]} * std::min(part, parts) / parts);
  };
  return Range{{}, cells}
      .with(slower, cut_at(slower, slab, slabs), cut_at(slower, slab + 1, slabs))
      .with(faster, cut_at(faster, column, columns), cut_at(faster, column + 1, columns));
}

Fields redistribute(const Fields& values, const Range& wanted, const Communicator& ranks) {
  const std::vector<Range> all_held = ranks.gather(values.range());
  const std::vector<Range> all_wanted = ranks.gather(wanted);
  if (all_held == all_wanted) {
    return values;
  }
  const Parcels sent(values.range(), all_wanted, values.count());
  const Parcels received(wanted, all_held, values.count());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    copy_box(sent.boxes[rank], values, sent.of(rank));
  }
  Kokkos::fence();
  MPI_Alltoallv(sent.memory.data(), sent.counts.data(), sent.starts.data(), MPI_DOUBLE,
                received.memory.data(), received.counts.data(), received.starts.data(), MPI_DOUBLE,
                ranks.handle());
  Fields result("lodestone::pencils::pencil", values.count(), wanted);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    copy_box(received.boxes[rank], received.of(rank), result);
  }
  Kokkos::fence();
  return result;
}

}  // namespace lodestone::linear
