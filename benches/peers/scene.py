"""What every contender draws: the heights, the cameras, the image size and the light."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float, float]

SUN_DEG = (235.0, 26.0)
COLOR = (0.77, 0.75, 0.69)

# The default cameras, as laid out on 1,100 x 1,100 samples 30 m apart. They scale with the DEM.
LAYOUT_CELLS, LAYOUT_SPACING_M = 1099, 30.0
EYE_SAMPLE, TARGET_SAMPLE = (101, 945), (550, 550)
EYE_HEIGHTS_M = {"low": 20.0, "middle": 300.0, "high": 2500.0}


@dataclass(frozen=True)
class Camera:
    name: str
    eye: Point
    look_at: Point
    fov: float = 60.0


@dataclass(frozen=True)
class Dem:
    """Little-endian f32 heights in a file, the northern row first."""

    path: Path
    heights_m: NDArray[np.float32]
    spacing_m: tuple[float, float]

    @staticmethod
    def read(path: Path, samples: tuple[int, int], spacing_m: tuple[float, float]) -> "Dem":
        return Dem(path, np.fromfile(path, "<f4").reshape(samples[1], samples[0]), spacing_m)

    @property
    def samples(self) -> tuple[int, int]:
        rows, columns = self.heights_m.shape
        return columns, rows

    def point(self, column: int, row: int) -> Point:
        height_m = float(self.heights_m[row, column])
        return column * self.spacing_m[0], height_m, row * self.spacing_m[1]


@dataclass(frozen=True)
class Scene:
    dem: Dem
    cameras: list[Camera]
    size_px: tuple[int, int]


def to_sun() -> Point:
    azimuth, elevation = map(math.radians, SUN_DEG)
    level = math.cos(elevation)
    return level * math.sin(azimuth), math.sin(elevation), -level * math.cos(azimuth)


def default_cameras(dem: Dem) -> list[Camera]:
    """Three heights above a point in the south-west, looking at the ground in the middle."""
    across, down = ((count - 1) / LAYOUT_CELLS for count in dem.samples)
    (x, y, z), target = (
        dem.point(round(column * across), round(row * down))
        for column, row in (EYE_SAMPLE, TARGET_SAMPLE)
    )
    scale = across * dem.spacing_m[0] / LAYOUT_SPACING_M
    return [Camera(name, (x, y + up * scale, z), target) for name, up in EYE_HEIGHTS_M.items()]


def read_cameras(path: Path) -> list[Camera]:
    """One camera for each frame of a camera path file."""
    frames: list[dict[str, Any]] = json.loads(path.read_text())["frames"]
    if not frames:
        raise ValueError("it has no frames")
    return [
        Camera(f"camera-{i}", tuple(frame["eye"]), tuple(frame["look_at"]), frame.get("fov", 60.0))
        for i, frame in enumerate(frames)
    ]
