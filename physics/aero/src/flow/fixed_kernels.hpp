#pragma once

#include "flow/kernels.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::aero::detail {

template <class F>
class FixedKernels final : public Kernels {
 public:
  void find_residual(const Work& work, const Triple<Faces>& faces, double inertia) const override {
    for_faces<FaceFlux<F>>("lodestone::aero::fluxes", work, faces);
    for_each("lodestone::aero::residual", work.block.interior(),
             CellResidual<F>{work, {faces.x.flux, faces.y.flux, faces.z.flux}, inertia});
  }

  void assemble(const Work& work, const Triple<Faces>& faces, linear::LineEntries lines,
                Pace pace) const override {
    for_faces<FaceJacobian<F>>("lodestone::aero::jacobians", work, faces);
    for_each("lodestone::aero::assemble", work.block.interior(),
             AssembleLines<F>{work, faces, lines, pace});
  }

  void load_lines(const Work& work, const Triple<Faces>& faces, linear::LineEntries lines,
                  bool first_sweep) const override {
    for_each("lodestone::aero::load_lines", work.block.interior(),
             LoadLines<F>{work.block, work.residual, work.change, faces.x.jacobian,
                          faces.y.jacobian, lines, first_sweep});
  }

  void update(const Work& work, linear::LineEntries lines, double relaxation) const override {
    for_each("lodestone::aero::update", work.block.interior(),
             UpdateState<F>{work, lines, relaxation});
  }

 private:
  template <class Kernel>
  static void for_faces(const char* label, const Work& work, const Triple<Faces>& faces) {
    for (int axis = 0; axis < 3; ++axis) {
      if (work.block.active(axis)) {
        for_each(label, work.block.interior(face(axis)), Kernel{work, faces[axis]});
      }
    }
  }
};

template <int Species>
std::unique_ptr<Kernels> kernels_for(bool turbulent) {
  if (turbulent) {
    return std::make_unique<FixedKernels<Fixed<Species, true>>>();
  }
  return std::make_unique<FixedKernels<Fixed<Species, false>>>();
}

}  // namespace lodestone::aero::detail
