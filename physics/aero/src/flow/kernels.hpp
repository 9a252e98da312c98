#pragma once

#include <memory>

#include "flow/relaxation.hpp"

namespace lodestone::aero::detail {

/// The kernels that are compiled for each number of unknowns.
class Kernels {
 public:
  virtual ~Kernels() = default;

  virtual void find_residual(const Work& work, const Triple<Faces>& faces,
                             double inertia) const = 0;
  virtual void assemble(const Work& work, const Triple<Faces>& faces, linear::LineEntries lines,
                        Pace pace) const = 0;
  virtual void load_lines(const Work& work, const Triple<Faces>& faces, linear::LineEntries lines,
                          bool first_sweep) const = 0;
  virtual void update(const Work& work, linear::LineEntries lines, double relaxation) const = 0;
};

std::unique_ptr<Kernels> single_gas_kernels(bool turbulent);
std::unique_ptr<Kernels> mixture_kernels(bool turbulent);

}  // namespace lodestone::aero::detail
