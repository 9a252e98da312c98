"""A series of FITS magnetograms as a file of maps."""

import itertools
import operator
import re
import warnings
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError
from ._files import File, Files, as_paths
from ._magnetogram import Magnetogram
from ._maps import Extent, write_maps

_SEGMENTS = {"x": "Bp", "y": "Bt", "z": "Br"}  # HMI's names: westward, southward and outward
_PIXEL_TOLERANCE = 0.01  # the Sun's distance changes during a series


def maps_from_fits(
    output: File, files: Files = (), *, x: Files = (), y: Files = (), z: Files = (), pad: int = 0
) -> Extent:
    """Writes magnetograms as maps for `bottom.path`, and returns the size and time they cover.

    Among `files`, those named like `*.Bp.fits`, `*.Bt.fits` and `*.Br.fits` are B_x, -B_y and B_z,
    and any other is B_z. `x`, `y` and `z` take files of the westward, northward and upward field.
    `pad` adds so many pixels of zeros on every side.
    """
    if operator.index(pad) < 0:
        raise InputError(f"pad={pad} is negative; give the number of pixels to add on each side")
    paths = _by_component(as_paths(files), {"x": as_paths(x), "y": as_paths(y), "z": as_paths(z)})
    series = {axis: [Magnetogram(path) for path in paths[axis]] for axis in paths}
    times = _sort_by_time(series)
    first = series["z"][0]
    for magnetogram in itertools.chain(*series.values()):
        _require_same_pixels(magnetogram, first)
    (dx, dy), (ny, nx) = first.pixel, (count + 2 * pad for count in first.shape)
    axes = (np.array(times), (np.arange(ny) + 0.5) * dy, (np.arange(nx) + 0.5) * dx)
    blanks: dict[Path, int] = {}

    def read(name: str, number: int) -> NDArray[np.float32]:
        return np.pad(_component(series[name[-1]][number], blanks), pad)

    write_maps(output, axes, [f"mag_field_{axis}" for axis in series], read)
    if blanks:
        counts = f"{sum(blanks.values())} blank pixels in {len(blanks)} of the files"
        worst = max(blanks, key=blanks.__getitem__)
        warnings.warn(f"{counts} were set to 0, the most in {worst}", RuntimeWarning, stacklevel=2)
    return Extent((nx * dx, ny * dy), times[-1])


def _named_axis(path: Path) -> str | None:
    for axis, segment in _SEGMENTS.items():
        if re.search(rf"(^|[._-]){segment}\.", path.name, re.IGNORECASE):
            return axis
    return None


def _component(magnetogram: Magnetogram, blanks: dict[Path, int]) -> NDArray[np.float32]:
    """Notes in `blanks` how many pixels had no value."""
    values = magnetogram.read()
    blank = ~np.isfinite(values)
    if blank.any():
        blanks[magnetogram.path] = int(blank.sum())
        values[blank] = 0
    return -values if _named_axis(magnetogram.path) == "y" else values


def _by_component(files: list[Path], given: dict[str, list[Path]]) -> dict[str, list[Path]]:
    for axis, paths in given.items():
        for path in paths:
            if (named := _named_axis(path)) not in (None, axis):
                raise InputError(f"{path} is given as {axis}; by its name it belongs in {named}")
    for path in files:
        given[_named_axis(path) or "z"].append(path)
    if not any(given.values()):
        raise InputError("no FITS file is given; if a pattern was to find them, check it")
    return given if given["x"] or given["y"] else {"z": given["z"]}


def _sort_by_time(series: dict[str, list[Magnetogram]]) -> list[float]:
    """Sorts each component in place, and returns the seconds since the first map."""
    everything = list(itertools.chain(*series.values()))
    if all(len(maps) == 1 for maps in series.values()) and not any(m.time for m in everything):
        return [0.0]
    by_date = {axis: _by_date(maps, everything[0]) for axis, maps in series.items()}
    dated = {date: m for maps in by_date.values() for date, m in maps.items()}
    dates = sorted(dated)
    for axis, maps in by_date.items():
        if lacking := [date for date in dates if date not in maps]:
            raise InputError(
                f"{dated[lacking[0]].path} has no file of B_{axis} ({_SEGMENTS[axis]}) at the same "
                "time; give all three components for each time, or only B_z"
            )
        series[axis] = [maps[date] for date in dates]
    return [(date - dates[0]).total_seconds() for date in dates]


def _by_date(maps: list[Magnetogram], first: Magnetogram) -> dict[datetime, Magnetogram]:
    found: dict[datetime, Magnetogram] = {}
    for magnetogram in maps:
        path, time = magnetogram.path, magnetogram.time
        if time is None:
            raise InputError(f"{path} has no readable time; set its T_REC, T_OBS or DATE-OBS")
        if first.time and time.scale != first.time.scale:
            raise InputError(
                f"{path} is timed in {time.scale}, and {first.path} in {first.time.scale}; "
                "give all files the same keyword of time"
            )
        if time.date in found:
            raise InputError(
                f"{path} and {found[time.date].path} hold one component at the same time; "
                "leave one out, or give the components as x, y and z"
            )
        found[time.date] = magnetogram
    return found


def _require_same_pixels(magnetogram: Magnetogram, first: Magnetogram) -> None:
    def describe(m: Magnetogram) -> str:
        pixel = f"{m.pixel[0] / 1e5:.4g} by {m.pixel[1] / 1e5:.4g} km"
        return f"{m.path} has {m.shape[1]} by {m.shape[0]} pixels of {pixel}"

    alike = np.allclose(magnetogram.pixel, first.pixel, rtol=_PIXEL_TOLERANCE, atol=0)
    if magnetogram.shape != first.shape or not alike:
        raise InputError(
            f"{describe(magnetogram)}, but {describe(first)}; crop or remap them to the same pixels"
        )
