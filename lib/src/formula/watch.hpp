#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lodestone/formula_program.hpp"

namespace lodestone::detail {

/// Collects what the programs that are made from an input report.
class FormulaWatch {
 public:
  struct Entry {
    Kokkos::View<FormulaAlarm, PinnedSpace> alarm;
    std::vector<std::string> sources;  ///< of its formulas
    OnBadValue policy;
  };

  /// The programs that are made from `input` join it for as long as it lives.
  static std::shared_ptr<FormulaWatch> over(const Input& input);

  void add(Entry entry) { entries_.push_back(std::move(entry)); }

  /// On this rank, the first formula of this policy that has given a bad value, with the cell and
  /// the remedy. It is empty if there is none.
  std::string complaint(OnBadValue policy, const Mesh& mesh) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace lodestone::detail
