// Splitting a run's time by Kokkos's profiling labels.

#include "bench.hpp"

namespace bench {
namespace {

class LabelTimes {
 public:
  explicit LabelTimes(std::string prefix) : prefix_(std::move(prefix)) {}

  void enter(const std::string& name) {
    charge();
    open_.push_back(name.starts_with(prefix_) ? name.substr(prefix_.size()) : open_.back());
  }

  void leave() {
    charge();
    open_.pop_back();
  }

  const std::map<std::string, double>& seconds() const { return seconds_; }

 private:
  void charge() {
    Kokkos::fence();
    seconds_[open_.back()] += timer_.seconds();
    timer_.reset();
  }

  std::string prefix_;
  std::vector<std::string> open_{"other"};
  std::map<std::string, double> seconds_;
  Kokkos::Timer timer_;
};

LabelTimes* current = nullptr;

}  // namespace

std::map<std::string, double> seconds_by_label(Labels labels, const std::string& prefix,
                                               const std::function<void()>& work) {
  namespace tools = Kokkos::Tools::Experimental;
  LabelTimes times(prefix);
  current = &times;
  const auto before = tools::get_callbacks();
  if (labels == Labels::regions) {
    tools::set_push_region_callback([](const char* name) { current->enter(name); });
    tools::set_pop_region_callback([] { current->leave(); });
  } else {
    tools::set_begin_parallel_for_callback([](const char* name, std::uint32_t /*device*/,
                                              std::uint64_t* /*id*/) { current->enter(name); });
    tools::set_end_parallel_for_callback([](std::uint64_t /*id*/) { current->leave(); });
  }
  work();
  tools::set_callbacks(before);
  current = nullptr;
  return times.seconds();
}

}  // namespace bench
