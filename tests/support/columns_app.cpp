// Calls one column module alone, as another model would: without a mesh, a solver or MPI.
// Usage: lodestone-test-columns FILE key=value ...
// FILE holds the ground, the air and the species as raw doubles, and is changed in place.

#include <fstream>
#include <lodestone/cloud.hpp>

#include "radiation/two_stream.hpp"

namespace test {

using namespace lodestone;
using namespace lodestone::cloud;

/// Equal layers that together have one optical depth, for the two-stream solver alone.
class Slab final : public Radiation {
 public:
  explicit Slab(const Section& keys)
      : depth_(keys.require<double>("depth")),
        omega_(keys.require<double>("omega")),
        asymmetry_(keys.require<double>("asymmetry")) {}

  int work_fields() const override { return cloud::detail::adding_fields; }

  KOKKOS_FUNCTION void fluxes(FieldColumn column, FieldColumn /*species*/, FieldColumn work,
                              const Surroundings& around) const override {
    const double tau = depth_ / column.levels();
    const cloud::detail::Optics optics{tau * (1 - omega_), tau * omega_, tau * omega_ * asymmetry_};
    cloud::detail::add_layers(
        column.levels(), [&](int /*layer*/) { return optics; }, around.cos_zenith, around.albedo,
        work,
        [&](int face, double up, double down) {
          column(air::up, face) = up;
          column(air::down, face) = down;
        });
  }

 private:
  double depth_;
  double omega_;
  double asymmetry_;
};

void transfer(std::fstream& file, const Columns& columns, bool reading) {
  file.seekg(0);
  for (const Fields& fields : {columns.ground, columns.air, columns.species}) {
    for (int field = 0; field < fields.count(); ++field) {
      const auto host =
          Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), fields.view(field));
      const auto bytes = static_cast<std::streamsize>(host.size() * sizeof(double));
      if (reading) {
        file.read(reinterpret_cast<char*>(host.data()), bytes);
        Kokkos::deep_copy(fields.view(field), host);
      } else {
        file.write(reinterpret_cast<const char*>(host.data()), bytes);
      }
    }
  }
}

/// Leaves it in air::heating.
void find_reflectivity(DeviceRef<Microphysics> scheme, const Columns& columns) {
  const Fields gas = columns.air;
  const Fields species = columns.species;
  for_each(
      "test::reflectivity", columns.cells, KOKKOS_LAMBDA(Index at) {
        gas(air::heating, at) =
            scheme->reflectivity({gas(air::density, at), gas(air::temperature, at),
                                  gas(air::pressure, at), FieldColumn(species, at, 1)});
      });
}

/// Puts the vapour and the temperature back, as surroundings of endless size would.
void hold_air(const Columns& columns, const Fields& kept, bool first) {
  const Fields gas = columns.air;
  const Fields species = columns.species;
  for_each(
      "test::hold", columns.cells, KOKKOS_LAMBDA(Index at) {
        if (first) {
          kept(0, at) = species(0, at);
          kept(1, at) = gas(air::temperature, at);
        }
        species(0, at) = kept(0, at);
        gas(air::temperature, at) = kept(1, at);
      });
}

void run(const char* path, const Input& input) {
  const Section keys = input.section("test");
  Modules modules = builtin_modules();
  modules.radiation.add<Slab>("slab");
  const auto call = keys.require<std::string>("call");
  const auto name = keys.require<std::string>("module");
  const double dt = keys.get("dt", 1.0);
  const int steps = keys.get("steps", 1);
  const bool held = keys.get("held", false);
  const bool light = call == "radiate";
  const auto radiation = light ? modules.radiation.make(name, keys) : DevicePtr<Radiation>();
  const auto scheme = light ? DevicePtr<Microphysics>() : modules.microphysics.make(name, keys);
  const Columns columns(keys.require<Index>("extent"), keys.require<int>("species"),
                        light ? 0 : scheme.host().falling_groups(),
                        light ? radiation.host().work_fields() : 0);
  const Fields kept("test::kept", 2, columns.cells);
  input.reject_unknown_keys();
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  file.exceptions(std::ios::failbit);
  transfer(file, columns, true);
  for (int step = 0; step < steps; ++step) {
    if (held) {
      hold_air(columns, kept, step == 0);
    }
    if (light) {
      radiate(radiation, columns);
    } else if (call == "reflectivity") {
      find_reflectivity(scheme.device(), columns);
    } else {
      (call == "convert" ? convert : precipitate)(scheme, columns, dt);
    }
  }
  transfer(file, columns, false);
}

}  // namespace test

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    lodestone::Input input;
    for (int n = 2; n < argc; ++n) {
      input.set(std::string("test.") + argv[n]);
    }
    test::run(argc > 1 ? argv[1] : "", input);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
