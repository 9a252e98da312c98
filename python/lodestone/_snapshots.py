"""Snapshot files, and arrays over time that read from them only the part that is asked for."""

# mypy: allow-subclassing-any

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray
from xarray.backends import BackendArray
from xarray.core import indexing

from ._errors import InputError

_AXES = ("x", "y", "z", "x_faces", "y_faces", "z_faces")
_DESCRIPTIONS = ("units", "standard_name", "long_name", "axis", "positive")
_FIELD_ATTRIBUTES = (*_DESCRIPTIONS, "relative_error", "absolute_error")
_RUN_ATTRIBUTES = ("input", "run_id", "code_version", "changes", "geometry", "Conventions")


def _attributes(item: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: item.attrs[name] for name in names if name in item.attrs}


class Snapshot:
    """What a file says of itself. It is not kept open, so a series may have any length."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._modified = path.stat().st_mtime_ns
            with h5py.File(path, "r") as file:
                self._describe(file)
        except (OSError, KeyError) as error:
            raise InputError(
                f"{path} is damaged, or is no snapshot of Lodestone: {error}"
            ) from None

    def _describe(self, file: Any) -> None:
        self.time = float(file.attrs["time"])
        self.step = int(file.attrs["step"])
        self.time_unit = file["time"].attrs["units"] if "time" in file else ""
        self.attributes = _attributes(file, _RUN_ATTRIBUTES)
        self.shape = tuple(len(file[axis]) for axis in "zyx")
        self.axes: dict[str, Any] = {
            name: (name, file[name][()], _attributes(file[name], _DESCRIPTIONS))
            for name in _AXES
            if name in file
        }
        self.fields = {
            name: (item.dtype, _attributes(item, _FIELD_ATTRIBUTES))
            for name, item in file.items()
            if getattr(item, "shape", None) == self.shape and not name.startswith("grid_")
        }

    def has_same_cells(self, other: "Snapshot") -> bool:
        return all(np.array_equal(self.axes[axis][1], other.axes[axis][1]) for axis in "xyz")

    def read(self, name: str, cells: tuple[Any, ...]) -> Any:
        """A field that a restart has added to the series is NaN in the files before."""
        if name not in self.fields:
            return np.nan
        if self.path.stat().st_mtime_ns != self._modified:
            raise InputError(f"{self.path} has changed since it was opened; open its folder again")
        with h5py.File(self.path, "r") as file:
            return _pick(file[name], cells)


def _pick(dataset: Any, cells: tuple[Any, ...]) -> Any:
    """h5py takes only one array among the indices, so this reads the box that they span."""
    box = [slice(part[0], part[-1] + 1) if np.ndim(part) else part for part in cells]
    values = dataset[tuple(box)]
    kept = [part for part in cells if isinstance(part, slice) or np.ndim(part)]
    for axis, part in enumerate(kept):
        if np.ndim(part):
            values = values.take(part - part[0], axis)
    return values


def _runs_backwards(part: object) -> bool:
    return isinstance(part, slice) and part.step is not None and part.step < 0


class _FieldOverTime(BackendArray):
    def __init__(self, snapshots: list[Snapshot], name: str, dtype: Any) -> None:
        self.snapshots = snapshots
        self.name = name
        self.shape = (len(snapshots), *snapshots[0].shape)
        self.dtype = dtype

    def __getitem__(self, key: Any) -> Any:
        if any(map(_runs_backwards, key.tuple)):  # xarray 2023.01 would turn such a slice wrongly
            parts = zip(self.shape, key.tuple, strict=True)
            key = indexing.OuterIndexer(tuple(np.arange(size)[part] for size, part in parts))
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> Any:
        """Each part of `key` is a number, a slice or a rising array."""
        numbers, *others = (
            np.arange(size)[part] for size, part in zip(self.shape, key, strict=True)
        )
        values = np.empty([n for part in (numbers, *others) for n in np.shape(part)], self.dtype)
        for place, number in np.ndenumerate(numbers if values.size else []):
            values[place] = self.snapshots[number].read(self.name, key[1:])
        return values


def lazy_variable(snapshots: list[Snapshot], name: str) -> xarray.Variable:
    found = [snapshot.fields[name] for snapshot in snapshots if name in snapshot.fields]
    array = _FieldOverTime(snapshots, name, np.result_type(*{dtype for dtype, _ in found}))
    # The wrapper lets a script change values in memory, as it can in any Dataset from a file.
    lazy = indexing.CopyOnWriteArray(indexing.LazilyIndexedArray(array))
    return xarray.Variable(("time", "z", "y", "x"), lazy, found[-1][1])
