#pragma once

// For kernels that reach far along a periodic axis, such as those that slide rings of cells round.

#include <map>
#include <memory>

#include "lodestone/domain.hpp"
#include "lodestone/pack.hpp"

namespace lodestone {

namespace detail {
class BlockExchange;
}

/// Fields that go on beyond each block along one axis, which is y or z.
template <class Real>
struct RingFields {
  BasicFields<Real> values;
  int axis;
  int period;  ///< of a block that holds whole rings; 0 if `values` has the further cells

  /// A place on one ring, which can step along it.
  struct Cursor {
    std::int64_t offset;  ///< within each field
    int place;
  };

  /// What lies `steps` further round than `at`.
  LODESTONE_INLINE Cursor find(Index at, int steps) const {
    const int own = axis == 1 ? +at.y : +at.z;
    int place = own + steps;
    if (period > 0 && (place < 0 || place >= period)) {
      place = (place % period + period) % period;
    }
    return {values.offset(at) + (place - own) * values.stride(axis), place};
  }

  /// Returns the cursor's offset, and moves it on by one cell.
  LODESTONE_INLINE std::int64_t advance(Cursor& cursor) const {
    const std::int64_t offset = cursor.offset;
    const bool wraps = period > 0 && cursor.place + 1 == period;
    const int steps = wraps ? 1 - period : 1;
    cursor = {offset + steps * values.stride(axis), cursor.place + steps};
    return offset;
  }

  LODESTONE_INLINE simd::Pack operator()(int field, std::int64_t position) const {
    return simd::load(values.data(field) + position);
  }
};

/// Gives each block the cells and faces that lie further round its rings, on any rank.
class Rings {
 public:
  /// Collective. The mesh must be periodic along `axis`, and its rings whole.
  Rings(const Domain& domain, int axis);

  /// Whether each ring keeps one level all the way round.
  static bool are_whole(const Domain& domain, int axis);
  static double bytes(const Block& block, int axis, int fields, int depth);

  /// Collective. The first `count` fields, out to `depth` cells on both sides. They need no ghosts.
  /// The result holds until the next call.
  template <class Real>
  RingFields<Real> widen(const BasicFields<Real>& fields, int count, int depth);

 private:
  detail::BlockExchange& exchange_for(int depth);

  const Domain* domain_;
  int axis_;
  std::map<int, std::shared_ptr<detail::BlockExchange>> exchanges_;  ///< by their depth
  Fields memory_;
};

}  // namespace lodestone
