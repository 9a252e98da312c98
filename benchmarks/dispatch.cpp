// What a virtual call costs: y += a x over a multi-vector, with one call for each row.

#include <fmt/format.h>

#include <lodestone/core.hpp>

#include "bench.hpp"

namespace bench {

using lodestone::Fields;
using lodestone::Index;

class RowOperation {
 public:
  KOKKOS_FUNCTION virtual ~RowOperation() {}  // NOLINT(*-equals-default): nvcc needs a body
  KOKKOS_FUNCTION virtual void apply(Index at) const = 0;
};

class Axpy final : public RowOperation {
 public:
  Axpy(Fields x, Fields y) : x_(std::move(x)), y_(std::move(y)) {}

  KOKKOS_FUNCTION void apply(Index at) const override {
    for (int column = 0; column < x_.count(); ++column) {
      y_(column, at) += a_ * x_(column, at);
    }
  }

 private:
  double a_ = 1e-3;
  Fields x_;
  Fields y_;
};

namespace {

/// Keeps the compiler from working out the type behind the pointer.
[[gnu::noinline]] lodestone::DevicePtr<RowOperation> make_module(const Axpy& axpy) {
  return lodestone::copy_for_device(axpy);
}

void compare(const Options& options, int n, int width, Report& report) {
  const lodestone::Range range{{}, {n, n, n}};
  const Fields x("bench::dispatch::x", width, range);
  lodestone::for_each(
      "bench::dispatch::fill", range, KOKKOS_LAMBDA(Index at) {
        for (int column = 0; column < width; ++column) {
          x(column, at) = 0.1 * at.x + at.y - 0.3 * column;
        }
      });
  const Axpy axpy(x, Fields("bench::dispatch::y", width, range));
  const auto module = make_module(axpy);
  const auto operation = module.device();
  const auto direct_body = KOKKOS_LAMBDA(Index at) { axpy.apply(at); };
  const auto virtual_body = KOKKOS_LAMBDA(Index at) { operation->apply(at); };
  const double direct = median(sample_rates(
      options, [&] { lodestone::for_each("bench::dispatch::inline", range, direct_body); }));
  std::vector<double> rates = sample_rates(
      options, [&] { lodestone::for_each("bench::dispatch::virtual", range, virtual_body); });
  const auto rows = static_cast<double>(range.size());
  const double bytes = 3.0 * sizeof(double) * width * rows;
  report.add(fmt::format("width_{}_inline_bytes_per_second", width), bytes * direct);
  report.add(fmt::format("width_{}_virtual_bytes_per_second", width), bytes * median(rates));
  if (width == 1) {
    for (double& rate : rates) {
      rate *= rows;
    }
    report.add_samples("cell_steps_per_second", rates);
    report.add("bytes_per_cell", 2 * sizeof(double));
    report.add("construct_and_destroy_seconds",
               1 / median(sample_rates(options, [&] { make_module(axpy); })));
  }
}

}  // namespace

Report dispatch(const Options& options) {
  const int n = options.cells_or(150, 320);
  Report report;
  report.add("cells", n);
  for (const int width : {1, 2, 4, 8, 16}) {
    compare(options, n, width, report);
  }
  return report;
}

}  // namespace bench
