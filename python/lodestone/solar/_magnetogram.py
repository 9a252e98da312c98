"""One FITS magnetogram: its time, its pixels, and its values in gauss with north up."""

import contextlib
import importlib
import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError

_GAUSS = {"g": 1.0, "gauss": 1.0, "mx/cm2": 1.0, "mxcm-2": 1.0, "t": 1e4, "tesla": 1e4}
_CENTIMETRES = {"cm": 1.0, "m": 1e2, "km": 1e5, "Mm": 1e8}
_DEGREES = {"deg": 1.0, "degree": 1.0, "degrees": 1.0, "arcsec": 1 / 3600}
_SOLAR_RADIUS = 6.96e8  # in m, as HMI has it
_LARGEST_TILT = math.sin(math.radians(1))
_JSOC_TIME = re.compile(r"(\d{4})\.(\d\d)\.(\d\d)_([\d:.]+)(?:_(\w+))?")


class Moment(NamedTuple):
    """Leap seconds are not counted, so only moments on the same `scale` can be compared."""

    date: datetime
    scale: str


def _parse_time(text: str, usual_scale: str) -> Moment:
    scale = usual_scale
    if parts := _JSOC_TIME.fullmatch(text):
        text, scale = "{}-{}-{}T{}".format(*parts.groups()), parts[5] or scale
    date = datetime.fromisoformat(text)
    return Moment(date.replace(tzinfo=date.tzinfo or UTC), "UTC" if scale == "UT" else scale)


def _import_fits() -> Any:
    try:
        return importlib.import_module("astropy.io.fits")
    except ImportError as error:
        raise ImportError(
            "reading FITS files needs astropy; install it, or lodestone with its extra [fits]"
        ) from error


@contextlib.contextmanager
def _first_image(path: Path) -> Iterator[tuple[Any, Any]]:
    """The unscaled image and the primary header. astropy can miss the blanks of those it scales."""
    fits = _import_fits()
    try:
        with fits.open(path, do_not_scale_image_data=True, memmap=False) as parts:
            images = (part for part in parts if part.is_image or type(part) is fits.CompImageHDU)
            image = next((part for part in images if part.shape), None)
            if image is None or len(image.shape) != 2:
                raise InputError(f"{path} has no 2-D image; give a file for each map")
            yield image, parts[0].header
    except (InputError, MemoryError):
        raise
    except Exception as error:  # astropy's errors for damaged files share no narrower base
        raise InputError(f"cannot read {path}: {error}; give a whole FITS file") from None


class Magnetogram:
    """What the header says. The values are read only on request."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _first_image(path) as (image, primary):
            self._headers = (image.header, primary)
            self.shape: tuple[int, int] = image.shape
            self.time = self._time()
            self.pixel = (self._pixel(1), self._pixel(2))  # along x and y, in cm
            self._steps = (self._direction(2), self._direction(1))
            self._gauss = self._unit()
            del self._headers  # a long series would hold too many

    def read(self) -> NDArray[np.float32]:
        """Shaped (y, x), with NaN where the file is blank."""
        with _first_image(self.path) as (image, _):
            header, stored = image.header.copy(), image.data
            values = stored * float(header.get("BSCALE", 1)) + float(header.get("BZERO", 0))
            if stored.dtype.kind in "iu" and "BLANK" in header:
                values[stored == header["BLANK"]] = np.nan
        return np.asarray(self._gauss * values[:: self._steps[0], :: self._steps[1]], np.float32)

    def _refuse(self, fault: str, remedy: str) -> InputError:
        return InputError(f"{self.path}: {fault}; {remedy}")

    def _text(self, key: str) -> str:
        values = (header.get(key) for header in self._headers)
        return next((str(v).strip() for v in values if isinstance(v, str | int | float)), "")

    def _number(self, key: str, default: float = 0) -> float:
        """JSOC writes a missing value as nothing, or as a word."""
        with contextlib.suppress(ValueError):
            if math.isfinite(value := float(self._text(key))):
                return value
        return default

    def _time(self) -> Moment | None:
        date = self._text("DATE-OBS")
        if "T" not in date and self._text("TIME-OBS"):
            date += "T" + self._text("TIME-OBS")
        for text in (self._text("T_REC"), self._text("T_OBS"), date):
            with contextlib.suppress(ValueError):
                return _parse_time(text, self._text("TIMESYS") or "UTC")
        return None

    def _unit(self) -> float:
        unit = self._text("BUNIT")
        name = re.sub(r"[ ^*]", "", unit.lower())
        if name not in _GAUSS:
            remedy = "give only magnetograms, with BUNIT set to Gauss, Mx/cm^2 or Tesla"
            raise self._refuse(f"BUNIT is {unit!r}", remedy)
        return _GAUSS[name]

    def _pixel(self, axis: int) -> float:
        width, unit = abs(self._number(f"CDELT{axis}")), self._text(f"CUNIT{axis}")
        if width == 0:
            raise self._refuse(f"CDELT{axis} is missing or zero", "set it to the pixels' width")
        if unit in _CENTIMETRES:
            return width * _CENTIMETRES[unit]
        if unit.lower() not in _DEGREES:
            remedy = "give a local map, with that keyword set to degree, arcsec, km or Mm"
            raise self._refuse(f"CUNIT{axis} is {unit!r}", remedy)
        on_sky = unit.lower() == "arcsec" or self._text(f"CTYPE{axis}").startswith("HPL")
        radius = self._number("RSUN_REF", _SOLAR_RADIUS)
        lever = self._distance(radius) - radius if on_sky else radius
        return 100 * lever * math.radians(width * _DEGREES[unit.lower()])

    def _distance(self, radius: float) -> float:
        """From the observer to the Sun's centre, in m."""
        if (distance := self._number("DSUN_OBS")) > radius:
            return distance
        if (arcseconds := self._number("RSUN_OBS")) > 0:
            return radius / math.sin(math.radians(arcseconds / 3600))
        remedy = "set DSUN_OBS in metres, or RSUN_OBS in arcsec"
        raise self._refuse("the pixels are angles, and the Sun's distance is unknown", remedy)

    def _direction(self, axis: int) -> int:
        """1 if the image's axis runs west or north, and -1 if it runs the other way."""
        angle = math.radians(self._number("CROTA2", self._number("CROTA")))
        along = self._number(f"PC{axis}_{axis}", math.cos(angle))
        across = self._number(f"PC{axis}_{3 - axis}", math.sin(angle))
        if abs(across) > _LARGEST_TILT * math.hypot(along, across):
            fault = "CROTA2 or the PC matrix turns the image by more than a degree from 0 or 180"
            raise self._refuse(fault, "rotate it first, so that north is up")
        return 1 if along * self._number(f"CDELT{axis}") > 0 else -1
