#include "driving/map_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lodestone/read_dataset.hpp"
#include "lodestone/text_table.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {
namespace {

/// A row of pixels, measured in the mesh's cells from its lower side.
struct Pixels {
  int count;
  double lower;
  double width;
};

/// The share of a pixel's content that lies below `x`, which is in its widths from its centre. A
/// pixel wider than a cell is spread as linear interpolation would, so that it leaves no steps.
double content_below(double x, bool interpolates) {
  if (!interpolates) {
    return std::clamp(x + 0.5, 0.0, 1.0);
  }
  const double within = std::clamp(x, -1.0, 1.0);
  return 0.5 + within - 0.5 * within * std::abs(within);
}

/// It conserves the map's integral.
MapFile::Resampling resampling_of(const Pixels& pixels, int cells) {
  MapFile::Resampling weights(static_cast<std::size_t>(cells));
  const bool interpolates = pixels.width > 1.01;
  for (int pixel = 0; pixel < pixels.count; ++pixel) {
    const double centre = pixels.lower + (pixel + 0.5) * pixels.width;
    const auto below = [&](int face) {
      return content_below((face - centre) / pixels.width, interpolates);
    };
    for (auto cell = static_cast<int>(std::floor(centre - pixels.width)); below(cell) < 1; ++cell) {
      if (const double share = pixels.width * (below(cell + 1) - below(cell)); share > 0) {
        weights.at(wrapped(cell, cells)).push_back({pixel, share});
      }
    }
  }
  return weights;
}

/// Maps as wide as the box fill it, wherever they say that they lie. Narrower ones keep their
/// place.
Pixels place_pixels(const Section& keys, const std::vector<double>& centres, const Mesh& mesh,
                    int axis) {
  const char name = "xyz"[axis];
  const int cells = mesh.cells[axis];
  const auto count = static_cast<int>(centres.size());
  const Pixels filling{count, 0, static_cast<double>(cells) / count};
  if (count == 1) {
    return filling;
  }
  const double step = count > 1 ? (centres.back() - centres.front()) / (count - 1) : 0;
  const auto uneven = [&](double a, double b) { return !(std::abs((b - a) / step - 1) < 1e-2); };
  if (!(step > 0) || std::ranges::adjacent_find(centres, uneven) != centres.end()) {
    keys.reject("path", fmt::format("its '{}' must rise evenly; flip or resample the maps", name));
  }
  const Pixels own{count, (centres.front() - 0.5 * step - mesh.lower[axis]) / mesh.spacing(axis),
                   step / mesh.spacing(axis)};
  const double span = count * own.width;
  if (std::abs(span / cells - 1) < (count == cells ? 1e-2 : 0.5 / count)) {
    return filling;
  }
  if (own.lower < -0.5 || own.lower + span > cells + 0.5 || span < 1) {
    keys.reject(
        "path",
        fmt::format("its '{}' spans {:.6g} to {:.6g} cm, and the box {:.6g} to {:.6g}; give "
                    "it in cm, and set mesh.lower and mesh.upper so that the box holds it",
                    name, centres.front() - 0.5 * step, centres.back() + 0.5 * step,
                    mesh.lower[axis], mesh.upper[axis]));
  }
  return own;
}

/// What turns a dataset's values into the unit `wanted`, if its attribute `units` names another.
double factor_to(const std::filesystem::path& path, const std::string& name, const char* wanted) {
  const std::string given = describe_dataset(path, name).text("units");
  const std::map<std::string, double> magnetic{
      {"t", 1e4}, {"tesla", 1e4}, {"mt", 10}, {"kg", 1e3}, {"v/m", 1e-2}};
  const auto found = magnetic.find(to_lower_case(given));
  return name.find("_field_") != std::string::npos && found != magnetic.end()
             ? found->second
             : unit_factor(given, wanted);
}

std::vector<double> scaled(std::vector<double> values, double factor) {
  for (double& value : values) {
    value *= factor;
  }
  return values;
}

std::vector<double> read_list_in(const std::filesystem::path& path, const std::string& name,
                                 const char* unit) {
  return scaled(read_list(path, name), factor_to(path, name, unit));
}

/// Runs `read`, and blames its failure on the key `path`.
template <class Read>
auto reading_maps(const Section& keys, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    keys.reject("path", fmt::format("{}; the file needs 'time', maps shaped (time, y, x), and 'x' "
                                    "and 'y' unless they have the mesh's cells",
                                    error.what()));
  }
}

}  // namespace

MapFile::MapFile(const Section& keys, const Mesh& mesh)
    : path_(keys.require<std::filesystem::path>("path")),
      times_(reading_maps(keys, [&] { return read_list_in(path_, "time", "s"); })),
      speeds_(times_.size()),
      shape_{1, 1, static_cast<int>(times_.size())} {
  for (int axis = 0; axis < 2; ++axis) {
    const std::string name(1, "xyz"[axis]);
    const Pixels pixels =
        has_dataset(path_, name)
            ? place_pixels(keys,
                           reading_maps(keys, [&] { return read_list_in(path_, name, "cm"); }),
                           mesh, axis)
            : Pixels{mesh.cells[axis], 0, 1};
    shape_[axis] = pixels.count;
    resampling_.at(axis) = resampling_of(pixels, mesh.cells[axis]);
  }
  for (const std::string& name : list_datasets(path_)) {
    if (const auto* known = std::ranges::find(map_names, name); known != map_names.end()) {
      reading_maps(keys, [&] { survey(static_cast<int>(known - map_names.begin())); });
    } else if (name != "time" && name != "x" && name != "y") {
      keys.reject("path", fmt::format("unknown dataset '{:.100}'; rename or remove it: the file "
                                      "takes time, x, y, {}",
                                      name, fmt::join(map_names, ", ")));
    }
  }
  if (std::ranges::count(given_, true) == 0) {
    keys.reject("path", fmt::format("give the file one or more of the datasets {}",
                                    fmt::join(map_names, ", ")));
  }
}

std::vector<double> MapFile::read_frame(int map, int frame) const {
  const Range box = Range{{}, shape_}.with(2, frame, frame + 1);
  return scaled(read_box(path_, map_names.at(map), shape_, box), factors_.at(map));
}

/// Refuses values that no gas can have, and adds a velocity's largest values to the speeds.
void MapFile::survey(int map) {
  constexpr std::array<const char*, mapped::count> units{"g/cm3", "cm/s", "cm/s", "cm/s", "K",
                                                         "",      "",     "",     "",     ""};
  given_.at(map) = zero_.at(map) = true;
  factors_.at(map) = factor_to(path_, map_names.at(map), units.at(map));
  const auto allowed = [&](double x) {
    return std::isfinite(x) && (x > 0 || !must_be_positive(map));
  };
  for (int frame = 0; frame < shape_.z; ++frame) {
    const std::vector<double> values = read_frame(map, frame);
    if (!std::ranges::all_of(values, allowed)) {
      throw InputError(fmt::format("map {} of '{}' must be {} everywhere", frame, map_names.at(map),
                                   must_be_positive(map) ? "positive" : "finite"));
    }
    const auto [least, most] = std::ranges::minmax(values);
    zero_.at(map) = zero_.at(map) && least == 0 && most == 0;
    if (map >= mapped::velocity && map < mapped::temperature) {
      speeds_.at(frame) = std::hypot(speeds_.at(frame), std::max(-least, most));
    }
  }
}

std::vector<double> MapFile::read(int map, int frame, const Range& columns) const {
  const std::vector<double> pixels = read_frame(map, frame);
  const auto weights = [&](int axis, int cell) -> const std::vector<Weight>& {
    return resampling_.at(axis)[wrapped(cell, static_cast<int>(resampling_.at(axis).size()))];
  };
  std::vector<double> values;
  for (int y = columns.begin.y; y < columns.end.y; ++y) {
    for (int x = columns.begin.x; x < columns.end.x; ++x) {
      double sum = 0;
      double covered = 0;
      for (const Weight& row : weights(1, y)) {
        for (const Weight& column : weights(0, x)) {
          sum +=
              row.share * column.share * pixels[std::int64_t{row.pixel} * shape_.x + column.pixel];
          covered += row.share * column.share;
        }
      }
      values.push_back(must_be_positive(map) ? sum / covered : sum);
    }
  }
  return values;
}

}  // namespace lodestone::solar::detail
