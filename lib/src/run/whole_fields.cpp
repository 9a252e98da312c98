#include "lodestone/whole_fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "lodestone/loops.hpp"
#include "run/stager.hpp"
#include "run/tree_snapshot.hpp"

namespace lodestone {
namespace {

using PieceAction = std::function<void(const Fields&)>;
using GivenArrays = std::map<std::string, std::span<const double>>;

void copy_over(const Range& range, const Fields& from, int from_field, const Fields& to,
               int to_field) {
  for_each(
      "lodestone::whole_fields::copy", range,
      KOKKOS_LAMBDA(Index at) { to(to_field, at) = from(from_field, at); });
  Kokkos::fence();
}

void copy_every_field(const Fields& from, const Fields& to) {
  for (int field = 0; field < from.count(); ++field) {
    copy_over(from.range(), from, field, to, field);
  }
}

/// The same memory, with its indices moved.
Fields shifted_piece(const Fields& piece, Index offset) {
  return piece.reshaped(piece.range().shifted(offset));
}

/// Calls `action` on pieces that tile `part`, in memory that both kernels and the host can reach.
void for_each_pinned_piece(const Range& part, const PieceAction& action) {
  if (part.empty()) {
    return;
  }
  const std::vector<Range> boxes = detail::cut(part, detail::largest_piece);
  const Kokkos::View<double*, PinnedSpace> buffer("lodestone::whole_fields::buffer",
                                                  static_cast<std::size_t>(boxes.front().size()));
  for (const Range& box : boxes) {
    action(Fields(buffer.data(), 1, box));
  }
}

/// Calls `action(row, start)` for each row of the piece, which begins at `start` in the whole
/// array.
template <class Action>
void for_each_row_in(const Fields& piece, Index shape, const Action& action) {
  const Range& box = piece.range();
  for (int z = box.begin.z; z < box.end.z; ++z) {
    for (int y = box.begin.y; y < box.end.y; ++y) {
      action(std::span(&piece(0, {box.begin.x, y, z}), static_cast<std::size_t>(box.extent().x)),
             box.begin.x + shape.x * (y + std::int64_t{shape.y} * z));
    }
  }
}

WholeField find_whole_field(Simulation& simulation, const std::string& name, int level,
                            std::size_t size) {
  for (const WholeField& field : whole_fields(simulation, level)) {
    if (field.info.name == name && std::cmp_equal(Range{{}, field.shape}.size(), size)) {
      return field;
    }
  }
  throw std::invalid_argument(fmt::format("the run has no field '{}' of {} values", name, size));
}

/// Copies a part of the whole array from the pieces that `fill` sets on the device.
void download_part(const Range& part, const PieceAction& fill, Index shape, std::span<double> all) {
  for_each_pinned_piece(part, [&](const Fields& piece) {
    fill(piece);
    Kokkos::fence();
    for_each_row_in(piece, shape, [&](std::span<double> row, std::int64_t start) {
      std::ranges::copy(row, all.begin() + start);
    });
  });
}

void download_from_blocks(const Domain& domain, const detail::NamedFields& fields,
                          const WholeField& field, int level, std::span<double> all) {
  const detail::Series series{
      .fields = {{.name = field.info.name}}, .level = level, .region = {{}, field.shape}};
  const detail::TreeSnapshot flat(domain, fields, series);
  const auto fill = [&](const Fields& to) { copy_over(to.range(), flat.uniform(0), 0, to, 0); };
  download_part(flat.own_cells(), fill, field.shape, all);
}

void download_saved(const Domain& domain, const WholeField& field, std::span<double> all) {
  const std::vector<FieldInfo>& saved = domain.saved();
  const auto position = std::ranges::find(saved, field.info.name, &FieldInfo::name) - saved.begin();
  const OwnArray array = array_of_field(domain, field.info.name, domain.state(),
                                        static_cast<int>(position), field.info.place);
  download_part(array.parts.front(), array.save, field.shape, all);
}

/// A map is derived on the last layer of cells along its axis, which is layer 0 of its array.
void download_derived(const Domain& domain, const detail::NamedFields& fields,
                      const WholeField& field, std::span<double> all) {
  const Block& block = domain.block();
  const Index offset = block.offset - (block.mesh_cells - field.shape);
  const auto fill = [&](const Fields& piece) {
    fields.copy(domain, field.info.name, shifted_piece(piece, Index{} - offset));
  };
  download_part(block.interior().shifted(offset).intersection({{}, field.shape}), fill, field.shape,
                all);
}

/// MPI counts in 32 bits.
void add_over_ranks(const Communicator& ranks, std::span<double> all) {
  constexpr auto most = static_cast<std::size_t>(detail::largest_piece);
  for (std::size_t first = 0; first < all.size(); first += most) {
    ranks.reduce(all.subspan(first, std::min(most, all.size() - first)), Reduction::sum);
  }
}

void check_given_values(const SettableField& field, Index shape, std::span<const double> values) {
  const Bounds& bounds = field.bounds;
  const auto bad = std::ranges::find_if_not(values, [&](double value) {
    const bool high_enough =
        bounds.excludes_lowest ? value > bounds.lowest : value >= bounds.lowest;
    return std::isfinite(value) && high_enough && value <= bounds.highest;
  });
  if (bad == values.end()) {
    return;
  }
  const Index at = unflatten(bad - values.begin(), shape);
  std::string wanted = "finite";
  if (std::isfinite(bounds.lowest)) {
    wanted +=
        fmt::format(" and {} {}", bounds.excludes_lowest ? "above" : "at least", bounds.lowest);
  }
  if (std::isfinite(bounds.highest)) {
    wanted += fmt::format(" and at most {}", bounds.highest);
  }
  throw InputError(fmt::format("{} would be {} at (z, y, x) = ({}, {}, {}); it must be {}",
                               field.name, *bad, at.z, at.y, at.x, wanted));
}

void check_given_arrays(Simulation& simulation, const GivenArrays& given) {
  for (const auto& [name, values] : given) {
    const SettableField field = find_settable(simulation, name);
    check_given_values(field, find_whole_field(simulation, name, 0, values.size()).shape, values);
  }
}

void upload_field(const Domain& domain, std::span<const double> all, const Fields& to, int field) {
  const Block& block = domain.block();
  const Place place = domain.saved()[field].place;
  for_each_pinned_piece(block.interior(place).shifted(block.offset), [&](const Fields& piece) {
    for_each_row_in(piece, block.mesh_cells + stagger(place),
                    [&](std::span<double> row, std::int64_t start) {
                      std::copy_n(all.begin() + start, row.size(), row.begin());
                    });
    const Fields local = shifted_piece(piece, Index{} - block.offset);
    copy_over(local.range(), local, 0, to, field);
  });
}

/// The settable fields, with the given values or else their present ones.
Fields settable_values(Domain& domain, Solver& solver, const GivenArrays& given) {
  const Fields values =
      domain.make_fields("lodestone::whole_fields::values", domain.state().count());
  const Fields derived("lodestone::whole_fields::derived", 1, domain.block().interior());
  copy_every_field(domain.state(), values);
  solver.prepare_output(domain);
  for (int field = 0; const SettableField& settable : solver.settable_fields()) {
    if (given.contains(settable.name)) {
      upload_field(domain, given.at(settable.name), values, field);
    } else if (!settable.name.empty() && settable.name != domain.saved()[field].name) {
      solver.derive(domain, settable.name, derived);
      copy_over(derived.range(), derived, 0, values, field);
    }
    ++field;
  }
  domain.fill_ghosts(values);
  return values;
}

}  // namespace

std::vector<WholeField> whole_fields(Simulation& simulation, int level) {
  const Domain& domain = simulation.domain();
  if (level < 0 || (level > 0 && !domain.has_tree())) {
    throw std::invalid_argument(fmt::format("the mesh has no level {}", level));
  }
  const Declaration& declaration = simulation.declaration();
  const Index cells = level > 0 ? domain.mesh().refined(level).cells : domain.mesh().cells;
  std::vector<WholeField> fields;
  for (const FieldInfo& info : declaration.fields) {
    if (info.place == Place::cell || !domain.has_tree()) {
      fields.push_back({info, cells + stagger(info.place)});
    }
  }
  for (const MapInfo& map : declaration.maps) {
    for (const FieldInfo& info : map.fields) {
      fields.push_back(
          {info, cells + along(map.axis, 1 - cells[map.axis]), map.axis, map.on_corners});
    }
  }
  return fields;
}

void read_whole_field(Simulation& simulation, const std::string& name, std::span<double> values,
                      int level) {
  const WholeField field = find_whole_field(simulation, name, level, values.size());
  const Domain& domain = simulation.domain();
  detail::NamedFields& fields = simulation.named_fields();
  // Each value comes from one rank, and adding the others' negative zeros changes none of its bits.
  std::ranges::fill(values, -0.0);
  fields.prepare(domain, simulation.time());
  if (domain.has_tree()) {
    download_from_blocks(domain, fields, field, level, values);
  } else if (field.map_axis || field.info.role == Role::derived) {
    download_derived(domain, fields, field, values);
  } else {
    download_saved(domain, field, values);
  }
  add_over_ranks(domain.communicator(), values);
}

SettableField find_settable(Simulation& simulation, const std::string& name) {
  if (simulation.domain().has_tree()) {
    throw InputError(fmt::format(
        "cannot set {} on a mesh of many blocks, which one array does not describe; give the start "
        "in [problem], or leave out [refinement] and mesh.block",
        name));
  }
  std::vector<std::string> names;
  for (const SettableField& field : simulation.solver().settable_fields()) {
    if (field.name.empty()) {
      continue;
    }
    if (field.name == name) {
      return field;
    }
    names.push_back(field.name);
  }
  throw InputError(
      names.empty()
          ? fmt::format("cannot set {}: this program takes its state from its input alone", name)
          : fmt::format("cannot set {}; the state is set through {}", name,
                        fmt::join(names, ", ")));
}

void set_whole_fields(Simulation& simulation, const GivenArrays& given) {
  if (given.empty()) {
    return;
  }
  Domain& domain = simulation.domain();
  Solver& solver = simulation.solver();
  domain.communicator().fail_together<InputError>([&] { check_given_arrays(simulation, given); });
  const Fields values = settable_values(domain, solver, given);
  solver.conserve(domain, values);
  copy_every_field(values, domain.state());
  simulation.state_changed();
}

}  // namespace lodestone
