#pragma once

// The variables of a cell, and the pointwise formulas that the kernels share.

#include "lodestone/fields.hpp"
#include "lodestone/pack.hpp"
#include "lodestone/pack_loops.hpp"

namespace lodestone::solar::detail {

using simd::Lanes;
using simd::load;
using simd::Mask;
using simd::Pack;
using simd::splat;
using Vector = Triple<Pack>;

/// The state. The energy has no magnetic part, so the pressure stays accurate in strong fields.
/// The heat flux, which is stored over |B|, exists only with conduction.
namespace state {
enum : std::uint8_t { density = 0, momentum = 1, energy = 4, field = 5, heat_flux = 8 };
}
inline constexpr const char* heat_flux_name = "heat_flux_per_field";
/// The number of fields before the heat flux.
inline constexpr int mhd_count = 8;

namespace thermal {
enum : std::uint8_t { pressure, volume, temperature, count };
}

/// What is found once in each step, and held over its stages.
namespace held {
enum : std::uint8_t { heating, optical_depth, stiffness, count };
}

/// The state's unit of field, in which the magnetic pressure is B^2/2: sqrt(4 pi).
inline constexpr double gauss_per_unit = 3.5449077018110318;

/// The ratio of specific heats that bounds the speed of sound from above.
inline constexpr double largest_gamma = 5.0 / 3;

/// `count` fields from `first` on, without ownership.
inline Fields some_of(const Fields& fields, int first, int count) {
  return {fields.data(first), count, fields.range()};
}

template <class Real = Pack>
LODESTONE_INLINE Triple<Real> load_vector(const Fields& fields, int first, std::int64_t offset) {
  return {load<Real>(fields.data(first) + offset), load<Real>(fields.data(first + 1) + offset),
          load<Real>(fields.data(first + 2) + offset)};
}

LODESTONE_INLINE void store_vector(const Lanes& lanes, const Fields& fields, int first,
                                   std::int64_t offset, const Vector& value) {
  lanes.store(fields.data(first) + offset, value.x);
  lanes.store(fields.data(first + 1) + offset, value.y);
  lanes.store(fields.data(first + 2) + offset, value.z);
}

/// A CPU's own prefetcher follows fewer streams than these kernels read.
template <int Count>
LODESTONE_INLINE void prefetch(const Fields& fields, std::int64_t offset) {
  LODESTONE_UNROLL
  for (int field = 0; field < Count; ++field) {
    if constexpr (!on_gpu) {
      simd::prefetch(fields.data(field) + offset);
    }
  }
}

template <class Real>
struct ConservedOf {
  Real density;
  Triple<Real> momentum;
  Real energy;
  Triple<Real> field;

  LODESTONE_INLINE static ConservedOf from(const Fields& u, std::int64_t offset) {
    return {load<Real>(u.data(state::density) + offset),
            load_vector<Real>(u, state::momentum, offset),
            load<Real>(u.data(state::energy) + offset), load_vector<Real>(u, state::field, offset)};
  }

  /// `volume` is 1 / density.
  LODESTONE_INLINE Real internal_energy(Real volume) const {
    return energy - 0.5 * volume * dot(momentum, momentum);
  }

  LODESTONE_INLINE friend ConservedOf operator+(const ConservedOf& a, const ConservedOf& b) {
    return {a.density + b.density, a.momentum + b.momentum, a.energy + b.energy, a.field + b.field};
  }
  LODESTONE_INLINE friend ConservedOf operator-(const ConservedOf& a, const ConservedOf& b) {
    return {a.density - b.density, a.momentum - b.momentum, a.energy - b.energy, a.field - b.field};
  }
  LODESTONE_INLINE friend ConservedOf operator*(double factor, const ConservedOf& a) {
    const Real f = splat<Real>(factor);
    return {f * a.density, f * a.momentum, f * a.energy, f * a.field};
  }
};

using Conserved = ConservedOf<Pack>;

LODESTONE_INLINE void store(const Lanes& lanes, const Fields& u, std::int64_t offset,
                            const Conserved& value) {
  lanes.store(u.data(state::density) + offset, value.density);
  store_vector(lanes, u, state::momentum, offset, value.momentum);
  lanes.store(u.data(state::energy) + offset, value.energy);
  store_vector(lanes, u, state::field, offset, value.field);
}

/// The fourth-order derivative, times the spacing, of values 2 and 1 cells before and after.
template <class T>
LODESTONE_INLINE T central(const T& near_difference, const T& far_difference) {
  return (2.0 / 3) * near_difference - (1.0 / 12) * far_difference;
}

template <class Real = Pack>
LODESTONE_INLINE Real difference(const double* at, std::int64_t stride) {
  return central<Real>(load<Real>(at + stride) - load<Real>(at - stride),
                       load<Real>(at + 2 * stride) - load<Real>(at - 2 * stride));
}

/// Of the vector in fields `first` to `first + 2`.
template <class Real = Pack>
LODESTONE_INLINE Real divergence(const Fields& fields, int first, std::int64_t offset,
                                 Vec3 per_length) {
  return per_length.x * difference<Real>(fields.data(first) + offset, 1) +
         per_length.y * difference<Real>(fields.data(first + 1) + offset, fields.stride(1)) +
         per_length.z * difference<Real>(fields.data(first + 2) + offset, fields.stride(2));
}

/// Of the vector in fields `first` to `first + 2`.
template <class Real = Pack>
LODESTONE_INLINE Triple<Real> curl(const Fields& fields, int first, std::int64_t offset,
                                   Vec3 per_length) {
  const auto slope = [&](int component, int axis) {
    return per_length[axis] *
           difference<Real>(fields.data(first + component) + offset, fields.stride(axis));
  };
  return {slope(2, 1) - slope(1, 2), slope(0, 2) - slope(2, 0), slope(1, 0) - slope(0, 1)};
}

/// The mean of the eight cells around the lowest corner of a cell.
template <class Real = Pack>
LODESTONE_INLINE Real at_corner(const Fields& fields, int field, Index cell) {
  const double* at = &fields(field, cell);
  const std::int64_t y = fields.stride(1);
  const std::int64_t z = fields.stride(2);
  return 0.125 *
         (((load<Real>(at) + load<Real>(at - 1)) + (load<Real>(at - y) + load<Real>(at - y - 1))) +
          ((load<Real>(at - z) + load<Real>(at - z - 1)) +
           (load<Real>(at - z - y) + load<Real>(at - z - y - 1))));
}

/// Adds inertia across the field, as if light were slow, so that no Alfven wave passes that speed.
class AlfvenLimiter {
 public:
  LODESTONE_INLINE AlfvenLimiter(Pack volume, const Vector& field, double per_limit_squared)
      : field_(field), field_squared_(dot(field, field)), alfven_squared_(volume * field_squared_) {
    const Pack x = per_limit_squared * alfven_squared_;
    const Pack scale = simd::reciprocal(1.0 + x + x * x);
    kept_ = (1.0 + x) * scale;
    lost_per_field_squared_ = per_limit_squared * volume * x * scale;
  }

  /// The share of a force across the field that moves the gas.
  LODESTONE_INLINE Pack kept() const { return kept_; }

  LODESTONE_INLINE Pack fast_speed(Pack sound_squared) const {
    return simd::sqrt(simd::max(sound_squared, kept_ * (sound_squared + alfven_squared_)));
  }

  /// Takes the rest of the force, and its work, out of a change of the state.
  LODESTONE_INLINE void restrain(Conserved& change, const Vector& velocity) const {
    const Vector force = change.momentum - change.density * velocity;
    const Vector lost =
        lost_per_field_squared_ * (field_squared_ * force - dot(field_, force) * field_);
    change.momentum = change.momentum - lost;
    change.energy -= dot(velocity, lost);
  }

 private:
  Vector field_;
  Pack field_squared_;
  Pack alfven_squared_;
  Pack kept_;
  Pack lost_per_field_squared_;
};

/// The layer under the top of the box, in which the diffusion grows to absorb waves.
struct Sponge {
  double top = 0;       ///< the block's index of the top face
  double per_cell = 0;  ///< 1 / thickness; 0 without a top

  /// From 0 below the layer to 1 at the top.
  LODESTONE_INLINE double weight(int z) const {
    const double rise = simd::clamp(1 - (top - z - 0.5) * per_cell, 0, 1);
    return per_cell > 0 ? rise * rise : 0;
  }

  /// The diffusion speed holds only a part of the speed of sound.
  LODESTONE_INLINE double sound_share_squared(int z) const {
    const double share = 0.2 + 0.8 * weight(z);
    return share * share;
  }
};

}  // namespace lodestone::solar::detail
