#include "observables/surface_maps.hpp"

#include "lodestone/loops.hpp"

namespace lodestone::solar::detail {

/// The maps, in the order declared.
namespace map {
enum : std::uint8_t {
  green_intensity,
  intensity,
  flux,
  magnetogram,  // z, x, y
  velocity = magnetogram + 3,
  field = velocity + 3,
  temperature = field + 3,
  density,
  height,
  count
};
}

constexpr int centres = 0;
constexpr int corners = 1;
/// Roughly where the lines that magnetographs use are formed.
constexpr double magnetogram_depth = 0.1;

/// Follows 500 nm through the block's part of one column.
struct TraceColumn {
  Work work;
  radiation::Opacity opacity;
  Fields u;
  Fields depth;
  Fields own_depths;
  Fields maps;

  struct Medium {
    double thickness;  ///< of one cell
    double source;
  };

  KOKKOS_FUNCTION Medium medium(double density, double temperature, double pressure) const {
    const TablePlace<double> place = opacity.locate(temperature, pressure);
    return is_coronal(work, temperature, pressure)
               ? Medium{0, 0}
               : Medium{work.block.spacing.z * density * opacity.opacity(opacity.bins(), place),
                        opacity.source(opacity.bins(), place)};
  }

  KOKKOS_FUNCTION Medium on_corner(Index at) const {
    return medium(at_corner<double>(u, state::density, at),
                  at_corner<double>(work.thermal, thermal::temperature, at),
                  at_corner<double>(work.thermal, thermal::pressure, at));
  }

  KOKKOS_FUNCTION void operator()(Index column) const {
    double total = 0;
    for (Index at{column.x, column.y, work.block.cells.z - 1}; at.z >= 0; --at.z) {
      const double thickness = medium(u(state::density, at), work.thermal(thermal::temperature, at),
                                      work.thermal(thermal::pressure, at))
                                   .thickness;
      depth(0, at) = total + 0.5 * thickness;
      total += thickness;
    }
    own_depths(centres, column) = total;
    Medium below = on_corner(column);
    double intensity = work.block.offset.z == 0 ? below.source : 0;
    total = 0;
    for (Index at = column + along(2); at.z <= work.block.cells.z; ++at.z) {
      const Medium above = on_corner(at);
      const double thickness = 0.5 * (below.thickness + above.thickness);
      intensity = radiation::intensity_after(intensity, thickness, below.source, above.source);
      total += thickness;
      below = above;
    }
    own_depths(corners, column) = total;
    maps(map::green_intensity, column) = intensity;
  }
};

/// Sets the block's part of each map, which is 0 where a surface lies in another block.
struct SampleColumn {
  Work work;
  Fields u;
  Fields depth;
  Fields depths_above;
  Fields emergent;
  Fields maps;

  struct Surface {
    Index below;
    double share;  ///< of the way to the cell above
    double weight;
  };

  /// A surface that the mesh does not contain is taken at its nearest end.
  KOKKOS_FUNCTION Surface find(Index at, double tau) const {
    const Block& block = work.block;
    for (at.z = block.cells.z - 1; at.z >= 0; --at.z) {
      const int level = block.offset.z + at.z;
      const double here = depth(0, at);
      const double above = level == block.mesh_cells.z - 1 ? 0 : depth(0, at + along(2));
      if (above < tau && (here >= tau || level == 0)) {
        return {at, here > tau && above > 0 ? std::log(here / tau) / std::log(here / above) : 0, 1};
      }
    }
    return {{at.x, at.y, 0}, 0, 0};
  }

  KOKKOS_FUNCTION static double on(const Surface& surface, double below, double above) {
    return surface.weight * simd::lerp(below, above, surface.share);
  }

  KOKKOS_FUNCTION static double on(const Surface& surface, const Fields& fields, int field) {
    return on(surface, fields(field, surface.below), fields(field, surface.below + along(2)));
  }

  KOKKOS_FUNCTION double velocity(Index at, int axis) const {
    return u(state::momentum + axis, at) / u(state::density, at);
  }

  KOKKOS_FUNCTION void operator()(Index column) const {
    maps(map::green_intensity, column) *= std::exp(-depths_above(corners, column));
    maps(map::intensity, column) = emergent(radiation::Transfer::vertical_intensity, column);
    maps(map::flux, column) = emergent(radiation::Transfer::flux, column);
    const Surface lines = find(column, magnetogram_depth);
    const Surface unity = find(column, 1);
    const Index above = unity.below + along(2);
    for (int n = 0; n < 3; ++n) {
      const int axis = (n + 2) % 3;
      maps(map::magnetogram + n, column) = gauss_per_unit * on(lines, u, state::field + axis);
      maps(map::field + n, column) = gauss_per_unit * on(unity, u, state::field + axis);
      maps(map::velocity + n, column) =
          on(unity, velocity(unity.below, axis), velocity(above, axis));
    }
    maps(map::temperature, column) = on(unity, work.thermal, thermal::temperature);
    maps(map::density, column) = on(unity, u, state::density);
    maps(map::height, column) =
        on(unity, work.block.position(unity.below).z, work.block.position(above).z);
  }
};

namespace {

void add_depths_above(const Block& block, const Fields& above, const Fields& depth) {
  for_each(
      "lodestone::solar::add_depths", block.interior().with(2, 0, 1), KOKKOS_LAMBDA(Index at) {
        const double offset = above(centres, at);
        for (; at.z < block.cells.z; ++at.z) {
          depth(0, at) += offset;
        }
      });
}

}  // namespace

FieldInfo SurfaceMaps::depth_info() { return {.name = "optical_depth", .role = Role::derived}; }

std::vector<MapInfo> SurfaceMaps::declared() {
  return {{.name = "intensity",
           .fields = {{"intensity_500nm", "erg/cm**3/s/sr"},
                      {"intensity", "erg/cm**2/s/sr"},
                      {"flux", "erg/cm**2/s"}},
           .on_corners = true},
          {"magnetogram",
           {{"magnetogram_z", "gauss"}, {"magnetogram_x", "gauss"}, {"magnetogram_y", "gauss"}}},
          {"tau1",
           {{"tau1_velocity_z", "cm/s"},
            {"tau1_velocity_x", "cm/s"},
            {"tau1_velocity_y", "cm/s"},
            {"tau1_mag_field_z", "gauss"},
            {"tau1_mag_field_x", "gauss"},
            {"tau1_mag_field_y", "gauss"},
            {"tau1_temperature", "K"},
            {"tau1_density", "g/cm**3"},
            {"tau1_height", "cm"}}}};
}

SurfaceMaps::SurfaceMaps(const Domain& domain, const Fields& depth)
    : column_(domain.column()),
      own_depths_("lodestone::solar::own_depths", 2, columns_of(domain.block())),
      depths_above_("lodestone::solar::depths_above", 2, columns_of(domain.block())),
      maps_("lodestone::solar::maps", map::count, columns_of(domain.block())),
      depth_(depth) {}

void SurfaceMaps::pass_depths_down() const {
  const std::span<double> above = depths_above_.on_host();
  const std::span<double> own = own_depths_.on_host();
  const auto count = static_cast<int>(own.size());
  if (column_.rank() + 1 < column_.size()) {
    MPI_Recv(above.data(), count, MPI_DOUBLE, column_.rank() + 1, 0, column_.handle(),
             MPI_STATUS_IGNORE);
  }
  if (column_.rank() > 0) {
    std::transform(own.begin(), own.end(), above.begin(), own.begin(), std::plus());
    MPI_Send(own.data(), count, MPI_DOUBLE, column_.rank() - 1, 0, column_.handle());
  }
}

void SurfaceMaps::update(Domain& domain, const Stepper& stepper,
                         const radiation::Opacity& opacity) {
  const Work& work = stepper.work();
  const Fields& u = domain.state();
  for_each("lodestone::solar::trace_columns", columns_of(domain.block()),
           TraceColumn{work, opacity, u, depth_, own_depths_.fields(), maps_.fields()});
  pass_depths_down();
  add_depths_above(work.block, depths_above_.fields(), depth_);
  domain.fill_ghosts(depth_);
  for_each(
      "lodestone::solar::sample_columns", columns_of(domain.block()),
      SampleColumn{work, u, depth_, depths_above_.fields(), stepper.emergent(), maps_.fields()});
  maps_.sum_over(column_);
}

}  // namespace lodestone::solar::detail
