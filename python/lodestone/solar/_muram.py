"""A snapshot as MURaM's files, whose axes 0, 1 and 2 are z, x and y. Axis 0 is stored fastest."""

import math
import operator
from pathlib import Path

from .._errors import InputError
from ._box import Box
from ._files import File, staging

_AXES = "zxy"
_PRIMITIVES = (
    "density",
    *(f"velocity_{axis}" for axis in _AXES),
    "internal_energy",
    *(f"mag_field_{axis}" for axis in _AXES),
)
_FILES = {
    **{name: f"result_prim_{number}" for number, name in enumerate(_PRIMITIVES)},
    "temperature": "eosT",
    "pressure": "eosP",
    "electron_density": "eosne",
    "optical_depth": "tau",
    "radiative_heating": "Qtot",
}
_GAUSS_PER_UNIT = math.sqrt(4 * math.pi)


def export_muram(snapshot: File, folder: File, step: int | None = None) -> None:
    """Writes `Header.NNNNNN`, `result_prim_K.NNNNNN`, and what the snapshot has of the gas's files.

    NNNNNN is `step`, or else the snapshot's own.
    """
    box = Box(Path(snapshot).expanduser(), _PRIMITIVES)
    number = box.step if step is None else operator.index(step)
    if number < 0:
        raise InputError(f"step={step} is negative; give the number for the files' names")
    target = Path(folder).expanduser()
    if taken := sorted(target.glob(f"*.{number:06}")):
        raise InputError(f"{taken[0]} exists; choose another folder or step, or delete its files")
    with staging(target) as new:
        (new / f"Header.{number:06}").write_text(_header(box))
        for name, stem in _FILES.items():
            if name in box.fields:
                _write_field(box, name, new / f"{stem}.{number:06}")


def _header(box: Box) -> str:
    """A snapshot does not know its time step, which is left as 0."""
    cells = [len(box.centres(axis)) for axis in _AXES]
    spacings = [box.spacing(axis) for axis in _AXES]
    numbers = [*cells, *spacings, box.time, 0, box.settings["solar"]["alfven_limit"]]
    return " ".join(map(str, numbers)) + "\n"


def _write_field(box: Box, name: str, path: Path) -> None:
    unit = _GAUSS_PER_UNIT if name.startswith("mag_field") else 1
    with path.open("wb") as file:
        for _, values in box.slabs(name):
            file.write((values / unit).astype("<f4").tobytes())
