"""Holds back Ctrl-C and SIGTERM while a run steps, so that all ranks can stop after one step."""

import signal
from types import FrameType
from typing import Any, NoReturn

_USUAL_HANDLERS: dict[int, Any] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
}


class HeldSignals:
    """A signal for which the script has a handler of its own is left to that handler."""

    def __init__(self) -> None:
        self.caught = 0
        self._held = [n for n, usual in _USUAL_HANDLERS.items() if signal.getsignal(n) is usual]

    def __enter__(self) -> "HeldSignals":
        for number in self._held:
            signal.signal(number, self._note)
        return self

    def __exit__(self, *exception: object) -> None:
        for number in self._held:
            signal.signal(number, _USUAL_HANDLERS[number])

    def _note(self, number: int, frame: FrameType | None) -> None:
        if number == self.caught == signal.SIGINT:  # a second Ctrl-C does not wait
            raise KeyboardInterrupt
        self.caught = number


def obey(number: int) -> NoReturn:
    """SIGTERM ends the script with the status that a shell gives for it."""
    if number == signal.SIGINT:
        raise KeyboardInterrupt
    raise SystemExit(128 + number)
