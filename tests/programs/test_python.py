"""lodestone.Simulation in one process, against the programs and against exact values."""

import os
import signal
import threading
from pathlib import Path

import h5py
import numpy as np
import pytest
from python_support import BLAST, NEEDS_PACKAGE, NO_FILES, SMALL_CASES, as_arguments, lodestone
from support import FIELDS, ROOT, Run, assert_identical, contents, write_initial_file

pytestmark = NEEDS_PACKAGE
GAS = {"problem.name": "plane_wave", "mesh.cells": [8, 6, 4], "time.end": 0.5}


def quiet(*inputs, program="mhd", **options):
    return lodestone.Simulation(program, *inputs, log=False, **options)


def state(simulation):
    return {name: simulation[name] for name in simulation.fields}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("program", SMALL_CASES)
def test_each_program_gives_the_bits_of_its_command_line(run, program):
    case = SMALL_CASES[program] | {"time.max_steps": 3}
    expected = run(*as_arguments(case), app=program)
    simulation = quiet(case, program=program)
    simulation.run(callback=state)  # reading between steps must leave no mark
    assert (simulation.steps, simulation.time) == (3, expected.times()[-1])
    assert simulation.finished
    assert contents("out").keys() == contents(expected.path).keys()
    assert Path("out/history.csv").read_text() == (expected.path / "history.csv").read_text()
    for series in {path.stem for path in expected.path.glob("*.xmf")}:
        stored = expected.read(series=series)
        names = stored.keys() & simulation.fields.keys()
        assert names
        for name in names:
            assert_identical({name: simulation[name]}, {name: stored[name]})
            for axis, positions in zip("xyz", simulation.coordinates(name), strict=True):
                assert positions.ravel() == pytest.approx(stored[axis], rel=1e-14, abs=1e-14)


def test_settings_come_from_a_file_and_from_dictionaries_in_order():
    nested = {"mesh": {"cells": np.array([8, 4, 1])}, "Time": {"end": np.float32(0.5)}}
    folder = Path('a "b" é')
    later = {"time.end": 0.25, "output": {"directory": folder, "compress": np.True_}}
    settings = quiet(nested, ROOT / "apps/mhd/inputs/sod.toml", later).settings
    assert settings["mesh.cells"] == [8, 4, 1]
    assert (settings["time.end"], settings["mhd.gamma"]) == (0.25, 1.4)
    assert settings["output.compress"] is True
    assert settings["output.directory"] == str(folder.absolute())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_setting_may_be_longer_than_a_command_line_allows():
    rows = [f"{n / 300:.6f} 0.5 0 S{n} fsb" for n in range(300)]
    simulation = quiet(SMALL_CASES["seismic"], NO_FILES, {"stations.rows": rows}, program="seismic")
    assert simulation.settings["stations.rows"] == rows


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (
            [{"mesh.cell": [4, 4, 4]}],
            {},
            "settings: unknown key mesh.cell; did you mean mesh.cells",
        ),
        ([{"time.end": "soon"}], {}, "settings: time.end .* expected a"),
        ([{"time.end": None}], {}, "time.end = None; give a number"),
        ([{"time.end": 1, "time": {"end": 2}}], {}, "time.end is given twice"),
        ([{"output.io_ranks": 1}], {}, "every rank runs the script"),
        (["missing.toml"], {}, "missing.toml: cannot read"),
        (["a.toml", "b.toml"], {}, "one input file at most"),
        ([], {"program": "ocean"}, "no program 'ocean'; choose mhd"),
        ([], {"restart": "missing.h5"}, "cannot restart from .*missing.h5"),
        ([], {"comm": 4}, "communicator of mpi4py"),
    ],
)
def test_bad_input_is_refused(inputs, options, message):
    with pytest.raises(lodestone.InputError, match=message):
        quiet(*inputs, **options)
    assert not os.listdir()


def test_until_lands_as_a_snapshot_would(run):
    expected = run(*as_arguments(BLAST), "output.interval=0.1")
    simulation = quiet(BLAST)
    simulation.run(until=0.1)
    assert (simulation.time, simulation.finished) == (0.1, False)
    assert np.array_equal(simulation["pressure"], expected.read(1)["pressure"])
    simulation.run(until=0.1)
    for impossible in (0.05, 0.3, np.nan):
        with pytest.raises(lodestone.InputError, match="between the run's time, 0.1, and time.end"):
            simulation.run(until=impossible)
    assert not Run("out").files("checkpoint")
    simulation.run(until=0.2)
    assert simulation.finished
    assert_identical(Run("out").read(), expected.read())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_until_with_a_fixed_step():
    simulation = quiet(SMALL_CASES["seismic"], NO_FILES, program="seismic")
    simulation.run(until=11 * 0.015)
    assert (simulation.time, simulation.steps) == (0.165, 11)
    with pytest.raises(lodestone.InputError, match="the nearest are 0.195 and 0.21"):
        simulation.run(until=0.2)


def test_callbacks_can_pause_and_raise():
    simulation, seen = quiet(BLAST, NO_FILES), []

    def note(run):
        seen.append(run.steps)
        return np.bool_(run.steps == 6) or len(seen)  # only True pauses

    simulation.run(callback=note, every=2)
    assert (seen, simulation.finished) == ([2, 4, 6], False)
    with pytest.raises(ZeroDivisionError):
        simulation.run(callback=lambda run: 1 / 0)
    simulation.step()
    assert simulation.steps == 8


@pytest.mark.parametrize(
    ("number", "usual", "raised"),
    [
        (signal.SIGINT, signal.default_int_handler, KeyboardInterrupt),
        (signal.SIGTERM, signal.SIG_DFL, SystemExit),
    ],
)
def test_a_signal_leaves_a_checkpoint_and_a_usable_run(run, number, usual, raised):
    signal.signal(number, usual)
    simulation = quiet(BLAST)
    with pytest.raises(raised):
        simulation.run(callback=lambda run: os.kill(os.getpid(), number), every=3)
    assert signal.getsignal(number) is usual
    with h5py.File("out/checkpoint.00000.h5") as file:
        assert file.attrs["step"] == simulation.steps == 3
    simulation.run()
    assert_identical(Run("out").read(), run(*as_arguments(BLAST)).read())


def test_a_closed_run_has_its_last_files_and_can_be_resumed():
    unbroken = quiet(BLAST, NO_FILES)
    with quiet(BLAST) as first:
        for simulation in (first, unbroken):
            simulation["velocity_x"] = 0.5
            simulation.run(until=0.05)
    assert Run("out").times() == [0, 0.05]
    assert (first.finished, first.time) == (True, 0.05)
    with pytest.raises(lodestone.RunError, match="closed"):
        first["density"]
    unbroken.run()
    for restart in ("auto", Path("out/checkpoint.00000.h5")):
        resumed = quiet(restart=restart)
        resumed.run()
        assert_identical(state(resumed), state(unbroken))
        assert Run("out").times() == [0, 0.2]


def test_a_checkpoint_on_request_holds_what_was_set():
    simulation = quiet(BLAST)
    for density in (2, 3):
        simulation["density"] = density
        simulation.checkpoint()
        assert np.all(Run("out").read(series="checkpoint")["density"] == density)
    with pytest.raises(lodestone.InputError, match="output.enabled"):
        quiet(BLAST, NO_FILES).checkpoint()


def test_no_run_takes_the_files_of_another():
    first = quiet(BLAST)
    first.step()
    with pytest.raises(lodestone.InputError, match=r"close\(\) its other Simulation"):
        quiet(BLAST, {"output.overwrite": True})
    del first
    before = contents("out")
    assert "checkpoint.00000.h5" in before
    with pytest.raises(lodestone.InputError, match='earlier run .* restart="auto"'):
        quiet(BLAST)
    assert contents("out") == before


def test_files_do_not_follow_the_working_folder(tmp_path):
    simulation = quiet(BLAST)
    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    simulation.run()
    assert (Run(tmp_path / "out").times(), os.listdir()) == ([0, 0.2], [])


def test_a_failed_run_says_so_and_can_be_read():
    simulation = quiet(BLAST, {"time.min_dt": 1e-3})
    with pytest.raises(lodestone.RunError, match="time step has collapsed.*failure.h5"):
        simulation["pressure"] = 1e9
    assert simulation.finished
    assert simulation["pressure"] == pytest.approx(1e9)
    with pytest.raises(lodestone.RunError, match="the run has failed"):
        simulation.run()


def test_the_log_is_printed_or_else_its_warnings_are_raised(capsys):
    with lodestone.Simulation("mhd", BLAST) as simulation:
        simulation.step()
    assert "step       1" in capsys.readouterr().out
    with pytest.warns(RuntimeWarning, match="mhd.riemann"):
        quiet({"mhd.riemann": "hll"}, restart="auto")
    assert capsys.readouterr().out == ""


def test_another_thread_is_refused():
    simulation, errors = quiet(BLAST, NO_FILES), []

    def step():
        with pytest.raises(lodestone.RunError, match="main thread") as caught:
            simulation.step()
        errors.append(caught.value)

    thread = threading.Thread(target=step)
    thread.start()
    thread.join()
    assert (len(errors), simulation.steps) == (1, 0)


@pytest.mark.parametrize(
    ("cells", "more"),
    [
        ([8, 6, 4], {}),
        ([8, 6, 1], {"mesh.boundary": "reflecting", "mhd.precision": 32}),
        ([1, 8, 6], {"mhd.eos": "isothermal"}),
    ],
)
def test_set_fields_run_as_those_of_a_file_do(run, cells, more):
    given = write_initial_file("start.h5", cells, pressure=0.01)  # the field is strong beside it
    case = {"mesh": {"cells": cells, "upper": [1, 1, 1]}, "time.end": 0.05, **more}
    expected = run(*as_arguments(case), "problem={name='from_file',path='start.h5'}")
    simulation = quiet(case, {"problem.name": "plane_wave"})
    simulation.update({name: given[name] for name in simulation.settable})
    simulation.run()
    for index in (0, 1):
        assert_identical(Run("out").read(index), expected.read(index))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("program", "case", "also_kept"),
    [
        ("mhd", GAS | {"mhd.scalars": 1, "problem.velocity": [1, 2, 3]}, []),
        ("solar", SMALL_CASES["solar"], []),
        ("cloud", SMALL_CASES["cloud"], ["pressure"]),
        ("aero", SMALL_CASES["aero"], []),
        ("aero", SMALL_CASES["aero"] | {"aero.gas": "air5", "aero.flow": "spalart_allmaras"}, []),
        ("aero", ROOT / "apps/aero/inputs/ignition.toml", []),
    ],
)
def test_setting_one_field_keeps_the_others(program, case, also_kept):
    simulation = quiet(case, NO_FILES, program=program)
    simulation.step()
    wanted = {name: simulation[name] for name in simulation.settable + also_kept}
    for name in simulation.settable:
        wanted[name] = 1.01 * wanted[name] + 1e-4 * (np.abs(wanted[name]).max() or 1e-2)
        simulation[name] = wanted[name]
        for kept, values in wanted.items():
            if kept.startswith("momentum") and kept != name:  # the next test checks the wind
                continue
            error = np.abs(simulation[kept] - values).max()
            assert error <= 1e-9 * np.abs(values).max(), (name, kept)
    simulation.step()
    assert simulation.steps == 2


def test_warming_a_cloud_keeps_its_wind():
    def wind():
        density = simulation["dry_density"]
        return simulation["momentum_x"][..., 1:-1] / (density[..., 1:] + density[..., :-1])

    simulation = quiet(SMALL_CASES["cloud"], NO_FILES, program="cloud")
    before, density = wind(), simulation["dry_density"]
    factor = np.linspace(1, 1.1, 10)
    simulation["potential_temperature"] *= factor
    assert simulation["dry_density"] == pytest.approx(density / factor, rel=1e-13)
    assert wind() == pytest.approx(before, rel=1e-13)
    assert before.any()


def test_the_field_in_cells_can_be_set_where_it_settles_the_faces():
    simulation = quiet(GAS, NO_FILES)
    x, y, z = simulation.coordinates()
    simulation.update(mag_field_x=y + z, mag_field_z=x)
    assert np.array_equal(simulation["face_field_x"], np.broadcast_to(y + z, (4, 6, 9)))
    assert np.array_equal(simulation["mag_field_z"], np.broadcast_to(x, (4, 6, 8)))
    assert np.array_equal(simulation.coordinates("face_field_x")[0].ravel(), np.arange(9) * 3 / 8)


def test_refused_values_leave_the_state_as_it_was():
    simulation, untouched = quiet(BLAST, NO_FILES), quiet(BLAST, NO_FILES)
    hole = np.ones((1, 12, 16))
    hole[0, 2, 5] = np.nan
    refusals = [
        ("density", hole, r"density would be nan at \(z, y, x\) = \(0, 2, 5\)"),
        ("density", 0, "finite and above 0"),
        ("pressure", -1, "finite and above 0"),
        ("velocity_x", np.inf, "must be finite"),
        ("velocity_x", 1e12, "internal energy .* is lost in the round-off"),
        ("density", hole.T, r"\(1, 12, 16\), and cannot take values shaped \(16, 12, 1\)"),
        ("density", 1j, "real numbers"),
        ("density", np.ma.masked_invalid(hole), "masked"),
        ("face_field_x", np.arange(17), "new magnetic field has a divergence in cell"),
        ("mag_field_x", np.arange(16), "varies along x.*set face_field_x"),
        ("temperature", 1, "cannot set temperature; the state is set through density, velocity_x"),
    ]
    for name, values, message in refusals:
        with pytest.raises(lodestone.InputError, match=message):
            simulation.update({"velocity_z": 1, name: values})
        simulation.step()
        untouched.step()
        assert_identical(state(simulation), state(untouched))
    with pytest.raises(KeyError, match="no field 'rho'; it has .* density"):
        simulation["rho"]
    simulation.run()
    with pytest.raises(lodestone.RunError, match="has finished"):
        simulation["density"] = 1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_seismic_run_has_nothing_to_set():
    with pytest.raises(lodestone.InputError, match="from its input alone"):
        quiet(SMALL_CASES["seismic"], NO_FILES, program="seismic")["density"] = 1


def test_a_refined_run_is_read_as_its_snapshots_are_and_cannot_be_set():
    refined = {"mesh.cells": [32, 32, 1], "refinement.levels": 1, "time.max_steps": 3}
    simulation = quiet(BLAST, refined, {"output.series.fine.level": 1})
    with pytest.raises(lodestone.InputError, match="many blocks"):
        simulation["density"] = 1
    simulation.run()
    root, fine = Run("out").read(), Run("out").read(series="fine")
    for name in FIELDS:
        assert np.array_equal(simulation[name], root[name])
        assert np.array_equal(simulation.read(name, level=1), fine[name])
    assert np.array_equal(simulation.coordinates(level=1)[0].ravel(), fine["x"])
    with pytest.raises(lodestone.InputError, match="refinement.levels = 1"):
        simulation.read("density", level=2)
