#include "io/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/canvas.hpp"
#include "lodestone/files.hpp"
#include "lodestone/line_plot.hpp"

namespace lodestone::detail {
namespace {

constexpr int longest_side = 512;
constexpr int shortest_side = 160;
constexpr int left = 130;
constexpr int top = 50;
constexpr int canvas_width = left + longest_side + 170;
constexpr int bottom_margin = 70;
constexpr int bar_gap = 20;
constexpr int bar_width = 20;
constexpr int tick = 6;

/// Grows steadily lighter, so that it also reads in grey. A value that is not finite is green.
Colour colour_at(double share) {
  constexpr std::array<Colour, 5> stops{
      {{8, 10, 48}, {78, 30, 130}, {188, 56, 104}, {248, 146, 58}, {253, 246, 186}}};
  if (!std::isfinite(share)) {
    return {0, 200, 0};
  }
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  Colour colour{};
  for (std::size_t channel = 0; channel < colour.size(); ++channel) {
    colour[channel] = static_cast<std::uint8_t>(std::lerp<double>(
        stops[below][channel], stops[below + 1][channel], place - static_cast<double>(below)));
  }
  return colour;
}

/// The span of the finite values, widened if they are all alike.
PlotAxis span_of(const std::vector<double>& values) {
  double lowest = std::numeric_limits<double>::max();
  double highest = -lowest;
  for (const double value : values) {
    if (std::isfinite(value)) {
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
    }
  }
  if (highest - lowest <= 1e-12 * std::abs(highest)) {
    const double margin = highest == 0 ? 1 : 0.1 * std::abs(highest);
    return {"", highest - margin, highest + margin, 0};
  }
  return {"", lowest, highest, 0};
}

double share_of(const PlotAxis& axis, double value) {
  return (value - axis.lower) / (axis.upper - axis.lower);
}

/// With enough digits to tell the ticks apart.
std::string tick_label(const PlotAxis& axis, double share) {
  const double size = std::max(std::abs(axis.lower), std::abs(axis.upper));
  const int digits =
      std::clamp(3 + static_cast<int>(std::log10(size / std::abs(axis.upper - axis.lower))), 3, 9);
  return fmt::format("{:.{}g}", std::lerp(axis.lower, axis.upper, share), digits);
}

/// Ticks that point from x to the left (-1) or right (1).
void label_upright(Canvas& canvas, const PlotAxis& axis, int x, int direction, int height) {
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const int y = top + static_cast<int>((1 - share) * (height - 1));
    canvas.fill(direction < 0 ? x - tick : x, y, tick, 1, Canvas::ink);
    canvas.text(x + 2 * tick * direction, y, direction < 0 ? 1 : 0, tick_label(axis, share));
  }
}

Canvas framed(const std::string& title, const PlotAxis& across, int width, int height) {
  Canvas canvas(canvas_width, top + height + bottom_margin);
  canvas.text(canvas_width / 2, top / 2, 0.5, title);
  canvas.fill(left - 1, top, 1, height + 1, Canvas::ink);
  canvas.fill(left, top + height, width, 1, Canvas::ink);
  for (const double share : {0.0, 0.5, 1.0}) {
    const int x = left + static_cast<int>(share * (width - 1));
    canvas.fill(x, top + height, 1, tick, Canvas::ink);
    canvas.text(x, top + height + 3 * tick, 0.5, tick_label(across, share));
  }
  canvas.text(left + width / 2, top + height + bottom_margin - Canvas::text_height - tick, 0.5,
              across.label);
  return canvas;
}

Canvas framed(const std::string& title, const PlotAxis& across, const PlotAxis& up, int width,
              int height) {
  Canvas canvas = framed(title, across, width, height);
  label_upright(canvas, up, left, -1, height);
  canvas.text(Canvas::text_height, top + height * 3 / 8, 0, up.label);
  return canvas;
}

int sample_at(const PlotAxis& axis, int pixel, int pixels) {
  return (2 * pixel + 1) * axis.samples / (2 * pixels);
}

int pixels_along(const PlotAxis& axis, const PlotAxis& other) {
  const double ratio = std::abs((axis.upper - axis.lower) / (other.upper - other.lower));
  return static_cast<int>(std::clamp<double>(longest_side * ratio, shortest_side, longest_side));
}

}  // namespace

void fit_samples_to_pixels(std::vector<PlotAxis>& axes) {
  axes.front().samples = pixels_along(axes.front(), axes.back());
  axes.back().samples = pixels_along(axes.back(), axes.front());
}

std::string plot_image(const std::string& title, const PlotAxis& across, const PlotAxis& up,
                       const std::vector<double>& values, const std::vector<bool>& blank) {
  const int width = pixels_along(across, up);
  const int height = pixels_along(up, across);
  const PlotAxis scale = span_of(values);
  Canvas canvas = framed(title, across, up, width, height);
  for (int y = 0; y < height; ++y) {
    const int row = top + height - 1 - y;
    for (int x = 0; x < width; ++x) {
      const int n = sample_at(up, y, height) * across.samples + sample_at(across, x, width);
      if (blank.empty() || !blank[n]) {
        canvas.fill(left + x, row, 1, 1, colour_at(share_of(scale, values[n])));
      }
    }
    canvas.fill(left + width + bar_gap, row, bar_width, 1, colour_at(y / (height - 1.0)));
  }
  label_upright(canvas, scale, left + width + bar_gap + bar_width, 1, height);
  return canvas.png();
}

std::string plot_curve(const std::string& title, const PlotAxis& across,
                       const std::vector<double>& values) {
  constexpr int height = 360;
  const PlotAxis scale = span_of(values);
  Canvas canvas = framed(title, across, scale, longest_side, height);
  const auto row_at = [&](int x) {
    const double share = share_of(scale, values[sample_at(across, x, longest_side)]);
    return top + static_cast<int>((1 - (std::isfinite(share) ? share : 0)) * (height - 2));
  };
  for (int x = 1; x < longest_side; ++x) {
    canvas.fill(left + x - 1, std::min(row_at(x - 1), row_at(x)), 2,
                std::abs(row_at(x) - row_at(x - 1)) + 2, colour_at(0.4));
  }
  return canvas.png();
}

}  // namespace lodestone::detail

std::string lodestone::plot_traces(const std::string& title, double first_time, double last_time,
                                   const std::vector<Trace>& traces) {
  using namespace detail;
  const int count = static_cast<int>(traces.size());
  const int pitch = std::clamp(longest_side / count, Canvas::text_height + 4, 120);
  Canvas canvas =
      framed(title, {"time (s)", first_time, last_time, 0}, longest_side, pitch * count);
  for (int middle = top + pitch / 2; const Trace& trace : traces) {
    const PlotAxis span = span_of(trace.values);
    const double peak = std::max(std::abs(span.lower), std::abs(span.upper));
    const auto last = static_cast<std::int64_t>(trace.values.size()) - 1;
    const auto row_at = [&](std::int64_t sample, double onward) {
      const double value =
          std::lerp(trace.values[sample], trace.values[std::min(sample + 1, last)], onward);
      return middle - static_cast<int>(std::lround(0.48 * pitch * value / peak));
    };
    // Each column of pixels spans all the samples in it, so that no peak is lost.
    for (std::int64_t x = 0; x < longest_side; ++x) {
      const auto edge = [&](std::int64_t n) {
        return row_at(n * last / longest_side,
                      static_cast<double>(n * last % longest_side) / longest_side);
      };
      std::vector<int> rows{edge(x), edge(x + 1)};
      for (auto n = x * last / longest_side + 1; n <= (x + 1) * last / longest_side; ++n) {
        rows.push_back(row_at(n, 0));
      }
      const auto [high, low] = std::ranges::minmax(rows);
      canvas.fill(left + static_cast<int>(x), high, 1, low - high + 1, colour_at(0.25));
    }
    canvas.text(left - tick, middle, 1, trace.name);
    canvas.text(left + longest_side + tick, middle, 0, trace.note);
    middle += pitch;
  }
  return canvas.png();
}

void lodestone::write_line_plot(const std::filesystem::path& path, const std::string& title,
                                const std::string& place_label, std::span<const double> places,
                                std::span<const double> values) {
  if (places.size() < 2 || !(places.back() > places.front())) {
    return;
  }
  const detail::PlotAxis across{place_label, places.front(), places.back(), detail::longest_side};
  std::vector<double> even;
  for (std::size_t after = 1; std::ssize(even) < across.samples;) {
    const double place = std::lerp(across.lower, across.upper,
                                   static_cast<double>(even.size()) / (across.samples - 1));
    while (after + 1 < places.size() && places[after] < place) {
      ++after;
    }
    even.push_back(std::lerp(values[after - 1], values[after],
                             (place - places[after - 1]) / (places[after] - places[after - 1])));
  }
  write_atomically(path, detail::plot_curve(title, across, even));
}
