"""Discs, shearing boxes and particles, for the tests."""

import json

import h5py
import numpy as np
from support import Run, assert_identical

COLD = ["mhd.magnetic=false", "mhd.eos=isothermal"]
ON = "orbital advection is on"
OFF = "mhd.orbital_advection=false"


def disc(cells=(24, 48, 1), *more):
    """A locally isothermal disc with h/r = 0.05, between reflecting walls."""
    return [
        "problem.name=disc",
        f"mesh={{cells={list(cells)},lower=[0.5,'-pi',-0.5],upper=[2,'pi',0.5],stretch.x=4.0}}",
        "mesh.boundary=[reflecting,periodic,periodic]",
        "mhd={magnetic=false,eos='locally_isothermal'}",
        *more,
    ]


def box(cells, size, *more):
    """A Keplerian shearing box round the origin, for the problem `formula`."""
    half = np.array(size) / 2
    return [
        "problem.name=formula",
        f"mesh={{cells={list(cells)},lower={(-half).tolist()},upper={half.tolist()}}}",
        "mesh.boundary=[shearing,periodic,periodic]",
        "frame={rotation=1,shear=1.5}",
        *more,
    ]


def dust(**keys):
    pairs = ",".join(f"{key}={json.dumps(value)}" for key, value in keys.items())
    return f"particles.grains={{module='dust',{pairs}}}"


def particles(result, name="grains", index=-1):
    with h5py.File(result.files(name)[index]) as file:
        return {key: item[()] for key, item in file.items() if isinstance(item, h5py.Dataset)}


def wave(amplitude, phase):
    """The formula of the real part of amplitude times exp(i phase)."""
    value = complex(amplitude)
    return f"(({value.real!r})*cos({phase}) - ({value.imag!r})*sin({phase}))"


def amplitude_of(values, phase):
    return 2 * np.mean(values * np.exp(-1j * phase))


def assert_same_on_ranks_and_restart(run, settings, steps=8, ranks=(3, 2), kinds=()):
    """Returns the run on one rank."""
    whole = run(*settings, f"time.max_steps={steps}")
    split = run(*settings, f"time.max_steps={steps // 2}", ranks=ranks[0])
    Run(split.path).go(
        *settings, f"time.max_steps={steps}", "--restart", "auto", ranks=ranks[1], threads=2
    )
    assert_identical(whole.read(), split.read())
    for kind in kinds:
        assert_identical(particles(whole, kind), particles(split, kind))
    return whole


def steady_drift(tau, ratio, headwind):
    """The velocities of gas and dust, less the shear (Nakagawa, Sekiya and Hayashi 1986)."""
    unit = headwind / ((1 + ratio) ** 2 + tau**2)
    return unit * np.array([2 * ratio * tau, -(1 + ratio + tau**2), 0]), unit * np.array(
        [-2 * tau, -(1 + ratio), 0]
    )


def streaming_mode(tau, ratio, headwind, k):
    """The fastest mode of the linear equations of gas and dust, for exp(i k·x + s t).

    Returns s, and the relative density and the velocity of the gas and then of the dust.
    """
    gas, grains = steady_drift(tau, ratio, headwind)
    turning = np.array([[0, 2, 0], [-0.5, 0, 0], [0, 0, 0]])
    drag = np.eye(3) / tau
    matrix = np.zeros((8, 8), complex)
    for first, flow in ((0, gas), (4, grains)):
        matrix[first : first + 4, first : first + 4] = -1j * (k @ flow) * np.eye(4)
        matrix[first, first + 1 : first + 4] = -1j * k
        matrix[first + 1 : first + 4, first + 1 : first + 4] += turning
    matrix[1:4, 0] = -1j * k - ratio / tau * (grains - gas)
    matrix[1:4, 4] = ratio / tau * (grains - gas)
    matrix[1:4, 1:4] -= ratio * drag
    matrix[1:4, 5:8] += ratio * drag
    matrix[5:8, 5:8] -= drag
    matrix[5:8, 1:4] += drag
    rates, modes = np.linalg.eig(matrix)
    fastest = rates.real.argmax()
    return rates[fastest], modes[:, fastest] / modes[4, fastest]
