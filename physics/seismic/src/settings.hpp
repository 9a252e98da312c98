#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "lodestone/seismic/grid.hpp"

namespace lodestone::seismic::detail {

inline constexpr int most_mechanisms = 3;
inline constexpr const char* absorbing_boundary = "absorbing";

/// A generalised Zener body fitted to a constant Q by the tau method (Blanch et al. 1995).
class Attenuation {
 public:
  /// Frequencies are in Hz.
  Attenuation(int mechanisms, double lowest, double highest, double reference);

  int mechanisms() const { return static_cast<int>(times_.size()); }
  double relaxation_time(int mechanism) const { return times_.at(mechanism); }
  /// The share by which the unrelaxed modulus exceeds the relaxed one.
  double tau(double q) const { return tau_times_q_ / q; }
  /// The relaxed modulus over density times the squared phase speed at the reference frequency.
  double relaxed_share(double tau) const;

 private:
  std::vector<double> times_;
  double tau_times_q_ = 0;
  std::complex<double> response_;  ///< the mean mechanism's, at the reference frequency
};

enum class Absorber : std::uint8_t { pml, cerjan };

/// The keys that every part of the solver depends on.
struct Settings {
  explicit Settings(const Input& input);

  /// The fastest wave that the step can carry.
  double speed_limit() const;
  /// The steps that lead to a time of the run loop.
  std::int64_t steps_until(double time) const;
  /// The memory that this many values of the run's precision take.
  double bytes_of(std::int64_t values) const {
    return static_cast<double>(values) * (double_precision ? 8 : 4);
  }

  Absorber absorber;
  bool stabilize_absorber;
  Grid grid;
  Attenuation attenuation;
  double dt;
  double origin;  ///< what the clock of the sources and seismograms reads at the start
  std::int64_t steps;
  bool double_precision;
  std::string title;
  bool writes_files;
  std::filesystem::path directory;
};

}  // namespace lodestone::seismic::detail
