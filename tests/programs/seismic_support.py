"""Builds seismic cases, and reads their traces."""

import json
from pathlib import Path

import numpy as np
import pytest

PLANES = ("xy", "xz", "yz", "fs", "ob")
SAC_HEADER = 632


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, default=lambda item: item.tolist())


def write_case(path="case.toml", **sections):
    Path(path).write_text("".join(f"{name} = {toml(keys)}\n" for name, keys in sections.items()))
    return path


def row(*items):
    return " ".join(map(str, items))


def mesh(cells, spacing, lower, boundary="absorbing"):
    upper = np.add(lower, np.multiply(cells, spacing))
    return {"cells": cells, "lower": lower, "upper": upper, "boundary": boundary}


def samples(path):
    data = Path(path).read_bytes()
    count = np.frombuffer(data, np.int32, 1, 79 * 4)[0]
    assert len(data) == SAC_HEADER + 4 * count, path
    return np.frombuffer(data, np.float32, offset=SAC_HEADER)


def traces(run):
    """Every SAC file of a run, by "station.channel"."""
    found = {
        path.name.split(".3d.")[1].removesuffix(".sac"): samples(path)
        for path in (run.path / "wav").glob("*.sac")
    }
    assert found
    return found


def motion(run, station, letter="V"):
    """In m/s or m, with z down."""
    found = traces(run)
    return (
        1e-9 * np.array([found[f"{station}.{letter}{axis}"] for axis in "xyz"]) * [[1], [1], [-1]]
    )


def misfit(values, reference):
    reference = np.asarray(reference, float)
    return np.linalg.norm(values - reference) / np.linalg.norm(reference)


def kupper(time, duration):
    u = np.clip(time / duration, 0, 1)
    return 0.75 * np.pi * np.sin(np.pi * u) ** 3 / duration


def write_inf(path="input.inf", **keys):
    """An OpenSWPC parameter file. A section such as xz_v stands for its switch."""

    def literal(value):
        if isinstance(value, bool):
            return f".{str(value).lower()}."
        return f"'{value}'" if isinstance(value, str) else str(value)

    suffix = {f"{plane}_{motion}": "%sw" for plane in PLANES for motion in ("v", "u", "ps")}
    Path(path).write_text(
        "".join(f"{key}{suffix.get(key, '')} = {literal(value)}\n" for key, value in keys.items())
    )
    return path


def write_netcdf(path, axes, **variables):
    """A classic file. `axes` are listed x first, and `variables` have x last."""
    netcdf = pytest.importorskip("netCDF4")
    with netcdf.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        for name, points in axes.items():
            file.createDimension(name, len(points))
            file.createVariable(name, "f8", (name,))[:] = points
        for name, values in variables.items():
            file.createVariable(name, "f4", tuple(axes)[::-1])[:] = values


def read_netcdf(path):
    """Variables, their attributes and the file's."""
    with pytest.importorskip("netCDF4").Dataset(path) as file:
        file.set_auto_mask(False)
        found = file.variables
        return (
            {n: v[:] for n, v in found.items()},
            {n: vars(v) for n, v in found.items()},
            vars(file),
        )
