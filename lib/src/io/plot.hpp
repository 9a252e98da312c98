#pragma once

#include <string>
#include <vector>

namespace lodestone::detail {

struct PlotAxis {
  std::string label;
  double lower;
  double upper;
  int samples;
};

/// Gives the one axis of a curve, or the two of an image, one sample for each pixel.
void fit_samples_to_pixels(std::vector<PlotAxis>& axes);

/// A PNG of `values`, stored with `across` fastest, as colours beside a colour bar. `blank` may
/// mark some that are not to be drawn.
std::string plot_image(const std::string& title, const PlotAxis& across, const PlotAxis& up,
                       const std::vector<double>& values, const std::vector<bool>& blank = {});

/// A PNG of `values` as a curve.
std::string plot_curve(const std::string& title, const PlotAxis& across,
                       const std::vector<double>& values);

}  // namespace lodestone::detail
