#include "cleaning.hpp"

namespace lodestone::solar::detail {

/// Returns |div B|.
struct UpdatePotential {
  Fields u;
  Fields potential;
  Vec3 per_length;
  double gain;

  LODESTONE_INLINE std::array<Pack, 1> operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    const Pack error = divergence(u, state::field, at, per_length);
    const Pack next = 0.35 * load(potential.data(0) + at) + gain * error;
    lanes.store(potential.data(0) + at, next);
    double* energy = u.data(state::energy) + at;
    lanes.store(energy, load(energy) + next * error);
    return {simd::abs(error)};
  }
};

struct AddGradient {
  Fields u;
  Fields potential;
  Vec3 per_length;

  LODESTONE_INLINE void operator()(const Lanes& lanes) const {
    const std::int64_t at = u.offset(lanes.at());
    LODESTONE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      double* field = u.data(state::field + axis) + at;
      lanes.store(field, load(field) +
                             per_length[axis] * difference(potential.data(0) + at, u.stride(axis)));
    }
  }
};

void clean_divergence(Domain& domain, const Boundaries& boundaries, int most) {
  const Routine routine("lodestone::solar::cleaning");
  const Block& block = domain.block();
  const Fields& u = domain.state();
  const Fields potential = some_of(u, u.count() - 1, 1);
  const Vec3 per_length = block.inverse_spacing();
  // The iteration is stable up to a factor of 1.43, for cells of any shape.
  const UpdatePotential update{u, potential, per_length, 1.2 / dot(per_length, per_length)};
  double first_error = 0;
  for (int iteration = 0; iteration < most; ++iteration) {
    boundaries.fill_field(domain);
    const double error =
        maxima<1>("lodestone::solar::update_potential", domain, block.interior(), update)[0];
    fill_ghosts_by(domain, potential, MirrorGhosts{potential, 1}, [&](const Range& part) {
      simd::for_each_pack("lodestone::solar::add_gradient", part,
                          AddGradient{u, potential, per_length});
    });
    first_error = iteration == 0 ? error : first_error;
    if (error <= 0.2 * first_error) {
      break;
    }
  }
}

}  // namespace lodestone::solar::detail
