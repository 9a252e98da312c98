#include "scheme/positivity.hpp"

#include <array>

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

/// A first-order flux changes the neighbour too, which may then need one of its own.
constexpr int most_rounds = 4;

template <class Real>
double mark_troubled(const BasicFields<Real>& u, const Layout& layout, const TroubledCells& marks,
                     const Range& cells, bool afresh) {
  return sum_over(
      "lodestone::mhd::mark_troubled", cells, KOKKOS_LAMBDA(Index at) {
        const float before = afresh ? 0 : marks(0, at);
        marks(0, at) = flow_at(u, at, layout).physical() ? before : 1;
        return static_cast<double>(marks(0, at) - before);
      });
}

/// The cells raised, those that are beyond that, and the energy added, as x, y and z.
template <class Real>
Vec3 apply_floor(const BasicFields<Real>& u, const Layout& layout, const Domain& domain) {
  const Metric metric = domain.metric();
  return reduce(
      "lodestone::mhd::floor", domain.block().interior(), Vec3{},
      KOKKOS_LAMBDA(Index at) {
        const Flow<double> flow = flow_at(u, at, layout);
        if (flow.physical()) {
          return Vec3{};
        }
        const double least = least_internal_energy<Real>(flow);
        if (!(layout.has_energy() && flow.density > 0 && least > 0 &&
              flow.internal_energy * 0 == 0)) {
          return Vec3{0, 1, 0};
        }
        u(state::energy, at) = static_cast<Real>(
            least + 0.5 * (flow.density * square_norm(flow.velocity) + square_norm(flow.field)));
        return Vec3{1, 0, metric.volume(at) * (least - flow.internal_energy)};
      },
      Add{});
}

}  // namespace

template <class Real>
Positivity<Real>::Positivity(Domain& domain, const Layout& layout)
    : domain_(&domain),
      layout_(layout),
      marks_("lodestone::mhd::marks", 1, domain.block().allocated()) {}

template <class Real>
double Positivity<Real>::mark(const BasicFields<Real>& u, bool afresh) const {
  return domain_->communicator().reduce(
      mark_troubled(u, layout_, marks_, domain_->block().interior(), afresh), Reduction::sum);
}

template <class Real>
bool Positivity<Real>::holds(const BasicFields<Real>& u) const {
  return mark(u, true) == 0;
}

template <class Real>
bool Positivity<Real>::raise_energy(const BasicFields<Real>& u, double share,
                                    Tallies& tallies) const {
  const Vec3 own = apply_floor(u, layout_, *domain_);
  std::array<double, 3> sums{own.x, own.y, own.z};
  domain_->communicator().reduce(sums, Reduction::sum);
  tallies.counts[floor_counter] += static_cast<std::int64_t>(sums[0]);
  tallies.amounts[floor_energy] += share * sums[2];
  return sums[1] == 0;
}

template <class Real>
bool Positivity<Real>::restore(const BasicFields<Real>& u,
                               const std::function<void(const TroubledCells&)>& redo, double share,
                               Tallies& tallies) const {
  for (int round = 0; round < most_rounds; ++round) {
    const double marked = mark(u, round == 0);
    if (marked == 0 && round == 0) {
      return true;
    }
    if (marked == 0) {
      break;
    }
    tallies.counts[first_order_counter] += static_cast<std::int64_t>(marked);
    domain_->fill_ghosts(marks_);
    redo(marks_);
  }
  return raise_energy(u, share, tallies);
}

template class Positivity<float>;
template class Positivity<double>;

}  // namespace lodestone::mhd::detail
