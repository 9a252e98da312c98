#include "thin_losses.hpp"

#include "lodestone/loops.hpp"
#include "stiffness.hpp"

namespace lodestone::solar::detail {

struct CellLosses {
  Work work;
  Fields u;
  ThinEmission emission;

  /// The loss per volume, with the temperatures of the cell and its neighbours times `warming`.
  KOKKOS_FUNCTION double operator()(Index at, double warming = 1) const {
    // Denser gas is not thin.
    const double depth = warming * work.thermal(thermal::pressure, at) / 100;
    if (depth >= 1) {
      return 0;
    }
    double sum = 0;
    emission.visit(work, u, at, warming, [&](int /*piece*/, double part) { sum += part; });
    return sum * (1 - depth * depth);
  }
};

struct ApplyLosses {
  CellLosses loss;
  bool alone;

  KOKKOS_FUNCTION void operator()(Index at) const {
    double& heating = loss.work.held(held::heating, at);
    heating = (alone ? 0 : heating) - loss(at);
  }
};

struct FollowLosses {
  CellLosses loss;
  double dt;

  /// The energy per volume that a cell loses in the step. It adds up the times that
  /// small losses take, each at the rate of its middle.
  KOKKOS_FUNCTION double lost_in_step(Index at, bool counts) const {
    constexpr int most_parts = 80;
    const Work& work = loss.work;
    const double density = loss.u(state::density, at);
    const double energy =
        ConservedOf<double>::from(loss.u, loss.u.offset(at)).internal_energy(1 / density);
    double left = energy;
    double time = dt;
    for (int n = 0; n < most_parts; ++n) {
      const double part = simd::min(0.1 * left, left - density * work.limits.energy_floor);
      const double temperature =
          work.gas.temperature(work.gas.locate(density, (left - 0.5 * part) / density));
      const double rate = loss(at, temperature / work.thermal(thermal::temperature, at));
      if (!(part > 1e-9 * left && rate > 0)) {
        // The cooling has ended, on the floor or somewhere within this part.
        return simd::max(energy - left, 0.025 * energy);
      }
      if (rate * time <= part) {
        return energy - left + rate * time;
      }
      time -= part / rate;
      left -= part;
    }
    if (counts) {
      work.tally.add_one(Event::heating_cap);
    }
    return energy - left;
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    double& stiffness = loss.work.held(held::stiffness, at);
    if (stiffness * dt <= least_stiff) {
      return;
    }
    const double cooling = -loss.work.held(held::heating, at);
    const double thin = loss(at);
    if (std::fabs(cooling - thin) < 0.1 * thin) {  // otherwise the transfer has a say too
      stiffness = thin / lost_in_step(at, true);
    }
  }
};

/// A cell that has just warmed into the losses would radiate for only a small part of the step.
struct StoreLosses {
  FollowLosses follow;
  Fields out;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const double thin = follow.loss(at);
    const bool stiff = follow.loss.work.held(held::stiffness, at) * follow.dt > least_stiff;
    out(0, at) =
        stiff && thin > 0 ? simd::min(thin, follow.lost_in_step(at, false) / follow.dt) : thin;
  }
};

void ThinLosses::measure(const Work& work, const Fields& u, double dt, const Fields& out) const {
  for_each("lodestone::solar::store_losses", work.block.interior(),
           StoreLosses{{{work, u, emission_}, dt}, out});
}

void ThinLosses::apply(const Work& work, const Fields& u, bool alone) const {
  const Routine routine("lodestone::solar::thin_losses");
  for_each("lodestone::solar::thin_losses", work.block.interior(),
           ApplyLosses{{work, u, emission_}, alone});
}

void ThinLosses::follow(const Work& work, const Fields& u, const Range& cells, double dt) const {
  const Routine routine("lodestone::solar::thin_losses");
  for_each("lodestone::solar::follow_losses", cells, FollowLosses{{work, u, emission_}, dt});
}

}  // namespace lodestone::solar::detail
