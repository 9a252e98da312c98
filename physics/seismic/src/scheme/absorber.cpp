#include "scheme/absorber.hpp"

#include <fmt/format.h>

#include <cmath>

#include "lodestone/loops.hpp"

namespace lodestone::seismic::detail {
namespace {

constexpr int derivatives_per_axis = 6;

/// In the side slabs a PML also stretches z near the top. A sponge does not.
Slabs slabs_of(const Settings& settings, int axis) {
  const int cells = settings.grid.absorber[axis];
  const int high = settings.grid.mesh.cells[axis] - cells;
  return {axis < 2 || settings.absorber == Absorber::pml ? std::min(cells, high) : 0, high};
}

Range memory_range(const Settings& settings, int axis, const Range& cells) {
  const Slabs slabs = slabs_of(settings, axis);
  return settings.absorber == Absorber::pml
             ? cells.with(axis, slabs.folded(cells.begin[axis]), slabs.folded(cells.end[axis]))
             : Range{};
}

/// Unsplit and shifted in frequency (Zhang and Shen 2010), with OpenSWPC's profiles. `position` is
/// in cells from the lower end of the axis.
std::array<double, stretch::count> stretch_at(const Settings& settings, int axis, double position,
                                              double duration) {
  constexpr double speed = 6;  // km/s
  const double cells = settings.grid.absorber[axis];
  const double past_high = position - (settings.grid.mesh.cells[axis] - cells);
  const double depth = (position <= cells ? cells - position : std::max(past_high, 0.0)) / cells;
  const double log_reflection = -std::numbers::ln10 * (3 + std::log2(cells / 10));
  const double damping =
      -speed * log_reflection * depth / (cells * settings.grid.mesh.spacing(axis));
  const double shift = pi * (1 - depth) / duration;
  const double scale = 1 + 6 * depth * depth;
  const double dt = settings.dt;
  const double implicit = 1 + (shift + damping / scale) * dt / 2;
  return {(1 + shift * dt / 2) / (scale * implicit), -1 / (scale * implicit), 2 / implicit - 1,
          dt * damping / (scale * implicit)};
}

/// Cerjan et al. (1985). As in OpenSWPC, the upper side is half a cell from a mirror of the lower.
double sponge_at(const Settings& settings, int axis, int index, double position) {
  const Slabs slabs = slabs_of(settings, axis);
  const double from_end =
      index < slabs.low ? position : settings.grid.mesh.cells[axis] + 0.5 - position;
  return slabs.contains(index)
             ? std::exp(-0.09 * std::pow(1 - from_end / settings.grid.absorber[axis], 2))
             : 1;
}

Array make_profile(const Settings& settings, int axis, double duration) {
  const bool pml = settings.absorber == Absorber::pml;
  const int per_place = pml ? stretch::count : 1;
  const Range line{{}, {settings.grid.mesh.cells[axis], 1, 1}};
  const Array profile("absorber_profile", 2 * per_place, line, settings.double_precision);
  for (int field = 0; field < profile.count(); ++field) {
    std::vector<double> values(line.end.x, 1.0);
    for (int index = 0; settings.grid.absorber[axis] > 0 && index < line.end.x; ++index) {
      const double position = index + (field < per_place ? 0.5 : 1);
      values[index] = pml ? stretch_at(settings, axis, position, duration).at(field % per_place)
                          : sponge_at(settings, axis, index, position);
    }
    const Kokkos::View<double*> on_device = upload("lodestone::seismic::profile", values);
    profile.copy_from(Fields(on_device.data(), 1, line), field);
    Kokkos::fence();
  }
  return profile;
}

template <class Real, int Count>
void damp_box(const Array& array, const Triple<Layer>& layers, const Range& box) {
  const BasicFields<Real> fields = array.as<Real>();
  const BasicFields<Real> x = layers.x.profile.as<Real>();
  const BasicFields<Real> y = layers.y.profile.as<Real>();
  const BasicFields<Real> z = layers.z.profile.as<Real>();
  for_each(
      "lodestone::seismic::sponge", box, KOKKOS_LAMBDA(Index at) {
        LODESTONE_UNROLL
        for (int field = 0; field < Count; ++field) {
          const Index upper = Count == 3 ? along(field) : stress_stagger(field);
          fields(field, at) *=
              x(upper.x, along(0, at.x)) * y(upper.y, along(0, at.y)) * z(upper.z, along(0, at.z));
        }
      });
}

void extrapolate(const Array& fields, const Range& ghosts, Index inward) {
  for_each(
      "lodestone::seismic::extrapolate", ghosts, KOKKOS_LAMBDA(Index at) {
        for (int field = 0; field < fields.count(); ++field) {
          fields.set(field, at, 2 * fields(field, at + inward) - fields(field, at + 2 * inward));
        }
      });
}

}  // namespace

Triple<Layer> make_absorber(const Settings& settings, const Range& own, double duration) {
  const auto layer = [&](int axis) {
    return Layer{slabs_of(settings, axis), make_profile(settings, axis, duration),
                 Array("pml", derivatives_per_axis, memory_range(settings, axis, own),
                       settings.double_precision)};
  };
  return {layer(0), layer(1), layer(2)};
}

double layer_bytes(const Settings& settings, const Range& own) {
  std::int64_t cells = 0;
  for (int axis = 0; axis < 3; ++axis) {
    cells += memory_range(settings, axis, own).size();
  }
  return settings.bytes_of(derivatives_per_axis * cells);
}

std::vector<OwnArray> kept_in(const Triple<Layer>& layers, const Settings& settings) {
  std::vector<OwnArray> all;
  for (int axis = 0; axis < 3; ++axis) {
    const Range whole = memory_range(settings, axis, {{}, settings.grid.mesh.cells});
    const Array& memory = layers[axis].memory;
    for (int field = 0; !whole.empty() && field < derivatives_per_axis; ++field) {
      all.push_back(
          memory.kept(fmt::format("pml_{}_{}", "xyz"[axis], field), field, whole, memory.range()));
    }
  }
  return all;
}

void damp(const Array& fields, const Triple<Layer>& layers, const Range& own) {
  const auto in_box = fields.count() == 3
                          ? (fields.double_precision() ? damp_box<double, 3> : damp_box<float, 3>)
                          : (fields.double_precision() ? damp_box<double, 6> : damp_box<float, 6>);
  Range rest = own;
  for (int axis = 2; axis >= 0; --axis) {
    const int low = std::clamp(layers[axis].slabs.low, own.begin[axis], own.end[axis]);
    const int high = std::clamp(layers[axis].slabs.high, own.begin[axis], own.end[axis]);
    in_box(fields, layers, rest.with(axis, own.begin[axis], low));
    in_box(fields, layers, rest.with(axis, high, own.end[axis]));
    rest = rest.with(axis, low, high);
  }
}

void extrapolate_sides(const Array& fields, const Mesh& mesh, const Range& own) {
  // The ghost rows too, so that stations and snapshots find the same corners on any ranks.
  const Range rows = own.grown({1, 1, 0});
  for (int axis = 0; axis < 2; ++axis) {
    if (!mesh.periodic(axis) && own.begin[axis] == 0) {
      extrapolate(fields, rows.with(axis, -1, 0), along(axis));
    }
    if (const int end = mesh.cells[axis]; !mesh.periodic(axis) && own.end[axis] == end) {
      extrapolate(fields, rows.with(axis, end, end + 1), along(axis, -1));
    }
  }
}

}  // namespace lodestone::seismic::detail
