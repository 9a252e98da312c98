#include "terms/fourier_poisson.hpp"

#include <numbers>

#include "lodestone/linear/pencils.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

constexpr const char* modes_label = "lodestone::mhd::gravity_modes";

/// Of the mode at `index` of a transform, from minus half the length to half of it.
constexpr int signed_wave(int index, int length) {
  return 2 * index > length ? index - length : index;
}

/// Of minus the second difference, for this many wavelengths in a length of `cells`.
constexpr double eigenvalue(double waves, int cells, double spacing) {
  const double root = 2 * std::sin(std::numbers::pi * waves / cells) / spacing;
  return cells > 1 ? root * root : 0;
}

/// `offset` leads from the block's indices to those of the modes.
template <class Real>
void load_density(const BasicFields<Real>& u, const Range& cells, Index offset, double usual,
                  const Fields& modes) {
  for_each(
      "lodestone::mhd::gravity_sources", modes.range(), KOKKOS_LAMBDA(Index at) {
        modes(0, at) = cells.contains(at - offset) ? u(state::density, at - offset) - usual : 0;
        modes(1, at) = 0;
      });
}

/// Collective. That of the first cell of the mesh.
template <class Real>
double first_density(const Domain& domain, const BasicFields<Real>& u) {
  const Range first{{}, domain.block().offset == Index{} ? Index{1, 1, 1} : Index{}};
  const double own = sum_over(
      "lodestone::mhd::gravity_sources", first,
      KOKKOS_LAMBDA(Index at) { return static_cast<double>(u(state::density, at)); });
  return domain.communicator().reduce(own, Reduction::sum);
}

/// Between the transforms along y and x: takes out the shear, so that x becomes periodic (Gammie
/// 2001). The ends have slid by the share `slip` of the box.
void turn_phases(const Fields& modes, Index shape, double slip) {
  for_each(
      modes_label, modes.range(), KOKKOS_LAMBDA(Index at) {
        const double angle =
            -2 * std::numbers::pi * signed_wave(at.y, shape.y) * slip * at.x / shape.x;
        const double real = modes(0, at);
        modes(0, at) = real * std::cos(angle) - modes(1, at) * std::sin(angle);
        modes(1, at) = real * std::sin(angle) + modes(1, at) * std::cos(angle);
      });
}

void tabulate_horizontal(const Fields& out, Vec3 spacing, double slip) {
  const Index shape = out.range().end;
  for_each(
      modes_label, out.range(), KOKKOS_LAMBDA(Index at) {
        const int along_y = signed_wave(at.y, shape.y);
        out(0, at) = eigenvalue(signed_wave(at.x, shape.x) + along_y * slip, shape.x, spacing.x) +
                     eigenvalue(along_y, shape.y, spacing.y);
      });
}

void invert_laplacian(const Fields& horizontal, const Fields& vertical, double strength,
                      const Fields& modes) {
  for_each(
      modes_label, modes.range(), KOKKOS_LAMBDA(Index at) {
        const double factor =
            at == Index{} ? 0 : -strength / (horizontal(0, at) + vertical(0, {at.z, 0, 0}));
        modes(0, at) *= factor;
        modes(1, at) *= factor;
      });
}

/// Solves for one horizontal mode of a slab, in place.
struct SlabColumn {
  Fields horizontal;
  Fields heights;
  Fields modes;
  Fields spare;
  double strength;

  KOKKOS_FUNCTION double centre(int z) const { return heights(0, {z, 0, 0}); }
  KOKKOS_FUNCTION double width(int z) const { return heights(1, {z, 0, 0}); }

  /// The mean has the potential 2πG Σ m |z - z'|.
  KOKKOS_FUNCTION void solve_mean(Index foot, int top) const {
    double total = 0;
    double potential = 0;
    for (int z = 1; z < top; ++z) {
      const double source = strength * width(z) * modes(0, foot + along(2, z));
      total += source;
      potential += 0.5 * source * (centre(z) - centre(0));
    }
    double slope = -0.5 * total;
    for (int z = 0; z <= top; ++z) {
      double& value = modes(0, foot + along(2, z));
      slope += strength * width(z) * value;
      value = potential;
      potential += z < top ? slope * (centre(z + 1) - centre(z)) : 0;
    }
  }

  /// By how much a mode falls off from one empty cell to the next.
  KOKKOS_FUNCTION static double decay(double square, double gap) {
    const double half = 0.5 * square * gap * gap;
    return 1 / (1 + half + std::sqrt(half * (half + 2)));
  }

  /// Thomas's algorithm. `spare` holds the share of the next plane's value in each.
  KOKKOS_FUNCTION void solve_wave(Index foot, int top, double square) const {
    const auto at = [foot](int z) { return foot + along(2, z); };
    const double top_decay = decay(square, centre(top) - centre(top - 1));
    spare(0, foot) = decay(square, centre(1) - centre(0));
    for (int z = 1; z < top; ++z) {
      const double below = 1 / (centre(z) - centre(z - 1));
      const double above = 1 / (centre(z + 1) - centre(z));
      const double pivot = below * (1 - spare(0, at(z - 1))) + square * width(z) +
                           above * (z + 1 < top ? 1 : 1 - top_decay);
      spare(0, at(z)) = z + 1 < top ? above / pivot : 0;
      for (int part = 0; part < 2; ++part) {
        modes(part, at(z)) =
            (below * modes(part, at(z - 1)) - strength * width(z) * modes(part, at(z))) / pivot;
      }
    }
    for (int part = 0; part < 2; ++part) {
      modes(part, at(top)) = top_decay * modes(part, at(top - 1));
      for (int z = top - 2; z >= 0; --z) {
        modes(part, at(z)) += spare(0, at(z)) * modes(part, at(z + 1));
      }
    }
  }

  KOKKOS_FUNCTION void operator()(Index foot) const {
    const int top = modes.range().end.z - 1;
    foot == Index{} ? solve_mean(foot, top) : solve_wave(foot, top, horizontal(0, foot));
  }
};

void take_real_part(const Fields& modes, Index offset, const Fields& potential) {
  for_each(
      "lodestone::mhd::copy_potential", modes.range(),
      KOKKOS_LAMBDA(Index at) { potential(0, at - offset) = modes(0, at); });
}

/// Fields along x, from `value(field, x)`.
Fields host_table(int count, int length, const std::function<double(int, int)>& value) {
  const Fields table(modes_label, count, {{}, {length, 1, 1}});
  for (int field = 0; field < count; ++field) {
    const auto host = Kokkos::create_mirror_view(table.view(field));
    for (int x = 0; x < length; ++x) {
      host(0, 0, x) = value(field, x);
    }
    Kokkos::deep_copy(table.view(field), host);
  }
  return table;
}

/// The block's cells among the modes. In a slab they have one more plane at each wall.
Range own_modes(const Block& block, bool slab) {
  const Range cells = block.interior().shifted(block.offset + along(2, slab ? 1 : 0));
  return slab ? cells.with(2, cells.begin.z == 1 ? 0 : cells.begin.z,
                           cells.end.z + (cells.end.z > block.mesh_cells.z ? 1 : 0))
              : cells;
}

}  // namespace

FourierPoisson::FourierPoisson(Workspace& work)
    : work_(&work),
      slab_(work.settings.self_gravity.kind == SelfGravityKind::slab),
      shape_(work.settings.mesh.cells + along(2, slab_ ? 2 : 0)),
      own_(own_modes(work.domain.block(), slab_)),
      transforms_{linear::FourierTransform(shape_.x, 0), linear::FourierTransform(shape_.y, 1),
                  linear::FourierTransform(shape_.z, 2)},
      horizontal_(modes_label, 1, {{}, {shape_.x, shape_.y, 1}}),
      modes_(modes_label, 2, own_),
      spare_(modes_label, 2, own_),
      potential_(work.domain.make_fields("lodestone::mhd::potential", 1)) {
  const Mesh& mesh = work.settings.mesh;
  if (slab_) {
    heights_ = host_table(2, shape_.z, [&](int field, int z) {
      return field == 0 ? mesh.centre(2, z - 1) : mesh.width(2, z - 1);
    });
  } else {
    vertical_ = host_table(1, shape_.z, [&](int /*field*/, int z) {
      return eigenvalue(z, shape_.z, mesh.spacing(2));
    });
  }
}

double FourierPoisson::bytes(const Block& block) {
  const int copies = block.cells == block.mesh_cells ? 4 : 8;
  return sizeof(double) *
         static_cast<double>(copies * block.interior().size() + block.allocated().size());
}

void FourierPoisson::move_to(const Range& wanted) {
  modes_ = linear::redistribute(modes_, wanted, work_->domain.communicator());
  const bool fits = spare_.range().size() == wanted.size();
  spare_ = fits ? spare_.reshaped(wanted) : Fields(modes_label, 2, wanted);
}

void FourierPoisson::gather_lines(int axis) {
  if (shape_[axis] > 1) {
    move_to(linear::pencil_of(shape_, axis, work_->domain.communicator()));
  }
}

void FourierPoisson::transform(int axis, Direction direction) {
  const Range lines = modes_.range();
  transforms_.at(axis).apply(direction, lines, modes_, spare_);
}

void FourierPoisson::solve_columns(double slip) {
  const Mesh& mesh = work_->settings.mesh;
  // The transforms leave out a division by their lengths.
  const double strength = 4 * std::numbers::pi * work_->settings.self_gravity.constant /
                          (mesh.cell_count() / (slab_ ? mesh.cells.z : 1));
  tabulate_horizontal(horizontal_, {mesh.spacing(0), mesh.spacing(1), 0}, slip);
  gather_lines(2);
  if (slab_) {
    for_each(modes_label, modes_.range().with(2, 0, 1),
             SlabColumn{horizontal_, heights_, modes_, spare_, strength});
    return;
  }
  transform(2, Direction::forward);
  invert_laplacian(horizontal_, vertical_, strength, modes_);
  transform(2, Direction::backward);
}

template <class Real>
void FourierPoisson::solve(const BasicFields<Real>& u, double time) {
  Domain& domain = work_->domain;
  const Index offset = domain.block().offset + along(2, slab_ ? 1 : 0);
  const double slip = work_->boundaries.shear().slid_share(time);
  const auto turn = [&](double share) {
    if (share != 0 && shape_.y > 1) {
      turn_phases(modes_, shape_, share);
    }
  };
  // In a periodic box one cell's density is taken from all, which changes only the mean. The
  // round-off then scales with the contrast, however faint that is.
  load_density(u, domain.block().interior(), offset, slab_ ? 0 : first_density(domain, u), modes_);
  gather_lines(1);
  transform(1, Direction::forward);
  turn(slip);
  gather_lines(0);
  transform(0, Direction::forward);
  solve_columns(slip);
  gather_lines(0);
  transform(0, Direction::backward);
  turn(-slip);
  gather_lines(1);
  transform(1, Direction::backward);
  move_to(own_);
  take_real_part(modes_, offset, potential_);
  domain.exchange_ghosts(potential_);
  work_->boundaries.shear().fill_first_ghosts(potential_, time);
}

template void FourierPoisson::solve(const BasicFields<float>&, double);
template void FourierPoisson::solve(const Fields&, double);

}  // namespace lodestone::mhd::detail
