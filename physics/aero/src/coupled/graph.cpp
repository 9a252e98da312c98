#include "coupled/graph.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lodestone/loops.hpp"

namespace lodestone::aero::detail {
namespace {

constexpr std::size_t most_quantities = 256;

/// A ghost cell stands on the wall, or where its periodic image lies.
void set_leaves(const Domain& domain, double time, const Quantities& out) {
  const Block block = domain.block();
  const Fields u = domain.state();
  const Mesh& mesh = domain.mesh();
  const Triple<bool> periodic{mesh.periodic(0), mesh.periodic(1), mesh.periodic(2)};
  for_each(
      "lodestone::aero::leaves", block.with_ghosts(), KOKKOS_LAMBDA(Index at) {
        for (int n = 0; n < out.unknowns; ++n) {
          out.value(n, at) = u(n, at);
          out.slope(n, n, at) = 1;
        }
        for (int axis = 0; axis < 3; ++axis) {
          const int cells = block.mesh_cells[axis];
          const int index = at[axis] + block.offset[axis];
          const double steps = periodic[axis] ? (index + cells) % cells + 0.5
                                              : std::fmin(std::fmax(index + 0.5, 0.0), 1.0 * cells);
          out.value(out.unknowns + axis, at) = block.mesh_lower[axis] + steps * block.spacing[axis];
        }
        out.value(out.unknowns + 3, at) = time;
      });
}

/// Forward differentiation: the module gives its partial derivatives, and the chain rule the rest.
void evaluate_node(const Range& range, DeviceRef<Expression> expression,
                   std::array<int, most_arguments> arguments, int count, int quantity,
                   const Quantities& out) {
  for_each(
      "lodestone::aero::expression", range, KOKKOS_LAMBDA(Index at) {
        Arguments values{};
        LODESTONE_UNROLL
        for (int n = 0; n < most_arguments; ++n) {
          values[n] = n < count ? out.value(arguments[n], at) : 0;
        }
        const Evaluation result = expression->evaluate(values);
        out.value(quantity, at) = result.value;
        for (int unknown = 0; unknown < out.unknowns; ++unknown) {
          double slope = 0;
          LODESTONE_UNROLL
          for (int n = 0; n < most_arguments; ++n) {
            const double inner = n < count ? out.slope(arguments[n], unknown, at) : 0;
            slope += inner != 0 ? result.slopes[n] * inner : 0;
          }
          out.slope(quantity, unknown, at) = slope;
        }
      });
}

}  // namespace

Graph::Graph(const Input& input, const std::vector<std::string>& unknowns,
             const Registry<DevicePtr<Expression>>& registry)
    : unknowns_(static_cast<int>(unknowns.size())), names_(unknowns) {
  names_.insert(names_.end(), {"x", "y", "z", "time"});
  const Section tables = input.section("quantity");
  const std::vector<std::string> given = tables.tables();
  Pending pending;
  for (const std::string& name : given) {
    const Section keys = tables.section(name);
    if (std::ranges::count(names_, name) > 0) {
      keys.reject("model", "'" + name + "' is an unknown or a coordinate; choose another name");
    }
    if (given.size() > most_quantities) {
      keys.reject("model", "give at most 256 quantities");
    }
    pending[name] = registry.make(keys.one_of("model", registry.names()), keys);
  }
  for (const std::string& name : given) {
    std::vector<std::string> path;
    place(name, tables, pending, path);
  }
}

int Graph::place(const std::string& name, const Section& tables, Pending& pending,
                 std::vector<std::string>& path) {
  if (const auto known = std::ranges::find(names_, name); known != names_.end()) {
    return static_cast<int>(known - names_.begin());
  }
  if (const auto again = std::ranges::find(path, name); again != path.end()) {
    tables.section(name).reject("model",
                                fmt::format("these quantities form a cycle: {} -> {}; break it",
                                            fmt::join(again, path.end(), " -> "), name));
  }
  if (!pending.contains(name)) {
    tables.section(path.back())
        .reject("model", fmt::format("'{}' depends on '{}', which nothing defines; add "
                                     "[quantity.{}], or correct the name",
                                     path.back(), name, name));
  }
  path.push_back(name);
  Node node{std::move(pending.at(name)), {}};
  for (int n = 0; n < node.expression.host().argument_count(); ++n) {
    node.arguments.at(n) = place(node.expression.host().argument_name(n), tables, pending, path);
  }
  path.pop_back();
  nodes_.push_back(std::move(node));
  names_.push_back(name);
  return static_cast<int>(names_.size()) - 1;
}

std::optional<int> Graph::named_by(const Section& keys, const std::string& key) const {
  if (!keys.find<std::string>(key)) {
    return std::nullopt;
  }
  return static_cast<int>(std::ranges::find(names_, keys.one_of(key, names_)) - names_.begin());
}

void Graph::evaluate(const Domain& domain, double time, const Quantities& out) const {
  set_leaves(domain, time, out);
  for (int quantity = first_model(); const Node& node : nodes_) {
    evaluate_node(domain.block().with_ghosts(), node.expression.device(), node.arguments,
                  node.expression.host().argument_count(), quantity++, out);
  }
}

}  // namespace lodestone::aero::detail
