#include "run/tree_snapshot.hpp"

#include "grid/block_mesh.hpp"
#include "io/leaves.hpp"

namespace lodestone::detail {
namespace {

/// Slabs of whole coarsened cells, across the slowest axis that has several.
std::vector<Range> slabs_of(const Series& series, const Communicator& ranks) {
  const Range& region = series.region;
  const int axis = region.extent().z > 1 ? 2 : (region.extent().y > 1 ? 1 : 0);
  const int thickness = series.coarsen[axis];
  std::vector<Range> slabs;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const auto [first, end] = ranks.share_of(region.extent()[axis] / thickness, rank);
    slabs.push_back(region.with(axis, region.begin[axis] + thickness * static_cast<int>(first),
                                region.begin[axis] + thickness * static_cast<int>(end)));
  }
  return slabs;
}

/// Takes one field from a domain's blocks to the slabs, through ever coarser trees.
class Flattener {
 public:
  Flattener(const Domain& domain, int level, const std::vector<Range>& slabs)
      : own_(cells_of(domain)) {
    const Domain* finer = &domain;
    while (finer->finest_level() > level) {
      const Tree& tree = finer->blocks().tree();
      std::unique_ptr<Domain> coarser = finer->on_tree(tree.without_finest_level());
      BlockFiller filler = coarser->blocks().filler_from(tree, finer->metric());
      const Fields values = cells_of(*coarser);
      finer = steps_.emplace_back(Step{std::move(coarser), std::move(filler), values}).domain.get();
    }
    const BlockMesh& blocks = finer->blocks();
    to_slabs_.emplace(blocks.exchange_for(plan_uniform(blocks.tree(), level, slabs, blocks.here()),
                                          finer->metric()));
  }

  ~Flattener() { Kokkos::fence(); }
  Flattener(const Flattener&) = delete;
  Flattener& operator=(const Flattener&) = delete;

  /// Where the field goes first.
  const Fields& input() const { return own_; }

  void flatten(const Fields& slab) {
    const Fields* from = &own_;
    for (Step& step : steps_) {
      exchange_cells(step.filler.exchange, *from, step.values);
      from = &step.values;
    }
    exchange_cells(*to_slabs_, *from, slab);
  }

 private:
  struct Step {
    std::unique_ptr<Domain> domain;
    BlockFiller filler;
    Fields values;
  };

  static Fields cells_of(const Domain& domain) {
    return {"lodestone::output::blocks", 1, domain.block().interior()};
  }

  Fields own_;
  std::vector<Step> steps_;
  std::optional<BlockExchange> to_slabs_;
};

}  // namespace

TreeSnapshot::TreeSnapshot(const Domain& domain, const NamedFields& fields, const Series& series)
    : domain_(&domain), fields_(&fields), series_(&series) {
  const std::vector<Range> slabs = slabs_of(series, domain.communicator());
  uniform_ = Fields("lodestone::output::uniform", static_cast<int>(series.fields.size()),
                    slabs[domain.communicator().rank()]);
  Flattener flattener(domain, series.level, slabs);
  for (std::size_t field = 0; field < series.fields.size(); ++field) {
    fields.copy(domain, series.fields[field].name, flattener.input());
    flattener.flatten(uniform(field));
  }
}

double TreeSnapshot::bytes(const Series& series, const Block& block, int ranks) {
  return sizeof(double) * (static_cast<double>(series.fields.size() + 1) *
                               static_cast<double>(series.region.size()) / ranks +
                           2 * static_cast<double>(block.interior().size()));
}

Range TreeSnapshot::stored_cells(const Leaf& leaf) const {
  Range cells = domain_->blocks().tree().cells_of(leaf);
  for (int axis = 0; axis < 3; ++axis) {
    if (const std::optional<double> position = series_->slice[axis]) {
      // Every level finds the plane from the finest one, so that their parts fit together.
      const int finest = domain_->finest_level();
      const int plane = domain_->mesh(finest).cell_at(axis, *position) >> (finest - leaf.level);
      cells = cells.intersection(cells.with(axis, plane, plane + 1));
    }
  }
  return cells;
}

void TreeSnapshot::add_blocks(FileJob& job, std::int64_t piece_size) {
  const BlockMesh& blocks = domain_->blocks();
  const Tree& tree = blocks.tree();
  StoredLeaves& stored = job.blocks;
  stored.root = domain_->mesh();
  for (int leaf = 0; leaf < tree.size(); ++leaf) {
    const Range cells = stored_cells(tree[leaf]);
    const int block = leaf - blocks.here().first_leaf(tree);
    if (!cells.empty()) {
      stored.cells = cells.extent();
      stored.leaves.push_back({tree[leaf].level, cells.begin});
      first_stored_ += block < 0 ? 1 : 0;
    }
    if (!cells.empty() && block >= 0 && block < domain_->block().count) {
      own_stored_.push_back(
          cells.shifted(Index{} - tree.cells_of(tree[leaf]).begin).in_block(block));
    }
  }
  const int planes = stored.cells.z;
  const Range own = Range{{}, stored.cells}.with(
      2, first_stored_ * planes, (first_stored_ + static_cast<int>(own_stored_.size())) * planes);
  const std::int64_t block_size = Range{{}, stored.cells}.size();
  for (Dataset field : series_->fields) {
    field.name = blocks_group + "/" + field.name;
    field.chunk = cut({{}, stored.cells}, largest_piece).front().extent();
    field.shape = stored.cells + along(2, planes * (static_cast<int>(stored.leaves.size()) - 1));
    job.add_dataset(field, {own},
                    piece_size < block_size ? piece_size : piece_size / block_size * block_size);
  }
}

void TreeSnapshot::copy_blocks(const std::string& name, const Range& box, double* values) const {
  const std::string field = name.substr(blocks_group.size() + 1);
  const int planes = own_stored_.front().extent().z;
  const bool sliced = own_stored_.front().size() < domain_->block().interior().in_block(0).size();
  for (int z = box.begin.z; z < box.end.z;) {
    const Range& stored = own_stored_[z / planes - first_stored_];
    Range cells =
        box.with(2, z % planes, std::min(planes, z % planes + box.end.z - z)).shifted(stored.begin);
    if (!sliced && cells.extent().z == planes) {  // whole blocks, which follow each other in memory
      cells.end.block += (box.end.z - z) / planes - 1;
    }
    fields_->copy(*domain_, field, Fields(values, 1, cells));
    values += cells.size();
    z += cells.extent().z * cells.blocks();
  }
}

}  // namespace lodestone::detail
