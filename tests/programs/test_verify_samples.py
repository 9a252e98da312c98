"""The samples that are written as formulas, against exact numbers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from verify_support import INPUTS, record

SAMPLES = ["jet", "rayleigh_taylor", "cloud_crushing", "stratified_box"]


@pytest.mark.parametrize("name", SAMPLES)
def test_they_are_short(name):
    assert len((INPUTS / f"{name}.toml").read_text().splitlines()) < 40


def growth_rate(history, column, start):
    late = history[history["time"] >= start]
    return np.polyfit(late["time"], np.log(late[column]), 1)[0]


def second_difference(count, spacing):
    return (np.eye(count, k=1) + np.eye(count, k=-1) - 2 * np.eye(count)) / spacing**2


def speed_behind_shock(pressure, density_ahead, pressure_ahead):
    """The speed that a shock to this pressure gives gas with a gamma of 5/3."""
    return (pressure - pressure_ahead) * np.sqrt(
        0.75 / density_ahead / (pressure + pressure_ahead / 4)
    )


def collision(speed, moving, resting):
    """The pressure and speed where one gas, given as density and pressure, runs into another."""
    pressures = np.linspace(moving[1], 20 * moving[0] * speed**2, 1_000_000)
    speeds = speed_behind_shock(pressures, *resting)
    closing = speeds + speed_behind_shock(pressures, *moving)
    return np.interp(speed, closing, pressures), np.interp(speed, closing, speeds)


def test_the_jet_brings_its_mass_and_advances_by_its_momentum(run):
    mesh = ["mesh.cells=[48,1,48]", "mesh.upper=[4,2*pi,4]"]
    history = run(INPUTS / "jet.toml", *mesh, "time.end=0.5").history()
    speed = 6 * np.sqrt(10)
    late = history[history["time"] > 0.2]  # once the shock in the jet has left the nozzle
    assert_allclose(
        np.diff(late["scalar_0_mass"]) / np.diff(late["time"]), 0.1 * speed * np.pi, rtol=1e-10
    )
    head = np.polyfit(late["time"], late["head"], 1)[0] / collision(speed, (0.1, 0.6), (1, 0.6))[1]
    record("jet, the head's speed over that of a plane collision", ratio=head)
    assert abs(head - 1) < 0.1


def test_rayleigh_taylor_grows_at_the_rate_of_linear_theory(run):
    """Rayleigh's equation, (density w')' - k^2 density w = -(g k^2 / rate^2) density' w."""
    y, spacing = np.linspace(-0.5, 0.5, 501, retstep=True)
    k, density = 4 * np.pi, 1.5 + 0.5 * np.tanh(y / 0.02)
    slope = 0.5 / 0.02 / np.cosh(y / 0.02) ** 2
    first_difference = (np.eye(len(y), k=1) - np.eye(len(y), k=-1)) / (2 * spacing)
    inertia = density[:, None] * (k**2 * np.eye(len(y)) - second_difference(len(y), spacing))
    inertia -= slope[:, None] * first_difference
    exact = np.sqrt(
        np.linalg.eigvals(np.linalg.solve(inertia, np.diag(0.1 * k**2 * slope))).real.max()
    )
    small = "constants.kick=1e-6"
    mesh = ["mesh.cells=[48,96,1]", "mesh.lower=[-0.25,-0.5,0]", "mesh.upper=[0.25,0.5,1]"]
    rate = growth_rate(
        run(INPUTS / "rayleigh_taylor.toml", small, *mesh, "time.end=6.5").history(), "wave", 5
    )
    record("Rayleigh-Taylor", rate=rate, exact=exact)
    assert abs(rate / exact - 1) < 0.02


def test_the_shock_enters_the_cloud_as_the_jump_conditions_say(run):
    squeeze, pressure = 400 / 103, 0.6 * 499 / 4
    exact = collision(10 * (1 - 1 / squeeze), (squeeze, pressure), (10, 0.6))[0]
    # The collision is plane only on the axis, and only at first.
    nose = "mesh={cells=[32,1,360],lower=[0,0,-1.6],upper=[0.125,'2*pi',-0.88]}"
    early = run(INPUTS / "cloud_crushing.toml", nose, "time.end=0.06").read()
    entered = np.interp(-0.98, early["z"], early["pressure"][:, 0, 0])
    mesh = "mesh={cells=[128,1,192],lower=[0,0,-1.75],upper=[2,'2*pi',1.25]}"
    result = run(INPUTS / "cloud_crushing.toml", mesh, "time.end=0.15")
    beside = result.read()["pressure"][:, 0, -1]
    front = -1.75 + 3 * np.mean((beside - 0.6) / (pressure - 0.6))
    record("cloud crushing", pressure=entered, exact=exact, front=front)
    assert abs(entered / exact - 1) < 0.05
    assert abs(front) < 0.01
    assert_allclose(result.history()["scalar_0_mass"], 40 * np.pi / 3, rtol=0.01)


def test_the_stratified_box_rests_and_its_channels_grow(run):
    """A weak field has many channel modes, so the fastest grows at nearly 3/4 of the rotation."""
    column = [INPUTS / "stratified_box.toml", "mesh.cells=[4,1,256]", "constants.beta=200"]
    still = run(*column, "problem.velocity=[0,-1.5*x,0]", "time.end=1").read()
    assert np.abs(still["velocity_z"]).max() < 1e-12
    seeded = "problem.velocity=[1e-9*sin(9.7*z)*exp(-z^2), -1.5*x, 0]"
    rate = growth_rate(run(*column, seeded, "time.end=15").history(), "maxwell", 10) / 2
    record("stratified box", rate=rate)
    assert abs(rate / 0.75 - 1) < 0.02
