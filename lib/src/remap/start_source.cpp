#include "remap/start_source.hpp"

#include <fmt/format.h>

#include "io/checkpoint_header.hpp"
#include "io/hdf5.hpp"
#include "io/leaves.hpp"
#include "remap/wall_field.hpp"

namespace lodestone {
namespace {

using detail::blocks_group;
using detail::fit_axis;

/// The most cells of a patch of either mesh, without its margin.
constexpr std::int64_t most_patch_cells = 1 << 19;

constexpr int normal_of(Place faces) { return static_cast<int>(faces) - static_cast<int>(face(0)); }

/// What stops a file from serving a mesh, and the key of [mesh] to change; none if the file is at
/// fault.
struct Misfit {
  std::string key;
  std::string reason;
};

std::optional<Misfit> find_box_misfit(const StartFile& file, const Mesh& source, const Mesh& mesh) {
  const std::string had = fmt::format("the run that wrote {} had", file.path().string());
  if (source.geometry != mesh.geometry) {
    return Misfit{"geometry", had + " another geometry; leave the key out"};
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (!fit_axis(source, mesh, axis)) {
      const bool same_start =
          std::abs(mesh.lower[axis] - source.lower[axis]) < source.spacing(axis);
      const bool starts_inside = same_start || mesh.lower[axis] > source.lower[axis];
      return Misfit{starts_inside ? "upper" : "lower",
                    fmt::format("{} {} from {} to {}{}", had, "xyz"[axis], source.lower[axis],
                                source.upper[axis],
                                source.periodic(axis)
                                    ? "; stay within that, or span a whole number of its periods"
                                    : ", and was not periodic along it; stay within that")};
    }
  }
  return std::nullopt;
}

std::optional<Misfit> find_misfit(const StartFile& file, const Mesh& mesh,
                                  const StartFields& fields) {
  const std::optional<Mesh> source = file.earlier().stored_mesh();
  if (!source) {
    return std::nullopt;
  }
  const std::string name = file.path().string();
  for (const StartField& field : fields.list) {
    if (!file.has(field.dataset)) {
      const char* other_file = file.is_checkpoint() ? "start from another file"
                                                    : "start from a checkpoint, or from a snapshot "
                                                      "that has it among its output.fields";
      return Misfit{"", fmt::format("{} holds no {}; {}{}{}", name, field.dataset, other_file,
                                    field.remedy.empty() ? "" : ", or ", field.remedy)};
    }
  }
  if (const std::optional<int> axis = file.earlier().sliced_axis()) {
    return Misfit{"", fmt::format("{} is a slice across {}, and holds only one layer of its run; "
                                  "start from a whole snapshot or a checkpoint",
                                  name, "xyz"[*axis])};
  }
  return find_box_misfit(file, *source, mesh);
}

}  // namespace

namespace detail {

StartSource::StartSource(const StartFile& file, const Mesh& mesh, const StartFields& fields)
    : fields_(&fields) {
  using Layout = StoredState::Layout;
  if (const std::optional<Misfit> misfit = find_misfit(file, mesh, fields)) {
    throw InputError(misfit->reason);
  }
  const std::optional<Mesh> root = file.earlier().root_mesh();
  const bool refined = root && file.has(blocks_group);
  if (root && file.is_checkpoint()) {
    read_checkpoint_header(file.path());  // This refuses a later format.
  }
  if (refined && file.is_checkpoint()) {
    blocks_.emplace(file.path(), *root, Layout::checkpoint_blocks, fields);
    return;
  }
  whole_mesh_.emplace(file.path(), file.earlier().stored_mesh().value_or(mesh), Layout::whole_mesh,
                      fields);
  for (const StartField& field : fields.list) {
    if (field.centred) {
      const int axis = normal_of(field.place);
      const Mesh& stored = whole_mesh_->mesh(0);
      const int thickness = root ? std::max(stored.cells[axis] / root->cells[axis], 1) : 1;
      closed_walls_.at(axis) =
          find_closed_walls(file.path(), field.dataset, stored, axis, thickness);
    }
  }
  // The blocks lack a field that a user has added to the snapshot.
  if (refined && std::ranges::all_of(fields.list, [&](const StartField& field) {
        return file.has(blocks_group + "/" + field.dataset);
      })) {
    blocks_.emplace(file.path(), *root, Layout::snapshot_blocks, fields);
  }
}

void StartSource::sample(const Mesh& target, const Range& cells,
                         const std::function<void(const Patch&)>& take) {
  const bool needs_blocks = blocks_ && !(whole_mesh_ && is_as_fine(whole_mesh_->mesh(0), target));
  StoredState& state = needs_blocks ? *blocks_ : *whole_mesh_;
  const int level = state.level_for(target);
  const Remap remap(state.mesh(level), target, cells);
  const Index extent = cells.extent();
  if (std::max(cells.size(), remap.source_cells(0).size()) > most_patch_cells && cells.size() > 1) {
    const int axis = extent.z >= std::max(extent.x, extent.y) ? 2 : (extent.y >= extent.x ? 1 : 0);
    const int middle = cells.begin[axis] + extent[axis] / 2;
    sample(target, cells.with(axis, cells.begin[axis], middle), take);
    sample(target, cells.with(axis, middle, cells.end[axis]), take);
    return;
  }
  std::vector<StartField> list = fields_->list;
  const bool centred = std::ranges::any_of(list, &StartField::centred);
  Patch source = state.read(level, remap.source_cells(centred ? centre_margin : 1));
  for (int field = 0; field < std::ssize(list); ++field) {
    if (std::exchange(list[field].centred, false)) {
      const int axis = normal_of(list[field].place);
      const auto [lower, upper] = closed_walls_.at(axis);
      const int last = state.mesh(level).cells[axis];
      faces_from_centres(
          source, field, axis,
          {lower && source.cells().begin[axis] == 0, upper && source.cells().end[axis] == last});
    }
  }
  take(remap.apply(source, list));
}

}  // namespace detail

StartFile::StartFile(const std::filesystem::path& path, const std::string& signature)
    : path_(path), earlier_(path, signature, "density") {}

void StartFile::require_readable(const Section& keys) const {
  try {
    const detail::InputFile file(path_);
  } catch (const InputError& error) {
    keys.reject("path", error.what());
  }
}

double StartFile::time() const {
  namespace h5 = detail::h5;
  const detail::InputFile readable(path_);
  const h5::Quiet quiet;
  return h5::read_attribute<double>(h5::open_for_reading(path_), "time");
}

bool StartFile::has(const std::string& dataset) const {
  return detail::InputFile(path_).has(dataset);
}

bool StartFile::is_checkpoint() const { return has("next_index"); }

bool StartFile::has_cells_of(const Mesh& mesh) const {
  const Mesh source = earlier_.stored_mesh().value_or(mesh);
  if (source.cells != mesh.cells || find_box_misfit(*this, source, mesh) ||
      (is_checkpoint() && has(blocks_group))) {
    return false;
  }
  const detail::Remap remap(source, mesh, {{}, mesh.cells});
  return !remap.cuts_cells() && remap.source_cells(0) == remap.cells();
}

Mesh StartFile::part_below_top(const Mesh& mesh) const {
  const Mesh source = earlier_.stored_mesh().value_or(mesh);
  const double layers = std::floor((source.upper.z - mesh.lower.z) / mesh.spacing(2) + 1e-6);
  Mesh part = mesh;
  if (!source.periodic(2) && layers > 1 && layers < mesh.cells.z) {
    part.cells.z = static_cast<int>(layers);
    part.upper.z = std::min(mesh.lower.z + layers * mesh.spacing(2), source.upper.z);
  }
  return part;
}

void StartFile::validate(const Section& keys, const Mesh& mesh, const StartFields& fields) const {
  const std::optional<Misfit> misfit = find_misfit(*this, mesh, fields);
  if (misfit && !misfit->key.empty()) {
    keys.input().section("mesh").reject(misfit->key, misfit->reason);
  }
  try {
    const detail::StartSource source(*this, mesh, fields);
  } catch (const InputError& error) {
    keys.reject("path", error.what());
  }
}

void StartFile::refuse_new_joins(const Input& input, const Mesh& mesh,
                                 const std::vector<std::string>& boundaries) const {
  const Mesh source = earlier_.stored_mesh().value_or(mesh);
  for (int axis = 0; axis < 3; ++axis) {
    const std::string& name = mesh.boundary.at(axis)[0];
    const std::optional<detail::AxisFit> fit = fit_axis(source, mesh, axis);
    const bool joined_before = source.boundary.at(axis)[0] == name && fit && fit->whole;
    if (mesh.active(axis) && source.active(axis) && !joined_before &&
        std::ranges::count(boundaries, name) > 0) {
      input.section("mesh").reject(
          "boundary",
          fmt::format("the run that wrote {} did not join {} = {} to {}, so its field would have a "
                      "divergence there; give that axis other ends than \"{}\", or keep the box "
                      "and boundaries of that run",
                      path_.string(), "xyz"[axis], mesh.lower[axis], mesh.upper[axis], name));
    }
  }
}

}  // namespace lodestone
