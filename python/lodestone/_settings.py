"""Turns dictionaries of settings into the TOML that the library reads, and back."""

import json
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ._errors import InputError

Settings = Mapping[str, Any]


def dotted(settings: Settings, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every value under its whole key, in lower case."""
    for name, value in settings.items():
        key = f"{prefix}{name}".lower()
        if isinstance(value, Mapping):
            yield from dotted(value, f"{key}.")
        else:
            yield key, value


def merged(layers: Iterable[Settings]) -> dict[str, Any]:
    """A later dictionary overrides an earlier one, but none may give a key twice."""
    result: dict[str, Any] = {}
    for layer in layers:
        own: dict[str, Any] = {}
        for key, value in dotted(layer):
            if key in own:
                raise InputError(f"settings: {key} is given twice; keep one")
            own[key] = value
        result |= own
    return result


def toml_value(key: str, value: Any) -> str:
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    elif hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return "[" + ", ".join(toml_value(key, element) for element in value) + "]"
    raise InputError(
        f"settings: {key} = {value!r}; give a number, a boolean, a string, a path or a list of them"
    )


def to_toml(layers: Iterable[Settings]) -> bytes:
    """Each key is quoted whole, since the library joins the parts of a key with dots anyway."""
    lines = [
        f"{toml_value(key, key)} = {toml_value(key, value)}\n"
        for key, value in merged(layers).items()
    ]
    return "".join(lines).encode(errors="surrogateescape")


def from_toml(text: str) -> dict[str, Any]:
    return dict(dotted(tomllib.loads(text)))
