"""Snapshots in the programs that people open them with."""

import re
import shutil

import h5py
import numpy as np
import pytest
from disc_support import disc, dust, particles
from refinement_support import Leaves, region
from solar_support import SMALL_BOX
from solar_tables import saha
from support import FIELDS, ROOT, Run, write_initial_file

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


def from_the_manual(name):
    """A function that docs/reading_results.md offers its readers."""
    page = (ROOT / "docs/reading_results.md").read_text()
    scripts = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    names = {}
    exec(next(script for script in scripts if f"def {name}(" in script), names)
    return names[name]


def load_in_yt(path):
    return pytest.importorskip("yt").load(path.resolve())


def square(fields, vector):
    return sum(fields[f"{vector}_{axis}"] ** 2 for axis in "xyz")


def in_file_order(cells, field, axes="xyz"):
    """The values of a field in yt, with the first of the `axes` fastest."""
    return cells[field].d[np.lexsort([cells["index", axis].d.round(9) for axis in axes])]


MESHES = {
    "cartesian": ("x y z", "lower=[1,0.5,0],upper=[2,1,3]"),
    "cylindrical": ("r theta z", "lower=[1,0.5,0],upper=[2,3,1]"),
    "spherical": ("r theta phi", "lower=[1,0.5,0],upper=[2,2,3]"),
}


def magnetised_run(run, geometry, *settings):
    """A few steps of a blast in an oblique field, so that every field varies."""
    return run(
        "problem={name='blast',radius=1.5,centre=[0,0,0]}",
        f"mesh={{geometry='{geometry}',cells=[8,6,4],boundary='outflow',{MESHES[geometry][1]}}}",
        "mhd.gamma=1.4",
        "time.max_steps=3",
        "time.end=1",
        *settings,
    )


def assert_yt_shows_the_run(data, result, geometry):
    axes, stored, totals = MESHES[geometry][0].split(), result.read(), result.history()[-1]
    cells = data.all_data()
    sound = np.sqrt(1.4 * stored["pressure"] / stored["density"])
    z, y, x = np.meshgrid(stored["z"], stored["y"], stored["x"], indexing="ij")
    assert square(stored, "velocity").max() > 1e-6
    for field, values in {
        ("index", axes[0]): x,
        ("index", axes[1]): y,
        ("index", axes[2]): z,
        ("gas", f"velocity_{axes[1]}"): stored["velocity_y"],
        ("gas", "plasma_beta"): 2 * stored["pressure"] / square(stored, "mag_field"),
        ("gas", "alfven_speed"): np.sqrt(square(stored, "mag_field") / stored["density"]),
        ("gas", "temperature"): stored["pressure"] / stored["density"],
        ("gas", "sound_speed"): sound,
        ("gas", "mach_number"): np.sqrt(square(stored, "velocity")) / sound,
    }.items():
        assert in_file_order(cells, field, axes) == pytest.approx(values.ravel(), rel=1e-10), field
    density = cells["gas", "density"]
    for column, values in {
        "mass": density,
        "kinetic_energy": density * cells["gas", "velocity_magnitude"] ** 2 / 2,
        "magnetic_energy": cells["gas", "magnetic_energy_density"],
    }.items():
        total = (values * cells["index", "cell_volume"]).sum()
        assert float(total) == pytest.approx(totals[column], rel=1e-10), column


@pytest.mark.parametrize(
    ("geometry", "settings"),
    [
        ("cartesian", []),
        ("cylindrical", []),
        ("spherical", []),
        ("cartesian", ["mesh.stretch.z=0.2", "output.compress=true"]),
        ("cylindrical", ["mesh.stretch.x=4", "mesh.cells=[8,6,1]"]),
        ("spherical", ["mesh={stretch.y=3,focus.y=1}"]),
    ],
    ids=str,
)
def test_yt_derives_the_runs_own_numbers(run, geometry, settings):
    result = magnetised_run(run, geometry, *settings)
    assert_yt_shows_the_run(load_in_yt(result.files()[-1]), result, geometry)


@pytest.mark.parametrize("geometry", MESHES)
def test_yt_on_several_stretched_axes_as_in_the_manual(run, geometry):
    yt = pytest.importorskip("yt")
    result = magnetised_run(run, geometry, "mesh.stretch={x=3,y=0.5}")
    assert_yt_shows_the_run(from_the_manual("load_stretched")(result.files()[-1]), result, geometry)
    with pytest.raises(yt.utilities.exceptions.YTUnidentifiedDataType):
        load_in_yt(result.files()[-1])


def test_yt_slices_the_shipped_disc(run):
    result = run(ROOT / "apps/mhd/inputs/disc.toml", "time.end=0", ranks=2)
    data = load_in_yt(result.files()[0])
    plane = data.slice("z", data.domain_center[2])
    assert float(plane["gas", "mass"].sum()) == pytest.approx(result.history()["mass"][0])
    assert plane["gas", "sound_speed"].d == pytest.approx(0.1)
    picture = pytest.importorskip("yt").SlicePlot(data, "z", ("gas", "velocity_theta"))
    speeds = picture.frb["gas", "velocity_theta"].d
    assert np.nanmax(speeds) == pytest.approx(result.read()["velocity_y"].max())


def test_the_temperature_is_the_one_that_cools(run):
    cooling = "source.thin_cooling={temperatures=[1e4,1e5],rates=[1,1],temperature_scale=500}"
    found = magnetised_run(run, "cartesian", "mhd.sources=[thin_cooling]", cooling).read()
    assert found["temperature"] == pytest.approx(500 * found["pressure"] / found["density"])


def test_a_tabulated_gas_has_its_own_temperature_and_sound_speed(run):
    gas = saha(1e-7, 1e4)
    write_initial_file("start.h5", (4, 1, 1), density=1e-7, pressure=gas["pressure"])
    start = ["problem={name='from_file',path='start.h5'}", "mesh.cells=[4,1,1]", "time.end=0"]
    found = run(*start, "mhd.eos=saha").read()
    assert found["temperature"] == pytest.approx(1e4, rel=1e-3)
    # Ionisation softens the gas far below 5/3.
    assert found["sound_speed"] ** 2 * 1e-7 / gas["pressure"] == pytest.approx(1.2, abs=0.07)


def test_yt_on_the_sun(run):
    result = run(*SMALL_BOX, "time.end=0", app="solar")
    data, stored = load_in_yt(result.files()[0]), result.read()
    from_the_manual("use_stored_sound_speed")(data)
    cells = data.all_data()
    energy = (cells["gas", "magnetic_energy_density"] * cells["index", "cell_volume"]).sum()
    assert energy.to_value("erg") == pytest.approx(result.history()["magnetic_energy"][0])
    assert data.domain_width[2].to_value("Mm") == pytest.approx(2.16)
    mach = np.sqrt(square(stored, "velocity")) / stored["sound_speed"]
    assert in_file_order(cells, ("gas", "mach_number")) == pytest.approx(mach.ravel())
    # The top layer, at 4500 K, is neutral, and so an ideal gas of atoms.
    gamma = stored["sound_speed"] ** 2 * stored["density"] / stored["pressure"]
    assert gamma[-1] == pytest.approx(5 / 3, rel=0.02)


@pytest.mark.parametrize(
    ("app", "settings", "kilometres", "unit", "z_points"),
    [
        ("cloud", ["mesh.cells=[12,12,40]"], 120, "m", "up"),
        ("solar", SMALL_BOX, 1500, "cm", "up"),
        (
            "seismic",
            [
                "mesh={cells=[60,60,60],lower=[-6,-6,-4],upper=[6,6,8]}",
                "time.dt=0.01",
                "source.rows=['0 0 2 0 1 1 1 1 1 0 0 0']",
                "output.fields=[velocity_x]",
            ],
            12,
            "km",
            "down",
        ),
    ],
    ids=["cloud", "solar", "seismic"],
)
def test_lengths_and_times_have_their_units(run, app, settings, kilometres, unit, z_points):
    xarray = pytest.importorskip("xarray")
    result = run(*settings, "time.end=0.02", "output.checkpoints=false", app=app)
    data = load_in_yt(result.files()[-1])
    assert data.domain_width[0].to_value("km") == pytest.approx(kilometres)
    assert data.current_time.to_value("s") == pytest.approx(0.02)
    with xarray.open_dataset(result.files()[-1]) as arrays:
        assert [arrays[name].attrs["units"] for name in ("x", "time")] == [unit, "s"]
        assert arrays["z"].attrs["positive"] == z_points
        fastest = data.quan(float(arrays["velocity_x"].max()), arrays["velocity_x"].attrs["units"])
    assert data.all_data()["gas", "velocity_x"].max().to_value("m/s") == pytest.approx(
        fastest.to_value("m/s"), rel=1e-10, abs=0
    )
    for path in result.path.glob("*.00000.h5"):  # yt understands every unit of every series
        series = load_in_yt(path)
        assert all(np.isfinite(series.all_data()[field]).all() for field in series.field_list)


def test_a_body_fitted_grid_has_its_true_cells(run):
    case = [ROOT / "apps/aero/inputs/sphere_cone.toml", "mesh.cells=[24,1,16]", "time.end=3"]
    result = run(*case, app="aero")
    cells = load_in_yt(result.files()[-1]).all_data()
    mass = (cells["gas", "density"] * cells["gdf", "volume"]).sum()
    assert mass.to_value("kg") == pytest.approx(result.history()["mass"][-1], rel=1e-10)
    assert cells["gas", "mach_number"].d == pytest.approx(cells["gdf", "mach"].d)
    with h5py.File(result.path / "snapshot.corners.hdf5") as file:
        corners = file["corners"][:, 0]
    middles = (corners[1:, 1:] + corners[1:, :-1] + corners[:-1, 1:] + corners[:-1, :-1]) / 4
    for axis, name in [(0, "centre_x"), (2, "centre_z")]:
        assert result.read()[name][:, 0] == pytest.approx(middles[..., axis])


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_joins_snapshots_along_their_times(run, engine):
    xarray = pytest.importorskip("xarray")
    disc = [ROOT / "apps/mhd/inputs/disc.toml", "mesh.cells=[8,8,1]"]
    result = run(*disc, "time.end=0.025", "output.interval=0.01")
    options = {"phony_dims": "sort"} if engine == "h5netcdf" else {}
    snapshots = [xarray.load_dataset(path, engine=engine, **options) for path in result.files()]
    joined = xarray.concat(snapshots, "time")
    assert joined["time"].values.tolist() == [0, 0.01, 0.02, 0.025]
    assert np.array_equal(joined["density"].sel(time=0.01), result.read(1)["density"])
    assert joined["y"].attrs["long_name"] == "azimuth"
    assert joined["y"].attrs["units"] == "rad"


@pytest.mark.parametrize("geometry", MESHES)
def test_vtk_integrates_the_runs_mass(run, geometry):
    xdmf = pytest.importorskip("vtkmodules.vtkIOXdmf2")
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter

    mesh = ["mesh={cells=[6,32,32],stretch={x=3,y=2,z=0.5}}", "time.end=0"]
    result = magnetised_run(run, geometry, *mesh)
    reader = xdmf.vtkXdmfReader()
    reader.SetFileName(str(result.path / "snapshot.xmf"))
    sizes = vtkCellSizeFilter()
    sizes.SetInputConnection(reader.GetOutputPort())
    sizes.Update()
    cells = sizes.GetOutput().GetCellData()
    volume, density = (vtk_to_numpy(cells.GetArray(name)) for name in ("Volume", "density"))
    # Its cells have flat faces.
    assert volume @ density == pytest.approx(result.history()["mass"][0], rel=3e-3)


@pytest.fixture(params=["cartesian", "plane", "slice", "stretched", "cylindrical"])
def refined(request, run):
    """An atmosphere on three levels, whose density tells the position."""
    shapes = {
        "plane": ["mesh.cells=[16,16,1]"],
        "slice": ["output.slice.y=0.1"],
        "stretched": ["mesh.stretch.x=2"],
        "cylindrical": ["mesh.geometry=cylindrical"],
    }
    result = run(
        "problem={name='atmosphere',base=[0,0,0]}",
        "potential.uniform.acceleration=[-0.3,-0.2,-0.5]",
        "mesh={cells=[16,16,16],lower=[1,0,0],upper=[2,0.5,1],boundary='outflow'}",
        *[region([1, 0, 0], [1.1, 0.11, 0.1], 2), "time.end=0.002", *shapes.get(request.param, [])],
        ranks=2,
    )
    return request.param, result, Leaves(result, 0)


def test_yt_and_xarray_on_levels(refined):
    yt, xarray = pytest.importorskip("yt"), pytest.importorskip("xarray")
    kind, result, leaves = refined
    with xarray.open_dataset(result.files()[0]) as data:
        assert np.array_equal(data["density"], result.read(0)["density"])
        assert len(data["x"]) == 16
    if kind == "stretched":
        return
    data = yt.load(result.files()[0].resolve())
    cells = data.all_data()
    assert data.index.max_level == 2
    ours = np.argsort(leaves["density"], axis=None)
    theirs = np.argsort(cells["gdf", "density"].d)
    assert np.array_equal(cells["gdf", "density"].d[theirs], leaves["density"].ravel()[ours])
    first = data.coordinates.axis_order[0]
    moment = (
        cells["gdf", "density"].d * cells["index", first].d * cells["index", f"d{first}"].d
    ).sum()
    assert moment == pytest.approx((leaves["density"] * leaves.centres(0) * leaves.widths(0)).sum())


def test_vtk_xdmf_reader_on_levels(refined):
    xdmf = pytest.importorskip("vtkmodules.vtkIOXdmf2")
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkFiltersCore import vtkCellCenters

    kind, result, leaves = refined
    reader = xdmf.vtkXdmfReader()
    reader.SetFileName(str(result.path / "snapshot.xmf"))
    reader.UpdateInformation()
    reader.UpdateTimeStep(0)
    blocks = reader.GetOutputDataObject(0)
    assert blocks.GetNumberOfBlocks() == len(leaves.level)
    for n in range(len(leaves.level)):
        centres = vtkCellCenters()
        centres.SetInputData(blocks.GetBlock(n))
        centres.Update()
        points = vtk_to_numpy(centres.GetOutput().GetPoints().GetData())
        values = vtk_to_numpy(centres.GetOutput().GetPointData().GetArray("density"))
        assert np.array_equal(values, leaves["density"][n].ravel())
        assert values == pytest.approx(np.exp(-points @ [0.3, 0.2, 0.5]), rel=1e-3), kind


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_joins_snapshots_whose_blocks_differ(run, engine):
    xarray = pytest.importorskip("xarray")
    result = run("mesh.cells=[32,1,1]", "refinement.levels=2", "output.interval=0.02")
    assert len({len(Leaves(result, n).level) for n in range(6)}) > 1
    options = {"phony_dims": "sort"} if engine == "h5netcdf" else {}
    files = [xarray.open_dataset(path, engine=engine, **options) for path in result.files()]
    joined = xarray.concat(files, "time")
    assert max(len(values.dims) for values in joined.values()) == 4
    assert joined.nbytes < 1e5
    assert np.array_equal(joined["density"][-1], result.read()["density"])


@pytest.fixture
def dusty(run):
    """More grains than yt reads at once."""
    grains = dust(stokes_number=1, per_cell=240, placement="random")
    return run(*disc(), grains, "particles.grains.record=[density]", "time.end=0.01")


def test_yt_reads_particles(dusty):
    stored = particles(dusty)
    data = load_in_yt(dusty.files("grains")[-1])
    seen = data.all_data()
    order = np.argsort(seen["PartType1", "ParticleIDs"].d)
    assert data.current_time.to("code_time").d == pytest.approx(0.01)
    place = seen["PartType1", "particle_position_y"].to("code_length").d[order]
    assert np.allclose(place + data.parameters["Origin"][1], stored["cart_y"])
    assert np.array_equal(seen["PartType1", "density"].d[order], stored["density"])
    assert np.allclose(
        seen["PartType1", "particle_mass"].to("code_mass").d[order], stored["mass"], atol=0
    )
    speeds = seen["PartType1", "particle_velocity_x"].to("code_velocity").d[order]
    exact = stored["velocity_x"] * np.cos(stored["y"]) - stored["velocity_y"] * np.sin(stored["y"])
    assert np.allclose(speeds, exact)


def test_vtk_reads_particles(dusty):
    xdmf = pytest.importorskip("vtkmodules.vtkIOXdmf2")
    from vtkmodules.util.numpy_support import vtk_to_numpy

    reader = xdmf.vtkXdmfReader()
    reader.SetFileName(str(dusty.path / "grains.xmf"))
    reader.UpdateTimeStep(0.01)
    points, stored = reader.GetOutputDataObject(0), particles(dusty)
    assert np.allclose(
        vtk_to_numpy(points.GetPoints().GetData())[:, 1], stored["cart_y"], atol=1e-6
    )
    assert np.array_equal(
        vtk_to_numpy(points.GetPointData().GetArray("density")), stored["density"]
    )
