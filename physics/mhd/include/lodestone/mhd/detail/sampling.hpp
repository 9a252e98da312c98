#pragma once

#include "lodestone/block.hpp"
#include "lodestone/fields.hpp"
#include "lodestone/mhd/variables.hpp"

namespace lodestone::mhd::detail {

/// Primitive values are stored like the state: velocity for momentum, and pressure for energy.
KOKKOS_INLINE_FUNCTION void store_gas(const Fields& primitives, Index at, const Primitive& gas) {
  primitives(state::density, at) = gas.density;
  primitives(state::energy, at) = gas.pressure;
  for (int axis = 0; axis < 3; ++axis) {
    primitives(state::momentum + axis, at) = gas.velocity[axis];
  }
}

struct Sampling {
  Fields primitives;
  Block block;
  Triple<bool> periodic;

  /// The periodic image of `at` inside the mesh, so that images agree to the last bit.
  KOKKOS_FUNCTION Index image(Index at) const {
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = block.mesh_cells[axis];
      if (periodic[axis]) {
        at[axis] = ((at[axis] + block.offset[axis]) % cells + cells) % cells - block.offset[axis];
      }
    }
    return at;
  }
};

template <class Gas>
struct SampleGas : Sampling {
  Gas gas;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const Index inside = image(at);
    store_gas(primitives, at, gas(block.position(inside)));
    primitives(state::face_field, at) = gas(block.position(inside, Place::face_x)).field.x;
    primitives(state::face_field + 1, at) = gas(block.position(inside, Place::face_y)).field.y;
    primitives(state::face_field + 2, at) = gas(block.position(inside, Place::face_z)).field.z;
  }
};

template <class Potential>
struct AddCurl : Sampling {
  Potential potential;

  KOKKOS_FUNCTION double derivative(Index at, int component, int axis) const {
    const double lower = potential(block.position(at, edge(component)))[component];
    const double upper = potential(block.position(at + along(axis), edge(component)))[component];
    return (upper - lower) * block.inverse_spacing()[axis];
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    const Index inside = image(at);
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      primitives(state::face_field + axis, at) +=
          derivative(inside, last, next) - derivative(inside, next, last);
    }
  }
};

}  // namespace lodestone::mhd::detail
