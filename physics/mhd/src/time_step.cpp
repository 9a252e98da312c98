#include "time_step.hpp"

#include <fmt/format.h>

#include <cmath>

#include "lodestone/detail/pack_loops.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

using simd::Pack;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Cells that the fastest wave crosses in unit time; infinite if the cell is not physical.
template <class Real>
LODESTONE_INLINE Real crossing_rate(const Flow<Real>& flow, Real stiffness, Vec3 inverse_spacing) {
  const Triple<Real>& b = flow.field;
  const Triple<Real> squares{b.x * b.x, b.y * b.y, b.z * b.z};
  Real rate{};
  Real sum{};  // keeps a NaN, which max would drop
  LODESTONE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Real modulus =
        fast_modulus(stiffness, squares[axis], squares[(axis + 1) % 3] + squares[(axis + 2) % 3]);
    const Real speed = simd::abs(flow.velocity[axis]) + simd::sqrt(0.5 * flow.volume * modulus);
    rate = simd::max(rate, speed * inverse_spacing[axis]);
    sum += speed;
  }
  return flow.physical() & (sum + flow.density < infinity) ? rate : simd::splat<Real>(infinity);
}

struct IdealRate {
  Fields u;
  double gamma;
  Vec3 inverse_spacing;
  const int* alarm;

  LODESTONE_INLINE Pack operator()(Index at) const {
    const Flow<Pack> flow = flow_at<Pack>(u, u.offset(at));
    const Pack rate =
        crossing_rate(flow, gamma * (gamma - 1) * flow.internal_energy, inverse_spacing);
    return *alarm == 0 ? rate : simd::splat<Pack>(infinity);
  }
};

struct GeneralRate {
  Fields u;
  GasLaw gas_law;
  Vec3 inverse_spacing;
  const int* alarm = nullptr;

  KOKKOS_FUNCTION double operator()(Index at) const {
    const Flow<double> flow = flow_at(u, at);
    const bool sound =
        (alarm == nullptr || *alarm == 0) && flow.physical() && gas_law.pressure(flow) > 0;
    return sound ? crossing_rate(flow, gas_law.stiffness(flow), inverse_spacing) : infinity;
  }
};

/// A source's limit, as the crossing rate that gives the same step.
struct SourceRate {
  Fields u;
  GasLaw gas_law;
  Block block;
  DeviceRef<Source> source;
  double time;
  double cfl;

  KOKKOS_FUNCTION double operator()(Index at) const {
    const double dt =
        flow_at(u, at).physical() ? source->max_time_step(gas_law.cell(block, u, at, time)) : 0;
    return dt > 0 ? cfl / dt : infinity;
  }
};

double value_at(const Fields& u, Index cell, bool density) {
  return sum_over(
      "lodestone::mhd::probe", {cell, cell + Index{1, 1, 1}}, KOKKOS_LAMBDA(Index at) {
        return density ? u(state::density, at) : flow_at(u, at).internal_energy;
      });
}

}  // namespace

double stable_time_step(const Settings& settings, const Domain& domain, const Fields& u,
                        double time, const Kokkos::View<int>& alarm) {
  const char* label = "lodestone::mhd::time_step";
  const Block& block = domain.block();
  const GasLaw gas_law = settings.gas_law();
  double rate =
      gas_law.ideal()
          ? simd::max_over_packs(label, block.interior(),
                                 IdealRate{u, gas_law.gamma, block.inverse_spacing(), alarm.data()})
          : max_over(label, block.interior(),
                     GeneralRate{u, gas_law, block.inverse_spacing(), alarm.data()});
  for (const DevicePtr<Source>& source : settings.sources) {
    rate = std::max(rate,
                    max_over(label, block.interior(),
                             SourceRate{u, gas_law, block, source.device(), time, settings.cfl}));
  }
  rate = domain.communicator().reduce(rate, Reduction::max);
  return rate < infinity ? settings.cfl / rate : std::numeric_limits<double>::quiet_NaN();
}

Fault limiting_cell(const Settings& settings, const Domain& domain, double time) {
  const char* label = "lodestone::mhd::limiting_cell";
  const Block& block = domain.block();
  const Fields& u = domain.state();
  Peak peak = peak_over(label, block.interior(),
                        GeneralRate{u, settings.gas_law(), block.inverse_spacing()});
  const char* cause = std::isinf(peak.value) ? "the gas is not physical" : "the waves are fastest";
  for (const DevicePtr<Source>& source : settings.sources) {
    const Peak own =
        peak_over(label, block.interior(),
                  SourceRate{u, settings.gas_law(), block, source.device(), time, settings.cfl});
    if (own.value > peak.value) {
      peak = own;
      cause = "a source term limits the step";
    }
  }
  return {peak.at,
          fmt::format("{} (density {:.3e}, internal energy {:.3e})", cause,
                      value_at(u, peak.at, true), value_at(u, peak.at, false)),
          peak.value};
}

}  // namespace lodestone::mhd::detail
