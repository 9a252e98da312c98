#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "lodestone/communicator.hpp"

namespace lodestone::linear {

/// This rank's unknowns. On a mesh they are laid out as Fields over the block's interior.
using Vector = Kokkos::View<double*>;

/// Sets `out` to a matrix times `in`. Collective.
using Operator = std::function<void(const Vector& in, const Vector& out)>;

enum class Method : std::uint8_t {
  cg,        ///< for a symmetric positive matrix and preconditioner
  bicgstab,  ///< for any matrix, in little memory
  gmres,     ///< for any matrix; the residual never grows
};

/// A solve ends when the norm of the residual is within either bound.
struct Stop {
  double relative = 1e-8;  ///< to the norm of the right side
  double absolute = 0;
  int most_iterations = 200;
};

struct Outcome {
  bool converged = false;
  int iterations = 0;
  double residual = 0;  ///< its norm
};

/// Collective. The inner product over all ranks.
double dot(const Vector& a, const Vector& b, const Communicator& ranks);

/// An iterative solver, with the work vectors for systems of one size.
class Krylov {
 public:
  /// GMRES starts afresh after `restart` iterations.
  Krylov(Method method, std::size_t unknowns, Communicator ranks, int restart = 30);

  static int work_vectors(Method method, int restart = 30);

  /// Collective. Improves `x`, which holds a first guess. `preconditioner` is a linear
  /// approximation to the inverse, and may be empty.
  Outcome solve(const Operator& matrix, const Vector& right_side, const Vector& x, const Stop& stop,
                const Operator& preconditioner = {}) const;

 private:
  Method method_;
  Communicator ranks_;
  std::vector<Vector> work_;
};

}  // namespace lodestone::linear
