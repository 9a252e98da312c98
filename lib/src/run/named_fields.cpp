#include "run/named_fields.hpp"

#include "lodestone/box_list.hpp"
#include "lodestone/field_name.hpp"
#include "lodestone/pack_loops.hpp"

namespace lodestone::detail {
namespace {

/// The variables after position and time: a cell's three widths, its level, and then the fields.
constexpr int first_width = Vocabulary::first_own;
constexpr int level_variable = first_width + 3;
constexpr int first_field = level_variable + 1;

constexpr std::int64_t piece_cells = on_gpu ? 1 << 21 : 1 << 17;

struct EvaluateField {
  FormulaProgram program;
  Metric metric;
  Fields inputs;   ///< the fields among the program's variables, in their order
  Fields centres;  ///< only on a body-fitted grid
  Range own_cells;
  double time;
  Fields out;

  template <class Real>
  LODESTONE_INLINE Triple<Real> position(Index at) const {
    if (centres.count() == 0) {
      return metric.position<Real>(at);
    }
    return {simd::load<Real>(&centres(0, at)), simd::load<Real>(&centres(1, at)),
            simd::load<Real>(&centres(2, at))};
  }

  KOKKOS_FUNCTION void operator()(const simd::Lanes& lanes) const {
    using simd::Pack;
    const Index at = lanes.at();
    int next_input = 0;
    const FormulaPacks results(program, [&](int variable) {
      if (variable >= first_field) {
        return simd::load(&inputs(next_input++, at));
      }
      if (variable == level_variable) {
        return simd::splat<Pack>(metric.placement(at).level);
      }
      return variable >= first_width ? metric.length<Pack>(variable - first_width, at)
                                     : position_or_time(variable, position<Pack>(at), time);
    });
    const Pack value = results[0];
    lanes.store(&out(0, at), value);
    for (int lane = 0; lane < simd::width && simd::any(value != value); ++lane) {
      const Index cell = at + along(0, lane);
      if (const double own = simd::lane(value, lane);
          own != own && lanes.has(lane) && own_cells.contains(cell)) {
        program.report(0, own, position<double>(cell), time);
      }
    }
  }
};

void copy_metric_volumes(const Metric& metric, const Fields& out) {
  for_each(
      "lodestone::output::volumes", out.range(),
      KOKKOS_LAMBDA(Index at) { out(0, at) = metric.volume(at); });
}

}  // namespace

void copy_stored(const Fields& from, int field, const Fields& out) {
  for_each(
      "lodestone::output::copy", out.range(),
      KOKKOS_LAMBDA(Index at) { out(0, at) = from(field, at); });
}

std::vector<Range> pieces_of(const Range& cells) {
  std::vector<Range> pieces;
  if (cells.empty()) {
    return pieces;
  }
  if (cells.blocks() > 1) {
    const int step =
        static_cast<int>(std::max<std::int64_t>(piece_cells / cells.in_block(0).size(), 1));
    for (int block = cells.begin.block; block <= cells.end.block; block += step) {
      pieces.push_back(cells.in_block(block));
      pieces.back().end.block = std::min(block + step - 1, cells.end.block);
    }
    return pieces;
  }
  const int axis = cells.extent().z > 1 ? 2 : 1;
  const int step =
      static_cast<int>(std::max<std::int64_t>(piece_cells / cells.with(axis, 0, 1).size(), 1));
  for (int first = cells.begin[axis]; first < cells.end[axis]; first += step) {
    pieces.push_back(cells.with(axis, first, std::min(first + step, cells.end[axis])));
  }
  return pieces;
}

Fields borrow(Fields& memory, int count, const Range& cells) {
  if (memory.count() * memory.range().size() < count * cells.size()) {
    memory = {};
    memory = Fields("lodestone::output::formula", count, cells);
  }
  return count > 0 ? Fields(memory.data(0), count, cells) : Fields();
}

NamedFields::NamedFields(const Input& input, const Mesh& mesh, Solver& solver,
                         Declaration& declaration)
    : solver_(&solver), corner_(declaration.corner), vocabulary_(mesh) {
  for (const char* name : {"dx", "dy", "dz", "level"}) {
    const bool is_field = std::ranges::count(declaration.fields, name, &FieldInfo::name) > 0;
    vocabulary_.variables.emplace_back(corner_ || is_field ? "" : name);
  }
  for (const FieldInfo& field : declaration.fields) {
    vocabulary_.variables.push_back(field.place == Place::cell ? field.name : "");
  }
  for (const auto& [name, formula] : declaration.shorthands) {
    vocabulary_.shorthands[name] = formula;
  }
  const Section tables = input.section("output").section("derived");
  std::vector<std::string> names;
  for (const std::string& name : tables.tables()) {
    names.push_back(read_derived(tables, name, declaration));
  }
  std::ranges::copy(names, std::back_inserter(vocabulary_.variables));
}

std::string NamedFields::read_derived(const Section& tables, const std::string& name,
                                      Declaration& declaration) {
  const Section keys = tables.section(name);
  const auto has_name = [&](const std::vector<FieldInfo>& fields) {
    return std::ranges::count(fields, name, &FieldInfo::name) > 0;
  };
  const Formula formula = require_formula(keys, "formula", vocabulary_);
  if (!is_field_name(name) || name == "step" || has_name(declaration.fields) ||
      std::ranges::any_of(declaration.maps, has_name, &MapInfo::fields)) {
    keys.reject("formula",
                "the name of this table is taken or malformed; choose another, of a-z, 0-9 and _");
  }
  formulas_[name] = FormulaProgram(keys.input(), {formula}, OnBadValue::warn);
  declaration.fields.push_back(
      {name, keys.get<std::string>("unit", ""), Place::cell, Role::derived});
  return name;
}

std::string NamedFields::add_formula(const Section& keys, OnBadValue policy) {
  const std::string name = "formula " + std::to_string(formulas_.size());
  formulas_[name] =
      FormulaProgram(keys.input(), {require_formula(keys, "formula", vocabulary_)}, policy);
  return name;
}

void NamedFields::prepare(const Domain& domain, double time) {
  time_ = time;
  solver_->prepare_output(domain);
}

void NamedFields::copy(const Domain& domain, const std::string& name, const Fields& out) const {
  const std::vector<FieldInfo>& saved = domain.saved();
  if (const auto field = std::ranges::find(saved, name, &FieldInfo::name); field != saved.end()) {
    copy_stored(domain.state(), static_cast<int>(field - saved.begin()), out);
  } else if (const auto formula = formulas_.find(name); formula != formulas_.end()) {
    evaluate(domain, formula->second, out);
  } else {
    solver_->derive(domain, name, out);
  }
}

void NamedFields::copy_volumes(const Domain& domain, const Fields& out) const {
  if (!corner_ || !solver_->cell_volumes(out)) {
    copy_metric_volumes(domain.metric(), out);
  }
}

void NamedFields::evaluate(const Domain& domain, const FormulaProgram& program,
                           const Fields& out) const {
  std::vector<std::string> names;
  for (int n = 0; n < program.variable_count(); ++n) {
    if (program.variable(n) >= first_field) {
      names.push_back(vocabulary_.variables.at(program.variable(n)));
    }
  }
  const bool nests = std::ranges::any_of(
      names, [this](const std::string& name) { return formulas_.contains(name); });
  const Fields centres = corner_ ? fitted_centres(domain) : Fields();
  for (const Range& piece : pieces_of(out.range())) {
    const Fields inputs = borrow(inputs_.at(nests ? 1 : 0), static_cast<int>(names.size()), piece);
    for (int n = 0; n < inputs.count(); ++n) {
      copy(domain, names[n], Fields(inputs.data(n), 1, piece));
    }
    simd::for_each_pack("lodestone::output::formula", piece,
                        EvaluateField{program, domain.metric(), inputs, centres,
                                      domain.block().interior(), time_, out});
  }
}

const Fields& NamedFields::fitted_centres(const Domain& domain) const {
  const Range cells = domain.block().interior();
  if (fitted_centres_.count() > 0) {
    return fitted_centres_;
  }
  std::vector<double> centres(3 * cells.size());
  for (std::int64_t n = 0; n < cells.size(); ++n) {
    const Index cell = domain.block().offset + unflatten(n, cells.extent());
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3 place = corner_(cell + unflatten(corner, {2, 2, 2}));
      for (int axis = 0; axis < 3; ++axis) {
        centres[axis * cells.size() + n] += place[axis] / 8;
      }
    }
  }
  fitted_centres_ = Fields("lodestone::output::centres", 3, cells);
  Kokkos::deep_copy(Kokkos::View<double*>(fitted_centres_.data(0), centres.size()),
                    Kokkos::View<const double*, Kokkos::HostSpace>(centres.data(), centres.size()));
  return fitted_centres_;
}

}  // namespace lodestone::detail
