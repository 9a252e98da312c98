#include "wavefront.hpp"

#include "interior.hpp"
#include "ray_family.hpp"

namespace lodestone::radiation::detail {

/// The z index of the loop counts tasks, then bins, and then fronts. A task follows one family of
/// rays, and the last one follows the vertical ray and sums the moments.
template <class Real>
struct FrontStep {
  using Pack = simd::PackOf<Real>;
  using Lanes = simd::LanesOf<Real>;
  using Family = std::array<Pack, family_size>;
  static constexpr int tasks = families + 1;

  std::array<Front, 2> fronts;
  int bins;
  Index period;  ///< of the corners along x and y, or 0 if no ghosts are given
  Real half_spacing;
  BasicFields<Real> medium;
  BasicFields<Real> moments;
  BasicFields<Real> before;
  BasicFields<Real> after;
  const Tap<Real>* __restrict__ taps;
  int taps_per_family;

  /// One corner of one front, in one bin.
  struct Corner : RayEnd<Real> {
    Front front;
    int bin;
    Index at;  ///< within the mesh, if the lanes are ghosts
    int first_field;
  };

  LODESTONE_INLINE static Pack load(const Real* at) { return simd::load_pack(at); }

  LODESTONE_INLINE Family follow(const Corner& end, int family, const Tap<Real>* tap) const {
    Family excess;      // NOLINT(*-member-init): filled below
    Family extinction;  // NOLINT(*-member-init)
    Family source;      // NOLINT(*-member-init)
    LODESTONE_UNROLL
    for (int ray = 0; ray < family_size; ++ray) {
      excess[ray] =
          Corner::sample(&before(end.first_field + family * family_size + ray, end.at), *tap, ray);
      extinction[ray] = Corner::sample(end.extinction, tap[1], ray);
      source[ray] = Corner::sample(end.source, tap[1], ray);
    }
    const auto move = [&](int ray, Pack next_extinction, Pack next_source) {
      const Pack thickness = tap->half_length * (extinction[ray] + next_extinction);
      excess[ray] = excess_after(excess[ray], thickness, source[ray] - next_source);
      extinction[ray] = next_extinction;
      source[ray] = next_source;
    };
    LODESTONE_NO_UNROLL
    for (++tap; tap->to_last > 0; ++tap) {
      LODESTONE_UNROLL
      for (int ray = 0; ray < family_size; ++ray) {
        move(ray, Corner::sample(end.extinction, tap[1], ray),
             Corner::sample(end.source, tap[1], ray));
      }
    }
    LODESTONE_UNROLL
    for (int ray = 0; ray < family_size; ++ray) {
      move(ray, load(end.extinction), load(end.source));
    }
    return excess;
  }

  LODESTONE_INLINE void move_family(const Lanes& lanes, const Corner& end, int family) const {
    const int first = end.first_field + family * family_size;
    Family excess{};
    if (end.front.origin == Origin::level_before || end.front.origin == Origin::opaque_interior) {
      const Tap<Real>* first_tap = taps + (end.front.way * families + family) * taps_per_family;
      const Tap<Real>& last = first_tap[first_tap->to_last];
      const auto clear = last.half_length * load(end.extinction) < static_cast<Real>(opaque_depth);
      excess = simd::any(clear && lanes.mask()) ? follow(end, family, first_tap)
                                                : end.follow_opaque(last);
    } else {
      const Pack at_wall = end.front.way == up ? Pack{} : -load(end.source);
      LODESTONE_UNROLL
      for (int ray = 0; ray < family_size; ++ray) {
        excess[ray] =
            end.front.origin == Origin::wall ? at_wall : load(&before(first + ray, end.at));
      }
    }
    LODESTONE_UNROLL
    for (int ray = 0; ray < family_size; ++ray) {
      lanes.store(&after(first + ray, lanes.at()), excess[ray]);
    }
  }

  LODESTONE_INLINE Pack move_vertical(const Corner& end) const {
    const bool rises = end.front.way == up;
    if (end.front.origin == Origin::wall) {
      return rises ? load(end.source) : Pack{};
    }
    const Pack value = load(&before(end.first_field + vertical, end.at));
    if (end.front.origin == Origin::other_block) {
      return value;
    }
    const std::int64_t back = rises ? -medium.stride(2) : medium.stride(2);
    const Pack thickness = end.vertical_depth(half_spacing, back);
    return rises ? intensity_after(value, thickness, load(end.source + back), load(end.source))
                 : value + thickness;
  }

  LODESTONE_INLINE void leave_moments(const Lanes& lanes, const Corner& corner) const {
    const bool rises = corner.front.way == up;
    const Index at = corner.at + along(2, rises ? -1 : 1);
    const Index stored{lanes.at().x, lanes.at().y, at.z};
    if (on_gpu && !moments.range().contains(stored)) {
      return;
    }
    const int first = corner.bin * moment_count;
    std::array<Pack, depth> sums =
        RayEnd(medium, corner.bin, at).moments(corner.front.way, [&](int family) {
          Family rays;  // NOLINT(*-member-init): filled below
          LODESTONE_UNROLL
          for (int ray = 0; ray < family_size; ++ray) {
            rays[ray] = load(&before(corner.first_field + family * family_size + ray, at));
          }
          return rays;
        });
    LODESTONE_UNROLL
    for (int n = 0; n < depth; ++n) {
      sums[n] += corner.front.second ? load(&moments(first + n, stored)) : Pack{};
    }
    if (!rises) {
      lanes.store(&moments(first + depth, stored),
                  load(&before(corner.first_field + vertical, at)));
    }
    LODESTONE_UNROLL
    for (int n = 0; n < depth; ++n) {
      lanes.store(&moments(first + n, stored), sums[n]);
    }
  }

  LODESTONE_INLINE static int wrapped(int index, int period) {
    while (period > 0 && (index < 0 || index >= period)) {
      index += index < 0 ? period : -period;
    }
    return index;
  }

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const int task = lanes.at().z % tasks;
    const int group = lanes.at().z / tasks;
    const Front front = group < bins ? fronts[0] : fronts[1];
    const int bin = group < bins ? group : group - bins;
    const Index at{wrapped(lanes.at().x, on_gpu ? period.x : 0),
                   wrapped(lanes.at().y, on_gpu ? period.y : 0), front.level};
    const Corner corner{{medium, bin, at}, front, bin, at, (front.way * bins + bin) * carried};
    if (task < families) {
      if (front.origin != Origin::none) {
        move_family(lanes, corner, task);
      }
      return;
    }
    const Pack column = front.origin == Origin::none ? Pack{} : move_vertical(corner);
    if (front.origin == Origin::level_before || front.origin == Origin::none) {
      leave_moments(lanes, corner);
    }
    lanes.store(&after(corner.first_field + vertical, lanes.at()), column);
  }
};

namespace {

/// `crossing` is that of the family's first ray.
template <class Real>
Tap<Real> tap_in(const BasicFields<Real>& fields, const Crossing& crossing) {
  Tap<Real> tap{{}, {}, static_cast<Real>(0.5 * crossing.length), 0};
  for (int n = 0; n < 4; ++n) {
    const Index corner = crossing.corner + n % 2 * crossing.side_a + n / 2 * crossing.side_b;
    tap.weights.at(n) = static_cast<Real>((n % 2 == 0 ? 1 - crossing.share_a : crossing.share_a) *
                                          (n / 2 == 0 ? 1 - crossing.share_b : crossing.share_b));
    for (int ray = 0; ray < family_size; ++ray) {
      const Index mirrored{ray % 2 == 0 ? corner.x : -corner.x, ray < 2 ? corner.y : -corner.y,
                           corner.z};
      tap.corners.at(ray).at(n) = static_cast<int>(fields.offset(mirrored) - fields.offset({}));
    }
  }
  return tap;
}

}  // namespace

template <class Real>
Wavefronts<Real>::Wavefronts(const Block& block, int bins, const Values& medium,
                             const Values& moments, const Values& plane)
    : block_(block),
      bins_(bins),
      medium_(medium),
      moments_(moments),
      shortest_half_(static_cast<Real>(0.5 * block.spacing.z)) {
  std::vector<std::vector<Crossing>> paths;
  for (const double sign : {1.0, -1.0}) {
    for (int ray = 0; ray < upward_rays; ray += family_size) {
      paths.push_back(trace_back(block, sign * ray_directions().at(ray)));
      taps_per_family_ = std::max(taps_per_family_, static_cast<int>(paths.back().size()) + 1);
    }
  }
  taps_ = Kokkos::View<Tap<Real>*>("lodestone::radiation::taps", paths.size() * taps_per_family_);
  const auto host = Kokkos::create_mirror_view(taps_);
  for (std::size_t path = 0; path < paths.size(); ++path) {
    const auto crossings = static_cast<int>(paths[path].size());
    for (int n = 0; n <= crossings; ++n) {
      Tap<Real>& tap = host(path * taps_per_family_ + n);
      tap = n == 0 ? tap_in(plane, paths[path].front()) : tap_in(medium, paths[path][n - 1]);
      tap.to_last = crossings - n;
    }
    shortest_half_ =
        std::min(shortest_half_, host(path * taps_per_family_ + crossings).half_length);
  }
  Kokkos::deep_copy(taps_, host);
}

template <class Real>
void Wavefronts<Real>::advance(const std::array<Front, 2>& fronts, int count, const Range& corners,
                               const Values& before, const Values& after) const {
  const bool with_ghosts = corners.begin.x < 0;
  simd::for_each_pack<Real, Kokkos::LaunchBounds<128, sizeof(Real) == 8 ? 5 : 8>>(
      "lodestone::radiation::wavefront", corners.with(2, 0, count * bins_ * FrontStep<Real>::tasks),
      FrontStep<Real>{fronts, bins_, with_ghosts ? block_.mesh_cells : Index{},
                      static_cast<Real>(0.5 * block_.spacing.z), medium_, moments_, before, after,
                      taps_.data(), taps_per_family_});
}

template <class Real>
int Wavefronts<Real>::opaque_levels() const {
  return count_opaque_levels(block_, bins_, medium_, shortest_half_);
}

template <class Real>
void Wavefronts<Real>::solve_interior(int levels) const {
  solve_opaque_levels<Real>({bins_, static_cast<Real>(0.5 * block_.spacing.z), medium_, moments_,
                             taps_.data(), taps_per_family_},
                            levels);
}

template class Wavefronts<double>;
template class Wavefronts<float>;

}  // namespace lodestone::radiation::detail
