#include <cmath>

#include "coupled/coupled.hpp"

namespace lodestone::aero {

void Expression::depend_on(const Section& keys, const std::string& name) {
  if (count_ == most_arguments || name.size() >= names_[0].size()) {
    keys.reject("model", "a model takes at most 4 quantities, with names under 64 characters");
  }
  std::ranges::transform(name, names_.at(count_++).begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
}

namespace detail {
namespace {

class Constant final : public Expression {
 public:
  explicit Constant(const Section& keys) : value_(keys.require<double>("value")) {}

  KOKKOS_FUNCTION Evaluation evaluate(const Arguments& /*arguments*/) const override {
    return {value_, {}};
  }

 private:
  double value_;
};

class Polynomial final : public Expression {
 public:
  explicit Polynomial(const Section& keys) {
    depend_on(keys, keys.require<std::string>("of"));
    const auto given = keys.require<std::vector<double>>("coefficients");
    if (given.empty() || given.size() > coefficients_.size()) {
      keys.reject("coefficients", "give from 1 to 8 numbers, the constant first");
    }
    std::ranges::copy(given, coefficients_.rbegin());
  }

  KOKKOS_FUNCTION Evaluation evaluate(const Arguments& x) const override {
    Evaluation out{};
    for (const double coefficient : coefficients_) {
      out.slopes[0] = out.slopes[0] * x[0] + out.value;
      out.value = out.value * x[0] + coefficient;
    }
    return out;
  }

 private:
  std::array<double, 8> coefficients_{};  ///< of the highest power first
};

class PowerLaw final : public Expression {
 public:
  explicit PowerLaw(const Section& keys)
      : factor_(keys.require<double>("factor")),
        reference_(keys.get("reference", 1.0, positive)),
        exponent_(keys.require<double>("exponent")) {
    depend_on(keys, keys.require<std::string>("of"));
  }

  KOKKOS_FUNCTION Evaluation evaluate(const Arguments& x) const override {
    const double ratio = x[0] / reference_;
    return {factor_ * std::pow(ratio, exponent_),
            {factor_ * exponent_ / reference_ * std::pow(ratio, exponent_ - 1)}};
  }

 private:
  double factor_;
  double reference_;
  double exponent_;
};

class Arrhenius final : public Expression {
 public:
  explicit Arrhenius(const Section& keys)
      : factor_(keys.require<double>("factor")),
        activation_(keys.require<double>("activation_temperature")) {
    depend_on(keys, keys.get<std::string>("of", "temperature"));
  }

  KOKKOS_FUNCTION Evaluation evaluate(const Arguments& x) const override {
    const double value = factor_ * std::exp(-activation_ / x[0]);
    return {value, {value * activation_ / (x[0] * x[0])}};
  }

 private:
  double factor_;
  double activation_;
};

class Product final : public Expression {
 public:
  explicit Product(const Section& keys) : factor_(keys.get("factor", 1.0)) {
    for (const std::string& name : keys.require<std::vector<std::string>>("of")) {
      depend_on(keys, name);
    }
  }

  KOKKOS_FUNCTION Evaluation evaluate(const Arguments& x) const override {
    Evaluation out{factor_, {}};
    for (int n = 0; n < argument_count(); ++n) {
      for (int earlier = 0; earlier < n; ++earlier) {
        out.slopes[earlier] *= x[n];
      }
      out.slopes[n] = out.value;
      out.value *= x[n];
    }
    return out;
  }

 private:
  double factor_;
};

class Sum final : public Expression {
 public:
  explicit Sum(const Section& keys) {
    const auto names = keys.require<std::vector<std::string>>("of");
    for (const std::string& name : names) {
      depend_on(keys, name);
    }
    const auto weights = keys.get("weights", std::vector<double>(names.size(), 1));
    if (weights.size() != names.size()) {
      keys.reject("weights", "give one weight for each quantity");
    }
    std::ranges::copy(weights, weights_.begin());
  }

  KOKKOS_FUNCTION Evaluation evaluate(const Arguments& x) const override {
    Evaluation out{0, weights_};
    for (int n = 0; n < argument_count(); ++n) {
      out.value += weights_[n] * x[n];
    }
    return out;
  }

 private:
  Arguments weights_{};
};

}  // namespace

void add_expressions(Registry<DevicePtr<Expression>>& registry) {
  registry.add<Constant>("constant");
  registry.add<Polynomial>("polynomial");
  registry.add<PowerLaw>("power_law");
  registry.add<Arrhenius>("arrhenius");
  registry.add<Product>("product");
  registry.add<Sum>("sum");
}

}  // namespace detail
}  // namespace lodestone::aero
