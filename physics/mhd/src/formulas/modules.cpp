// The potential, diffusivity, integrand and reset that are named `formula`.

#include <climits>

#include "formulas/source.hpp"
#include "formulas/vocabulary.hpp"
#include "problems/problems.hpp"

namespace lodestone::mhd::detail {

class FormulaPotential final : public Potential {
 public:
  FormulaPotential(const Input& input, const Formula& formula, const Mesh& mesh)
      : Potential(formula.uses(Vocabulary::time)),
        program_(input, {formula}),
        geometry_(mesh.geometry),
        middle_azimuth_(0.5 * (mesh.lower + mesh.upper)[azimuth_axis(mesh.geometry)]) {}

  KOKKOS_FUNCTION double value(Vec3 position) const override { return value_at(position, 0); }

  KOKKOS_FUNCTION double value_at(Vec3 position, double time) const override {
    const Vec3 on_mesh = in_mesh_coordinates(position);
    return program_.checked(0, FormulaValues<>(program_, PlaceVariables{on_mesh, time})[0], on_mesh,
                            time);
  }

 private:
  /// The azimuth is the one that lies nearest to the middle of the mesh.
  KOKKOS_FUNCTION Vec3 in_mesh_coordinates(Vec3 r) const {
    Vec3 position = from_cartesian(geometry_, r);
    if (geometry_ != Geometry::cartesian) {
      double& azimuth = position[azimuth_axis(geometry_)];
      azimuth += two_pi * std::round((middle_azimuth_ - azimuth) / two_pi);
    }
    return position;
  }

  FormulaProgram program_;
  Geometry geometry_;
  double middle_azimuth_;
};

class FormulaDiffusivity final : public Diffusivity {
 public:
  explicit FormulaDiffusivity(const Section& keys)
      : program_(keys.input(),
                 {require_formula(keys, "coefficient", cell_vocabulary(keys.input()))}),
        lowest_(keys.name() == "diffusion.hall" ? -HUGE_VAL : 0) {}

  KOKKOS_FUNCTION double value(const Cell& cell) const override {
    return program_.checked(0, FormulaValues<>(program_, CellVariables{cell})[0], cell.position,
                            cell.time, 0, lowest_);
  }
  bool is_steady() const override { return !program_.uses(Vocabulary::time, INT_MAX); }

 private:
  FormulaProgram program_;
  double lowest_;
};

class FormulaIntegrand final : public Integrand {
 public:
  explicit FormulaIntegrand(const Section& keys)
      : program_(keys.input(),
                 {require_formula(keys, "formula", cell_vocabulary(keys.input(), false))}) {}

  KOKKOS_FUNCTION double value(const Cell& cell) const override {
    return program_.checked(0, FormulaValues<>(program_, CellVariables{cell})[0], cell.position,
                            cell.time);
  }

 private:
  FormulaProgram program_;
};

class FormulaReset final : public Reset {
 public:
  explicit FormulaReset(const Section& keys) : FormulaReset(keys, cell_vocabulary(keys.input())) {}

  KOKKOS_FUNCTION bool covers(const Cell& cell) const override {
    return value_of(where_, cell, -HUGE_VAL) != 0 && (!relaxes_ || value_of(rate_, cell, 0) > 0);
  }

  /// Without a formula for the pressure, the gas keeps its pressure over its density.
  KOKKOS_FUNCTION Primitive state(const Cell& cell, double dt) const override {
    const Primitive& now = cell.gas;
    Primitive goal = gas_.gas(CellVariables{cell}, cell, now);
    goal.pressure = gas_.sets(1) ? goal.pressure : now.pressure * (goal.density / now.density);
    const double left = share_left(cell, dt);
    return {goal.density + left * (now.density - goal.density),
            goal.pressure + left * (now.pressure - goal.pressure),
            goal.velocity + left * (now.velocity - goal.velocity), now.field};
  }

  KOKKOS_FUNCTION double scalar(const Cell& cell, int index, double dt) const override {
    const double now = cell.scalars[index];
    const double goal = gas_.scalar(CellVariables{cell}, cell, index, now);
    return goal == now ? now : goal + share_left(cell, dt) * (now - goal);
  }

  bool varies_along(int axis) const override {
    return gas_.varies_along(axis) || where_.uses(axis, axis) || rate_.uses(axis, axis);
  }

 private:
  FormulaReset(const Section& keys, const Vocabulary& vocabulary)
      : gas_(keys, vocabulary, false),
        where_(keys.input(), {find_formula(keys, "where", vocabulary).value_or(Formula(1))}),
        rate_(keys.input(), {find_formula(keys, "rate", vocabulary).value_or(Formula())}),
        relaxes_(list_length(keys, "rate") > 0) {}

  KOKKOS_FUNCTION static double value_of(const FormulaProgram& program, const Cell& cell,
                                         double lowest) {
    return program.checked(0, FormulaValues<>(program, CellVariables{cell})[0], cell.position,
                           cell.time, 0, lowest);
  }

  /// The share of the way to the goal that is still to go after `dt`.
  KOKKOS_FUNCTION double share_left(const Cell& cell, double dt) const {
    return relaxes_ ? std::exp(-dt * value_of(rate_, cell, 0)) : 0;
  }

  GasFormulas gas_;
  FormulaProgram where_;
  FormulaProgram rate_;
  bool relaxes_;
};

void add_formula_modules(Modules& modules) {
  add_formula_problem(modules);
  add_formula_boundary(modules);
  modules.sources.add<FormulaSource>("formula");
  modules.diffusivities.add<FormulaDiffusivity>("formula");
  modules.integrands.add<FormulaIntegrand>("formula");
  modules.resets.add<FormulaReset>("formula");
  modules.potentials.add("formula", [](const Section& keys) {
    const Mesh mesh = mesh_for_modules(keys.input());
    return copy_for_device(
        FormulaPotential(keys.input(), require_formula(keys, "formula", Vocabulary(mesh)), mesh));
  });
}

}  // namespace lodestone::mhd::detail
