#include "grid/block_mesh.hpp"

#include "grid/walls.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::detail {
namespace {

/// Fields as a BlockExchange reads and writes them.
template <class Real>
struct FieldAccess {
  BasicFields<Real> source;
  BasicFields<Real> target;
  Fields coarse;
  const LevelTraits* traits;

  LODESTONE_INLINE int count() const { return source.count(); }
  LODESTONE_INLINE Place place(int field) const {
    return traits != nullptr ? traits[field].place : Place::cell;
  }
  LODESTONE_INLINE double read(int field, Index at) const { return source(field, at); }
  LODESTONE_INLINE void write(int field, Index at, double value, bool to_coarse_copy) const {
    if (!to_coarse_copy) {
      target(field, at) = static_cast<Real>(value);
    } else if (coarse.count() > 0) {
      coarse(field, at) = value;
    }
  }
};

/// A collapsed x axis has ghosts too, which are copies of its one cell.
template <class Real>
void spread_along_x(const Block& block, const BasicFields<Real>& fields) {
  if (block.active(0) || fields.count() == 0) {
    return;
  }
  for_each(
      "lodestone::blocks::spread", fields.range().with(0, 0, 1), KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < fields.count(); ++field) {
          for (int x = fields.range().begin.x; x < fields.range().end.x; ++x) {
            fields(field, at + along(0, x)) = fields(field, at);
          }
        }
      });
}

}  // namespace

Block block_of_tree(const Mesh& mesh, const Tree& tree, int ghosts, RankAmong here) {
  const int layers = ghosts + ghosts % 2;
  return {.cells = tree.block_cells(),
          .ghosts = {layers, mesh.active(1) ? layers : 0, mesh.active(2) ? layers : 0},
          .offset = {},
          .mesh_cells = mesh.cells,
          .mesh_lower = mesh.lower,
          .spacing = {mesh.spacing(0), mesh.spacing(1), mesh.spacing(2)},
          .count = here.end_leaf(tree) - here.first_leaf(tree)};
}

BlockMesh::BlockMesh(const Mesh& mesh, Tree tree, int ghosts, const std::vector<FieldInfo>& saved,
                     Communicator communicator, bool stages_through_host)
    : tree_(std::move(tree)),
      communicator_(std::move(communicator)),
      stages_through_host_(stages_through_host),
      block_(block_of_tree(mesh, tree_, ghosts, here())),
      traits_(upload("lodestone::blocks::traits", level_traits(saved))) {
  for (int level = 0; level <= tree_.finest_level(); ++level) {
    meshes_.push_back(mesh.refined(level));
  }
  find_walls();
  reserve_coarse_copies(static_cast<int>(saved.size()));
}

double BlockMesh::bytes(const Block& block, int fields, bool has_levels, int ranks) {
  const double coarse = has_levels ? static_cast<double>(coarse_copy_range(block).size()) : 0;
  // Of a heap of blocks, those on its surface have a side in each of two buffers.
  const double ghosts = static_cast<double>(block.with_ghosts().size() - block.interior().size());
  const double sent = ranks > 1 ? 2 * ghosts / std::cbrt(std::max(block.count, 1)) : 0;
  return (coarse + sent) * sizeof(double) * fields +
         2.0 * direction_count * sizeof(Transfer) * block.count;
}

void BlockMesh::reserve_coarse_copies(int fields) {
  if (tree_.finest_level() > 0 && fields > coarse_.count()) {
    coarse_ = Fields("lodestone::blocks::coarse", fields, coarse_copy_range(block_));
  }
}

std::vector<Placement> BlockMesh::placements() const {
  std::vector<Placement> all;
  for (int leaf = here().first_leaf(tree_); leaf < here().end_leaf(tree_); ++leaf) {
    all.push_back(
        place_in(mesh(tree_[leaf].level), tree_.cells_of(tree_[leaf]).begin, tree_[leaf].level));
  }
  return all;
}

void BlockMesh::find_walls() {
  const std::vector<Placement> places = placements();
  for (int end = 0; end < 6; ++end) {
    const int axis = end / 2;
    const int side = end % 2;
    const int face = side * block_.cells[axis];
    std::vector<int> touching;
    for (int block = 0; block < block_.count; ++block) {
      const Range& inside = places[block].between_walls;
      if ((side == 0 ? inside.begin : inside.end)[axis] == face) {
        touching.push_back(block);
      }
    }
    if (!touching.empty()) {
      Range cells = block_.with_ghosts();
      cells.end.block = static_cast<int>(touching.size()) - 1;
      cells.listed_blocks =
          blocks_at_walls_.emplace_back(upload("lodestone::blocks::at_wall", touching)).data();
      walls_.push_back(wall_at(mesh(0), axis, side, face, cells));
    }
  }
}

BlockExchange BlockMesh::exchange_for(const TransferPlan& plan, const Metric& metric) const {
  return {plan,
          {block_.cells, tree_.active(), metric, mesh(0).uniform_cartesian()},
          communicator_,
          stages_through_host_};
}

template <class Real>
void BlockMesh::fill_ghosts(const BasicFields<Real>& fields, bool as_saved, const Metric& metric,
                            const LevelHook& hook) {
  if (as_saved && fields.count() > std::ssize(traits_)) {
    throw std::invalid_argument("cannot fill the ghosts of more fields than the solver saves");
  }
  if (!ghosts_) {
    ghosts_.emplace(filler_for(plan_ghosts(tree_, block_.ghosts.x, here()), metric));
  }
  fill(*ghosts_, fields, fields, as_saved, metric);
  if (hook && tree_.finest_level() > 0) {
    hook(crossing(*ghosts_));
    spread_along_x(block_, fields);
  }
}

template void BlockMesh::fill_ghosts(const BasicFields<float>&, bool, const Metric&,
                                     const LevelHook&);
template void BlockMesh::fill_ghosts(const Fields&, bool, const Metric&, const LevelHook&);

BlockFiller BlockMesh::filler_from(const Tree& other, const Metric& other_metric) const {
  return filler_for(plan_regrid(other, tree_, here()), other_metric);
}

BlockFiller BlockMesh::filler_for(const FillPlan& plan, const Metric& source_metric) const {
  std::vector<Range> restricted;
  for (const TransferRoute* route : {&plan.transfers.local, &plan.transfers.receive}) {
    for (const Transfer& transfer : route->transfers) {
      const Range cells{transfer.first, transfer.first + transfer.extent - tree_.active()};
      if (transfer.restricts && !transfer.to_coarse_copy && !cells.empty()) {
        restricted.push_back(cells);
      }
    }
  }
  return {
      exchange_for(plan.transfers, source_metric), {plan.prolongation, tree_}, BoxList(restricted)};
}

template <class Real>
void BlockMesh::fill(BlockFiller& filler, const BasicFields<Real>& from,
                     const BasicFields<Real>& to, bool as_saved, const Metric& metric) {
  reserve_coarse_copies(to.count());
  const LevelTraits* traits = as_saved ? traits_.data() : nullptr;
  filler.exchange.run(FieldAccess<Real>{from, to, coarse_, traits});
  filler.prolongation.apply(coarse_, to, traits, metric, mesh(0).uniform_cartesian());
  spread_along_x(block_, coarse_);
  spread_along_x(block_, to);
}

template void BlockMesh::fill(BlockFiller&, const Fields&, const Fields&, bool, const Metric&);

void exchange_cells(BlockExchange& exchange, const Fields& from, const Fields& to) {
  exchange.run(FieldAccess<double>{from, to, {}, nullptr});
}

}  // namespace lodestone::detail
