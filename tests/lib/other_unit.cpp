#include "lib/shape.hpp"

namespace test {

class Square : public Shape {
 public:
  explicit Square(const lodestone::Section& keys) : side_(keys.require<double>("side")) {}
  KOKKOS_FUNCTION double area() const override { return side_ * side_; }

 private:
  double side_;
};

void add_square(lodestone::Registry<lodestone::DevicePtr<Shape>>& registry) {
  registry.add<Square>("square");
}

}  // namespace test
