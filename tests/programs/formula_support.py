"""Input files with formulas, for the tests."""

import itertools
from pathlib import Path

import numpy as np

_numbers = itertools.count()


def case(text, cells=(32, 1, 1), end=0):
    """Writes an input for the problem `formula`, whose keys are dotted, and returns its path."""
    path = Path(f"case{next(_numbers)}.toml")
    path.write_text(
        f'problem.name = "formula"\nmesh.cells = {list(cells)}\ntime.end = {end}\n{text}'
    )
    return path


def centres(data):
    """The coordinates x, y and z of a snapshot's cells, each shaped as a field."""
    return np.meshgrid(data["z"], data["y"], data["x"], indexing="ij")[::-1]


def change(history, column):
    return history[column][-1] - history[column][0]
