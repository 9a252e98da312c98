#pragma once

// Where a coarse block meets finer ones, both sides must use the fine fluxes, or nothing is
// conserved. A solver records its fluxes on the surfaces of its blocks, and corrects afterwards.

#include <memory>

#include "lodestone/domain.hpp"
#include "lodestone/simd.hpp"

namespace lodestone {

namespace detail {
class BlockExchange;
}

/// Numbers on the two end planes of each block, across each active axis. It owns no memory.
class Surfaces {
 public:
  Surfaces() = default;
  /// Over memory for a whole number of fields, each of `field_size`.
  Surfaces(double* data, const Block& block);

  /// False on a mesh whose blocks all have one level, which needs no correction.
  constexpr explicit operator bool() const { return data_ != nullptr; }
  constexpr std::int64_t field_size() const { return field_size_; }

  /// Whether the lower face of `at` across `axis` lies on the surface.
  constexpr bool holds(int axis, Index at) const {
    return active_[axis] != 0 && (at[axis] == 0 || at[axis] == cells_[axis]);
  }

  /// On that face, which the surface must hold.
  constexpr double& operator()(int axis, int field, Index at) const {
    return *address(axis, at[axis] == 0 ? 0 : 1, field, at);
  }
  /// The same, or 0 on any other face.
  constexpr double or_zero(int axis, int field, Index at) const {
    return holds(axis, at) ? (*this)(axis, field, at) : 0;
  }

  /// Keeps a flux if its face lies on the surface. Any kernel may call it for any face of a block.
  constexpr void record(int axis, int field, Index at, double flux) const {
    if (holds(axis, at)) {
      (*this)(axis, field, at) = flux;
    }
  }

  /// The same for fields from 0 on, and the lanes of a site. The face lies `side` cells above the
  /// site's own lower one.
  template <class Site, class Pack, std::size_t Count>
  LODESTONE_INLINE void record(int axis, const Site& site, int side,
                               const std::array<Pack, Count>& fluxes) const {
    const auto store = [&](const auto& part, int end, int lane) {
      LODESTONE_UNROLL
      for (int field = 0; field < static_cast<int>(Count); ++field) {
        part.store(address(axis, end, field, site.at()) - lane, fluxes[field]);
      }
    };
    if (on_gpu || axis != 0) {
      if (const Index face = site.at() + along(axis, side); holds(axis, face) && site) {
        store(site, face[axis] == 0 ? 0 : 1, 0);
      }
    } else {
      for (int end = 0; end < 2 * active_.x; ++end) {
        const int x = end * cells_.x - side;
        if (const auto part =
                site.part_in(Range{site.at(), site.at() + Index{1, 1, 1}}.with(0, x, x + 1))) {
          store(part, end, x - site.at().x);
        }
      }
    }
  }

  /// For edges: each plane has those along the next axis as field 0, and along the last as field 1.
  /// This is the value of the edge along `axis`, which the surface must hold.
  constexpr double& on_edge(int axis, Index at) const {
    return holds((axis + 1) % 3, at) ? (*this)((axis + 1) % 3, 1, at)
                                     : (*this)((axis + 2) % 3, 0, at);
  }
  constexpr double on_edge_or_zero(int axis, Index at) const {
    return holds((axis + 1) % 3, at) || holds((axis + 2) % 3, at) ? on_edge(axis, at) : 0;
  }

 private:
  constexpr double* address(int axis, int end, int field, Index at) const {
    const int row = axis == 0 ? cells_.y + active_.y : cells_.x + active_.x;
    const int in_plane = (axis == 0 ? at.y : at.x) + row * (axis == 2 ? at.y : at.z);
    const int before = (axis > 0 ? planes_.x : 0) + (axis > 1 ? planes_.y : 0);
    const std::int64_t in_block = 2 * before + end * planes_[axis] + in_plane;
    return data_ + (field * field_size_ + at.block * block_size_ + in_block);
  }

  double* data_ = nullptr;
  Index cells_;
  Index active_;
  Index planes_;  ///< the elements of one plane across each axis
  std::int64_t block_size_ = 0;
  std::int64_t field_size_ = 0;
};

/// Makes the fluxes agree between levels. Make it in Solver::allocate. Its calls are collective,
/// and do nothing on a mesh of one level.
class FluxCorrection {
 public:
  FluxCorrection() = default;
  /// For the fluxes of up to `fields` fields, and for one vector on edges if `with_edges`.
  FluxCorrection(const Domain& domain, int fields, bool with_edges = false);

  static double bytes(const Block& block, int fields, bool with_edges = false);

  explicit operator bool() const { return exchange_ != nullptr; }

  /// Where kernels record the fluxes, per area, and the values on edges.
  const Surfaces& fluxes() const { return fluxes_; }
  const Surfaces& edges() const { return edges_; }

  /// For `count` fields of `u` from `first` on, which have moved by the recorded fluxes for the
  /// time `span`. Changes them to what the fine fluxes would have given.
  template <class Real>
  void correct(const BasicFields<Real>& u, int first, int count, double span) const;

  // The parts of that, for a solver that applies the correction itself.

  /// Each gives the mean of the fine values less the block's own, and 0 where none are finer.
  const Surfaces& match_fluxes(int count) const;
  const Surfaces& match_edges() const;
  /// What the last such call gave.
  const Surfaces& edge_changes() const { return edge_changes_; }
  /// For a vector on all edges of the blocks: gives the coarse ones the means of the fine.
  void match_edges(simd::Values edges) const;
  /// The cells, faces and edges that the differences can change, each once.
  const BoxList& beside_finer() const { return beside_finer_; }

 private:
  std::shared_ptr<detail::BlockExchange> exchange_;
  Block block_{};
  Metric metric_;
  Kokkos::View<double*> storage_;
  Surfaces fluxes_;
  Surfaces flux_changes_;
  Surfaces edges_;
  Surfaces edge_changes_;
  BoxList beside_finer_;
};

}  // namespace lodestone
