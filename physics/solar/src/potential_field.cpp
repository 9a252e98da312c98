#include "potential_field.hpp"

#include <numbers>

#include "lodestone/loops.hpp"

namespace lodestone::solar::detail {

/// out(x, y, z) = the sum over k of left(k, y, z) right(x, k, z).
struct ComplexProduct {
  Fields left;
  Fields right;
  Fields out;

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const Index at = lanes.at();
    Pack real{};
    Pack imaginary{};
    for (int k = left.range().begin.x; k < left.range().end.x; ++k) {
      const double a = left(0, {k, at.y, at.z});
      const double b = left(1, {k, at.y, at.z});
      const Pack c = load(&right(0, {at.x, k, at.z}));
      const Pack d = load(&right(1, {at.x, k, at.z}));
      real = simd::mul_add(a, c, simd::mul_add(-b, d, real));
      imaginary = simd::mul_add(a, d, simd::mul_add(b, c, imaginary));
    }
    lanes.store(&out(0, at), real);
    lanes.store(&out(1, at), imaginary);
  }
};

namespace {

constexpr int outputs = 6;  // three components on two layers
constexpr double two_pi = 2 * std::numbers::pi;

Fields matrix(const Range& range) { return {"lodestone::solar::potential_field", 2, range}; }

void multiply(const Fields& left, const Fields& right, const Fields& out) {
  simd::for_each_pack("lodestone::solar::fourier_sum", out.range(),
                      ComplexProduct{left, right, out});
}

/// exp(sign 2 pi i (x + shift.x) (y + shift.y) / period)
Fields waves(const Range& range, Index shift, int period, double sign) {
  Fields result = matrix(range);
  for_each(
      "lodestone::solar::waves", range, KOKKOS_LAMBDA(Index at) {
        const std::int64_t turns = std::int64_t{at.x + shift.x} * (at.y + shift.y) % period;
        const double angle = sign * two_pi * static_cast<double>(turns) / period;
        result(0, at) = std::cos(angle);
        result(1, at) = std::sin(angle);
      });
  return result;
}

/// The field is real, so half the modes along x are enough.
Range modes_of(const Block& block) {
  return {{}, {block.mesh_cells.x / 2 + 1, block.mesh_cells.y, 1}};
}

void take_top_layer(const Block& block, const Fields& u, const Fields& layer) {
  const int top = block.mesh_cells.z - 1 - block.offset.z;
  const bool owned = top < block.cells.z;
  for_each(
      "lodestone::solar::top_layer", layer.range(), KOKKOS_LAMBDA(Index at) {
        layer(0, at) = owned ? u(state::field + 2, {at.x, at.y, top}) : 0;
      });
}

void continue_upward(const Block& block, const Fields& spectrum, const Fields& above) {
  for_each(
      "lodestone::solar::continue_upward", above.range(), KOKKOS_LAMBDA(Index at) {
        const Index n = block.mesh_cells;
        const double kx = two_pi * at.x / (n.x * block.spacing.x);
        const double ky = two_pi * (2 * at.y > n.y ? at.y - n.y : at.y) / (n.y * block.spacing.y);
        const double k = std::sqrt(kx * kx + ky * ky);
        const int layers = at.z / 3 + 1;
        const int component = at.z % 3;
        const double images = at.x == 0 || 2 * at.x == n.x ? 1 : 2;
        const double decay = images * std::exp(-k * layers * block.spacing.z) / n.x / n.y;
        const double real = decay * spectrum(0, at);
        const double imaginary = decay * spectrum(1, at);
        // The shortest wave along an axis has no direction, and so no slope.
        const double slope = component == 0 ? kx : ky;
        const double lean = k == 0 || 2 * at[component] == n[component] ? 0 : slope / k;
        above(0, at) = component == 2 ? real : lean * imaginary;
        above(1, at) = component == 2 ? imaginary : -lean * real;
      });
}

}  // namespace

PotentialField::PotentialField(const Domain& domain)
    : shared_spectrum_("lodestone::solar::spectrum", 2, modes_of(domain.block())) {
  const Block& block = domain.block();
  const Range modes = modes_of(block);
  const Range wide = block.with_ghosts().with(2, 0, outputs);
  const Index n = block.mesh_cells;
  const Index offset = block.offset;
  analyse_x_ = waves(modes.with(1, 0, block.cells.x), {0, offset.x, 0}, n.x, -1);
  analyse_y_ = waves(modes.with(0, 0, block.cells.y), {offset.y, 0, 0}, n.y, -1);
  synthesise_y_ = waves(wide.with(0, 0, n.y).with(2, 0, 1), {0, offset.y, 0}, n.y, 1);
  synthesise_x_ = waves(wide.with(1, 0, modes.end.x).with(2, 0, 1), {offset.x, 0, 0}, n.x, 1);
  top_layer_ = matrix(block.interior().with(2, 0, 1));
  rows_ = matrix(modes.with(1, 0, block.cells.y));
  spectrum_ = domain.communicator().size() > 1 ? shared_spectrum_.fields() : matrix(modes);
  spectra_above_ = matrix(modes.with(2, 0, outputs));
  rows_above_ = matrix(wide.with(0, 0, modes.end.x));
  values_ = matrix(wide);
}

void PotentialField::update(const Domain& domain) const {
  const Block& block = domain.block();
  take_top_layer(block, domain.state(), top_layer_);
  multiply(top_layer_, analyse_x_, rows_);
  multiply(analyse_y_, rows_, spectrum_);
  shared_spectrum_.sum_over(domain.communicator());
  if (block.offset.z + block.with_ghosts().end.z > block.mesh_cells.z) {
    continue_upward(block, spectrum_, spectra_above_);
    multiply(synthesise_y_, spectra_above_, rows_above_);
    multiply(rows_above_, synthesise_x_, values_);
  }
}

}  // namespace lodestone::solar::detail
