import itertools
import os
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "refinement_support")

from support import BUILD, Run  # noqa: E402

# The tests, and the scripts that they start, import the Python package of this build.
sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")]))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp()))


@pytest.fixture
def run(tmp_path):
    """Runs a program into a new output folder."""
    numbers = itertools.count()
    return lambda *arguments, **options: Run(tmp_path / f"run{next(numbers)}").go(
        *arguments, **options
    )


@pytest.fixture
def other_build():
    if "LODESTONE_OTHER_BUILD" not in os.environ:
        pytest.skip("set LODESTONE_OTHER_BUILD to the build folder of another back end")
    return Path(os.environ["LODESTONE_OTHER_BUILD"])
