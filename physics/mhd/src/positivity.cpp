#include "positivity.hpp"

#include <array>

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

/// A first-order flux changes the neighbour too, which may then need one of its own.
constexpr int most_rounds = 4;

/// The floor on the internal energy, as a share of the rest: well clear of their round-off.
template <class Real>
constexpr double energy_floor = simd::is_narrow<Real> ? 1e-5 : 1e-10;

template <class Real>
double mark_troubled(const BasicFields<Real>& u, bool magnetic, const BasicFields<Real>& marks,
                     const Range& cells, bool afresh) {
  return sum_over(
      "lodestone::mhd::mark_troubled", cells, KOKKOS_LAMBDA(Index at) {
        const Real before = afresh ? 0 : marks(0, at);
        marks(0, at) = flow_at(u, at, magnetic).physical() ? before : 1;
        return static_cast<double>(marks(0, at) - before);
      });
}

/// Cells floored, and cells that are beyond that, as x and y.
template <class Real>
Vec3 apply_floor(const BasicFields<Real>& u, bool magnetic, const Range& cells) {
  return reduce(
      "lodestone::mhd::floor", cells, Vec3{},
      KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = flow_at(u, at, magnetic);
        if (flow.physical()) {
          return Vec3{};
        }
        const double other = u(state::energy, at) - flow.internal_energy;
        if (flow.density > 0 && other > 0 && flow.internal_energy * 0 == 0) {
          u(state::energy, at) = static_cast<Real>(
              (1 + energy_floor<Real>)*0.5 *
              (flow.density * square_norm(flow.velocity) + square_norm(flow.field)));
          return Vec3{1, 0, 0};
        }
        return Vec3{0, 1, 0};
      },
      lodestone::detail::Add{});
}

}  // namespace

template <class Real>
bool floor_energy(const BasicFields<Real>& u, bool magnetic, const Domain& domain,
                  Counters& counters) {
  const Vec3 local = apply_floor(u, magnetic, domain.block().interior());
  std::array<double, 2> counts{local.x, local.y};
  domain.communicator().reduce(counts, Reduction::sum);
  counters[floor_counter] += static_cast<std::int64_t>(counts[0]);
  return counts[1] == 0;
}

template <class Real>
bool restore_positivity(const BasicFields<Real>& u, bool magnetic,
                        const std::function<void()>& redo, const BasicFields<Real>& marks,
                        Domain& domain, Counters& counters) {
  for (int round = 0; round < most_rounds; ++round) {
    const double marked = domain.communicator().reduce(
        mark_troubled(u, magnetic, marks, domain.block().interior(), round == 0), Reduction::sum);
    if (marked == 0 && round == 0) {
      return true;
    }
    if (marked == 0) {
      break;
    }
    counters[first_order_counter] += static_cast<std::int64_t>(marked);
    domain.fill_ghosts(marks);
    redo();
  }
  return floor_energy(u, magnetic, domain, counters);
}

template bool floor_energy(const Fields&, bool, const Domain&, Counters&);
template bool restore_positivity(const BasicFields<float>&, bool, const std::function<void()>&,
                                 const BasicFields<float>&, Domain&, Counters&);
template bool restore_positivity(const Fields&, bool, const std::function<void()>&, const Fields&,
                                 Domain&, Counters&);

}  // namespace lodestone::mhd::detail
