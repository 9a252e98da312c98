"""Reads the blocks of refined runs, and checks what must hold of any."""

import h5py
import numpy as np

CONSERVED = ["mass", "momentum_x", "momentum_y", "momentum_z", "total_energy"]
EVERY_STEP = "output.history_interval=0"


def region(lower, upper, level, name="fine"):
    return f"refinement.region.{name}={{lower={list(lower)},upper={list(upper)},level={level}}}"


class Leaves:
    """The blocks of a snapshot. Each field is shaped (block, z, y, x)."""

    def __init__(self, result, index=-1, series="snapshot"):
        with h5py.File(result.files(series)[index]) as file:
            blocks = file["blocks"]
            self.level, self.lower, self.upper = (
                blocks[f"grid_{name}"][()] for name in ("level", "lower", "upper")
            )
            self.fields = {
                name: item[()].reshape(len(self.level), -1, *item.shape[1:])
                for name, item in blocks.items()
                if not name.startswith("grid_")
            }
        self.shape = next(iter(self.fields.values())).shape

    def __getitem__(self, name):
        return self.fields[name]

    def widths(self, axis):
        return (self.upper - self.lower)[:, axis, None, None, None] / self.shape[3 - axis]

    def centres(self, axis):
        """On a mesh that is not stretched."""
        steps = (np.arange(self.shape[3 - axis]) + 0.5).reshape([-1] + [1] * axis)
        first = self.lower[:, axis, None, None, None]
        return np.broadcast_to(first + steps * self.widths(axis), self.shape)

    def mean(self, values):
        volumes = np.broadcast_to(self.widths(0) * self.widths(1) * self.widths(2), self.shape)
        return (values * volumes).sum() / volumes.sum()

    def places(self):
        return {
            (level, *lower.round(9)) for level, lower in zip(self.level, self.lower, strict=True)
        }


def checkpoint(result):
    with h5py.File(result.files("checkpoint")[-1]) as file:
        return {name: item[()] for name, item in file.items() if isinstance(item, h5py.Dataset)}


def drift(result, column, floors=False):
    """With `floors`, less the energy that the run says it has added."""
    history = result.history()
    values = history[column] - (
        history["floor_energy"] if floors and column == "total_energy" else 0
    )
    return np.abs(values - values[0]).max() / max(abs(values[0]), 1)


def assert_conserved(result, columns=CONSERVED, bound=1e-13, floors=False, divergence=2e-11):
    drifts = {name: drift(result, name, floors) for name in columns}
    assert {name: value for name, value in drifts.items() if not value < bound} == {}
    assert result.history()["max_div_b"].max() < divergence
