#pragma once

// Reading one cell, or one Pack of cells, from the state.

#include "lodestone/device_ptr.hpp"
#include "lodestone/fields.hpp"
#include "lodestone/mhd/modules.hpp"
#include "lodestone/pack.hpp"

namespace lodestone::mhd::detail {

template <class Real>
LODESTONE_INLINE Real square_norm(const Triple<Real>& v) {
  return simd::mul_add(v.x, v.x, simd::mul_add(v.y, v.y, v.z * v.z));
}

template <class Real = double, class Stored>
LODESTONE_INLINE Triple<Real> centre_field(const BasicFields<Stored>& u, std::int64_t offset,
                                           const Layout& layout) {
  const auto mean = [&](int axis) {
    const Stored* lower = u.data(layout.face_field() + axis) + offset;
    return 0.5F * (simd::load<Real>(lower) + simd::load<Real>(lower + u.stride(axis)));
  };
  return {mean(0), mean(1), mean(2)};
}

/// All that follows from the state without an equation of state.
template <class Real>
struct Flow {
  Real density;
  Real volume;  ///< 1 / density
  Triple<Real> velocity;
  Triple<Real> field;
  Real internal_energy;

  LODESTONE_INLINE Real total_energy() const {
    return internal_energy + 0.5F * (density * square_norm(velocity) + square_norm(field));
  }
  /// False for NaN too.
  LODESTONE_INLINE auto physical() const { return (density > 0) & (internal_energy > 0); }
};

/// The least internal energy that stands well clear of the round-off of the total.
template <class Stored>
LODESTONE_INLINE double least_internal_energy(const Flow<double>& flow) {
  return (simd::is_narrow<Stored> ? 1e-5 : 1e-10) * 0.5 *
         (flow.density * square_norm(flow.velocity) + square_norm(flow.field));
}

/// A cell as it is stored, before any arithmetic.
template <class Real>
struct StoredCell {
  Real density;
  Triple<Real> momentum;
  Real energy;
  Triple<Real> lower_faces;
  Triple<Real> upper_faces;
};

/// `u` has `data(field)` and `stride(axis)`. A gas without energy gets its density for it, which
/// spares a branch.
template <class Real, class State>
LODESTONE_INLINE StoredCell<Real> load_cell(const State& u, std::int64_t offset,
                                            const Layout& layout) {
  const auto load = [&](int field, std::int64_t shift = 0) {
    return simd::load<Real>(u.data(field) + (offset + shift));
  };
  const auto faces = [&](int side) {
    const int first = layout.face_field();
    return layout.magnetic ? Triple<Real>{load(first, side), load(first + 1, side * u.stride(1)),
                                          load(first + 2, side * u.stride(2))}
                           : Triple<Real>{};
  };
  return {load(state::density),
          {load(state::momentum), load(state::momentum + 1), load(state::momentum + 2)},
          load(layout.has_energy() ? +state::energy : +state::density),
          faces(0),
          faces(1)};
}

template <class Real>
LODESTONE_INLINE Flow<Real> flow_of(const StoredCell<Real>& cell, bool magnetic) {
  const Real volume = simd::reciprocal(cell.density);
  const Triple<Real> field =
      magnetic ? simd::splat<Real>(0.5) * (cell.lower_faces + cell.upper_faces) : Triple<Real>{};
  const Real twice_other = simd::mul_add(square_norm(cell.momentum), volume, square_norm(field));
  return {cell.density, volume, volume * cell.momentum, field,
          simd::mul_add(simd::splat<Real>(-0.5), twice_other, cell.energy)};
}

/// The square of an isothermal gas's sound speed, at a position within the fields of the state.
template <class Real = double>
LODESTONE_INLINE Real isothermal_square(const Layout& layout, std::int64_t offset) {
  return layout.temperatures != nullptr ? simd::load<Real>(layout.temperatures + offset)
                                        : simd::splat<Real>(layout.isothermal);
}

/// An isothermal gas takes its internal energy from its density.
template <class Real, class Stored>
LODESTONE_INLINE Flow<Real> flow_at(const BasicFields<Stored>& u, std::int64_t offset,
                                    const Layout& layout) {
  Flow<Real> flow = flow_of(load_cell<Real>(u, offset, layout), layout.magnetic);
  if (layout.isothermal > 0) {
    flow.internal_energy = isothermal_square<Real>(layout, offset) * flow.density;
  }
  return flow;
}

/// Worked out in the precision of the state, so that all kernels agree on which cells are physical.
template <class Stored>
LODESTONE_INLINE Flow<double> flow_at(const BasicFields<Stored>& u, Index at,
                                      const Layout& layout) {
  const Flow<Stored> flow = flow_at<Stored>(u, u.offset(at), layout);
  const auto wide = [](const Triple<Stored>& v) { return Vec3{v.x, v.y, v.z}; };
  return {flow.density, flow.volume, wide(flow.velocity), wide(flow.field), flow.internal_energy};
}

/// Twice the density times the square of the fast speed. `stiffness` is the density times the
/// square of the sound speed; the field is given by the squares of its parts.
template <class Real>
LODESTONE_INLINE Real fast_modulus(Real stiffness, Real normal, Real transverse) {
  const Real magnetic = normal + transverse;
  const Real difference = stiffness - magnetic;
  return stiffness + magnetic +
         simd::sqrt(simd::mul_add(difference, difference, 4 * stiffness * transverse));
}

/// What all cells share when modules are asked about them.
struct Moment {
  double time;
  const double* sums;  ///< on the device
};

template <class Stored>
LODESTONE_INLINE Concentrations concentrations_at(const BasicFields<Stored>& u, std::int64_t offset,
                                                  const Layout& layout, double density) {
  return {u.data(layout.first_scalar()) + offset, u.data(1) - u.data(0), density};
}

/// An equation of state as light kernels use it: inline if it is the ideal gas.
struct GasLaw {
  double gamma;  ///< 0 for any other
  DeviceRef<eos::EquationOfState> module;
  Layout layout;

  template <class Stored>
  LODESTONE_INLINE Flow<double> flow(const BasicFields<Stored>& u, Index at) const {
    return flow_at(u, at, layout);
  }

  constexpr bool ideal() const { return gamma > 0; }

  KOKKOS_FUNCTION double pressure(const Flow<double>& gas) const {
    return ideal() ? (gamma - 1) * gas.internal_energy
                   : module->pressure(gas.density, gas.internal_energy);
  }
  KOKKOS_FUNCTION double internal_energy(double density, double pressure) const {
    return ideal() ? pressure / (gamma - 1) : module->internal_energy(density, pressure);
  }
  /// The same for the cell at `offset`, where an isothermal gas ignores the pressure.
  KOKKOS_FUNCTION double internal_energy(double density, double pressure,
                                         std::int64_t offset) const {
    return layout.isothermal > 0 ? isothermal_square(layout, offset) * density
                                 : internal_energy(density, pressure);
  }
  KOKKOS_FUNCTION double stiffness(const Flow<double>& gas) const {
    return ideal() ? gamma * pressure(gas)
                   : gas.density * module->sound_speed_squared(gas.density, gas.internal_energy);
  }
  KOKKOS_FUNCTION Primitive primitive(const Flow<double>& gas) const {
    return {gas.density, pressure(gas), gas.velocity, gas.field};
  }

  /// What a module is told of the cell `at`, whose gas is physical.
  template <class Stored>
  KOKKOS_FUNCTION Cell cell(const Flow<double>& gas, const BasicFields<Stored>& u, Index at,
                            Vec3 position, Moment now) const {
    return {position,
            now.time,
            primitive(gas),
            gas.internal_energy,
            concentrations_at(u, u.offset(at), layout, gas.density),
            now.sums};
  }

  /// Sets the cell of `u` from `primitives`, which may be `u`. Its faces must be set already.
  template <class Stored>
  KOKKOS_FUNCTION void conserve(const Fields& primitives, const BasicFields<Stored>& u,
                                Index at) const {
    const double density = primitives(state::density, at);
    double twice_other = layout.magnetic ? square_norm(centre_field(u, u.offset(at), layout)) : 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double velocity = primitives(state::momentum + axis, at);
      u(state::momentum + axis, at) = static_cast<Stored>(density * velocity);
      twice_other += density * velocity * velocity;
    }
    for (int field = layout.first_scalar(); field < layout.count(); ++field) {
      u(field, at) = static_cast<Stored>(density * primitives(field, at));
    }
    u(state::density, at) = static_cast<Stored>(density);
    if (layout.has_energy()) {
      u(state::energy, at) = static_cast<Stored>(
          internal_energy(density, primitives(state::energy, at)) + 0.5 * twice_other);
    }
  }
};

}  // namespace lodestone::mhd::detail
