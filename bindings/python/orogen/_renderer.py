"""Pictures of a terrain."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import DataError, SettingError
from ._settings import Setting, flags
from ._terrain import Terrain


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """One picture, top row first. A notebook shows it."""

    color: NDArray[np.uint8]
    """(height, width, 4) of sRGB and alpha."""
    depth: NDArray[np.float32]
    """(height, width) of distances along the view axis; infinite where nothing was drawn."""
    stats: dict[str, Any]
    """What `orogen render --json` prints."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the colour as a PNG."""
        if Path(path).suffix.lower() != ".png":
            raise SettingError(f"{path}: the picture's name must end in .png")
        try:
            Path(path).write_bytes(self._repr_png_())
        except OSError as cause:
            raise DataError(f"{path}: {cause.strerror}") from cause

    def _repr_png_(self) -> bytes:
        height, width = self.depth.shape
        return _native.encode_png(width, height, self.color)

    def __repr__(self) -> str:
        return f"Frame({self.depth.shape[1]}x{self.depth.shape[0]}, {self.stats['triangles']} triangles)"


class Renderer:
    """Draws what `orogen render` would, and keeps its device and its tiles from frame to frame.

    Settings are that command's flags with underscores, as in `max_error=1`, `size=(640, 360)`,
    `sun=(250, 10)` or `wireframe=True`. Those given here hold for each frame that has none of its own."""

    def __init__(self, terrain: Terrain, **settings: Setting) -> None:
        if not isinstance(terrain, Terrain):
            raise TypeError("a Renderer takes a Terrain, as from Terrain.open(path)")
        self._native = _native.Renderer(terrain._native)
        self._settings = settings

    def render(self, **settings: Setting) -> Frame:
        """Waits for all that the view needs, and draws it. Without `eye` and `look_at`, it finds a view."""
        return self._take(flags(self._settings | settings))

    def _take(self, words: list[str]) -> Frame:
        (width, height), color, depth, stats = self._native.render(words)
        return Frame(
            np.frombuffer(color, np.uint8).reshape(height, width, 4),
            np.frombuffer(depth, np.float32).reshape(height, width),
            json.loads(stats),
        )
