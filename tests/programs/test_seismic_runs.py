"""lodestone-seismic on other ranks, across restarts, and with each kind of medium and output."""

import random
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from seismic_support import (
    mesh,
    misfit,
    motion,
    read_netcdf,
    row,
    traces,
    write_case,
    write_netcdf,
)
from support import Run, assert_identical, command

LAYERS = ["0.4 2.4 4 2.2 80 40", "1.2 2.7 6 3.5 300 150"]
QUAKE = "0.1 -0.1 1.5 0 0.8 1e15 0.3 -0.5 0.2 0.4 0.6 0.7"
CASE = {
    "mesh": mesh([37, 30, 28], 0.2, [-3.6, -3, -1.2]),
    "time": {"dt": 0.015, "end": 1.5},
    "absorber": {"cells": 6},
    "medium": {"model": "layers", "rows": LAYERS},
    "source": {"rows": [QUAKE, "-0.7 0.5 2.1 0.2 1 4e14 1 1 1 0 0 0"]},
    "stations": {
        "rows": ["1.9 1.1 0 A obb", "-1.9 -1.3 0 B fsb", "0.1 0.1 2.5 C dep"],
        "quantities": ["velocity", "displacement", "stress", "strain"],
        "every": 3,
    },
    "sections": {"list": ["ob.v", "xz.u", "yz.ps"], "format": "native", "stride": [2, 1, 1]},
    "output": {"fields": ["velocity_z", "stress_xy", "divergence", "rotation_z"]},
}
VARIANTS = {
    "pml": {},
    "cerjan": {"absorber": {"cells": 6, "kind": "cerjan"}, "seismic": {"precision": 64}},
    "forces": {
        "source": {"kind": "force", "rows": ["0.1 -0.1 1.5 0 0.8 1e12 -2e12 3e12"]},
        "medium": CASE["medium"] | {"random": {"strength": 0.02, "length": [1, 1, 0.5]}},
    },
    "plane_wave": {"source": {"kind": "plane_wave", "wave": "s", "top": 1.4, "length": 1.5}},
}


def solve(run, *arguments, changes=None, **options):
    return run(write_case(**CASE | (changes or {})), *arguments, app="seismic", **options)


def everything(result):
    """All that a run wrote, bar the dates in headers."""
    found = traces(result)
    for series in ("snapshot", "ground", "peak_motion", "checkpoint"):
        found |= {f"{series} {name}": data for name, data in result.read(series=series).items()}
    sections = sorted(result.path.glob("*.snp"))
    assert len(sections) == 3
    # Adding zero makes -0 and 0 alike.
    return found | {path.name: np.fromfile(path, np.float32)[29:] + 0 for path in sections}


@pytest.mark.parametrize("variant", VARIANTS)
def test_ranks_and_threads_change_nothing(run, variant):
    alone = everything(solve(run, changes=VARIANTS[variant]))
    assert alone["A.Vx"].any()
    for options in ({"ranks": 2, "threads": 2}, {"ranks": 5}):
        assert_identical(alone, everything(solve(run, changes=VARIANTS[variant], **options)))


@pytest.mark.parametrize("variant", VARIANTS)
def test_resuming_is_bitwise_on_other_ranks(run, variant):
    unbroken = solve(run, changes=VARIANTS[variant])
    resumed = solve(run, "time.max_steps=41", changes=VARIANTS[variant], ranks=4)
    resumed.go("case.toml", "--restart", "auto", app="seismic", ranks=3)
    assert "at step 41" in resumed.log
    assert_identical(everything(unbroken), everything(resumed))


@pytest.mark.parametrize("variant", VARIANTS)
def test_back_ends_agree(run, other_build, variant):
    ours = solve(run, changes=VARIANTS[variant])
    theirs = solve(run, changes=VARIANTS[variant], build=other_build)
    error = max(misfit(motion(ours, name), motion(theirs, name)) for name in "ABC")
    print(f"\n{variant}: back ends differ by {error:.1e}")
    assert error < 1e-5


def test_32_bits_agree_with_64(run):
    narrow, wide = solve(run), solve(run, "seismic.precision=64")
    assert 0 < misfit(motion(narrow, "A"), motion(wide, "A")) < 1e-5


def test_a_killed_run_leaves_whole_files_and_resumes(run):
    often = ["time.end=6", "stations.write_every=2", "output.checkpoint_interval=0.06"]
    often += ["output.checkpoints_kept=2", "sections.every=3"]
    unbroken = solve(run, *often)
    expected = traces(unbroken)
    killed = Run("killed")
    arguments = ["case.toml", *often, "output.directory=killed", "--restart", "auto"]
    moments = random.Random(1)
    for _ in range(8):
        with subprocess.Popen(command(arguments, "seismic"), stdout=subprocess.PIPE) as process:
            assert any(line.startswith(b"step ") for line in process.stdout)
            time.sleep(moments.uniform(0.02, 0.1))
            process.kill()
        assert process.returncode != 0
        for name, trace in traces(killed).items():
            assert np.array_equal(trace, expected[name][: len(trace)])
    killed.go("case.toml", *often, "--restart", "auto", app="seismic")
    assert_identical(everything(unbroken), everything(killed))


def test_netcdf_sections_resume_and_match_the_stations(run):
    pytest.importorskip("netCDF4")
    settings = ["sections.format=netcdf", "sections.stride=[1,1,1]", "sections.every=3"]
    unbroken = solve(run, *settings)
    resumed = solve(run, *settings, "time.max_steps=50", ranks=2)
    resumed.go("case.toml", *settings, "--restart", "auto", app="seismic")
    for path in unbroken.path.glob("*.nc"):
        assert_identical(read_netcdf(path)[0], read_netcdf(resumed.path / path.name)[0])
    floor = read_netcdf(unbroken.path / "seismic.3d.ob.v.nc")[0]
    assert (floor["x"][27], floor["y"][20]) == pytest.approx((1.9, 1.1), abs=1e-5)
    assert misfit(floor["Vx"][:, 20, 26:28].mean(axis=1), motion(unbroken, "A")[0]) < 1e-6
    assert np.all(floor["max-V"] >= np.abs(floor["Vz"]).max(axis=0))
    peaks = unbroken.read(series="peak_motion")["peak_vertical_velocity"][0]
    assert peaks == pytest.approx(floor["max-V"], rel=1e-6)


def test_obspy_reads_the_seismograms(run):
    obspy = pytest.importorskip("obspy")
    result = solve(run)
    stream = obspy.read(str(result.path / "wav" / "*.sac"))
    assert len(stream) == 3 * 18
    (trace,) = stream.select(station="A", channel="Vz")
    assert np.array_equal(trace.data, traces(result)["A.Vz"])
    assert trace.stats.delta == pytest.approx(0.045)
    assert trace.stats.sac.dist == pytest.approx(np.hypot(1.8, 1.2))


def test_a_finite_fault_is_the_sum_of_its_parts(run):
    generator = np.random.default_rng(2)
    places = generator.uniform([-1, -1, 1, 0], [1, 1, 2, 0.5], (3000, 4))
    rows = [row(*place, 0.8, 1e12, 30, 60, 70) for place in places]

    def shaking(part):
        Path("fault.dat").write_text("\n".join(part))
        source = {"format": "xym0dc", "file": "fault.dat"}
        return motion(solve(run, changes={"source": source}), "A")

    assert misfit(shaking(rows[:1000]) + shaking(rows[1000:]), shaking(rows)) < 1e-5


def test_a_long_inline_table_survives_a_checkpoint(run):
    changes = {"source": {"rows": [QUAKE] * 3000}}
    resumed = solve(run, "time.max_steps=41", changes=changes)
    resumed.go("case.toml", "--restart", "auto", app="seismic")
    assert "at step 41" in resumed.log
    assert_identical(traces(solve(run, changes=changes)), traces(resumed))


@pytest.mark.parametrize("kind", ["hdf5", "netcdf"])
def test_a_volume_gives_what_the_same_layers_give(run, kind):
    axes = {"x": np.array([-4.0, 0, 4]), "y": np.array([-3.0, 3]), "z": np.arange(0.5, 4, 0.2)}
    table = np.array([line.split()[1:] for line in LAYERS], float)[(axes["z"] > 1.2).astype(int)]
    names = ["density", "vp", "vs", "qp", "qs"]
    arrays = {name: table[:, n, None, None] * np.ones((1, 2, 3)) for n, name in enumerate(names)}
    if kind == "netcdf":
        write_netcdf("earth", axes, **arrays)
    else:
        with h5py.File("earth", "w") as file:
            file.update(axes | arrays)
    volume = solve(run, changes={"medium": {"model": "volume", "file": "earth"}}, ranks=2)
    assert misfit(motion(volume, "A"), motion(solve(run), "A")) < 1e-5


def test_a_volume_is_interpolated_along_each_axis(run):
    def density(x, y, z):
        return 2.5 + 0.05 * x[None, None] - 0.03 * y[None, :, None] + 0.1 * z[:, None, None]

    axes = {"x": np.array([-4.0, 1, 4]), "y": np.array([-3.0, 3]), "z": np.array([-2.0, 0, 1, 5])}
    values = density(*axes.values())
    with h5py.File("earth.h5", "w") as file:
        file.update(axes | {"density": values, "vp": 5 + 0 * values, "vs": 3 + 0 * values})
    medium = {"model": "volume", "file": "earth.h5", "interpolation": "linear"}
    state = solve(run, "time.end=0", "output.fields=[density]", changes={"medium": medium}).read()
    inner = np.s_[:-6, 6:-6, 6:-6]
    exact = 1e3 * density(state["x"], state["y"], state["z"])
    assert state["density"][inner] == pytest.approx(exact[inner], rel=1e-6)


@pytest.mark.parametrize(
    ("spectrum", "correlation"),
    [("gaussian", lambda lag: np.exp(-(lag**2))), ("von_karman", lambda lag: np.exp(-lag))],
)
def test_random_media_have_the_statistics_asked_for(run, spectrum, correlation):
    perturbation = {"strength": 0.03, "length": [0.8, 0.4, 0.4], "spectrum": spectrum}
    changes = {
        "mesh": mesh([96, 64, 64], 0.2, [-9.6, -6.4, -1.2]),
        "absorber": {"cells": 0},
        "medium": {"top": -10, "random": perturbation},
    }
    settings = ["time.end=0", "output.fields=[density]", "output.checkpoints=false"]
    samples = [
        solve(run, *settings, f"medium.random.seed={seed}", changes=changes).read()["density"]
        for seed in range(4)
    ]
    change = (np.array(samples) / 2700 - 1) / 0.8
    assert change.std() == pytest.approx(0.03, rel=0.05)
    for axis, lag in [(3, 0.5), (2, 1), (1, 1)]:
        found = (change * np.roll(change, 2, axis)).mean() / change.var()
        assert found == pytest.approx(correlation(lag), abs=0.08)
