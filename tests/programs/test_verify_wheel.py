"""pip's builds, in a conda-forge Python whose h5py has an HDF5 of its own."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import ROOT
from test_package import cached

TOOLS = ROOT / ".deps/python"
PACKAGES = ["python=3.12", "pip", "scikit-build-core", "pybind11", "h5py", "xarray"]
PIP = ["--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir"]
UNOPTIMISED = "--config-settings=cmake.build-type=None"
KOKKOS = cached("Kokkos_DIR").split("=")[1]
USE = """
import sys
run = lodestone.Simulation("mhd", {"problem.name": "blast", "mesh.cells": [8, 8, 1]}, log=False)
run["density"] = 2

def compare(run):
    with h5py.File("out/snapshot.00000.h5") as file:
        assert (file["density"][()] == 2).all()

run.run(callback=compare)
assert (lodestone.open("out")["pressure"].sel(time=0.2) == run["pressure"]).all()
assert lodestone.__file__.startswith(sys.prefix)
loaded = {line.split()[-1] for line in open("/proc/self/maps") if "libhdf5" in line}
assert {path.startswith(sys.base_prefix) for path in loaded} == {True, False}, loaded
"""


def call(*words, status=0, **variables):
    """Runs a command as in the activated environment."""
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    path = f"{TOOLS / 'bin'}:{os.environ['PATH']}"
    result = subprocess.run(
        list(map(str, words)),
        env=inherited | {"PATH": path, "Kokkos_ROOT": KOKKOS, "OMP_NUM_THREADS": "1"} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert result.returncode == status, result.stdout
    return result.stdout


@pytest.fixture
def python():
    """That of a new virtual environment, which sees the tools."""
    if not TOOLS.exists():
        if not shutil.which("micromamba"):
            pytest.skip("the tools for pip's builds come from micromamba")
        call("micromamba", "create", "-q", "-y", "-p", TOOLS, "-c", "conda-forge", *PACKAGES)
    call(TOOLS / "bin/python", "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    return Path("venv/bin/python").absolute()


def check_installation(python):
    for imports in ("import h5py, lodestone._core", "import lodestone._core, h5py"):
        shutil.rmtree("out", ignore_errors=True)
        assert call(python, "-c", imports + USE) == ""
    assert "weak scaling" in call(python.parent / "lodestone-report", "--help")


def test_a_wheel_and_the_checkout(python):
    folder = f"--config-settings=build-dir={Path('build').absolute()}"  # to compile only once
    call(python, "-m", "pip", "wheel", *PIP, UNOPTIMISED, folder, ROOT)
    wheel = next(Path().glob("lodestone-*.whl"))
    names = zipfile.ZipFile(wheel).namelist()
    assert {"lodestone/py.typed", "lodestone/_core.pyi", "lodestone/solar/_rh.py"} <= set(names)
    assert all(name.startswith("lodestone") for name in names)
    for source in (wheel, ROOT):
        call(python, "-m", "pip", "install", *PIP, UNOPTIMISED, folder, source)
        check_installation(python)
        call(python, "-m", "pip", "uninstall", "-y", "lodestone")


def test_a_git_url(python):
    install = [python, "-m", "pip", "install", *PIP, UNOPTIMISED, f"git+file://{ROOT}"]
    refusal = call(
        *install, "--config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON", status=1
    )
    assert "./dev kokkos" in refusal
    call(*install)
    check_installation(python)
