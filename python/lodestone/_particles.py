"""A series of snapshots of particles as an xarray Dataset."""

from pathlib import Path

import h5py
import numpy as np
import xarray


def holds_particles(path: Path) -> bool:
    if not h5py.is_hdf5(path):
        return False
    with h5py.File(path, "r") as file:
        return "PartType1" in file


def _read(path: Path) -> xarray.Dataset:
    with h5py.File(path, "r") as file:
        lists = {
            name: ("id", item[()], dict(item.attrs))
            for name, item in file.items()
            if isinstance(item, h5py.Dataset) and name != "id"
        }
        moment = {"time": float(file.attrs["time"]), "step": int(file.attrs["step"])}
        return xarray.Dataset(lists, {"id": file["id"][()].astype(np.int64), **moment})


def join_particles(paths: list[Path]) -> xarray.Dataset:
    """Over `time` and `id`, in memory. A particle that has left the mesh is NaN from then on."""
    return xarray.concat([_read(path) for path in paths], "time", join="outer", coords=["step"])
