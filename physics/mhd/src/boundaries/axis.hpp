#pragma once

#include <optional>

#include "boundaries/strips.hpp"

namespace lodestone::mhd::detail {

/// The axis of symmetry and the origin of a curved mesh. Every call is collective, and does nothing
/// on a mesh without them.
class SymmetryAxis {
 public:
  SymmetryAxis(const Domain& domain, const Layout& layout);

  /// Whether the mesh ends on its axis.
  static bool bounds(const Mesh& mesh);

  /// Beyond the axis lie the cells half a turn away.
  template <class Real>
  void fill_ghosts(const BasicFields<Real>& u);

  /// The edges on the axis are one edge, so each takes their mean, times `factor`.
  void join_edges(simd::Values edges, double factor = 1);

  /// A face without area has no flux to follow. It takes the field beside it.
  template <class Real>
  void set_faces(const BasicFields<Real>& u);

 private:
  bool has_walls() const { return strips_ && !strips_->walls().empty(); }
  /// This block's walls that lie on the axis.
  std::vector<Wall> walls_on_axis() const;
  /// The faces and edges of a wall; empty unless they are the block's own.
  Range places_on(const Wall& wall) const;

  const Mesh* mesh_;
  Block block_;
  Layout layout_;
  int across_;
  int round_;
  int half_turn_ = 0;                     ///< in cells
  std::optional<Strips> strips_;          ///< if the azimuth has several cells
  std::vector<Wall> axisymmetric_walls_;  ///< those on the axis, if it has one
  std::optional<Wall> origin_;
};

}  // namespace lodestone::mhd::detail
