#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "lodestone/input.hpp"
#include "lodestone/mesh.hpp"

namespace lodestone::solar::detail {

/// The quantities that maps may give. The first eight are numbered like the state.
namespace mapped {
enum : std::uint8_t {
  density = 0,
  velocity = 1,
  temperature = 4,
  field = 5,
  electric_field = 8,
  count = 10
};
}

inline constexpr std::array<const char*, mapped::count> map_names{
    "density",     "velocity_x",  "velocity_y",  "velocity_z",       "temperature",
    "mag_field_x", "mag_field_y", "mag_field_z", "electric_field_x", "electric_field_y"};

constexpr bool must_be_positive(int map) {
  return map == mapped::density || map == mapped::temperature;
}

using MapFlags = std::array<bool, mapped::count>;

/// A time series of maps in an HDF5 file, on a grid of its own.
class MapFile {
 public:
  /// Reads the key `path`, and checks every map in the file.
  MapFile(const Section& keys, const Mesh& mesh);

  const std::vector<double>& times() const { return times_; }
  const MapFlags& given() const { return given_; }
  /// Whether the file gives this map, and as zeros at all times.
  bool is_zero(int map) const { return zero_.at(map); }
  /// At each of the times, a bound on the speed in the maps.
  const std::vector<double>& speeds() const { return speeds_; }

  /// The means of one map over `columns` of the mesh, x fastest. They may reach beyond its periodic
  /// sides. Where the map does not reach, a density or temperature is NaN and anything else is 0.
  std::vector<double> read(int map, int frame, const Range& columns) const;

  /// The share of a cell's value that one pixel gives, along one axis.
  struct Weight {
    int pixel;
    double share;
  };
  /// For each cell of the mesh along that axis.
  using Resampling = std::vector<std::vector<Weight>>;

 private:
  void survey(int map);
  std::vector<double> read_frame(int map, int frame) const;

  std::filesystem::path path_;
  std::vector<double> times_;
  std::vector<double> speeds_;
  MapFlags given_{};
  MapFlags zero_{};
  std::array<double, mapped::count> factors_{};  ///< to the program's units
  Index shape_;
  std::array<Resampling, 2> resampling_;
};

}  // namespace lodestone::solar::detail
