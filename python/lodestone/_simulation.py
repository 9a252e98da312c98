"""A run of one of the programs, which a script steps, reads and changes."""

import copy
import math
import os
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ._assignment import Array, flat_arrays, shape_of
from ._errors import InputError, RunError
from ._process import OpenRun
from ._settings import Settings, from_toml, to_toml
from ._signals import HeldSignals, obey

Path = str | os.PathLike[str]

# The ranks agree on the largest of their wishes. A signal's number is larger than both of these.
_GO_ON, _PAUSE = 0, 1


class Communicator(Protocol):
    """An intracommunicator of mpi4py."""

    def py2f(self) -> int:
        """Its number in MPI's Fortran interface."""


def _file_among(inputs: tuple[Path | Settings, ...]) -> bytes:
    files = [os.fsencode(given) for given in inputs if not isinstance(given, Mapping)]
    if len(files) > 1 or files == [b""]:
        raise InputError("name one input file at most, and give other settings in a dictionary")
    return files[0] if files else b""


def _restart_from(restart: Path | None) -> bytes:
    if restart == "":
        raise InputError('restart needs a checkpoint file or the word "auto"')
    if restart is None or restart == "auto":
        return os.fsencode(restart or "")
    return os.fsencode(os.path.abspath(os.path.expanduser(restart)))


def _number_of(comm: Communicator | None) -> int | None:
    if comm is not None and not (comm and hasattr(comm, "py2f")):
        raise InputError(f"comm must be a communicator of mpi4py that has this rank, not {comm!r}")
    return None if comm is None else comm.py2f()


class Simulation:
    """A run of the program "mhd", "solar", "seismic", "cloud" or "aero".

    `inputs` are at most one input file, and dictionaries whose keys override it and one another.
    `restart` is a checkpoint, or "auto" for the newest one in the output folder, if there is any.
    `comm` holds the ranks that take part, by default all; they must all make the same calls.
    With `log=False` nothing is printed, and the log's warnings become Python's.
    """

    def __init__(
        self,
        program: str,
        *inputs: Path | Settings,
        restart: Path | None = None,
        comm: Communicator | None = None,
        log: bool = True,
    ) -> None:
        overrides = to_toml(given for given in inputs if isinstance(given, Mapping))
        self._program = program
        self._run = OpenRun(
            program, _file_among(inputs), overrides, _restart_from(restart), _number_of(comm), log
        )
        weakref.finalize(self, self._run.close_if_safe).atexit = False
        core = self._run.core
        self._settings = from_toml(core.settings())
        self._units = core.units()
        self._rank = core.rank()

    def __repr__(self) -> str:
        stage = "finished" if self.finished else "unfinished"
        return f"<Simulation {self._program!r} at step {self.steps}, time {self.time}, {stage}>"

    @property
    def time(self) -> float:
        return self._run.time

    @property
    def steps(self) -> int:
        """How many have been taken, counting those before a restart."""
        return self._run.steps

    @property
    def finished(self) -> bool:
        """True once the run has reached its end or a limit, has failed, or is closed."""
        return self._run.finished

    @property
    def rank(self) -> int:
        """This process's number among the ranks of the run."""
        return self._rank

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of every setting in force, by dotted key."""
        return copy.deepcopy(self._settings)

    @property
    def fields(self) -> dict[str, str]:
        """The names that can be read, each with its unit."""
        return dict(self._units)

    @property
    def settable(self) -> list[str]:
        """The fields that make up the state. Setting some of them keeps the others."""
        return self._run.core.settable()

    def step(self) -> None:
        """Takes one step, and writes the files that fall due. A finished run takes none."""
        self._advance(math.inf, asks_to_pause=lambda: True)

    def run(
        self,
        until: float | None = None,
        *,
        callback: Callable[["Simulation"], object] | None = None,
        every: int = 1,
    ) -> None:
        """Steps to the end, or to exactly the time `until`, from where it can go on.

        `callback(simulation)` is called after each step whose number is a multiple of `every`. If
        it returns True, on any rank, `run` returns. Ctrl-C ends the step, writes a checkpoint and
        raises KeyboardInterrupt, after which the run can go on too.
        """
        if every < 1:
            raise InputError(f"every={every}; give a number of steps, of at least 1")
        landing = math.inf if until is None else self._landing_for(float(until))

        def asks_to_pause() -> bool:
            if callback is None or self.steps % every != 0:
                return False
            self._flush()
            answer = callback(self)
            return isinstance(answer, bool | np.bool_) and bool(answer)

        self._advance(landing, asks_to_pause)

    def checkpoint(self) -> None:
        """Writes a checkpoint now."""
        self._require_unfinished("write a checkpoint")
        if not self._settings["output.enabled"] or not self._settings["output.checkpoints"]:
            raise InputError("a checkpoint needs output.enabled and output.checkpoints to be true")
        with self._run.working() as core:
            core.checkpoint()
            core.flush()

    def close(self) -> None:
        """Ends the run with its last files, and frees its memory and its output folder."""
        self._run.close()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is not None and self._run.ranks > 1:
            self._run.release()  # the other ranks may never come to write the last files
        self.close()

    def __contains__(self, name: object) -> bool:
        return name in self._units

    def __iter__(self) -> Iterator[str]:
        return iter(self._units)

    def __getitem__(self, name: str) -> Array:
        return self.read(name)

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self.update({name: values})

    def read(self, name: str, level: int = 0) -> Array:
        """A copy of the whole field, shaped (z, y, x), on every rank.

        A refined run gives the uniform mesh of `level`, as its snapshots do.
        """
        self._require_field(name)
        core = self._run.core
        values: Array = np.empty(shape_of(core, name, self._checked_level(level)))
        core.read(name, level, values.reshape(-1))
        return values

    def update(self, fields: Mapping[str, ArrayLike] | None = None, /, **more: ArrayLike) -> None:
        """Sets several fields at once, from anything that broadcasts to their shapes.

        If the values are refused, with an InputError, the state stays as it was.
        """
        self._require_unfinished("set a field")
        with self._run.working() as core:
            core.set(flat_arrays(core, {**(fields or {}), **more}))

    def coordinates(self, name: str | None = None, level: int = 0) -> tuple[Array, Array, Array]:
        """The x, y and z of the cells' centres, or of a field's values, shaped to broadcast."""
        if name is not None:
            self._require_field(name)
        x, y, z = self._run.core.coordinates(name or "", self._checked_level(level))
        return np.reshape(x, (1, 1, -1)), np.reshape(y, (1, -1, 1)), np.reshape(z, (-1, 1, 1))

    def _advance(self, landing: float, asks_to_pause: Callable[[], bool]) -> None:
        wish, core = _GO_ON, self._run.core
        with HeldSignals() as signals:
            while wish == _GO_ON and not self.finished and self.time < landing:
                with self._run.working() as core:
                    core.step(landing)
                own_wish = _PAUSE if asks_to_pause() else _GO_ON
                wish = core.largest(signals.caught or own_wish)
            with self._run.working() as core:
                if wish > _PAUSE and not self.finished:
                    core.checkpoint()
                core.flush()
            wish = core.largest(signals.caught)  # one may have come while the files were written
        if wish > _PAUSE:
            obey(wish)

    def _flush(self) -> None:
        """The script may use HDF5 or read the files, so none must be left half written."""
        with self._run.working() as core:
            core.flush()

    def _landing_for(self, until: float) -> float:
        """The time of the step that ends at `until`, bar the round-off in a script's sums."""
        end = float(self._settings["time.end"])
        for near in (self.time, end):
            if math.isclose(until, near, rel_tol=1e-14):
                return near
        if not self.time < until < end:
            raise InputError(
                f"until={until} must lie between the run's time, {self.time}, and time.end = {end}"
            )
        dt = self._run.core.fixed_dt()
        return until if dt is None else _whole_steps(until, dt)

    def _checked_level(self, level: int) -> int:
        finest = self._settings.get("refinement.levels", 0)
        if not 0 <= level <= finest:
            raise InputError(f"level={level} must be from 0 to refinement.levels = {finest}")
        return level

    def _require_field(self, name: str) -> None:
        if name not in self._units:
            raise KeyError(f"the run has no field {name!r}; it has {', '.join(self._units)}")

    def _require_unfinished(self, action: str) -> None:
        if self.finished:
            raise RunError(f"cannot {action}: the run has finished; run(until=...) only pauses it")


def _whole_steps(until: float, dt: float) -> float:
    """The library rounds the time after a fixed step to 15 digits, and so does this."""
    count = until / dt
    if abs(count - round(count)) > 1e-6:
        raise InputError(
            f"until={until} is not a multiple of this run's fixed step of {dt}; the nearest are "
            f"{math.floor(count) * dt:.15g} and {math.ceil(count) * dt:.15g}"
        )
    return float(f"{round(count) * dt:.15g}")
