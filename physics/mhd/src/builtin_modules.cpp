#include "lodestone/eos/tabulated_gas.hpp"
#include "problems/problems.hpp"

namespace lodestone::mhd {
namespace detail {

class UniformGravity final : public Source {
 public:
  explicit UniformGravity(const Section& keys)
      : acceleration_(keys.require<Vec3>("acceleration")) {}

  KOKKOS_FUNCTION Conserved rate(const Cell& cell) const override {
    const Vec3 force = cell.gas.density * acceleration_;
    return {.momentum = force, .energy = dot(force, cell.gas.velocity)};
  }

 private:
  Vec3 acceleration_;
};

}  // namespace detail

Modules builtin_modules() {
  Modules modules;
  detail::add_shock_tube(modules.problems);
  detail::add_waves(modules.problems);
  detail::add_orszag_tang(modules.problems);
  detail::add_round_problems(modules.problems);
  detail::add_from_file(modules.problems);
  modules.equations_of_state.add("ideal", [](const Section& keys) {
    return copy_for_device(
        eos::IdealGas(keys.input().section("mhd").get("gamma", 5.0 / 3, above(1))));
  });
  eos::add_tabulated_gases(modules.equations_of_state);
  modules.sources.add<detail::UniformGravity>("uniform_gravity");
  return modules;
}

}  // namespace lodestone::mhd
