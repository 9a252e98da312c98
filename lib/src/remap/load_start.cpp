#include <fmt/format.h>

#include "io/seal.hpp"
#include "lodestone/domain.hpp"
#include "lodestone/loops.hpp"
#include "remap/start_source.hpp"

namespace lodestone {
namespace {

/// Copies one field of a patch to `places` of `values`, which lie `offset` from the patch's own.
void copy_from_patch(const detail::Patch& patch, int from, const Range& places, Index offset,
                     const Fields& values, int field) {
  const Kokkos::View<double*, PinnedSpace> buffer(
      Kokkos::view_alloc("lodestone::start::buffer", Kokkos::WithoutInitializing),
      static_cast<std::size_t>(places.size()));
  double* next = buffer.data();
  visit_on_host(places, [&](Index at) { *next++ = patch(from, at + offset); });
  const Fields piece(buffer.data(), 1, places);
  for_each(
      "lodestone::start::copy", places,
      KOKKOS_LAMBDA(Index at) { values(field, at) = piece(0, at); });
  Kokkos::fence();
}

void refuse_damage(const StartFile& file, const Communicator& ranks) {
  if (!file.earlier().root_mesh() || !file.is_checkpoint()) {
    return;
  }
  if (const std::string damage = detail::find_damage(file.path(), ranks); !damage.empty()) {
    throw InputError(fmt::format(
        "cannot start from {}: {}; name another checkpoint or, if you have edited this one, delete "
        "its attribute 'input' and give its mesh and physics yourself",
        file.path().string(), damage));
  }
}

}  // namespace

void StartFile::load(const Domain& domain, const StartFields& fields, const Fields& values,
                     const std::optional<Mesh>& part) const {
  if (domain.finest_level() == 0) {
    refuse_damage(*this, domain.communicator());
  }
  detail::StartSource source(*this, part.value_or(domain.mesh()), fields);
  if (const StartField& first = fields.list.front();
      domain.has_tree() && !source.has_blocks() && has_cells_of(domain.mesh())) {
    // The file has nothing for finer levels. After this call the run loop interpolates them.
    domain.load(path_, first.dataset, values, first.field);
  }
  const Block& shape = domain.block();
  for (int block = 0; block < shape.count; ++block) {
    const Placement& place = domain.placements()[block];
    const auto take = [&](const detail::Patch& patch) {
      const Range cells = patch.cells().shifted(Index{} - place.offset).in_block(block);
      for (int from = 0; const StartField& field : fields.list) {
        if (field.field != StartField::unused) {
          const Range places =
              detail::places_of(cells, field.place).intersection(shape.interior(field.place));
          copy_from_patch(patch, from, places, place.offset, values, field.field);
        }
        ++from;
      }
    };
    const Mesh& target = part ? *part : domain.mesh(place.level);
    const Range cells =
        Range{place.offset, place.offset + shape.cells}.intersection({{}, target.cells});
    if (!cells.empty()) {
      source.sample(target, cells, take);
    }
  }
}

}  // namespace lodestone
