"""A run that starts from a snapshot or checkpoint, on the same mesh or another."""

import shutil
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from refinement_support import Leaves, checkpoint, region
from solar_support import SMALL_BOX
from support import FIELDS, ROOT, Run, assert_identical, launch

BLAST = ["problem.name=blast", "mesh.cells=[24,16,1]", "problem.inner_density=5", "mhd.scalars=1"]
VORTEX = ["problem.name=orszag_tang_3d", "mesh.cells=[12,10,8]", "mhd.scalars=1"]
PLANE_VORTEX = ["problem.name=orszag_tang_2d", "mesh.cells=[32,32,1]"]
SERIES = ["snapshot", "checkpoint"]
QUIET = ["output.picture=none"]


def from_file(source, series="checkpoint"):
    path = source.files(series)[-1] if isinstance(source, Run) else source
    return ["problem.name=from_file", f"problem.path={path}", "time.end=0", *QUIET]


def cells(*counts):
    return f"mesh.cells={list(counts)}"


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """Runs a case once, and stops it where its last snapshot and its checkpoint agree."""
    runs = {}

    def find(*case, steps=8, **options):
        if case not in runs:
            stop = ["time.end=1e3", f"time.max_steps={steps}", *QUIET]
            runs[case] = Run(tmp_path_factory.mktemp("earlier")).go(*case, *stop, **options)
        return runs[case]

    return find


def assert_conserves(first, second, columns=("mass", "momentum_x", "momentum_y"), copies=1):
    before, after = first.history()[-1], second.history()[0]
    for name in columns:
        assert after[name] == pytest.approx(copies * before[name], abs=1e-13 * after["mass"]), name


def assert_no_divergence(result):
    assert result.history()["max_div_b"][0] < 2e-12


def assert_no_new_extrema(first, second, names=(*FIELDS[:5], "scalar_0")):
    before, after = first.read(), second.read(0)
    for name in set(names) & set(before):
        slack = 1e-12 * np.abs(before[name]).max()
        assert before[name].min() - slack <= after[name].min(), name
        assert after[name].max() <= before[name].max() + slack, name


def test_a_checkpoint_gives_its_state_back(run, earlier):
    second = run(*from_file(earlier(*BLAST)), ranks=2)
    assert_identical(checkpoint(second), checkpoint(earlier(*BLAST)))


def test_inherited_formulas_go_on_from_their_time(run):
    """Gas that moves with a well stays in it."""
    well = "potential.well={module='formula',formula='0.5*cos(2*pi*(x - t))'}"
    gas = "problem={name='formula',density='exp(-potential)',velocity=[1,0,0]}"
    result = run(gas, well, cells(128, 1, 1), "mhd.eos=isothermal", "time.end=0.3")
    for _ in range(2):
        result = run(*from_file(result), "time={end=0.2,max_steps=9}")
        result.go("--restart", "auto", "time.max_steps=1000")
        assert result.times()[-1] == 0.2
        assert result.read()["velocity_x"] == pytest.approx(1, abs=2e-3)


def test_tables_can_be_added_and_dropped(run):
    wall = "boundary.lid={module='formula',velocity=[0,0,0]}"
    first = run("problem.name=formula", cells(8, 1, 1), wall, "mesh.boundary=lid", "time.end=0.1")
    new = [
        "source.fire={module='formula',heating=3}",
        "output.derived.twice.formula=2*pressure",
        "mesh.boundary=outflow",
    ]
    assert run(*from_file(first), *new, "time.end=0.5").read()["twice"] == pytest.approx(4)
    first.go("--restart", "auto", *new[:2], "time.end=0.6")
    assert first.read()["twice"] == pytest.approx(4)
    assert "problem.path" in launch(*from_file("absent.h5"), status=2)


@pytest.mark.parametrize(
    ("output", "bound"),
    [("precision=64", 1e-3), ("precision=32", 1e-3), ("relative_error=1e-3", 3e-3)],
)
def test_a_smooth_snapshot_keeps_its_gas_and_nearly_its_field(run, earlier, output, bound):
    first = earlier(*PLANE_VORTEX, f"output.{output}", steps=5)
    second = run(*from_file(first, "snapshot"))
    assert_no_divergence(second)
    for name in FIELDS:
        slack = bound * 0.3 if name.startswith("mag") else 1e-14
        assert second.read()[name] == pytest.approx(first.read()[name].astype(float), abs=slack)


@pytest.mark.parametrize("series", SERIES)
@pytest.mark.parametrize("shape", [(30, 7, 12), (5, 4, 3), (12, 15, 1)])
def test_any_ratio_conserves_and_makes_no_extrema(run, earlier, series, shape):
    first = earlier(*VORTEX)
    second = run(*from_file(first, series), cells(*shape))
    assert_conserves(first, second, ["mass", "momentum_x", "momentum_z", "scalar_0_mass"])
    assert_no_divergence(second)
    assert_no_new_extrema(first, second)
    for name in ["pressure", *FIELDS[5:]]:
        assert second.read()[name].mean() == pytest.approx(first.read()[name].mean(), abs=1e-14)


def test_shocks_stay_monotonic_and_old_faces_keep_their_flux(run, earlier):
    tube = earlier("problem.name=shock_tube", "mesh.cells=[40,1,1]")
    finer = run(*from_file(tube, "snapshot"), cells(130, 1, 1))
    assert_no_new_extrema(tube, finer, FIELDS)
    first = earlier(*BLAST)
    second = run(*from_file(first), cells(72, 32, 1))
    assert_no_new_extrema(first, second)
    halves = checkpoint(second)["face_field_x"][0, :, ::3].reshape(16, 2, 25)
    assert halves.mean(axis=1) == pytest.approx(checkpoint(first)["face_field_x"][0], abs=1e-14)


@pytest.mark.parametrize("series", SERIES)
def test_a_smooth_wave_converges_at_second_order(run, earlier, series):
    """The exact values are those that the problem itself sets on the new mesh."""
    wave = ["problem.name=circular_alfven_wave", "problem.wavenumber=[1,1,0]"]
    errors = []
    for n in (16, 32):
        finer = cells(5 * n, 3 * n // 2, 1)
        found = run(*from_file(earlier(*wave, cells(2 * n, n, 1), steps=0), series), finer).read()
        exact = earlier(*wave, finer, steps=0).read()
        errors.append([np.abs(found[name] - exact[name]).mean() for name in FIELDS[2:]])
    assert (np.divide(*errors) > 3.5).all()
    assert np.max(errors[1]) < 3e-4


@pytest.mark.parametrize("series", SERIES)
def test_a_periodic_plane_is_tiled_and_extruded(run, earlier, series):
    first = earlier(*PLANE_VORTEX, "output.precision=64", steps=20)
    plane = run(*from_file(first, series)).read()
    box = ["mesh={cells=[64,96,3],lower=[-1,0,5],upper=[1,3,7]}"]
    tiled = run(*from_file(first, series), *box)
    assert_conserves(first, tiled, ["mass"], copies=12)
    assert_no_divergence(tiled)
    for name in FIELDS:
        assert tiled.read()[name] == pytest.approx(np.tile(plane[name], (3, 3, 2)), abs=1e-13)


ROUND = {
    "cylinder": "mesh={geometry='cylindrical',cells=[10,8,6],lower=[0,0,-1],upper=[1,6.2832,1],"
    "boundary=[['axis','outflow'],'periodic','periodic']}",
    "sphere": "mesh={geometry='spherical',cells=[10,8,6],lower=[0.2,0,0],upper=[1,3.1416,6.2832],"
    "stretch.x=3,boundary=['reflecting','axis','periodic']}",
    "listed": "mesh={cells=[4,8,6],lower=[-1,-1,-1],faces.x=[-1,-0.2,0,0.3,1]}",
}


@pytest.mark.parametrize("series", SERIES)
@pytest.mark.parametrize("mesh", ROUND)
def test_curved_and_stretched_meshes(run, earlier, mesh, series):
    first = earlier("problem={name='blast',radius=0.5,field=[0.3,0,1]}", ROUND[mesh])
    second = run(*from_file(first, series), cells(15, 12, 10))
    assert_conserves(first, second)
    assert_no_new_extrema(first, second)
    assert second.history()["max_div_b"][0] < 1e-11
    energy = first.history()["magnetic_energy"][-1]
    assert second.history()["magnetic_energy"][0] == pytest.approx(energy, rel=0.03)


def test_a_uniform_field_along_a_cylinder_stays_uniform(run, earlier):
    first = earlier("problem.name=blast", ROUND["cylinder"], steps=0)
    found = run(*from_file(first), cells(23, 10, 7)).read()
    assert found["mag_field_z"] == pytest.approx(1, abs=1e-13)
    assert found["mag_field_x"] == pytest.approx(0, abs=1e-13)


@pytest.mark.parametrize("crossing", [0, 0.02])
def test_a_wall_is_crossed_by_the_field_only_if_it_was(run, earlier, crossing):
    blast = f"problem={{name='blast',radius=0.3,field=[1,{crossing},0]}}"
    walls = "mesh={cells=[24,16,1],boundary=['periodic','reflecting','periodic']}"
    first = earlier(blast, walls, "output.precision=32", steps=30)
    second = run(*from_file(first, "snapshot"), cells(30, 24, 1))
    assert_no_divergence(second)
    on_walls = checkpoint(second)["face_field_y"][0, [0, -1]]
    assert on_walls.mean() == pytest.approx(crossing, rel=1e-5, abs=0)
    assert on_walls.any() == bool(crossing)


REFINED = ["mesh.block=[8,8,1]", region([0.3, 0.3, 0], [0.45, 0.45, 1], 2)]


def test_a_refined_checkpoint_gives_its_blocks_back(run, earlier):
    first = earlier(*PLANE_VORTEX, *REFINED)
    second = run(*from_file(first), *REFINED)
    for name, values in checkpoint(first).items():
        if name != "blocks":
            assert checkpoint(second)[name] == pytest.approx(values, abs=1e-13), name


@pytest.mark.parametrize("series", SERIES)
def test_a_finer_mesh_takes_the_blocks_of_a_refined_run(run, earlier, series):
    first = earlier(*PLANE_VORTEX, *REFINED)
    second = run(*from_file(first, series), cells(128, 128, 1))
    assert_conserves(first, second)
    assert_no_divergence(second)
    leaves = Leaves(first)
    finest = np.argmax(leaves.level)
    i, j = np.rint(128 * leaves.lower[finest, :2]).astype(int)
    for name, slack in [("density", 0), ("velocity_x", 1e-15), ("mag_field_x", 1e-3)]:
        found = second.read()[name][:, j : j + 8, i : i + 8]
        assert found == pytest.approx(leaves[name][finest], abs=slack), name


@pytest.mark.parametrize("blocks", [[], ["mesh.block=[8,8,1]", region([0.4] * 3, [0.7] * 3, 1)]])
def test_the_ranks_and_threads_change_no_bit(run, earlier, blocks):
    start = [*from_file(earlier(*PLANE_VORTEX, *REFINED), "snapshot"), cells(40, 24, 1), *blocks]
    alone = run(*start, threads=2)
    assert_no_divergence(alone)
    assert_identical(checkpoint(run(*start, ranks=3)), checkpoint(alone))


def test_other_fields_stand_in_and_a_lost_density_stays_positive(run, earlier):
    field = "'mag_field_x','mag_field_y','mag_field_z'"
    momenta = "'density','momentum_x','momentum_y','momentum_z','scalar_density_0'"
    first = earlier(
        *BLAST,
        f"output.series.total.fields=[{momenta},{field},'total_energy']",
        f"output.series.warm.fields=[{momenta},{field},'temperature']",
        "output.series.lossy={absolute_error=0.4,coarsen=2}",
    )
    for series in ["total", "warm"]:
        found = run(*from_file(first, series)).read()
        for name in [*FIELDS[:5], "scalar_0"]:
            assert found[name] == pytest.approx(first.read()[name], abs=1e-13), name
    assert first.read(series="lossy")["pressure"].min() == 0
    assert run(*from_file(first, "lossy")).read()["pressure"].min() == pytest.approx(0.2)
    bare = run(*from_file(first), "mhd.magnetic=false").read()
    assert bare["pressure"] == pytest.approx(first.read()["pressure"], abs=1e-13)


def test_a_shearing_box_goes_on_from_where_it_had_slid_to(run):
    box = [ROOT / "apps/mhd/inputs/mri.toml", cells(8, 8, 4), "output.interval=0.2", *QUIET]
    whole = run(*box, "time.end=0.4", "output.checkpoint_interval=0.2")
    second = run(*from_file(whole.files("checkpoint")[0]), "time.end=0.2")
    for name in FIELDS:
        assert second.read()[name] == pytest.approx(whole.read()[name], abs=1e-12), name


@pytest.mark.parametrize("series", SERIES)
def test_files_of_the_first_release(run, series):
    with tarfile.open(ROOT / "tests/data/released_runs.tar.xz") as archive:
        archive.extractall()
    for name, shape in [("mhd", (9, 8, 5)), ("mhd-ring", (12, 6, 1))]:
        second = run(*from_file(Run(name), series), cells(*shape))
        assert_conserves(Run(name), second)
        assert_no_divergence(second)


@pytest.mark.parametrize("series", SERIES)
def test_the_solar_program_refines_and_tiles(run, earlier, series):
    first = earlier(*SMALL_BOX, steps=2, app="solar")
    wider = ["mesh.upper=[3e8,1.25e8,2.16e8]", cells(30, 8, 50), "time={end=1e3,max_steps=1}"]
    before, after = first.read(), run(*from_file(first, series), *wider, app="solar").read(0)
    for name in ["internal_energy", "density", "mag_field_z"]:
        assert after[name].mean() == pytest.approx(before[name].mean(), rel=1e-13), name
        assert after[name][..., :15] == pytest.approx(after[name][..., 15:], rel=1e-12), name
    flux = [(one["density"] * one["velocity_z"]).mean() for one in (before, after)]
    assert flux[1] == pytest.approx(flux[0], rel=1e-10)


def test_what_has_no_answer_is_refused_by_name(earlier):
    series = [
        "output.series={cut.slice.y=0.1,few.fields=['pressure'],gas.fields=" + f"{FIELDS[:5]}}}"
    ]
    first = earlier(*BLAST, "mesh.boundary=[outflow,periodic,periodic]", *series)
    for name, setting, words in [
        ("cut", [], ["problem.path", "slice across y"]),
        ("few", [], ["problem.path", "holds no density", "output.fields"]),
        ("gas", [], ["holds no mag_field_x", "mhd.magnetic = false"]),
        ("checkpoint", ["mhd.scalars=2"], ["holds no scalar_1", "mhd.scalars = 1"]),
        ("snapshot", ["mesh.upper=[2,1,1]"], ["mesh.upper", "was not periodic"]),
        ("snapshot", ["mesh.lower=[0,-0.5,0]"], ["mesh.lower", "whole number of its periods"]),
        ("snapshot", ["mesh.boundary=periodic"], ["mesh.boundary", "did not join x"]),
        ("checkpoint", ["mesh.upper=[1,0.5,1]"], ["mesh.boundary", "did not join y"]),
    ]:
        message = launch(*from_file(first, name), *setting, "--check", status=2)
        assert all(word in message for word in words), message
    shutil.copy(first.files("checkpoint")[0], "edited.h5")
    with h5py.File("edited.h5", "r+") as file:
        file["density"][0, 0, 0] = 2
    assert "it is damaged" in launch(*from_file("edited.h5"), status=2)
    assert not list(Path().glob("out/*.h5"))


def test_a_temperature_in_kelvins_is_not_taken_for_the_pressure(run):
    table = "temperatures=[1,1e4],rates=[1e-9,1e-9],temperature_scale=100"
    cooling = f"source.cool={{module='thin_cooling',{table}}}"
    fields = f"output.fields={[*FIELDS[:1], *FIELDS[2:], 'temperature', 'total_energy']}"
    first = run("problem.name=formula", cells(8, 1, 1), cooling, fields, "time.end=0")
    assert run(*from_file(first, "snapshot")).read()["pressure"] == pytest.approx(1)
