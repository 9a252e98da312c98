"""The physics that formulas give, against exact solutions."""

import numpy as np
import pytest
from formula_support import case, centres, change
from numpy.testing import assert_allclose
from support import assert_identical

TAU = 2 * np.pi
BLOCKS = ["refinement.region.a={lower=[0,0,0],upper=[0.4,0.4,1],level=1}", "mesh.block=[10,10,1]"]


@pytest.mark.parametrize("precision", [64, 32])
def test_mass_force_and_heating(run, precision):
    text = """
        problem.velocity = [1, 0, 0]
        problem.field = [0.5, 0, 1]
        problem.scalars = [0.25]
        source.feed = { module = "formula", mass = "density" }
        source.push = { module = "formula", force = [0, "2*density*t", "-density*scalar_0"] }
        source.warm = { module = "formula", heating = "-0.5*internal_energy*mag_field_z" }
    """
    data = run(case(text, end=1), f"mhd.precision={precision}").read()
    exact = {
        "density": np.e,
        "velocity_x": 1,
        "velocity_y": 1,
        "velocity_z": -0.25,
        "scalar_0": 0.25,
    }
    for name, value in (exact | {"temperature": np.exp(-0.5)}).items():
        assert_allclose(data[name], value, rtol=5e-5, err_msg=name)


@pytest.mark.parametrize(
    ("source", "field", "rest"),
    [
        ('force = [0, "-2000*density*(velocity_y - 1e-3)", 0]', "velocity_y", 1e-3),
        ('heating = "-2000*density*(temperature - 1.001)"', "temperature", 1.001),
        ('scalars = ["2000*(0.5 - scalar_0)"]', "scalar_0", 0.5),
    ],
)
def test_the_step_follows_a_stiff_source(run, source, field, rest):
    text = f'mhd.scalars = 1\nsource.a = {{ module = "formula", {source} }}'
    assert_allclose(run(case(text, end=0.03)).read()[field], rest, rtol=1e-10)


def test_a_jump_in_a_source_does_not_stall_the_step(run):
    text = 'source.a = { module = "formula", heating = "where(temperature > 1, -1, 0)" }'
    assert run(case(text, end=0.1)).history()["step"][-1] < 20


def test_scalars_react(run):
    text = """
        problem.scalars = [1, 0]
        problem.density = 3
        source.decay = { module = "formula", scalars = ["-scalar_0^2", "scalar_0^2"] }
    """
    data = run(case(text, end=1)).read()
    assert_allclose([data["scalar_0"], data["scalar_1"]], 0.5, rtol=5e-5)


def test_an_electric_field_makes_a_dynamo(run):
    """A field equal to its curl over k exerts no force, and grows at the rate alpha k."""
    text = """
        problem.vector_potential = ["sin(2*pi*y)/(2*pi)", 0, "cos(2*pi*y)/(2*pi)"]
        source.alpha.module = "formula"
        source.alpha.electric_field = ["0.1*mag_field_x", "0.1*mag_field_y", "0.1*mag_field_z"]
    """
    for mesh in ([], BLOCKS):
        result = run(case(text, (20, 40, 1), 0.5), *mesh)
        history = result.history()
        growth = np.log(history["magnetic_energy"][-1] / history["magnetic_energy"][0])
        assert abs(growth / (0.1 * TAU) - 1) < 0.01
        assert history["max_div_b"].max() < 1e-12
        assert abs(result.read()["pressure"].mean() - 1) < 2e-3


def test_a_potential_that_changes(run):
    text = """
        potential.shaker = { module = "formula", formula = "-x*cos(3*t)" }
        mesh.boundary = "outflow"
    """
    result = run(case(text, end=1))
    assert_allclose(result.read()["velocity_x"], np.sin(3) / 3, atol=3e-5)
    assert_allclose(result.history()["potential_energy"][-1], -np.cos(3) / 2)


def test_an_atmosphere_rests_in_a_formula(run):
    text = """
        mesh.geometry = "spherical"
        mesh.lower = [1, 1, 3]
        mesh.upper = [2, 2, 4]
        mesh.boundary = "reflecting"
        potential.star = { module = "formula", formula = "-2/r + 0.3*phi + 0.2*theta^2" }
        problem.density = "exp(-potential)"
        problem.pressure = "exp(-potential)"
    """
    result = run(case(text, (8, 8, 8), 0.5))
    r, theta, phi = centres(result.read())
    assert_allclose(
        result.read()["density"], np.exp(2 / r - 0.3 * phi - 0.2 * theta**2), rtol=1e-12
    )
    assert result.history()["kinetic_energy"].max() < 1e-26


@pytest.mark.parametrize("integrator", ["explicit", "rkl2"])
def test_a_viscosity_that_changes(run, integrator):
    text = f"""
        problem.velocity = [0, "1e-4*sin(2*pi*x)", 0]
        diffusion.viscosity.coefficient = "0.04*t*density"
        diffusion.integrator = "{integrator}"
        mhd.magnetic = false
    """
    result = run(case(text, (64, 1, 1), 1))
    decay = result.read()["velocity_y"].max() / result.read(0)["velocity_y"].max()
    assert abs(np.log(decay) / (-0.02 * TAU**2) - 1) < 2e-3


def test_a_module_serves_twice(run):
    text = """
        potential.a = { module = "uniform", acceleration = [1, 0, 0] }
        potential.b = { module = "uniform", acceleration = [2, 0, 0] }
        gravity.well_balanced = false
        mesh.boundary = "outflow"
    """
    assert_allclose(run(case(text, end=0.1)).read()["velocity_x"], 0.3, rtol=1e-12)


def test_a_wall_launches_a_wave(run):
    text = """
        problem.field = [1, 0, 0]
        mesh.boundary = [["shaker", "outflow"], "periodic", "periodic"]
        constants.wave = "1e-4*sin(2*pi*max(t - x, 0))^2"
        boundary.shaker = { module = "formula", velocity = [0, "wave", 0], field = [1, "-wave", 0] }
    """
    errors = []
    for cells in (64, 128):
        data = run(case(text, (cells, 1, 1), 0.8)).read()
        exact = 1e-4 * np.sin(TAU * np.maximum(0.8 - data["x"], 0)) ** 2
        errors.append(np.abs(data["velocity_y"] - exact).mean())
    assert errors[1] < min(5e-7, errors[0] / 3)


NOZZLE = """
    mesh.boundary = ["periodic", ["nozzle", "reflecting"], "periodic"]
    problem.field = [0.2, 0.5, 0.1]
    problem.scalars = [0]
    [boundary.nozzle]
    module = "formula"
    where = "abs(x - 0.3) < 0.1"
    elsewhere = "reflecting"
    density = 2
    pressure = 1
    velocity = [0, 8, 0]
    scalars = [1]
"""


@pytest.mark.parametrize("mesh", [[], BLOCKS])
def test_a_nozzle_in_a_wall_lets_in_just_its_own_gas(run, mesh):
    result = run(case(NOZZLE, (40, 40, 1), 0.09), *mesh, "output.history_interval=0.03")
    history = result.history()
    rate = np.diff(history["mass"]) / np.diff(history["time"])
    assert_allclose(rate[1:], 2 * 8 * 0.2, rtol=1e-12)
    assert np.abs(result.read()["mag_field_y"]).max() < 3
    assert_allclose(history["scalar_0_mass"], history["mass"] - 1, atol=1e-13)
    assert history["max_div_b"].max() < 1e-11


@pytest.mark.parametrize("kind", ["outflow", "reflecting", "diode", "mirror"])
def test_beside_the_covered_part_lies_the_built_in_boundary(run, kind):
    text = """
        problem.velocity = ["sin(2*pi*x)", "0.5*cos(2*pi*x)", "y"]
        problem.field = [0.2, 0.5, "x"]
        mesh.stretch.y = 2
        potential.uniform.acceleration = [0, -1, 0]
    """
    path = case(text, (12, 12, 1), 0.1)
    plain = run(path, f"mesh.boundary=[periodic,{kind},periodic]").read()
    nowhere = f"boundary.a={{module='formula',where='x > 2',elsewhere='{kind}',density=5}}"
    covered = run(path, "mesh.boundary=[periodic,a,periodic]", nowhere).read()
    for name, values in plain.items():
        assert_allclose(covered[name], values, atol=1e-13, err_msg=name)


def test_a_voltage_keeps_the_flux_through_the_wall(run):
    text = NOZZLE.replace("abs(x - 0.3) < 0.1", "hypot(x - 0.5, z - 0.5) < 0.3")
    voltage = "boundary.nozzle.voltage=2*max(0.09 - (x - 0.5)^2 - (z - 0.5)^2, 0)"
    settings = [case(text, (20, 10, 20), 1), "time.max_steps=6"]
    held = run(*settings, voltage, ranks=2)
    assert_allclose(held.read(series="checkpoint")["face_field_y"][:, 0], 0.5, atol=1e-13)
    assert held.history()["max_div_b"].max() < 1e-11
    free = run(*settings, "boundary.nozzle.field=[0.2,0.5,0.1]").read(series="checkpoint")
    assert np.ptp(free["face_field_y"][:, 0]) > 0.01
    assert_identical(run(*settings, voltage, "mesh.block=[10,10,10]").read(), held.read())


def test_an_electric_field_in_the_wall_brings_in_flux(run):
    text = """
        mesh.boundary = [["coil", "reflecting"], "periodic", "periodic"]
        problem.field = [0, 0, 1]
        constants.speed = "0.01*t"
        [boundary.coil]
        module = "formula"
        velocity = ["2*speed - mirror_velocity_x", 0, 0]
        electric_field = [0, "2*speed", 0]
    """
    data = run(case(text, (64, 1, 1), 0.5)).read()
    assert_allclose(data["mag_field_z"].mean(), 1 + 0.01 * 0.5**2, rtol=1e-13)
    entropy = data["pressure"] / data["density"] ** (5 / 3)
    assert np.abs(entropy - 1).max() < 0.01**2  # of second order in the field that came in


def test_a_sink_books_what_it_takes(run):
    text = """
        problem.density = "1 + 0.5*sin(2*pi*y)"
        problem.field = [0.3, 0.1, 0]
        time.integrator = "rk3"
        [reset.sink]
        module = "formula"
        where = "hypot(x - 0.5, y - 0.5) < 0.2"
        density = 0.1
        velocity = [0, 0, 0]
    """
    result = run(case(text, (20, 20, 1), 0.2), ranks=2)
    data, history = result.read(), result.history()
    x, y, _ = centres(data)
    assert np.all(data["density"][np.hypot(x - 0.5, y - 0.5) < 0.2] == 0.1)
    assert history["reset_mass"][-1] < -0.05
    assert_allclose(change(history, "mass"), history["reset_mass"][-1], atol=1e-14)
    assert_allclose(change(history, "total_energy"), history["reset_energy"][-1], atol=1e-14)


def test_a_damping_zone_acts_at_its_rate(run):
    text = """
        problem.velocity = [0, 1, 0]
        problem.scalars = [1]
        mhd.magnetic = false
        [reset.zone]
        module = "formula"
        rate = "where(x < 0.5, 2, 1e9)"
        velocity = [0, 0, 0]
        scalars = [0]
    """
    data = run(case(text, end=0.5)).read()
    for name in ("velocity_y", "scalar_0"):
        assert_allclose(data[name][0, 0, 1:15], np.exp(-1), rtol=0.01)
        assert np.abs(data[name][0, 0, 16:]).max() < 1e-12


THERMOSTAT = """
    problem.density = "1 + 0.5*sin(2*pi*x)*cos(2*pi*y)"
    problem.velocity = ["0.1*noise()", "0.1*noise()", 0]
    constants.cooling = "density^2*sqrt(temperature)"
    sum.losses = { formula = "cooling", reduce = "mean" }
    sum.peak = { formula = "density", reduce = "greatest" }
    sum.trough = { formula = "density", reduce = "least" }
    source.balance = { module = "formula", heating = "losses - cooling" }
"""


def test_a_sum_feeds_a_source(run):
    result = run(case(THERMOSTAT, (20, 20, 1), 0.3))
    data, history = result.read(), result.history()
    assert abs(change(history, "total_energy")) < 1e-13
    assert np.ptp(data["pressure"]) > 0.02
    assert history["sum_peak"][-1] == data["density"].max()
    assert history["sum_trough"][-1] == data["density"].min()
    assert_allclose(
        history["sum_losses"][-1], np.mean(data["density"] ** 2 * np.sqrt(data["temperature"]))
    )


@pytest.mark.parametrize("mesh", [[], BLOCKS, ["mhd.precision=32"]])
def test_all_together_give_the_same_bits_on_any_ranks_and_across_a_restart(run, mesh):
    text = (
        THERMOSTAT
        + """
        source.coil = { module = "formula", electric_field = [0, 0, "0.01*peak*sin(2*pi*x)"] }
        source.decay = { module = "formula", scalars = ["-scalar_0"] }
        potential.tide = { module = "formula", formula = "0.1*sin(2*pi*(x - t))" }
        diffusion.ohmic.coefficient = "1e-3*(1 + x*trough)"
        reset.zone = { module = "formula", rate = "max(10*(y - 0.8), 0)", velocity = [0, 0, 0] }
    """
    )
    path = case(text + NOZZLE + 'voltage = "0.1*t*sin(2*pi*x)"', (20, 20, 1), 0.03)
    whole = run(path, *mesh).read()
    resumed = run(path, *mesh, "time.max_steps=7", ranks=3).go("--restart", "auto", ranks=2)
    assert_identical(resumed.read(), whole)


def test_the_same_reach_from_modules_of_ones_own(run):
    text = """
        problem.velocity = [1e-3, 0, 0]
        problem.scalars = [1, 0]
        source.first = { module = "steering", decay = 0.5 }
        source.second = { module = "steering", decay = 1.5 }
        sum.drift.reduce = "mean"
    """
    data = run(case(text, (64, 1, 1), 0.5), app="test-modules").read()
    assert_allclose(data["velocity_x"], 1e-3 * np.exp(-1), rtol=5e-5)
    assert_allclose(data["scalar_1"], 1 - np.exp(-1), rtol=5e-5)
    assert_allclose(data["mag_field_y"][0, 0], 1e-6 * TAU * np.cos(TAU * data["x"]), atol=2e-8)
    pulled = run(
        case('gravity.potentials = "ramp"\nmesh.boundary = "outflow"', end=1), app="test-modules"
    )
    assert_allclose(pulled.read()["velocity_x"], 0.5, rtol=1e-12)
    drained = run(case('mhd.resets = "sink"', end=0.1), app="test-modules")
    assert np.all(drained.read()["density"][0, 0, :8] == 0.5)
    assert_allclose(
        change(drained.history(), "mass"), drained.history()["reset_mass"][-1], atol=1e-14
    )


def test_the_manuals_rigid_wall_at_a_temperature(run):
    text = """
        mesh.boundary = [["hot", "reflecting"], "periodic", "periodic"]
        diffusion.conduction.coefficient = 0.2
        problem.pressure = 1.5
        [boundary.hot]
        module = "formula"
        pressure = "mirror_pressure"
        density = "mirror_pressure/(4 - mirror_temperature)"
        velocity = ["-mirror_velocity_x", "-mirror_velocity_y", "-mirror_velocity_z"]
    """
    data = run(case(text, (16, 1, 1), 30)).read()
    assert_allclose(data["pressure"] / data["density"], 2, rtol=1e-3)
    assert_allclose(data["density"].mean(), 1, rtol=1e-4)


@pytest.mark.parametrize(
    ("settings", "name", "value"),
    [
        (["source.a.mass=200*(1.1 - pressure)"], "density", 1.1),
        (["source.a.mass=1000*(1.1 - pressure)", "mhd.eos=isothermal"], "density", 1.1),
        (
            [
                "constants.drag=100*(velocity_y - velocity_x)",
                "source.a.force=[drag,-drag,0]",
                "problem.velocity=[0.01,0,0]",
            ],
            "velocity_y",
            0.005,
        ),
        (
            ["sum.p={formula='pressure',reduce='mean'}", "source.a.heating=300*(1.01 - p)"],
            "pressure",
            1.01,
        ),
    ],
)
def test_the_step_sees_indirect_stiffness(run, settings, name, value):
    data = run(case('source.a.module = "formula"', (16, 1, 1), 0.5), *settings).read()
    assert_allclose(data[name], value, rtol=1e-6)


def test_the_step_sees_a_source_that_the_flow_switches_on(run):
    text = """
        problem.velocity = ["0.5*sin(2*pi*x)", 0.01, 0]
        source.a.module = "formula"
        source.a.force = [0, "where(density > 1.15, -1000*density*velocity_y, 0)", 0]
    """
    path = case(text, end=0.15)
    own, short = (run(path, *more).history()[-1] for more in ([], ["time.max_dt=2e-4"]))
    assert_allclose(own["momentum_y"], short["momentum_y"], rtol=0.02)
    assert_allclose(own["total_energy"], short["total_energy"], rtol=1e-4)
