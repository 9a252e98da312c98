"""For the tests of the Python package."""

import importlib
import os
import sys
import textwrap
from pathlib import Path

import pytest
from support import BUILD, launch

IS_BUILT = any(BUILD.glob("python/lodestone/_core.*.so"))
NEEDS_PACKAGE = pytest.mark.skipif(not IS_BUILT, reason="the Python package was not built")
lodestone = importlib.import_module("lodestone") if IS_BUILT else None
BLAST = {"problem.name": "blast", "mesh.cells": [16, 12, 1]}
NO_FILES = {"output.enabled": False}
SMALL_CASES = {
    "mhd": BLAST,
    "solar": {"mesh.cells": [6, 5, 40], "mesh.upper": [0.75e8, 0.625e8, 2.16e8]},
    "seismic": {
        "mesh": {"cells": [20, 20, 20], "lower": [-6, -6, -2.4], "upper": [6, 6, 9.6]},
        "absorber.cells": 4,
        "source.rows": ["0.1 0.1 1.1 0 0.1 4 30 60 70"],
        "stations.rows": ["1.1 0.5 0 A fsb"],
        "output.fields": ["velocity_z", "stress_xy", "density"],
    },
    "cloud": {"mesh.cells": [10, 8, 20]},
    "aero": {"mesh.cells": [16, 1, 12]},
}

os.environ["OMP_NUM_THREADS"] = "1"  # as the programs have in the other tests


def as_arguments(settings, prefix=""):
    """The same settings for a command line."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from as_arguments(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={str(value).lower() if isinstance(value, bool) else value}"


def script(text, **options):
    """Runs it in a new Python, and returns what it printed."""
    opening = f"import lodestone, numpy as np\nBLAST, NO_FILES = {BLAST}, {NO_FILES}\n"
    Path("script.py").write_text(opening + textwrap.dedent(text))
    return launch("-B", "script.py", app=Path(sys.executable), **options)
