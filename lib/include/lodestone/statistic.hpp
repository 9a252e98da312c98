#pragma once

#include <cstdint>

#include "lodestone/input.hpp"

namespace lodestone {

/// How the values of all cells become one number. The first two weigh them by volume.
enum class Statistic : std::uint8_t { integral, mean, least, greatest };

/// The key `reduce`.
inline Statistic read_statistic(const Section& keys) {
  using enum Statistic;
  return keys.choose<Statistic>("reduce",
                                {{"integral", integral},
                                 {"mean", mean},
                                 {"least", least},
                                 {"greatest", greatest},
                                 {"min", least},
                                 {"max", greatest}},
                                "integral");
}

}  // namespace lodestone
