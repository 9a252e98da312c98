#include "lodestone/particles/grid.hpp"

#include <set>

namespace lodestone {

ParticleEnds usual_particle_ends(const Mesh& mesh) {
  ParticleEnds ends{};
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2 && !mesh.periodic(axis); ++side) {
      const bool is_origin = mesh.geometry == Geometry::spherical && axis == 0;
      ParticleEnd& end = ends.at(axis).at(side);
      end = mesh.reflects(axis, side) ? ParticleEnd::reflecting : ParticleEnd::open;
      if (mesh.singular(axis, side)) {
        end = is_origin ? ParticleEnd::reflecting : ParticleEnd::axis;
      }
    }
  }
  return ends;
}

ParticleGrid::ParticleGrid(const Domain& domain, const ParticleEnds& ends)
    : lattice_(domain.block()),
      metric_(domain.metric()),
      block_cells_(domain.block().cells),
      rank_(domain.communicator().rank()),
      finest_(domain.finest_level()),
      lets_out_(domain.communicator().size() > 1) {
  const Mesh& mesh = domain.mesh();
  std::vector<double> faces;
  for (const std::vector<double>& own : mesh.faces) {
    faces.insert(faces.end(), own.begin(), own.end());
  }
  faces_ = upload("lodestone::particles::faces", faces);
  const double* next = faces_.data();
  for (int axis = 0; axis < 3; ++axis) {
    axes_.at(axis) = {mesh.lower[axis],
                      mesh.upper[axis],
                      1 / mesh.spacing(axis),
                      mesh.stretched(axis) ? next : nullptr,
                      nullptr,
                      mesh.cells[axis],
                      1,
                      ends.at(axis)};
    next += mesh.faces.at(axis).size();
    lets_out_ = lets_out_ || std::ranges::count(ends.at(axis), ParticleEnd::open) > 0;
  }
  index_blocks(domain);
}

void ParticleGrid::index_blocks(const Domain& domain) {
  const std::vector<PlacedBlock> blocks = domain.all_blocks();
  is_one_block_ = blocks.size() == 1;
  std::vector<int> roots;
  Index first_root;
  int root_count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    std::set<int> starts;
    for (const PlacedBlock& block : blocks) {
      const int start = block.cells.begin[axis] >> block.level;
      starts.insert(domain.has_tree() ? start - start % block_cells_[axis] : start);
    }
    first_root[axis] = static_cast<int>(roots.size());
    for (int cell = 0, place = -1; cell < axes_.at(axis).cells; ++cell) {
      roots.push_back(place += starts.contains(cell) ? 1 : 0);
    }
    axes_.at(axis).root_step =
        std::exchange(root_count, root_count * static_cast<int>(starts.size()));
  }
  std::vector<int> nodes(static_cast<std::size_t>(root_count));
  for (int leaf = 0; const PlacedBlock& block : blocks) {
    const Index root = coarsened(block.cells.begin, block.level);
    int node = 0;
    for (int axis = 0; axis < 3; ++axis) {
      node += axes_.at(axis).root_step * roots[first_root[axis] + root[axis]];
    }
    for (int level = 1; level <= block.level; ++level) {
      if (nodes[node] >= 0) {
        nodes[node] = ~static_cast<int>(nodes.size());
        nodes.resize(nodes.size() + 8);
      }
      node = ~nodes[node] + child_of(coarsened(block.cells.begin, block.level - level));
    }
    nodes[node] = leaf++;
  }
  roots_ = upload("lodestone::particles::roots", roots);
  nodes_ = upload("lodestone::particles::nodes", nodes);
  blocks_ = upload("lodestone::particles::blocks", blocks);
  for (int axis = 0; axis < 3; ++axis) {
    axes_.at(axis).roots = roots_.data() + first_root[axis];
  }
}

}  // namespace lodestone
