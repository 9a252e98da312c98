#!/usr/bin/env python3
"""Tables, plots and comparisons of the files that `lodestone-bench --json` prints."""

import argparse
import json
import math
import statistics
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class BadInput(Exception):
    pass


@dataclass(frozen=True)
class Result:
    cells: float
    rate: float
    spread: float
    bytes_per_cell: float
    bandwidth_share: float | None


@dataclass(frozen=True)
class Suite:
    label: str
    results: dict[str, Result]


def load(path: Path, name: str) -> dict[str, Any]:
    try:
        report = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise BadInput(
            f"{path}: {error}; give what `lodestone-bench {name} --json` prints"
        ) from None
    if not isinstance(report, dict) or report.get("name") != name:
        raise BadInput(f"{path}: this is not what `lodestone-bench {name} --json` prints")
    return report


def number(path: Path, values: dict[str, Any], key: str, least: float = 1e-300) -> float:
    value = values.get(key)
    if not isinstance(value, int | float) or not least <= value < math.inf:
        raise BadInput(f"{path}: {key} is missing or out of range; run the benchmark again")
    return float(value)


def read_result(path: Path, values: dict[str, Any]) -> Result:
    return Result(
        number(path, values, "cells"),
        number(path, values, "cell_steps_per_second"),
        number(path, values, "spread", 0),
        number(path, values, "bytes_per_cell"),
        number(path, values, "bandwidth_share") if "bandwidth_share" in values else None,
    )


def read_suite(path: Path) -> Suite:
    report = load(path, "suite")
    try:
        results = {name: read_result(path, entry) for name, entry in report["benchmarks"].items()}
        return Suite(f"{path.stem} ({report['backend']})", results)
    except (KeyError, AttributeError) as error:
        raise BadInput(f"{path}: the suite is incomplete ({error}); run it again") from None


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def shares(suites: Sequence[Suite], name: str) -> list[float]:
    """A benchmark that a machine has not run counts as zero."""
    return [
        (suite.results[name].bandwidth_share or 0) if name in suite.results else 0
        for suite in suites
    ]


def solver_names(suites: Sequence[Suite]) -> list[str]:
    names = dict.fromkeys(name for suite in suites for name in suite.results)
    return [name for name in names if any(shares(suites, name))]


def merged_table(suites: Sequence[Suite]) -> str:
    def cell(result: Result | None) -> str:
        return f"{result.rate / 1e6:.4g} ({result.bandwidth_share or 0:.0%})" if result else ""

    rows = [
        [
            name,
            *(cell(suite.results.get(name)) for suite in suites),
            f"{statistics.harmonic_mean(shares(suites, name)):.0%}",
        ]
        for name in solver_names(suites)
    ]
    table = markdown(["Benchmark", *(suite.label for suite in suites), "Portability"], rows)
    return f"Million cell-steps per second (share of measured bandwidth)\n\n{table}"


def plot(suites: Sequence[Suite], path: Path) -> None:
    from matplotlib.figure import Figure  # only a plot needs it

    names = solver_names(suites)
    figure = Figure(figsize=(11, 1.5 + 0.17 * len(names) * len(suites)), layout="constrained")
    rates, efficiencies = figure.subplots(1, 2, sharey=True)
    height = 0.8 / len(suites)
    bars = []
    for n, suite in enumerate(suites):
        places = [row - 0.4 + (n + 0.5) * height for row in range(len(names))]
        values = [suite.results[name].rate / 1e6 if name in suite.results else 0 for name in names]
        bars.append(rates.barh(places, values, height, log=True))
        efficiencies.barh(places, [100 * shares(suites, name)[n] for name in names], height)
    rates.set_yticks(range(len(names)), names)
    rates.invert_yaxis()
    rates.set_xlabel("million cell-steps per second")
    efficiencies.set_xlabel("least traffic, in % of measured bandwidth")
    efficiencies.legend(bars, [suite.label.replace("$", r"\$") for suite in suites])
    figure.savefig(path, dpi=90)


def merge(arguments: argparse.Namespace) -> int:
    suites = [read_suite(path) for path in arguments.files]
    print(merged_table(suites))
    if arguments.plot:
        try:
            plot(suites, arguments.plot)
        except (ImportError, OSError, ValueError) as error:
            raise BadInput(f"cannot draw {arguments.plot}: {error}") from None
    return 0


def verdict(old: Result, new: Result | None, tolerance: float) -> str:
    if new is None:
        return "REGRESSION: missing"
    if new.cells != old.cells:
        return "another size: not compared"
    if new.rate < old.rate * (1 - max(tolerance, (old.spread + new.spread) / 2)):
        return "REGRESSION: slower"
    if new.bytes_per_cell > old.bytes_per_cell * (1 + tolerance):
        return "REGRESSION: more memory"
    return ""


def compare(arguments: argparse.Namespace) -> int:
    old, new = read_suite(arguments.old), read_suite(arguments.new)
    rows = []
    for name, before in old.results.items():
        after = new.results.get(name)
        change = f"{after.rate / before.rate - 1:+.1%}" if after else ""
        rows.append([name, change, verdict(before, after, arguments.tolerance)])
    print(markdown(["Benchmark", "Change in rate", "Verdict"], rows))
    return int(any(row[2].startswith("REGRESSION") for row in rows))


def model(arguments: argparse.Namespace) -> int:
    """Cubic blocks of the MHD step, cut along one more axis with each of the first doublings."""
    report = load(arguments.file, "halo")
    edge, ghosts, step, exchanges, measured_bytes, packing = (
        number(arguments.file, report, key)
        for key in (
            "block_cells",
            "ghost_layers",
            "step_seconds_alone",
            "exchanges_per_step",
            "message_bytes",
            "packing_seconds",
        )
    )
    latency = 1e-6 * arguments.latency
    layers = 2 * ghosts + 1  # at both ends, and the last face
    stored = edge + layers
    rows = []
    for doublings in range(10):
        cuts = min(doublings, 3)
        size = 64 * (stored**3 - edge**cuts * stored ** (3 - cuts))
        inner = step / exchanges * max(1 - layers / edge, 0) ** cuts
        travel = (3**cuts - 1) * latency + size / (1e9 * arguments.bandwidth)
        exposed = packing * size / measured_bytes + max(travel - inner, 0)
        computing = step * (1 + arguments.rim / edge) ** cuts
        total = computing + exchanges * exposed + doublings * latency
        rows.append([str(2**doublings), f"{size / 1e6:.3g}", f"{step / total:.1%}"])
    print("A MODEL of weak scaling, not a measurement\n")
    print(markdown(["Devices", "MB per exchange", "Efficiency"], rows))
    return 0


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("expected a finite number above 0")
    return float(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lodestone-report", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="command")
    merging = commands.add_parser("merge", help="a table of suites, with their portability")
    merging.add_argument("files", type=Path, nargs="+")
    merging.add_argument("--plot", type=Path, help="also draw it to this file")
    merging.set_defaults(command=merge)
    comparing = commands.add_parser("compare", help="exit with 1 if a suite has regressed")
    comparing.add_argument("old", type=Path)
    comparing.add_argument("new", type=Path)
    comparing.add_argument("--tolerance", type=positive, default=0.05, help="a share (0.05)")
    comparing.set_defaults(command=compare)
    modelling = commands.add_parser("model", help="weak scaling, from the halo benchmark")
    modelling.add_argument("file", type=Path)
    modelling.add_argument("--bandwidth", type=positive, default=12.5, help="GB/s a device (12.5)")
    modelling.add_argument("--latency", type=positive, default=5, help="microseconds (5)")
    modelling.add_argument("--rim", type=positive, default=12, help="layers lost at a cut (12)")
    modelling.set_defaults(command=model)
    return parser


def main() -> int:
    arguments = make_parser().parse_args()
    try:
        return int(arguments.command(arguments))
    except BadInput as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
