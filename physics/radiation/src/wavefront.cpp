#include "wavefront.hpp"

#include <numbers>

#include "lodestone/detail/pack_loops.hpp"

namespace lodestone::radiation::detail {

using simd::Lanes;
using simd::load;
using simd::Pack;

LODESTONE_INLINE Pack sample(const double* at, const Tap& tap) {
  const double* corner = at + tap.corner;
  const Pack along_a = simd::splat<Pack>(tap.share_a);
  return simd::lerp(
      simd::lerp(load(corner), load(corner + tap.side_a), along_a),
      simd::lerp(load(corner + tap.side_b), load(corner + tap.side_b + tap.side_a), along_a),
      simd::splat<Pack>(tap.share_b));
}

/// The z index of the loop counts bins and then fronts.
struct FrontStep {
  std::array<Front, 2> fronts;
  int bins;
  double spacing;
  Fields medium;
  Fields moments;
  Fields before;
  Fields after;
  const Path* __restrict__ paths;
  const Tap* __restrict__ taps;

  /// The medium at the corner where the rays end.
  struct End {
    const double* extinction;
    const double* source;
    Pack extinction_here;
    Pack source_here;
  };

  LODESTONE_INLINE Pack follow(const Path& path, const double* intensities, const End& end) const {
    Pack intensity = sample(intensities, path.origin);
    Pack extinction = sample(end.extinction, taps[path.first_tap]);
    Pack source = sample(end.source, taps[path.first_tap]);
    for (int next = path.first_tap + 1; next <= path.end_tap; ++next) {
      const bool last = next == path.end_tap;
      const Pack next_extinction = last ? end.extinction_here : sample(end.extinction, taps[next]);
      const Pack next_source = last ? end.source_here : sample(end.source, taps[next]);
      const Pack thickness = 0.5 * taps[next - 1].length * (extinction + next_extinction);
      intensity = intensity_after(intensity, thickness, source, next_source);
      extinction = next_extinction;
      source = next_source;
    }
    return intensity;
  }

  LODESTONE_INLINE Pack follow_vertical(int way, Pack value, const End& end) const {
    const std::int64_t back = way == up ? -medium.stride(2) : medium.stride(2);
    const Pack thickness = 0.5 * spacing * (load(end.extinction + back) + end.extinction_here);
    return way == up ? intensity_after(value, thickness, load(end.source + back), end.source_here)
                     : value + thickness;
  }

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const bool first_front = lanes.at().z < bins;
    const Front front = first_front ? fronts[0] : fronts[1];
    const int bin = lanes.at().z - (first_front ? 0 : bins);
    const Index at{lanes.at().x, lanes.at().y, front.level};
    const double* extinction = &medium(Transfer::extinction(bin), at);
    const double* source = &medium(Transfer::source(bin), at);
    const End end{extinction, source, load(extinction), load(source)};
    const int first_field = (front.way * bins + bin) * carried;
    Pack excess{};
    Triple<Pack> flux{};
    for (int ray = 0; ray < upward_rays; ++ray) {
      const Path& path = paths[front.way * upward_rays + ray];
      const double* earlier = &before(first_field + ray, at);
      const Pack intensity = front.enters ? load(earlier) : follow(path, earlier, end);
      lanes.store(&after(first_field + ray, at), intensity);
      // Deep down the intensities differ little from the source, whose own moments cancel.
      const Pack difference = intensity - end.source_here;
      excess += difference;
      flux = {simd::mul_add(path.direction.x, difference, flux.x),
              simd::mul_add(path.direction.y, difference, flux.y),
              simd::mul_add(path.direction.z, difference, flux.z)};
    }
    Pack column = load(&before(first_field + vertical, at));
    column = front.enters ? column : follow_vertical(front.way, column, end);
    lanes.store(&after(first_field + vertical, at), column);
    if (front.way == down) {
      lanes.store(&moments(bin * moment_count + depth, at), column);
    }
    deposit(lanes, &moments(bin * moment_count + gain, at), excess * end.extinction_here, front);
    deposit(lanes, &moments(bin * moment_count + flux_x, at), flux.x, front);
    deposit(lanes, &moments(bin * moment_count + flux_y, at), flux.y, front);
    deposit(lanes, &moments(bin * moment_count + flux_z, at), flux.z, front);
  }

  LODESTONE_INLINE static void deposit(const Lanes& lanes, double* moment, Pack sum, Front front) {
    const Pack part = 2 * std::numbers::pi / upward_rays * sum;
    lanes.store(moment, front.second ? load(moment) + part : part);
  }
};

namespace {

Tap tap_in(const Fields& fields, const Crossing& crossing) {
  const auto offset = [&](Index step) { return fields.offset(step) - fields.offset({}); };
  return {offset(crossing.corner), offset(crossing.side_a), offset(crossing.side_b),
          crossing.share_a,        crossing.share_b,        crossing.length};
}

template <class T>
Kokkos::View<T*> to_device(const std::vector<T>& values) {
  const Kokkos::View<T*> result("lodestone::radiation::paths", values.size());
  Kokkos::deep_copy(result,
                    Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return result;
}

}  // namespace

Wavefronts::Wavefronts(const Block& block, int bins, const Fields& medium, const Fields& moments,
                       const Fields& plane)
    : bins_(bins), spacing_(block.spacing.z), medium_(medium), moments_(moments) {
  std::vector<Path> paths;
  std::vector<Tap> taps;
  for (const double sign : {1.0, -1.0}) {
    for (const Vec3 upward : ray_directions()) {
      const std::vector<Crossing> crossings = trace_back(block, sign * upward);
      const auto first = static_cast<int>(taps.size());
      for (const Crossing& crossing : crossings) {
        taps.push_back(tap_in(medium, crossing));
      }
      paths.push_back(
          {sign * upward, tap_in(plane, crossings.front()), first, static_cast<int>(taps.size())});
    }
  }
  paths_ = to_device(paths);
  taps_ = to_device(taps);
}

void Wavefronts::advance(const std::array<Front, 2>& fronts, int count, const Range& corners,
                         const Fields& before, const Fields& after) const {
  simd::for_each_pack("lodestone::radiation::wavefront", corners.with(2, 0, count * bins_),
                      FrontStep{fronts, bins_, spacing_, medium_, moments_, before, after,
                                paths_.data(), taps_.data()});
}

}  // namespace lodestone::radiation::detail
