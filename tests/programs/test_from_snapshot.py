"""An MHD run that starts from the snapshot of an earlier one."""

import pytest
from support import FIELDS, ROOT, launch

DISC = [ROOT / "apps/mhd/inputs/disc.toml", "mesh.cells=[16,12,1]", "output.interval=0.1"]


def from_file(path):
    return ["problem.name=from_file", f"problem.path={path}", "time.end=0.1"]


def test_it_goes_on_with_the_same_mesh_and_physics(run):
    physics = [
        "diffusion.viscosity.coefficient=1e-3",
        "mesh.boundary=[reflecting,periodic,periodic]",
    ]
    whole = run(*DISC, *physics, "time.end=0.2")
    second = run(*from_file(whole.files()[1]))
    for name in [*FIELDS[:5], "x", "y"]:
        assert second.read()[name] == pytest.approx(whole.read()[name], abs=1e-10), name


@pytest.mark.parametrize("faces", [None, [0.5, 0.6, 0.7, 0.8, 1, 1.2, 1.5, 1.7, 2]])
def test_a_coarsened_snapshot_brings_its_own_cells(run, faces):
    listed = [f"mesh.faces.x={faces}", "mesh.cells=[8,12,1]"] if faces else DISC
    first = run(
        "problem.name=disc", "mhd.magnetic=false", *listed, "output.coarsen=2", "time.end=0"
    )
    second = run(*from_file(first.files()[0]))
    for name in ["density", "x_faces", "y_faces"]:
        assert second.read(0)[name] == pytest.approx(first.read()[name], rel=1e-12), name


def test_contradictions_are_refused_but_not_repetitions(run):
    start = [*from_file(run(*DISC, "time.end=0").files()[0]), "--check"]
    launch(*start, "mesh={geometry='Cylindrical',stretch.x=4}", "eos.isothermal.sound_speed=0.1")
    for setting in [
        "mesh.geometry=cartesian",
        "mesh.upper=[3,6.2832,1]",
        "mhd.eos=ideal",
        "eos.isothermal.sound_speed=0.2",
        "frame.rotation=1",
    ]:
        message = launch(*start, setting, status=2)
        assert f"{setting.split('=')[0]} = " in message
        assert "the run that wrote" in message
