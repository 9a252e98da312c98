#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lodestone::seismic::detail {

/// OpenSWPC's `key = value` file. It remembers which keys have been asked for, and every failure
/// is an InputError that names the line.
class ParameterFile {
 public:
  explicit ParameterFile(const std::filesystem::path& path);

  bool has(const std::string& key) const;
  /// With each ${NAME} replaced from the environment.
  std::string text(const std::string& key, const std::string& fallback);
  double real(const std::string& key, double fallback);
  int whole(const std::string& key, int fallback);
  bool logical(const std::string& key, bool fallback);

  /// "file:line (key)".
  std::string origin(const std::string& key) const;
  [[noreturn]] void reject(const std::string& key, const std::string& remedy) const;

  /// What was read otherwise than OpenSWPC would, or may not be what the writer meant.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// The keys that nothing has asked for, in the order of the file.
  std::vector<std::string> unused() const;

 private:
  struct Entry {
    std::string spelling;
    std::string value;
    std::size_t line;
    bool used = false;
  };

  void add(const std::string& line, std::size_t number);
  /// The first item of the key's value; none, unless the file is strict, if the key is missing.
  std::optional<std::string> item(const std::string& key);

  std::string name_;
  std::map<std::string, Entry> entries_;  ///< by key in lower case
  std::vector<std::string> warnings_;
  bool strict_ = false;
};

}  // namespace lodestone::seismic::detail
