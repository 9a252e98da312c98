#pragma once

#include "flow/assembly.hpp"
#include "flow/jacobian.hpp"
#include "flow/relaxation.hpp"

namespace lodestone::aero::detail {

template <class F>
class FixedKernels final : public Kernels {
 public:
  explicit FixedKernels(const Block& block)
      : lines_(line_count(block), block.cells.z, F::unknowns) {}

  void find_residual(const Work& work, const Triple<Faces>& faces, double inertia) const override {
    for_faces<FaceFlux<F>>("lodestone::aero::fluxes", work, faces);
    for_cells("lodestone::aero::residual", work,
              CellResidual<F>{work, {faces.x.flux, faces.y.flux, faces.z.flux}, inertia});
  }

  void assemble(const Work& work, const Triple<Faces>& faces, Pace pace) const override {
    for_faces<FaceJacobian<F>>("lodestone::aero::jacobians", work, faces);
    const AssembleLines<F> kernel{work, faces, lines_.entries(), pace};
    const Range cells = work.block.interior();
    if (on_gpu && F::layout().species == 1 && work.block.active(1)) {
      // In this order the faces above one cell are still in the cache for the next.
      simd::for_each_stencil<2>("lodestone::aero::assemble", cells, kernel);
    } else {
      simd::for_each_pack("lodestone::aero::assemble", cells, kernel);
    }
  }

  std::int64_t factor_lines() const override { return lines_.factor(); }
  void solve_lines() const override { lines_.solve(); }

  void copy_solution(const Work& work) const override {
    for_cells("lodestone::aero::copy_solution", work,
              CopySolution<F>{work.block, work.change, lines_.entries()});
  }

  void load_lines(const Work& work, const Triple<Faces>& faces, bool joined) const override {
    const Triple<FaceBlocks> jacobians{faces.x.jacobian, faces.y.jacobian, faces.z.jacobian};
    for_cells("lodestone::aero::load_lines", work,
              LoadLines<F>{work.block, work.lattice, work.geometry, work.residual, work.change,
                           jacobians, lines_.entries(), joined});
  }

  void update(const Work& work, double relaxation) const override {
    for_cells("lodestone::aero::update", work, UpdateState<F>{work, lines_.entries(), relaxation});
  }

  Lines lines() const override { return lines_.entries(); }

 private:
  template <class Kernel>
  static void for_cells(const char* label, const Work& work, const Kernel& kernel) {
    simd::for_each_site(label, work.lattice, work.block.interior(), kernel);
  }

  template <class Kernel>
  static void for_faces(const char* label, const Work& work, const Triple<Faces>& faces) {
    for (int axis = 0; axis < 3; ++axis) {
      if (work.block.active(axis)) {
        simd::for_each_site(label, work.lattice, work.block.interior(face(axis)),
                            Kernel{work, faces[axis]});
      }
    }
  }

  linear::BasicBlockTridiagonal<typename F::LineReal> lines_;
};

template <int Species>
std::unique_ptr<Kernels> kernels_for(Closure closure, const Block& block) {
  if (closure == Closure::sst) {
    return std::make_unique<FixedKernels<Fixed<Species, Closure::sst>>>(block);
  }
  if (closure == Closure::spalart_allmaras) {
    return std::make_unique<FixedKernels<Fixed<Species, Closure::spalart_allmaras>>>(block);
  }
  return std::make_unique<FixedKernels<Fixed<Species, Closure::none>>>(block);
}

}  // namespace lodestone::aero::detail
