#pragma once

#include <string>
#include <vector>

namespace lodestone::detail {

struct Trace {
  std::string name;  ///< drawn on its left
  std::string note;  ///< drawn on its right
  std::vector<double> values;
};

/// A PNG of finite, evenly sampled time series, one below the other, each scaled to its own peak.
std::string plot_traces(const std::string& title, double first_time, double last_time,
                        const std::vector<Trace>& traces);

}  // namespace lodestone::detail
