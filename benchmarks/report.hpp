#pragma once

#include <string>
#include <variant>
#include <vector>

namespace bench {

double median(std::vector<double> samples);

/// Named results, in order.
class Report {
 public:
  void add(const std::string& name, double value);
  void add(const std::string& name, const std::string& text);
  void add(const std::string& name, const Report& part);
  /// Adds the median of `samples` as `name`, and `spread`: their range over their median.
  void add_samples(const std::string& name, const std::vector<double>& samples);
  void append(const Report& other);

  double number(const std::string& name) const;

  std::string json() const;
  std::string table(int indent = 0) const;

 private:
  struct Entry;
  std::vector<Entry> entries_;
};

struct Report::Entry {
  std::string name;
  std::variant<double, std::string, Report> value;
};

}  // namespace bench
