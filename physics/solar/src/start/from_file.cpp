#include "lodestone/start_file.hpp"
#include "potential_volume.hpp"
#include "start/layers.hpp"
#include "start/problems.hpp"
#include "start/start.hpp"

namespace lodestone::solar::detail {
namespace {

/// For each field of the state, whether a file holds it as a checkpoint does.
using AsConserved = std::array<bool, mhd_count>;

/// Turns those fields into the values that a problem gives.
void to_start_values(const AsConserved& conserved, std::span<double> cell) {
  const double density = cell[Start::density];
  Vec3 momentum;
  for (int axis = 0; axis < 3; ++axis) {
    double& velocity = cell[Start::velocity + axis];
    const bool is_momentum = conserved.at(Start::velocity + axis);
    momentum[axis] = is_momentum ? velocity : density * velocity;
    velocity /= is_momentum ? density : 1;
    cell[Start::field + axis] *= conserved.at(Start::field + axis) ? gauss_per_unit : 1;
  }
  if (double& energy = cell[Start::internal_energy]; conserved[Start::internal_energy]) {
    energy = ConservedOf<double>{density, momentum, energy, {}}.internal_energy(1 / density);
  }
}

/// Fills the layers above the file's with gas at rest, which continues the mean pressure of its
/// last layer, and with the potential field that continues that layer's B_z.
void extend_upward(const Start& start, int first, std::optional<double> temperature,
                   double corona) {
  const MeanGas last = mean_gas(start, first - 1);
  const double half_layer = 0.5 * start.gravity * start.domain->mesh().spacing(2);
  stack_layers({last.pressure * std::exp(-half_layer * last.density / last.pressure), std::nullopt,
                temperature.value_or(last.temperature), corona},
               first, start);
  PotentialVolume potential(*start.domain, true);
  potential.take_layer(start.values, first - 1);
  potential.add(first - 1, first, start.values);
}

bool had_corona(const EarlierRun& earlier) { return earlier.setting("corona.enabled") == "true"; }

/// The earlier run's settings that were not the user's choice, or that the new input outdates. What
/// is added now brings its own defaults for them.
std::vector<std::string> keys_not_inherited(const EarlierRun& earlier, const Input& input) {
  std::vector<std::string> keys{"eos.saha.cache"};
  const auto drop_if = [&](bool condition, std::initializer_list<std::string> more) {
    keys.insert(keys.end(), more.begin(), condition ? more.end() : more.begin());
  };
  const Section bottom = input.section("bottom");
  const Section root = input.section("");
  const bool formulas =
      std::ranges::any_of(map_names, [&](const char* name) { return bottom.has(name); });
  drop_if(!had_corona(earlier) && input.section("corona").get("enabled", false),
          {"limits.energy_cap", "limits.speed_cap", "solar.alfven_limit", "top.field"});
  drop_if(root.has("spot") || root.has("magnetogram") || root.has("emergence"), {"top.field"});
  drop_if(formulas || bottom.has("path"),
          {"bottom.path", "bottom.wall", "solar.damping", "limits.energy_cap", "limits.speed_cap"});
  for (const char* name : map_names) {
    drop_if(bottom.has("path"), {std::string("bottom.") + name});
  }
  // A gas without this key had no molecules, and its floor stood in for them.
  drop_if(earlier.setting("solar.eos") == "\"saha\"" && !earlier.setting("eos.saha.metallicity"),
          {"limits.energy_floor"});
  // A star's run has steered its entropy away from the first guess.
  drop_if(earlier.setting("solar.effective_temperature").has_value(), {"bottom.entropy"});
  return keys;
}

/// An HDF5 file with the names and units of a snapshot or of a checkpoint.
class FromFile final : public Problem {
 public:
  explicit FromFile(const Section& keys)
      : keys_(keys), file_(keys.require<std::filesystem::path>("path"), "solar.eos") {
    file_.earlier().pass_on(keys.input(),
                            {"solar.", "eos.", "radiation.", "opacity.", "corona.", "losses.",
                             "ambipolar.", "limits.", "bottom.", "top.", "time.cfl"},
                            keys_not_inherited(file_.earlier(), keys.input()));
    atmosphere_temperature_ = keys.find<double>("atmosphere_temperature", positive);
    corona_temperature_ = read_corona_temperature(keys);
  }

  void validate(const Mesh& mesh) const override {
    std::vector<std::string> binding{"solar.eos", "eos.ideal.", "eos.saha.metallicity",
                                     "solar.gravity", "solar.metallicity"};
    if (had_corona(file_.earlier())) {
      binding.emplace_back("corona.enabled");
    }
    file_.earlier().require_unchanged(keys_.input(), binding);
    file_.require_readable(keys_);
    file_.validate(keys_, file_.part_below_top(mesh), fields());
    file_.refuse_new_joins(keys_.input(), mesh, {"periodic"});
  }

  void initialize(const Start& start) const override {
    const Domain& domain = *start.domain;
    StartFields wanted = fields();
    if (domain.saved().at(state::heat_flux).name == heat_flux_name && file_.has(heat_flux_name)) {
      wanted.list.push_back({.dataset = heat_flux_name, .field = state::heat_flux});
    }
    const Mesh covered = file_.part_below_top(domain.mesh());
    file_.load(domain, wanted, start.values, covered);
    if (covered.cells.z < domain.mesh().cells.z) {
      extend_upward(start, covered.cells.z, atmosphere_temperature_, corona_temperature_);
    }
  }

 private:
  static constexpr std::array snapshot_names{"density",     "velocity_x",      "velocity_y",
                                             "velocity_z",  "internal_energy", "mag_field_x",
                                             "mag_field_y", "mag_field_z"};
  static constexpr std::array checkpoint_names{"density",        "momentum_x",    "momentum_y",
                                               "momentum_z",     "gas_energy",    "scaled_field_x",
                                               "scaled_field_y", "scaled_field_z"};

  StartFields fields() const {
    StartFields result;
    AsConserved conserved{};
    for (int field = 0; field < mhd_count; ++field) {
      conserved.at(field) =
          !file_.has(snapshot_names.at(field)) && file_.has(checkpoint_names.at(field));
      result.list.push_back(
          {.dataset = (conserved.at(field) ? checkpoint_names : snapshot_names).at(field),
           .field = field,
           .per_mass = field >= Start::velocity && field < Start::velocity + 3,
           .positive = field == Start::density || field == Start::internal_energy});
    }
    result.convert = [conserved](std::span<double> cell) { to_start_values(conserved, cell); };
    return result;
  }

  Section keys_;
  StartFile file_;
  std::optional<double> atmosphere_temperature_;
  double corona_temperature_ = 0;
};

}  // namespace

void add_from_file(Problems& problems) { problems.add<FromFile>("from_file"); }

}  // namespace lodestone::solar::detail
