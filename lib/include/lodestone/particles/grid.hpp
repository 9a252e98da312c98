#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "lodestone/domain.hpp"
#include "lodestone/simd.hpp"

namespace lodestone {

/// What an end of an axis does to a particle that crosses it.
enum class ParticleEnd : std::uint8_t {
  periodic,
  shearing,  ///< periodic along x, but the two ends slide past each other along y
  reflecting,
  axis,  ///< of symmetry, beyond which lies the mesh half a turn on
  open,  ///< the particle leaves the run
};

using ParticleEnds = std::array<std::array<ParticleEnd, 2>, 3>;

/// Those of the core's own boundaries. Any other is open.
ParticleEnds usual_particle_ends(const Mesh& mesh);

/// What crosses the upper end of a shearing x comes in further along y, and faster, by these.
struct Slide {
  double distance = 0;
  double speed = 0;
};

/// Where a position lies in the blocks of all ranks.
struct Location {
  int rank;
  int level;
  Index cell;   ///< in the blocks of that rank
  Vec3 within;  ///< from 0 at the cell's lower faces to 1 at its upper ones
};

/// For kernels: finds the cell of any position. Make it anew when the blocks change.
class ParticleGrid {
 public:
  ParticleGrid(const Domain& domain, const ParticleEnds& ends);

  constexpr const simd::Lattice& lattice() const { return lattice_; }
  constexpr const Metric& metric() const { return metric_; }
  constexpr int rank() const { return rank_; }
  constexpr int finest_level() const { return finest_; }
  constexpr int cells(int axis, int level) const {
    return axes_[axis].cells > 1 ? axes_[axis].cells << level : 1;
  }
  constexpr double length(int axis) const { return axes_[axis].upper - axes_[axis].lower; }
  constexpr ParticleEnd end(int axis, int side) const { return axes_[axis].ends[side]; }
  /// Whether a particle can leave this rank.
  bool lets_out() const { return lets_out_; }

  /// A position beyond the mesh counts as lying in the nearest cell.
  LODESTONE_INLINE Location locate(Vec3 position) const {
    const Vec3 root{axes_[0].in_cells(position.x), axes_[1].in_cells(position.y),
                    axes_[2].in_cells(position.z)};
    const auto finest_cell = [&](int axis, double place) {
      const double scaled = place * (1 << finest_);
      return scaled > 0 ? static_cast<int>(simd::min(scaled, cells(axis, finest_) - 1.0)) : 0;
    };
    Location found =
        locate_cell({finest_cell(0, root.x), finest_cell(1, root.y), finest_cell(2, root.z)});
    const auto share = [&](int axis, double place, double cell) {
      return axes_[axis].cells > 1 ? simd::clamp(place * (1 << found.level) - cell, 0, 1) : 0.5;
    };
    found.within = {share(0, root.x, found.within.x), share(1, root.y, found.within.y),
                    share(2, root.z, found.within.z)};
    return found;
  }

  /// For a cell of the finest level. In place of `within` it gives the index, in the whole mesh, of
  /// the cell that holds it.
  LODESTONE_INLINE Location locate_cell(Index finest) const {
    Location found{rank_, 0, finest, {}};
    if (!is_one_block_) {
      const PlacedBlock& block = blocks_(leaf_of(finest));
      finest = coarsened(finest, finest_ - block.level);
      found = {
          block.rank, block.level, finest - block.cells.begin + Index{.block = block.number}, {}};
    }
    found.within = {1.0 * finest.x, 1.0 * finest.y, 1.0 * finest.z};
    return found;
  }

  LODESTONE_INLINE bool holds(Vec3 position) const {
    return axes_[0].holds(position.x) && axes_[1].holds(position.y) && axes_[2].holds(position.z);
  }

  /// Brings a particle back across the ends. Returns false if it has left through an open one.
  LODESTONE_INLINE bool bring_back(Vec3& position, Vec3& velocity, Slide slide) const {
    bool stays = true;
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!axes_[axis].holds(position[axis])) {
        stays = cross_end(axis, position, velocity, slide) && stays;
      }
    }
    return stays;
  }

 private:
  struct Axis {
    double lower;
    double upper;
    double cells_per_length;
    const double* faces;  ///< null unless it is stretched
    const int* roots;  ///< for each cell of the root level, its root block's place along the axis
    int cells;
    int root_step;
    std::array<ParticleEnd, 2> ends;

    /// True for NaN too, so that a fault stays in sight.
    constexpr bool holds(double coordinate) const {
      return !(coordinate < lower || coordinate > upper) || cells == 1;
    }

    /// The cells of the root level that lie below a coordinate.
    constexpr double in_cells(double coordinate) const {
      if (faces == nullptr) {
        return (coordinate - lower) * cells_per_length;
      }
      int first = 0;
      for (int count = cells; count > 1; count -= count / 2) {
        first += faces[first + count / 2] <= coordinate ? count / 2 : 0;
      }
      return first + (coordinate - faces[first]) / (faces[first + 1] - faces[first]);
    }
  };

  static constexpr Index coarsened(Index at, int levels) {
    return {at.x >> levels, at.y >> levels, at.z >> levels};
  }

  /// A node is a position in `blocks_`, or else the complement of that of its eight children.
  LODESTONE_INLINE int leaf_of(Index finest) const {
    const Index root = coarsened(finest, finest_);
    int node = nodes_(axes_[0].roots[root.x] + axes_[1].root_step * axes_[1].roots[root.y] +
                      axes_[2].root_step * axes_[2].roots[root.z]);
    for (int level = 1; node < 0; ++level) {
      node = nodes_(~node + child_of(coarsened(finest, finest_ - level)));
    }
    return node;
  }

  /// Which of its parent's children is the block that holds a cell of its level.
  constexpr int child_of(Index cell) const {
    return cell.x / block_cells_.x % 2 + 2 * (cell.y / block_cells_.y % 2) +
           4 * (cell.z / block_cells_.z % 2);
  }

  LODESTONE_INLINE bool cross_end(int axis, Vec3& position, Vec3& velocity, Slide slide) const {
    const Axis& own = axes_[axis];
    const bool above = position[axis] > own.upper;
    const ParticleEnd kind = above ? own.ends[1] : own.ends[0];
    if (kind == ParticleEnd::periodic || kind == ParticleEnd::shearing) {
      const double turns = std::floor((position[axis] - own.lower) / length(axis));
      position[axis] -= turns * length(axis);
      if (kind == ParticleEnd::shearing) {
        position.y += axes_[1].cells > 1 ? turns * slide.distance : 0;
        velocity.y += turns * slide.speed;
      }
    } else if (kind != ParticleEnd::open) {
      reflect(axis, above ? own.upper : own.lower, kind == ParticleEnd::axis, position, velocity);
    }
    position[axis] = simd::clamp(position[axis], own.lower, own.upper);
    return kind != ParticleEnd::open;
  }

  /// On a curved mesh it keeps the angular momentum, whose lever arm an axis turns round.
  LODESTONE_INLINE void reflect(int axis, double wall, bool is_axis, Vec3& position,
                                Vec3& velocity) const {
    const bool spherical = metric_.geometry() == Geometry::spherical;
    const auto arm = [&] { return position.x * (spherical ? std::sin(position.y) : 1); };
    const double arm_before = metric_.curved() ? arm() : 1;
    position[axis] = 2 * wall - position[axis];
    velocity[axis] = -velocity[axis];
    if (metric_.curved() && axis != (spherical ? 2 : 1) && arm() != 0) {
      (spherical ? velocity.z : velocity.y) *= arm_before / arm();
    }
    if (is_axis && (spherical ? axes_[2].cells : axes_[1].cells) > 1) {
      (spherical ? position.z : position.y) += std::numbers::pi;
    }
  }

  void index_blocks(const Domain& domain);

  std::array<Axis, 3> axes_{};
  simd::Lattice lattice_;
  Metric metric_;
  Index block_cells_;
  int rank_;
  int finest_;
  bool is_one_block_ = false;
  bool lets_out_;
  Kokkos::View<double*> faces_;
  Kokkos::View<int*> roots_;
  Kokkos::View<int*> nodes_;
  Kokkos::View<PlacedBlock*> blocks_;
};

}  // namespace lodestone
