#include "terms/periodic_poisson.hpp"

#include <numbers>

#include "lodestone/loops.hpp"
#include "lodestone/mhd/variables.hpp"

namespace lodestone::mhd::detail {
namespace {

/// One cell's density is taken from all, which changes only the mean. The round-off then scales
/// with the contrast, however faint that is.
template <class Real>
void load_density(const BasicFields<Real>& u, const Fields& modes) {
  for_each(
      "lodestone::mhd::gravity_sources", modes.range(), KOKKOS_LAMBDA(Index at) {
        modes(0, at) = static_cast<double>(u(state::density, at)) - u(state::density, Index{});
        modes(1, at) = 0;
      });
}

void invert_laplacian(const AxisTable& eigenvalues, double strength, const Fields& modes) {
  for_each(
      "lodestone::mhd::gravity_modes", modes.range(), KOKKOS_LAMBDA(Index at) {
        const Vec3 each = eigenvalues(at);
        const double factor = at == Index{} ? 0 : -strength / (each.x + each.y + each.z);
        modes(0, at) *= factor;
        modes(1, at) *= factor;
      });
}

void take_real_part(const Fields& modes, const Fields& potential) {
  for_each(
      "lodestone::mhd::copy_potential", modes.range(),
      KOKKOS_LAMBDA(Index at) { potential(0, at) = modes(0, at); });
}

}  // namespace

PeriodicPoisson::PeriodicPoisson(const Domain& domain, double gravitational_constant)
    : strength_(4 * std::numbers::pi * gravitational_constant / domain.mesh().cell_count()),
      transforms_{linear::FourierTransform(domain.mesh().cells.x, 0),
                  linear::FourierTransform(domain.mesh().cells.y, 1),
                  linear::FourierTransform(domain.mesh().cells.z, 2)},
      eigenvalues_(domain,
                   [](const Mesh& mesh, int axis, int wave) {
                     const double half_phase = std::numbers::pi * wave / mesh.cells[axis];
                     return std::pow(2 * std::sin(half_phase) / mesh.spacing(axis), 2);
                   }),
      modes_("lodestone::mhd::gravity_modes", 2, domain.block().interior()),
      spare_("lodestone::mhd::gravity_modes", 2, domain.block().interior()),
      potential_(domain.make_fields("lodestone::mhd::potential", 1)) {}

double PeriodicPoisson::bytes(const Block& block) {
  return sizeof(double) *
         static_cast<double>(4 * block.interior().size() + block.allocated().size());
}

void PeriodicPoisson::transform(linear::FourierTransform::Direction direction) {
  const Range cells = modes_.range();
  for (const linear::FourierTransform& along_axis : transforms_) {
    along_axis.apply(direction, cells, modes_, spare_);
  }
}

template <class Real>
void PeriodicPoisson::solve(Domain& domain, const BasicFields<Real>& u) {
  load_density(u, modes_);
  transform(linear::FourierTransform::Direction::forward);
  invert_laplacian(eigenvalues_, strength_, modes_);
  transform(linear::FourierTransform::Direction::backward);
  take_real_part(modes_, potential_);
  domain.exchange_ghosts(potential_);
}

template void PeriodicPoisson::solve(Domain&, const BasicFields<float>&);
template void PeriodicPoisson::solve(Domain&, const Fields&);

}  // namespace lodestone::mhd::detail
