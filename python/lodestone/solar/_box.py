"""A snapshot of the solar program, read in slabs of vertical columns."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from .._errors import InputError
from .._snapshots import Snapshot

_SLAB_CELLS = 2**22
_ALL = slice(None)


def solar_settings(attributes: Mapping[str, Any], source: object) -> dict[str, Any]:
    """The input of the run that wrote a file, as nested dictionaries."""
    settings = tomllib.loads(attributes.get("input", ""))
    if "solar" not in settings:
        raise InputError(f"{source} does not carry a solar input; give what lodestone-solar wrote")
    return settings


class Box(Snapshot):
    """A solar snapshot with more than one layer, and at least the `needed` fields."""

    def __init__(self, path: Path, needed: Iterable[str]) -> None:
        if not path.is_file():
            raise InputError(f"{path} is not a file; name one such as out/snapshot.00001.h5")
        super().__init__(path)
        self.settings = solar_settings(self.attributes, path)
        if self.shape[0] == 1:
            raise InputError(f"{path} has only one layer; give a snapshot with whole columns")
        if lacking := [name for name in needed if name not in self.fields]:
            raise InputError(
                f"{path} lacks {', '.join(lacking)}; give a snapshot with more in output.fields"
            )

    def centres(self, axis: str) -> NDArray[np.float64]:
        return np.asarray(self.axes[axis][1], np.float64)

    def spacing(self, axis: str) -> float:
        """The file's edges give it also for an axis with a single cell."""
        with h5py.File(self.path, "r") as file:
            domain = file["simulation_parameters"].attrs
            size = domain["domain_right_edge"] - domain["domain_left_edge"]
        return float(size["xyz".index(axis)]) / len(self.centres(axis))

    def slabs(
        self, name: str, layers: slice = _ALL, stride: int = 1
    ) -> Iterator[tuple[slice, NDArray[Any]]]:
        """The rows along y that each slab holds of those taken, and its values as (y, x, z)."""
        nz, ny, nx = self.shape
        count = max(1, _SLAB_CELLS // (nz * nx))
        for first in range(0, len(range(0, ny, stride)), count):
            rows = slice(first * stride, (first + count) * stride, stride)
            values = self.read(name, (layers, rows, slice(0, nx, stride)))
            yield slice(first, first + len(values[0])), values.transpose(1, 2, 0)
