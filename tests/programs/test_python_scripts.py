"""Whole Python scripts: their ranks, their exit, and the examples."""

import sys
from pathlib import Path

import numpy as np
import pytest
from python_support import BLAST, NEEDS_PACKAGE, as_arguments, script
from support import ROOT, Run, assert_identical, attribute, contents, launch

pytestmark = NEEDS_PACKAGE


def example(name, **options):
    """Returns the table that it prints."""
    printed = launch("-B", ROOT / "docs/examples" / name, app=Path(sys.executable), **options)
    return np.loadtxt(printed.splitlines()[1:])


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_exit_closes_every_run_in_silence(ranks):
    text = """
        folders = [{"output.directory": name} for name in "ab"]
        runs = [lodestone.Simulation("mhd", BLAST, folder, log=False) for folder in folders]
        runs.append(runs)
        runs[0].run(until=0.01)
        runs[1].run(until=0.02)
    """
    assert script(text, ranks=ranks) == ""
    assert (Run("a").times(), Run("b").times()) == ([0, 0.01], [0, 0.02])
    assert not [*Path().glob("*/.held*")]


def test_fields_are_read_and_set_alike_on_any_ranks():
    text = """
        run = lodestone.Simulation("mhd", BLAST, NO_FILES, {"mesh.cells": [9, 8, 7]}, log=False)
        x, y, z = run.coordinates()
        run.update(density=1 + x * y * z, mag_field_y=np.sin(x + z))
        try:
            run["pressure"] = -1 if run.rank == 0 else 1
        except lodestone.InputError:
            run.run(callback=lambda run: run.rank == 0, every=3)
        refined = {"mesh.cells": [32, 32, 1], "refinement.levels": 1}
        blocks = lodestone.Simulation("mhd", BLAST, NO_FILES, refined, log=False)
        fields = {name: run[name] for name in run.fields} | {"fine": blocks.read("pressure", 1)}
        np.savez(f"rank{run.rank}", steps=run.steps, **fields)
    """
    script(text)
    alone = dict(np.load("rank0.npz"))
    assert alone["steps"] == 3
    script(text, ranks=4)
    for rank in range(4):
        assert_identical(dict(np.load(f"rank{rank}.npz")), alone)


def test_ctrl_c_on_one_rank_stops_all_at_one_step(run):
    text = """
        import signal
        from mpi4py import MPI
        signal.signal(signal.SIGINT, signal.default_int_handler)
        run = lodestone.Simulation("mhd", BLAST, comm=MPI.COMM_WORLD, log=False)
        try:
            run.run(callback=lambda run: run.rank == 1 and signal.raise_signal(2), every=4)
        except KeyboardInterrupt:
            assert MPI.COMM_WORLD.allgather(run.steps) == [4, 4]
            run.run()
    """
    assert script(text, ranks=2) == ""
    assert attribute("out/checkpoint.00000.h5", "step") == 4
    assert_identical(Run("out").read(), run(*as_arguments(BLAST)).read())


@pytest.mark.parametrize("opening", ["", "from mpi4py import MPI"])
def test_an_exception_on_one_rank_ends_the_job(opening):
    text = f"""
        {opening}
        with lodestone.Simulation("mhd", BLAST) as run:
            run.run(callback=lambda run: 1 / run.rank)
    """
    assert "ZeroDivisionError" in script(text, ranks=2, status=1)


def test_mpi_is_left_to_mpi4py_and_idle_ranks_need_not_join():
    text = """
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        ranks = world.Split(0 if world.rank < 2 else MPI.UNDEFINED)
        if ranks:
            run = lodestone.Simulation("mhd", BLAST, comm=ranks, log=False)
            run.run(until=0.01)
        MPI.Finalize()
    """
    assert script(text, ranks=3) == ""
    assert Run("out").times() == [0]


def test_a_forked_process_is_refused_and_leaves_its_parents_run_alone():
    text = """
        import os, sys
        run = lodestone.Simulation("mhd", BLAST, log=False)
        run.step()
        if os.fork() == 0:
            try:
                run.step()
            except lodestone.RunError as error:
                print(error, flush=True)
                del run
                os._exit(0)
        os.wait()
        run.run()
    """
    assert 'get_context("spawn")' in script(text)
    assert Run("out").times() == [0, 0.2]


def test_the_parameter_scan_finds_the_exact_rates_and_is_not_done_twice():
    table = example("parameter_scan.py")
    assert table[:, 1] == pytest.approx(np.array([0.005, 0.01, 0.02]) * 4 * np.pi**2, rel=0.01)
    before = contents("scan")
    assert np.array_equal(example("parameter_scan.py"), table)
    assert contents("scan") == before


def test_the_ensemble_has_the_mean_and_spread_of_the_programs_runs(run):
    def speed(seed):
        case = "problem={name='plane_wave',field=[0.3,0,0]}", "mesh={cells=[24,24,1],upper=[1,1,1]}"
        driving = f"driving={{acceleration=3,seed={seed}}}"
        last = run(*case, driving, "time.end=0.3", "output.interval=0.1").read()
        return np.sqrt(sum(np.mean(last[f"velocity_{axis}"] ** 2) for axis in "xyz"))

    speeds = np.array([speed(seed) for seed in range(6)])
    assert speeds.std() > 1e-3
    expected = [0.3, speeds.mean(), speeds.std(ddof=1)]
    assert example("ensemble.py", ranks=4)[-1] == pytest.approx(expected, abs=5e-7)
