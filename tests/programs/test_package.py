"""The installed package, and the examples built against it."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
from support import BUILD, ROOT, assert_identical, launch

EXAMPLES = ROOT / "docs" / "examples"


def cmake(*arguments, program="cmake"):
    result = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def cached(name):
    """An option that gives a variable the value that it has in this build."""
    entry = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return f"-D{name}={entry[1] if entry else ''}"


def build(source, folder, *options, target="all"):
    cmake(
        "-S",
        source,
        "-B",
        folder,
        "-G",
        "Ninja",
        cached("CMAKE_BUILD_TYPE"),
        cached("CMAKE_CXX_COMPILER"),
        *options,
    )
    cmake("--build", folder, "--parallel", os.cpu_count(), "--target", target)
    return folder


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place and moved to another."""
    folder = tmp_path_factory.mktemp("package")
    cmake("--install", BUILD, "--prefix", folder / "first")
    return shutil.move(folder / "first", folder / "moved prefix")


@pytest.fixture(scope="module")
def examples(prefix):
    flags = (
        "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"
        if cached("LODESTONE_WERROR").endswith("ON")
        else "-Wdev"
    )
    return build(
        prefix / "share/doc/Lodestone/docs/examples",
        prefix.parent / "examples",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        flags,
    )


def test_the_installed_files_do_not_need_the_checkout(prefix, run):
    # Kokkos's own folder is a hint, and ./dev puts it in the checkout.
    kokkos = cached("Kokkos_DIR").split("=")[1]
    for path in prefix.rglob("*.cmake"):
        assert str(ROOT) not in path.read_text().replace(kokkos, ""), path
    result = run(prefix / "share/lodestone/mhd/brio_wu.toml", app=prefix / "bin/lodestone-mhd")
    assert result.times() == [0, 0.1]


def test_cpack_makes_an_archive():
    cmake("--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd(), program="cpack")
    with tarfile.open(next(Path().glob("lodestone-*.tar.gz"))) as archive:
        names = {Path(name).name for name in archive.getnames()}
    assert {"lodestone-mhd", "LodestoneConfig.cmake", "mhd.hpp", "LICENSE"} <= names


def test_add_subdirectory(run):
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(Host LANGUAGES CXX)
        add_subdirectory("{ROOT}" lodestone)
        add_subdirectory("{EXAMPLES}" examples)
    """)
    options = [cached("Kokkos_DIR"), "-DCMAKE_BUILD_TYPE=None"]  # unoptimised, to be quick
    folder = build(".", Path("build").resolve(), *options, target="shallow_water")
    assert run("time.max_steps=2", app=folder / "examples/shallow_water").history()["step"][-1] == 2


def test_a_program_has_the_librarys_vectors_whatever_its_own_flags(prefix):
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(Linked LANGUAGES CXX)
        find_package(Lodestone REQUIRED)
        link_libraries(lodestone::core)
        add_executable(plain "{ROOT}/tests/support/linked_program.cpp")
        add_executable(native "{ROOT}/tests/support/linked_program.cpp")
        target_compile_options(native PRIVATE -march=native)
    """)
    folder = build(".", Path("build").resolve(), f"-DCMAKE_PREFIX_PATH={prefix}")
    header = (prefix / "include/lodestone/detail/vectors.hpp").read_text()
    for name in ("plain", "native"):
        width, error = launch(app=folder / name).splitlines()[-1].split()
        assert float(error) < 1e-13
        assert f"#define LODESTONE_VECTOR_WIDTH {width}\n" in header


def test_new_problem(examples, run):
    balanced = ["problem.push=0", "time.end=0.2"]
    at_rest = run(*balanced, app=examples / "new_problem").history()
    energy = at_rest["magnetic_energy"]
    assert energy[0] == pytest.approx(0.5 * np.sinc(2 / 96) ** 2)  # the curl on 96 cells
    assert energy == pytest.approx(energy[0], rel=2e-3)
    finer = run(*balanced, "mesh.cells=[192,192,1]", app=examples / "new_problem").history()
    assert finer["kinetic_energy"].max() < at_rest["kinetic_energy"].max() / 2 ** (2 * 1.9)
    assert at_rest["max_div_b"].max() < 1e-12
    merging = run(app=examples / "new_problem").history()
    assert merging["kinetic_energy"].max() > 5 * merging["kinetic_energy"][0]


def test_own_modules(examples, run):
    app = examples / "own_modules"
    assert "noble_abel" in launch("--list-modules", app=app)
    result = run(EXAMPLES / "02_own_modules.toml", app=app, ranks=2)
    state = result.read()
    assert state["velocity_x"][0, 32, 2] == pytest.approx(8, rel=0.01)
    assert state["pressure"][0, :, -1] == pytest.approx(np.exp(-0.3 / 0.5), rel=1e-5)
    assert result.history()["total_energy"][0] == pytest.approx(2 * (0.98 / 0.4 + 0.125))


def test_shallow_water(examples, run):
    app = examples / "shallow_water"
    unbroken = run("time.end=0.2", app=app)
    resumed = run("time.end=0.2", "time.max_steps=50", app=app, ranks=3).go(
        "--restart", "auto", app=app, ranks=2
    )
    assert_identical(unbroken.read(), resumed.read())
    assert np.ptp(unbroken.history()["volume"]) < 1e-13
    # Stoker's exact depth between the waves of a dam break from 2 to 1.
    line = run("mesh.cells=[2000,1,1]", "time.end=0.03", app=app).read()
    assert line["depth"][0, 0, 1420] == pytest.approx(1.45384, rel=1e-3)


def test_shallow_water_with_refinement(examples, run):
    app, fine = examples / "shallow_water", ["time.end=0.03", "mesh.cells=[256,256,1]"]
    coarse = [*fine, "mesh.cells=[64,64,1]"]
    adapted = run(*coarse, "refinement.levels=2", "output.level=2", app=app, ranks=2)
    assert np.ptp(adapted.history()["volume"]) < 1e-13
    assert adapted.history()["cells"].max() < 256**2
    reference = run(*fine, app=app).read()["depth"]
    unrefined = run(*coarse, app=app).read()["depth"].repeat(4, 1).repeat(4, 2)
    errors = [np.abs(depth - reference).mean() for depth in (adapted.read()["depth"], unrefined)]
    assert errors[0] < 0.1 * errors[1]


def test_column_physics(examples):
    """Isothermal air over ground as warm gives off the black body's flux."""
    flux = float(launch(app=examples / "column_physics").splitlines()[-1].split()[0])
    assert flux == pytest.approx(5.670374e-8 * 260**4, rel=1e-3)


def test_host_program(examples):
    def times(ranks):
        return dict(
            re.findall(
                r"member (\d) doubled at t = (\S+)",
                launch(app=examples / "host_program", ranks=ranks),
            )
        )

    both = times(5)
    assert 0 < float(both["1"]) < float(both["0"]) < 0.2
    assert times(1) == {"0": both["0"]}


@pytest.mark.parametrize("cells", [[60, 50, 7], [9, 1, 8]])
def test_tile_sweep(examples, run, cells):
    """A faint ripple grows by the factor that its discrete wavenumber gives, in every step."""
    case = [f"mesh.cells={cells}", "alloy.ripple=1e-8", "time.max_steps=5", "time.end=1"]
    result = run(*case, app=examples / "tile_sweep")
    squared = sum(
        (2 * n * np.sin(np.pi * waves / n)) ** 2
        for n, waves in zip(cells, (1, 2, 1), strict=True)
        if n > 1
    )
    growth = (1 + result.times()[-1] / 5 * squared * (1 - 0.03**2 * squared)) ** 5
    first, last = (result.read(index)["mixture"] for index in (0, -1))
    assert growth > 1.001
    assert np.abs(last - growth * first).max() < 1e-20
    assert_identical(result.read(), run(*case, app=examples / "tile_sweep", ranks=3).read())


def test_own_particles_gyrate_round_the_field_as_the_gas_carries_it(examples, run):
    gas = ["problem={name='formula',velocity=[0.3,0,0],field=[0,0,2]}", "mesh.cells=[8,8,1]"]
    charges = "particles.ions={module='charge',charge_over_mass=1.5,velocity=[0.4,0,0]}"
    result = run(*gas, charges, "time.end=1", app=examples / "own_particles")
    ions = result.read(series="ions")
    assert ions["velocity_x"] + 1j * ions["velocity_y"] == pytest.approx(
        0.3 + 0.1 * np.exp(-3j), abs=3e-4
    )


def test_floats_in_an_own_solver_keep_to_their_streamlines_on_any_ranks(examples, run):
    def stream_function(floats):
        x, y = 2 * np.pi * floats["x"], 2 * np.pi * floats["y"]
        return np.sin(x) * np.sin(y) + 0.3 * y

    app = examples / "floats"
    whole = run(app=app)
    first, last = whole.read(0, series="floats"), whole.read(series="floats")
    assert stream_function(last) == pytest.approx(stream_function(first), abs=2e-3)
    assert last["distance"].mean() == pytest.approx(0.718, abs=0.003)  # the current's mean speed
    split = run("time.max_steps=50", app=app, ranks=3)
    split.go("--restart", "auto", app=app, ranks=2)
    assert_identical(last, split.read(series="floats"))


def test_the_first_module_does_what_its_formula_does(examples, run):
    jet = [ROOT / "apps/mhd/inputs/jet.toml", "mesh.cells=[16,1,48]", "time.end=0.5"]
    compiled = run(*jet, "source.free_free.strength=0.05", app=examples / "first_module").read()
    typed = "source.cooling={module='formula',heating='-0.05*density^2*sqrt(temperature)'}"
    assert compiled["pressure"] == pytest.approx(run(*jet, typed).read()["pressure"], rel=1e-10)
    assert compiled["pressure"][-1, 0, -1] < 0.59
