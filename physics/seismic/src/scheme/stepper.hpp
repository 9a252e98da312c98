#pragma once

#include "case.hpp"
#include "scheme/absorber.hpp"

namespace lodestone::seismic::detail {

/// Moves the wave field on, without sources. Every call is collective. Each half step fills the
/// ghosts of the fields that it reads, while it updates the cells that do not need them.
class Stepper {
 public:
  /// The arguments must outlive it.
  Stepper(const Case& run, Domain& domain, const State& state);

  void update_stress();
  void update_velocity();
  void fill_ghosts(const Array& fields);

  std::vector<OwnArray> kept() const { return kept_in(layers_, *settings_); }

 private:
  template <template <class> class Update>
  void update(const char* label, const Array& from, const Array& to);
  void exchange(const Array& fields, const std::function<void(const Range&)>& work);

  const Settings* settings_;
  Domain* domain_;
  const State* state_;
  Triple<Layer> layers_;
  bool open_sides_;
};

}  // namespace lodestone::seismic::detail
