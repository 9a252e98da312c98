#include "run/phase.hpp"

#include <Kokkos_Core.hpp>
#include <utility>

namespace lodestone::detail {
namespace {

thread_local Phase* innermost = nullptr;

}  // namespace

Phase::Phase(const char* name, PhaseTimes* times)
    : outer_(std::exchange(innermost, this)),
      times_(times == nullptr && outer_ != nullptr ? outer_->times_ : times) {
  if (times_ != nullptr) {
    total_ = &(*times_)[name];
  }
  Kokkos::Profiling::pushRegion(std::string("lodestone::") + name);
}

Phase::~Phase() {
  Kokkos::Profiling::popRegion();
  const double seconds = watch_.seconds();
  if (total_ != nullptr) {
    *total_ += seconds - inner_seconds_;
  }
  if (outer_ != nullptr) {
    outer_->inner_seconds_ += seconds;
  }
  innermost = outer_;
}

}  // namespace lodestone::detail
