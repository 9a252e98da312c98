#include "io/canvas.hpp"

#include <algorithm>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_easy_font.h>
#include <stb_image_write.h>

namespace lodestone::detail {
namespace {

constexpr int text_scale = 2;

/// stb_easy_font draws with rectangles, giving the four corners of each.
struct Corner {
  float x, y, z;
  std::array<std::uint8_t, 4> colour;
};

void append_bytes(void* text, void* bytes, int count) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(bytes),
                                          static_cast<std::size_t>(count));
}

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width),
      height_(height),
      pixels_(static_cast<std::size_t>(width) * static_cast<std::size_t>(height),
              Colour{255, 255, 255}) {}

void Canvas::fill(int x, int y, int width, int height, Colour colour) {
  for (int row = std::max(y, 0); row < std::min(y + height, height_); ++row) {
    for (int column = std::max(x, 0); column < std::min(x + width, width_); ++column) {
      pixels_[row * width_ + column] = colour;
    }
  }
}

void Canvas::text(int x, int y, double anchor, std::string words) {
  std::ranges::replace_if(words, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  std::vector<Corner> corners(64 * words.size());
  const int count = stb_easy_font_print(0, 0, words.data(), nullptr, corners.data(),
                                        static_cast<int>(corners.size() * sizeof(Corner)));
  x -= static_cast<int>(anchor * text_scale * stb_easy_font_width(words.data()));
  y -= text_height / 2;
  const auto scaled = [](float length) { return static_cast<int>(length * text_scale); };
  for (std::size_t n = 0; n < static_cast<std::size_t>(count); ++n) {
    const Corner& first = corners[4 * n];
    const Corner& opposite = corners[4 * n + 2];
    fill(x + scaled(first.x), y + scaled(first.y), scaled(opposite.x - first.x),
         scaled(opposite.y - first.y), ink);
  }
}

std::string Canvas::png() const {
  std::string bytes;
  stbi_write_png_to_func(append_bytes, &bytes, width_, height_, 3, pixels_.data(), 3 * width_);
  return bytes;
}

}  // namespace lodestone::detail
