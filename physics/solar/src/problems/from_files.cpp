#include <fmt/format.h>

#include <charconv>

#include "lodestone/detail/binary_file.hpp"
#include "problems/problems.hpp"
#include "work.hpp"

namespace lodestone::solar::detail {
namespace {

namespace fs = std::filesystem;

/// An HDF5 file with the names and units of a snapshot.
class FromFile final : public Problem {
 public:
  explicit FromFile(const Section& keys) : keys_(keys), path_(keys.require<std::string>("path")) {}

  void validate(const Mesh& mesh) const override {
    try {
      for (const char* name : names) {
        check_dataset(path_, name, mesh, Place::cell);
      }
    } catch (const InputError& error) {
      keys_.reject("path", error.what());
    }
  }

  void initialize(const Start& start) const override {
    for (int field = 0; field < mhd_count; ++field) {
      start.domain->load(path_, names.at(field), start.values, field);
    }
  }

 private:
  static constexpr std::array names{"density",         "velocity_x",  "velocity_y",  "velocity_z",
                                    "internal_energy", "mag_field_x", "mag_field_y", "mag_field_z"};
  Section keys_;
  fs::path path_;
};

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

/// MURaM's axes 0, 1 and 2 are z, x and y here. Its first axis is stored fastest.
class MuramSnapshot final : public Problem {
 public:
  explicit MuramSnapshot(const Section& keys)
      : keys_(keys), folder_(keys.require<std::string>("path")) {
    const std::optional<int> chosen = keys.find<int>("step", at_least(0));
    step_ = chosen ? *chosen : last_header(folder_).value_or(0);
    std::ifstream header(numbered("Header"));
    header >> cells_.z >> cells_.x >> cells_.y >> spacing_.z >> spacing_.x >> spacing_.y;
    if (!header || std::min({cells_.x, cells_.y, cells_.z}) < 1 ||
        std::min({spacing_.x, spacing_.y, spacing_.z}) <= 0) {
      keys.reject(
          "path",
          numbered("Header").string() +
              " must give three sizes and three spacings; name the folder of a MURaM snapshot");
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
    constexpr std::array variables{0, 2, 3, 1, 4, 6, 7, 5, 8};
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

  lodestone::detail::BinaryFile open(int variable) const {
    lodestone::detail::BinaryFile file(variable_path(variable), keys_, "path",
                                       "the folder of a whole MURaM snapshot");
    file.expect_bytes(sizeof(float) * static_cast<double>(cells_.x) * cells_.y * cells_.z);
    return file;
  }

  /// Laid out like a field of the block.
  std::vector<double> read(int variable, double unit, const Block& block) const {
    lodestone::detail::BinaryFile file = open(variable);
    std::vector<double> values(static_cast<std::size_t>(block.allocated().size()));
    const Fields layout(values.data(), 1, block.allocated());
    for (int y = 0; y < block.cells.y; ++y) {
      const std::int64_t first = std::int64_t{block.offset.y + y} * cells_.x + block.offset.x;
      file.seek(first * cells_.z * std::int64_t{sizeof(float)});
      const std::vector<double> columns = file.read<float>(std::int64_t{block.cells.x} * cells_.z);
      for (int x = 0; x < block.cells.x; ++x) {
        for (int z = 0; z < block.cells.z; ++z) {
          layout(0, {x, y, z}) = unit * columns[std::size_t{1} * x * cells_.z + block.offset.z + z];
        }
      }
    }
    return values;
  }

  Section keys_;
  fs::path folder_;
  int step_ = 0;
  Index cells_;
  Vec3 spacing_;
};

}  // namespace

void add_from_files(Problems& problems) {
  problems.add<FromFile>("from_file");
  problems.add<MuramSnapshot>("muram_snapshot");
}

}  // namespace lodestone::solar::detail
