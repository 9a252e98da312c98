#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lodestone::detail {

using Colour = std::array<std::uint8_t, 3>;

/// A white picture to draw on. x runs right and y down; anything outside is clipped.
class Canvas {
 public:
  static constexpr int text_height = 16;
  static constexpr Colour ink{30, 30, 30};

  Canvas(int width, int height);

  void fill(int x, int y, int width, int height, Colour colour);
  /// `anchor` is the share of the text that lies left of x: 0, 0.5 or 1. y is its middle.
  void text(int x, int y, double anchor, std::string words);
  std::string png() const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace lodestone::detail
