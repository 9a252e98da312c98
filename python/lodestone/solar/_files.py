"""The paths that a script gives, and outputs that appear either whole or not at all."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import h5py

from .._errors import InputError

File = str | os.PathLike[str]
Files = File | Iterable[File]

_MARK = "lodestone.solar"


def as_paths(files: Files) -> list[Path]:
    listed = [files] if isinstance(files, str | os.PathLike) else files
    return [Path(file).expanduser() for file in listed]


@contextlib.contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A temporary folder, whose files move into `folder` if the block ends without an error."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        temporary = tempfile.TemporaryDirectory(prefix=".partial.", dir=folder)
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}; choose another") from None
    with temporary as name:
        yield Path(name)
        for path in list(Path(name).iterdir()):
            path.replace(folder / path.name)


def _is_earlier_output(path: Path) -> bool:
    with contextlib.suppress(OSError), h5py.File(path, "r") as file:
        return str(file.attrs.get("written_by")) == _MARK
    return False


@contextlib.contextmanager
def new_hdf5(output: File) -> Iterator[Any]:
    """The new file replaces only an earlier output of this package, and so never an input."""
    path = Path(output).expanduser()
    if path.exists() and not _is_earlier_output(path):
        raise InputError(
            f"{path} exists, and is no earlier output of {_MARK}; "
            "choose another output, or delete it"
        )
    with staging(path.parent) as folder, h5py.File(folder / path.name, "w") as file:
        file.attrs["written_by"] = _MARK
        yield file
