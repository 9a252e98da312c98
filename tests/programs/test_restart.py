"""Stopping and resuming."""

import shutil
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import ROOT, SMALL_VORTEX, Run, assert_identical, attribute, largest_difference, launch

CASE = """
[mesh]
cells = [14, 12, 10]
boundary = {boundary}
[time]
end = 0.5
[problem]
name = "orszag_tang_3d"
[output]
interval = 0.1
"""


def case_file(boundary='"periodic"'):
    Path("case.toml").write_text(CASE.format(boundary=boundary))
    return "case.toml"


def fingerprints(paths):
    return [(path.read_bytes(), path.stat().st_mtime_ns) for path in paths]


@pytest.mark.parametrize(
    "boundary", ['"periodic"', '["fixed", ["reflecting", "fixed"], "outflow"]']
)
@pytest.mark.parametrize("ranks", [1, 3, 6])
def test_resuming_is_bitwise_on_other_ranks(run, boundary, ranks):
    case = case_file(boundary)
    unbroken = run(case)
    resumed = run(case, "time.max_steps=17", ranks=4).go(case, "--restart", "auto", ranks=ranks)
    assert "at step 17" in resumed.log
    assert "warning" not in resumed.log
    assert resumed.times() == unbroken.times()
    assert_identical(unbroken.read(), resumed.read())
    assert_identical(unbroken.read(series="checkpoint"), resumed.read(series="checkpoint"))


def test_stopped_between_snapshots_and_extended(run):
    case = case_file()
    result = run(case, "time.end=0.25")
    assert result.times() == [0, 0.1, 0.2, 0.25]
    before = fingerprints(result.files()[:3])
    result.go(case, "--restart", "auto")
    assert "warning" not in result.log
    assert result.times() == [0, 0.1, 0.2, 0.3, 0.4, 0.5]
    assert fingerprints(result.files()[:3]) == before
    assert np.all(np.diff(result.history()["time"]) > 0)
    assert attribute(result.path / "superseded.1" / "snapshot.00003.h5", "time") == 0.25
    unbroken = run(case)
    assert_identical(unbroken.read(), result.read())
    for name in ["history.csv", "snapshot.xmf"]:
        assert (result.path / name).read_text() == (unbroken.path / name).read_text()


def test_counters_and_the_fallback_survive_a_restart(run):
    blast = [
        "problem.name=blast",
        "problem.beta=1e-4",
        "problem.inner_pressure=1000",
        "mesh.cells=[32,32,1]",
    ]
    unbroken = run(*blast, "time.max_steps=20")
    resumed = run(*blast, "time.max_steps=9").go("--restart", "auto", "time.max_steps=20")
    assert_identical(unbroken.read(), resumed.read())
    assert resumed.history()[-1] == unbroken.history()[-1]
    assert resumed.history()["first_order_cells"][-1] > 0


def test_a_changed_interval_takes_effect_at_once(run):
    result = run(*SMALL_VORTEX, "time.end=0.2", "output.interval=0.2")
    result.go("--restart", "auto", "time.end=0.35", "output.interval=0.05")
    assert result.times() == [0, 0.2, 0.25, 0.3, 0.35]


def test_a_checkpoint_carries_its_input(run):
    settings = [*SMALL_VORTEX, "mhd.gamma=1.4", "mhd.riemann=hll", "time.end=0.2"]
    stopped = run(*settings, "time.max_steps=5")
    assert tomllib.loads(attribute(stopped.files("checkpoint")[0], "input"))["mhd"]["gamma"] == 1.4
    moved = Run(shutil.move(stopped.path, "moved & renamed"))
    assert "warning" not in launch("--restart", moved.files("checkpoint")[0])
    assert_identical(run(*settings).read(), moved.read())


def test_changed_physics_warns_and_a_changed_grid_is_refused(run):
    result = run(*SMALL_VORTEX, "time.max_steps=2")
    assert "same grid" in result.go("--restart", "auto", "mesh.cells=[14,12,12]", status=2).log
    result.go("--restart", "auto", "mhd.riemann=llf", "time.max_steps=3")
    assert 'warning: mhd.riemann is "llf", but was "hlld"' in result.log


def test_an_older_checkpoint_supersedes_later_files_without_losing_them(run):
    result = run(case_file(), "output.checkpoint_interval=0.2")
    assert result.times("checkpoint") == [0.2, 0.4, 0.5]
    shutil.copy(result.files("checkpoint")[0], "kept.h5")
    result.go("--restart", "kept.h5", "time.end=0.3")
    assert result.times() == [0, 0.1, 0.2, 0.3]
    assert result.times("checkpoint") == [0.2, 0.3]
    assert result.history()["time"][-1] == 0.3
    assert Run(result.path / "superseded.1").times() == [0.3, 0.4, 0.5]


def test_a_finished_run_is_left_alone(run):
    result = run(case_file(), "--restart", "auto")
    assert "starting from the beginning" in result.log
    before = fingerprints(sorted(result.path.iterdir()))
    assert "nothing to do" in result.go(case_file(), "--restart", "auto").log
    assert fingerprints(sorted(result.path.iterdir())) == before


def test_a_new_run_does_not_overwrite_an_old_one(run):
    old = run(case_file())
    (old.path / "notes.txt").write_text("mine")
    before = fingerprints(old.files())
    assert "output.overwrite=true" in old.go(status=2).log
    other = run("time.max_steps=1")
    assert "earlier run" in old.go("--restart", other.files("checkpoint")[0], status=2).log
    assert fingerprints(old.files()) == before
    assert old.go("output.overwrite=true").times() == [0, 0.1]
    assert (old.path / "notes.txt").read_text() == "mine"


def test_only_the_newest_checkpoints_are_kept_on_request(run):
    result = run(case_file(), "output.checkpoint_interval=0.1", "output.checkpoints_kept=2")
    assert result.times("checkpoint") == [0.4, 0.5]


def test_a_checkpoint_is_exact_whatever_the_snapshots_are(run):
    exact = run(*SMALL_VORTEX, "time.max_steps=3")
    lossy = run(
        *SMALL_VORTEX, "time.max_steps=3", "output.relative_error=0.01", "output.precision=32"
    )
    assert_identical(exact.read(series="checkpoint"), lossy.read(series="checkpoint"))
    with h5py.File(exact.files("checkpoint")[0]) as file:
        assert file["face_field_y"].shape == (10, 13, 14)


def test_a_checkpoint_of_format_1_still_resumes(run):
    old = ROOT / "tests" / "data" / "checkpoint_format_1.h5"
    resumed = run("--restart", old, "time.max_steps=6")
    assert "warning" not in resumed.log
    unbroken = run("mesh.cells=[6,4,3]", "time.max_steps=6", app="orszag-tang")
    assert largest_difference(resumed.read(), unbroken.read()) < 1e-12


def test_without_snapshots_the_last_checkpoint_holds_the_end(run):
    assert run("output.fields=[]").times("checkpoint") == [0.1]
