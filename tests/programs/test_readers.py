"""Snapshots in the programs that people open them with."""

import shutil

import numpy as np
import pytest
from support import FIELDS, Run, write_initial_file

LOWER, UPPER = np.array([-1, 2, 0]), np.array([2, 2.5, 7])
FORMATS = {"plain": [], "compressed": ["output.compress=true", "output.precision=32"]}


@pytest.fixture(
    params=[
        ((6, 4, 3), "plain"),
        ((6, 4, 3), "compressed"),
        ((6, 4, 1), "plain"),
        ((64, 1, 1), "plain"),
        ((1, 64, 1), "plain"),
    ],
    ids=str,
)
def moved(request):
    """A run with known first values, in a folder that has been moved to an awkward name."""
    cells, form = request.param
    given = write_initial_file("start.h5", cells)
    result = Run("first <name>").go(
        "problem.name=from_file",
        "problem.path=start.h5",
        f"mesh.cells={list(cells)}",
        f"mesh.lower={LOWER.tolist()}",
        f"mesh.upper={UPPER.tolist()}",
        "time.end=0.002",
        "output.interval=0.001",
        *FORMATS[form],
        ranks=2,
    )
    return Run(shutil.move(result.path, "R&D runs")), given


def values_at(points, field):
    """Of a (z, y, x) array, at points that must be its cell centres."""
    index = (points - LOWER) / (UPPER - LOWER) * field.shape[::-1] - 0.5
    assert len(points) == field.size
    assert index == pytest.approx(index.round(), abs=1e-4)
    return field[tuple(index.round().astype(int).T[::-1])]


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray(moved, engine):
    xarray = pytest.importorskip("xarray")
    result, given = moved
    options = {"phony_dims": "sort"} if engine == "h5netcdf" else {}
    with xarray.open_dataset(result.files()[0], engine=engine, **options) as data:
        assert set(FIELDS) <= set(data)
        cells = data["pressure"].stack(cell=["x", "y", "z"])
        points = np.column_stack([cells[axis] for axis in "xyz"])
        assert cells.values == pytest.approx(values_at(points, given["pressure"]), rel=1e-7)


def test_yt(moved):
    yt = pytest.importorskip("yt")
    result, given = moved
    cells = yt.load(result.files()[0].resolve()).all_data()
    points = np.column_stack([cells["index", axis].d for axis in "xyz"])
    for name in ["density", "velocity_y", "pressure"]:
        assert cells["gas", name].d == pytest.approx(values_at(points, given[name]), rel=1e-7)
    assert float(yt.load(result.files()[-1].resolve()).current_time) == 0.002


def test_vtk_xdmf_reader(moved):
    xdmf = pytest.importorskip("vtkmodules.vtkIOXdmf2")
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
    from vtkmodules.vtkFiltersCore import vtkCellCenters

    result, given = moved
    reader = xdmf.vtkXdmfReader()
    reader.SetFileName(str(result.path / "snapshot.xmf"))
    reader.UpdateInformation()
    assert reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()) == (0, 0.001, 0.002)
    for time, expected in [(0, given), (0.002, result.read())]:
        reader.UpdateTimeStep(time)
        centres = vtkCellCenters()
        centres.SetInputData(reader.GetOutputDataObject(0))
        centres.Update()
        points = vtk_to_numpy(centres.GetOutput().GetPoints().GetData())
        values = vtk_to_numpy(centres.GetOutput().GetPointData().GetArray("density"))
        assert values == pytest.approx(values_at(points, expected["density"]), rel=1e-7)


@pytest.fixture(params=["cartesian", "cylindrical", "spherical"])
def curved(request, run):
    """An atmosphere whose density tells the height, on a stretched mesh."""
    upper = {"cartesian": [2, 1, 1], "cylindrical": [2, 3, 1], "spherical": [2, 2, 3]}[
        request.param
    ]
    return run(
        "problem={name='atmosphere',base=[0,0,0]}",
        "potential.uniform.acceleration=[-0.3,-0.2,-0.5]",
        f"mesh={{geometry='{request.param}',cells=[12,40,40],lower=[1,0.5,0],upper={upper}}}",
        "mesh={stretch.x=3,boundary='outflow'}",
        "time.end=0",
        ranks=2,
    )


def test_xarray_on_curved_meshes(curved):
    xarray = pytest.importorskip("xarray")
    with xarray.open_dataset(curved.files()[0], engine="netcdf4") as data:
        assert data["density"].dims == ("z", "y", "x")
        widths = np.diff(data["x_faces"])
        assert widths[1:] / widths[:-1] == pytest.approx(3 ** (1 / 12))
        assert data["x"].values == pytest.approx(data["x_faces"].values[:-1] + widths / 2)


def test_vtk_on_curved_meshes(curved):
    xdmf = pytest.importorskip("vtkmodules.vtkIOXdmf2")
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkFiltersCore import vtkCellCenters

    reader = xdmf.vtkXdmfReader()
    reader.SetFileName(str(curved.path / "snapshot.xmf"))
    centres = vtkCellCenters()
    centres.SetInputConnection(reader.GetOutputPort())
    centres.Update()
    points = vtk_to_numpy(centres.GetOutput().GetPoints().GetData())
    values = vtk_to_numpy(centres.GetOutput().GetPointData().GetArray("density"))
    assert len(values) == 12 * 40 * 40
    assert values == pytest.approx(np.exp(-points @ [0.3, 0.2, 0.5]), rel=2e-3)
