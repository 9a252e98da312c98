"""An output folder as one xarray Dataset. Nothing here needs the compiled module."""

import csv
import os
import re
from pathlib import Path

import numpy as np
import xarray

from ._errors import InputError
from ._particles import holds_particles, join_particles
from ._snapshots import Snapshot, lazy_variable


def open(
    folder: str | os.PathLike[str] = "out", series: str | None = None, files: slice = slice(None)
) -> xarray.Dataset:
    """A series of snapshots over `time`, and the columns of history.csv over `history_time`.

    Values are read from the snapshots only when they are used. `series` names a map or another
    series; by default it is "snapshot", or without that the first by name. `files` takes some of
    its files, as `slice(-1, None)` takes the last.
    """
    path = Path(folder).expanduser().absolute()
    found = _series_in(path)
    usual = "snapshot" if "snapshot" in found or not found else min(found)
    name = usual if series is None else series
    paths = found.get(name, [])
    history = path / "history.csv"
    if not paths and (series is not None or not history.is_file()):
        raise InputError(_describe_absence(path, name, found))
    if paths and not paths[files]:
        raise InputError(f"files={files} takes none of the {len(paths)} files in {path}")
    if paths and holds_particles(paths[files][0]):
        data = join_particles(paths[files])
    else:
        data = _join([Snapshot(file) for file in paths[files]]) if paths else xarray.Dataset()
    return _with_history(data, history) if history.is_file() else data


def _series_in(folder: Path) -> dict[str, list[Path]]:
    """The numbered files of each series, in order."""
    if not folder.exists():
        raise FileNotFoundError(f"there is no folder {folder}; name a run's output.directory")
    if not folder.is_dir():
        raise InputError(f"{folder} is a file; name the folder that holds a run's files")
    names = [re.fullmatch(r"(\w+)\.(\d{5,})\.h5", file.name) for file in folder.iterdir()]
    found: dict[str, list[Path]] = {}
    for name in sorted(filter(None, names), key=lambda name: int(name[2])):
        if name[1] != "checkpoint":
            found.setdefault(name[1], []).append(folder / name[0])
    return found


def _describe_absence(folder: Path, series: str, found: dict[str, list[Path]]) -> str:
    if found:
        return f"{folder} has no series {series!r}; it has {', '.join(sorted(found))}"
    if (folder / "inventory.txt").is_file():
        return f"the run in {folder} has written no snapshot; the first comes with its first step"
    inside = sorted(file.parent.name for file in folder.glob("*/inventory.txt"))
    hint = f", but these folders in it are: {', '.join(inside[:5])}" if inside else ""
    return f"{folder} has no {series}.00000.h5 or history.csv, so it is no run's output{hint}"


def _join(snapshots: list[Snapshot]) -> xarray.Dataset:
    last = snapshots[-1]
    for number, snapshot in enumerate(snapshots):
        if not snapshot.has_same_cells(snapshots[0]):
            raise InputError(
                f"{snapshot.path} has other cells than the files before it, as after a restart "
                f"that changed the output; open the two parts apart, with files=slice({number}) "
                f"and files=slice({number}, None)"
            )
    coordinates = {
        "time": ("time", [snapshot.time for snapshot in snapshots], {"units": last.time_unit}),
        "step": ("time", [snapshot.step for snapshot in snapshots]),
    }
    names = dict.fromkeys(name for snapshot in snapshots for name in snapshot.fields)
    fields = {name: lazy_variable(snapshots, name) for name in names}
    return xarray.Dataset(fields, coordinates | last.axes, last.attributes)


def _read_history(path: Path) -> dict[str, list[float]]:
    """A last line without its end is still being written, and is left out."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    header, *rows = list(csv.reader(text.split("\n")[:-1])) or [[]]
    if header[:2] != ["time", "step"]:
        raise InputError(f"{path} is not a run's history, which begins with time,step")
    columns: dict[str, list[float]] = {name: [] for name in header}
    for number, row in enumerate(rows, start=2):
        try:
            for name, cell in dict(zip(header, row, strict=True)).items():
                columns[name].append(float(cell))
        except ValueError:
            raise InputError(f"{path}:{number}: expected {len(header)} numbers") from None
    return columns


def _with_history(data: xarray.Dataset, path: Path) -> xarray.Dataset:
    columns = _read_history(path)
    unit = data["time"].attrs if "time" in data.coords else {}
    coordinates = {
        "history_time": ("history_time", columns.pop("time"), unit),
        "history_step": ("history_time", np.array(columns.pop("step"), dtype=np.int64)),
    }
    variables = {
        f"history_{name}" if name in data.variables else name: ("history_time", values)
        for name, values in columns.items()
    }
    return data.assign_coords(coordinates).assign(variables)
