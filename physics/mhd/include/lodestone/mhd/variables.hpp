#pragma once

#include "lodestone/range.hpp"

namespace lodestone::mhd {

/// The magnetic pressure is field² / 2.
struct Primitive {
  double density = 0;
  double pressure = 0;
  Vec3 velocity{};
  Vec3 field{};
};

/// Per unit volume. The energy is internal, kinetic and magnetic together.
struct Conserved {
  double density = 0;
  Vec3 momentum{};
  double energy = 0;
};

/// Positions in `Domain::state()`. Add an axis to `momentum` and `face_field`. An isothermal gas
/// has no energy, and its later fields lie one place sooner.
namespace state {
inline constexpr int density = 0;
inline constexpr int momentum = 1;
inline constexpr int energy = 4;
inline constexpr int face_field = 5;  ///< only with a magnetic field
/// The densities of the passive scalars come last.
constexpr int first_scalar(bool magnetic) { return magnetic ? face_field + 3 : face_field; }
}  // namespace state

}  // namespace lodestone::mhd
