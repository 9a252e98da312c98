#pragma once

#include <array>
#include <string>

#include "lodestone/device_ptr.hpp"
#include "lodestone/input.hpp"

namespace lodestone::aero {

inline constexpr int most_arguments = 4;

/// In the order that the expression named them.
using Arguments = std::array<double, most_arguments>;

struct Evaluation {
  double value;
  Arguments slopes;  ///< the partial derivatives
};

/// A device module: a material model, which gives one quantity of a cell from some others.
class Expression {
 public:
  Expression() = default;
  Expression(const Expression&) = default;
  KOKKOS_FUNCTION virtual ~Expression() {}  // NOLINT(modernize-use-equals-default): as for Gas

  KOKKOS_FUNCTION virtual Evaluation evaluate(const Arguments& arguments) const = 0;

  constexpr int argument_count() const { return count_; }
  std::string argument_name(int n) const { return names_.at(n).data(); }

 protected:
  /// Makes the quantity `name` the next argument. `keys` is the module's table, for errors.
  void depend_on(const Section& keys, const std::string& name);

 private:
  std::array<std::array<char, 64>, most_arguments> names_{};
  int count_ = 0;
};

}  // namespace lodestone::aero
