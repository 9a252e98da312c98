import itertools

import pytest

pytest.register_assert_rewrite("support")

from support import Run  # noqa: E402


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
