// Discs with orbital advection, and dust.

#include <fmt/format.h>

#include <lodestone/mhd.hpp>

#include "bench.hpp"

namespace bench {
namespace {

using Settings = std::vector<std::string>;

/// The report of a step with these settings and one more.
Report time_step(const Options& options, Settings settings, const std::string& more) {
  settings.insert(settings.end(), {"output.enabled=false", more});
  Report report;
  TimedRun(options, endless_run(options, settings), lodestone::mhd::solver())
      .measure(options, report);
  return report;
}

/// One orbit at a radius of 1, and what orbital advection does to the number and the cost of steps.
Report time_orbit(const Options& options, Settings settings) {
  const std::string off = "mhd.orbital_advection=false";
  Report report = time_step(options, settings, "mhd.orbital_advection=true");
  const char* rate = "cell_steps_per_second";
  report.add("step_cost_over_plain",
             time_step(options, settings, off).number(rate) / report.number(rate));
  settings.insert(settings.end(), {"output.enabled=false", "time.end=2*pi"});
  TimedRun run(options, endless_run(options, settings), lodestone::mhd::solver());
  lodestone::Simulation& orbit = run.simulation();
  report.add("seconds_per_orbit", seconds_for(options, 1, [&] { orbit.run(); }));
  report.add("steps_per_orbit", static_cast<double>(orbit.steps()));
  settings.push_back(off);
  TimedRun plain(options, endless_run(options, settings), lodestone::mhd::solver());
  plain.step();
  report.add("plain_steps_per_orbit", orbit.time() / plain.time());
  return report;
}

}  // namespace

/// A Jupiter in a viscous, locally isothermal disc with h/r = 0.05. Over its two axes the Courant
/// number sums to 0.9, as the default does over three.
Report mhd_planet(const Options& options) {
  const int cells = options.cells_or(128, 1024);
  return time_orbit(options,
                    {"problem={name='disc',density=1e-3}",
                     fmt::format("mesh={{cells=[{},{},1],stretch.x=6.25}}", cells, 3 * cells),
                     "mesh={lower=[0.4,0,-0.5],upper=[2.5,'2*pi',0.5]}",
                     "mhd={magnetic=false,eos='locally_isothermal'}", "time.cfl=0.45",
                     "diffusion.viscosity={law='alpha',coefficient=1e-3}",
                     "body.jupiter={mass=1e-3,position=[1,0,0],softening=0.03}"});
}

/// Three scale heights on both sides of such a disc, with a toroidal field of β = 100.
Report mhd_disc(const Options& options) {
  const int cells = options.cells_or(48, 192);
  const std::string rise = "(1/r_cyl - 1/r)";
  const std::string density = "exp(-" + rise + "*r_cyl/0.0025)/r_cyl";
  return time_orbit(
      options,
      {fmt::format("mesh={{geometry='spherical',cells=[{},{},{}],stretch.x=2.5}}", cells,
                   std::max(cells / 3, 4), 4 * cells),
       "mesh={lower=[1,'pi/2 - 0.15',0],upper=[2.5,'pi/2 + 0.15','2*pi']}",
       "mesh.boundary=[fixed,fixed,periodic]", "mhd.eos=locally_isothermal",
       "gravity.potentials=[point_mass]", "problem={name='formula',density='" + density + "'}",
       "problem.velocity=[0,'5e-5*noise()','sqrt(0.995/r_cyl - " + rise + ")']",
       "problem.field=[0,0,'sqrt(5e-5/r_cyl*" + density + ")']"});
}

/// An isothermal shearing box, with one grain of dust in each cell and without.
Report mhd_dust(const Options& options) {
  const int cells = options.cells_or(64, 256);
  const Settings box{
      fmt::format("mesh={{cells=[{0},{0},{0}],lower=[-0.1,-0.1,-0.1],upper=[0.1,0.1,0.1]}}", cells),
      "mesh.boundary=[shearing,periodic,periodic]", "mhd.eos=isothermal",
      "frame={rotation=1,shear=1.5,headwind=0.05}",
      "problem={name='formula',velocity=[0,'-1.5*x',0]}"};
  Report report;
  for (const auto& [name, field] :
       {std::pair{"", "mhd.magnetic=true"}, std::pair{"hydrodynamic_", "mhd.magnetic=false"}}) {
    Settings dusty = box;
    dusty.emplace_back(
        "particles.grains={module='dust',stopping_time=0.3,mass_ratio=1,placement='random'}");
    const Report gas = time_step(options, box, field);
    const Report both = time_step(options, dusty, field);
    if (*name == '\0') {
      report = both;
    }
    const char* rate = "cell_steps_per_second";
    report.add(name + std::string("gas_rate"), gas.number(rate));
    report.add(name + std::string("step_over_gas"), gas.number(rate) / both.number(rate));
    report.add(name + std::string("bytes_per_particle"),
               both.number("bytes_per_cell") - gas.number("bytes_per_cell"));
  }
  return report;
}

}  // namespace bench
