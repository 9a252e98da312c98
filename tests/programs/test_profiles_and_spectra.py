"""The tables [output.profile.NAME] and [output.spectrum.NAME]."""

import numpy as np
import pytest
from refinement_support import Leaves, region
from seismic_support import SMALL_QUAKE
from solar_support import SMALL_BOX
from support import SMALL_VORTEX, launch, read_csv, write_initial_file

BOTH = [
    "output.profile.layers={axis='y',fields=['density','pressure'],interval=0.02}",
    "output.spectrum.flow={fields=['velocity'],interval=0.02}",
    "output.picture=none",
]


def last_rows(result, name):
    rows = read_csv(result.path / f"{name}.csv")
    return rows[rows["step"] == rows["step"][-1]]


def shell_sums(values, sides):
    """From NumPy's transform. `sides` are those of the box along z, y and x."""
    waves = [np.fft.fftfreq(n, side / n) for n, side in zip(values.shape, sides, strict=True)]
    radius = max(sides) * np.sqrt(sum(k**2 for k in np.meshgrid(*waves, indexing="ij")))
    power = np.abs(np.fft.fftn(values) / values.size) ** 2
    return np.bincount(np.floor(radius + 0.5).astype(int).ravel(), power.ravel())


def test_the_vortex_has_its_exact_profile_and_spectrum(run):
    result = run(
        "problem.name=orszag_tang_2d",
        "mesh.cells=[12,10,1]",
        "time.end=0",
        *BOTH[1:],
        "output.profile.layers.fields=[velocity_x,velocity_y]",
    )
    profile = last_rows(result, "profile.layers")
    assert profile["y"] == pytest.approx((np.arange(10) + 0.5) / 10, abs=1e-15)
    assert profile["velocity_x"] == pytest.approx(-np.sin(2 * np.pi * profile["y"]), abs=1e-15)
    assert profile["velocity_y"] == pytest.approx(0, abs=1e-15)
    spectrum = last_rows(result, "spectrum.flow")
    assert spectrum["k"] == pytest.approx(2 * np.pi * np.arange(9))
    assert spectrum["power"] == pytest.approx(np.eye(9)[1], abs=1e-15)
    assert spectrum["velocity_x"][1] == pytest.approx(0.5, abs=1e-15)


@pytest.mark.parametrize(
    ("cells", "ranks"), [((14, 9, 11), 1), ((14, 9, 2), 3), ((1, 12, 7), 2), ((30, 1, 1), 2)]
)
def test_noise_agrees_with_numpy_and_obeys_parseval(run, cells, ranks):
    data = write_initial_file("start.h5", cells)
    profiles = [f"output.profile.{axis}={{axis='{axis}'}}" for axis in "xyz"]
    start = ["problem={name='from_file',path='start.h5'}", f"mesh.cells={list(cells)}"]
    sides = [1.3 if cells[2] > 1 else 0.1, 2 if cells[1] > 1 else 0.1, 0.7]
    result = run(*start, f"mesh.upper={sides[::-1]}", "time.end=0", *profiles, *BOTH, ranks=ranks)
    for axis, others in [("x", (0, 1)), ("y", (0, 2)), ("z", (1, 2))]:
        found = (
            last_rows(result, f"profile.{axis}")
            if cells["xyz".index(axis)] > 1
            else np.atleast_1d(read_csv(result.path / f"profile.{axis}.csv"))
        )
        for name in ["density", "pressure"]:
            assert found[name] == pytest.approx(data[name].mean(axis=others), rel=1e-14)
    spectrum = last_rows(result, "spectrum.flow")
    assert spectrum["velocity_y"] == pytest.approx(shell_sums(data["velocity_y"], sides), abs=1e-14)
    square = sum((data[f"velocity_{axis}"] ** 2).mean() for axis in "xyz")
    assert spectrum["power"].sum() == pytest.approx(square, rel=1e-14)


def test_a_refined_sphere_is_weighted_by_volume(run):
    mesh = (
        "mesh={geometry='spherical',cells=[16,16,1],block=[8,8,1],lower=[0.2,0,0],"
        "upper=[1,3.1416,6.2832],stretch.x=2,boundary=['outflow','axis','periodic']}"
    )
    blast = "problem={name='blast',centre=[0,0,0.4],radius=0.3,inner_density=4}"
    tables = [f"output.profile.{a}={{axis='{a}',fields=['density'],level=1}}" for a in "xy"]
    fine = [region([0.2, 0, 0], [0.3, 1, 7], 1), "output={level=1,picture='none'}"]
    result = run(blast, mesh, *fine, *tables, "time.max_steps=2", ranks=2)
    assert set(Leaves(result).level) == {0, 1}
    data = result.read()
    weights = {"x": -np.diff(np.cos(data["y_faces"])), "y": np.diff(data["x_faces"] ** 3)}
    for axis, other in [("x", 0), ("y", 1)]:
        expected = np.average(data["density"][0], axis=other, weights=weights[axis])
        assert last_rows(result, f"profile.{axis}")["density"] == pytest.approx(expected, rel=1e-13)


def test_a_refined_box_is_seen_at_the_level_that_is_asked_for(run):
    case = ["problem.name=orszag_tang_2d", "mesh={cells=[16,16,1],block=[8,8,1]}", *BOTH]
    levels = ["output.spectrum.flow.level=1", "output.series.fine={level=1,picture='none'}"]
    result = run(*case, region([0, 0, 0], [0.1, 0.1, 1], 2), *levels, "time.max_steps=2", ranks=2)
    expected = shell_sums(result.read(series="fine")["velocity_x"], [1, 1, 1])
    assert last_rows(result, "spectrum.flow")["velocity_x"] == pytest.approx(expected, abs=1e-15)
    expected = result.read()["pressure"].mean(axis=(0, 2))
    assert last_rows(result, "profile.layers")["pressure"] == pytest.approx(expected, rel=1e-14)


def test_a_restart_cuts_them_back_and_a_new_run_respects_them(run):
    case = [*SMALL_VORTEX, *BOTH, "time.end=0.1", "output.checkpoint_interval=0.05"]
    result = run(*case)
    names = ["profile.layers.csv", "spectrum.flow.csv"]
    whole = [(result.path / name).read_text() for name in names]
    assert len(set(read_csv(result.path / names[0])["time"])) == 6
    result.go(*case, "--restart", result.files("checkpoint")[0], threads=2)
    assert [(result.path / name).read_text() for name in names] == whole
    for path in result.path.iterdir():
        if path.is_file() and path.name != names[0]:
            path.unlink()
    assert names[0] in result.go(*case, status=2).log


@pytest.mark.parametrize(
    ("app", "case", "field"),
    [
        ("solar", SMALL_BOX, "temperature"),
        ("cloud", ["mesh.cells=[6,4,12]"], "velocity_x"),
        ("seismic", [*SMALL_QUAKE, "output.fields=[velocity_z]"], "velocity_z"),
    ],
)
def test_other_programs_have_them(run, app, case, field):
    tables = [f"output.{kind}.own.fields=[{field}]" for kind in ("profile", "spectrum")]
    result = run(*case, *tables, "time.max_steps=3", app=app)
    values = result.read()[field].astype(float)
    scale = np.abs(values).max()
    assert scale > 0
    found = last_rows(result, "profile.own")[field]
    assert found == pytest.approx(values.mean(axis=(1, 2)), abs=1e-6 * scale)
    assert last_rows(result, "spectrum.own")["power"].sum() == pytest.approx(
        (values**2).mean(), rel=1e-6, abs=0
    )


def test_bad_tables_are_refused():
    for setting, words in [
        (["output.profile.a.fields=[densty]"], "did you mean density"),
        (["output.profile.a.fields=[velocity,velocity_x]"], "only once"),
        (["output.profile.a.axis=r"], "not one of x, y, z"),
        (["output.spectrum.a.interval=1"], "output.spectrum.a.fields: required"),
        (["output.spectrum.a.fields=[density]", "mesh.stretch.x=2"], "uniform Cartesian"),
    ]:
        assert words in launch(*setting, "--check", status=2)
