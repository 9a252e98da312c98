"""The solar program honours what files say of themselves, and its maps say where they lie."""

import shutil

import h5py
import numpy as np
import pytest
from solar_support import SMALL_BOX, SMALL_CORONA, centres, start_from, write_driver
from solar_tables import saha, write_muram_snapshot
from support import FIELDS, launch


def from_file(path):
    return ["problem.name=from_file", f"problem.path={path}"]


def settings_of(*arguments):
    report = launch(*arguments, "--check", app="solar")
    return dict(line.split(" = ") for line in report.splitlines() if " = " in line)


@pytest.mark.parametrize("series", ["snapshot", "checkpoint"])
def test_a_run_goes_on_from_its_own_file(run, series):
    case = [*SMALL_CORONA, "mesh.lower=[-1e7,0,-1e8]", "mesh.upper=[1.9e8,1.6e8,4e8]"]
    case += ["solar.gravity=2.7e4", "radiation.opacity=four_bin"]
    first = run(*case, "time.end=0.3", "output.interval=0.3", app="solar")
    second = run(*from_file(first.files(series)[-1]), "time.end=0.3", app="solar", ranks=2)
    for name in [*FIELDS, "temperature", "x", "y", "z"]:
        expected = first.read()[name]
        assert second.read(0)[name] == pytest.approx(expected, abs=0, rel=1e-11), name
    assert np.median(second.read()["temperature"][-1]) > 3e5
    before = settings_of(*case)
    after = settings_of(*from_file(first.files(series)[-1]), "time.end=1")
    for key in before:
        if not key.startswith(("problem.", "output.", "time.end")):
            assert after[key] == before[key], key


def test_contradicting_the_file_is_refused(run):
    path = run(*SMALL_CORONA, "time.end=0", app="solar").files()[0]
    for setting in [
        "mesh.lower=[0,0,-1e8]",
        "solar.metallicity=-1",
        "corona.enabled=false",
        "solar.gravity=1e4",
    ]:
        message = launch(*from_file(path), "time.end=1", setting, "--check", app="solar", status=2)
        assert f"{setting.split('=')[0]} = " in message
        assert f"the run that wrote {path} had" in message
    shutil.copy(path, "plain.h5")
    with h5py.File("plain.h5", "r+") as file:
        del file.attrs["input"]
    plain = settings_of(*from_file("plain.h5"), *SMALL_CORONA[:2], "time.end=1")
    assert plain["corona.enabled"] == "false"


def test_a_coarsened_snapshot_takes_a_corona_with_its_own_limits(run):
    path = run(*SMALL_BOX, "output.coarsen=2", "time.end=0", app="solar").files()[0]
    found = settings_of(*from_file(path), "time.end=1", SMALL_BOX[1], "corona.enabled=true")
    assert found["mesh.cells"] == "[6, 5, 20]"
    assert float(found["limits.energy_cap"]) == 1e15
    assert found["top.field"] == '"potential"'


@pytest.mark.parametrize("axes", ["zxy", "xzy", "xyz"])
def test_a_muram_snapshot_stands_upright(run, axes):
    random = np.random.default_rng(3)
    shape = (7, 6, 5)
    density = random.uniform(1e-7, 2e-7, shape) * np.exp(-0.5 * np.arange(7))[:, None, None]
    fields = saha(density, 6000.0)
    for name in FIELDS[2:]:
        fields[name] = random.normal(0, 100, shape)
    write_muram_snapshot("saved", fields, (4e6, 5e6, 3e6), axes)
    settings = ["problem.name=muram_snapshot", "problem.path=saved", "time.end=0"]
    found = run(*settings, app="solar", ranks=2).read()
    for name in ["density", *FIELDS[2:]]:
        assert found[name] == pytest.approx(fields[name], rel=1e-6, abs=0), name
    assert [found[axis][0] for axis in "xyz"] == pytest.approx([2e6, 2.5e6, 1.5e6])

    write_muram_snapshot("over", fields | {"density": density[::-1]}, (4e6, 5e6, 3e6), axes)
    settings.append("problem.path=over")
    assert "upside down" in launch(*settings, "--check", app="solar", status=2)
    chosen = settings_of(*settings, f"problem.vertical_axis={axes.index('z')}")
    assert chosen["mesh.cells"] == "[5, 6, 7]"


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"velocity_Z": np.ones((1, 10, 12))}, "unknown dataset 'velocity_Z'"),
        ({"pressure": np.ones((1, 10, 12))}, "unknown dataset 'pressure'"),
        ({"y": -1.25e7 * np.arange(10)}, "its 'y' must rise evenly"),
    ],
)
def test_a_drivers_unread_datasets_are_refused(extra, message):
    maps = {"velocity_x": np.ones((1, 10, 12)), "x": 1.25e7 * np.arange(12)}
    launch(*SMALL_BOX, *write_driver([0], **maps), "--check", app="solar")
    driven = write_driver([0], **maps, **extra)
    assert message in launch(*SMALL_BOX, *driven, "--check", app="solar", status=2)


def test_a_seed_without_noise_is_an_unread_key():
    message = launch("problem={noise=0,seed=7}", "--check", app="solar", status=2)
    assert "unknown key problem.seed" in message


def test_a_hot_column_is_bright_where_it_stands(run):
    cells, upper = (16, 12, 16), (1.6e8, 1.2e8, 8e7)
    x, y, _ = centres(cells, upper)
    spot = np.exp(-((x - 8.5e7) ** 2 + (y - 5.5e7) ** 2) / 1.5e7**2)
    gas = saha(np.full(x.shape, 3e-7), 6000 + 500 * spot)
    light = run(*start_from(cells, upper, **gas), "time.end=0", app="solar").read(0, "intensity")
    for name in ["intensity", "intensity_500nm"]:
        excess = light[name][0] - light[name].min()
        assert excess.sum(0) @ light["x"] / excess.sum() == pytest.approx(8.5e7, abs=1e5)
        assert excess.sum(1) @ light["y"] / excess.sum() == pytest.approx(5.5e7, abs=1e5)
