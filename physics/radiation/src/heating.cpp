#include "heating.hpp"

#include "lodestone/pack_loops.hpp"

namespace lodestone::radiation::detail {

template <class Real>
struct CellHeating {
  using Pack = simd::PackOf<Real>;

  int bins;
  Vec3 inverse_spacing;
  BasicFields<Real> moments;
  Fields cells;

  /// The mean of the four corners of the cell's lower (0) or upper (1) face across `axis`.
  LODESTONE_INLINE Pack on_face(int field, Index at, int axis, int side) const {
    using simd::load_pack;
    const Real* corner = &moments(field, at) + side * moments.stride(axis);
    const std::int64_t a = moments.stride((axis + 1) % 3);
    const std::int64_t b = moments.stride((axis + 2) % 3);
    return Real{0.25} * ((load_pack(corner) + load_pack(corner + a)) +
                         (load_pack(corner + b) + load_pack(corner + a + b)));
  }

  LODESTONE_INLINE Pack in_cell(int field, Index at) const {
    return Real{0.5} * (on_face(field, at, 2, 0) + on_face(field, at, 2, 1));
  }

  LODESTONE_INLINE void operator()(const simd::LanesOf<Real>& lanes) const {
    const Index at = lanes.at();
    Pack heating{};
    for (int bin = 0; bin < bins; ++bin) {
      const int first = bin * moment_count;
      Pack inflow{};
      LODESTONE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const int flux = first + flux_x + axis;
        inflow += static_cast<Real>(inverse_spacing[axis]) *
                  (on_face(flux, at, axis, 0) - on_face(flux, at, axis, 1));
      }
      // Absorption less emission is inaccurate in thick cells, and the flux's divergence in thin.
      const Pack tau = in_cell(first + depth, at);
      const Pack thin = simd::exp(-simd::min(Real{10} * tau, simd::splat<Pack>(200, 50)));
      heating += thin * in_cell(first + gain, at) + (Real{1} - thin) * inflow;
      if (bin == 0) {
        lanes.store(&cells(Transfer::optical_depth, at), tau);
      }
    }
    lanes.store(&cells(Transfer::heating, at), heating);
  }
};

template <class Real>
void find_heating(const Block& block, int bins, const BasicFields<Real>& moments,
                  const Fields& cells) {
  simd::for_each_pack<Real>("lodestone::radiation::heating", block.interior(),
                            CellHeating<Real>{bins, block.inverse_spacing(), moments, cells});
}

template void find_heating(const Block&, int, const BasicFields<double>&, const Fields&);
template void find_heating(const Block&, int, const BasicFields<float>&, const Fields&);

}  // namespace lodestone::radiation::detail
