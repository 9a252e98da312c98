#include <fmt/format.h>

#include <charconv>

#include "lodestone/binary_file.hpp"
#include "start/problems.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {
namespace {

namespace fs = std::filesystem;

/// The number of the last Header.NNNNNN in a folder.
std::optional<int> last_header(const fs::path& folder) {
  std::optional<int> last;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string digits = entry.path().extension().string();
    if (int number = 0;
        entry.path().stem() == "Header" && digits.size() > 1 &&
        std::from_chars(&digits[1], &digits[digits.size()], number).ec == std::errc()) {
      last = std::max(last.value_or(number), number);
    }
  }
  return last;
}

/// A file's axis 0 is stored fastest, and the components of its vectors follow its axes. Its
/// vertical axis becomes z here, and the other two become x and y in their order.
class MuramSnapshot final : public Problem {
 public:
  explicit MuramSnapshot(const Section& keys)
      : keys_(keys), folder_(keys.require<std::filesystem::path>("path")) {
    const std::optional<int> chosen = keys.find<int>("step", at_least(0));
    step_ = chosen ? *chosen : last_header(folder_).value_or(0);
    const Vec3 spacing = read_header();
    for (int variable = 0; variable <= state::heat_flux; ++variable) {
      keys.depends_on("path", variable_path(variable));
    }
    const std::optional<int> given = keys.find<int>("vertical_axis", between(0, 2));
    const int vertical = given ? *given : find_vertical();
    file_axis_ = {vertical == 0 ? 1 : 0, vertical == 2 ? 1 : 2, vertical};
    for (int axis = 0; axis < 3; ++axis) {
      cells_[axis] = file_cells_[file_axis_[axis]];
      spacing_[axis] = spacing[file_axis_[axis]];
    }
    keys.input().add_defaults(
        fmt::format("mesh = {{ cells = [{}, {}, {}], lower = [0, 0, 0], upper = [{:.17e}, {:.17e}, "
                    "{:.17e}] }}\n"
                    "time.end = 60\ncorona.enabled = {}",
                    cells_.x, cells_.y, cells_.z, cells_.x * spacing_.x, cells_.y * spacing_.y,
                    cells_.z * spacing_.z, fs::exists(variable_path(state::heat_flux))));
  }

  void validate(const Mesh& mesh) const override {
    const Section keys = keys_.input().section("mesh");
    if (mesh.cells != cells_) {
      keys.reject("cells", fmt::format("the snapshot has [{}, {}, {}]; leave the key out", cells_.x,
                                       cells_.y, cells_.z));
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(mesh.spacing(axis) / spacing_[axis] - 1) > 1e-6) {
        keys.reject("upper", "the cells differ in size from the snapshot's; leave the key out");
      }
    }
    for (int variable = 0; variable < mhd_count; ++variable) {
      open(variable);
    }
  }

  void initialize(const Start& start) const override {
    const auto [x, y, z] = file_axis_;
    const std::array variables{0, 1 + x, 1 + y, 1 + z, 4, 5 + x, 5 + y, 5 + z, 8};
    const bool with_heat_flux = start.domain->saved().at(state::heat_flux).name == heat_flux_name &&
                                fs::exists(variable_path(state::heat_flux));
    for (int field = 0; field < mhd_count + (with_heat_flux ? 1 : 0); ++field) {
      const double unit = field >= Start::field && field < mhd_count ? gauss_per_unit : 1;
      upload(read(variables.at(field), unit, start.domain->block()), start.values, field);
    }
  }

 private:
  fs::path numbered(const std::string& name) const {
    return folder_ / fmt::format("{}.{:06}", name, step_);
  }
  fs::path variable_path(int variable) const {
    return numbered(fmt::format("result_prim_{}", variable));
  }

  BinaryFile open(int variable) const {
    BinaryFile file(variable_path(variable), keys_, "path", "the folder of a whole MURaM snapshot");
    file.expect_bytes(sizeof(float) * static_cast<double>(file_cells_.x) * file_cells_.y *
                      file_cells_.z);
    return file;
  }

  /// Sets the sizes of the file's axes, and returns their spacings.
  Vec3 read_header() {
    Vec3 spacing;
    std::ifstream header(numbered("Header"));
    header >> file_cells_.x >> file_cells_.y >> file_cells_.z >> spacing.x >> spacing.y >>
        spacing.z;
    if (!header || std::min({file_cells_.x, file_cells_.y, file_cells_.z}) < 1 ||
        std::min({spacing.x, spacing.y, spacing.z}) <= 0) {
      keys_.reject(
          "path",
          numbered("Header").string() +
              " must give three sizes and three spacings; name the folder of a MURaM snapshot");
    }
    return spacing;
  }

  /// `count` values along axis 0, from the file's cell `first`.
  std::vector<double> read_row(BinaryFile& file, Index first, int count) const {
    const std::int64_t row = std::int64_t{first.z} * file_cells_.y + first.y;
    file.seek((row * file_cells_.x + first.x) * std::int64_t{sizeof(float)});
    return file.read<float>(count);
  }

  /// The scale heights by which the density falls along an axis of the file, from a few lines.
  double scale_heights(BinaryFile& density, int axis) const {
    constexpr int samples = 8;  // along each of the other axes
    const int across = (axis + 1) % 3;
    const int other = (axis + 2) % 3;
    double sum = 0;
    for (std::int64_t line = 0; line < std::int64_t{samples} * samples; ++line) {
      const Index first =
          along(across, static_cast<int>(line % samples * file_cells_[across] / samples)) +
          along(other, static_cast<int>(line / samples * file_cells_[other] / samples));
      const Index last = first + along(axis, file_cells_[axis] - 1);
      sum += std::log(read_row(density, first, 1)[0] / read_row(density, last, 1)[0]);
    }
    return sum / (samples * samples);
  }

  /// The header does not say which axis is vertical. The ends of a periodic axis are neighbours, so
  /// it is the one whose ends differ in density. Without one, it is MURaM's own axis 0.
  int find_vertical() const {
    constexpr double least_scale_heights = 0.5;
    BinaryFile density = open(0);
    const std::array falls{scale_heights(density, 0), scale_heights(density, 1),
                           scale_heights(density, 2)};
    const auto* steepest =
        std::ranges::max_element(falls, {}, [](double x) { return std::abs(x); });
    const auto axis = static_cast<int>(steepest - falls.begin());
    if (*steepest < -least_scale_heights) {
      keys_.reject("path", fmt::format("the density rises along axis {0}, so the snapshot seems "
                                       "upside down; reverse that axis, or set "
                                       "problem.vertical_axis = {0} if it does point up",
                                       axis));
    }
    return *steepest > least_scale_heights ? axis : 0;
  }

  /// Laid out like a field of the block.
  std::vector<double> read(int variable, double unit, const Block& block) const {
    BinaryFile file = open(variable);
    std::vector<double> values(static_cast<std::size_t>(block.allocated().size()));
    const Fields layout(values.data(), 1, block.allocated());
    Index first;
    Index count;
    for (int axis = 0; axis < 3; ++axis) {
      first[file_axis_[axis]] = block.offset[axis];
      count[file_axis_[axis]] = block.cells[axis];
    }
    for (Index at{}; at.z < count.z; ++at.z) {
      for (at.y = 0; at.y < count.y; ++at.y) {
        at.x = 0;
        for (const double value : read_row(file, first + at, count.x)) {
          layout(0, {at[file_axis_.x], at[file_axis_.y], at[file_axis_.z]}) = unit * value;
          ++at.x;
        }
      }
    }
    return values;
  }

  Section keys_;
  fs::path folder_;
  int step_ = 0;
  Index file_cells_;  ///< along the file's axes 0, 1 and 2
  Index file_axis_;   ///< that becomes x, y and z
  Index cells_;
  Vec3 spacing_;
};

}  // namespace

void add_muram_snapshot(Problems& problems) { problems.add<MuramSnapshot>("muram_snapshot"); }

}  // namespace lodestone::solar::detail
