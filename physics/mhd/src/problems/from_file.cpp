#include "problems/from_file.hpp"

#include <fmt/format.h>

#include "diagnostics.hpp"
#include "discs/bodies.hpp"
#include "lodestone/start_file.hpp"
#include "problems/problems.hpp"

namespace lodestone::mhd::detail {
namespace {

/// Every MHD run has this key among its settings.
const std::string mhd_signature = "mhd.eos";

bool holds_field(const StartFile& file) {
  return file.has("face_field_x") || file.has("mag_field_x");
}

/// Whether one of the run's sources, under whatever name, gave its temperature a unit.
bool scales_temperature(const EarlierRun& earlier) {
  const Input list =
      Input::from_text("run.sources = " + earlier.setting("mhd.sources").value_or("[]"));
  return std::ranges::any_of(
      list.section("run").require<std::vector<std::string>>("sources"),
      [&](const std::string& name) {
        return earlier.setting("source." + name + ".temperature_scale").value_or("1") != "1";
      });
}

/// A run's primitive values as the datasets that a file has for them: each value itself, or else
/// what it follows from.
class PrimitivesInFile {
 public:
  PrimitivesInFile(const StartFile& file, const Layout& layout) {
    list_.push_back({.dataset = "density", .field = state::density, .positive = true});
    for (int axis = 0; axis < 3; ++axis) {
      add_per_mass(file, layout, state::momentum + axis, fmt::format("momentum_{}", "xyz"[axis]));
    }
    if (layout.isothermal == 0) {
      add_heat(file);
    }
    // A run without a field must still take the field's energy from the total.
    const std::optional<std::string> had_field = file.earlier().setting("mhd.magnetic");
    total_has_field_ =
        heat_ == Heat::total_energy && (had_field ? had_field == "true" : holds_field(file));
    if (layout.magnetic || total_has_field_) {
      add_field(file, layout);
    }
    for (int index = 0; index < layout.scalars; ++index) {
      add_per_mass(file, layout, layout.first_scalar() + index,
                   fmt::format("scalar_density_{}", index));
      list_.back().remedy = fmt::format("set mhd.scalars = {}", index);
    }
  }

  const std::vector<StartField>& list() const { return list_; }
  bool needs_conversion() const { return heat_ != Heat::pressure || !times_density_.empty(); }

  void convert(const eos::EquationOfState& gas, std::span<double> cell) const {
    const double density = cell[state::density];
    for (const std::size_t position : times_density_) {
      cell[position] /= density;
    }
    if (heat_ == Heat::temperature) {
      cell[state::energy] *= density;
    } else if (heat_ == Heat::total_energy) {
      const auto square = [&](int first) {
        return square_norm(Vec3{cell[first], cell[first + 1], cell[first + 2]});
      };
      const double field = total_has_field_ ? square(state::face_field) : 0;
      const double heat = cell[state::energy] - 0.5 * (density * square(state::momentum) + field);
      // The check of the start names a cell without a positive pressure.
      cell[state::energy] = density > 0 && heat > 0 ? gas.pressure(density, heat) : 0;
    }
  }

 private:
  enum class Heat : std::uint8_t { pressure, total_energy, temperature };

  void add_per_mass(const StartFile& file, const Layout& layout, int field,
                    const std::string& product) {
    std::string name = primitive_name(layout, field);
    if (!file.has(name) && file.has(product)) {
      name = product;
      times_density_.push_back(list_.size());
    }
    list_.push_back({.dataset = name, .field = field, .per_mass = true});
  }

  void add_heat(const StartFile& file) {
    // The temperature of an ideal gas is its pressure over its density, unless it cools in kelvins.
    const EarlierRun& earlier = file.earlier();
    const bool plain_temperature =
        earlier.setting("mhd.eos") == "\"ideal\"" && !scales_temperature(earlier);
    std::string name = "pressure";
    if (!file.has(name) && plain_temperature && file.has("temperature")) {
      heat_ = Heat::temperature;
      name = "temperature";
    } else if (!file.has(name) && file.has("total_energy")) {
      heat_ = Heat::total_energy;
      name = "total_energy";
    }
    list_.push_back({.dataset = name, .field = state::energy, .positive = true});
  }

  void add_field(const StartFile& file, const Layout& layout) {
    const bool is_snapshot = file.earlier().root_mesh() && !file.is_checkpoint();
    const bool centred = !file.has("face_field_x") && (is_snapshot || file.has("mag_field_x"));
    for (int axis = 0; axis < 3; ++axis) {
      list_.push_back({.dataset = fmt::format("{}_field_{}", centred ? "mag" : "face", "xyz"[axis]),
                       .field = layout.magnetic ? layout.face_field() + axis : StartField::unused,
                       .place = face(axis),
                       .centred = centred,
                       .remedy = total_has_field_ ? "" : "set mhd.magnetic = false"});
    }
  }

  std::vector<StartField> list_;
  std::vector<std::size_t> times_density_;  ///< positions in the list
  Heat heat_ = Heat::pressure;
  bool total_has_field_ = false;
};

/// Face fields that a user has made must be free of divergence as they are. Those of a checkpoint,
/// and those made from cell values, are projected.
bool has_field_to_project(const StartFile& file) {
  return file.is_checkpoint() || !file.has("face_field_x");
}

/// Whether the file's state suits the run as it is stored. In 32 bits its divergence would not.
bool is_checkpoint_of(const StartFile& file, const Mesh& mesh, const Layout& layout) {
  const EarlierRun& earlier = file.earlier();
  return earlier.root_mesh() && file.is_checkpoint() && earlier.setting("mhd.precision") != "32" &&
         holds_field(file) == layout.magnetic && file.has_cells_of(mesh);
}

class FromFile final : public Problem {
 public:
  explicit FromFile(const Section& keys)
      : keys_(keys), file_(keys.require<std::filesystem::path>("path"), mhd_signature) {
    std::vector<std::string> physics{
        "mhd.eos",         "mhd.gamma",       "mhd.scalars", "mhd.sources", "eos.",
        "source.",         "boundary.",       "gravity.",    "potential.",  "frame.",
        "diffusion.",      "driving.",        "mhd.resets",  "reset.",      "sum.",
        "time.integrator", "mhd.relaxations", "relaxation.", "body."};
    const EarlierRun& earlier = file_.earlier();
    // A user may have added a field to the snapshot of a run without one.
    if (earlier.setting("mhd.magnetic") && !holds_field(file_)) {
      physics.emplace_back("mhd.magnetic");
    }
    const double time = earlier.root_mesh() ? file_.time() : 0;
    std::vector<std::string> left_out = continue_bodies(keys, earlier, time);
    left_out.insert(left_out.end(), {"eos.saha.cache", "frame.slid_time"});
    earlier.pass_on(keys.input(), physics, left_out, time);
    for (const std::string& kind : earlier.tables("particles")) {
      if (!keys.input().section("particles").has(kind)) {
        keys.input().warn(
            "particles." + kind +
            " of the earlier run is not carried over; give its table to seed it anew");
      }
    }
    if (!earlier.root_mesh() && !keys.input().section("mesh").has("cells")) {
      file_.require_readable(keys);  // or the mesh that it should have given would take the blame
    }
    // Time begins again at 0, but the ends of a shearing box stay where they have slid to.
    if (const std::optional<Mesh> mesh = earlier.root_mesh();
        mesh && mesh->boundary[0][0] == shearing_boundary) {
      const double before = std::stod(earlier.setting("frame.slid_time").value_or("0"));
      keys.input().add_defaults(
          fmt::format("new_run.frame.slid_time = {:.17e}", before + file_.time()));
    }
  }

  const StartFile& file() const { return file_; }

  void validate(const Mesh& mesh) const override {
    const Input input = keys_.input();
    file_.earlier().require_unchanged(
        input, {"mesh.geometry", "mhd.eos", "mhd.gamma", "eos.ideal.", "eos.isothermal.",
                "eos.locally_isothermal.", "frame.rotation", "frame.shear"});
    const Layout layout{is_magnetic(input), input.section("mhd").get("scalars", 0),
                        is_isothermal(input) ? 1.0 : 0};
    file_.require_readable(keys_);
    file_.validate(keys_, mesh, {PrimitivesInFile(file_, layout).list()});
    if (layout.magnetic && has_field_to_project(file_)) {
      file_.refuse_new_joins(input, mesh, {"periodic", shearing_boundary});
    }
  }

  void initialize(const InitialState& initial) const override { initial.load(file_.path()); }

 private:
  Section keys_;
  StartFile file_;
};

}  // namespace

void add_from_file(Problems& problems) { problems.add<FromFile>("from_file"); }

void restore_checkpoint_bits(const Problem& problem, const Layout& layout, const Domain& domain) {
  const auto* start = dynamic_cast<const FromFile*>(&problem);
  if (start == nullptr || !is_checkpoint_of(start->file(), domain.mesh(), layout)) {
    return;
  }
  for (int field = 0; const FieldInfo& info : domain.saved()) {
    if (info.place == Place::cell) {
      domain.load(start->file().path(), info.name, domain.state(), field);
    }
    ++field;
  }
}

}  // namespace lodestone::mhd::detail

void lodestone::mhd::InitialState::load(const std::filesystem::path& file) const {
  const StartFile start(file, detail::mhd_signature);
  const detail::Layout& layout = sampling_.layout;
  const detail::PrimitivesInFile primitives(start, layout);
  StartFields fields{primitives.list()};
  if (primitives.needs_conversion()) {
    fields.convert = [&](std::span<double> cell) { primitives.convert(*gas_law_, cell); };
  }
  start.load(*domain_, fields, sampling_.primitives);
  if (layout.magnetic && detail::has_field_to_project(start) &&
      !detail::is_checkpoint_of(start, mesh(), layout)) {
    remove_divergence(*domain_, sampling_.primitives, layout.face_field());
  } else {
    domain_->fill_ghosts(sampling_.primitives);
  }
}
