#pragma once

#include <stdexcept>

namespace lodestone {

/// The input cannot be run. Raised before the first step; the apps exit with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A run failed after its input was accepted. The apps exit with status 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace lodestone
