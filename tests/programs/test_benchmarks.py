"""lodestone-bench and lodestone-report. Nothing here depends on a speed."""

import json
import re
import sys
from pathlib import Path

import pytest
from support import BUILD, launch

BRIEF = ["--repeats", 2, "--seconds", 0, "--json"]


def bench(*arguments, **options):
    return json.loads(launch(*arguments, *BRIEF, app="bench", **options).splitlines()[-1])


def report(*arguments, **options):
    return launch(BUILD / "bin/lodestone-report", *arguments, app=Path(sys.executable), **options)


def write_suite(path, **benchmarks):
    usual = {"cells": 64, "cell_steps_per_second": 1e6, "spread": 0.01, "bytes_per_cell": 200}
    entries = {name: usual | values for name, values in benchmarks.items()}
    Path(path).write_text(json.dumps({"name": "suite", "backend": "B", "benchmarks": entries}))
    return path


def test_the_suite_holds_every_benchmark_and_merges():
    suite = bench("suite", "--cells", 12)
    assert not list(Path().iterdir())
    assert suite["backend"] in ("Serial", "OpenMP", "Cuda")
    assert re.fullmatch(r"\d+\.\d+\.\d+", suite["machine"]["kokkos"])
    results = suite["benchmarks"]
    offered = re.search(r"\{(stream.*?)\}", launch("--help", app="bench"))[1].split(",")
    assert set(results) == set(offered) - {"suite", "halo"}
    for result in results.values():
        assert result["cell_steps_per_second"] > 0
        assert result["bytes_per_cell"] >= 16
        assert result["spread"] >= 0
    traffic = 320 * results["mhd-plm"]["cell_steps_per_second"]
    assert results["mhd-plm"]["bandwidth_share"] == pytest.approx(
        traffic / results["stream"]["bytes_per_second"], rel=1e-4
    )
    Path("here.json").write_text(json.dumps(suite))
    assert "| seismic |" in report("merge", "here.json")
    assert "REGRESSION" not in report("compare", "here.json", "here.json")


@pytest.mark.parametrize("precision", [32, 64])
def test_the_memory_forecast_is_what_a_run_takes(precision):
    setting = f"mhd.precision={precision}"
    forecast = launch(
        "--check", "mesh.cells=[96,96,96]", "output.enabled=false", setting, app="orszag-tang"
    )
    fields, staging = map(int, re.findall(r"(\d+) bytes", forecast))
    taken = 96**3 * bench("mhd-plm", setting, "--cells", 96)["bytes_per_cell"]
    assert 0.99 * fields < taken < 1.01 * (fields + staging)


@pytest.mark.parametrize("name", ["mhd-plm", "solar", "seismic"])
@pytest.mark.parametrize("mode", ["weak", "strong"])
def test_scaling(name, mode):
    result = bench(name, "--cells", 16, "--scaling", mode, ranks=3)
    for ranks in (1, 2, 3):
        part = result[f"on_{ranks}_ranks"]
        assert part["cells"] ** 3 == pytest.approx(16**3 * (ranks if mode == "weak" else 1), 1e-4)
        assert part["efficiency"] * ranks == pytest.approx(
            part["cell_steps_per_second"] / result["on_1_ranks"]["cell_steps_per_second"], rel=1e-4
        )


def test_halo_sizes_and_the_model():
    result = bench("halo", "--cells", 13, ranks=2)
    assert result["message_bytes"] == 8 * 8 * 5 * 18 * 18
    assert result["packing_seconds"] > 0
    known = result | {"step_seconds_alone": 1, "packing_seconds": 0.25}
    Path("halo.json").write_text(json.dumps(known))
    table = report("model", "halo.json", "--rim", 6.5)
    assert "MODEL" in table
    assert "| 2 | 0.104 | 50.0% |" in table
    assert "| 512 |" in table


def test_portability_is_the_harmonic_mean():
    write_suite("a.json", both={"bandwidth_share": 0.2}, one={"bandwidth_share": 0.5})
    write_suite("$b|$.json", both={"bandwidth_share": 0.6})
    table = report("merge", "a.json", "$b|$.json")
    assert "| both | 1 (20%) | 1 (60%) | 30% |" in table
    assert "| one | 1 (50%) |  | 0% |" in table
    assert r"$b\|$ (B)" in table
    pytest.importorskip("matplotlib")
    report("merge", "a.json", "$b|$.json", "--plot", "plot.png")
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({"cell_steps_per_second": 0.96e6}, ""),
        ({"cell_steps_per_second": 0.9e6}, "REGRESSION: slower"),
        ({"cell_steps_per_second": 0.9e6, "spread": 0.3}, ""),
        ({"cell_steps_per_second": 0.5e6, "cells": 8}, "another size: not compared"),
        ({"bytes_per_cell": 220}, "REGRESSION: more memory"),
    ],
)
def test_regressions(change, verdict):
    files = write_suite("old.json", step={}), write_suite("new.json", step=change)
    assert f"| {verdict} |" in report("compare", *files, status=int("REGRESSION" in verdict))


def test_bad_files_and_flags_are_named():
    Path("table.json").write_text("name stream")
    assert "table.json: Expecting value: line 1" in report("merge", "table.json", status=2)
    assert "absent.json" in report("merge", "absent.json", status=2)
    write_suite("null.json", step={"cell_steps_per_second": None})
    assert "null.json: cell_steps_per_second" in report("merge", "null.json", status=2)
    assert "lodestone-bench halo" in report("model", "null.json", status=2)
    assert "mpirun" in launch("halo", app="bench", status=2)
    assert "takes no --scaling" in launch("io", "--scaling", "weak", app="bench", status=2)
