"""From keywords to the flags of `orogen render`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np

Setting: TypeAlias = str | float | bool | datetime | os.PathLike[str] | Iterable[Any] | None
"""A flag's value as typed, or a number, a path, a time, a switch or a sequence. None leaves it out."""

_SIZES = {"size", "raw_size", "terrain_size"}
_REPEATED = {"layer", "overlay"}
_ON_OR_OFF = {"curvature", "nature"}
_SWITCHES = {
    "flip_y",
    "json",
    "no_cull",
    "no_hlod",
    "no_objects",
    "no_occlusion",
    "no_sea",
    "objects_resident",
    "ortho",
    "validate",
    "wireframe",
}


def is_url(path: str | os.PathLike[str]) -> bool:
    return re.match("(?i)https?://", os.fspath(path)) is not None


def source_of(path: str | os.PathLike[str]) -> str:
    """An input as it is found from any folder."""
    return os.fspath(path) if is_url(path) else os.path.abspath(path)


def flags(settings: Mapping[str, Setting]) -> list[str]:
    return [word for name, value in settings.items() for word in _words(name, value)]


def _words(name: str, value: Setting) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool) and name in _ON_OR_OFF:
        yield f"{flag}={'on' if value else 'off'}"
    elif isinstance(value, bool) and name in _SWITCHES:
        yield from [flag] * value
    elif name in _REPEATED and isinstance(value, list | tuple):
        yield from (f"{flag}={_text(item, '')}" for item in value)
    elif value is not None:
        yield f"{flag}={_text(value, 'x' if name in _SIZES else ',')}"


def _text(value: object, between: str) -> str:
    """Pairs within a sequence, as those of bands and curves, are joined by a colon."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(os.path.abspath(value))
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, str | bytes):
        return os.fsdecode(value)
    if isinstance(value, Iterable):
        return between.join(_text(item, ":") for item in value)
    return repr(value.item() if isinstance(value, np.generic) else value)
