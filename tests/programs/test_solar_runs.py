"""Whole solar runs. Run with -s to see the measured figures."""

import numpy as np
import pytest
from solar_support import NEEDS_REFERENCE, REFERENCE, SMALL_BOX, SMALL_CORONA, write_driver
from solar_tables import STEFAN_BOLTZMANN, write_muram_eos
from support import RUNS_LONG_TESTS, assert_identical, launch

SERIES = ["snapshot", "intensity", "magnetogram", "tau1"]
SNAPSHOT = ["problem.name=muram_snapshot", f"problem.path={REFERENCE / 'snapshot_3d'}"]


def case(name):
    if name == "driven":
        maps = np.random.default_rng(0).normal(0, 1e4, (5, 10, 12))
        driven = write_driver([0, 3, 10, 20, 1e4], velocity_x=maps, mag_field_z=maps / 100)
        return [*SMALL_BOX, *driven, "radiation.opacity=four_bin"]
    return SMALL_CORONA if name == "corona" else SMALL_BOX


def assert_close(a, b, limit):
    for series in SERIES:
        ours, theirs = a.read(series=series), b.read(series=series)
        for name, values in theirs.items():
            assert np.abs(ours[name] - values).max() <= limit * np.abs(values).max(), name


@pytest.mark.parametrize(("name", "ranks"), [("quiet", 1), ("corona", 2), ("driven", 3)])
def test_restart_is_bitwise(run, name, ranks):
    settings = [*case(name), "time.end=4" if name == "corona" else "time.end=50"]
    unbroken = run(*settings, app="solar", ranks=ranks)
    resumed = run(*settings, "time.max_steps=4", app="solar", ranks=ranks)
    resumed.go("--restart", "auto", app="solar", ranks=ranks)
    assert "warning" not in resumed.log
    assert unbroken.history()["step"][-1] > 6
    for series in SERIES:
        assert_identical(unbroken.read(series=series), resumed.read(series=series))
    assert unbroken.history()[-1] == resumed.history()[-1]


@pytest.mark.parametrize("name", ["quiet", "corona", "driven"])
def test_one_and_four_ranks_agree(run, name):
    one, four = (run(*case(name), "time.end=2", app="solar", ranks=ranks) for ranks in (1, 4))
    assert one.read(0)["velocity_z"].std() > 1e4
    assert np.array_equal(one.read(0)["velocity_z"], four.read(0)["velocity_z"])
    assert_close(one, four, 1e-9)


def test_the_seed_changes_the_noise(run):
    first, second = (
        run(*SMALL_BOX, "time.end=0", f"problem.seed={n}", app="solar") for n in (1, 2)
    )
    noises = [result.read()["velocity_z"].ravel() for result in (first, second)]
    assert abs(np.corrcoef(noises)[0, 1]) < 0.05


@pytest.mark.parametrize("name", ["quiet", "corona", "driven"])
def test_back_ends_agree(run, other_build, name):
    settings = [*case(name), "time.end=2"]
    assert_close(run(*settings, app="solar"), run(*settings, app="solar", build=other_build), 1e-8)


def test_a_small_box_granulates(run):
    box = ["mesh.cells=[32,32,60]", "mesh.upper=[4e8,4e8,2.16e8]", "time.end=1500"]
    result = run(*box, app="solar", threads=2)
    late = result.history()[result.history()["time"] > 1000]
    surface, light = result.read(series="tau1"), result.read(series="intensity")
    rising = surface["tau1_velocity_z"].ravel()
    print("\n", late["effective_temperature"].mean(), late["intensity_contrast"].mean())
    assert late["effective_temperature"].mean() == pytest.approx(5772, abs=100)
    assert 0.1 < late["intensity_contrast"].mean() < 0.25
    assert 2e5 < rising.std() < 4e5
    assert np.corrcoef(rising, light["intensity"].ravel())[0, 1] > 0.5
    assert surface["tau1_height"].mean() == pytest.approx(1.4e8, rel=0.1)
    assert result.read(series="magnetogram")["magnetogram_z"].max() > 50
    assert STEFAN_BOLTZMANN * late["effective_temperature"][-1] ** 4 == pytest.approx(
        light["flux"].mean()
    )
    assert late["outside_eos_table"][-1] == 0
    assert "simulated s per wall s" in result.log
    for series in SERIES:
        assert result.files(series)[-1].with_suffix(".png").exists()


def test_a_corona_stays_hot_above_a_cool_photosphere(run):
    result = run(*SMALL_CORONA, "time.end=60", app="solar")
    temperatures = np.median(result.read()["temperature"], axis=(1, 2))
    assert 3e5 < temperatures[-1] < 7e5
    assert 3000 < temperatures.min() < 6000
    assert result.history()["alfven_limit"][-1] > 2e7


@NEEDS_REFERENCE
@pytest.mark.parametrize(
    ("opacity", "flux"),
    [
        ("kappa_grey.dat", 6.24e10),
        ("kappa_4_band.dat", 5.74e10),
        ("grey", 6.09e10),
        ("four_bin", 5.67e10),
    ],
)
def test_the_flux_from_murams_snapshot(run, opacity, flux):
    """MURaM's solver gave these fluxes with a gas without molecules."""
    write_muram_eos("eos.dat", densities=(1e-16, 1e-4), shape=(90, 600))
    choice = [f"radiation.opacity={opacity}"]
    if opacity.endswith(".dat"):
        choice = ["radiation.opacity=muram", f"opacity.muram.path={REFERENCE / opacity}"]
    quiet = [
        "solar.eos=muram",
        "eos.muram.path=eos.dat",
        "time.end=0",
        "corona.losses=none",
        "output.checkpoints=false",
        "output.fields=[radiative_heating]",
    ]
    result = run(*SNAPSHOT, *choice, *quiet, app="solar")
    found = result.read(series="intensity")["flux"].mean()
    lost = -result.read()["radiative_heating"].mean(axis=(1, 2)).sum() * 32e5
    contrast = result.history()["intensity_contrast"][0]
    print(
        f"\n{opacity}: flux {found:.4e}, heating {lost / found - 1:+.3%}, contrast {contrast:.3f}"
    )
    assert found == pytest.approx(flux, rel=0.02)
    assert lost == pytest.approx(found, rel=0.005)


@NEEDS_REFERENCE
def test_murams_snapshot_runs_on(run):
    end = 600 if RUNS_LONG_TESTS else 1
    settings = ["radiation.opacity=muram", f"opacity.muram.path={REFERENCE / 'kappa_grey.dat'}"]
    history = run(
        *SNAPSHOT, *settings, f"time.end={end}", "output.fields=[]", app="solar", threads=2
    ).history()
    print(f"\n{history.dtype.names}\n{history[0]}\n{history[-1]}")
    assert history["effective_temperature"] == pytest.approx(5772, abs=100)
    # The bottom pressure is that of one instant, so the mass first settles, by about 2%.
    assert np.ptp(history["mass"][history["time"] >= end / 4]) < 0.01 * history["mass"][0]
    assert history["dt"][1:-1].min() > 0.01


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("mesh.boundary=[outflow,periodic,open]", "make x and y periodic"),
        ("mesh.boundary=periodic", "radiation needs a bottom and a top"),
        ("mesh.cells=[16,16,1]", "z is the vertical"),
        ("mesh.upper=[1,1,2e8]", "mesh.upper"),
        ("radiation.opacity=gray", "grey"),
        ("bottom.entropy=9.78e8", "bottom.entropy"),
        ("problem={name='muram_snapshot',path='nowhere'}", "Header.000000"),
    ],
)
def test_bad_input_is_refused(setting, message):
    assert message in launch(setting, "--check", app="solar", status=2)
