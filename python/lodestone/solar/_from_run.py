"""A run's series of horizontal slices as a file of maps."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _results
from .._errors import InputError
from ._box import solar_settings
from ._files import File
from ._maps import UNITS, Extent, write_maps

_VOLTS_PER_CM = 1e-8  # of 1 cm/s times 1 gauss
# E = -v x B is the product of the first two of these fields less that of the last two.
_FACTORS = {
    "electric_field_x": ("velocity_z", "mag_field_y", "velocity_y", "mag_field_z"),
    "electric_field_y": ("velocity_x", "mag_field_z", "velocity_z", "mag_field_x"),
}


def maps_from_run(
    folder: File, output: File, series: str = "plane", fields: str | Iterable[str] | None = None
) -> Extent:
    """Writes slices across z as maps for `bottom.path`, and returns the size and time they cover.

    By default `fields` are all that the series has of the density, temperature, velocity and
    magnetic field. `electric_field_x` and `electric_field_y` are computed if they are named.
    """
    data = _results.open(folder, series)
    source = f"the series {series!r} in {folder}"
    settings = solar_settings(data.attrs, source)
    _require_horizontal(data, settings, series, source)
    names = _chosen(fields, data, source)

    def stored(name: str, number: int) -> NDArray[Any]:
        values: NDArray[Any] = data[name][number, 0].values
        if not np.isfinite(values).all():
            raise InputError(f"file {number} of {source} has no finite {name}; leave it out")
        return values

    def read(name: str, number: int) -> NDArray[Any]:
        if name not in _FACTORS:
            return stored(name, number)
        a, b, c, d = (stored(factor, number) for factor in _FACTORS[name])
        return np.asarray(_VOLTS_PER_CM * (a * b - c * d))

    times = data["time"].values - data["time"].values[0]
    write_maps(output, (times, data["y"].values, data["x"].values), names, read)
    size = np.subtract(settings["mesh"]["upper"], settings["mesh"]["lower"], dtype=float)
    return Extent((float(size[0]), float(size[1])), float(times[-1]))


def _require_horizontal(data: Any, settings: dict[str, Any], series: str, source: str) -> None:
    output = settings["output"]
    keys = output if series == "snapshot" else output.get("series", {}).get(series, {})
    if data.sizes.get("z") != 1 or set(keys.get("slice", {})) - {"z"}:
        raise InputError(
            f"{source} is not a slice across z; run with a table such as [output.series.plane] "
            "that has slice.z and an interval, and neither slice.x nor slice.y"
        )


def _chosen(fields: str | Iterable[str] | None, data: Any, source: str) -> list[str]:
    if fields is None:
        fields = [name for name in UNITS if name in data]
    names = list(dict.fromkeys([fields] if isinstance(fields, str) else fields))
    if unknown := [name for name in names if name not in UNITS]:
        raise InputError(f"maps cannot hold {unknown[0]!r}; choose among {', '.join(UNITS)}")
    if not names:
        raise InputError(f"{source} gives no field; maps need one of {', '.join(UNITS)}")
    needed = dict.fromkeys(part for name in names for part in _FACTORS.get(name, [name]))
    if lacking := [name for name in needed if name not in data]:
        raise InputError(
            f"{source} lacks {', '.join(lacking)}; "
            "run again with more in the series' fields, or ask for other fields"
        )
    return names
