"""lodestone-aero against exact solutions and correlations. The finest grids are long tests."""

import os
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from pytest import approx
from support import ROOT, Run, assert_identical, launch, read_csv

INPUTS = ROOT / "apps/aero/inputs"
long = pytest.mark.skipif(
    not os.environ.get("LODESTONE_LONG_TESTS"), reason="set LODESTONE_LONG_TESTS=1"
)
AIR = ["aero.gas=air5", "stream.mach=9"]
TURBULENT = ["aero.flow=spalart_allmaras"]
BODY = "mesh.boundary=[['axis','outflow'],['periodic'],['isothermal','stream']]"


@pytest.fixture
def aero(run):
    return lambda *arguments, **options: run(*arguments, app="aero", **options)


def refusal(*arguments):
    return launch(*arguments, "--check", app="aero", status=2)


def cells(nx, nz, ny=1):
    return f"mesh.cells=[{nx},{ny},{nz}]"


def converged_wall(result):
    assert "reached a steady state" in result.log
    assert result.history()["residual"][-1] < 1e-8
    return read_csv(result.path / "wall.csv")


def on_axis(wall, name):
    """Extrapolates an even function of the arc from the first faces."""
    return np.polyfit(wall["arc"][:4] ** 2, wall[name][:4], 1)[1]


def corners(result):
    with h5py.File(result.path / "snapshot.corners.hdf5") as file:
        return file["corners"][()]


@pytest.mark.parametrize("physics", [[], AIR])
@pytest.mark.parametrize(
    "grid",
    [
        [cells(12, 16), "mesh.boundary=[['axis','stream'],['periodic'],['stream']]"],
        [cells(8, 8, 6), "mesh.boundary=[['stream'],['periodic'],['stream']]", "stream.incidence=20"],
        [cells(6, 6, 6), "mesh.boundary=stream", "grid={name='box',waviness=0.06}"],
    ],
    ids=["axisymmetric", "revolved", "wavy"],
)
def test_a_uniform_stream_stays_uniform(aero, grid, physics):
    result = aero(*grid, *physics, "implicit.tolerance=0", "time.end=20")
    first, last = result.read(0), result.read()
    assert result.history()["step"][-1] == 20
    for name in ("density", "pressure", "temperature", "velocity_x"):
        assert np.abs(last[name] / first[name].flat[0] - 1).max() < 1e-12
    for name in ("velocity_y", "velocity_z"):
        assert np.abs(last[name] - first[name]).max() < 1e-12 * first["velocity_x"].max()


@pytest.mark.parametrize("grid", [(48, 64), pytest.param((96, 128), marks=long)])
def test_sphere_cone_at_mach_6(aero, grid):
    result = aero(INPUTS / "sphere_cone.toml", cells(*grid))
    wall = converged_wall(result)
    pitot = 46.815 * 1197
    assert on_axis(wall, "pressure") == approx(pitot, rel=0.005)
    assert on_axis(wall, "shock_distance") / 0.05 == approx(0.1487, rel=0.02)
    assert on_axis(wall, "heat_flux") == approx(585e3, rel=0.04)
    along = np.interp(0.05 * np.radians([30, 45, 60]), wall["arc"], wall["pressure"])
    assert along / pitot == approx([0.7202, 0.4707, 0.2554], rel=0.02)
    assert result.history()["cfl"][-1] > 1000
    for name in ("residual", "wall_pressure", "wall_friction", "wall_heat_flux"):
        assert (result.path / f"{name}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("grid", [(40, 56), pytest.param((96, 128), marks=long)])
def test_reacting_sphere_cone_at_mach_9(aero, grid):
    wall = converged_wall(aero(INPUTS / "reacting_sphere_cone.toml", cells(*grid)))
    assert 0.97 * 0.103 < on_axis(wall, "shock_distance") / 0.05 < 1.03 * 0.115
    assert on_axis(wall, "pressure") == approx(127.7e3, rel=0.01)
    assert on_axis(wall, "heat_flux") == approx(1.95e6, rel=0.15)


@pytest.mark.parametrize("grid", [(16, 32), pytest.param((48, 96), marks=long)])
def test_sphere_near_equilibrium(aero, grid):
    wall = converged_wall(aero(INPUTS / "equilibrium_sphere.toml", cells(*grid)))
    assert on_axis(wall, "shock_distance") == approx(2.59e-3, rel=0.04)


def test_sharp_cone_has_the_pressure_of_taylor_and_maccoll(aero):
    cone = ["grid={name='plate',half_angle=10,height=0.15}", "aero.axisymmetric=true"]
    wall = converged_wall(aero(*cone, "aero.flow=inviscid", cells(32, 48)))
    assert wall["pressure"][-4] / 1197 == approx(2.8101, rel=0.01)


def plate_flow(mach, pressure, x):
    """The free stream's density, speed and Reynolds number."""
    density, speed = pressure / (287.05 * 226.5), mach * np.sqrt(1.4 * 287.05 * 226.5)
    return density, speed, density * speed * x / sutherland(226.5)


def sutherland(temperature):
    return 1.458e-6 * temperature**1.5 / (temperature + 110.4)


@pytest.mark.parametrize("kind", ["isothermal", "adiabatic"])
def test_laminar_plate_is_self_similar(aero, kind):
    wall = converged_wall(aero(INPUTS / "flat_plate.toml", f"wall.kind={kind}"))
    wall = wall[(wall["x"] > 0.5) & (wall["x"] < 0.9)]
    density, speed, reynolds = plate_flow(6, 1197, wall["x"])
    friction = wall["friction"] / (density * speed**2 / 2) * np.sqrt(reynolds)
    if kind == "isothermal":
        stanton = wall["heat_flux"] / (density * speed * 3.5 * 287.05 * (1857.3 - 300))
        assert friction == approx(0.5991, rel=0.03)
        assert stanton * np.sqrt(reynolds) == approx(0.3112, rel=0.03)
    else:
        assert friction == approx(0.5172, rel=0.05)
        assert wall["temperature"] / 226.5 == approx(6.981, rel=0.01)


def van_driest_friction(mach, wall_temperature, reynolds):
    """Van Driest's second transformation of the law of Karman and Schoenherr."""
    heating, ratio = 0.89 * 0.2 * mach**2, wall_temperature / 226.5
    a, b = np.sqrt(heating / ratio), (1 + heating) / ratio - 1
    root = np.sqrt(4 * a**2 + b**2)
    factor = heating / (np.arcsin((2 * a**2 - b) / root) + np.arcsin(b / root)) ** 2
    reduced = reynolds * sutherland(226.5) / sutherland(wall_temperature) / factor
    mean = 0.003
    for _ in range(50):
        mean = (0.242 / np.log10(reduced * mean)) ** 2
    return mean * 0.242 / (0.242 + 0.8686 * np.sqrt(mean)) / factor


def test_turbulent_plate_follows_van_driest(aero):
    wall = converged_wall(aero(INPUTS / "turbulent_plate.toml", cells(32, 64)))
    wall = wall[(wall["x"] > 0.5) & (wall["x"] < 0.9)]
    density, speed, reynolds = plate_flow(2, 32e3, wall["x"])
    expected = van_driest_friction(2, wall["temperature"], reynolds)
    assert wall["friction"] / (density * speed**2 / 2) == approx(expected, rel=0.05)
    assert (wall["temperature"] / 226.5 - 1) / 0.8 == approx(0.89, rel=0.02)
    assert wall["y_plus"].max() < 1


@pytest.mark.parametrize(
    "end, temperature, atoms, oxide",
    [
        (1e-6, 5168.9, 0.05322, 0.01293),
        (1e-5, 4198.9, 0.10959, 0.05906),
        (1e-4, 3758.4, 0.13912, 0.05667),
        (1e-2, 3722.4, 0.14228, 0.05269),
    ],
)
def test_closed_box(aero, end, temperature, atoms, oxide):
    result = aero(INPUTS / "closed_box.toml", f"time.end={end}", f"implicit.time_step={end / 400}")
    first, last = result.read(0), result.read()
    assert last["temperature"] == approx(temperature, rel=0.002)
    assert last["mass_fraction_o"] == approx(atoms, rel=0.01)
    assert last["mass_fraction_no"] == approx(oxide, rel=0.01)
    for name in ("mass", "total_energy"):
        assert result.history()[name] == approx(result.history()[name][0], rel=1e-12, abs=0)
    oxygen = sum(last[f"mass_fraction_{s}"] * w for s, w in [("o2", 1), ("o", 1), ("no", 15.999 / 30.006)])
    assert oxygen == approx(first["mass_fraction_o2"], rel=1e-12, abs=0)


@pytest.mark.parametrize(
    "temperature, moles",
    [
        (3000, [0.75073, 0.16109, 0.04219, 0.00001, 0.04598]),
        (8000, [0.05760, 0.00001, 0.00076, 0.72015, 0.22148]),
    ],
)
def test_equilibrium_air_stays_as_it_is(aero, temperature, moles):
    given = [f"stream.temperature={temperature}", f"gas.mole_fractions={moles}"]
    last = aero(INPUTS / "closed_box.toml", *given, "time.end=0.02", "implicit.time_step=1e-3").read()
    masses = {"n2": 28.014, "o2": 31.998, "no": 30.006, "n": 14.007, "o": 15.999}
    found = np.array([last[f"mass_fraction_{s}"].mean() / m for s, m in masses.items()])
    assert found / found.sum() == approx(moles, abs=2e-4)


def test_a_revolved_grid_gives_the_axisymmetric_flow(aero):
    nose = ["grid.length=0.05", "implicit.tolerance=1e-4"]
    flat, round_ = (read_csv(aero(cells(8, 20, n), *nose).path / "wall.csv") for n in (1, 16))
    pressure = round_["pressure"].reshape(16, 8)
    # The limiter acts on Cartesian components, so only quarter turns are exact symmetries.
    assert pressure == approx(np.roll(pressure, 4, axis=0), rel=1e-6)
    assert pressure == approx(np.tile(flat["pressure"], (16, 1)), rel=0.03)


@pytest.mark.parametrize(
    "case", [[cells(9, 12)], [cells(7, 8, 6), "stream.incidence=5", *AIR, *TURBULENT]]
)
def test_ranks_and_restarts_change_nothing(aero, case):
    whole = aero(*case, "time.end=24")
    parts = aero(*case, "time.end=11", ranks=3)
    Run(parts.path).go("--restart", "auto", "time.end=24", app="aero", ranks=2)
    assert_identical(whole.read(), parts.read())
    assert (whole.path / "wall.csv").read_text() == (parts.path / "wall.csv").read_text()


def write_plot3d(path, points, form="text"):
    """`points` is shaped (k, j, i, 3) or (j, i, 2)."""
    sizes, values = points.shape[-2::-1], np.moveaxis(points, -1, 0).ravel()
    if form == "text":
        rows = ["1", " ".join(map(str, sizes)), *(f"{v:.17E}" for v in values)]
        Path(path).write_text("\n".join(rows) + "\n")
        return
    records = [np.int32([1]).tobytes(), np.int32(sizes).tobytes(), values.tobytes()]
    marks = [np.int32(len(r)).tobytes() if form == "fortran" else b"" for r in records]
    Path(path).write_bytes(b"".join(m + r + m for m, r in zip(marks, records, strict=True)))


@pytest.mark.parametrize("around, form", [(1, "text"), (1, "stream"), (6, "fortran"), (6, "windows")])
def test_a_plot3d_grid_gives_the_built_in_result(aero, around, form):
    built_in = aero(cells(8, 10, around), "time.end=5")
    assert "3DSMesh" in (built_in.path / "snapshot.xmf").read_text()
    points = corners(built_in)
    wall = points[0, 0, :3] if around > 1 else points[0, 0, :3] * [1, 0, 1]
    assert np.linalg.norm(wall - [0.05, 0, 0], axis=1) == approx(0.05)
    write_plot3d("g.xyz", points if around > 1 else points[:, 0, :, ::2], form.replace("windows", "text"))
    if form == "windows":
        text = Path("g.xyz").read_bytes().replace(b"\n", b"\t\r\n\r\n").replace(b"E", b"D")
        Path("g.xyz").write_bytes(b"\xef\xbb\xbf" + text)
    from_file = aero("grid={name='plot3d',file='g.xyz'}", BODY, "time.end=5")
    assert_identical(built_in.read(), from_file.read())


def test_bad_grids_are_refused_by_place():
    plot3d = ["grid={name='plot3d',file='g.xyz'}", "mesh.boundary=stream"]
    points = np.stack(np.meshgrid(np.arange(6.0), np.arange(5.0)), axis=-1)
    write_plot3d("g.xyz", points[:, ::-1])  # left-handed
    launch(*plot3d, "--check", app="aero")
    lines = Path("g.xyz").read_text().splitlines()
    for text, message in [
        ([*lines[:9], "1.0.0", *lines[10:]], "line 10: '1.0.0' is not a finite number"),
        (lines[:-3], "ends after 57 of 60"),
        ([*lines, "7"], "line 63: more numbers"),
        (["2", *lines[1:]], "line 1: the file has 2 blocks"),
        (["100000 100000 100000"], "at most 5e7"),
    ]:
        Path("g.xyz").write_text("\n".join(text))
        assert message in refusal(*plot3d)
    points[2, 3, 0] = 4.5
    write_plot3d("g.xyz", points)
    assert re.search(r"g.xyz.*cell \(3, 0, 1\).*inverted", refusal(*plot3d))


@pytest.mark.parametrize(
    "settings, message",
    [
        (["stream.incidence=5"], "more than one cell along y"),
        (["stream.mach=6", "stream.speed=100"], "not both"),
        (["aero.flow=inviscid", "wall.kind=adiabatic"], "only slip walls"),
        ([*TURBULENT, "wall.kind=slip"], "one no-slip wall"),
        (["mesh.boundary=periodic"], "cannot be periodic"),
        (["aero.gas=air5", "gas.mole_fractions=[1,1]"], "five numbers"),
    ],
)
def test_bad_flows_are_refused(settings, message):
    assert message in refusal(*settings)


def test_a_cycle_and_a_missing_quantity_are_named():
    case = INPUTS / "ignition.toml"
    cycle = refusal(case, "quantity.rate_constant.of=heating")
    assert "burning -> rate_constant -> heating -> burning" in cycle
    missing = refusal(case, "quantity.conductivity.of=presure")
    assert "'conductivity' depends on 'presure'" in missing
    assert "equation.fuel.source" in refusal(case, "equation.fuel.source=nothing")


def test_ignition_is_second_order_in_time_on_any_ranks(aero):
    case = [INPUTS / "ignition.toml", "mesh.cells=[16,8,1]", "time.end=2"]
    coarse, middle, fine = (aero(*case, f"coupled.time_step={dt}") for dt in (0.1, 0.05, 0.025))
    a, b, c = (result.read()["temperature"] for result in (coarse, middle, fine))
    assert np.log2(np.linalg.norm(a - b) / np.linalg.norm(b - c)) > 1.9
    assert read_csv(coarse.path / "newton.csv")["residual"][2] < 1e-10
    parts = aero(*case, "time.max_steps=7", ranks=3)
    Run(parts.path).go("--restart", "auto", app="aero", ranks=2)
    assert parts.read()["temperature"] == approx(a, rel=1e-11)


def test_burning_in_an_insulated_solid_conserves_energy(aero):
    text = re.sub(r"(lower_x|upper_y) = .*", "", (INPUTS / "ignition.toml").read_text())
    Path("insulated.toml").write_text(text)
    hot = ["equation.temperature.initial=600", "mesh.cells=[4,4,1]", "time.end=10"]
    history = aero("insulated.toml", *hot).history()
    assert history["mean_fuel"][-1] < 0.01
    assert history["mean_temperature"] + 700 * history["mean_fuel"] == approx(1300, rel=1e-11)


def test_the_manual_lists_exactly_the_keys():
    def keys_in(text):
        return set(re.findall(r"`(\w+\.[\w.]+)`", "".join(re.findall(r"^\|([^|]*)\|", text, re.M))))

    write_plot3d("g.xyz", np.stack(np.meshgrid(np.arange(3.0), np.arange(3.0)), axis=-1))
    cases = [[path] for path in INPUTS.iterdir()]
    cases.append(["grid={name='plot3d',file='g.xyz'}", "mesh.boundary=stream"])
    reports = "".join(launch(*case, "--check", app="aero") for case in cases)
    read = set(re.findall(r"^(?:# )?(\w+\.[\w.]+) (?:=|is not set)", reports, re.M))
    read = {re.sub(r"^equation\.\w+", "equation.NAME", k) for k in read if "quantity." not in k}
    listed = keys_in((ROOT / "docs/aero_input.md").read_text())
    assert read - keys_in((ROOT / "docs/input.md").read_text()) <= listed <= read
