"""Runs Lodestone's programs from Python, and reads what they write."""

import importlib
from typing import TYPE_CHECKING

from ._errors import InputError, RunError

__all__ = ["InputError", "RunError", "Simulation", "open", "solar"]

if TYPE_CHECKING:
    from . import solar
    from ._results import open
    from ._simulation import Simulation
else:
    # Each is imported at its first use, so that reading needs no MPI and running no xarray.
    _HOMES = {"Simulation": "._simulation", "open": "._results"}

    def __getattr__(name):
        if name == "solar":
            return importlib.import_module(".solar", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module 'lodestone' has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES[name], __name__), name)

    def __dir__():
        return __all__
