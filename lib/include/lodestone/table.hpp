#pragma once

// Functions of two variables, tabulated on evenly spaced points.

#include <cstddef>
#include <string>
#include <vector>

#include "lodestone/pack.hpp"

namespace lodestone {

/// At least two evenly spaced points.
struct TableAxis {
  double first = 0;
  double last = 1;
  int points = 2;

  constexpr double step() const { return (last - first) / (points - 1); }
  constexpr double operator[](int point) const { return first + point * step(); }
};

/// Where two arguments fall in a table. The shares pass 0 or 1 outside it, which extrapolates.
template <class Real>
struct TablePlace {
  Real element;
  Real share_x;
  Real share_y;
};

/// Reads a Table that outlives it. `Real` is double, or a Pack.
class TableView {
 public:
  TableView() = default;
  TableView(const double* values, TableAxis x, TableAxis y)
      : values_(values), x_(x), y_(y), per_x_(1 / x.step()), per_y_(1 / y.step()) {}

  constexpr const TableAxis& x() const { return x_; }
  constexpr const TableAxis& y() const { return y_; }

  /// Safe for any arguments, NaN included.
  template <class Real>
  LODESTONE_INLINE TablePlace<Real> locate(Real x, Real y) const {
    const Real along_x = (x - x_.first) * per_x_;
    const Real along_y = (y - y_.first) * per_y_;
    const Real column = simd::whole_part(simd::clamp(along_x, 0, x_.points - 2));
    const Real row = simd::whole_part(simd::clamp(along_y, 0, y_.points - 2));
    return {column + row * static_cast<double>(x_.points), along_x - column, along_y - row};
  }

  template <class Real>
  LODESTONE_INLINE auto outside(Real x, Real y) const {
    return x < x_.first || x > x_.last || y < y_.first || y > y_.last;
  }

  /// Bilinear interpolation of one function.
  template <class Real>
  LODESTONE_INLINE Real value(int function, const TablePlace<Real>& place) const {
    return simd::lerp(on_row(function, 0, place), on_row(function, 1, place), place.share_y);
  }

  /// Linear interpolation along x on the row below `place` (0) or above it (1).
  template <class Real>
  LODESTONE_INLINE Real on_row(int function, int row, const TablePlace<Real>& place) const {
    const double* values = values_ + (std::int64_t{function} * y_.points + row) * x_.points;
    return simd::lerp(simd::gather(values, place.element), simd::gather(values + 1, place.element),
                      place.share_x);
  }

  template <class Real = double>
  LODESTONE_INLINE Real slope_x(int function, const TablePlace<Real>& place) const {
    const double* values = values_ + std::int64_t{function} * y_.points * x_.points;
    const auto rise = [&](const double* row) {
      return simd::gather(row + 1, place.element) - simd::gather(row, place.element);
    };
    return per_x_ * simd::lerp(rise(values), rise(values + x_.points), place.share_y);
  }

  LODESTONE_INLINE double slope_y(int function, const TablePlace<double>& place) const {
    return per_y_ * (on_row(function, 1, place) - on_row(function, 0, place));
  }

 private:
  const double* values_ = nullptr;
  TableAxis x_;
  TableAxis y_;
  double per_x_ = 1;
  double per_y_ = 1;
};

/// Keeps the values on the host and on the device. Copies share them.
class Table {
 public:
  Table() = default;

  /// `values` are ordered (function, y, x).
  Table(const std::string& label, TableAxis x, TableAxis y, const std::vector<double>& values)
      : x_(x), y_(y), device_(label, values.size()), host_(Kokkos::create_mirror_view(device_)) {
    std::copy(values.begin(), values.end(), host_.data());
    Kokkos::deep_copy(device_, host_);
  }

  TableView host() const { return {host_.data(), x_, y_}; }
  TableView device() const { return {device_.data(), x_, y_}; }

 private:
  TableAxis x_;
  TableAxis y_;
  Kokkos::View<double*> device_;
  decltype(Kokkos::create_mirror_view(device_)) host_;
};

}  // namespace lodestone
