"""Runs that start from a magnetogram, or are driven by maps of their own grid, by formulas, by
electric fields or by a plane of another run."""

import h5py
import numpy as np
import pytest
from solar_support import IDEAL_PERIODIC, SMALL_BOX, centres, integral, start_from, write_driver
from solar_tables import GAUSS_PER_UNIT
from support import assert_identical, launch

TURN = 2 * np.pi
IDEAL = IDEAL_PERIODIC[:-1]
DRIVEN = "mesh.boundary=[periodic,periodic,[driven,open]]"
OPEN = "mesh.boundary=[periodic,periodic,closed]"


@pytest.fixture
def solar(run):
    return lambda *arguments, **options: run(*arguments, app="solar", **options)


def write_magnetogram(values, **coordinates):
    with h5py.File("magnetogram.h5", "w") as file:
        file.update({"time": [0], "mag_field_z": values[None], **coordinates})
    return "magnetogram.path=magnetogram.h5"


@pytest.mark.parametrize("pixels", [(20, 24), (100, 75)], ids=["coarser", "finer"])
def test_a_magnetogram_of_any_pixels_gives_its_potential_field(solar, pixels):
    cells, upper = (32, 32, 16), (4e9, 4e9, 1e9)
    x, y, _ = (axis[0] for axis in centres((*pixels, 1), upper))
    maps = write_magnetogram(30 + 100 * np.cos(TURN * (x - y) / 4e9), x=x[0], y=y[:, 0])
    start = start_from(cells, upper, density=1e-9, internal_energy=1e3)
    result = solar(*start, *IDEAL, OPEN, maps, "output.budget=true", "time.end=0", ranks=2)
    x, y, z = centres(cells, upper)
    phase, fall = TURN * (x - y) / 4e9, 100 * np.exp(-TURN * np.sqrt(2) * (z - z.min()) / 4e9)
    lean = fall * np.sin(phase) / np.sqrt(2)
    found = result.read()
    for axis, exact in zip("xyz", [lean, -lean, 30 + fall * np.cos(phase)], strict=True):
        assert np.abs(found[f"mag_field_{axis}"] - exact)[2:].max() < 2
    assert found["mag_field_z"].mean(axis=(1, 2)) == pytest.approx(30, rel=1e-12)
    first = result.history()[0]
    assert abs(first["free_magnetic_energy"]) < 0.02 * first["magnetic_energy"]


def test_a_narrow_magnetogram_keeps_its_place_and_its_flux_at_the_surface(solar):
    x = 4e7 + 3e6 * np.arange(10)
    maps = write_magnetogram(np.full((10, 10), 500.0), x=x, y=x + 2e7)
    found = solar(*SMALL_BOX, maps, "time.end=0").read()
    field = found["mag_field_z"]
    assert field.sum(axis=(1, 2)) * 1.25e7**2 == pytest.approx(500 * 3e7**2, rel=1e-12)
    assert field[0].sum(0) @ found["x"] / field[0].sum() == pytest.approx(x.mean(), abs=2e6)
    assert field[0].sum(1) @ found["y"] / field[0].sum() == pytest.approx(x.mean() + 2e7, abs=2e6)
    dense = found["pressure"].mean(axis=(1, 2)) > 1e5
    assert np.abs(field[dense] - field[0]).max() < 1e-9
    assert field[-1].max() < 0.3 * field[0].max()


def test_free_energy_is_that_of_a_force_free_arcade(solar):
    """A linear force-free field of one wave has k / l times the energy of the potential one."""
    cells, k, decay = (32, 1, 192), TURN, 0.6 * TURN
    x, _, z = centres(cells, (1, 1, 2))
    fall = np.exp(-decay * z)
    field = [0.6 * fall * np.sin(k * x), 0.8 * fall * np.sin(k * x), fall * np.cos(k * x)]
    start = start_from(cells, (1, 1, 2), density=1, internal_energy=1, field=field)
    budget = [OPEN, "top.field=potential", "output.budget_height=0.3", "time.end=0"]
    found = solar(*start, *IDEAL, *budget, ranks=2).history()[0]["free_magnetic_energy"]
    base = z[28, 0, 0]
    exact = np.exp(-2 * decay * base) / (8 * np.pi) * (1 / (2 * decay) - 1 / (2 * k))
    assert found == pytest.approx(exact, rel=2e-3)


def test_a_large_box_follows_its_maps_without_noise(solar):
    """In cm², the potential of the electric field is 1e18 times the field that it changes."""
    cells, upper = (24, 1, 16), (1e10, 1e10, 5e9)
    pattern = 100 * np.cos(TURN * centres(cells)[0][:1])
    driven = write_driver([0, 1e3], mag_field_z=np.concatenate([0 * pattern, pattern]))
    start = start_from(cells, upper, density=1e-8, internal_energy=1e6)
    field = solar(*start, *IDEAL, *driven, "time.end=1e3").read()["mag_field_z"]
    assert field[0] == pytest.approx(pattern[0], abs=1)


@pytest.mark.parametrize("key", ["velocity_y", "electric_field_x"])
def test_a_shaken_wall_launches_the_exact_alfven_wave_and_its_energy(solar, key):
    """E_x = -v_y B_z, and 1 V/cm is 1e8 gauss cm/s."""
    scale = 1 if key == "velocity_y" else -1e-8 * GAUSS_PER_UNIT
    wall = [f'bottom.{key}="{1e-3 * scale}*sin(pi*min(t/0.5, 1))^2"']
    wall += ["bottom.velocity_z=0"] if key == "velocity_y" else []
    start = start_from((1, 1, 200), density=1, internal_energy=0.1, field=(0, 0, GAUSS_PER_UNIT))
    result = solar(*start, *IDEAL, DRIVEN, *wall, "time.end=0.7")
    found, history = result.read(), result.history()
    exact = 1e-3 * np.sin(np.pi * np.clip((0.7 - found["z"]) / 0.5, 0, 1)) ** 2
    assert np.abs(found["velocity_y"].ravel() - exact).max() < 1e-5
    energy = 1e-6 * 0.5 * 3 / 8
    assert integral(history["poynting_flux"], history["time"]) == pytest.approx(energy, rel=0.05)
    assert history["free_magnetic_energy"][-1] == pytest.approx(energy / 2, rel=0.01)


def test_a_wall_keeps_its_mass_and_its_field(solar):
    case = ["mesh={cells=[32,1,64],upper=[4e9,4e9,3e9]}", "radiation.enabled=false"]
    case += ["mesh.boundary=[periodic,periodic,[driven,closed]]", "corona.enabled=true"]
    case += ["bottom={pressure=10,temperature=1.6e4,velocity_z=0}", "time.end=300"]
    case += ["problem={atmosphere_temperature=1.6e4,corona_temperature=1e6,noise=0}"]
    result = solar(*case, 'magnetogram.mag_field_z="50*sin(2*pi*x/4e9)"')
    history = result.history()
    assert history["mass"] == pytest.approx(history["mass"][0], rel=1e-6)
    assert history["magnetic_energy"] == pytest.approx(history["magnetic_energy"][0], rel=0.01)
    assert "warning" not in result.log


class TestAPlaneOfAnotherRun:
    """A field is twisted and squeezed. A box of its upper part is then driven from its plane."""

    CELLS, LAYER, END = (24, 24, 36), 4, 0.9
    NAMES = [f"{vector}_{axis}" for vector in ("velocity", "mag_field") for axis in "xyz"]

    def first_run(self, solar):
        start = start_from(self.CELLS, density=1, internal_energy=3)
        wall = ["bottom.velocity_z=0", 'bottom.velocity_y="-sin(pi*t/2)^2*0.3*sin(2*pi*x)"']
        wall += ['bottom.velocity_x="sin(pi*t/2)^2*(0.3*sin(2*pi*y) + 0.1*sin(2*pi*x))"']
        field = 'magnetogram.mag_field_z="4 + 3*cos(2*pi*x) + 2*cos(2*pi*y)"'
        height = f"output.budget_height={(self.LAYER + 0.5) / 36}"
        rest = ["output.interval=0.05", f"time.end={self.END}", height, "solar.alfven_limit=1e3"]
        return solar(*start, *IDEAL, DRIVEN, *wall, field, *rest)

    def planes(self, first, kind):
        states = [first.read(n) for n in range(len(first.files()))]

        def at(name, layers):
            return np.array([state[name][layers].mean(0) for state in states])

        below, face = [self.LAYER - 1], [self.LAYER - 1, self.LAYER]
        maps = {"mag_field_z": at("mag_field_z", [self.LAYER])}
        if kind == "everything":
            ghosts = [*self.NAMES[:-1], "density", "temperature"]
            return maps | {name: at(name, below) for name in ghosts}
        if kind == "magnetograms":
            return maps | {name: at(name, [self.LAYER]) for name in self.NAMES[3:5]}
        values = [at(name, face) for name in self.NAMES]
        electric = -1e-8 * np.cross(values[:3], values[3:], axis=0)
        return {"electric_field_x": electric[0], "electric_field_y": electric[1]}

    @pytest.mark.parametrize(
        ("kind", "limit", "energy_limit"),
        [("everything", 0.025, 0.05), ("electric", 0.1, 0.05), ("magnetograms", 0.17, 0.25)],
    )
    def test_drives_the_same_field_above_it(self, solar, kind, limit, energy_limit):
        """Gas flows through the plane, which the fields alone cannot tell. Under magnetograms the
        wall also drags on the footpoints, which here move at a fifth of the Alfvén speed."""
        first = self.first_run(solar)
        old = {name: v[self.LAYER :] for name, v in first.read(0).items() if v.ndim == 3}
        start = start_from(
            (24, 24, 36 - self.LAYER),
            (1, 1, 1 - self.LAYER / 36),
            field=[old[name] for name in self.NAMES[3:]],
            **{name: old[name] for name in ("density", "internal_energy")},
        )
        driven = write_driver(first.times(), **self.planes(first, kind))
        second = solar(*start, *IDEAL, *driven, "top.field=potential", f"time.end={self.END}")
        wanted = np.array([first.read()[name][self.LAYER :] for name in self.NAMES[3:]])
        found = np.array([second.read()[name] for name in self.NAMES[3:]])
        change = np.linalg.norm(wanted - [old[name] for name in self.NAMES[3:]])
        error = np.linalg.norm(found - wanted) / change
        free = [one.history()["free_magnetic_energy"][-1] for one in (first, second)]
        print(f"\n{kind}: field {error:.3f} of its change, free energy {free[1] / free[0]:.3f}")
        assert error < limit
        assert free[1] == pytest.approx(free[0], rel=energy_limit)


def test_maps_may_begin_before_the_run(solar):
    maps = np.random.default_rng(0).normal(0, 1e4, (2, 10, 12))
    case = [*SMALL_BOX, "time.end=8", "output.maps=[]"]
    plain = solar(*case, *write_driver([0, 16], velocity_x=maps)).read()
    later = solar(*case, *write_driver([64, 80], velocity_x=maps), "bottom.start=64").read()
    assert later["velocity_x"] == pytest.approx(plain["velocity_x"], abs=1e-6)
    assert plain["velocity_x"].std() > 100


@pytest.mark.parametrize("axes", ["z", "xz"])
def test_held_magnetograms_of_a_potential_field_leave_a_corona_at_rest(solar, axes):
    phase = TURN * centres((24, 1, 1))[0]
    maps = {"mag_field_z": 80 * np.cos(phase)}
    maps |= {"mag_field_x": 80 * np.sin(phase), "mag_field_y": 0 * phase} if "x" in axes else {}
    case = ["mesh={cells=[24,1,40],upper=[3e9,3e9,2e9]}", "radiation.enabled=false"]
    case += ["corona.enabled=true", "bottom.pressure=10", "time.end=200"]
    case += ["problem={atmosphere_temperature=1.6e4,corona_temperature=1e6}"]
    history = solar(*case, *write_driver([0], **maps)).history()
    assert history["max_speed"].max() < 1e7
    assert history["magnetic_energy"] == pytest.approx(history["magnetic_energy"][0], rel=0.02)


def test_maps_are_converted_from_their_units(solar):
    driven = write_driver(
        [0, 1], mag_field_z=np.full((2, 2, 2), 0.02), x=[375, 1125], y=[0, 6.25e7]
    )
    with h5py.File("driver.h5", "r+") as file:
        for name, unit in [("time", "minutes"), ("mag_field_z", "T"), ("x", "km")]:
            file[name].attrs["units"] = unit
    assert solar(*SMALL_BOX, *driven, "time.end=2").read(0)["mag_field_z"] == pytest.approx(200)


def test_a_formula_need_only_hold_until_the_end(solar):
    result = solar(*SMALL_BOX, DRIVEN, 'bottom.velocity_y="1e4*sqrt(1 - t/10.01)"', "time.end=10")
    assert result.history()["time"][-1] == 10


def test_what_is_added_to_an_earlier_run_brings_its_own_defaults(solar):
    first = solar(*SMALL_BOX, *write_driver([0], velocity_x=np.ones((1, 10, 12))), "time.end=0")
    start = ["problem.name=from_file", f"problem.path={first.files()[0]}", "time.end=1"]
    report = launch(*start, "bottom.velocity_z=0", "spot.a.radius=3e7", "--check", app="solar")
    for line in ["solar.damping = false", 'top.field = "potential"']:
        assert line in report


def test_a_driven_wall_restarts_bitwise(solar):
    case = [*SMALL_BOX, DRIVEN, 'bottom.electric_field_x="1e-3*t*sin(2*pi*y/1.25e8)"']
    case += ["ambipolar.enabled=true", "spot.a={radius=3e7,field=500}", "time.end=40"]
    unbroken = solar(*case, ranks=2)
    resumed = solar(*case, "time.max_steps=3", ranks=2).go(
        "--restart", "auto", app="solar", ranks=2
    )
    assert unbroken.history()["step"][-1] > 4
    assert_identical(unbroken.read(), resumed.read())


ONES = np.ones((1, 10, 12))


@pytest.mark.parametrize(
    ("maps", "settings", "message"),
    [
        ({"electric_field_x": ONES, "velocity_x": ONES}, [], "remove either it or velocity_x"),
        ({"mag_field_z": ONES, "x": 1e8 * np.arange(12)}, [], "set mesh.lower and mesh.upper"),
        ({"mag_field_z": ONES, "x": 125.0 * np.arange(12)}, [], "give it in cm"),
        ({"mag_field_z": ONES, "x": np.arange(12) ** 2 * 1e6}, [], "must rise evenly"),
        ({"mag_field_z": np.ones((1, 5, 6))}, [], "'x' and 'y' unless"),
        ({"mag_field_z": ONES * np.nan}, [], "must be finite"),
        ({"mag_field_z": ONES}, ["bottom.velocity_z=0"], "not both"),
        ({"velocity_z": ONES}, ["magnetogram.path=driver.h5"], "the dataset mag_field_z"),
    ],
)
def test_bad_maps_are_refused(maps, settings, message):
    driven = write_driver([0], **maps)
    assert message in launch(*SMALL_BOX, *driven, *settings, "--check", app="solar", status=2)
