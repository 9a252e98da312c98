"""lodestone.open, on the folders that the programs write."""

import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
from python_support import BLAST, NEEDS_PACKAGE, SMALL_CASES, as_arguments, lodestone, script

pytestmark = NEEDS_PACKAGE
SERIES = [*as_arguments(BLAST), "output.interval=0.05"]
CURVED = {"problem.name": "disc", "mesh.cells": [12, 8, 1], "output.precision": 32}
REFINED = BLAST | {"mesh.cells": [32, 32, 1], "refinement.levels": 1}


@pytest.mark.parametrize(
    ("program", "case"), [*SMALL_CASES.items(), ("mhd", CURVED), ("mhd", REFINED)]
)
def test_every_series_holds_what_its_files_do(run, program, case):
    result = run(*as_arguments(case), "time.max_steps=2", app=program)
    history = result.history()
    for series in {path.stem for path in result.path.glob("*.xmf")}:
        data = lodestone.open(result.path, series)
        assert list(data["time"]) == result.times(series)
        assert list(data["step"]) == [0, 2]
        for name, values in result.read(series=series).items():
            found = data[name].isel(time=-1, missing_dims="ignore")
            assert found.dtype == values.dtype
            assert np.array_equal(found, values), name
        assert data["x"].attrs["units"]
        assert np.array_equal(data["history_time"], history["time"])
        for name in history.dtype.names[2:]:
            assert np.array_equal(data.get(f"history_{name}", data[name]), history[name])


def test_a_run_without_snapshots_gives_its_first_map_or_only_its_history(run):
    quake = run(
        *as_arguments(SMALL_CASES["seismic"]), "output.fields=[]", "time.max_steps=1", app="seismic"
    )
    assert lodestone.open(quake.path)["ground_velocity_z"].shape == (2, 1, 20, 20)
    data = lodestone.open(run(*SERIES, "output.fields=[]").path)
    assert list(data.sizes) == ["history_time"]
    assert data["mass"][-1] == pytest.approx(1, rel=1e-14)


def test_only_the_values_that_are_used_are_read(run):
    result = run(*SERIES, "output.fields=[density,total_energy]")
    whole = np.array([result.read(index)["density"] for index in range(5)])
    data = pickle.loads(pickle.dumps(lodestone.open(result.path)))
    assert data["density"].attrs["units"] == "code_mass/code_length**3"
    assert np.array_equal(data["history_total_energy"], result.history()["total_energy"])
    result.files()[2].unlink()
    picked = data["density"].isel(time=[4, 0, 0], y=[7, 2], x=slice(None, None, -3))
    assert np.array_equal(picked, whole[[4, 0, 0]][:, :, [7, 2], ::-3])
    assert np.array_equal(data["density"][3, 0, :, [9, 1]], whole[3, 0][:, [9, 1]])
    assert data["density"][1, 0, 5, 6] == whole[1, 0, 5, 6]
    with pytest.raises(FileNotFoundError):
        data["density"][2].load()
    result.go(*SERIES, "output.overwrite=true")
    with pytest.raises(lodestone.InputError, match="has changed since it was opened"):
        data["density"][0].load()


def test_a_series_that_restarts_have_changed(run):
    result = run(*SERIES, "time.end=0.05", "output.fields=[density]")
    result.go("--restart", "auto", "time.end=0.1", "output.fields=[density,pressure]")
    pressure = lodestone.open(result.path)["pressure"]
    assert np.isnan(pressure[:2]).all()
    assert np.array_equal(pressure[2], result.read()["pressure"])
    result.go("--restart", "auto", "time.end=0.15", "output.coarsen=2")
    with pytest.raises(lodestone.InputError, match=r"other cells.*files=slice\(3, None\)"):
        lodestone.open(result.path)
    assert lodestone.open(result.path, files=slice(3, None))["density"].shape == (1, 1, 6, 8)


def test_it_says_what_is_wrong_with_a_folder(run):
    def refused(message, *arguments):
        with pytest.raises(lodestone.InputError, match=message):
            lodestone.open(*arguments)

    result = run(*SERIES)
    with pytest.raises(FileNotFoundError, match="no folder .*out"):
        lodestone.open("out")
    refused("no run's output, but these folders in it are: run0", ".")
    refused("is a file", result.files()[0])
    refused("no series 'radar'; it has snapshot", result.path, "radar")
    history = result.path / "history.csv"
    rows = len(result.history())
    history.write_text(history.read_text() + "0.3,9")
    assert lodestone.open(result.path).sizes["history_time"] == rows
    history.write_text(history.read_text() + "\n")
    refused(f"history.csv:{rows + 2}: expected", result.path)
    h5py.File(result.files()[1], "w").close()
    refused("snapshot.00001.h5 is damaged, or is no snapshot", result.path)
    Path("history.csv").write_text("year,event\n")
    refused("not a run's history", ".")


def test_it_loads_neither_the_compiled_module_nor_mpi(run):
    text = f"""
        import sys
        print(lodestone.open({str(run(*SERIES).path)!r})["density"][0].max().item())
        print([name for name in ("lodestone._core", "mpi4py.MPI") if name in sys.modules])
    """
    assert script(text) == "1.0\n[]\n"


def test_particles_open_as_tracks_that_end_where_they_leave(run):
    flow = ["problem={name='formula',velocity=[1,0,0]}", "mesh={cells=[8,1,1],boundary='outflow'}"]
    marks = "particles.marks={module='tracer',placement='lattice'}"
    result = run(*flow, marks, "time.end=0.5", "output.interval=0.25")
    tracks = lodestone.open(result.path, "marks")["x"]
    exact = (np.arange(8) + 0.5) / 8 + np.array([[0], [0.25], [0.5]])
    assert tracks.dims == ("time", "id")
    assert np.allclose(tracks, np.where(exact < 1, exact, np.nan), equal_nan=True)
