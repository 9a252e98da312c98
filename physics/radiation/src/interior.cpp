#include "interior.hpp"

#include "ray_family.hpp"

namespace lodestone::radiation::detail {

/// Gives the number of levels from a corner that lets light in up to the top, and otherwise 0.
template <class Real>
struct FindClearLevels {
  BasicFields<Real> medium;
  int bins;
  int levels;
  Real half_length;

  LODESTONE_INLINE simd::PackOf<Real> operator()(const simd::LanesOf<Real>& lanes) const {
    simd::PackOf<Real> found{};
    for (int bin = 0; bin < bins; ++bin) {
      const auto thickness =
          half_length * simd::load_pack(&medium(Transfer::extinction(bin), lanes.at()));
      found = thickness >= static_cast<Real>(opaque_depth)
                  ? found
                  : simd::broadcast(static_cast<Real>(levels - lanes.at().z));
    }
    return found;
  }
};

template <class Real>
struct OpaqueMoments {
  using Pack = simd::PackOf<Real>;

  Interior<Real> interior;

  LODESTONE_INLINE std::array<Pack, depth> of_way(const RayEnd<Real>& end, int way) const {
    return end.moments(way, [&](int family) {
      const Tap<Real>* first = interior.taps + (way * families + family) * interior.taps_per_family;
      return end.follow_opaque(first[first->to_last]);
    });
  }

  LODESTONE_INLINE void operator()(const simd::LanesOf<Real>& lanes) const {
    const Index at = lanes.at();
    for (int bin = 0; bin < interior.bins; ++bin) {
      const RayEnd<Real> end(interior.medium, bin, at);
      // What enters at the bottom has no excess.
      const std::array<Pack, depth> rising =
          at.z == 0 ? std::array<Pack, depth>{} : of_way(end, up);
      const std::array<Pack, depth> sinking = of_way(end, down);
      LODESTONE_UNROLL
      for (int n = 0; n < depth; ++n) {
        lanes.store(&interior.moments(bin * moment_count + n, at), rising[n] + sinking[n]);
      }
    }
  }
};

/// The z index of the loop counts the bins.
template <class Real>
struct DeepenColumns {
  Interior<Real> interior;
  int levels;

  LODESTONE_INLINE void operator()(const simd::LanesOf<Real>& lanes) const {
    const int bin = lanes.at().z;
    Index at{lanes.at().x, lanes.at().y, levels};
    simd::PackOf<Real> total = simd::load_pack(&interior.moments(bin * moment_count + depth, at));
    for (--at.z; at.z >= 0; --at.z) {
      total += RayEnd(interior.medium, bin, at)
                   .vertical_depth(interior.half_spacing, interior.medium.stride(2));
      lanes.store(&interior.moments(bin * moment_count + depth, at), total);
    }
  }
};

template <class Real>
int count_opaque_levels(const Block& block, int bins, const BasicFields<Real>& medium,
                        Real half_length) {
  const int levels = block.cells.z;
  return levels - static_cast<int>(simd::max_over_packs<Real>(
                      "lodestone::radiation::opaque_levels", block.interior(),
                      FindClearLevels<Real>{medium, bins, levels, half_length}));
}

template <class Real>
void solve_opaque_levels(const Interior<Real>& interior, int levels) {
  const Range corners = interior.moments.range();
  simd::for_each_pack<Real, Kokkos::LaunchBounds<128, 4>>(
      "lodestone::radiation::interior", corners.with(2, 0, levels), OpaqueMoments<Real>{interior});
  simd::for_each_pack<Real>("lodestone::radiation::deepen", corners.with(2, 0, interior.bins),
                            DeepenColumns<Real>{interior, levels});
}

template int count_opaque_levels(const Block&, int, const BasicFields<double>&, double);
template int count_opaque_levels(const Block&, int, const BasicFields<float>&, float);
template void solve_opaque_levels(const Interior<double>&, int);
template void solve_opaque_levels(const Interior<float>&, int);

}  // namespace lodestone::radiation::detail
