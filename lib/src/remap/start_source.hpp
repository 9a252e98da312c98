#pragma once

#include <functional>

#include "remap/stored_state.hpp"

namespace lodestone::detail {

/// The parts of a StartFile that hold its fields, and the choice among them for each target.
class StartSource {
 public:
  /// `mesh` is the new run's root level. Throws an InputError if the file cannot serve it.
  StartSource(const StartFile& file, const Mesh& mesh, const StartFields& fields);

  bool has_blocks() const { return blocks_.has_value(); }

  /// Calls `take` with patches of a bounded size that tile `cells` of `target`.
  void sample(const Mesh& target, const Range& cells,
              const std::function<void(const Patch&)>& take);

 private:
  const StartFields* fields_;
  std::optional<StoredState> whole_mesh_;
  std::optional<StoredState> blocks_;
  std::array<ClosedEnds, 3> closed_walls_{};  ///< of a centred field, by axis
};

}  // namespace lodestone::detail
