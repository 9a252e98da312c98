#pragma once

// Random numbers that are functions of a key, and so the same on any ranks.

#include <cstdint>

namespace lodestone {

/// SplitMix64 (Steele, Lea and Flood 2014).
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// From 0 to 1, evenly, and unrelated for different keys.
constexpr double random_share(std::uint64_t key) {
  return static_cast<double>(scramble(key) >> 11) * 0x1p-53;
}

}  // namespace lodestone
