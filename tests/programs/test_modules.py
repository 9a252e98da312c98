"""Equations of state, sources, boundaries, potentials and diffusivities as device modules."""

import numpy as np
import pytest
from support import SMALL_VORTEX, largest_difference

APP = "test-modules"
UNIFORM = [
    "problem.name=blast",
    "problem.pressure=1",
    "problem.inner_pressure=1",
    "mesh.cells=[8,6,4]",
]


@pytest.mark.parametrize("reconstruction", ["plm", "wenoz"])
def test_general_path_equals_the_tuned_one(run, reconstruction):
    settings = [*SMALL_VORTEX, "time.end=0.1", f"mhd.reconstruction={reconstruction}"]
    general = run(*settings, "mhd.eos=opaque", app=APP).read()
    assert largest_difference(general, run(*settings).read()) < 1e-12


def test_stiffened_gas_moves_like_an_ideal_gas_at_higher_pressure(run):
    def tube(shift, *settings):
        return run(
            f"problem.left={{density=1,pressure={2 + shift},field=[0.5,1,0]}}",
            f"problem.right={{density=0.5,pressure={1 + shift},field=[0.5,0.3,0]}}",
            "problem.name=shock_tube",
            *settings,
            app=APP,
        ).read()

    stiffened = tube(0, "mhd.eos=opaque", "eos.opaque.stiffening=2")
    assert np.abs(stiffened["pressure"] + 2 - tube(2)["pressure"]).mean() < 1e-3
    assert np.abs(stiffened["pressure"] - tube(0)["pressure"]).mean() > 1e-2


def test_sources_add_up_and_see_the_stage_times(run):
    state = run(
        *UNIFORM,
        "time.end=0.6",
        "time.integrator=rk3",
        "mhd.sources=[heating,uniform_gravity]",
        "source.uniform_gravity.acceleration=[0,0,-2]",
        app=APP,
    ).read()
    assert state["velocity_z"] == pytest.approx(-1.2, abs=1e-13)
    assert state["pressure"] == pytest.approx(1 + 2 / 3 * 0.6**3 / 3, abs=1e-13)


@pytest.mark.parametrize("scalars", [0, 2])
def test_a_boundary_module_drives_the_exact_wave(run, scalars):
    side = "{density=1,pressure=1,velocity=[4,0,0],field=[0.5,0,0]}"
    state = run(
        "problem.name=shock_tube",
        f"problem.left={side}",
        f"problem.right={side}",
        "mesh.cells=[128,1,1]",
        "mesh.boundary=[[inflow,outflow],periodic,periodic]",
        f"mhd.scalars={scalars}",
        "time.end=0.6",
        app=APP,
    ).read()
    exact = 1 + 0.1 * np.sin(2 * np.pi * (state["x"] - 4 * 0.6))
    assert np.abs(state["density"].ravel() - exact).mean() < 5e-4
    for index in range(scalars):
        assert np.abs(state[f"scalar_{index}"].ravel() - index - exact).mean() < 5e-4


def test_gas_rests_in_a_potential_module(run):
    settings = ["gravity.potentials=[ripples,uniform]", "potential.ripples.depth=0.7"]
    state = run("problem.name=atmosphere", "time.end=0.5", *settings, app=APP).read()
    x, y = np.meshgrid(state["x"], state["y"])
    assert state["density"][0] == pytest.approx(np.exp(-y - 0.7 * np.sin(2 * np.pi * x) * y), 1e-12)


@pytest.mark.parametrize("integrator", ["explicit", "rkl2"])
def test_a_diffusivity_module_sees_the_stage_times(run, integrator):
    state = run(
        "problem={name='plane_wave',sine.velocity=[0,1e-6,0]}",
        "mesh={cells=[64,1,1],upper=[1,1,1]}",
        f"diffusion={{integrator='{integrator}',viscosity={{law='thickening',rate=0.5}}}}",
        "time.end=0.25",
        app=APP,
    ).read()
    exact = 1e-6 * np.sin(2 * np.pi * state["x"]) * np.exp(-((2 * np.pi * 0.25) ** 2) / 4)
    assert state["velocity_y"].ravel() == pytest.approx(exact, rel=1e-3, abs=0)


def test_a_fixed_boundary_holds_the_initial_state(run):
    side = "{{density={},pressure=1,velocity=[4,0,0],field=[0.5,0.2,0]}}"
    tube = [
        f"problem.left={side.format(2)}",
        f"problem.right={side.format(1)}",
        "problem.interface=0",
        "mesh.cells=[64,1,1]",
        "time.end=0.6",
    ]
    assert run(*tube, "mesh.boundary=fixed").read()["density"] == pytest.approx(2, abs=1e-6)
    assert run(*tube, "mesh.boundary=outflow").read()["density"] == pytest.approx(1, abs=1e-12)
