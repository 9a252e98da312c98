// The boundary `formula`.

#include "formulas/vocabulary.hpp"
#include "problems/problems.hpp"

namespace lodestone::mhd::detail {

struct GhostVariables {
  const GhostCell& ghost;

  KOKKOS_FUNCTION double operator()(int variable) const {
    return variable >= symbol::mirror_gas && variable < symbol::potential
               ? value_in(ghost.mirror, variable - symbol::mirror_gas)
               : shared_value(ghost, ghost.adjacent, variable);
  }
};

class FormulaBoundary final : public Boundary {
 public:
  explicit FormulaBoundary(const Section& keys) : gas_(keys, ghost_vocabulary(keys.input()), true) {
    const Input input = keys.input();
    const std::optional<Formula> where = find_formula(keys, "where", place_vocabulary(input));
    where_ = FormulaProgram(input, {where.value_or(Formula(1))});
    if (where) {
      const std::string name = keys.one_of("elsewhere", {kinds.begin(), kinds.end()}, kinds[0]);
      elsewhere_ = static_cast<int>(std::ranges::find(kinds, name) - kinds.begin());
    }
    const Vocabulary vocabulary = sum_vocabulary(input);
    const std::optional<Formula> voltage = find_formula(keys, "voltage", vocabulary);
    if (voltage && !is_magnetic(input)) {
      keys.reject("voltage", "mhd.magnetic is false, so leave it out");
    }
    voltage_ = FormulaProgram(input, {voltage.value_or(Formula())});
    electric_ = FormulaProgram(input, read_magnetic_vector(keys, "electric_field", vocabulary));
    use_only({.cover = where.has_value(),
              .electric_field = voltage || list_length(keys, "electric_field") > 0});
    aligns_field_ = is_magnetic(input) && !parts().electric_field &&
                    list_length(keys, "field") == 0 && is_nozzle(keys);
  }

  KOKKOS_FUNCTION Primitive state(const GhostCell& ghost) const override {
    Primitive gas = gas_.gas(GhostVariables{ghost}, ghost, ghost.adjacent);
    const double speed = gas.velocity[ghost.axis];
    const double normal = gas.field[ghost.axis];
    const bool enters = (1 - 2 * ghost.side) * speed > 0;
    // No Alfvén wave reaches such a ghost. A field copied from downstream would feed on the shear
    // at the nozzle's rim, and grow without bound.
    if (aligns_field_ && enters && gas.density * speed * speed > normal * normal) {
      gas.field = (normal / speed) * gas.velocity;
    }
    return gas;
  }

  KOKKOS_FUNCTION double scalar(const GhostCell& ghost, int index, double adjacent) const override {
    return gas_.scalar(GhostVariables{ghost}, ghost, index, adjacent);
  }

  KOKKOS_FUNCTION bool covers(Vec3 position, double time) const override {
    return value_of(where_, 0, {position, time}) != 0;
  }

  std::string elsewhere() const override { return kinds.at(elsewhere_); }
  bool varies_along(int axis) const override {
    return gas_.varies_along(axis) || where_.uses(axis, axis);
  }

  /// The voltage holds on a conductor round the covered part too, so that the flux stays there.
  KOKKOS_FUNCTION double electric_field(const WallEdge& edge, double own) const override {
    if (!edge.covered && elsewhere_ != conducting) {
      return own;
    }
    const auto voltage = [&](Vec3 position) {
      return value_of(voltage_, 0, {position, edge.time, edge.sums});
    };
    const double fall = edge.length > 0 ? (voltage(edge.from) - voltage(edge.to)) / edge.length : 0;
    const PlaceVariables middle{0.5 * (edge.from + edge.to), edge.time, edge.sums};
    return fall + (edge.covered ? value_of(electric_, edge.component, middle) : own);
  }

 private:
  static constexpr std::array<const char*, 4> kinds{"outflow", "reflecting", "diode", "mirror"};
  static constexpr int conducting = 1;

  /// Whether the table imposes a flow that differs from place to place on the wall.
  bool is_nozzle(const Section& keys) const {
    const auto varies = [](const Formula& formula) {
      return formula.uses(0) || formula.uses(1) || formula.uses(2);
    };
    const auto velocity = find_formulas(keys, "velocity", 3, ghost_vocabulary(keys.input()));
    return !velocity.empty() && (parts().cover || std::ranges::any_of(velocity, varies));
  }

  KOKKOS_FUNCTION static double value_of(const FormulaProgram& program, int n,
                                         const PlaceVariables& place) {
    return program.checked(n, FormulaValues<>(program, place)[n], place.position, place.time);
  }

  GasFormulas gas_;
  FormulaProgram where_;
  FormulaProgram voltage_;
  FormulaProgram electric_;
  int elsewhere_ = 0;
  bool aligns_field_ = false;
};

void add_formula_boundary(Modules& modules) { modules.boundaries.add<FormulaBoundary>("formula"); }

}  // namespace lodestone::mhd::detail
