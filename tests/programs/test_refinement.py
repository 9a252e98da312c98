"""Many blocks and refinement in MHD: what is conserved, what stays bitwise, and what is refused."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from refinement_support import (
    CONSERVED,
    EVERY_STEP,
    Leaves,
    assert_conserved,
    checkpoint,
    drift,
    region,
)
from support import FIELDS, assert_identical, attribute, launch, write_initial_file

PLM = ["mhd.reconstruction=plm", "time.integrator=rk2"]
VORTEX = ["problem.name=orszag_tang_3d", "mesh.cells=[24,20,16]", "mesh.block=[12,10,8]"]
CORNER = region([0, 0, 0], [0.2, 0.2, 0.2], 2)
RESTLESS = "refinement={levels=2,interval=1,patience=1,margin=0}"
PLANE_BLAST = ["problem.name=blast", "mesh.cells=[40,48,1]", "mesh.block=[10,12,1]"]
MOVING_LOOP = ["problem.name=field_loop", "mesh.cells=[48,32,1]", "mesh.block=[8,8,1]"]


def test_many_blocks_give_the_bits_of_one(run):
    walls = ["mesh.boundary=[reflecting,periodic,outflow]", "mhd.scalars=1", "time.max_steps=3"]
    assert_identical(run(*VORTEX, *walls, ranks=3).read(), run(*VORTEX[:2], *walls).read())


def test_three_moving_levels_conserve_and_keep_their_bits(run):
    blast = [
        "problem={name='blast',centre=[0.3,0.35,0.3],radius=0.06,field=[0.5,0.7,0.3]}",
        "mesh={cells=[24,24,20],block=[6,8,10]}",
        "criterion.gradient={fields=['pressure'],refine_above=0.7,coarsen_below=0.6}",
        *[RESTLESS, EVERY_STEP, "mhd.scalars=1", "output.blocks=false"],
    ]
    whole = run(*blast, "time.max_steps=24")
    changes = np.diff(whole.history()["cells"])
    assert changes.max() > 0 > changes.min()
    assert checkpoint(whole)["blocks"][0, :, 0].max() == 2
    assert_conserved(whole, [*CONSERVED, "scalar_0_mass"])
    parts = run(*blast, "time.max_steps=11", ranks=3)
    parts.go("--restart", "auto", "time.max_steps=24", ranks=2)
    assert_identical(checkpoint(parts), checkpoint(whole))
    assert_identical(parts.read(), whole.read())


@pytest.mark.parametrize("scheme", ["plm", "wenoz"])
@pytest.mark.parametrize("cells", [[32, 1, 1], [1, 1, 32], [32, 1, 24], [1, 32, 24]], ids=str)
def test_every_dimension_and_ghost_width_conserves(run, cells, scheme):
    blast = ["problem={name='blast',field=[0.5,0.7,0.3]}", f"mesh.cells={cells}"]
    result = run(*blast, f"mhd.reconstruction={scheme}", RESTLESS, EVERY_STEP, "time.max_steps=40")
    assert len(set(result.history()["cells"])) > 1
    assert_conserved(result)


def test_a_boundary_module_and_a_criterion_of_ones_own(run):
    inflow = [*PLANE_BLAST, "mesh.boundary=[[blend,outflow],blend,periodic]", "time.max_steps=6"]
    app = {"app": "test-modules"}
    assert_identical(run(*inflow, **app).read(), run(*inflow[:2], *inflow[3:], **app).read())
    own = ["refinement={levels=1,margin=0}", "criterion.wall={module='left_of',x=0.2}"]
    leaves = Leaves(run(*inflow, *own, **app, ranks=2))
    assert np.array_equal(leaves.level == 1, leaves.upper[:, 0] < 0.26)


def test_shared_faces_stay_bitwise_equal(run):
    vortex = ["problem.name=orszag_tang_2d", "mesh={cells=[32,32,1],block=[8,8,1]}", "time.end=0.4"]
    stored = checkpoint(run(*vortex, region([0.3, 0.3, 0], [0.7, 0.7, 1], 1)))
    places = {tuple(row[:3]): n for n, row in enumerate(stored["blocks"][0].astype(int))}
    pairs = [(n, places.get((level, x + 1, y))) for (level, x, y), n in places.items()]
    faces = stored["face_field_x"]
    differences = [faces[a, :, -1] - faces[b, :, 0] for a, b in pairs if b is not None]
    assert len(differences) > 10
    assert not np.any(differences)


def test_a_uniform_scalar_stays_uniform_and_a_jump_stays_in_range(run, tmp_path):
    blast = run(*PLANE_BLAST, "problem.inner_density=5", RESTLESS, "mhd.scalars=1", "time.end=0.03")
    marked = Leaves(blast)["scalar_0"]
    assert marked.min() > -1e-12
    assert marked.max() < 1 + 1e-12
    start = tmp_path / "start.h5"
    write_initial_file(start, (16, 16, 1), face_field_z=0.3)
    with h5py.File(start, "a") as file:
        file["scalar_0"] = np.full((1, 16, 16), 0.3)
    from_file = [f"problem={{name='from_file',path='{start}'}}", "mesh.cells=[16,16,1]"]
    result = run(*from_file, region([0, 0, 0], [0.2, 0.2, 1], 2), "mhd.scalars=1", "time.end=0.02")
    assert Leaves(result).level.max() == 2
    assert np.abs(Leaves(result)["scalar_0"] - 0.3).max() < 1e-14
    with h5py.File(start) as file:
        assert result.read(0)["density"] == pytest.approx(file["density"][()], rel=1e-14)
    assert_conserved(result)


def test_a_refined_corner_of_a_closed_box_conserves(run):
    box = ["problem={name='blast',centre=[-0.4,-0.4,0],field=[0,0,1]}", "mesh.boundary=reflecting"]
    mesh = ["mesh={cells=[32,32,1],lower=[-0.5,-0.5,0],upper=[0.5,0.5,1]}"]
    assert_conserved(run(*box, *mesh, RESTLESS, "time.end=0.05"), ["mass", "total_energy"])


def test_cold_fast_magnetised_gas_stays_positive(run):
    loop = ["problem={amplitude=3,velocity=[200,100,0]}", "time.max_steps=60", EVERY_STEP]
    result = run(*MOVING_LOOP, *loop, RESTLESS, "mhd.reconstruction=plm")
    assert Leaves(result)["pressure"].min() > 0
    assert len(set(result.history()["cells"])) > 1
    blast = run(*PLANE_BLAST, "problem.beta=1e-3", RESTLESS, "time.max_steps=100", EVERY_STEP)
    history = blast.history()
    kept = history["total_energy"] - history["floor_energy"]
    assert np.ptp(kept) < 1e-13 * kept[0]
    assert Leaves(blast)["pressure"].min() > 0


def test_a_symmetric_blast_keeps_a_symmetric_mesh(run):
    blast = ["problem.name=blast", "mhd.magnetic=false", "mesh={cells=[48,48,1],block=[8,8,1]}"]
    result = run(*blast, RESTLESS, EVERY_STEP, "time.end=0.04", "output.level=2")
    assert np.diff(result.history()["cells"]).min() < 0
    density = result.read()["density"][0]
    for image in (density[::-1], density[:, ::-1], density.T):
        assert np.abs(image - density).max() < 1e-11


def test_levels_alone_follow_a_weak_field_and_leave_the_rest(run):
    result = run(*MOVING_LOOP, "refinement.levels=2", "time.end=0.25")
    for leaves in (Leaves(result, 0), Leaves(result)):
        field = np.hypot(leaves["mag_field_x"], leaves["mag_field_y"])
        jumps = np.abs(np.diff(field, axis=3)).max(axis=(1, 2, 3)) > 0.2 * field.max()
        assert jumps.any()
        assert set(leaves.level[jumps]) == {2}
        assert leaves.level.min() == 0
    assert Leaves(result, 0).places() - Leaves(result).places()


def test_the_start_comes_from_the_problem(run):
    adapted = run(*PLANE_BLAST, "refinement.levels=2", "output.level=2", "time.max_steps=0")
    uniform = run("problem.name=blast", "mesh.cells=[160,192,1]", "time.max_steps=0")
    assert adapted.history()["cells"][0] < 160 * 192 / 2
    for name in FIELDS:
        assert adapted.read()[name] == pytest.approx(uniform.read()[name], abs=1e-13)


def test_a_field_that_is_set_on_faces_has_no_divergence_between_levels(run):
    result = run(*VORTEX, *PLM, CORNER, "time.max_steps=2", "output.blocks=false")
    assert result.history()["cells"][0] > 2 * 24 * 20 * 16
    assert result.history()["max_div_b"].max() < 1e-12


def test_a_jump_near_a_face_of_the_root_has_no_divergence_in_a_deep_tree(run):
    tube = [
        "problem={name='shock_tube',axis='x',interface=0.5014}",
        "mesh.cells=[32,32,1]",
        "mesh.block=[8,8,1]",
    ]
    result = run(*tube, region([0.5, 0.5, 0], [0.502, 0.502, 1], 5), "time.max_steps=0")
    assert Leaves(result).level.max() == 5
    assert result.history()["max_div_b"][0] < 1e-12


def test_a_rank_without_blocks_takes_part_in_a_run_and_in_its_failure(run):
    one = ["problem.name=blast", "mesh={cells=[16,16,1],block=[16,16,1]}", "gravity.self=periodic"]
    assert run(*one, "time.max_steps=2", ranks=2).read()["density"].std() > 0
    assert "the waves are fastest" in run(*one, "time.min_dt=1", ranks=2, status=1).log


def test_a_run_from_a_refined_snapshot_is_plain_unless_it_asks(run):
    first = run(*PLANE_BLAST, "mhd.magnetic=false", "refinement.levels=1", "time.max_steps=1")
    start = [f"problem={{name='from_file',path='{first.files()[-1]}'}}", "time.end=1e-3"]
    assert "cells" not in run(*start).history().dtype.names
    assert "root level alone" in launch(
        *start, "refinement.levels=1", "mesh.boundary=fixed", "--check", status=2
    )


def test_slices_compression_and_coarsening_hold_the_same_data(run):
    series = [
        "output.series.cut={slice.y=0.13,level=2}",
        "output.series.small={coarsen=2,compress=true}",
        "output.series.packed={compress=true,level=2}",
    ]
    result = run(
        *VORTEX, *PLM, CORNER, *series, "output.fields=[density]", "time.max_steps=1", ranks=2
    )
    root, finest = result.read()["density"], result.read(series="packed")["density"]
    assert finest.shape == (64, 80, 96)
    assert finest.reshape(16, 4, 20, 4, 24, 4).mean(axis=(1, 3, 5)) == pytest.approx(
        root, rel=1e-14
    )
    small = result.read(series="small")["density"]
    assert root.reshape(8, 2, 10, 2, 12, 2).mean(axis=(1, 3, 5)) == pytest.approx(small, rel=1e-14)
    assert np.array_equal(result.read(series="cut")["density"], finest[:, 10:11])
    leaves, cut = Leaves(result), Leaves(result, series="cut")
    assert np.array_equal(Leaves(result, series="packed")["density"], leaves["density"])
    assert leaves.mean(leaves["density"]) == pytest.approx(result.history()["mass"][-1], rel=1e-14)
    where = [(cut.centres(axis) * finest.shape[2 - axis]).astype(int) for axis in (2, 0)]
    assert np.array_equal(cut["density"], finest[where[0], 10, where[1]])
    assert (result.path / "cut.00001.png").exists()


def test_too_many_blocks_end_with_a_checkpoint_and_the_remedy(run):
    blast = [*PLANE_BLAST, "refinement.levels=2", "time.end=0.05"]
    first = int(run(*blast, "time.max_steps=0").history()["cells"][0]) // 120
    result = run(*blast, f"refinement.max_blocks={first + 3}", status=1, ranks=2)
    assert "lower refinement.levels" in result.log
    assert "--restart auto" in result.log
    result.go("--restart", "auto", "refinement.max_blocks=1000")
    assert result.times()[-1] == 0.05
    assert drift(result, "mass") < 1e-13
    assert "at the start" in run(*blast, "refinement.max_blocks=20", status=2).log


def test_a_restart_may_change_the_levels_but_not_the_blocks(run):
    result = run(*PLANE_BLAST, "refinement.levels=2", "time.max_steps=5")
    assert "mesh.block" in launch(
        "--restart", result.files("checkpoint")[-1], "mesh.block=[8,8,1]", status=2
    )
    result.go("--restart", "auto", "refinement.levels=1", "time.max_steps=30")
    assert Leaves(result).level.max() == 1
    assert drift(result, "total_energy") < 1e-13
    Path("plain.toml").write_text("problem.name = 'blast'\nmesh.cells = [40, 48, 1]")
    assert "has many blocks" in result.go("plain.toml", "--restart", "auto", status=2).log
    result.go("--restart", "auto", "criterion.gradient.refine_above=1e-9", "time.max_steps=45")
    assert "criterion.gradient" in attribute(result.files()[-1], "input")


def test_a_plain_run_gains_blocks_and_levels_at_a_restart(run):
    blast = ["problem.name=blast", "mesh.cells=[32,32,1]"]
    cut = run(*blast, "time.max_steps=4").go(
        "--restart", "auto", "mesh.block=[8,16,1]", "time.max_steps=8", ranks=2
    )
    assert_identical(cut.read(), run(*blast, "time.max_steps=8").read())
    refined = run(*blast, "gravity.self=periodic", "time.max_steps=4")
    refined.go("--restart", "auto", "refinement.levels=2", "time.max_steps=12")
    assert Leaves(refined).level.max() == 2
    assert drift(refined, "mass") < 1e-13


def test_splitting_keeps_the_pressure_of_gas_in_a_strong_smooth_field(run):
    corners = np.cos(2 * np.pi * np.arange(33) / 32)
    potential = 0.1 * np.outer(corners, corners) * 32
    field = {
        "face_field_x": np.diff(potential, axis=0),
        "face_field_y": -np.diff(potential, axis=1),
    }
    still = {f"velocity_{axis}": 0 for axis in "xyz"}
    write_initial_file(
        "start.h5", (32, 32, 1), density=1, pressure=1e-3, face_field_z=0.5, **field, **still
    )
    start = [
        "problem={name='from_file',path='start.h5'}",
        "mesh.cells=[32,32,1]",
        "time={end=1,max_dt=1e-9}",
    ]
    fine = region([0, 0, 0], [0.5, 1, 1], 2)
    at_once = run(*start, fine, "time.max_steps=0")
    assert Leaves(at_once)["pressure"] == pytest.approx(1e-3, rel=1e-9)
    later = run(*start, "time.max_steps=1").go("--restart", "auto", fine, "time.max_steps=3")
    assert Leaves(later)["pressure"].min() > 0.75**2 * 1e-3
    assert drift(later, "total_energy", floors=True) < 1e-13


def test_check_counts_blocks_and_memory():
    static = [region([0.25] * 3, [0.75] * 3, 1, "a"), region([0.375] * 3, [0.625] * 3, 2, "b")]
    report = launch(
        "--check", "problem.name=orszag_tang_3d", "mesh.cells=[128,128,128]", *PLM, *static
    )
    assert "176 block(s): 56 at level 0, 56 at level 1, 64 at level 2" in report
    assert 300 < int(report.split("rank(s): ")[1].split()[0]) / 176 / 32**3 < 450


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["mesh.block=[7,8,1]"], "try 8"),
        (["mesh.block=[4,4,1]"], "at least 6"),
        (["mesh.block=[8,8,8]"], "one cell along z"),
        (["mesh.cells=[31,32,1]", "refinement.levels=1"], "even number"),
        (["refinement.levels=40"], "refinement.levels"),
        ([region([0, 0, 0], [-1, 1, 1], 1)], "exceed lower along x"),
        ([region([0, 5, 0], [1, 6, 1], 1)], "outside the mesh"),
        ([region([0, 0, 0], [1, 1, 1], 2), "refinement.levels=1"], "raise that"),
        ([region([-9, -9, 0], [9, 9, 1], 15), "refinement.max_blocks=5000"], "smaller regions"),
        (["refinement.levels=1", "output.level=2"], "output.level"),
        (["refinement.levels=1", "criterion.gradient.fields=[densty]"], "density"),
        (["refinement.levels=1", "criterion.gradient.coarsen_below=1"], "below refine_above"),
        (["criterion.gradient.refine_above=1"], "refinement.levels"),
        (
            [
                "refinement.levels=1",
                "mesh.boundary=[shearing,periodic,periodic]",
                "frame={rotation=1,shear=1.5}",
            ],
            "shearing",
        ),
        (["refinement.levels=1", "mesh.geometry=cylindrical"], "one cell along the azimuth"),
    ],
)
def test_bad_blocks_and_regions_are_refused(run, settings, words):
    result = run("problem.name=blast", "mesh.cells=[32,32,1]", *settings, status=2)
    assert words in result.log
    assert not result.files()
