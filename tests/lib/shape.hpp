#pragma once

#include "lodestone/registry.hpp"

namespace test {

class Shape {
 public:
  KOKKOS_FUNCTION virtual ~Shape() {}  // NOLINT(*-equals-default): nvcc needs a body
  KOKKOS_FUNCTION virtual double area() const = 0;
};

/// Adds "square", a class that only other_unit.cpp can see.
void add_square(lodestone::Registry<lodestone::DevicePtr<Shape>>& registry);

}  // namespace test
