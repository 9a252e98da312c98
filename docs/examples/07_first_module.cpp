// lodestone-mhd with one more source: the free-free cooling of the tutorial's jet.

#include <cmath>
#include <lodestone/mhd.hpp>

using namespace lodestone;

class FreeFree : public mhd::Source {
 public:
  explicit FreeFree(const Section& keys) : strength_(keys.get("strength", 0.01, positive)) {}

  KOKKOS_FUNCTION mhd::Conserved rate(const mhd::Cell& cell) const override {
    const mhd::Primitive& gas = cell.gas;
    return {.energy = -strength_ * gas.density * std::sqrt(gas.density * gas.pressure)};
  }

 private:
  double strength_;
};

int main(int argc, char** argv) {
  mhd::Modules modules = mhd::builtin_modules();
  modules.sources.add<FreeFree>("free_free");
  return run_app(argc, argv, mhd::app("first_module", "blast", modules));
}
