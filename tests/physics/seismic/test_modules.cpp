#include <cmath>

#include "lodestone/seismic.hpp"
#include "support/catch.hpp"

namespace test::quake {

using namespace lodestone;

/// Twice the built-in triangle.
class TallTriangle : public seismic::TimeFunction {
 public:
  explicit TallTriangle(const Section& /*keys*/) {}
  KOKKOS_FUNCTION double pulse(double u) const override { return 4 - 8 * std::fabs(u - 0.5); }
};

class Bedrock : public seismic::Medium {
 public:
  explicit Bedrock(const Section& keys) : vs_(keys.require<double>("vs")) {}
  void fill(const seismic::Grid& grid, seismic::Column& column) const override {
    for (int k = 0; k < grid.mesh.cells.z; ++k) {
      if (grid.depth(k) > 0) {
        column.cells[k] = {2.7, 5, vs_};
      }
    }
  }

 private:
  double vs_;
};

double kinetic_energy(const std::string& model, const std::string& time_function) {
  seismic::Modules modules = seismic::builtin_modules();
  modules.media.add<Bedrock>("bedrock");
  modules.time_functions.add<TallTriangle>("tall");
  Input input = Input::from_text(R"(
      mesh = { cells = [20, 20, 20], lower = [-2, -2, -1], upper = [2, 2, 3] }
      time = { dt = 0.015, end = 0.6 }
      absorber.cells = 4
      medium.vs = 2.5
      source.rows = ["0.1 0.1 0.5 0 1 1e15 1 0 0 0 1 0"]
      output.enabled = false)");
  input.set("medium.model=" + model);
  input.set("source.time_function=" + time_function);
  Simulation run(input, seismic::solver(modules), {.log = nullptr});
  run.run();
  return run.solver().diagnose(run.domain()).at(0).value;
}

TEST_CASE("a user's medium and time function drive the seismic solver") {
  const double ratio = kinetic_energy("bedrock", "tall") / kinetic_energy("uniform", "triangle");
  CHECK(std::abs(ratio - 4) < 1e-5);
}

}  // namespace test::quake
