#include "start/layers.hpp"
#include "start/problems.hpp"

namespace lodestone::solar::detail {
namespace {

/// Gas at rest, whose adiabat rises from the bottom's pressure and entropy. Radiation then builds
/// the photosphere.
class Stratified final : public Problem {
 public:
  explicit Stratified(const Section& keys) {
    Input input = keys.input();
    if (!input.section("").has("magnetogram")) {
      input.add_defaults("problem.field = [0, 0, 10]");
    }
    input.add_defaults(R"(
      mesh = { cells = [64, 64, 60], lower = [0, 0, 0], upper = [6e8, 6e8, 2.16e8] }
      bottom = { pressure = 6.3e6, entropy = 1.7205e9 }
      problem.noise = 3e4
      time.end = 1800
      output.map_interval = 120
    )");
    layers_ = {input.section("bottom").require<double>("pressure", positive),
               input.section("bottom").require<double>("entropy"),
               keys.get("atmosphere_temperature", 4400.0, positive), read_corona_temperature(keys)};
  }

  void initialize(const Start& start) const override { stack_layers(layers_, 0, start); }

 private:
  Layers layers_{};
};

}  // namespace

void add_stratified(Problems& problems) { problems.add<Stratified>("stratified"); }

}  // namespace lodestone::solar::detail
