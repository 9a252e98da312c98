"""Shapes the values that a script assigns into the arrays that the library takes."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError

Array = NDArray[np.float64]


def shape_of(core: _core.Run, name: str, level: int = 0) -> tuple[int, ...]:
    return tuple(len(positions) for positions in reversed(core.coordinates(name, level)))


def broadcast(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} takes real numbers, and not {values!r:.80}")
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise InputError(f"{name} needs a value in every cell; fill those that are masked")
    try:
        return np.broadcast_to(array.astype(np.float64, copy=False), shape)
    except ValueError:
        raise InputError(
            f"{name} is shaped (z, y, x) = {shape}, and cannot take values shaped {array.shape}"
        ) from None


def on_faces(name: str, face_name: str, centres: Array) -> Array:
    """The values in cells settle those on the faces only if they are the same along the axis."""
    axis = "zyx".index(name[-1])
    first: Array = centres.take([0], axis)
    if not np.array_equal(centres, np.broadcast_to(first, centres.shape), equal_nan=True):
        raise InputError(
            f"{name} varies along {name[-1]}, so it does not settle the field on the cells' faces; "
            f"set {face_name}, at the places that coordinates({face_name!r}) gives"
        )
    return first


def flat_arrays(core: _core.Run, given: Mapping[str, ArrayLike]) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for name, values in given.items():
        face_name = name.replace("mag_field_", "face_field_")
        if face_name != name and face_name in core.settable():
            if face_name in given:
                raise InputError(f"{name} and {face_name} are one field; give one of them")
            values = on_faces(name, face_name, broadcast(name, values, shape_of(core, name)))
            name = face_name
        core.require_settable(name)
        arrays[name] = broadcast(name, values, shape_of(core, name)).ravel()
    return arrays
