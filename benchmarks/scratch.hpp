#pragma once

#include <unistd.h>

#include <filesystem>
#include <lodestone/core.hpp>

namespace bench {

/// A new folder in the current one, so that the user's choice of file system is measured.
class Scratch {
 public:
  Scratch() {
    std::string name = "lodestone-bench-XXXXXX";
    if (world_.rank() == 0 && mkdtemp(name.data()) == nullptr) {
      throw lodestone::RunError("cannot make a folder here; run the benchmark where it may write");
    }
    path_ = world_.broadcast(name);
  }
  ~Scratch() {
    if (std::error_code ignored; world_.rank() == 0) {
      std::filesystem::remove_all(path_, ignored);
    }
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  lodestone::Communicator world_{MPI_COMM_WORLD};
  std::filesystem::path path_;
};

}  // namespace bench
