"""What the comparison asks of each renderer, and what it gets back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from process import Failure
from scene import Camera


@dataclass(frozen=True)
class View:
    frame_ms: list[float]
    triangles: int


@dataclass(frozen=True)
class Run:
    """One fresh start at the first camera given, then timed frames from each."""

    version: str
    renderer: str
    first_frame_s: float
    views: dict[str, View]

    def __post_init__(self) -> None:
        if "llvmpipe" not in self.renderer:
            raise Failure(f"{self.version} drew with {self.renderer}; install Mesa's llvmpipe")


class Contender(Protocol):
    @property
    def name(self) -> str: ...

    def capture(self, cameras: list[Camera], folder: Path) -> list[Path]:
        """Saves a picture from each camera, and returns the PLY file of each one's mesh."""

    def peak_memory_mib(self, camera: Camera) -> float:
        """From a fresh start to the first complete frame."""

    def time(self, cameras: list[Camera], frames: int, warmup: int) -> Run: ...
