#pragma once

#include <optional>

#include "general/strips.hpp"
#include "lodestone/mhd/detail/layout.hpp"

namespace lodestone::mhd::detail {

/// The axis of symmetry and the origin of a curved mesh. Every call is collective, and does nothing
/// on a mesh without them.
class Axis {
 public:
  Axis(const Domain& domain, const Layout& layout);

  /// Beyond the axis lie the cells half a turn away.
  void fill_ghosts(const Fields& primitives, const Fields& u);

  /// The edges on the axis are one edge, so each takes their mean, times `factor`.
  void join_edges(simd::Values edges, double factor = 1);

  /// A face without area has no flux to follow. It takes the field beside it.
  void set_faces(const Fields& u);

 private:
  void fill(simd::Values values, int count, unsigned reversed, int skipped);

  const Mesh* mesh_;
  Block block_;
  bool magnetic_;
  int across_;
  int round_;
  int half_turn_ = 0;  ///< in cells
  std::optional<Strips> strips_;
};

}  // namespace lodestone::mhd::detail
