#include <array>
#include <cmath>

#include "lodestone/reconstruction.hpp"
#include "support/catch.hpp"

using namespace lodestone;

namespace test {
namespace {

using Stencil = std::array<double, 5>;
using Method = FaceValues<double> (*)(const Stencil&);

FaceValues<double> by_plm(const Stencil& q) { return plm(q[1], q[2], q[3]); }
FaceValues<double> by_ppm(const Stencil& q) { return ppm(q[0], q[1], q[2], q[3], q[4]); }
FaceValues<double> by_wenoz(const Stencil& q) { return wenoz(q[0], q[1], q[2], q[3], q[4]); }
FaceValues<double> by_mp5(const Stencil& q) { return mp5(q[0], q[1], q[2], q[3], q[4]); }

/// From exact cell averages of sin x around `centre`.
double face_error(Method method, double centre, double width) {
  Stencil q{};
  for (int n = 0; n < 5; ++n) {
    q.at(n) = std::sin(centre + (n - 2) * width) * std::sin(width / 2) / (width / 2);
  }
  const FaceValues<double> faces = method(q);
  return std::abs(faces.lower - std::sin(centre - width / 2)) +
         std::abs(faces.upper - std::sin(centre + width / 2));
}

double order(Method method, double centre) {
  return std::log2(face_error(method, centre, 0.04) / face_error(method, centre, 0.02));
}

/// The upper face as Borges et al. write it.
double textbook_wenoz(const Stencil& q) {
  const auto square = [](double x) { return x * x; };
  const std::array beta{
      13.0 / 12 * square(q[0] - 2 * q[1] + q[2]) + square(q[0] - 4 * q[1] + 3 * q[2]) / 4,
      13.0 / 12 * square(q[1] - 2 * q[2] + q[3]) + square(q[1] - q[3]) / 4,
      13.0 / 12 * square(q[2] - 2 * q[3] + q[4]) + square(3 * q[2] - 4 * q[3] + q[4]) / 4};
  const std::array value{2 * q[0] - 7 * q[1] + 11 * q[2], -q[1] + 5 * q[2] + 2 * q[3],
                         2 * q[2] + 5 * q[3] - q[4]};
  const std::array ideal{0.1, 0.6, 0.3};
  double sum = 0;
  double weights = 0;
  for (std::size_t n = 0; n < 3; ++n) {
    const double weight = ideal.at(n) * (1 + square((beta[0] - beta[2]) / beta.at(n)));
    sum += weight * value.at(n) / 6;
    weights += weight;
  }
  return sum / weights;
}

}  // namespace

TEST_CASE("each reconstruction has its design order") {
  CHECK(order(by_plm, 0.7) > 1.95);
  CHECK(order(by_ppm, 0.7) > 3.9);
  CHECK(order(by_ppm, M_PI / 2) > 3.9);
  CHECK(order(by_wenoz, 0.7) > 4.9);
  CHECK(order(by_wenoz, M_PI / 2) > 4.9);
  CHECK(order(by_mp5, 0.7) > 4.9);
  CHECK(order(by_mp5, M_PI / 2) > 4.9);
}

TEST_CASE("WENO-Z equals the published formula in any units") {
  Random random(7);
  for (int trial = 0; trial < 2000; ++trial) {
    const double unit = std::pow(10.0, random.whole(-40, 40));
    Stencil q{};
    for (double& value : q) {
      value = unit * random.real(-1, 1);
    }
    REQUIRE(std::abs(by_wenoz(q).upper - textbook_wenoz(q)) < 1e-13 * unit);
    REQUIRE(std::abs(by_wenoz(q).lower - textbook_wenoz({q[4], q[3], q[2], q[1], q[0]})) <
            1e-13 * unit);
  }
}

TEST_CASE("no reconstruction overshoots at a step or changes a constant") {
  for (const Method method : {by_plm, by_ppm, by_wenoz, by_mp5}) {
    for (const Stencil& q : {Stencil{1, 1, 1, 1, 1},
                             {0, 0, 0, 0, 0},
                             {1, 1, 1, 1, 9},
                             {1, 1, 1, 9, 9},
                             {1, 1, 9, 9, 9}}) {
      CHECK(std::abs(method(q).lower - q[2]) + std::abs(method(q).upper - q[2]) < 1e-14);
    }
  }
}

TEST_CASE("a nudge to a stencil with ties does not make a face jump") {
  for (const Method method : {by_plm, by_ppm, by_mp5}) {
    double largest = 0;
    for (int code = 0; code < 7 * 7 * 7 * 7 * 7; ++code) {
      Stencil q{};
      for (int n = 0, rest = code; n < 5; ++n, rest /= 7) {
        q.at(n) = (rest % 7) * (rest % 7);
      }
      for (int n = 0; n < 10; ++n) {
        Stencil nudged = q;
        nudged.at(n / 2) += n % 2 == 0 ? 1e-9 : -1e-9;
        largest = std::max(largest, std::abs(method(nudged).upper - method(q).upper));
      }
    }
    CHECK(largest < 1e-7);
  }
}

}  // namespace test
