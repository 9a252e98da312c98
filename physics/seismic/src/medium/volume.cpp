// Media read from three-dimensional arrays.

#include <cmath>
#include <fstream>

#include "lodestone/read_dataset.hpp"
#include "medium/models.hpp"
#include "medium/tiled_array.hpp"
#include "netcdf.hpp"

namespace lodestone::seismic::detail {
namespace {

constexpr int tile_x = 256;
constexpr int tile_y = 8;
constexpr std::int64_t most_cached_values = 1 << 24;

/// An HDF5 file, which netCDF-4 files are too, or a classic netCDF file.
class VolumeFile {
 public:
  explicit VolumeFile(std::filesystem::path path) : path_(std::move(path)) {
    std::string signature(3, '\0');
    std::ifstream(path_, std::ios::binary).read(signature.data(), 3);
    if (signature == "CDF") {
      classic_ = list_netcdf(path_);
    }
  }

  bool has(const std::string& name) const {
    return classic_ ? std::ranges::count(*classic_, name, &NetcdfVariable::name) > 0
                    : has_dataset(path_, name);
  }

  std::vector<double> axis(const std::string& name) const {
    require(name);
    std::vector<double> points;
    if (!classic_) {
      points = read_list(path_, name);
    } else if (const auto& shape = std::ranges::find(*classic_, name, &NetcdfVariable::name)->shape;
               shape.size() == 1) {
      points = read_netcdf(path_, name, {0}, shape);
    }
    const auto falls = [](double a, double b) { return !(a < b); };
    if (points.empty() || !std::isfinite(points.front() - points.back()) ||
        std::ranges::adjacent_find(points, falls) != points.end()) {
      throw InputError("'" + name + "' must be a list of rising numbers");
    }
    return points;
  }

  TiledArray array(const std::string& name, Index shape) const {
    require(name);
    TiledArray result = classic_ ? TiledArray::from_netcdf(path_, name)
                                 : TiledArray(shape, [path = path_, name, shape](const Range& box) {
                                     return read_box(path, name, shape, box);
                                   });
    if (!(result.shape() == shape)) {
      throw InputError("'" + name + "' must have the shape (z, y, x) of the coordinates");
    }
    result.column(0, 0);
    return result;
  }

 private:
  void require(const std::string& name) const {
    if (!has(name)) {
      throw InputError("it lacks '" + name +
                       "'; a volume has density, vp and vs over z, y and x, or over z, latitude "
                       "and longitude");
    }
  }

  std::filesystem::path path_;
  std::optional<std::vector<NetcdfVariable>> classic_;
};

/// The two points of an axis round a coordinate. Beyond its ends both are the last.
struct Bracket {
  Bracket(const std::vector<double>& points, double coordinate) {
    const auto after = std::ranges::upper_bound(points, coordinate) - points.begin();
    ends = {static_cast<int>(std::max<std::ptrdiff_t>(after - 1, 0)),
            static_cast<int>(std::min(after, std::ssize(points) - 1))};
    if (ends[0] != ends[1]) {
      share = (coordinate - points[ends[0]]) / (points[ends[1]] - points[ends[0]]);
    }
  }

  int nearer() const { return share < 0.5 ? 0 : 1; }
  double weight(int end) const { return end == 0 ? 1 - share : share; }

  std::array<int, 2> ends{};
  double share = 0;
};

constexpr std::array<double Material::*, 5> properties{&Material::density, &Material::vp,
                                                       &Material::vs, &Material::qp, &Material::qs};

class Volume final : public Medium {
 public:
  explicit Volume(const Section& keys)
      : linear_(keys.one_of("interpolation", {"nearest", "linear"}, "nearest") == "linear"),
        fallback_{0, 0, 0, keys.get("qp", 1e6, positive), keys.get("qs", 1e6, positive)} {
    const auto path = keys.require<std::string>("file");
    try {
      const VolumeFile file(path);
      geographic_ = !file.has("x") && file.has("longitude");
      axes_ = {file.axis(geographic_ ? "longitude" : "x"),
               file.axis(geographic_ ? "latitude" : "y"), file.axis("z")};
      const Index shape{static_cast<int>(axes_[0].size()), static_cast<int>(axes_[1].size()),
                        static_cast<int>(axes_[2].size())};
      for (int n = 0; const std::string name : {"density", "vp", "vs", "qp", "qs"}) {
        if (n < 3 || file.has(name)) {
          arrays_.emplace_back(properties.at(n), file.array(name, shape));
        }
        ++n;
      }
    } catch (const InputError& error) {
      keys.reject("file", error.what());
    }
  }

  void fill(const Grid& grid, Column& column) const override {
    Vec3 at{grid.centre(0, column.i), grid.centre(1, column.j), 0};
    if (geographic_) {
      const LonLat place = grid.map.place(at);
      const double middle = (axes_[0].front() + axes_[0].back()) / 2;
      at = {middle + std::remainder(place.longitude - middle, 360), place.latitude, 0};
    }
    const Bracket x(axes_[0], at.x);
    const Bracket y(axes_[1], at.y);
    Corners corners;
    for (int n = 0; n < 4; ++n) {
      if (linear_ || n == x.nearer() + 2 * y.nearer()) {
        corners.at(n) = read_column(x.ends.at(n % 2), y.ends.at(n / 2));
      }
    }
    // The sea and the air stay above the layer that the first point stands for.
    const std::vector<double>& depths = axes_[2];
    const double top = depths[0] - (depths.size() > 1 ? (depths[1] - depths[0]) / 2 : 0);
    for (int k = 0; k < grid.mesh.cells.z; ++k) {
      if (grid.depth(k) >= top) {
        const Material found = sample(corners, x, y, Bracket(depths, grid.depth(k)));
        column.cells[k] = found.vp == 0 && found.vs == 0 ? air : found;
      }
    }
  }

 private:
  using Corners = std::array<std::vector<Material>, 4>;

  std::vector<Material> read_column(int i, int j) const {
    std::vector<Material> cells(axes_[2].size(), fallback_);
    for (const auto& [property, array] : arrays_) {
      for (std::size_t k = 0; const float value : array.column(i, j)) {
        cells[k++].*property = value;
      }
    }
    return cells;
  }

  /// Solid, fluid and air are never blended: that would make slow rock where there is none.
  Material sample(const Corners& corners, const Bracket& x, const Bracket& y,
                  const Bracket& z) const {
    const Material& nearest = corners.at(x.nearer() + 2 * y.nearer())[z.ends.at(z.nearer())];
    Material sum{0, 0, 0, 0, 0};
    for (int n = 0; linear_ && n < 8; ++n) {
      const Material& corner = corners.at(n % 4)[z.ends.at(n / 4)];
      if ((corner.vs == 0) != (nearest.vs == 0) || (corner.vp == 0) != (nearest.vp == 0)) {
        return nearest;
      }
      for (const auto property : properties) {
        sum.*property += x.weight(n % 2) * y.weight(n / 2 % 2) * z.weight(n / 4) * corner.*property;
      }
    }
    return linear_ ? sum : nearest;
  }

  bool linear_;
  Material fallback_;
  bool geographic_ = false;
  std::array<std::vector<double>, 3> axes_;
  std::vector<std::pair<double Material::*, TiledArray>> arrays_;
};

}  // namespace

TiledArray TiledArray::from_netcdf(const std::filesystem::path& path, const std::string& name) {
  for (const NetcdfVariable& variable : list_netcdf(path)) {
    const std::vector<int> n(variable.shape.begin(), variable.shape.end());
    if (n.size() == 3 && std::ranges::min(n) > 0 && (name.empty() || variable.name == name)) {
      return {{n[2], n[1], n[0]}, [path, found = variable.name](const Range& box) {
                const auto slowest_first = [](Index t) {
                  const std::array list{t.z, t.y, t.x};
                  return std::vector<std::size_t>(list.begin(), list.end());
                };
                return read_netcdf(path, found, slowest_first(box.begin),
                                   slowest_first(box.extent()));
              }};
    }
  }
  throw InputError(path.string() + " has no variable " + (name.empty() ? "" : "'" + name + "' ") +
                   "over (z, y, x)");
}

std::span<const float> TiledArray::column(int i, int j) const {
  const Index first{i / tile_x * tile_x, j / tile_y * tile_y, 0};
  const Range box =
      Range{first, first + Index{tile_x, tile_y, shape_.z}}.intersection({{}, shape_});
  const auto depth = static_cast<std::size_t>(shape_.z);
  if (!tiles_.contains({first.x, first.y})) {
    const std::vector<double> values = reader_(box);
    if (tiles_.size() > 4 && std::ssize(tiles_) * box.size() > most_cached_values) {
      tiles_.clear();
    }
    std::vector<float>& tile = tiles_[{first.x, first.y}];
    tile.resize(values.size());
    const std::size_t columns = values.size() / depth;
    for (std::size_t n = 0; n < values.size(); ++n) {
      tile[n] = static_cast<float>(values[n % depth * columns + n / depth]);
    }
  }
  const int position = i - first.x + (j - first.y) * box.extent().x;
  return std::span(tiles_.at({first.x, first.y})).subspan(position * depth, depth);
}

double TiledArray::periodic(Index at) const {
  const auto wrapped = [&](int axis) {
    return (at[axis] % shape_[axis] + shape_[axis]) % shape_[axis];
  };
  return column(wrapped(0), wrapped(1))[wrapped(2)];
}

std::unique_ptr<Medium> make_volume(const Section& keys) { return std::make_unique<Volume>(keys); }

}  // namespace lodestone::seismic::detail
