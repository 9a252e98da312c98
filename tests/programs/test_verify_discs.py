"""Planets and the streaming instability, against linear theory and published runs."""

import numpy as np
import pytest
from disc_support import COLD, amplitude_of, box, dust, steady_drift, streaming_mode, wave
from support import LONG
from verify_support import FIFTH, INPUTS, coordinates, plot, record


@pytest.mark.parametrize(("cells", "scheme"), [(32, FIFTH), pytest.param(128, [], marks=LONG)])
def test_the_streaming_instability_grows_as_lin_a(run, cells, scheme):
    """Youdin and Johansen (2007) give 0.4190204. The fit leaves out the start, which is exact."""
    tau, ratio, headwind = 0.1, 3, 0.05
    k = 30 / headwind
    rate, mode = streaming_mode(tau, ratio, headwind, np.array([k, 0, k]))
    assert rate.real == pytest.approx(0.4190204, rel=1e-4)
    gas, grains = steady_drift(tau, ratio, headwind)
    part = [wave(1e-4 * value, f"{k}*(x + z)") for value in mode]

    def velocity(flow, first):
        return [f"{flow[n]} + {part[first + n]}" + (" - 1.5*x" if n == 1 else "") for n in range(3)]

    result = run(
        *box(
            (cells, 1, cells),
            (2 * np.pi / k, 1, 2 * np.pi / k),
            *COLD,
            f"frame.headwind={headwind}",
        ),
        f"problem={{density='1 + {part[0]}',velocity={velocity(gas, 1)}}}",
        dust(
            stopping_time=tau,
            mass_ratio=f"{ratio}*(1 + {part[4]})/density",
            velocity=velocity(grains, 5),
        ),
        *("time.end=3", "output.interval=0.5", *scheme),
    )
    x, _, z = coordinates(result.read())
    for name in ("grains_density", "velocity_z"):
        sizes = [abs(amplitude_of(result.read(n)[name], k * (x + z))) for n in range(7)]
        growth = np.polyfit(result.times()[3:], np.log(sizes[3:]), 1)[0]
        record(f"linA on {cells}² cells, {name}", growth=growth)
        assert growth == pytest.approx(0.4190204, rel=0.03)


def linear_torque(aspect, softening):
    """On a planet at r = 1 in an isothermal disc whose density falls as r^-3/2.

    It solves the linear equations for each azimuthal order m, with friction that absorbs the waves
    far from the planet. The unit is the density times the square of the planet's mass over h.
    """
    faces, step = np.linspace(0.45, 2, 6001, retstep=True)
    r, m = faces[:-1, None] + step / 2, np.arange(1, 129)
    angles = np.arange(1024) * 2 * np.pi / 1024
    well = -((1 + r**2 - 2 * r * np.cos(angles) + softening**2) ** -0.5)
    potential = np.fft.rfft(well).real[:, m] / 512

    def flow(r):
        """The speeds along r and round, for a unit of the enthalpy's slope and of its value."""
        omega = np.sqrt(r**-3 - 1.5 * aspect**2 / r**2)
        kappa2 = r**-3 - 3 * aspect**2 / r**2
        far = np.maximum(np.maximum(0.62 - r, 0) / 0.17, np.maximum(r - 1.55, 0) / 0.45)
        sigma = m * (1 - omega) + 1j * (0.002 + m * far**2)
        gap = kappa2 - sigma**2
        return sigma, kappa2 / (2 * omega), 1j * sigma / gap, -2j * m * omega / (r * gap)

    _, _, by_slope, by_value = flow(faces[:, None])
    upper, lower = by_value / 2 + by_slope / step, by_value / 2 - by_slope / step
    upper[[0, -1]] = lower[[0, -1]] = 0
    sigma, vorticity, _, _ = flow(r)
    turning = m * vorticity / (2 * r * sigma)
    outwards = turning + (faces[1:, None] / r) ** -0.5 / step
    inwards = turning - (faces[:-1, None] / r) ** -0.5 / step
    below, above = inwards * lower[:-1], outwards * upper[1:]
    middle = inwards * upper[:-1] + outwards * lower[1:] + 1j * m**2 / (r**2 * sigma)
    middle -= 1j * sigma / aspect**2
    enthalpy = -1j * sigma / aspect**2 * potential
    for n in range(1, len(r)):
        share = below[n] / middle[n - 1]
        middle[n] -= share * above[n - 1]
        enthalpy[n] -= share * enthalpy[n - 1]
    enthalpy[-1] /= middle[-1]
    for n in range(len(r) - 2, -1, -1):
        enthalpy[n] = (enthalpy[n] - above[n] * enthalpy[n + 1]) / middle[n]
    return np.pi * step * np.sum(m * r**-0.5 * potential * enthalpy.imag)


def test_a_light_planet_feels_the_torque_of_linear_theory(run):
    """This disc has no gradient of vortensity, and so no corotation torque."""
    result = run(
        INPUTS / "planet_gap.toml",
        "problem={slope=1.5,density=1e-3}",
        "eos.locally_isothermal.flaring=0.5",
        "mesh={cells=[256,768,1],lower=[0.6,'-pi',-0.5],upper=[1.5,'pi',0.5]}",
        "body.jupiter={mass=1e-6,softening=0.02,growth_time=3}",
        "relaxation.damping={inner=0.7,outer=1.35,orbits=0.03}",
        "diffusion.viscosity.coefficient=0",
        *("time.end=25", "output.interval=25"),
    )
    history = result.history()
    torques = history["jupiter_torque"] / (1e-3 * (1e-6 / 0.05) ** 2)
    torque = torques[history["time"] > 15].mean()
    linear = linear_torque(0.05, 0.02)
    record("torque on a light planet", torque=torque, linear=linear)
    plot("torque on a light planet", lambda axes: axes.plot(history["time"], torques))
    assert torque == pytest.approx(linear, rel=0.1)


@LONG
def test_a_jupiter_opens_its_gap(run):
    """The figures are from Idefix 9e255516 on the same mesh, with fixed ends and no damping."""
    data = run(INPUTS / "planet_gap.toml").read()
    r, profile = data["x"], data["density"].mean(axis=(0, 1)) / (0.002 / np.pi)
    gap = r[(profile < 0.5) & (abs(r - 1) < 0.5)]
    record(
        "Jupiter's gap",
        depth=profile[abs(r - 1) < 0.2].min(),
        inner=gap[0],
        outer=gap[-1],
        rim=profile[r > 1].max(),
    )
    plot("Jupiter's gap", lambda axes: axes.semilogy(r, profile))
    assert profile[abs(r - 1) < 0.2].min() == pytest.approx(0.151, rel=0.15)
    assert (gap[0], gap[-1]) == pytest.approx((0.835, 1.179), abs=0.025)
    assert profile[r > 1].max() == pytest.approx(1.41, rel=0.1)


@LONG
def test_the_streaming_instability_clumps_the_grains(run):
    result = run(INPUTS / "streaming_instability.toml")
    densest = [result.read(n)["grains_density"].max() for n in (0, -1)]
    record("streaming instability", first=densest[0], last=densest[1])
    assert densest[1] > 20 * densest[0]
