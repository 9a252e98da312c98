#include <fmt/format.h>

#include <cmath>

#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

Vec3 unit(Vec3 v) { return 1 / std::sqrt(dot(v, v)) * v; }

/// A plane wave that fits the periodic box, with axes whose first lies along its wave vector.
struct Frame {
  Vec3 wave_vector;
  Triple<Vec3> axes;

  constexpr Vec3 to_mesh(Vec3 v) const { return v.x * axes.x + v.y * axes.y + v.z * axes.z; }
  constexpr double phase(Vec3 r) const { return dot(wave_vector, r); }

  /// The potential, in units of the cosine of the phase, whose curl is `field` times its sine.
  constexpr Vec3 potential_of(Vec3 field) const {
    return 1 / dot(wave_vector, wave_vector) * cross(wave_vector, field);
  }
};

/// The run lasts one period by default.
Frame read_frame(const Section& keys, double speed) {
  require_cartesian(keys);
  Input input = keys.input();
  input.add_defaults("mesh = { cells = [64, 32, 32], upper = [3.0, 1.5, 1.5] }");
  const Section mesh = input.section("mesh");
  const auto cells = mesh.require<Index>("cells");
  const Vec3 size = mesh.require<Vec3>("upper") - mesh.get("lower", Vec3{});
  const Index waves = keys.get("wavenumber", Index{1, 1, 1});
  Frame frame;
  for (int axis = 0; axis < 3; ++axis) {
    frame.wave_vector[axis] =
        cells[axis] > 1 ? two_pi * waves[axis] / (size[axis] > 0 ? size[axis] : 1) : 0;
  }
  const Vec3 k = frame.wave_vector;
  if (k == Vec3{}) {
    keys.reject("wavenumber",
                "give at least one wavelength along an axis that has more than one cell");
  }
  const Vec3 across = k.x == 0 && k.y == 0 ? Vec3{1, 0, 0} : unit(cross(Vec3{0, 0, 1}, k));
  frame.axes = {unit(k), across, cross(unit(k), across)};
  input.add_defaults(fmt::format("time.end = {:.15e}", two_pi / std::sqrt(dot(k, k)) / speed));
  return frame;
}

void set_rippled_scalars(const InitialState& initial, const Frame& frame) {
  initial.set_scalars(
      KOKKOS_LAMBDA(Vec3 r, int index) { return 0.5 + 0.5 * std::sin(frame.phase(r) + index); });
}

enum class Wave : std::uint8_t { fast, alfven, slow, entropy };

/// With unit density and sound speed, the waves in this field travel at 2, 1 and 1/2.
constexpr Vec3 background_field{1, std::numbers::sqrt2, 0.5};

constexpr double speed_of(Wave wave) {
  return wave == Wave::fast ? 2 : (wave == Wave::slow ? 0.5 : 1);
}

/// The right-going eigenvector, in the wave's axes.
Primitive eigenvector(Wave wave) {
  const Vec3 transverse{0, background_field.y, background_field.z};
  if (wave == Wave::entropy) {
    return {.density = 1};
  }
  if (wave == Wave::alfven) {
    const Vec3 direction = unit(cross(Vec3{1, 0, 0}, transverse));
    return {.velocity = direction, .field = -1.0 * direction};
  }
  const double c = speed_of(wave);
  return {1, 1, Vec3{c, 0, 0} - c / (c * c - 1) * transverse, c * c / (c * c - 1) * transverse};
}

/// The pressure at which gas of unit density has unit sound speed.
double pressure_for_unit_sound(const eos::EquationOfState& gas) {
  double pressure = 1;
  for (int iteration = 0; iteration < 100; ++iteration) {
    pressure /= gas.sound_speed_squared(1, gas.internal_energy(1, pressure));
  }
  return pressure;
}

class LinearWave final : public Problem {
 public:
  explicit LinearWave(const Section& keys)
      : wave_(keys.choose<Wave>("wave",
                                {{"fast", Wave::fast},
                                 {"alfven", Wave::alfven},
                                 {"slow", Wave::slow},
                                 {"entropy", Wave::entropy}},
                                "fast")),
        amplitude_(keys.get("amplitude", 1e-6)),
        frame_(read_frame(keys, speed_of(wave_))) {
    require_field(keys);
    if (is_isothermal(keys.input()) &&
        (wave_ == Wave::entropy || read_sound_speed(keys.input()) != 1)) {
      keys.reject(
          "wave",
          "an isothermal gas has no entropy wave, and needs a sound speed of 1 for the others");
    }
  }

  void initialize(const InitialState& initial) const override {
    const Frame frame = frame_;
    const double amplitude = amplitude_;
    const Primitive mode = eigenvector(wave_);
    const Primitive rest{1, pressure_for_unit_sound(initial.equation_of_state()),
                         wave_ == Wave::entropy ? frame.axes.x : Vec3{},
                         frame.to_mesh(background_field)};
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      const double size = amplitude * std::sin(frame.phase(r));
      return Primitive{rest.density + size * mode.density, rest.pressure + size * mode.pressure,
                       rest.velocity + size * frame.to_mesh(mode.velocity), rest.field};
    });
    const Vec3 potential = amplitude * frame.potential_of(frame.to_mesh(mode.field));
    initial.add_curl(KOKKOS_LAMBDA(Vec3 r) { return std::cos(frame.phase(r)) * potential; });
    set_rippled_scalars(initial, frame);
  }

 private:
  Wave wave_;
  double amplitude_;
  Frame frame_;
};

/// An exact solution at any amplitude, travelling at unit speed.
class CircularAlfvenWave final : public Problem {
 public:
  explicit CircularAlfvenWave(const Section& keys)
      : amplitude_(keys.get("amplitude", 0.1)),
        pressure_(read_pressure(keys, "pressure", 0.1)),
        frame_(read_frame(keys, 1)) {
    require_field(keys);
  }

  void initialize(const InitialState& initial) const override {
    const Frame frame = frame_;
    const double amplitude = amplitude_;
    const double pressure = pressure_;
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      const double phase = frame.phase(r);
      return Primitive{1, pressure,
                       -amplitude * frame.to_mesh({0, std::sin(phase), std::cos(phase)}),
                       frame.axes.x};
    });
    initial.add_curl(KOKKOS_LAMBDA(Vec3 r) {
      const double phase = frame.phase(r);
      return amplitude * frame.potential_of(frame.to_mesh({0, std::cos(phase), -std::sin(phase)}));
    });
    set_rippled_scalars(initial, frame);
  }

 private:
  double amplitude_;
  double pressure_;
  Frame frame_;
};

/// Any even state, with any sine and cosine on it. In a shearing frame it rides on the shear flow.
class PlaneWave final : public Problem {
 public:
  explicit PlaneWave(const Section& keys)
      : frame_(read_frame(keys, 1)),
        rest_{keys.get("density", 1.0, positive), read_pressure(keys, "pressure", 1.0),
              keys.get("velocity", Vec3{}), read_field(keys, "field", {})},
        sine_(read_part(keys.section("sine"))),
        cosine_(read_part(keys.section("cosine"))),
        shear_rate_(keys.input().section("frame").get("rotation", 0.0) *
                    keys.input().section("frame").get("shear", 0.0)) {}

  void initialize(const InitialState& initial) const override {
    const Frame frame = frame_;
    const Primitive rest = rest_;
    const Primitive sine = sine_;
    const Primitive cosine = cosine_;
    const double shear_rate = shear_rate_;
    initial.set(KOKKOS_LAMBDA(Vec3 r) {
      const double s = std::sin(frame.phase(r));
      const double c = std::cos(frame.phase(r));
      return Primitive{
          rest.density + s * sine.density + c * cosine.density,
          rest.pressure + s * sine.pressure + c * cosine.pressure,
          rest.velocity + s * sine.velocity + c * cosine.velocity - Vec3{0, shear_rate * r.x, 0},
          rest.field};
    });
    initial.add_curl(KOKKOS_LAMBDA(Vec3 r) {
      return frame.potential_of(std::cos(frame.phase(r)) * sine.field -
                                std::sin(frame.phase(r)) * cosine.field);
    });
    set_rippled_scalars(initial, frame);
  }

 private:
  Primitive read_part(const Section& keys) const {
    const Primitive part{keys.get("density", 0.0), read_pressure(keys, "pressure", 0.0, {}),
                         keys.get("velocity", Vec3{}), read_field(keys, "field", {})};
    if (std::abs(dot(part.field, frame_.axes.x)) > 1e-6 * std::sqrt(dot(part.field, part.field))) {
      keys.reject("field", "make it perpendicular to the wave vector, or div B is not zero");
    }
    return part;
  }

  Frame frame_;
  Primitive rest_;
  Primitive sine_;
  Primitive cosine_;
  double shear_rate_;
};

}  // namespace

void add_waves(Problems& problems) {
  problems.add<PlaneWave>("plane_wave");
  problems.add<LinearWave>("linear_wave");
  problems.add<CircularAlfvenWave>("circular_alfven_wave");
}

}  // namespace lodestone::mhd::detail
