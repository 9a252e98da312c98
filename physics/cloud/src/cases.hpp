#pragma once

#include <map>
#include <string>

namespace lodestone::cloud::detail {

/// Each case is a set of defaults.
inline const std::map<std::string, std::string> cases{// Straka et al. (1993)
                                                      {"density_current", R"(
mesh = { cells = [256, 1, 64], upper = [25600, 100, 6400], boundary = ["reflecting", "periodic", "reflecting"] }
time.end = 900
sounding.name = "stratified"
bubble = { kind = "temperature", warmth = -15, centre = [0, 0, 3000], radii = [4000, 0, 2000] }
dynamics = { viscosity = 75, smagorinsky = 0, damping_depth = 0 }
microphysics.scheme = "none"
output.picture = "potential_temperature")"},
                                                      // Bryan and Fritsch (2002)
                                                      {"dry_bubble", R"(
mesh = { cells = [200, 1, 100], upper = [20000, 100, 10000], boundary = ["reflecting", "periodic", "reflecting"] }
time.end = 1000
sounding.name = "stratified"
bubble = { kind = "buoyancy", warmth = 2, radii = [2000, 0, 2000] }
dynamics = { smagorinsky = 0, damping_depth = 0 }
microphysics.scheme = "none"
output.picture = "potential_temperature")"},
                                                      {"moist_bubble", R"(
mesh = { cells = [200, 1, 100], upper = [20000, 100, 10000], boundary = ["reflecting", "periodic", "reflecting"] }
time.end = 1000
sounding.name = "saturated"
bubble = { kind = "buoyancy", warmth = 2, radii = [2000, 0, 2000] }
dynamics = { smagorinsky = 0, damping_depth = 0 }
microphysics.scheme = "saturation")"},
                                                      // Shipway and Hill (2012)
                                                      {"warm_rain", R"(
mesh = { cells = [1, 1, 120], upper = [25, 25, 3000] }
time = { end = 3600, max_dt = 1 }
sounding.name = "shallow_cumulus"
dynamics.kinematic = true
microphysics = { scheme = "two_moment", droplets_per_cc = 50 }
output.picture = "liquid_water")"},
                                                      {"squall_line", R"(
mesh = { cells = [300, 60, 40], upper = [300e3, 60e3, 20e3] }
time.end = 10800
sounding = { name = "weisman_klemp", winds = "low_shear", frame = [10, 0, 0] }
bubble = { warmth = 2, noise = 0.2, radii = [10e3, 0, 1500] })"},
                                                      {"supercell", R"(
mesh = { cells = [120, 120, 40], upper = [120e3, 120e3, 20e3] }
time.end = 7200
sounding = { name = "weisman_klemp", winds = "quarter_circle", frame = [12.5, 3, 0] }
bubble = { warmth = 1, radii = [10e3, 10e3, 1400] })"},
                                                      {"custom", ""}};

}  // namespace lodestone::cloud::detail
