"""Output folders that release 0.1.0 wrote still open and resume."""

import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from seismic_support import SMALL_QUAKE, traces
from support import ROOT, Run, contents

CASES = {
    "mhd": ["problem.name=orszag_tang_3d", "mesh.cells=[6,4,3]", "mhd.scalars=1"],
    "mhd-ring": ["problem.name=disc", "mesh.cells=[8,4,1]"],
    "mhd-isothermal": ["problem.name=orszag_tang_3d", "mesh.cells=[6,4,3]", "mhd.eos=isothermal"],
    "solar": ["mesh.cells=[4,4,24]", "mesh.upper=[1e8,1e8,2.16e8]"],
    "seismic": [
        *SMALL_QUAKE,
        "mesh={cells=[12,12,12],lower=[-1.2,-1.2,-0.6],upper=[1.2,1.2,1.8]}",
        "absorber.cells=2",
        'stations.rows=["0.3 0.1 0.9 A dep"]',
        'sections={list=["xz.v"],every=1,format="native"}',
    ],
    "cloud": ["mesh.cells=[4,4,12]"],
    "aero": ["mesh.cells=[6,1,6]"],
}


@pytest.fixture(autouse=True)
def unpacked(in_empty_folder):
    with tarfile.open(ROOT / "tests/data/released_runs.tar.xz") as archive:
        archive.extractall()


def assert_same_checkpoint(run, resumed, unbroken):
    expected = unbroken.read(series="checkpoint")
    for field, values in resumed.read(series="checkpoint").items():
        if field == "scalar_density_0":  # the release's three steps did not keep it in its range
            assert values.sum() == pytest.approx(expected[field].sum(), abs=1e-12)
            assert np.corrcoef(values.ravel(), expected[field].ravel())[0, 1] > 0.99
            continue
        scale = np.abs(expected[field]).max()
        assert values == pytest.approx(expected[field], abs=1e-6 * scale + 1e-12), field


def assert_same_gas_as_from_the_file(run, resumed, unbroken):
    """The release took its first steps with other heating, so a new run starts from its state."""
    start = ["problem.name=from_file", f"problem.path={resumed.files('checkpoint')[0]}"]
    start += ["limits.energy_floor=1.75e12"]  # which a resumed run keeps
    expected = run(*start, "time={end=1e3,max_steps=3}", app="solar").read(series="checkpoint")
    for field, values in resumed.read(series="checkpoint").items():
        if field.startswith(("density", "momentum", "gas_energy")):
            scale = np.abs(expected[field]).max()
            assert values == pytest.approx(expected[field], abs=1e-6 * scale), field


def assert_same_air_but_for_the_gas_constant(run, resumed, unbroken):
    """That of vapour was 461 in the release, whose sounding was about 0.1% drier."""
    expected, found = (one.read(series="checkpoint") for one in (unbroken, resumed))
    assert found["vapour"] == pytest.approx(expected["vapour"], abs=2e-3 * 0.014)
    for field in ("dry_density", "density_theta", "momentum_x", "momentum_y"):
        assert found[field] == pytest.approx(expected[field], rel=1e-4), field
    assert np.abs(found["momentum_z"]).max() < 1e-3


SAME_STATE = {
    "solar": assert_same_gas_as_from_the_file,
    "cloud": assert_same_air_but_for_the_gas_constant,
}


@pytest.mark.parametrize("with_input", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_a_released_run_resumes_in_its_folder(run, name, with_input):
    app = name.split("-")[0]
    before = contents(name)
    settings = [*CASES[name], "time.max_steps=6"]
    unbroken = run(*settings, app=app)
    resumed = Run(name).go(*settings[0 if with_input else -1 :], "--restart", "auto", app=app)
    assert "at step 3" in resumed.log
    assert "the change holds" not in resumed.log
    assert resumed.history()["step"].tolist() == sorted({3, *unbroken.history()["step"]})
    SAME_STATE.get(app, assert_same_checkpoint)(run, resumed, unbroken)
    kept = set(contents(name).values())
    grown = ("history.csv", ".xmf", ".snp")
    assert all(data in kept for path, data in before.items() if not path.endswith(grown))
    if app == "seismic":
        assert traces(resumed)["A.Vx"] == pytest.approx(traces(unbroken)["A.Vx"], rel=1e-4)
        section = "seismic.3d.xz.v.snp"
        assert (resumed.path / section).stat().st_size == (unbroken.path / section).stat().st_size


def test_a_released_snapshot_starts_a_new_run(run):
    path = Run("solar").files()[-1]
    result = run("problem.name=from_file", f"problem.path={path}", "time.end=0", app="solar")
    with h5py.File(path) as old:
        assert old.attrs["format_version"] == 1
        for name in ["density", "velocity_z", "z"]:
            assert result.read(0)[name] == pytest.approx(old[name][()], rel=1e-12)


def test_a_default_that_has_changed_leaves_a_finished_run_finished():
    """The release's disc turned the balancing of gravity off."""
    Path("disc.toml").write_text("[problem]\nname = 'disc'\n[mesh]\ncells = [8, 4, 1]\n")
    log = Run("mhd-ring").go("disc.toml", "time.max_steps=3", "--restart", "auto").log
    assert "gravity.well_balanced is true, but was false" in log
    assert "nothing to do" in log
