#include "lodestone/domain.hpp"

#include <fmt/format.h>

#include "grid/block_mesh.hpp"
#include "grid/device_pointers.hpp"
#include "grid/halo_exchange.hpp"
#include "grid/metric_tables.hpp"
#include "grid/walls.hpp"
#include "io/dataset_reader.hpp"
#include "io/file_job.hpp"
#include "lodestone/loops.hpp"

namespace lodestone {
namespace {

void copy_into(const Fields& fields, int field, const Fields& piece) {
  for_each(
      "lodestone::load", piece.range(),
      KOKKOS_LAMBDA(Index at) { fields(field, at) = piece(0, at); });
  Kokkos::fence();
}

bool uses_device_pointers(DevicePointers choice) {
  return choice == DevicePointers::automatic ? detail::mpi_takes_device_pointers()
                                             : choice == DevicePointers::on;
}

const char* gpu_route(DevicePointers choice) {
  if (choice == DevicePointers::off) {
    return "staged through the host (mpi.device_pointers is off)";
  }
  if (detail::mpi_takes_device_pointers()) {
    return "through MPI from device memory";
  }
  return choice == DevicePointers::on ? "through MPI from device memory (mpi.device_pointers is "
                                        "on, though MPI does not report that it takes them)"
                                      : "staged through the host (MPI takes no device pointers; if "
                                        "it does, set mpi.device_pointers=on)";
}

}  // namespace

Domain::Domain(const Mesh& mesh, Communicator communicator, int ghosts,
               std::vector<FieldInfo> saved, Index granule, DevicePointers device_pointers)
    : Domain(mesh, communicator, std::move(saved),
             detail::Decomposition(mesh, communicator.size(), ghosts, granule), device_pointers) {}

Domain::Domain(const Mesh& mesh, Communicator communicator, std::vector<FieldInfo> saved,
               const detail::Decomposition& decomposition, DevicePointers device_pointers)
    : mesh_(mesh),
      communicator_(std::move(communicator)),
      device_pointers_(device_pointers),
      saved_(std::move(saved)),
      decomposition_(std::make_unique<detail::Decomposition>(decomposition)),
      block_(decomposition_->block(communicator_.rank())),
      placements_{detail::place_in(mesh, block_.offset, 0)},
      walls_(detail::find_walls(mesh, block_)),
      overlap_ranges_(decomposition_->inner_then_rim(communicator_.rank())),
      halo_(std::make_unique<detail::HaloExchange>(
          detail::plan_halo(*decomposition_, communicator_.rank()), communicator_,
          static_cast<int>(saved_.size()), stages_through_host())),
      wall_filler_(std::make_unique<detail::WallFiller>(block_, saved_)),
      state_(make_fields("lodestone::state", static_cast<int>(saved_.size()))) {}

Domain::Domain(const Mesh& mesh, Communicator communicator, int ghosts,
               std::vector<FieldInfo> saved, detail::Tree tree, DevicePointers device_pointers)
    : mesh_(mesh),
      communicator_(std::move(communicator)),
      device_pointers_(device_pointers),
      saved_(std::move(saved)) {
  adopt_tree(std::move(tree), ghosts);
}

Domain::~Domain() = default;

bool Domain::stages_through_host() const {
  return on_gpu && communicator_.size() > 1 && !uses_device_pointers(device_pointers_);
}

void Domain::adopt_tree(detail::Tree tree, int ghosts) {
  Kokkos::fence();
  state_ = {};
  metric_tables_.reset();
  blocks_.reset();
  blocks_ = std::make_unique<detail::BlockMesh>(mesh_, std::move(tree), ghosts, saved_,
                                                communicator_, stages_through_host());
  block_ = blocks_->block();
  placements_ = blocks_->placements();
  walls_ = blocks_->walls();
  wall_filler_ = std::make_unique<detail::WallFiller>(block_, saved_);
  state_ = make_fields("lodestone::state", static_cast<int>(saved_.size()));
}

void Domain::reset(detail::Tree tree) { adopt_tree(std::move(tree), block_.ghosts.x); }

void Domain::regrid(detail::Tree tree, Fields& guide, const LevelHook& mend) {
  const Metric old_metric = metric();
  const std::unique_ptr<detail::MetricTables> old_tables = std::move(metric_tables_);
  const Fields old_state = state_;
  const detail::Tree old_tree = std::move(blocks_->tree());
  reset(std::move(tree));
  detail::BlockFiller filler = blocks_->filler_from(old_tree, old_metric);
  blocks_->fill(filler, old_state, state_, true, metric());
  const Fields old_guide = guide;
  if (old_guide.count() > 0) {
    guide = make_fields("lodestone::guide", 1);
    detail::exchange_cells(filler.exchange, old_guide, guide);
  }
  if (mend) {
    mend(blocks_->crossing(filler));
  }
  Kokkos::fence();
}

const Mesh& Domain::mesh(int level) const { return blocks_ ? blocks_->mesh(level) : mesh_; }
int Domain::finest_level() const { return blocks_ ? blocks_->tree().finest_level() : 0; }
double Domain::cell_count() const {
  return blocks_ ? blocks_->tree().cell_count() : mesh_.cell_count();
}

const detail::Decomposition& Domain::decomposition() const {
  if (blocks_) {
    throw std::logic_error("this call needs one block on each rank: test Domain::has_tree() first");
  }
  return *decomposition_;
}

Metric Domain::metric() const {
  if (!metric_tables_) {
    metric_tables_ = std::make_unique<detail::MetricTables>(*this);
  }
  return metric_tables_->metric();
}

Fields Domain::make_fields(const std::string& label, int count) const {
  return {label, count, block_.allocated()};
}

std::vector<PlacedBlock> Domain::all_blocks() const {
  std::vector<PlacedBlock> all;
  for (int rank = 0; rank < communicator_.size(); ++rank) {
    if (!blocks_) {
      const Block block = decomposition_->block(rank);
      all.push_back({rank, 0, 0, block.interior().shifted(block.offset)});
      continue;
    }
    const detail::Tree& tree = blocks_->tree();
    const auto [first, end] = communicator_.share_of(tree.size(), rank);
    for (auto leaf = static_cast<int>(first); leaf < end; ++leaf) {
      all.push_back(
          {rank, leaf - static_cast<int>(first), tree[leaf].level, tree.cells_of(tree[leaf])});
    }
  }
  return all;
}

std::unique_ptr<Domain> Domain::twin(Index ghosts, std::vector<FieldInfo> fields) const {
  return std::unique_ptr<Domain>(new Domain(mesh_, communicator_.split(0), std::move(fields),
                                            decomposition().like(mesh_, ghosts), device_pointers_));
}

std::unique_ptr<Domain> Domain::on_tree(detail::Tree tree) const {
  return std::make_unique<Domain>(mesh_, communicator_, 1, std::vector<FieldInfo>(),
                                  std::move(tree), device_pointers_);
}

std::unique_ptr<Domain> Domain::root_level() const {
  return std::make_unique<Domain>(mesh_, communicator_, 1, std::vector<FieldInfo>(), Index{1, 1, 1},
                                  device_pointers_);
}

std::unique_ptr<Domain> Domain::layer(Index ghosts, std::vector<FieldInfo> fields) const {
  Mesh flat = mesh_;
  flat.cells.z = 1;
  flat.faces[2].clear();
  return std::unique_ptr<Domain>(new Domain(flat, communicator_.split(block_.offset.z),
                                            std::move(fields), decomposition().like(flat, ghosts),
                                            device_pointers_));
}

Communicator Domain::column() const {
  const Index at = decomposition().coordinates(communicator_.rank());
  return communicator_.split(decomposition_->rank_at({at.x, at.y, 0}));
}

template <class Real>
void Domain::fill_walls(const BasicFields<Real>& fields, const WallHook& hook) const {
  for (const Wall& wall : walls_) {
    wall_filler_->fill(wall, fields);
    if (hook) {
      hook(wall);
    }
  }
}

template <class Real>
void Domain::fill_ghosts(const BasicFields<Real>& fields, const WallHook& hook,
                         const LevelHook& mend) {
  if (blocks_) {
    blocks_->fill_ghosts(fields, true, metric(), mend);
  } else {
    halo_->start(fields);
    halo_->finish(fields);
  }
  fill_walls(fields, hook);
}

template <class Real>
void Domain::fill_ghosts_during(const BasicFields<Real>& fields,
                                const std::function<void(const Range&)>& work,
                                const WallHook& hook) {
  if (blocks_) {
    fill_ghosts(fields, hook);
    work(block_.interior());
    return;
  }
  halo_->start(fields);
  if (const Range& inner = overlap_ranges_.front(); !inner.empty()) {
    fill_walls(fields, hook);
    work(inner);
  }
  if (halo_->has_neighbours()) {
    halo_->finish(fields);
    fill_walls(fields, hook);  // again, for the corners that depend on other ranks
    std::for_each(overlap_ranges_.begin() + 1, overlap_ranges_.end(), std::cref(work));
  }
}

void Domain::stop_overlapping() {
  if (halo_ && halo_->has_neighbours()) {
    overlap_ranges_ = {Range{}, block_.interior()};
  }
}

template <class Real>
void Domain::exchange_ghosts(const BasicFields<Real>& fields,
                             const std::function<void(const Range&)>& work, int padding_before) {
  if (blocks_) {
    blocks_->fill_ghosts(fields, false, metric(), {});
    if (work) {
      work(block_.interior());
    }
    return;
  }
  halo_->reserve(static_cast<int>(divide_up(fields.count() * sizeof(Real), sizeof(double))));
  const int row = block_.allocated().extent().x;
  const detail::RowPadding padding{row, padding_before, fields.range().extent().x - row};
  halo_->start(fields, padding);
  if (work && !overlap_ranges_.front().empty()) {
    work(overlap_ranges_.front());
  }
  halo_->finish(fields, padding);
  if (work) {
    std::for_each(overlap_ranges_.begin() + 1, overlap_ranges_.end(), std::cref(work));
  }
}

template void Domain::fill_ghosts(const BasicFields<float>&, const WallHook&, const LevelHook&);
template void Domain::fill_ghosts(const BasicFields<double>&, const WallHook&, const LevelHook&);
template void Domain::fill_ghosts_during(const BasicFields<float>&,
                                         const std::function<void(const Range&)>&, const WallHook&);
template void Domain::fill_ghosts_during(const BasicFields<double>&,
                                         const std::function<void(const Range&)>&, const WallHook&);
template void Domain::exchange_ghosts(const BasicFields<float>&,
                                      const std::function<void(const Range&)>&, int);
template void Domain::exchange_ghosts(const BasicFields<double>&,
                                      const std::function<void(const Range&)>&, int);

void Domain::load(const std::filesystem::path& file, const std::string& dataset,
                  const Fields& fields, int field) const {
  if (finest_level() > 0) {
    throw InputError(fmt::format(
        "{}: a file holds the root level alone, and cannot set the ghosts of a refined mesh; "
        "choose a mesh.boundary that is not \"fixed\"",
        file.string()));
  }
  has_loaded_ = true;
  const Place place = saved_.at(static_cast<std::size_t>(field)).place;
  const detail::DatasetReader reader(detail::InputFile(file), dataset,
                                     mesh_.cells + stagger(place));
  const std::vector<Range> pieces =
      detail::cut(block_.interior(place).in_block(0), detail::largest_piece);
  const Kokkos::View<double*, PinnedSpace> buffer("lodestone::load::buffer",
                                                  static_cast<std::size_t>(pieces.front().size()));
  for (int block = 0; block < block_.count; ++block) {
    for (const Range& piece : pieces) {
      reader.read(piece.shifted(placements_[block].offset), buffer.data());
      copy_into(fields, field, Fields(buffer.data(), 1, piece.in_block(block)));
    }
  }
}

std::string Domain::describe(Index cell) const {
  const Placement& place = placements_.at(cell.block);
  const Mesh& grid = mesh(place.level);
  const Index index = cell + place.offset;
  return fmt::format("cell ({}, {}, {}){} at position ({:.6g}, {:.6g}, {:.6g})", index.x, index.y,
                     index.z, place.level > 0 ? fmt::format(" of level {}", place.level) : "",
                     grid.centre(0, index.x), grid.centre(1, index.y), grid.centre(2, index.z));
}

std::string Domain::layout() const {
  const char* route = "through MPI from host memory";
  if (communicator_.size() == 1) {
    route = blocks_ ? "within the rank" : "within the block";
  } else if (on_gpu) {
    route = gpu_route(device_pointers_);
  }
  const auto text = [](Index n) { return fmt::format("{} x {} x {}", n.x, n.y, n.z); };
  return fmt::format(
      "{} cells in {}; halos {}", text(mesh_.cells),
      blocks_ ? "blocks of " + text(block_.cells) : text(decomposition_->shape()) + " block(s)",
      route);
}

void check_dataset(const std::filesystem::path& file, const std::string& dataset, const Mesh& mesh,
                   Place place) {
  const detail::DatasetReader reader(detail::InputFile(file), dataset, mesh.cells + stagger(place));
}

}  // namespace lodestone
