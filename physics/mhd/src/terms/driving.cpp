#include "terms/driving.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "lodestone/exact_sum.hpp"
#include "lodestone/random.hpp"
#include "terms/term.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr int knots_per_time = 8;
constexpr int remembered_knots = 12 * knots_per_time;
constexpr int parts = 6;

/// One of each pair of opposite wavenumbers in the band.
std::vector<Index> waves_in_band(const Mesh& mesh, double lowest, double highest) {
  const auto most = [&](int axis) {
    return std::min(static_cast<int>(highest), (mesh.cells[axis] - 1) / 2);
  };
  std::vector<Index> waves;
  for (int x = 0; x <= most(0); ++x) {
    for (int y = x > 0 ? -most(1) : 0; y <= most(1); ++y) {
      for (int z = x > 0 || y > 0 ? -most(2) : 1; z <= most(2); ++z) {
        const double size = std::sqrt(x * x + y * y + z * z);
        if (size >= lowest && size <= highest) {
          waves.push_back({x, y, z});
        }
      }
    }
  }
  return waves;
}

double gaussian(std::uint64_t key) {
  const auto uniform = [](std::uint64_t bits) {
    return (static_cast<double>(bits >> 11) + 1) * 0x1p-53;
  };
  return std::sqrt(-2 * std::log(uniform(scramble(key)))) *
         std::cos(2 * std::numbers::pi * uniform(scramble(~key)));
}

Fields make_phases(const Domain& domain, int axis, int most) {
  const Fields phases(
      "lodestone::mhd::driving_phases", 2,
      {{0, -most, 0}, {domain.block().cells[axis], most + 1, 1, domain.block().count - 1}});
  const Metric metric = domain.metric();
  const double lower = domain.mesh().lower[axis];
  const double unit = 2 * std::numbers::pi / (domain.mesh().upper[axis] - lower);
  for_each(
      "lodestone::mhd::driving_phases", phases.range(), KOKKOS_LAMBDA(Index at) {
        const double phase =
            at.y * unit *
            (metric.position(along(axis, at.x) + Index{.block = at.block})[axis] - lower);
        phases(0, at) = std::cos(phase);
        phases(1, at) = std::sin(phase);
      });
  return phases;
}

void sum_rows(const Kokkos::View<Index*>& waves, const Kokkos::View<double*>& amplitudes,
              double earlier, double later, const Fields& y, const Fields& z, const Fields& rows) {
  for_each(
      "lodestone::mhd::driving_rows", rows.range(), KOKKOS_LAMBDA(Index at) {
        std::array<double, parts> sums{};
        for (std::size_t wave = 0; wave < waves.size(); ++wave) {
          const Index k = waves(wave);
          if (k.x != at.x) {
            continue;
          }
          const Index in_y{at.y, k.y, 0, at.block};
          const Index in_z{at.z, k.z, 0, at.block};
          const double cosine = y(0, in_y) * z(0, in_z) - y(1, in_y) * z(1, in_z);
          const double sine = y(1, in_y) * z(0, in_z) + y(0, in_y) * z(1, in_z);
          const auto amplitude = [&](int part) {
            return earlier * amplitudes(parts * wave + part) +
                   later * amplitudes(parts * (waves.size() + wave) + part);
          };
          for (int axis = 0; axis < 3; ++axis) {
            sums[axis] += amplitude(axis) * cosine - amplitude(3 + axis) * sine;
            sums[3 + axis] += amplitude(axis) * sine + amplitude(3 + axis) * cosine;
          }
        }
        for (int part = 0; part < parts; ++part) {
          rows(part, at) = sums[part];
        }
      });
}

/// The acceleration at one time, as a short sum over the wavenumbers along x.
struct AccelerationField {
  Fields rows;
  Fields phases;

  /// `Number` is double, or a Pack that starts at `cell`.
  template <class Number>
  LODESTONE_INLINE Triple<Number> at(Index cell) const {
    Triple<Number> sum;
    for (int k = 0; k < rows.range().end.x; ++k) {
      const auto cosine = simd::load<Number>(&phases(0, {cell.x, k, 0, cell.block}));
      const auto sine = simd::load<Number>(&phases(1, {cell.x, k, 0, cell.block}));
      const Index row{k, cell.y, cell.z, cell.block};
      each_axis(
          [&](auto axis) { sum[axis] += rows(axis, row) * cosine - rows(3 + axis, row) * sine; });
    }
    return sum;
  }
};

/// A random acceleration, made of the waves that fit the box. It is a function of the seed, the
/// place and the time alone, so it has no state to save or to share among ranks.
class RandomAcceleration {
 public:
  RandomAcceleration(const Domain& domain, const DrivingSettings& settings);

  /// Sets the amplitudes of the rows for this time.
  void update(double time);

  AccelerationField field() const { return {rows_, phases_.x}; }

 private:
  /// The amplitudes of all waves, as the real and imaginary parts of each component.
  std::vector<double> amplitudes_at(std::int64_t knot) const;
  void move_to(std::int64_t knot);

  DrivingSettings settings_;
  Vec3 size_;
  std::int64_t knot_ = -2;
  std::vector<double> later_;  ///< the amplitudes at the knot after it
  Vec3 overlaps_;  ///< of the earlier knot with itself, with the later one, and of that with itself
  Kokkos::View<Index*> waves_on_device_;
  Kokkos::View<double*> amplitudes_;  ///< at the two knots
  Triple<Fields> phases_;             ///< cosine and sine, over cell and wavenumber
  Fields rows_;                       ///< the amplitude of each wavenumber along x in each row
};

RandomAcceleration::RandomAcceleration(const Domain& domain, const DrivingSettings& settings)
    : settings_(settings),
      size_(domain.mesh().upper - domain.mesh().lower),
      waves_on_device_("lodestone::mhd::driving_waves", settings_.waves.size()),
      amplitudes_("lodestone::mhd::driving_amplitudes", 2 * settings_.waves.size() * parts) {
  const auto host = Kokkos::create_mirror_view(waves_on_device_);
  std::ranges::copy(settings.waves, host.data());
  Kokkos::deep_copy(waves_on_device_, host);
  for (int axis = 0; axis < 3; ++axis) {
    phases_[axis] = make_phases(domain, axis, settings.highest);
  }
  rows_ = Fields("lodestone::mhd::driving_rows", parts,
                 domain.block().interior().with(0, 0, settings_.waves.back().x + 1));
}

/// An Ornstein-Uhlenbeck process, written as the sum of its past kicks.
std::vector<double> RandomAcceleration::amplitudes_at(std::int64_t knot) const {
  std::vector<double> amplitudes(parts * settings_.waves.size());
  for (int age = 0; age < remembered_knots; ++age) {
    const std::uint64_t key = scramble(scramble(settings_.seed) + (knot - age));
    const double weight = std::exp(-static_cast<double>(age) / knots_per_time);
    for (std::size_t n = 0; n < amplitudes.size(); ++n) {
      amplitudes[n] += weight * gaussian(key + n);
    }
  }
  // A wave has two solenoidal components and one compressive.
  const double solenoidal = std::sqrt(0.5 * settings_.solenoidal_share);
  const double compressive = std::sqrt(1 - settings_.solenoidal_share);
  for (std::size_t n = 0; n < amplitudes.size(); n += 3) {
    const Index wave = settings_.waves[n / parts];
    const Vec3 k{wave.x / size_.x, wave.y / size_.y, wave.z / size_.z};
    const Vec3 any{amplitudes[n], amplitudes[n + 1], amplitudes[n + 2]};
    const Vec3 mixed = solenoidal * any + (compressive - solenoidal) * dot(any, k) / dot(k, k) * k;
    std::ranges::copy(std::array{mixed.x, mixed.y, mixed.z}, &amplitudes[n]);
  }
  return amplitudes;
}

void RandomAcceleration::move_to(std::int64_t knot) {
  const std::vector<double> earlier = knot == knot_ + 1 ? later_ : amplitudes_at(knot);
  later_ = amplitudes_at(knot + 1);
  const auto overlap = [](const std::vector<double>& a, const std::vector<double>& b) {
    return 0.5 * std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  overlaps_ = {overlap(earlier, earlier), overlap(earlier, later_), overlap(later_, later_)};
  const auto host = Kokkos::create_mirror_view(amplitudes_);
  Kokkos::fence();
  std::ranges::copy(later_, std::ranges::copy(earlier, host.data()).out);
  Kokkos::deep_copy(amplitudes_, host);
  knot_ = knot;
}

void RandomAcceleration::update(double time) {
  const double place = std::fmod(time / settings_.correlation_time * knots_per_time, 0x1p52);
  if (const auto knot = static_cast<std::int64_t>(place); knot != knot_) {
    move_to(knot);
  }
  const double later = place - static_cast<double>(knot_);
  const double earlier = 1 - later;
  const double scale =
      settings_.acceleration /
      std::sqrt(dot(overlaps_, {earlier * earlier, 2 * earlier * later, later * later}));
  sum_rows(waves_on_device_, amplitudes_, scale * earlier, scale * later, phases_.y, phases_.z,
           rows_);
}

/// A cell's force, and then the weight that it would have at the acceleration `unit`.
template <class Real>
struct ForceAndWeight {
  Metric metric;
  BasicFields<Real> u;
  AccelerationField acceleration;
  double unit;

  KOKKOS_FUNCTION std::array<double, 4> operator()(Index at) const {
    const double mass = u(state::density, at) * metric.volume(at);
    const Vec3 force = mass * acceleration.at<double>(at);
    return {force.x, force.y, force.z, mass * unit};
  }
};

template <class Real>
void accelerate(const simd::Lattice& lattice, const Stage<Real>& stage,
                const AccelerationField& field, Vec3 mean) {
  for_each_site(
      "lodestone::mhd::driving", lattice, lattice.places(), KOKKOS_LAMBDA(const Site& site) {
        Triple<Pack> acceleration = field.at<Pack>(site.at());
        each_axis([&](auto axis) { acceleration[axis] -= mean[axis]; });
        stage.add_force(site, site(stage.in, state::density) * acceleration,
                        dot(acceleration, site.vector(stage.in, state::momentum)));
      });
}

/// With the mass m, the acceleration a and the velocity v of a cell: m, m a, m a², m v and m a·v.
template <class Real>
struct KickMoments {
  Metric metric;
  BasicFields<Real> u;
  AccelerationField acceleration;
  double per_speed;  ///< brings the velocities to the size of the other terms

  KOKKOS_FUNCTION std::array<double, 9> operator()(Index at) const {
    const double volume = metric.volume(at);
    const double mass = u(state::density, at) * volume;
    const Vec3 a = acceleration.at<double>(at);
    const Vec3 p = (volume * per_speed) * Vec3{u(state::momentum, at), u(state::momentum + 1, at),
                                               u(state::momentum + 2, at)};
    return {mass, mass * a.x, mass * a.y, mass * a.z, mass * dot(a, a), p.x, p.y, p.z, dot(a, p)};
  }
};

/// Changes the velocity by `size` times the acceleration less its mean.
template <class Real>
void kick(const Workspace& work, const BasicFields<Real>& u, const AccelerationField& field,
          Vec3 mean, double size) {
  const simd::Lattice& lattice = work.geometry.lattice;
  const Stage<Real> in_place = stage_in_place(work.settings.layout, u, size);
  for_each_site(
      "lodestone::mhd::driving", lattice, lattice.places(), KOKKOS_LAMBDA(const Site& site) {
        Triple<Pack> acceleration = field.at<Pack>(site.at());
        each_axis([&](auto axis) { acceleration[axis] -= mean[axis]; });
        const Triple<Pack> force = site(u, state::density) * acceleration;
        in_place.add_force(site, force,
                           dot(acceleration, site.vector(u, state::momentum)) +
                               0.5 * size * dot(acceleration, force));
      });
}

template <class Real>
class Driving final : public Term<Real> {
 public:
  explicit Driving(Workspace& work)
      : work_(&work), acceleration_(work.domain, *work.settings.driving) {}

  static bool is_chosen(const Settings& settings) { return settings.driving.has_value(); }
  static double bytes(const Settings& settings, const Block& block) {
    const Range rows = block.interior().with(0, 0, settings.driving->waves.back().x + 1);
    const std::int64_t phases = std::int64_t{2} * (2 * settings.driving->highest + 1) *
                                (std::int64_t{block.cells.x} + block.cells.y + block.cells.z);
    return sizeof(double) * static_cast<double>(parts * rows.size() + phases * block.count);
  }

  /// The mean acceleration of the mass is taken out, so the net momentum stays.
  void add(const Stage<Real>& stage, Tallies& /*tallies*/) override {
    if (work_->settings.driving->power) {
      return;
    }
    const double unit = work_->settings.driving->acceleration;
    acceleration_.update(stage.time);
    const auto [x, y, z, weight] = mass_and_force_(
        "lodestone::mhd::driving_mean", work_->domain,
        ForceAndWeight<Real>{work_->geometry.metric, stage.in, acceleration_.field(), unit});
    accelerate(work_->geometry.lattice, stage, acceleration_.field(),
               weight > 0 ? unit / weight * Vec3{x, y, z} : Vec3{});
  }

  /// At a fixed power, one kick adds just the step's energy. That is a quadratic equation for its
  /// size, and the smaller root disturbs the flow less.
  void end_step(const BasicFields<Real>& u, double time, double dt) override {
    const DrivingSettings& settings = *work_->settings.driving;
    if (!(settings.power.value_or(0) > 0)) {
      return;
    }
    acceleration_.update(time);
    const double speed = std::sqrt(*settings.power * settings.correlation_time);
    const auto [mass, ax, ay, az, squares, px, py, pz, along_flow] =
        moments_("lodestone::mhd::driving_mean", work_->domain,
                 KickMoments<Real>{work_->geometry.metric, u, acceleration_.field(), 1 / speed});
    const Vec3 mean = 1 / mass * Vec3{ax, ay, az};
    const double inertia = squares / mass - dot(mean, mean);
    const double work = speed * (along_flow - dot(mean, {px, py, pz})) / mass;
    const double energy = *settings.power * dt;
    const double root = std::copysign(std::sqrt(work * work + 2 * inertia * energy), work);
    kick(*work_, u, acceleration_.field(), mean, 2 * energy / (work + root));
  }

 private:
  const Workspace* work_;
  RandomAcceleration acceleration_;
  ExactSum<9> moments_;
  ExactSum<4> mass_and_force_;
};

}  // namespace

std::optional<DrivingSettings> read_driving(const Input& input, const Mesh& mesh) {
  const Section keys = input.section("driving");
  const auto acceleration = keys.find<double>("acceleration", at_least(0));
  const auto power = keys.find<double>("power", at_least(0));
  if (!acceleration && !power) {
    return std::nullopt;
  }
  if (acceleration && power) {
    keys.reject("power", "give this or driving.acceleration, not both");
  }
  if (mesh.curved()) {
    keys.reject(power ? "power" : "acceleration", "driving needs mesh.geometry = \"cartesian\"");
  }
  const double highest = keys.get("highest", 2.0, between(1, 8));
  const auto waves = waves_in_band(mesh, keys.get("lowest", 1.0, between(1, highest)), highest);
  if (waves.empty()) {
    keys.reject("highest", "no wave from driving.lowest to this fits the mesh; widen the band");
  }
  return DrivingSettings{acceleration.value_or(1),
                         power,
                         keys.get("correlation_time", 1.0, at_least(1e-100)),
                         waves,
                         static_cast<int>(highest),
                         keys.get("solenoidal_share", 1.0, between(0, 1)),
                         keys.get<std::int64_t>("seed", 0, at_least(0))};
}

TermKind driving_term() { return TermKind::of<Driving>(); }

}  // namespace lodestone::mhd::detail
