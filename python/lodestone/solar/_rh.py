"""Snapshots as the atmosphere file of RH 1.5D, in HDF5 that netCDF can read too."""

import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._errors import InputError
from ._box import Box
from ._files import File, Files, as_paths, new_hdf5

# For each field: RH's name, its unit, and the factor from cgs. RH's z also points up.
_VARIABLES = {
    "temperature": ("temperature", "K", 1.0),
    "velocity_z": ("velocity_z", "m / s", 1e-2),
    "electron_density": ("electron_density", "1 / m3", 1e6),
    **{f"mag_field_{axis}": (f"B_{axis}", "T", 1e-4) for axis in "xyz"},
}
_NEEDED = ("density", "temperature", "velocity_z")
_OPTIONAL = (("electron_density",), ("mag_field_x", "mag_field_y", "mag_field_z"))
_COLUMNS = ("x", "y", "depth")
_ATOMIC_MASS = 1.6605390666e-24  # in g
_SOLAR_MIXTURE, _WITHOUT_METALS = 1.4263, 1.008 + 0.1 * 4.003  # atomic masses per hydrogen nucleus


def export_rh(
    snapshots: Files,
    output: File,
    *,
    stride: int = 1,
    heights: tuple[float, float] = (-math.inf, math.inf),
) -> None:
    """Writes snapshots, in the order given, as one atmosphere for RH 1.5D.

    It takes every `stride`-th column along x and y, and the cells whose z lies within `heights`,
    in cm. The electron density and the magnetic field are written if the first snapshot has them.
    """
    if operator.index(stride) < 1:
        raise InputError(f"stride={stride} must be at least 1")
    boxes, fields = _open_alike(snapshots)
    layers = _layers(boxes[0], heights)
    with new_hdf5(output) as file:
        _write_axes(file, boxes, layers, stride)
        _describe(file, boxes[0], "mag_field_z" in fields)
        _define(file, "hydrogen_populations", "1 / m3", ("nhydr", *_COLUMNS))
        for name, unit, _ in (_VARIABLES[field] for field in fields):
            _define(file, name, unit, _COLUMNS)
        for number, box in enumerate(boxes):
            for rows, values in _slabs(box, "density", layers, stride):
                file["hydrogen_populations"][number, 0, :, rows] = _hydrogen(box) * values
            for field in fields:
                name, _, factor = _VARIABLES[field]
                for rows, values in _slabs(box, field, layers, stride):
                    file[name][number, :, rows] = factor * values


def _slabs(box: Box, field: str, layers: slice, stride: int) -> Iterator[tuple[slice, Any]]:
    """In RH's order: x, y, and the depth from the top down."""
    for rows, values in box.slabs(field, layers, stride):
        yield rows, values.swapaxes(0, 1)[:, :, ::-1]


def _open_alike(snapshots: Files) -> tuple[list[Box], list[str]]:
    """The snapshots, and the fields that RH takes from them in other units."""
    paths = as_paths(snapshots)
    if not paths:
        raise InputError("no snapshot is given; if a pattern was to find them, check it")
    first = Box(paths[0], _NEEDED)
    extra = [name for group in _OPTIONAL if first.fields.keys() >= set(group) for name in group]
    boxes = [first, *(Box(path, [*_NEEDED, *extra]) for path in paths[1:])]
    for box in boxes:
        if not box.has_same_cells(first):
            raise InputError(f"{box.path} has other cells than {first.path}; export them apart")
    return boxes, [name for name in (*_NEEDED, *extra) if name in _VARIABLES]


def _layers(box: Box, heights: tuple[float, float]) -> slice:
    z, (low, high) = box.centres("z"), heights
    inside = np.flatnonzero((low <= z) & (z <= high))
    if len(inside) < 2:
        raise InputError(
            f"heights={heights} hold fewer than two layers of {box.path}; "
            f"give a rising range in cm, where its z runs from {z[0]:.4g} to {z[-1]:.4g}"
        )
    return slice(int(inside[0]), int(inside[-1]) + 1)


def _hydrogen(box: Box) -> float:
    """Nuclei per cubic metre, at a density of 1 g/cm3."""
    metallicity = float(box.settings.get("eos", {}).get("saha", {}).get("metallicity", 0))
    mass = _WITHOUT_METALS + (_SOLAR_MIXTURE - _WITHOUT_METALS) * math.pow(10, metallicity)
    return 1e6 / (mass * _ATOMIC_MASS)


def _write_axes(file: Any, boxes: list[Box], layers: slice, stride: int) -> None:
    z = 1e-2 * boxes[0].centres("z")[layers][::-1]
    scales = {
        "snapshot_number": np.array([box.step for box in boxes], np.int32),
        "nhydr": np.arange(1, dtype=np.int32),
        "x": 1e-2 * boxes[0].centres("x")[::stride],
        "y": 1e-2 * boxes[0].centres("y")[::stride],
        "depth": np.arange(len(z), dtype=np.int32),
    }
    for name, values in scales.items():
        file.create_dataset(name, data=values).make_scale(name)
    file["x"].attrs["units"] = file["y"].attrs["units"] = "m"
    _define(file, "z", "m", ("depth",), np.float64)[...] = z
    _define(file, "time", "s", (), np.float64)[...] = [box.time for box in boxes]


def _define(file: Any, name: str, unit: str, axes: Sequence[str], dtype: Any = np.float32) -> Any:
    """A new variable over the snapshots and `axes`."""
    scales = [file[axis] for axis in ("snapshot_number", *axes)]
    variable = file.create_dataset(name, tuple(map(len, scales)), dtype)
    variable.attrs["units"] = unit
    for dimension, scale in zip(variable.dims, scales, strict=True):
        dimension.attach_scale(scale)
    return variable


def _describe(file: Any, first: Box, has_field: bool) -> None:
    """Without attributes for the boundaries, RH takes a thermal bottom and a dark top."""
    sizes = {"nt": "snapshot_number", "nhydr": "nhydr", "nx": "x", "ny": "y", "nz": "depth"}
    file.attrs.update({name: np.int32(len(file[axis])) for name, axis in sizes.items()})
    file.attrs["has_B"] = np.int32(has_field)
    file.attrs["description"] = f"lodestone-solar, run {first.attributes.get('run_id', 'unknown')}"
