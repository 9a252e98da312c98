"""The work that a step leaves out or joins together changes no result."""

import re

import numpy as np
import pytest
from disc_support import COLD, assert_same_on_ranks_and_restart, disc
from support import assert_identical, launch

RIPPLES = [
    "problem={name='formula',density='1 + 0.3*sin(2*pi*x)*cos(2*pi*y)'}",
    "problem.velocity=['0.3*sin(2*pi*y)','0.2*cos(2*pi*x)','0.1*sin(2*pi*(x + y))']",
    "time={end=10,max_steps=8}",
]
FIELD = "problem.field=['0.3*cos(2*pi*y)','0.2*sin(2*pi*x)',0.1]"
GAS = ["density", "pressure", "velocity_x", "velocity_y", "velocity_z"]
RING = [
    "mesh={geometry='cylindrical',lower=[0.6,0,0],upper=[1.6,'2*pi',50],stretch.x=2.0}",
    "mesh.boundary=[[reflecting,fixed],periodic,periodic]",
    "problem={name='formula',density='1 + 0.3*sin(2*y)*x'}",
    "problem.velocity=['0.02*cos(y)','x^-0.5','0.03*sin(y)/x']",
    "potential.rod={module='formula',formula='-1/x + 0.01*cos(y)'}",
    "gravity.well_balanced=false",
    "mhd.orbital_advection=true",
    "time={end=10,max_steps=8}",
]
PLANES = {
    "box": [
        *RIPPLES,
        "mesh={lower=[0,0,0],upper=[1,1,50],boundary=['reflecting',['diode','mirror'],'periodic']}",
        "potential.slope={module='formula',formula='0.3*y + 0.1*x^2'}",
        "gravity.well_balanced=false",
        "diffusion.conduction.coefficient=1e-3",
    ],
    "hot ring": [*RING, "problem.pressure=0.01"],
    "isothermal ring": [*RING, "mhd.eos=isothermal", "eos.isothermal.sound_speed=0.1"],
    "streams that part": [
        "problem={name='formula',pressure=1e-4,density='1 + 0.5*sin(2*pi*y)'}",
        "problem.velocity=['9*sin(2*pi*x)','9*cos(2*pi*y)',0]",
        "mesh={lower=[0,0,0],upper=[1,1,1e7]}",  # so thick that z has no share in the step's limit
        "potential.waves={module='formula',formula='sin(2*pi*x)'}",
        "gravity.well_balanced=false",
        "time={end=10,max_steps=12}",
    ],
}


@pytest.mark.parametrize("case", PLANES)
def test_the_sweep_of_a_plane_adds_the_terms_that_their_own_kernels_do(run, case):
    """A mesh of two thick layers takes the sweep of three dimensions, and the same steps."""
    viscous = [*PLANES[case], "mhd.magnetic=false", "time.max_dt=1e-3"]
    viscous += ["diffusion.viscosity={law='formula',coefficient='3e-3*(1 + x)'}"]
    plane, layers = (run(*viscous, f"mesh.cells=[40,30,{n}]") for n in (1, 2))
    for name in GAS:
        assert plane.read()[name][0] == pytest.approx(layers.read()[name][0], rel=1e-9, abs=1e-11)
    assert (plane.history()["first_order_cells"][-1] > 0) == (case == "streams that part")


@pytest.mark.parametrize("kind", ["viscosity", "ohmic", "conduction"])
def test_a_steady_coefficient_acts_as_one_that_is_asked_in_every_stage(run, kind):
    def state(coefficient):
        law = f"diffusion.{kind}={{law='formula',coefficient='{coefficient}'}}"
        return run(*RIPPLES, FIELD, "mesh.cells=[12,10,4]", "time.max_dt=2e-3", law).read()

    steady = state("0.01*(1 + x)")
    assert_identical(steady, state("where(density > 0, 0.01*(1 + x), 0)"))
    assert np.abs(state("0.01*(1 + x)*(t < 0.005)")["pressure"] - steady["pressure"]).max() > 1e-6


def test_a_disc_is_balanced_along_its_radius_only_once_it_leaves_its_orbits(run):
    def difference(*more):
        settings = [*disc((24, 8, 1), *more), "time={end=100,max_steps=60}"]
        balanced = assert_same_on_ranks_and_restart(run, settings, steps=60).read()
        plain = run(*settings, "gravity.well_balanced=false").read()
        return np.abs(balanced["density"] / plain["density"] - 1).max()

    hot = "eos.locally_isothermal.aspect_ratio=0.3"
    assert difference(hot) == 0
    brake = "source.brake={module='formula',force=[0,'-3*density*velocity_y',0]}"
    assert difference(hot, brake) > 1e-6


@pytest.mark.parametrize("more", [[FIELD, "mhd.eos=isothermal"], COLD], ids=["field", "no field"])
def test_an_isothermal_gas_still_reports_its_energy(run, more):
    fields = "output.fields=[density,velocity_x,velocity_y,velocity_z,total_energy]"
    result = run(*RIPPLES, *more, "mesh.cells=[12,10,1]", "eos.isothermal.sound_speed=2", fields)
    data, last = result.read(), result.history()[-1]
    assert np.array_equal(result.read(series="checkpoint")["total_energy"], data["total_energy"])
    gas = data["density"] * (4 + 0.5 * sum(data[f"velocity_{axis}"] ** 2 for axis in "xyz"))
    assert np.mean(data["total_energy"] - gas) == pytest.approx(last["magnetic_energy"], abs=1e-14)
    assert last["total_energy"] == pytest.approx(data["total_energy"].mean(), rel=1e-14)


@pytest.mark.parametrize("magnetic", ["true", "false"])
def test_an_isothermal_gas_stores_no_energy(magnetic):
    def bytes_of(gas):
        settings = [*RIPPLES, "mesh.cells=[60,60,60]", f"mhd={{magnetic={magnetic},eos='{gas}'}}"]
        return int(re.findall(r"(\d+) bytes", launch("--check", *settings))[0])

    assert bytes_of("ideal") - bytes_of("isothermal") > 3 * 8 * 60**3


def test_a_restart_may_take_the_energy_away_in_a_strong_field_and_give_it_back(run):
    strong = "problem.field=['30*cos(2*pi*y)','20*sin(2*pi*x)',10]"
    result = run(*RIPPLES, strong, "mesh.cells=[16,12,1]", "time.max_steps=2")
    cold = ["mhd.eos=isothermal", "eos.isothermal.sound_speed=0.5"]
    for steps, gas in ((6, cold), (7, ["mhd.eos=ideal"])):
        result.go("--restart", "auto", *gas, f"time={{max_steps={steps},max_dt=1e-8}}")
    history, data = result.history(), result.read()
    assert history["mass"] == pytest.approx(history["mass"][0], rel=1e-14)
    assert data["pressure"] / data["density"] == pytest.approx(0.25 * 2 / 3, rel=1e-2)
