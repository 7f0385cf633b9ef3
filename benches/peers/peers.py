"""CesiumJS and VTK. Each is a program that takes a job as JSON and prints its result."""

import json
import os
import shutil
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from contender import Run, View
from process import Failure, MemoryGauge, run_json
from scene import COLOR, Camera, Scene, to_sun

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Peer:
    name: str
    scene: Scene
    command: list[object]
    # Cesium's screen-space error, or the metres that VTK's mesh may be off.
    tolerance: float
    in_browser: bool = False

    def capture(self, cameras: list[Camera], folder: Path) -> list[Path]:
        return [folder / view["mesh"] for view in self.run(cameras, capture=str(folder))["views"]]

    def peak_memory_mib(self, camera: Camera) -> float:
        gauge = MemoryGauge()
        self.run([camera], gauge)
        return gauge.peak_mib

    def time(self, cameras: list[Camera], frames: int, warmup: int) -> Run:
        result = self.run(cameras, frames=frames, warmup=warmup)
        views = {
            camera.name: View(view["frame_ms"], view["triangles"])
            for camera, view in zip(cameras, result["views"], strict=True)
        }
        return Run(result["version"], result["renderer"], result["first_frame_s"], views)

    def run(
        self, cameras: list[Camera], gauge: MemoryGauge | None = None, **options: object
    ) -> dict[str, Any]:
        dem = self.scene.dem
        job = {
            "heights": str(dem.path),
            "samples": dem.samples,
            "spacing_m": dem.spacing_m,
            "size_px": self.scene.size_px,
            "to_sun": to_sun(),
            "color": COLOR,
            "cameras": [asdict(camera) for camera in cameras],
            "tolerance": self.tolerance,
            "frames": 0,
            "warmup": 0,
            "capture": None,
            "started_s": time.time(),
        }
        command = [*self.command, json.dumps(job | options)]
        return dict(run_json(command, gauge, is_driver=self.in_browser))


def cesium(scene: Scene, screen_space_error: float) -> Peer:
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if chromium is None:
        raise Failure("Chromium was not found; install it, or set CHROMIUM to its path")
    modules = Path(os.environ["PEERS_HOME"], "node_modules")
    command: list[object] = ["node", HERE / "cesium/drive.mjs", modules, chromium]
    name = f"CesiumJS, SSE {screen_space_error:g}"
    return Peer(name, scene, command, screen_space_error, in_browser=True)


def vtk(scene: Scene, tolerance_m: float) -> Peer:
    name = f"VTK, Delatin {tolerance_m:g} m" if tolerance_m else "VTK, full mesh"
    return Peer(name, scene, [sys.executable, HERE / "draw_vtk.py"], tolerance_m)
