#pragma once

#include <map>

#include "lodestone/aero/modules.hpp"
#include "lodestone/domain.hpp"

namespace lodestone::aero::detail {

/// Each quantity's value, followed by its derivatives in the unknowns of the same cell.
struct Quantities {
  Fields fields;
  int unknowns = 0;

  LODESTONE_INLINE double& value(int quantity, Index at) const {
    return fields(quantity * (unknowns + 1), at);
  }
  LODESTONE_INLINE double& slope(int quantity, int unknown, Index at) const {
    return fields(quantity * (unknowns + 1) + 1 + unknown, at);
  }
};

/// The tables [quantity.NAME], in an order that has each after those it depends on. The unknowns
/// come first, and then x, y, z and time.
class Graph {
 public:
  /// Throws an InputError that names a missing quantity, or the members of a cycle.
  Graph(const Input& input, const std::vector<std::string>& unknowns,
        const Registry<DevicePtr<Expression>>& registry);

  const std::vector<std::string>& names() const { return names_; }
  int field_count() const { return static_cast<int>(names_.size()) * (unknowns_ + 1); }
  int first_model() const { return unknowns_ + 4; }
  /// The position of the quantity that `key` names; nothing if the key is not set.
  std::optional<int> named_by(const Section& keys, const std::string& key) const;

  /// Over the cells and ghosts of `domain.state()`.
  void evaluate(const Domain& domain, double time, const Quantities& out) const;

 private:
  using Pending = std::map<std::string, DevicePtr<Expression>>;
  struct Node {
    DevicePtr<Expression> expression;
    std::array<int, most_arguments> arguments;
  };

  /// `path` holds the quantities that wait for this one.
  int place(const std::string& name, const Section& tables, Pending& pending,
            std::vector<std::string>& path);

  int unknowns_;
  std::vector<std::string> names_;
  std::vector<Node> nodes_;
};

}  // namespace lodestone::aero::detail
