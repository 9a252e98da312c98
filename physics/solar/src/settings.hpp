#pragma once

#include <optional>

#include "driving/maps.hpp"
#include "guards.hpp"
#include "star.hpp"

namespace lodestone::solar::detail {

inline const std::vector<std::string> boundary_names{"open", "closed", "driven"};

/// Names among Solver::scalars.
inline const std::string alfven_limit_name = "alfven_limit";
inline const std::string bottom_pressure_name = "bottom_pressure";
inline const std::string bottom_entropy_name = "bottom_entropy";

enum class End : std::uint8_t { periodic, open, closed, driven };

/// A sunspot, or any other vertical flux tube. Fields are on its axis, in gauss.
struct Spot {
  Vec3 centre;
  double radius;  ///< at the surface, where B_z has fallen to 1/e
  double field;   ///< at the surface
  double bottom_field;
};

/// The additions to a first state that each cell finds for itself.
struct Stirring {
  Vec3 field;
  double arcade;
  double noise;
  std::int64_t seed;
};

/// What is added to any problem's first state.
struct Additions {
  Stirring stirring{};
  std::optional<Maps> magnetogram{};
  std::vector<Spot> spots{};
  std::optional<int> surface_level{};  ///< at which those two are given
};

struct Ambipolar {
  double cross_section;  ///< of an ion with a neutral
  double cap;            ///< on the diffusivity
};

/// The input, parsed. Tables are built here, so a bad file is refused before any grid exists.
struct Settings {
  Settings(const Input& input, const Modules& modules);

  bool conducts() const { return conductivity > 0; }
  bool has_driven_wall() const { return driving && driving->is_wall; }
  bool has_open_bottom() const { return bottom == End::open || bottom == End::driven; }
  /// Otherwise the box may be meant to hold only an atmosphere.
  bool is_fed_by_convection() const;
  /// The fields that the stages advance. The cleaner's potential follows them in the state.
  int evolved() const { return mhd_count + (conducts() ? 1 : 0); }
  Sponge sponge(const Block& block) const;
  /// Scales the densities and pressures that part the Sun's interior from its atmosphere, for a
  /// star with weaker gravity.
  double share_of_solar_gravity() const;

  Section problem_keys;
  std::string problem_name;
  std::unique_ptr<Problem> problem;
  Mesh mesh{};
  Additions additions{};
  std::shared_ptr<const eos::GasTable> gas;
  std::shared_ptr<const radiation::OpacityTable> opacity;  ///< null without radiation
  int radiation_bits = 64;
  double metallicity = 0;
  std::optional<Star> star;  ///< if the run is to have a given effective temperature

  double cfl = 0;
  double gravity = 0;
  double alfven_limit = 0;
  bool diffusion = true;
  bool damping = true;
  int cleaning_iterations = 0;
  std::optional<double> shortest_radiative_step;
  Limits limits{};

  End bottom = End::periodic;
  End top = End::periodic;
  std::optional<double> bottom_pressure;
  std::optional<double> bottom_entropy;
  std::optional<double> holding_field;  ///< in gauss
  std::optional<Maps> driving;
  bool potential_field = false;
  double top_energy = 0;  ///< per unit mass above a hot top; otherwise 0

  bool corona = false;
  double conductivity = 0;
  LossCurve losses;
  std::optional<Ambipolar> ambipolar;

  std::optional<int> budget_level;  ///< the lowest layer of the energy budget, if there is one
};

}  // namespace lodestone::solar::detail
