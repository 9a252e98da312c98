#include "diffusion.hpp"

#include "lodestone/sweep.hpp"

namespace lodestone::solar::detail {

/// ln(density), velocity, ln(energy per unit mass) and field, in the order of the state.
using Diffused = std::array<Pack, mhd_count>;

LODESTONE_INLINE Pack half_slope(Pack left, Pack right) {
  const Pack mean = 0.25 * (left + right);
  const Pack lesser = simd::abs(left) < simd::abs(right) ? left : right;
  return left * right > 0.0 ? (simd::abs(mean) < simd::abs(lesser) ? mean : lesser) : Pack{};
}

/// The part of the jump across a face that is diffused. `remainder` is what the slopes leave of it,
/// and the greater the `sharpness`, the less a smooth profile is touched.
LODESTONE_INLINE Pack diffused_jump(Pack jump, Pack remainder, Pack sharpness) {
  const Pack zero{};
  const Pack ratio = simd::max(remainder * jump * simd::reciprocal(jump * jump + 1e-200), zero);
  return simd::max(simd::mul_add(sharpness, ratio - 1.0, splat<Pack>(1)), zero) * ratio * jump;
}

/// At each position the sweep reads a cell, finds the slopes of the one before and the flux through
/// that one's lower face, and updates the cell below that face. If it `Measures`, it only adds the
/// cell's resistive and viscous heating to the two fields of `out`.
template <int Axis, bool Measures = false>
struct Diffuse {
  static constexpr int depth = 4;
  static constexpr int blocks = 2;

  /// What a cell brings to the diffusion through its faces.
  struct Mixing {
    Pack signal;
    Pack speed;
    Pack sharpness;
    Pack optical_depth;
  };

  struct Face {
    Conserved flux;
    Pack viscous_heat;
    Pack resistive_heat;
  };

  struct Memory {
    Diffused value;
    Diffused jump;
    Diffused slope;
    Diffused older_jump;
    Mixing mixing;
    Mixing older_mixing;
    Face face;
  };

  /// The cells on either side of a face.
  struct Pair {
    Diffused mean;
    Diffused jump;
    Diffused remainder;
    Diffused ripple;  ///< the third difference
    Mixing below;
    Mixing above;
  };

  using Cursor = simd::Cursor<Axis>;

  Work work;
  double dt;
  double per_length;
  Fields in;
  Fields out;

  LODESTONE_INLINE Mixing read(Index cell, Diffused& value) const {
    const std::int64_t at = in.offset(cell);
    const Conserved u = Conserved::from(in, at);
    const Pack volume = simd::reciprocal(u.density);
    const Vector velocity = volume * u.momentum;
    value = {simd::log(u.density),
             velocity.x,
             velocity.y,
             velocity.z,
             simd::log(volume * u.internal_energy(volume)),
             u.field.x,
             u.field.y,
             u.field.z};
    const AlfvenLimiter limiter(volume, u.field, work.per_limit_squared);
    // The speed of sound is that of the last stage, which saves a look-up.
    const Pack sound_squared = largest_gamma * work.sponge.sound_share_squared(cell.z) *
                               load(work.thermal.data(thermal::pressure) + at) *
                               load(work.thermal.data(thermal::volume) + at);
    const Pack speed = simd::sqrt(dot(velocity, velocity));
    const Pack thinness = 3e-9 * volume;
    const Pack dense = simd::min(limiter.kept(), simd::reciprocal(1.0 + thinness * thinness));
    return {speed + limiter.fast_speed(sound_squared), speed,
            (1 - work.sponge.weight(cell.z)) * (1.0 + dense),
            load(work.held.data(held::optical_depth) + at)};
  }

  LODESTONE_INLINE static Mixing previous(const Cursor& cursor, Mixing& memory, const Mixing& now) {
    return {cursor.previous(memory.signal, now.signal), cursor.previous(memory.speed, now.speed),
            cursor.previous(memory.sharpness, now.sharpness),
            cursor.previous(memory.optical_depth, now.optical_depth)};
  }

  LODESTONE_INLINE static Vector previous(const Cursor& cursor, Vector& memory, const Vector& now) {
    return {cursor.previous(memory.x, now.x), cursor.previous(memory.y, now.y),
            cursor.previous(memory.z, now.z)};
  }

  LODESTONE_INLINE static Face previous(const Cursor& cursor, Face& memory, const Face& now) {
    return {{cursor.previous(memory.flux.density, now.flux.density),
             previous(cursor, memory.flux.momentum, now.flux.momentum),
             cursor.previous(memory.flux.energy, now.flux.energy),
             previous(cursor, memory.flux.field, now.flux.field)},
            cursor.previous(memory.viscous_heat, now.viscous_heat),
            cursor.previous(memory.resistive_heat, now.resistive_heat)};
  }

  /// Odd-even ripples grow in a stratified gas, and are too faint for the limiter to see.
  LODESTONE_INLINE static constexpr bool damps_ripples(int n) {
    return Axis == 2 && (n == state::density || n == state::momentum + 2 || n == state::energy);
  }

  LODESTONE_INLINE Pair next_pair(const Cursor& cursor, Memory& memory) const {
    Diffused value;  // NOLINT(*-member-init): read fills it
    Pair pair;       // NOLINT(*-member-init): filled below
    pair.above = previous(cursor, memory.mixing, read(cursor.at, value));
    pair.below = previous(cursor, memory.older_mixing, pair.above);
    const Mask racing = pair.above.speed > 0.75 * work.limits.speed_cap;
    LODESTONE_UNROLL
    for (int n = 0; n < mhd_count; ++n) {
      const Pack above = cursor.previous(memory.value[n], value[n]);
      const Pack next_jump = value[n] - above;
      const Pack jump = cursor.previous(memory.jump[n], next_jump);
      Pack slope = half_slope(jump, next_jump);
      if (n == state::density) {
        constexpr double tenfold = 2.302585092994046;
        slope = simd::max(simd::abs(jump), simd::abs(next_jump)) > tenfold ? Pack{} : slope;
      } else if (n < state::energy) {
        slope = racing ? Pack{} : slope;
      }
      const Pack slope_below = cursor.previous(memory.slope[n], slope);
      pair.jump[n] = jump;
      pair.remainder[n] = jump - (slope + slope_below);
      pair.mean[n] = above + 0.5 * (slope_below - slope - jump);
      if (damps_ripples(n)) {
        pair.ripple[n] = (next_jump + cursor.previous(memory.older_jump[n], jump)) - 2.0 * jump;
      }
    }
    return pair;
  }

  /// Along z, the face lies below the mesh's layer `level`.
  LODESTONE_INLINE Face face_of(const Pair& pair, int level) const {
    const bool on_wall =
        Axis == 2 && work.sponge.per_cell > 0 && (level == 0 || level == work.block.mesh_cells.z);
    const Pack fastest = splat<Pack>(0.975 / (dt * per_length));
    const Pack rate = -0.5 * simd::min(simd::max(pair.below.signal, pair.above.signal), fastest);
    const Pack sharpness = 0.5 * (pair.below.sharpness + pair.above.sharpness);
    Diffused f;  // NOLINT(*-member-init): filled below
    LODESTONE_UNROLL
    for (int n = 0; n < mhd_count; ++n) {
      f[n] = rate * diffused_jump(pair.jump[n], pair.remainder[n], sharpness);
      if (damps_ripples(n)) {
        f[n] += (1.0 / 16) * simd::max(pair.below.speed, pair.above.speed) * pair.ripple[n];
      }
    }
    f[state::field + Axis] *= on_wall ? 0.0 : 0.2;  // this part makes div B
    if (Axis == 2 && level == 0 && work.slippery_bottom) {
      f[state::momentum] = f[state::momentum + 1] = Pack{};
    }
    const Pack density = simd::exp(pair.mean[state::density]);
    const Pack energy = simd::exp(pair.mean[state::energy]);
    const Vector velocity = vector_in(pair.mean, state::momentum);
    const Pack mass =
        Axis == 2 && level == 0 && work.sealed_bottom ? Pack{} : density * f[state::density];
    const Pack carrier =
        simd::min(pair.below.optical_depth, pair.above.optical_depth) < 1e-5 ? Pack{} : mass;
    const Vector viscous = density * vector_in(f, state::momentum);
    const Vector momentum = viscous + carrier * velocity;
    const Vector field = vector_in(f, state::field);
    return {{mass, momentum,
             energy * (density * f[state::energy] + carrier) + dot(velocity, momentum), field},
            -dot(viscous, vector_in(pair.jump, state::momentum)),
            -dot(field, vector_in(pair.jump, state::field))};
  }

  LODESTONE_INLINE static Vector vector_in(const Diffused& values, int first) {
    return {values[first], values[first + 1], values[first + 2]};
  }

  LODESTONE_INLINE void operator()(const Cursor& cursor, Memory& memory) const {
    const std::int64_t ahead = in.offset(cursor.at) + (Axis == 0 ? 32 : in.stride(Axis));
    prefetch<mhd_count>(in, ahead);
    prefetch<2>(work.thermal, ahead);
    prefetch<1>(work.held, ahead + (work.held.data(held::optical_depth) - work.held.data(0)));
    prefetch<mhd_count>(out, ahead - 2 * in.stride(Axis));
    const Pair pair = next_pair(cursor, memory);
    if (!cursor.primed(depth - 1)) {
      return;
    }
    const Face upper = face_of(pair, work.block.offset.z + cursor.at.z - 1);
    const Face lower = previous(cursor, memory.face, upper);
    const Lanes lanes = cursor.lanes(depth);
    if (!lanes) {
      return;
    }
    if constexpr (Measures) {
      add_heating(lanes, cursor.at - along(Axis, 2), lower, upper);
    } else {
      update(lanes, cursor.at - along(Axis, 2), lower, upper);
    }
  }

  LODESTONE_INLINE void add_heating(const Lanes& lanes, Index cell, const Face& lower,
                                    const Face& upper) const {
    const double share = 0.5 * per_length * (1 - work.sponge.weight(cell.z));
    lanes.store(&out(0, cell),
                load(&out(0, cell)) + share * (lower.resistive_heat + upper.resistive_heat));
    lanes.store(&out(1, cell),
                load(&out(1, cell)) + share * (lower.viscous_heat + upper.viscous_heat));
  }

  LODESTONE_INLINE void update(const Lanes& lanes, Index cell, const Face& lower,
                               const Face& upper) const {
    const std::int64_t at = in.offset(cell);
    const Conserved u = Conserved::from(in, at);
    const double discarded = work.sponge.weight(cell.z);
    Conserved change = lower.flux - upper.flux;
    change.energy += 0.5 * ((1 - discarded) * (lower.resistive_heat + upper.resistive_heat) -
                            discarded * (lower.viscous_heat + upper.viscous_heat));
    const Pack volume = simd::reciprocal(u.density);
    AlfvenLimiter(volume, u.field, work.per_limit_squared).restrain(change, volume * u.momentum);
    Conserved next = u + dt * per_length * change;
    const Lanes own = lanes.within(work.block.interior().shifted(along(Axis, 2)));
    work.limits.enforce(next, lanes.mask(), own.mask(), work.tally);
    store(lanes, out, at, next);
  }
};

namespace {

/// The ghosts along the axes still to come are diffused too, so that no exchange is needed between.
template <int Axis>
void diffuse_along(const Work& work, double dt, const Fields& in, const Fields& out) {
  Index margin = work.block.margin(2);
  for (int done = Axis + 1; done < 3; ++done) {
    margin[done] = 0;
  }
  simd::sweep<Axis>("lodestone::solar::diffuse", work.block.interior().grown(margin),
                    Diffuse<Axis>{work, dt, work.block.inverse_spacing()[Axis], in, out});
}

template <int Axis>
void measure_along(const Work& work, double dt, const Fields& u, const Fields& heating) {
  if (work.block.active(Axis)) {
    simd::sweep<Axis>(
        "lodestone::solar::diffusive_heating", work.block.interior().grown(along(Axis, 2)),
        Diffuse<Axis, true>{work, dt, work.block.inverse_spacing()[Axis], u, heating});
  }
}

}  // namespace

void add_diffusive_heating(const Work& work, double dt, const Fields& u, const Fields& heating) {
  measure_along<2>(work, dt, u, heating);
  measure_along<1>(work, dt, u, heating);
  measure_along<0>(work, dt, u, heating);
}

void diffuse(const Work& work, double dt, const Fields& u, const std::array<Fields, 2>& scratch) {
  const Routine routine("lodestone::solar::diffusion");
  const bool has_x = work.block.active(0);
  const bool has_y = work.block.active(1);
  diffuse_along<2>(work, dt, u, scratch[0]);
  if (has_y) {
    diffuse_along<1>(work, dt, scratch[0], has_x ? scratch[1] : u);
  }
  if (has_x) {
    diffuse_along<0>(work, dt, scratch[has_y ? 1 : 0], u);
  }
  for (int field = 0; field < mhd_count && !has_x && !has_y; ++field) {
    Kokkos::deep_copy(u.view(field), scratch[0].view(field));
  }
}

}  // namespace lodestone::solar::detail
