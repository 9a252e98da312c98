#include "lodestone/linear/krylov.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <cmath>
#include <span>
#include <stdexcept>

namespace lodestone::linear {
namespace {

/// y <- a x + b y
void combine(double a, const Vector& x, double b, const Vector& y) {
  KokkosBlas::axpby(a, x, b, y);
}

/// One solve. Each method runs from the residual in `work[0]` until it has converged or must start
/// afresh.
class Iteration {
 public:
  Iteration(const Operator& matrix, const Operator& preconditioner, const Communicator& ranks,
            std::span<const Vector> work, const Vector& right_side, const Stop& stop)
      : matrix_(matrix),
        preconditioner_(preconditioner),
        ranks_(ranks),
        work_(work),
        target_(std::max(stop.relative * norm(right_side), stop.absolute)),
        most_iterations_(stop.most_iterations) {}

  const Outcome& outcome() const { return outcome_; }

  bool goes_on() const {
    return !outcome_.converged && std::isfinite(outcome_.residual) &&
           outcome_.iterations < most_iterations_;
  }

  void find_residual(const Vector& right_side, const Vector& x) {
    matrix_(x, work_[0]);
    combine(1, right_side, -1, work_[0]);
    record(norm(work_[0]));
  }

  void conjugate_gradients(const Vector& x) {
    const Vector& residual = work_[0];
    const Vector& direction = work_[1];
    const Vector& image = work_[2];
    for (double before = 0; goes_on(); ++outcome_.iterations) {
      precondition(residual, image);
      const double alignment = inner(residual, image);
      combine(1, image, before == 0 ? 0 : alignment / before, direction);
      before = alignment;
      matrix_(direction, image);
      descend(alignment / inner(direction, image), direction, image, x);
    }
  }

  void bicgstab(const Vector& x) {
    const Vector& residual = work_[0];
    const Vector& shadow = work_[1];
    const Vector& direction = work_[2];
    const Vector& image = work_[3];
    const Vector& step = work_[4];
    const Vector& step_image = work_[5];
    combine(1, residual, 0, shadow);
    combine(1, residual, 0, direction);
    for (double alignment = inner(shadow, residual); goes_on() && alignment != 0;) {
      ++outcome_.iterations;
      precondition(direction, step);
      matrix_(step, image);
      const double alpha = alignment / inner(shadow, image);
      descend(alpha, step, image, x);
      if (outcome_.converged) {
        return;
      }
      precondition(residual, step);
      matrix_(step, step_image);
      const double omega = inner(step_image, residual) / inner(step_image, step_image);
      descend(omega, step, step_image, x);
      const double before = std::exchange(alignment, inner(shadow, residual));
      combine(-omega, image, 1, direction);
      combine(1, residual, alignment / before * alpha / omega, direction);
    }
  }

  /// Preconditioned on the right, so that it minimises the true residual.
  void gmres(const Vector& x) {
    const std::span<const Vector> basis = work_.first(work_.size() - 1);
    const Vector& step = work_.back();
    LeastSquares problem(outcome_.residual);
    double length = outcome_.residual;
    for (std::size_t n = 0; n + 1 < basis.size() && goes_on(); ++n, ++outcome_.iterations) {
      combine(0, step, 1 / length, basis[n]);
      precondition(basis[n], step);
      matrix_(step, basis[n + 1]);
      std::vector<double> column;
      for (const Vector& earlier : basis.first(n + 1)) {
        column.push_back(inner(earlier, basis[n + 1]));
        combine(-column.back(), earlier, 1, basis[n + 1]);
      }
      length = norm(basis[n + 1]);
      record(problem.add(std::move(column), length));
    }
    const std::vector<double> weights = problem.solve();
    for (std::size_t n = 0; n < weights.size(); ++n) {
      combine(weights[n], basis[n], n == 0 ? 0 : 1, step);
    }
    precondition(step, basis[0]);
    combine(1, basis[0], 1, x);
  }

 private:
  /// The Hessenberg system of GMRES, kept triangular by Givens rotations.
  class LeastSquares {
   public:
    explicit LeastSquares(double residual) : right_side_{residual} {}

    /// Returns the least residual with this column, which has `below` under the diagonal.
    double add(std::vector<double> column, double below) {
      for (std::size_t n = 0; const auto& [cosine, sine] : rotations_) {
        const double upper = column[n];
        column[n] = cosine * upper + sine * column[n + 1];
        ++n;
        column[n] = cosine * column[n] - sine * upper;
      }
      const double diagonal = std::hypot(column.back(), below);
      const auto [cosine, sine] =
          rotations_.emplace_back(column.back() / diagonal, below / diagonal);
      column.back() = diagonal;
      columns_.push_back(std::move(column));
      const double remainder = -sine * right_side_.back();
      right_side_.back() *= cosine;
      right_side_.push_back(remainder);
      return std::abs(remainder);
    }

    std::vector<double> solve() const {
      std::vector<double> weights(right_side_.begin(), right_side_.end() - 1);
      for (std::size_t n = weights.size(); n-- > 0;) {
        weights[n] /= columns_[n][n];
        for (std::size_t row = 0; row < n; ++row) {
          weights[row] -= columns_[n][row] * weights[n];
        }
      }
      return weights;
    }

   private:
    std::vector<std::vector<double>> columns_;
    std::vector<std::pair<double, double>> rotations_;
    std::vector<double> right_side_;
  };

  double inner(const Vector& a, const Vector& b) const { return dot(a, b, ranks_); }
  double norm(const Vector& a) const { return std::sqrt(inner(a, a)); }

  void record(double residual) {
    outcome_.residual = residual;
    outcome_.converged = residual <= target_;
  }

  void precondition(const Vector& in, const Vector& out) const {
    if (preconditioner_) {
      preconditioner_(in, out);
    } else {
      combine(1, in, 0, out);
    }
  }

  void descend(double length, const Vector& step, const Vector& image, const Vector& x) {
    combine(length, step, 1, x);
    combine(-length, image, 1, work_[0]);
    record(norm(work_[0]));
  }

  const Operator& matrix_;
  const Operator& preconditioner_;
  const Communicator& ranks_;
  std::span<const Vector> work_;
  double target_;
  int most_iterations_;
  Outcome outcome_;
};

}  // namespace

double dot(const Vector& a, const Vector& b, const Communicator& ranks) {
  return ranks.reduce(KokkosBlas::dot(a, b), Reduction::sum);
}

int Krylov::work_vectors(Method method, int restart) {
  return method == Method::cg ? 3 : (method == Method::bicgstab ? 6 : restart + 2);
}

Krylov::Krylov(Method method, std::size_t unknowns, Communicator ranks, int restart)
    : method_(method), ranks_(std::move(ranks)) {
  if (restart < 1) {
    throw std::invalid_argument("GMRES needs at least one iteration before it restarts");
  }
  for (int n = 0; n < work_vectors(method, restart); ++n) {
    work_.emplace_back("lodestone::linear::krylov", unknowns);
  }
}

Outcome Krylov::solve(const Operator& matrix, const Vector& right_side, const Vector& x,
                      const Stop& stop, const Operator& preconditioner) const {
  if (right_side.size() != work_[0].size() || x.size() != work_[0].size()) {
    throw std::invalid_argument("the vectors differ in size from the solver's unknowns");
  }
  Iteration iteration(matrix, preconditioner, ranks_, work_, right_side, stop);
  // The methods' own residuals drift, so the true one has the last word.
  for (iteration.find_residual(right_side, x); iteration.goes_on();
       iteration.find_residual(right_side, x)) {
    if (method_ == Method::cg) {
      iteration.conjugate_gradients(x);
    } else if (method_ == Method::bicgstab) {
      iteration.bicgstab(x);
    } else {
      iteration.gmres(x);
    }
  }
  return iteration.outcome();
}

}  // namespace lodestone::linear
