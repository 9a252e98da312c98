#pragma once

// A tile sweep does a whole chain of stencils in one pass through memory. It cuts a range into
// tiles, and gives each to a team: a block of threads on a GPU, one thread on a CPU. The team takes
// its tile one plane of z at a time, in phases. Each phase visits the sites of a plane, and leaves
// its results for the next in scratch memory, which is shared memory on a GPU and cache on a CPU.
//
// A body provides `static constexpr TileNeeds needs`, and `void operator()(Tile&) const` for any
// Tile. Tiles overlap by their rims, so a result on the rim is worked out twice, with one value.

#include <array>
#include <climits>

#include "lodestone/simd.hpp"

namespace lodestone::simd {

struct TileNeeds {
  /// The layers of sites round a tile's own cells, along x and y unless those are collapsed.
  int rim = 1;
  /// The layers that the wide planes have beyond the rim: 2 at most.
  int reach = 0;
  int wide_planes = 0;
  /// Planes with a value for each site, which its neighbours may read after a `sync`.
  int shared_planes = 0;
  /// Values that each site keeps to itself, from phase to phase and from plane to plane.
  int own_values = 0;
  /// On a GPU: how many of the first own values stay in registers, the threads of a team, and the
  /// teams on a multiprocessor.
  int in_registers = 0;
  int threads = 256;
  int teams = 2;
};

}  // namespace lodestone::simd

namespace lodestone::detail {

/// The sites of a CPU's tile. Its scratch then stays near the core, and its rows are long enough
/// for the processor to prefetch. The odd part keeps the planes from evicting each other.
inline constexpr int cpu_tile_sites = 2048 + 16;

/// A race detector would report the idle threads of `Tile::each_at_least`.
#ifdef LODESTONE_BOUNDS_CHECK
inline constexpr bool keeps_phases_to_their_ranges = true;
#else
inline constexpr bool keeps_phases_to_their_ranges = false;
#endif

/// The sizes of a team and of its scratch, in elements. At least one other plane lies on either
/// side of the shared ones, so that a site at the edge may read past them.
struct TileStorage {
  int teams;
  int sites;
  int wide_sites;
  int in_registers;
  int elements;

  constexpr TileStorage(const simd::TileNeeds& needs, int team_count, int site_count)
      : teams(team_count),
        sites(site_count),
        wide_sites(on_gpu ? sites + 2 * needs.reach * (half_perimeter(sites) + 2 * needs.reach)
                          : sites / 2 * 3),
        in_registers(on_gpu ? needs.in_registers : 0),
        elements(std::max(needs.wide_planes, 1) * wide_sites +
                 (needs.shared_planes + std::max(needs.own_values - in_registers, 1)) * sites) {}

  /// A GPU with too little shared memory for the needs takes one smaller team.
  static constexpr TileStorage fit(const simd::TileNeeds& needs, int element_bytes) {
    TileStorage storage(needs, on_gpu ? needs.teams : 1, on_gpu ? needs.threads : cpu_tile_sites);
    while (storage.elements * element_bytes > scratch_bytes_per_team(storage.teams)) {
      storage = {needs, 1, storage.teams > 1 ? storage.sites : storage.sites - simd::warp_size};
    }
    return storage;
  }

 private:
  /// Of a tile that is somewhat wider than it is long.
  static constexpr int half_perimeter(int sites) {
    int side = 1;
    while (side * side < sites) {
      ++side;
    }
    return 2 * side + side / 8;
  }
};

/// How a range is cut into tiles, and how their rows lie in scratch.
struct Tiling {
  Index size;      ///< in cells; the last tile along an axis may be smaller
  Index count;     ///< in each block
  int pitch;       ///< the elements of a row of sites
  int wide_pitch;  ///< those of a row of a wide plane
};

/// All that the choice of a Tiling depends on.
struct TilingProblem {
  std::array<int, 3> extent;
  std::array<int, 3> rim;
  std::array<int, 2> reach;
  int width;  ///< of a Pack
  int sites;
  int wide_sites;
  int teams_at_once;
  int blocks;

  auto operator<=>(const TilingProblem&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// The cut that takes the least time, counting the rims and the teams that idle in the last round.
Tiling best_tiling(const TilingProblem& problem);

}  // namespace lodestone::detail

namespace lodestone::simd {

/// A Site of a tile, with its places in the scratch planes. A `shift` is a sum of the Tile's steps.
template <class Real, class Body>
class TileSite : public BasicSite<Real> {
  static constexpr auto storage = detail::TileStorage::fit(Body::needs, sizeof(Real));
  static constexpr int plane_size = storage.sites;
  static constexpr int wide_planes = Body::needs.wide_planes;
  static constexpr int wide_plane_size = storage.wide_sites;
  static constexpr int in_registers = storage.in_registers;
  static constexpr int first_own_plane = Body::needs.shared_planes - in_registers;

 public:
  using Pack = PackOf<Real>;

  LODESTONE_INLINE TileSite(const BasicSite<Real>& site, Real* wide, Real* shared, Pack* registers)
      : BasicSite<Real>(site), wide_(wide), shared_(shared), registers_(registers) {}

  LODESTONE_INLINE Pack wide(int plane, int shift = 0) const {
    return load_pack(wide_ + plane * wide_plane_size + shift);
  }
  /// Sets all wide planes, in the lanes that count.
  template <std::size_t Count>
  LODESTONE_INLINE void set_wide(const std::array<Pack, Count>& values) const {
    const auto store_with = [&](const auto& store) {
      LODESTONE_UNROLL
      for (int plane = 0; plane < wide_planes; ++plane) {
        store(wide_ + plane * wide_plane_size, values[plane]);
      }
    };
    if (this->lanes().all()) {
      store_with([](Real* address, Pack value) { simd::store(address, value); });
    } else if (*this) {
      store_with([mask = this->lanes().mask()](Real* address, Pack value) {
        simd::store(address, mask ? value : load_pack(address));
      });
    }
  }

  LODESTONE_INLINE Pack shared(int plane, int shift = 0) const {
    return load_pack(shared_ + plane * plane_size + shift);
  }
  LODESTONE_INLINE void share(int plane, Pack value) const {
    simd::store(shared_ + plane * plane_size, value);
  }

  /// For a value in a register, the compiler must know `n`.
  LODESTONE_INLINE Pack own(int n) const {
    return n < in_registers ? registers_[n] : shared(first_own_plane + n);
  }
  LODESTONE_INLINE void keep(int n, Pack value) const {
    if (n < in_registers) {
      registers_[n] = value;
    } else {
      share(first_own_plane + n, value);
    }
  }

 private:
  Real* wide_;
  Real* shared_;
  Pack* registers_;
};

/// One team's part of a tile sweep. Each range that a phase takes lies in one plane of z.
template <class Real, class Body>
class Tile {
  static constexpr auto storage = detail::TileStorage::fit(Body::needs, sizeof(Real));
  static constexpr int width = width_of<Real>;
  static constexpr int wide_elements = std::max(Body::needs.wide_planes, 1) * storage.wide_sites;
  static constexpr int register_count = storage.in_registers + 1;
  static constexpr int rim = Body::needs.rim;
  static constexpr int reach = Body::needs.reach;

 public:
  using Site = TileSite<Real, Body>;

  LODESTONE_INLINE Tile(const Lattice& lattice, const Range& cells, const detail::Tiling& tiling,
                        Real* scratch)
      : lattice_(lattice),
        tiling_(tiling),
        cells_(cells),
        sites_(cells.grown(across(rim))),
        scratch_(scratch),
        own_(column_of_thread()),
        place_beyond_(find_place_beyond()) {}

  /// The cells that belong to this tile and no other.
  LODESTONE_INLINE const Range& cells() const { return cells_; }
  /// The cells and their rim, in the plane `z`.
  LODESTONE_INLINE Range sites(int z) const { return sites_.with(2, z, z + 1); }

  /// The shifts to the next site in the shared planes and in the wide ones. They are 0 along z and
  /// along a collapsed axis.
  LODESTONE_INLINE int step(int axis) const { return step(axis, tiling_.pitch); }
  LODESTONE_INLINE int wide_step(int axis) const { return step(axis, tiling_.wide_pitch); }

  /// Calls `phase(const Site&)` for the sites in `range`.
  template <class Phase>
  LODESTONE_INLINE void each(const Range& range, const Phase& phase) {
    if constexpr (!on_gpu) {
      each_pack(range.intersection(sites(range.begin.z)), phase);
    } else if (own_.lies_in(range)) {
      phase(site_of(own_, range.begin.z, true));
    }
  }

  /// The same, but a GPU calls `phase` on every thread, which spares it tests and registers. So
  /// `phase` may write to memory only through a `part_in` of its site that tests true. Sites
  /// outside `range` may read scratch that is being written, and get values of no use.
  template <class Phase>
  LODESTONE_INLINE void each_at_least(const Range& range, const Phase& phase) {
    if constexpr (on_gpu && !detail::keeps_phases_to_their_ranges) {
      phase(site_of(own_, range.begin.z, own_.exists));
    } else {
      each(range, phase);
    }
  }

  /// For the places in `range` that the wide planes have beyond the sites, in line with them along
  /// x or y. `phase` may use no other scratch.
  template <class Phase>
  LODESTONE_INLINE void each_beyond(const Range& range, const Phase& phase) {
    if constexpr (on_gpu) {
      // The test is never true, but keeps the compiler from holding the whole Column in registers.
      const int place = place_beyond_ + (range.begin.z == INT_MIN ? 1 : 0);
      const Column column = column_at(sites_.begin.x - reach + (place & 0xffff),
                                      sites_.begin.y - reach + (place >> 16), place >= 0);
      if (column.lies_in(range)) {
        phase(site_of(column, range.begin.z, true));
      }
    } else {
      for (int end = 0; end < 4; ++end) {
        const int axis = end / 2;
        const int layers = across(reach)[axis];
        const int first = end % 2 == 0 ? sites_.begin[axis] - layers : sites_.end[axis];
        each_pack(range.intersection(sites(range.begin.z).with(axis, first, first + layers)),
                  phase);
      }
    }
  }

  /// A function that gives `load(site)` in a later phase in the plane `z`. A GPU makes the call at
  /// once, so that the phases in between hide the latency of memory. A CPU makes it in that phase.
  template <class Load>
  LODESTONE_INLINE auto load_early(int z, const Load& load) {
    if constexpr (on_gpu) {
      return [values = load(site_of(own_, z, true))](const Site& /*site*/) { return values; };
    } else {
      return load;
    }
  }

  /// Waits until all sites have finished the phases before it.
  LODESTONE_INLINE void sync() const { detail::wait_for_team(); }

 private:
  /// A place in every plane, which on a GPU belongs to one thread for the whole sweep.
  struct Column {
    int x;
    int y;
    bool exists;  ///< false for a thread to spare, whose place is that of another
    int in_wide;
    std::int64_t offset;

    constexpr bool lies_in(const Range& range) const {
      return exists && range.contains(Index{x, y, range.begin.z});
    }
  };

  LODESTONE_INLINE Index across(int layers) const {
    return {lattice_.active(0) ? layers : 0, lattice_.active(1) ? layers : 0, 0};
  }

  LODESTONE_INLINE int step(int axis, int pitch) const {
    return axis < 2 && lattice_.active(axis) ? (axis == 0 ? 1 : pitch) : 0;
  }

  LODESTONE_INLINE Column column_at(int x, int y, bool exists) const {
    const int row = y - sites_.begin.y + across(reach).y;
    const int margin = (tiling_.wide_pitch - tiling_.pitch) / 2;
    return {x, y, exists, row * tiling_.wide_pitch + margin + x - sites_.begin.x,
            lattice_.offset({x, y, 0, cells_.begin.block})};
  }

  LODESTONE_INLINE Column column_of_thread() const {
    const int row = detail::rank_in_team() / tiling_.pitch;
    const Index place = sites_.begin + Index{detail::rank_in_team() - row * tiling_.pitch, row, 0};
    const Index inside = sites_.nearest(place);
    return column_at(inside.x, inside.y, inside == place);
  }

  /// The first threads take the rows beyond both ends of y, and the next the places beyond x. Each
  /// gets x + 2^16 y, counted from the corner of the wide planes; the others get -1.
  LODESTONE_INLINE int find_place_beyond() const {
    const Index extent = sites_.extent();
    const auto outside = [](int layer, int sites) { return layer < reach ? layer : layer + sites; };
    const int rank = detail::rank_in_team();
    const int past_rows = rank - 2 * across(reach).y * extent.x;
    if (past_rows < 0) {
      return reach + rank % extent.x + (outside(rank / extent.x, extent.y) << 16);
    }
    constexpr int per_row = reach > 0 ? 2 * reach : 1;
    return past_rows < 2 * across(reach).x * extent.y
               ? outside(past_rows % per_row, extent.x) + ((reach + past_rows / per_row) << 16)
               : -1;
  }

  LODESTONE_INLINE Site site_of(const Column& column, int z, bool counts) {
    return {{LanesOf<Real>::all_or_none({column.x, column.y, z, cells_.begin.block}, counts),
             column.offset + z * lattice_.step(2)},
            scratch_ + column.in_wide,
            scratch_ + wide_elements + detail::rank_in_team(),
            registers_.data()};
  }

  /// The Packs start a whole number of Packs from the first site, so that scratch is aligned.
  template <class Phase>
  LODESTONE_APART LODESTONE_FLATTEN void each_pack(const Range range, const Phase& phase) {
    const int first_x = sites_.begin.x + ((range.begin.x - sites_.begin.x) & -width);
    for (int y = range.begin.y; y < range.end.y && !range.empty(); ++y) {
      const Column start = column_at(0, y, true);
      const std::int64_t offset = start.offset + range.begin.z * lattice_.step(2);
      Real* const wide = scratch_ + start.in_wide;
      Real* const shared =
          scratch_ + wide_elements + (y - sites_.begin.y) * tiling_.pitch - sites_.begin.x;
      for (int x = first_x; x < range.end.x; x += width) {
        phase(Site(
            {{{x, y, range.begin.z, cells_.begin.block}, range.begin.x, range.end.x}, offset + x},
            wide + x, shared + x, nullptr));
      }
    }
  }

  const Lattice& lattice_;
  const detail::Tiling& tiling_;
  Range cells_;
  Range sites_;
  Real* scratch_;
  Column own_;
  int place_beyond_;
  std::array<PackOf<Real>, register_count> registers_{};
};

}  // namespace lodestone::simd

namespace lodestone::detail {

template <class Real, class Body>
struct ForTile {
  simd::Lattice lattice;
  Range range;
  Tiling tiling;
  Body body;

  LODESTONE_INLINE void operator()(int team, int block, void* scratch) const {
    [[maybe_unused]] const std::conditional_t<simd::is_narrow<Real>, simd::FlushSubnormals, int>
        flush{};
    const Index place = unflatten(static_cast<unsigned>(team), tiling.count);
    const Index& size = tiling.size;
    const Index begin =
        range.begin + Index{place.x * size.x, place.y * size.y, place.z * size.z, block};
    simd::Tile<Real, Body> tile(lattice, Range{begin, begin + size}.intersection(range), tiling,
                                static_cast<Real*>(scratch));
    body(tile);
  }
};

}  // namespace lodestone::detail

namespace lodestone::simd {

/// Calls `body(Tile&)` for tiles that cover `range`.
template <class Real = double, class Body>
void sweep_tiles(const char* label, const Lattice& lattice, const Range& range, const Body& body) {
  constexpr auto storage = detail::TileStorage::fit(Body::needs, sizeof(Real));
  if (range.empty()) {
    return;
  }
  const Index extent = range.extent();
  const auto layers = [&](int axis, int count) { return lattice.active(axis) ? count : 0; };
  constexpr int rim = Body::needs.rim;
  const detail::Tiling tiling =
      detail::best_tiling({{extent.x, extent.y, extent.z},
                           {layers(0, rim), layers(1, rim), layers(2, rim)},
                           {layers(0, Body::needs.reach), layers(1, Body::needs.reach)},
                           width_of<Real>,
                           storage.sites,
                           storage.wide_sites,
                           storage.teams * detail::team_hosts(),
                           range.blocks()});
  detail::launch_teams<storage.sites, storage.teams, storage.elements * sizeof(Real)>(
      label, static_cast<int>(Range{{}, tiling.count}.size()), range.blocks(),
      detail::ForTile<Real, Body>{lattice, range, tiling, body});
}

}  // namespace lodestone::simd
