#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "lodestone/box_list.hpp"
#include "lodestone/formula_program.hpp"
#include "support/catch.hpp"

using namespace lodestone;

namespace test {
namespace {

Input input_with(const std::string& formula, const std::string& constants = "") {
  return Input::from_text("[case]\nvalue = '''" + formula + "'''\n[constants]\n" + constants,
                          "case.toml");
}

double number_of(const std::string& formula, const std::string& constants = "") {
  return input_with(formula, constants).section("case").require<double>("value");
}

Formula formula_in(const Input& input) {
  return require_formula(input.section("case"), "value", Vocabulary(Mesh{.cells = {8, 8, 8}}));
}

std::string mistake_in(const std::string& formula, const std::string& constants = "") {
  return message_of([&] { formula_in(input_with(formula, constants)); });
}

/// Of each formula at one place, for a single number and then for the last lane of a Pack.
std::vector<double> results_at(const std::vector<Formula>& formulas, Vec3 place, double time) {
  const FormulaProgram program(Input(), formulas);
  const int count = static_cast<int>(formulas.size());
  const Kokkos::View<double*> results("results", 2 * formulas.size());
  Kokkos::parallel_for(
      "evaluate", flat_policy(1), KOKKOS_LAMBDA(std::int64_t /*only*/) {
        const auto variable = [&](int n) { return position_or_time(n, place, time); };
        const FormulaValues<> one(program, variable);
        const FormulaPacks pack(program,
                                [&](int n) { return simd::splat<simd::Pack>(variable(n)); });
        for (int n = 0; n < count; ++n) {
          results(n) = one[n];
          results(count + n) = simd::lane(pack[n], simd::width - 1);
        }
      });
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), results);
  return {host.data(), host.data() + host.size()};
}

/// A text, and its value at `sample_place` as C++ works it out.
struct Sample {
  std::string text;
  double value;
};

constexpr Vec3 sample_place{0.3, -1.7, 2.2};
constexpr double sample_time = 0.6;

/// Makes random formulas that stay bounded and smooth enough to compare, and that repeat parts.
class Sampler {
 public:
  explicit Sampler(std::uint64_t seed) : random_(seed) {}

  Sample make(int depth) {
    if (depth == 0) {
      return leaf();
    }
    if (!earlier_.empty() && random_.whole(0, 4) == 0) {
      return earlier_.at(random_.whole(0, static_cast<int>(earlier_.size()) - 1));
    }
    const Sample a = make(depth - 1);
    const Sample b = make(random_.whole(0, depth - 1));
    const Sample result = random_.whole(0, 1) == 0 ? combine(a, b, depth) : combine(b, a, depth);
    if (result.text.size() < 100) {
      earlier_.push_back(result);
    }
    return result;
  }

 private:
  Sample leaf() {
    const double number = random_.whole(1, 40) / 8.0;
    const std::array<Sample, 5> leaves{{{"x", sample_place.x},
                                        {"Y", sample_place.y},
                                        {"z", sample_place.z},
                                        {"t", sample_time},
                                        {fmt::format("{}", number), number}}};
    return leaves.at(random_.whole(0, 4));
  }

  Sample combine(const Sample& a, const Sample& b, int depth) {
    const auto of = [&](std::string_view form, double value) {
      return Sample{fmt::format(fmt::runtime(form), a.text, b.text), value};
    };
    const double p = a.value;
    const double q = b.value;
    switch (random_.whole(0, 9)) {
      case 0:
        return of("({} + {})", p + q);
      case 1:
        return of("({}-{})", p - q);
      case 2:
        return of("sin({})*cos({})", std::sin(p) * std::cos(q));
      case 3:
        return of("({}/(2 + tanh({})))", p / (2 + std::tanh(q)));
      case 4:
        return of("min({}, {})", std::min(p, q));
      case 5:
        return of("max(-{}, {})", std::max(-p, q));
      case 6:
        return of("(2 + sin({}))^erf({})", std::pow(2 + std::sin(p), std::erf(q)));
      case 7:
        return of("atan2({}, 1 + abs({}))", std::atan2(p, 1 + std::abs(q)));
      case 8:
        return of("log(1 + exp(-({})^2) + hypot({}, 1))",
                  std::log(1 + std::exp(-p * p) + std::hypot(q, 1)));
      default: {
        const Sample c = make(random_.whole(0, depth - 1));
        return {fmt::format("where({} > 0.4321, {}, {})", c.text, a.text, b.text),
                c.value > 0.4321 ? p : q};
      }
    }
  }

  Random random_;
  std::vector<Sample> earlier_;
};

}  // namespace

TEST_CASE("formulas follow the rules of arithmetic") {
  const std::vector<std::pair<std::string, double>> cases{
      {"1 + 2*3", 7},
      {"7 - 2 - 1", 4},
      {"12/4/3", 1},
      {"1/2", 0.5},
      {"-2^2", -4},
      {"2^3^2", 512},
      {"2**-1", 0.5},
      {"- -3", 3},
      {".5E1", 5},
      {"1 < 2 < 3", 1},
      {"3 > 2 > 2", 0},
      {"2 <= 2 == 2", 1},
      {"1 != 1 or 2 >= 2", 1},
      {"not 1 > 2 and 0", 0},
      {"1 || 0 && 0", 1},
      {"!0", 1},
      {"mod(-1, 3)", 2},
      {"clamp(5, 0, 2)", 2},
      {"max(1, 4, 2) + min(3, -1)", 3},
      {"hypot(2, 3, 6)", 7},
      {"pow(2, 10)", 1024},
      {"where(0, 1/0, 2)", 2},
      {"floor(-1.5) + 10*ceil(1.2) + 100*round(2.5) + 1000*sign(-3)", -682},
      {"log10(1000)", 3},
      {"Cos(PI)\r\n\t+ 3", 2},
      {"4*atan(1)", std::numbers::pi},
      {"2*asin(1)", std::numbers::pi},
      {"acos(-1)", std::numbers::pi},
      {"tan(pi/4) + cosh(1)^2 - sinh(1)^2", 2}};
  for (const auto& [text, value] : cases) {
    INFO(text);
    CHECK(std::abs(number_of(text) - value) < 2e-15);
  }
}

TEST_CASE("powers of a variable are those of the standard library") {
  for (const double power : {-3.0, -1.5, -0.5, 0.0, 0.3, 0.5, 1.0, 2.0, 2.5, 7.0, 16.0, 17.0}) {
    for (const double result :
         results_at({formula_in(input_with(fmt::format("z^{}", power)))}, sample_place, 0)) {
      CHECK(std::abs(result / std::pow(sample_place.z, power) - 1) < 2e-15);
    }
  }
}

TEST_CASE("functions hold at the ends of their ranges, and keep a NaN") {
  const auto value = [](const std::string& text) {
    return results_at({formula_in(input_with(text))}, sample_place, 0).back();
  };
  CHECK(value("exp(1000*y)") == 0);
  CHECK(value("exp(1000*z)") == HUGE_VAL);
  CHECK(value("log(t)") == -HUGE_VAL);
  CHECK(value("sqrt(t)") == 0);
  for (const char* text : {"log(y)", "sqrt(y)", "min(sqrt(y), 1)", "min(1, sqrt(y))",
                           "max(sqrt(y), 1)", "max(1, sqrt(y))"}) {
    CHECK(std::isnan(value(text)));
  }
}

TEST_CASE("constants may use each other in any order, and stand for parts of formulas") {
  CHECK(number_of("a^2", "a = 'b - 3'\nB = 1") == 4);
  const Input input = input_with("inside*a^2 + noise()", "inside = 'x < 1 - a'\na = -2");
  const Formula formula = formula_in(input);
  const Input resumed = Input::from_text(input.settings());
  CHECK(results_at({formula}, sample_place, 0) ==
        results_at({formula_in(resumed)}, sample_place, 0));
  CHECK(std::abs(results_at({formula}, sample_place, 0).front() - 4) < 1);
}

TEST_CASE("a mistake names its file, line, place and remedy") {
  CHECK(mistake_in("2*raduis", "radius = 1") ==
        "case.toml:2: case.value = \"2*raduis\": at character 3: unknown name 'raduis'; did you "
        "mean radius?\n"
        "  | 2*raduis\n  |   ^");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "character 1: expected a number"},
      {"1 +", "character 4: expected a number"},
      {"2x", "write * for a product"},
      {"x(1 + y)", "write * for a product"},
      {"1,5", "decimals with a point"},
      {"sin(x", "character 4: this ( is never"},
      {"x)", "closes nothing"},
      {"sqr(x)", "did you mean sqrt?"},
      {"ln(x)", "did you mean log?"},
      {"sin", "is a function"},
      {"where(x, 1)", "takes 3 arguments, and has 2"},
      {"max(x)", "2 or more"},
      {"x = 1", "compare with =="},
      {"2*π", "in ASCII"},
      {"1e999", "of a size"},
      {"1/0", "comes to inf"},
      {"T^2", "letter case is ignored"}};
  for (const auto& [text, advice] : cases) {
    CHECK(mentions(mistake_in(text), advice));
  }
  CHECK(mentions(mistake_in("a", "a = 'b'\nb = '1 + a'"), "case.toml:5: constants.b"));
  CHECK(mentions(mistake_in("a", "a = 'b'\nb = '1 + a'"), "defined by itself"));
  CHECK(mentions(mistake_in("t", "T = 300"), "rename the constant"));
  CHECK(mentions(message_of([] { number_of("2*x"); }), "unknown name 'x'"));
}

TEST_CASE("length and nesting hold up to their limits, and are refused beyond") {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "x" + std::string(depth, ')');
  };
  CHECK(mistake_in(nested(64)).empty());
  CHECK(mentions(mistake_in(nested(65)), "at most 64 deep"));
  CHECK(mentions(mistake_in(std::string(9000, '-') + "x"), "at most 64 deep"));
  std::string sum = "x";
  while (sum.size() < 9999) {
    sum += "+t";
  }
  CHECK(results_at({formula_in(input_with(sum))}, {1, 0, 0}, 2).front() == 9999);
  CHECK(mentions(mistake_in(sum + "+t"), "at most 10000 characters"));
  std::string doubling = "c0 = 'x'\n";
  for (int n = 1; n <= 60; ++n) {
    doubling += fmt::format("c{} = 'c{}+c{}'\n", n, n - 1, n - 1);
  }
  CHECK(mentions(mistake_in("c60", doubling), "at most 10000 characters"));
}

TEST_CASE("random formulas give what C++ gives, alone and compiled together") {
  for (int seed = 0; seed < 150; ++seed) {
    Sampler sampler(seed);
    std::vector<Sample> samples;
    std::vector<Formula> formulas;
    while (std::ssize(samples) <= seed % FormulaProgram::most_formulas) {
      if (const Sample made = sampler.make(1 + seed % 9); made.text.size() < 10000) {
        samples.push_back(made);
        formulas.push_back(formula_in(input_with(made.text)));
      }
    }
    const std::vector<double> results = results_at(formulas, sample_place, sample_time);
    for (std::size_t n = 0; n < results.size(); ++n) {
      INFO(samples[n % samples.size()].text);
      REQUIRE(std::abs(results[n] - samples[n % samples.size()].value) < 1e-12);
    }
  }
}

TEST_CASE("damaged formulas are read or refused, and their settings mean the same") {
  Random random(5);
  const std::string letters = "()+-*/^,.<>=!&|e1xa_ \xc3\xa9";
  int accepted = 0;
  for (int seed = 0; seed < 2000; ++seed) {
    std::string text = "a*" + Sampler(seed).make(3).text;
    for (int edits = random.whole(1, 3); edits > 0 && !text.empty(); --edits) {
      text.replace(random.whole(0, static_cast<int>(text.size()) - 1), random.whole(0, 2),
                   random.whole(0, 1),
                   letters.at(random.whole(0, static_cast<int>(letters.size()) - 1)));
    }
    const std::string mistake = message_of([&] {
      const Input input = input_with(text, "a = -1.5");
      const std::vector<Formula> both{formula_in(input),
                                      formula_in(Input::from_text(input.settings()))};
      const std::vector<double> results = results_at(both, sample_place, sample_time);
      REQUIRE((results[0] == results[1] || std::isnan(results[0] + results[1])));
      ++accepted;
    });
    REQUIRE((mistake.empty() || mistake.starts_with("case.toml:2: ")));
  }
  CHECK(accepted > 100);
}

}  // namespace test
