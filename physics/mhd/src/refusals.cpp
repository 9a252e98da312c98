#include <fmt/format.h>

#include "settings.hpp"

namespace lodestone::mhd::detail {
namespace {

void refuse_scheme(const Settings& settings, const Section& keys) {
  const Riemann riemann = settings.scheme.riemann;
  if (riemann == Riemann::hllc && settings.layout.magnetic) {
    keys.reject("riemann", "hllc is for mhd.magnetic = false; choose hlld");
  }
  if (riemann == Riemann::hlld && !settings.layout.magnetic) {
    keys.reject("riemann", "hlld is not for mhd.magnetic = false; choose hllc");
  }
  const bool evenly_isothermal = settings.layout.isothermal > 0 && settings.local_gas() == nullptr;
  if (riemann == Riemann::roe && !settings.gas_law().ideal() && !evenly_isothermal) {
    keys.reject("riemann", "roe needs an ideal or isothermal mhd.eos");
  }
  if (settings.scheme.uct_hlld && riemann != Riemann::hlld) {
    keys.reject("emf", "uct_hlld needs a magnetic field, and mhd.riemann = \"hlld\"");
  }
}

void refuse_narrow(const Settings& settings, const Section& keys) {
  if (settings.diffusion.super_steps) {
    keys.reject("precision",
                "32 bits cannot be combined with diffusion.integrator = \"rkl2\", whose round-off "
                "grows with the square of its stages; choose 64, or \"explicit\"");
  }
  // The volumes of cells must lie well within the range of 32 bits.
  const Vec3 size = settings.mesh.upper - settings.mesh.lower;
  for (int axis = 0; axis < (settings.mesh.curved() ? 1 : 3); ++axis) {
    if (!settings.mesh.uniform_cartesian() && (size[axis] < 1e-6 || size[axis] > 1e9)) {
      keys.reject("precision",
                  "in 32 bits a stretched or curved mesh must be from 1e-6 to 1e9 long; choose 64, "
                  "or other units");
    }
  }
}

/// How many times the narrowest width fits into all widths together, in the middle of the mesh: the
/// number of dimensions, if the cells are cubes.
double effective_dimensions(const Mesh& mesh) {
  const Vec3 middle = 0.5 * (mesh.lower + mesh.upper);
  const Vec3 scales{1, mesh.curved() ? middle.x : 1,
                    mesh.geometry == Geometry::spherical ? middle.x * std::sin(middle.y) : 1};
  double sum = 0;
  double largest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double per_width = mesh.active(axis) ? 1 / (scales[axis] * mesh.spacing(axis)) : 0;
    sum += per_width;
    largest = std::max(largest, per_width);
  }
  return largest > 0 ? sum / largest : 1;
}

void refuse_unstable_step(const Settings& settings, const Section& keys) {
  const double limit = settings.integrator_reach() / effective_dimensions(settings.mesh);
  if (settings.cfl > limit * (1 + 1e-9)) {
    keys.reject("cfl", fmt::format("on these cells this time.integrator is unstable above {:.2f}; "
                                   "lower it",
                                   std::floor(100 * limit + 1e-6) / 100));
  }
}

void refuse_diffusion(const Settings& settings, const Input& input) {
  const auto refuse = [&](Transport term, bool unsupported, const std::string& need) {
    if (unsupported && settings.diffusion.has(term)) {
      const std::string name = transport_names.at(static_cast<std::size_t>(term));
      const Section keys = input.section("diffusion").section(name);
      keys.reject(keys.has("law") ? "law" : "coefficient", "diffusion." + name + " needs " + need);
    }
  };
  for (const Transport term :
       {Transport::ohmic, Transport::ambipolar, Transport::hall, Transport::aligned_conduction}) {
    refuse(term, !settings.layout.magnetic, "mhd.magnetic = true");
  }
  for (const Transport term : {Transport::conduction, Transport::aligned_conduction}) {
    refuse(term, !settings.gas_law().ideal(), "mhd.eos = \"ideal\"");
  }
  refuse(Transport::hall, settings.stages.size() < 3,
         "time.integrator = \"rk3\", since rk2 lets whistlers grow");
}

void refuse_thin_axis(const Mesh& mesh, const Section& keys) {
  for (int axis = 0; axis < 2; ++axis) {
    if ((mesh.singular(axis, 0) || mesh.singular(axis, 1)) && mesh.cells[axis] < 4) {
      keys.reject("cells", "give at least 4 cells on a way that ends on an \"axis\"");
    }
  }
}

/// The ghosts at these ends come from far along them, which only one block for each rank can give.
void refuse_blocks(const Settings& settings, const Section& keys) {
  const Mesh& mesh = settings.mesh;
  if (settings.frame.shearing_box) {
    keys.reject("boundary",
                "\"shearing\" cannot be combined with mesh.block or [refinement]; leave those out");
  }
  if (settings.levels > 0 && settings.has_fixed_boundary() &&
      settings.problem_name == "from_file") {
    keys.reject("boundary",
                "a file holds the root level alone, so with [refinement] it cannot give a "
                "\"fixed\" boundary; choose another");
  }
  if (settings.levels > 0 && !settings.relaxations.empty() &&
      settings.problem_name == "from_file") {
    keys.input().section("mhd").reject("relaxations",
                                       "a file holds the root level alone, so with [refinement] it "
                                       "gives no goal to relax to; set this to []");
  }
  if (settings.has_seams() && mesh.active(azimuth_axis(mesh.geometry))) {
    keys.reject("boundary",
                "mesh.block and [refinement] can reach an \"axis\" or a pole only with one cell "
                "along the azimuth; end the mesh short of it, or leave those out");
  }
}

}  // namespace

void refuse_unsupported(const Settings& settings, const Input& input) {
  refuse_scheme(settings, input.section("mhd"));
  if (settings.single_precision) {
    refuse_narrow(settings, input.section("mhd"));
  }
  refuse_unstable_step(settings, input.section("time"));
  refuse_diffusion(settings, input);
  refuse_thin_axis(settings.mesh, input.section("mesh"));
  if (settings.many_blocks) {
    refuse_blocks(settings, input.section("mesh"));
  }
}

}  // namespace lodestone::mhd::detail
