#include <fmt/format.h>

#include <lodestone/mhd.hpp>

#include "bench.hpp"

namespace bench {

/// A light source term, as a user would write it.
class Cooling final : public lodestone::mhd::Source {
 public:
  explicit Cooling(const lodestone::Section& keys) : rate_(keys.get("rate", 0.1)) {}

  KOKKOS_FUNCTION lodestone::mhd::Conserved rate(const lodestone::mhd::Cell& cell) const override {
    return {.energy = -rate_ * cell.internal_energy};
  }

 private:
  double rate_;
};

/// An ideal gas that the solver cannot recognise as one.
class OpaqueGas final : public lodestone::eos::EquationOfState {
 public:
  explicit OpaqueGas(const lodestone::Section& keys) : gas_(keys.get("gamma", 5.0 / 3)) {}

  KOKKOS_FUNCTION double pressure(double density, double energy) const override {
    return gas_.pressure(density, energy);
  }
  KOKKOS_FUNCTION double internal_energy(double density, double pressure) const override {
    return gas_.internal_energy(density, pressure);
  }
  KOKKOS_FUNCTION double sound_speed_squared(double density, double energy) const override {
    return gas_.sound_speed_squared(density, energy);
  }

 private:
  lodestone::eos::IdealGas gas_;
};

namespace {

using Settings = std::vector<std::string>;

const Settings plm{"mhd.reconstruction=plm", "time.integrator=rk2"};
const Settings wenoz{"mhd.reconstruction=wenoz", "time.integrator=rk3"};

Settings with(Settings settings, const std::string& more) {
  settings.push_back(more);
  return settings;
}

Report time_steps(const Options& options, int cells, const Settings& settings) {
  lodestone::mhd::Modules modules = lodestone::mhd::builtin_modules();
  modules.sources.add<Cooling>("cooling");
  modules.equations_of_state.add<OpaqueGas>("opaque");
  const lodestone::Input input = vortex(options, cells, with(settings, "output.enabled=false"));
  Report report;
  TimedRun(options, input, lodestone::mhd::solver(modules)).measure(options, report);
  const int bits = lodestone::read_precision(input.section("mhd"), 64);
  // Each stage reads and writes the eight fields, and all but the first read the step's start too.
  const auto stages = static_cast<double>(lodestone::read_integrator(input).size());
  report.add("least_traffic_per_cell_step", (3 * stages - 1) * 8 * (bits / 8.0));
  report.add("precision", bits);
  return report;
}

Report time_steps(const Options& options, const Settings& settings) {
  return time_steps(options, options.cells_or(96, 256), settings);
}

/// Blocks of 32 cells a side, or smaller ones if the mesh would have too few across.
Settings in_blocks(int cells, int least_across = 4) {
  int side = std::clamp(cells / least_across, 8, 32);
  while (side > 6 && (cells % side != 0 || side % 2 != 0)) {
    --side;
  }
  return with(plm, fmt::format("mesh.block=[{0},{0},{0}]", side));
}

struct WholeRun {
  double cell_steps = 0;
  double seconds = 0;
};

WholeRun finish(const Options& options, lodestone::Simulation& run) {
  WholeRun whole;
  whole.seconds = seconds_for(options, 1, [&] {
    while (!run.finished()) {
      whole.cell_steps += run.domain().cell_count();
      run.step();
    }
  });
  return whole;
}

}  // namespace

lodestone::Input vortex(const Options& options, int cells, Settings settings) {
  const lodestone::Index boxes = options.copies(3);
  settings.emplace_back("problem.name=orszag_tang_3d");
  settings.push_back(
      fmt::format("mesh.cells=[{},{},{}]", cells * boxes.x, cells * boxes.y, cells * boxes.z));
  settings.push_back(fmt::format("mesh.upper=[{},{},{}]", boxes.x, boxes.y, boxes.z));
  return endless_run(options, settings);
}

Report mhd_plm(const Options& options) { return time_steps(options, plm); }
Report mhd_wenoz(const Options& options) { return time_steps(options, wenoz); }

Report mhd_plm_small(const Options& options) {
  return time_steps(options, options.cells_or(64, 64), plm);
}
Report mhd_wenoz_small(const Options& options) {
  return time_steps(options, options.cells_or(64, 64), wenoz);
}

Report mhd_plm_32(const Options& options) {
  return time_steps(options, with(plm, "mhd.precision=32"));
}
Report mhd_wenoz_32(const Options& options) {
  return time_steps(options, with(wenoz, "mhd.precision=32"));
}

Report mhd_blocks(const Options& options) {
  const int cells = options.cells_or(96, 256);
  return time_steps(options, cells, in_blocks(cells, 2));
}

/// Level 1 over the middle half of each axis, and level 2 over the middle quarter.
Report mhd_static(const Options& options) {
  const int cells = options.cells_or(64, 128);
  return time_steps(
      options, cells,
      with(in_blocks(cells),
           "refinement.region={half={lower=[0.25,0.25,0.25],upper=[0.75,0.75,0.75],level=1},"
           "quarter={lower=[0.375,0.375,0.375],upper=[0.625,0.625,0.625],level=2}}"));
}

/// One level that follows the density's slope, timed over a whole run with all its regridding. One
/// more run gives the share of that, since timing the parts makes the device wait.
Report mhd_adaptive(const Options& options) {
  const int cells = options.cells_or(32, 128);
  Settings settings = in_blocks(cells);
  settings.insert(
      settings.end(),
      {"output.enabled=false", "time.end=0.25", "refinement={levels=1,interval=5}",
       fmt::format("criterion.gradient={{fields=['density'],refine_above={}}}", 6.4 / cells)});
  const lodestone::Input input = vortex(options, cells, settings);
  Report report;
  std::vector<double> rates;
  for (int repeat = 0; repeat < std::min(options.repeats, 3); ++repeat) {
    std::optional<TimedRun> run;
    WholeRun whole;
    const double bytes = bytes_allocated_by(options, [&] {
      whole = finish(options, run.emplace(options, input, lodestone::mhd::solver()).simulation());
    });
    rates.push_back(whole.cell_steps / whole.seconds);
    if (repeat == 0) {
      const auto steps = static_cast<double>(run->simulation().steps());
      report.add("cells", std::cbrt(whole.cell_steps / steps));
      report.add("bytes_per_cell", bytes / run->domain().cell_count());
      report.add("steps", steps);
    }
  }
  report.add_samples("cell_steps_per_second", rates);
  TimedRun run(options, input, lodestone::mhd::solver());
  WholeRun whole;
  auto parts = seconds_by_label(Labels::regions, "lodestone::regridding",
                                [&] { whole = finish(options, run.simulation()); });
  report.add("regridding_share", parts[""] / whole.seconds);
  return report;
}

/// The rate with each option, as a share of the tuned kernel's without it.
Report mhd_options(const Options& options) {
  Report report;
  for (const auto& [name, scheme] : {std::pair{"plm", plm}, std::pair{"wenoz", wenoz}}) {
    const Report tuned = time_steps(options, scheme);
    if (scheme == plm) {
      report = tuned;
    }
    const auto compare = [&, base = std::string(name)](const char* option, const Settings& all) {
      const char* rate = "cell_steps_per_second";
      report.add(base + "_with_" + option,
                 time_steps(options, all).number(rate) / tuned.number(rate));
    };
    compare("source", with(scheme, "mhd.sources=[cooling]"));
    compare("gas_module", with(scheme, "mhd.eos=opaque"));
    compare("hll", with(scheme, "mhd.riemann=hll"));
    compare("llf", with(scheme, "mhd.riemann=llf"));
    if (scheme == wenoz) {
      compare("ppm", with(scheme, "mhd.reconstruction=ppm"));
    }
  }
  return report;
}

/// The rate with each kind of physics, beside that of ideal MHD with PLM and RK2.
Report mhd_physics(const Options& options) {
  const std::vector<std::pair<std::string, Settings>> cases{
      {"one_scalar", {"mhd.scalars=1"}},
      {"hydrodynamics", {"mhd.magnetic=false", "problem.name=blast"}},
      {"spherical",
       {"mesh={geometry='spherical',lower=[1,1,0],upper=[2,2,1],boundary='outflow'}",
        "problem={name='blast',centre=[1.3,0.7,0]}"}},
      {"roe", {"mhd.riemann=roe"}},
      {"uct_hlld", {"mhd.emf=uct_hlld"}},
      {"mp5_rk3", {"mhd.reconstruction=mp5", "time.integrator=rk3"}},
      {"gravity", {"gravity.potentials=[uniform]", "potential.uniform.acceleration=[0,0,-0.1]"}},
      {"self_gravity", {"gravity.self=periodic"}},
      {"viscous_resistive", {"diffusion={viscosity.coefficient=1e-4,ohmic.coefficient=1e-4}"}},
      {"driving", {"driving.acceleration=1"}}};
  Report report = time_steps(options, plm);
  for (const auto& [name, settings] : cases) {
    Options chosen = options;
    chosen.overrides.insert(chosen.overrides.begin(), settings.begin(), settings.end());
    const Report part = time_steps(chosen, plm);
    report.add(name + "_rate", part.number("cell_steps_per_second"));
    report.add(name + "_bytes_per_cell", part.number("bytes_per_cell"));
  }
  return report;
}

/// The rate with each kind of formula, as a share of that without it. Each source has 20
/// operations.
Report mhd_formulas(const Options& options) {
  const std::string open = "mesh.boundary=[periodic,periodic,outflow]";
  const std::string nozzle = "mesh.boundary=[periodic,periodic,[nozzle,outflow]]";
  const std::string inflow =
      "boundary.nozzle={module='formula',where='hypot(x - 0.5, y - 0.5) < 0.2',density='2 + "
      "sin(t)',"
      "velocity=['0.5 - y','x - 0.5','0.5*exp(-x^2)']}";
  const std::vector<std::tuple<std::string, Settings, Settings>> cases{
      {"heating",
       {},
       {"source.a={module='formula',heating='0.02*density*exp(-((x - 0.5)^2 + (y - 0.5)^2)/0.1) - "
        "0.01*density^2*sqrt(temperature)*(1 + 0.3*z)'}"}},
      {"force",
       {},
       {"source.a={module='formula',force=['density*(0.1*sin(2*pi*y + t) - 0.3*velocity_x)',"
        "'density*(0.1*x*z - 0.3*velocity_y)','-0.3*density*velocity_z*(1 + x*y + z^2)']}"}},
      {"boundary", {open}, {nozzle, inflow}},
      {"boundary_in_conductor", {open}, {nozzle, inflow, "boundary.nozzle.elsewhere=reflecting"}},
      {"changing_potential",
       {},
       {"potential.a={module='formula',formula='0.1*sin(2*pi*(x - t))'}"}},
      {"reset", {}, {"reset.a={module='formula',rate='max(z - 0.9, 0)',velocity=[0,0,0]}"}}};
  const auto rate_with = [&](Settings settings) {
    settings.insert(settings.end(), plm.begin(), plm.end());
    return time_steps(options, settings).number("cell_steps_per_second");
  };
  Report report = time_steps(options, plm);
  for (const auto& [name, without, settings] : cases) {
    const double base =
        without.empty() ? report.number("cell_steps_per_second") : rate_with(without);
    report.add("with_" + name, rate_with(settings) / base);
  }
  return report;
}

}  // namespace bench
