"""Flags and bad input."""

import os
import re
import subprocess
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import command, launch, write_initial_file

REFUSALS = [
    (["mhd.gama=1.4"], "command line: unknown key mhd.gama; did you mean mhd.gamma?"),
    (["mhd.cfl=0.2"], "did you mean time.cfl?"),
    (["mhd.gamma=1"], "mhd.gamma = 1: expected a finite number, above 1"),
    (
        ["time.cfl=fast"],
        'time.cfl = "fast": expected a finite number, at least 1e-06 and at most 1',
    ),
    (["mhd.riemann=exact"], "not one of hlld, hllc, roe, hll, llf"),
    (["problem.name=blsat"], "did you mean blast?"),
    (["mesh.cells=[64,64]"], "three values"),
    (["mesh.boundary=[outflow,outflow]"], "one entry per axis"),
    (["mesh.cells=[2,1,1]", "mhd.reconstruction=wenoz"], "at least 3"),
    (["problem.left.density=1"], "problem.left.pressure: required"),
    (
        [
            "problem.left={density=1,pressure=1,field=[1,0,0]}",
            "problem.right={density=1,pressure=1}",
        ],
        "div B",
    ),
    (
        [
            "problem.name=field_loop",
            "problem.radius=0.6",
            "mesh.upper=[1,2,1]",
            "problem.amplitude=1e9",
        ],
        "lost in the round-off",
    ),
    (
        ["problem.name=from_file", "problem.path=absent.h5", "mesh.cells=[4,4,4]", "time.end=1"],
        "No such file",
    ),
    (["output.fields=[densty]"], "did you mean density?"),
    (["output.field.presure.absolute_error=1"], "did you mean pressure?"),
    (["output.coarsen=3"], "divisor of the 512"),
    (["output.slice.x=2"], "at most 1"),
    (["output.interval=1e-12"], "million snapshots"),
    (["output.series.checkpoint.interval=1"], "name a series"),
    (["output.io_ranks=1"], "at most half"),
    (["output.directory=/dev/null/out"], "cannot write in"),
    (["absent.toml"], "absent.toml: cannot read"),
    (["."], "cannot read"),
    (["--restart", "absent.h5"], "no such file"),
    (["--fast"], "--help"),
]


@pytest.mark.parametrize(("arguments", "words"), REFUSALS)
def test_bad_input_is_refused_before_anything_is_written(arguments, words):
    assert words in launch(*arguments, status=2)
    assert not Path("out").exists()


def test_an_error_in_a_file_is_told_once_with_its_line():
    Path("case.toml").write_text("[mhd]\n\nreconstrution = 'ppm'\n")
    log = launch("case.toml", ranks=3, status=2)
    assert (
        log.count("case.toml:3: unknown key mhd.reconstrution; did you mean mhd.reconstruction?")
        == 1
    )


def test_oversized_input_is_refused():
    Path("case.toml").write_text("#" * (1 << 21))
    assert "1 MiB" in launch("case.toml", status=2)


def test_a_grid_too_large_is_refused_with_its_size():
    log = launch("mesh.cells=[8192,8192,8192]", app="orszag-tang", status=2)
    assert 192 < int(re.search(r"needs (\d+) bytes", log)[1]) / 8192**3 < 200  # three states


def test_too_many_ranks_are_refused():
    assert "too many ranks" in launch("mesh.cells=[3,1,1]", ranks=4, status=2)


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        (
            "density",
            lambda a: a.T,
            "its shape is (6, 4, 3), but mesh.cells needs (z, y, x) = (3, 4, 6)",
        ),
        ("pressure", lambda a: None, "'pressure': it is missing"),
        (
            "pressure",
            lambda a: np.where(np.arange(6) == 5, -a, a),
            "pressure is not a positive number in cell (5, 0, 0)",
        ),
        ("velocity_y", lambda a: a * np.nan, "velocity_y is not finite"),
        ("face_field_x", lambda a: a * np.arange(7), "has a divergence"),
    ],
)
def test_a_bad_initial_file_is_refused(name, spoil, words):
    values = spoil(write_initial_file("start.h5", (6, 4, 3))[name])
    with h5py.File("start.h5", "r+") as file:
        del file[name]
        if values is not None:
            file[name] = values
    log = launch(
        "problem.name=from_file",
        "problem.path=start.h5",
        "mesh.cells=[6,4,3]",
        "time.end=1",
        ranks=2,
        status=2,
    )
    assert words in log
    assert "start.h5" in log


def test_check_prints_an_input_that_means_the_same():
    report = launch("--check", app="orszag-tang")
    settings = tomllib.loads(report)
    assert settings["time"] == {"cfl": 0.3, "end": 1, "integrator": "rk3"}
    assert (settings["mhd"]["reconstruction"], settings["mhd"]["riemann"]) == ("wenoz", "hlld")
    assert "memory per rank" in report
    Path("beta=1.toml").write_text(report)
    assert launch("beta=1.toml", "--check") == report
    assert not Path("out").exists()


def test_help_version_and_modules():
    assert "--restart" in launch("--help")
    assert re.fullmatch(r"lodestone-mhd \d+\.\d+\.\d+\n", launch("--version", ranks=2))
    assert "linear_wave" in launch("--list-modules")


def test_lone_processes_share_no_temporary_folder():
    # Open MPI's usual folder cannot be made here, as when another process has just deleted it.
    Path(f"ompi.{os.uname().nodename.split('.')[0]}.{os.getuid()}").touch()
    environment = {**os.environ, "TMPDIR": os.getcwd()}
    subprocess.run(command(["--version"]), env=environment, check=True)
    assert len(list(Path().iterdir())) == 1
