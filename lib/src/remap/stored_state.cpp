#include "remap/stored_state.hpp"

#include "io/hdf5.hpp"
#include "io/leaves.hpp"
#include "lodestone/read_dataset.hpp"

namespace lodestone::detail {
namespace {

namespace fs = std::filesystem;
using Layout = StoredState::Layout;

/// 64 MiB.
constexpr std::size_t most_remembered_values = 1 << 23;

/// The rows of a dataset of two dimensions, one after another.
std::vector<double> read_rows(const fs::path& path, const std::string& name, int columns,
                              int rows) {
  std::vector<double> values(static_cast<std::size_t>(columns) * rows);
  read_stored_box(path, name, {{}, {columns, rows, 1}}, values.data());
  return values;
}

/// Of a field in the cells of `count` blocks, which follow each other along z.
Index block_shape(const fs::path& path, const std::string& dataset, int count) {
  const Index shape = AxisOrder(describe_dataset(path, dataset).dimensions).shape();
  return {shape.x, shape.y, shape.z / count};
}

Tree tree_of_checkpoint(const fs::path& path, const Mesh& root, const std::string& dataset) {
  const Index shape = InputFile(path).shape_of(blocks_group);
  const std::vector<double> numbers = read_rows(path, blocks_group, shape.x, shape.y);
  std::vector<Leaf> leaves;
  for (std::size_t first = 0; first < numbers.size(); first += shape.x) {
    const auto number = [&](int n) { return static_cast<int>(numbers.at(first + n)); };
    leaves.push_back({number(0), {number(1), number(2), number(3)}});
  }
  return Tree(root, block_shape(path, dataset, shape.y)).with(std::move(leaves));
}

Tree tree_of_snapshot(const fs::path& path, const Mesh& root, const std::string& dataset) {
  const std::vector<double> levels = read_list(path, blocks_group + "/grid_level");
  const int count = static_cast<int>(levels.size());
  const std::vector<double> lower = read_rows(path, blocks_group + "/grid_lower", 3, count);
  const std::vector<double> upper = read_rows(path, blocks_group + "/grid_upper", 3, count);
  const Index cells = block_shape(path, blocks_group + "/" + dataset, count);
  std::map<int, Mesh> meshes;
  std::vector<Leaf> leaves;
  for (std::size_t n = 0; n < levels.size(); ++n) {
    Leaf& leaf = leaves.emplace_back(Leaf{static_cast<int>(levels[n]), {}});
    if (!meshes.contains(leaf.level)) {
      meshes[leaf.level] = root.refined(leaf.level);
    }
    for (int axis = 0; axis < 3; ++axis) {
      const double middle = 0.5 * (lower[3 * n + axis] + upper[3 * n + axis]);
      leaf.at[axis] = meshes[leaf.level].cell_at(axis, middle) / cells[axis];
    }
  }
  return Tree(root, cells).with(std::move(leaves));
}

double absolute_error_of(const fs::path& path, const std::string& name) {
  const h5::Quiet quiet;
  const h5::Handle file = h5::open_for_reading(path);
  const h5::Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  return H5Aexists(dataset, "absolute_error") > 0
             ? h5::read_attribute<double>(dataset, "absolute_error")
             : 0;
}

/// 1 along the axes where `place` lies between cells, bar collapsed ones.
Index active_stagger(const Mesh& mesh, Place place) {
  return times(stagger(place),
               {mesh.active(0) ? 1 : 0, mesh.active(1) ? 1 : 0, mesh.active(2) ? 1 : 0});
}

Index tile_of(Index at, Index size) {
  return {divide_down(at.x, size.x), divide_down(at.y, size.y), divide_down(at.z, size.z)};
}

}  // namespace

bool is_as_fine(const Mesh& source, const Mesh& target) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
    return !source.active(axis) || source.spacing(axis) < 1.001 * target.spacing(axis);
  });
}

StoredState::StoredState(const fs::path& path, const Mesh& root, Layout layout,
                         const StartFields& fields)
    : fields_(&fields) {
  const std::string& first = fields.list.at(0).dataset;
  if (layout != Layout::whole_mesh) {
    tree_ = layout == Layout::checkpoint_blocks ? tree_of_checkpoint(path, root, first)
                                                : tree_of_snapshot(path, root, first);
  }
  for (int level = 0; level <= (tree_ ? tree_->finest_level() : 0); ++level) {
    meshes_.push_back(root.refined(level));
  }
  const InputFile file(path);
  for (const StartField& field : fields.list) {
    const std::string name =
        (layout == Layout::snapshot_blocks ? blocks_group + "/" : "") + field.dataset;
    const Index extra = stagger(field.stored_place());
    // A block has one face across a collapsed y or z, and a whole mesh has two.
    Index shape =
        tree_ ? tree_->block_cells() + times(extra, {1, tree_->active().y, tree_->active().z})
              : root.cells + extra;
    const int planes = shape.z;
    shape.z *= tree_ ? tree_->size() : 1;
    auto reader = std::make_unique<DatasetReader>(file, name, shape);
    sources_.push_back(
        {std::move(reader), planes, field.positive ? absolute_error_of(path, name) : 0});
  }
}

int StoredState::level_for(const Mesh& target) const {
  int level = 0;
  while (level + 1 < std::ssize(meshes_) && !is_as_fine(mesh(level), target)) {
    ++level;
  }
  return level;
}

Patch StoredState::read_stored(const Range& cells, int leaf, Index first) const {
  Patch patch(cells, sources_.size());
  std::vector<double> values;
  for (int field = 0; field < std::ssize(sources_); ++field) {
    const Source& source = sources_[field];
    const Place place = fields_->list[field].stored_place();
    const Range box{cells.begin, cells.end + active_stagger(mesh(0), place)};
    values.resize(static_cast<std::size_t>(box.size()));
    source.reader->read(box.shifted(along(2, leaf * source.planes) - first), values.data());
    const Index extent = box.extent();
    visit_on_host(places_of(cells, place), [&](Index at) {
      const Index n = box.nearest(at) - box.begin;
      const double value = values[n.x + extent.x * (n.y + std::int64_t{extent.y} * n.z)];
      // Compression rounds all values below its bound to zero. The middle of those errs least.
      const bool lost = value == 0 && source.absolute_error > 0;
      patch(field, at) = lost ? 0.5 * source.absolute_error : value;
    });
  }
  convert(patch);
  return patch;
}

void StoredState::convert(Patch& patch) const {
  if (!fields_->convert) {
    return;
  }
  const std::vector<StartField>& list = fields_->list;
  std::vector<double> cell(list.size());
  visit_on_host(patch.cells(), [&](Index at) {
    for (int field = 0; field < std::ssize(list); ++field) {
      cell[field] =
          0.5 * (patch(field, at) + patch(field, at + stagger(list[field].stored_place())));
    }
    fields_->convert(cell);
    for (int field = 0; field < std::ssize(list); ++field) {
      patch(field, at) = list[field].place == Place::cell ? cell[field] : patch(field, at);
    }
  });
}

StoredState::Origin StoredState::origin_of(int level, Index block) const {
  if (!tree_ || tree_->find(level, block) >= 0) {
    return Origin::stored;
  }
  return tree_->find_holder(level, block) >= 0 ? Origin::coarser : Origin::finer;
}

std::shared_ptr<const Patch> StoredState::read_block(int level, Index block) {
  const std::array key{level, block.x, block.y, block.z};
  if (const auto found = remembered_.find(key); found != remembered_.end()) {
    return found->second;
  }
  const Range cells = tree_->cells_of({level, block});
  std::shared_ptr<const Patch> patch;
  if (const Origin origin = origin_of(level, block); origin == Origin::stored) {
    patch = std::make_shared<Patch>(read_stored(cells, tree_->find(level, block), cells.begin));
  } else {
    const int other = level + (origin == Origin::finer ? 1 : -1);
    const Remap remap(mesh(other), mesh(level), cells);
    const Patch source = read(other, remap.source_cells(remap.cuts_cells() ? 1 : 0));
    patch = std::make_shared<Patch>(remap.apply(source, fields_->list));
  }
  if (remembered_.size() * patch->size() > most_remembered_values) {
    remembered_.clear();
  }
  return remembered_[key] = patch;
}

Patch StoredState::read(int level, const Range& cells) {
  // The level is tiled by its blocks, or else by periods of the whole mesh.
  const Index size = tree_ ? tree_->block_cells() : mesh(0).cells;
  const Range tiles{tile_of(cells.begin, size),
                    tile_of(cells.end - Index{1, 1, 1}, size) + Index{1, 1, 1}};
  Patch patch(cells, sources_.size());
  for (const Origin origin : {Origin::coarser, Origin::finer, Origin::stored}) {
    visit_on_host(tiles, [&](Index tile) {
      const Index first = times(tile, size);
      const Index shift = times(tile_of(first, mesh(level).cells), mesh(level).cells);
      const Index block = tile_of(first - shift, size);
      if (origin_of(level, block) != origin) {
        return;
      }
      const Range part = cells.intersection({first, first + size});
      const std::shared_ptr<const Patch> values =
          tree_ ? read_block(level, block)
                : std::make_shared<Patch>(read_stored(part.shifted(Index{} - shift), 0, {}));
      for (int field = 0; field < std::ssize(sources_); ++field) {
        visit_on_host(places_of(part, fields_->list[field].stored_place()),
                      [&](Index at) { patch(field, at) = (*values)(field, at - shift); });
      }
    });
  }
  return patch;
}

}  // namespace lodestone::detail
