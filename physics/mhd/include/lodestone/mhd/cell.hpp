#pragma once

// What a module is told of the place that it is asked about.

#include <cstdint>
#include <string>

#include "lodestone/backend.hpp"
#include "lodestone/input.hpp"
#include "lodestone/mhd/variables.hpp"

namespace lodestone::mhd {

/// The concentrations of a cell's passive scalars, by their index.
class Concentrations {
 public:
  Concentrations() = default;
  /// From the scalars' densities, which lie `stride` apart.
  template <class Stored>
  KOKKOS_FUNCTION Concentrations(const Stored* first, std::int64_t stride, double density)
      : first_(first),
        stride_(stride),
        density_(density),
        narrow_(sizeof(Stored) == sizeof(float)) {}

  KOKKOS_FUNCTION double operator[](int index) const {
    return (narrow_ ? static_cast<const float*>(first_)[index * stride_]
                    : static_cast<const double*>(first_)[index * stride_]) /
           density_;
  }

 private:
  const void* first_ = nullptr;
  std::int64_t stride_ = 0;
  double density_ = 1;
  bool narrow_ = false;
};

struct Cell {
  Vec3 position;  ///< in the mesh's coordinates, along whose axes all vectors have their components
  double time;
  Primitive gas;
  double internal_energy;  ///< per unit volume
  Concentrations scalars{};
  const double* sums = nullptr;  ///< for a MeshSum to read
};

struct GhostCell {
  Vec3 position;
  double time;
  int axis;
  int side;                  ///< 0 at the lower end of the axis, 1 at the upper
  Primitive adjacent;        ///< the cell inside that touches the boundary
  Primitive mirror;          ///< the cell as far inside as this one is outside
  Concentrations scalars{};  ///< of the adjacent cell
  const double* sums = nullptr;
};

/// An edge of a cell that lies in a boundary.
struct WallEdge {
  Vec3 from;  ///< the two ends, which are one point if the axis `component` is collapsed
  Vec3 to;
  double length;
  double time;
  int component;  ///< the axis along which it runs
  int axis;       ///< of the boundary
  int side;
  bool covered;  ///< whether the module covers a face on either side of it
  const double* sums = nullptr;
};

/// The value of a table [sum.NAME]: a number for the whole mesh, found anew before each stage.
class MeshSum {
 public:
  /// Throws an InputError if the input has no such table.
  MeshSum(const Input& input, const std::string& name);

  /// `place` is a Cell, a GhostCell or a WallEdge.
  template <class Where>
  KOKKOS_FUNCTION double operator()(const Where& place) const {
    return place.sums[index_];
  }

 private:
  int index_;
};

}  // namespace lodestone::mhd
