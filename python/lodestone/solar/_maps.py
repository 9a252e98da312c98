"""The HDF5 file of maps that drives the bottom boundary."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._files import File, new_hdf5

UNITS = {
    "density": "g/cm**3",
    "temperature": "K",
    **{f"velocity_{axis}": "cm/s" for axis in "xyz"},
    **{f"mag_field_{axis}": "gauss" for axis in "xyz"},
    **{f"electric_field_{axis}": "V/cm" for axis in "xy"},
}


class Extent(NamedTuple):
    """What a file of maps covers."""

    size: tuple[float, float]  # along x and y, in cm
    end: float  # the last time, in s


def write_maps(
    output: File,
    axes: tuple[NDArray[Any], NDArray[Any], NDArray[Any]],
    names: Sequence[str],
    read: Callable[[str, int], NDArray[Any]],
) -> None:
    """`axes` are time, y and x. `read(name, number)` gives a field's map at one of the times."""
    shape = tuple(map(len, axes))
    with new_hdf5(output) as file:
        for name, values, unit in zip(("time", "y", "x"), axes, ("s", "cm", "cm"), strict=True):
            file.create_dataset(name, data=values, dtype=np.float64).attrs["units"] = unit
        for name in names:
            for number in range(shape[0]):
                values = read(name, number)
                if number == 0:
                    file.create_dataset(name, shape, values.dtype).attrs["units"] = UNITS[name]
                file[name][number] = values
