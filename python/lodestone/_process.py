"""The life of MPI, Kokkos and the runs in this process, from the first Simulation to the exit."""

import atexit
import contextlib
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator

from . import _core
from ._errors import InputError, RunError

_starter: int | None = None  # the number of the process that started Kokkos
_exited = False
_open_runs: list["OpenRun"] = []  # in the order of their making, which is the same on all ranks


def _obstacle() -> str:
    """Why the library cannot be called from here; empty if it can."""
    if _starter not in (None, os.getpid()):
        return (
            "a process that was forked after its parent's first Simulation cannot run one; "
            'use multiprocessing.get_context("spawn")'
        )
    if threading.current_thread() is not threading.main_thread():
        return "only the main thread can use a Simulation; run several at once in processes"
    return "Python is exiting, and Lodestone has already shut down" if _exited else ""


def _require_no_obstacle() -> None:
    if obstacle := _obstacle():
        raise RunError(obstacle)


def _start(ranks: int | None) -> None:
    global _starter
    _require_no_obstacle()
    if _starter is None:
        _core.start(ranks)
        _starter = os.getpid()
        atexit.register(_shut_down)


def _shut_down() -> None:
    """Python calls this before mpi4py ends MPI."""
    global _exited
    if _starter != os.getpid():
        return
    if hasattr(sys, "last_value") and not hasattr(sys, "ps1"):  # an exception ended the script
        sys.stdout.flush()
        _core.abort_other_ranks()
    for run in list(_open_runs):
        try:
            run.close()
        except RunError:
            traceback.print_exc()
    _exited = True
    _core.finish()


def _in_python_terms(message: str) -> str:
    message = message.replace("--restart auto", 'restart="auto"')
    if f"in use by another run, process {os.getpid()} on" in message:
        return f"{message}. That is this process, so close() its other Simulation"
    return message


class OpenRun:
    """A run of the library, which passes on its log and is closed by the exit at the latest."""

    def __init__(
        self,
        program: str,
        file: bytes,
        overrides: bytes,
        restart: bytes,
        ranks: int | None,
        log: bool,
    ) -> None:
        _start(ranks)
        try:
            self._core = _core.Run(program, file, overrides, restart, ranks)
        except InputError as error:
            raise InputError(_in_python_terms(str(error))) from None
        _open_runs.append(self)
        self._log = log
        self.ranks = self._core.ranks()
        self.failure = ""
        self.time, self.steps, self.finished = 0.0, 0, False
        self._note_progress()

    @property
    def core(self) -> _core.Run:
        _require_no_obstacle()
        if self.ranks > 1 and not _core.mpi_is_running():
            raise RunError("MPI has been finalised, so this Simulation can go no further")
        return self._core

    @contextlib.contextmanager
    def working(self) -> Iterator[_core.Run]:
        """For calls that may move the clock, write to the log or fail the run."""
        core = self.core
        if self.failure:
            raise RunError(f"the run has failed: {self.failure}")
        if self not in _open_runs:
            raise RunError("this Simulation is closed")
        try:
            yield core
        except RunError as error:
            self.failure = _in_python_terms(str(error))
            raise RunError(self.failure) from None
        finally:
            self._note_progress()

    def close(self) -> None:
        """Collective, unless the run has finished."""
        if self not in _open_runs:
            return
        _require_no_obstacle()
        try:
            if not self.finished and (self.ranks == 1 or _core.mpi_is_running()):
                with self.working() as core:
                    core.stop()
        finally:
            self.release()

    def release(self) -> None:
        """Frees the run without its last files, and without waiting for other ranks."""
        if self in _open_runs:
            _open_runs.remove(self)
            self._core.release()
            self.finished = True

    def close_if_safe(self) -> None:
        """For the garbage collector, which may come at another moment on each rank."""
        if not _obstacle() and (self.ranks == 1 or self.finished):
            self.close()

    def _note_progress(self) -> None:
        self.time = self._core.time()
        self.steps = self._core.steps()
        self.finished = self._core.finished() or bool(self.failure)
        for line in self._core.take_log().splitlines():
            if self._log:
                print(line, flush=True)
            elif line.startswith("warning: "):
                warnings.warn(line.removeprefix("warning: "), RuntimeWarning, stacklevel=1)
