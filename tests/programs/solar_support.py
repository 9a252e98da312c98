"""Set-ups that the solar tests share."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest

REFERENCE = Path(os.environ.get("LODESTONE_REFERENCE_DATA", "")) / "solar"
NEEDS_REFERENCE = pytest.mark.skipif(
    not (REFERENCE / "snapshot_3d").exists(), reason="set LODESTONE_REFERENCE_DATA"
)
SMALL_BOX = ["mesh.cells=[12,10,40]", "mesh.upper=[1.5e8,1.25e8,2.16e8]"]
SMALL_CORONA = [
    "mesh.cells=[10,8,96]",
    "mesh.upper=[2e8,1.6e8,5e8]",
    "corona.enabled=true",
    "problem.atmosphere_temperature=6000",
    "problem.arcade=100",
    "top.temperature=5e5",
]
WEIGHTLESS = ["solar.gravity=0", "solar.damping=false", "radiation.enabled=false"]
NO_LIMITS = ["limits={energy_floor=1e-30,energy_cap=1e30,speed_cap=1e30}"]
IDEAL_PERIODIC = [*WEIGHTLESS, *NO_LIMITS, "solar.eos=ideal", "mesh.boundary=periodic"]


def centres(cells, upper=(1, 1, 1)):
    """x, y and z, each shaped like a field."""
    axes = [(np.arange(n) + 0.5) / n * size for n, size in zip(cells, upper, strict=True)]
    return np.meshgrid(*axes[::-1], indexing="ij")[::-1]


def integral(values, places):
    """By the trapezoid rule, which NumPy 1 and 2 name differently."""
    return np.diff(places) @ (values[1:] + values[:-1]) / 2


def start_from(cells, upper=(1, 1, 1), velocity=(0, 0, 0), field=(0, 0, 0), **gas):
    """Writes a first state, and returns the settings that use it."""
    values = {name: gas[name] for name in ("density", "internal_energy")}
    for axis, v, b in zip("xyz", velocity, field, strict=True):
        values |= {f"velocity_{axis}": v, f"mag_field_{axis}": b}
    with h5py.File("start.h5", "w") as file:
        for name, value in values.items():
            file[name] = np.broadcast_to(value, cells[::-1]).astype(float)
    return [
        "problem.name=from_file",
        "problem.path=start.h5",
        f"mesh.cells={list(cells)}",
        f"mesh.upper={[float(size) for size in upper]}",
    ]


def write_driver(times, **maps):
    """Writes maps for the bottom boundary, and returns the settings that use them."""
    with h5py.File("driver.h5", "w") as file:
        file.update({"time": times, **maps})
    return ["mesh.boundary=[periodic,periodic,[driven,open]]", "bottom.path=driver.h5"]
