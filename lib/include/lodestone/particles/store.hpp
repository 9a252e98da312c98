#pragma once

#include <span>
#include <vector>

#include "lodestone/loops.hpp"
#include "lodestone/particle_info.hpp"
#include "lodestone/particles/grid.hpp"

namespace lodestone {

/// A sort brings the particles of each box of this size together.
inline constexpr Index particle_brick{16, 4, 4};

/// What a kernel reads and writes of some Particles. Vectors have their components along the axes
/// of the mesh.
struct ParticleView {
  static constexpr int id_column = 3;
  static constexpr int velocity_column = 4;

  std::array<double*, 7 + ParticleInfo::most_values> columns;
  int column_count;
  bool has_velocity;

  LODESTONE_INLINE Vec3 position(int n) const {
    return {columns[0][n], columns[1][n], columns[2][n]};
  }
  LODESTONE_INLINE void set_position(int n, Vec3 position) const { set_vector(0, n, position); }
  /// 0 for particles without one.
  LODESTONE_INLINE Vec3 velocity(int n) const {
    return has_velocity ? Vec3{columns[4][n], columns[5][n], columns[6][n]} : Vec3{};
  }
  LODESTONE_INLINE void set_velocity(int n, Vec3 velocity) const {
    if (has_velocity) {
      set_vector(velocity_column, n, velocity);
    }
  }
  /// A whole number that no other particle of its kind has.
  LODESTONE_INLINE double& id(int n) const { return columns[id_column][n]; }
  /// One of `ParticleInfo::values`.
  LODESTONE_INLINE double& value(int index, int n) const {
    return has_velocity ? columns[7 + index][n] : columns[4 + index][n];
  }

 private:
  LODESTONE_INLINE void set_vector(int first, int n, Vec3 v) const {
    columns[first][n] = v.x;
    columns[first + 1][n] = v.y;
    columns[first + 2][n] = v.z;
  }
};

/// This rank's particles of one kind, in no particular order.
class Particles {
 public:
  explicit Particles(ParticleInfo info);

  /// The device memory that each takes.
  static double bytes_each(const ParticleInfo& info, bool with_room_to_grow);

  const ParticleInfo& info() const { return info_; }
  int size() const { return size_; }
  /// It holds until the next call that changes the size or the order.
  ParticleView view() const;

  /// The first ones stay as they are, and any new ones are not set.
  void resize(std::int64_t size);

  /// Collective. After they have moved: brings them back across the ends, drops those that have
  /// left the mesh, and hands each to the rank that holds it now.
  void settle(const ParticleGrid& grid, const Communicator& ranks, Slide slide = {});

  /// Orders them by brick and cell, which makes kernels faster and changes no result. It works in
  /// `scratch`, which lies on the device, or allocates if that is smaller than `sort_bytes`.
  void sort(const ParticleGrid& grid, std::span<double> scratch = {});
  static double sort_bytes(double particles, double cells);

  /// On the host, with the columns of each particle together.
  std::vector<double> rows() const;
  void append_rows(const std::vector<double>& rows);

 private:
  /// Returns how many leave this rank, and lists them in `leavers_`.
  int find_leavers(const ParticleGrid& grid, Slide slide);
  void remove_listed(int count);

  ParticleInfo info_;
  int size_ = 0;
  std::vector<Kokkos::View<double*>> columns_;
  Kokkos::View<int*> leavers_;
  Kokkos::View<int> counter_;
};

namespace detail {

template <class Body>
struct AtParticle {
  Body body;
  LODESTONE_FLATTEN KOKKOS_FUNCTION auto operator()(std::int64_t n) const {
    return body(static_cast<int>(n));
  }
};

}  // namespace detail

/// Calls `body(int n)` on the device for each n below `count`. `Properties` go to the Kokkos
/// policy.
template <class... Properties, class Body>
void for_each_particle(const char* label, int count, const Body& body) {
  Kokkos::parallel_for(label, flat_policy<Properties...>(count), detail::AtParticle<Body>{body});
}

/// As `reduce`, over `body(int n)`.
template <class T, class Body, class Combine>
T reduce_particles(const char* label, int count, T identity, const Body& body,
                   const Combine& combine) {
  return detail::reduce_items(label, count, identity, detail::AtParticle<Body>{body}, combine);
}

}  // namespace lodestone
