#include "run/stored_arrays.hpp"

#include <fmt/format.h>

#include "grid/block_mesh.hpp"
#include "io/dataset_reader.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::detail {
namespace {

const std::string tree_dataset = "blocks";
/// The level, the place along x, y and z, and the calm checks.
constexpr int numbers_per_leaf = 5;

/// Where the values of a dataset lie in the fields. The blocks of a tree follow each other along z.
struct StoredField {
  Fields fields;
  int field;
  Index first;  ///< of this rank, in the dataset
  int planes;   ///< of each block
  Index active;

  LODESTONE_INLINE double& operator()(Index in_dataset) const {
    const Index at = in_dataset - first;
    return fields(field, {at.x, at.y, active.z * (at.z % planes), at.z / planes});
  }
};

void copy_piece(const StoredField& stored, const Fields& piece, bool saves) {
  for_each(
      "lodestone::checkpoint::copy", piece.range(), KOKKOS_LAMBDA(Index at) {
        if (saves) {
          piece(0, at) = stored(at);
        } else {
          stored(at) = piece(0, at);
        }
      });
}

}  // namespace

std::vector<OwnArray> saved_arrays(const Domain& domain, bool whole) {
  const Block& block = domain.block();
  std::vector<OwnArray> arrays;
  for (int field = 0; const FieldInfo& info : domain.saved()) {
    OwnArray& array =
        arrays.emplace_back(array_of_field(domain, info.name, domain.state(), field++, info.place));
    if (whole && !domain.has_tree()) {
      array.parts = {block.interior(info.place).shifted(block.offset)};
    }
  }
  return arrays;
}

OwnArray tree_array(const Domain& domain) {
  const Tree& tree = domain.blocks().tree();
  const Index shape{numbers_per_leaf, tree.size(), 1};
  OwnArray array{tree_dataset, shape};
  if (domain.communicator().rank() == 0) {
    array.parts.push_back({{}, shape});
  }
  array.save = [&tree](const Fields& piece) {
    for (std::int64_t n = 0; n < piece.range().size(); ++n) {
      const Index at = piece.range().begin + unflatten(n, piece.range().extent());
      const Leaf& leaf = tree[at.y];
      const std::array<int, numbers_per_leaf> numbers{leaf.level, leaf.at.x, leaf.at.y, leaf.at.z,
                                                      leaf.calm_checks};
      piece(0, at) = numbers.at(at.x);
    }
  };
  return array;
}

Tree read_tree(const Plan& plan, const Tree& roots) {
  const std::optional<Index> before = block_in(*plan.resumed);
  if (!before) {
    return roots;
  }
  if (*before != roots.block_cells()) {
    plan.keys.section("mesh").reject(
        "block", fmt::format("the checkpoint has blocks of [{}, {}, {}]; a restart needs the same",
                             before->x, before->y, before->z));
  }
  const InputFile file(plan.resumed->path);
  const Index shape = file.shape_of(tree_dataset);
  std::vector<double> numbers(static_cast<std::size_t>(Range{{}, shape}.size()));
  DatasetReader(file, tree_dataset, {numbers_per_leaf, shape.y, 1})
      .read({{}, shape}, numbers.data());
  std::vector<Leaf> leaves;
  for (std::size_t first = 0; first < numbers.size(); first += numbers_per_leaf) {
    const auto number = [&](int n) { return static_cast<int>(numbers[first + n]); };
    leaves.push_back({number(0), {number(1), number(2), number(3)}, number(4)});
  }
  return roots.with(std::move(leaves));
}

std::optional<Index> block_in(const CheckpointHeader& checkpoint) {
  return Input::from_text(checkpoint.stamp.input).section("mesh").find<Index>("block");
}

void refuse_lost_blocks(const Plan& plan) {
  if (block_in(*plan.resumed)) {
    plan.keys.section("mesh").reject(
        "block",
        "the checkpoint has many blocks; give mesh.block and [refinement] as its run did, "
        "or name the checkpoint alone, without an input file");
  }
}

}  // namespace lodestone::detail

lodestone::OwnArray lodestone::array_of_field(const Domain& domain, const std::string& name,
                                              const Fields& fields, int field, Place place) {
  const Block& block = domain.block();
  const Index extra = stagger(place);
  Index shape = block.mesh_cells + extra;
  Range own = block.interior().shifted(block.offset);
  for (int axis = 0; axis < 3; ++axis) {
    own.end[axis] += own.end[axis] == block.mesh_cells[axis] ? extra[axis] : 0;
  }
  int planes = block.cells.z + extra.z;
  if (domain.has_tree()) {
    const detail::Tree& tree = domain.blocks().tree();
    const detail::RankAmong here = domain.blocks().here();
    shape = block.interior(place).in_block(0).extent();
    planes = shape.z;
    own = Range{{}, shape}.with(2, here.first_leaf(tree) * planes, here.end_leaf(tree) * planes);
    shape.z *= tree.size();
  }
  const detail::StoredField stored{fields, field, own.begin, planes, block.margin(1)};
  return {name,
          shape,
          {own},
          [stored](const Fields& piece) { detail::copy_piece(stored, piece, true); },
          [stored](const Fields& piece) { detail::copy_piece(stored, piece, false); }};
}
