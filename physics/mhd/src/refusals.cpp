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
  if (riemann == Riemann::roe && !settings.gas_law().ideal() && settings.layout.isothermal == 0) {
    keys.reject("riemann", "roe needs an ideal or isothermal mhd.eos");
  }
  if (settings.uct_hlld && riemann != Riemann::hlld) {
    keys.reject("emf", "uct_hlld needs a magnetic field, and mhd.riemann = \"hlld\"");
  }
  if (settings.gravity.well_balanced && (riemann == Riemann::hll || riemann == Riemann::llf)) {
    keys.reject("riemann",
                "it smears an atmosphere at rest; choose another, or set "
                "gravity.well_balanced = false");
  }
  if (settings.single_precision && !settings.beyond_fused().empty()) {
    keys.reject("precision", "32 bits cannot be combined with this " + settings.beyond_fused());
  }
}

void refuse_diffusion(const Settings& settings, const Input& input) {
  const auto refuse = [&](Term term, bool unsupported, const std::string& need) {
    if (unsupported && settings.diffusion.has(term)) {
      const std::string name = term_names.at(static_cast<std::size_t>(term));
      const Section keys = input.section("diffusion").section(name);
      keys.reject(keys.has("law") ? "law" : "coefficient", "diffusion." + name + " needs " + need);
    }
  };
  for (const Term term : {Term::ohmic, Term::ambipolar, Term::hall, Term::aligned_conduction}) {
    refuse(term, !settings.layout.magnetic, "mhd.magnetic = true");
  }
  for (const Term term : {Term::conduction, Term::aligned_conduction}) {
    refuse(term, !settings.gas_law().ideal(), "mhd.eos = \"ideal\"");
  }
  refuse(Term::hall, settings.stages.size() < 3,
         "time.integrator = \"rk3\", since rk2 lets whistlers grow");
}

void refuse_thin_axis(const Mesh& mesh, const Section& keys) {
  for (int axis = 0; axis < 2; ++axis) {
    if ((mesh.singular(axis, 0) || mesh.singular(axis, 1)) && mesh.cells[axis] < 4) {
      keys.reject("cells", "give at least 4 cells on a way that ends on an \"axis\"");
    }
  }
}

}  // namespace

void refuse_unsupported(const Settings& settings, const Input& input) {
  refuse_scheme(settings, input.section("mhd"));
  refuse_diffusion(settings, input);
  refuse_thin_axis(settings.mesh, input.section("mesh"));
}

}  // namespace lodestone::mhd::detail
