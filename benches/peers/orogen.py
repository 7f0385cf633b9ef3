"""Orogen as a contender, through its command line."""

import json
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from contender import Run, View
from process import Failure, MemoryGauge, run_json
from scene import SUN_DEG, Camera, Dem, Scene


def export_dem(source: Path, path: Path) -> Dem:
    facts = run_json([os.environ["OROGEN"], "export", source, "-o", path, "--json"])
    dem = Dem.read(path, (facts["width"], facts["height"]), tuple(facts["spacing_m"]))
    if not np.isfinite(dem.heights_m).all():
        raise Failure(f"{source} has holes, which the peers cannot draw; fill them first")
    return dem


def _listed(numbers: tuple[float, ...], separator: str = ",") -> str:
    return separator.join(map(str, numbers))


@dataclass(frozen=True)
class Orogen:
    name: str
    scene: Scene
    scratch: Path
    # By camera name.
    max_error_px: dict[str, float]

    def capture(self, cameras: list[Camera], folder: Path) -> list[Path]:
        meshes = [folder / f"{camera.name}.ply" for camera in cameras]
        for camera, mesh in zip(cameras, meshes, strict=True):
            # Hidden ground counts for the peers, so it must be in this mesh too.
            flags = ["--no-occlusion", "--mesh", mesh, "-o", mesh.with_suffix(".png")]
            run_json([*self._render(camera), *flags])
        return meshes

    def peak_memory_mib(self, camera: Camera) -> float:
        gauge = MemoryGauge()
        self._first_frame_s(camera, gauge)
        return gauge.peak_mib

    def time(self, cameras: list[Camera], frames: int, warmup: int) -> Run:
        first_frame_s, views = self._first_frame_s(cameras[0]), {}
        path = self.scratch / "camera.json"
        for camera in cameras:
            frame = {"eye": camera.eye, "look_at": camera.look_at, "fov": camera.fov}
            path.write_text(json.dumps({"version": 1, "frames": [frame]}))
            flags = ["--variants=gpu", "--rounds=1", f"--frames={frames}", f"--warmup={warmup + 1}"]
            files = ["--paths", path, "--out", self.scratch]
            result = run_json([*self._command("bench", camera), *flags, *files])
            run = result["runs"][0]
            views[camera.name] = View(run["each_frame_ms"], round(run["triangles"]))
        return Run(f"Orogen {result['version']}", result["device"]["name"], first_frame_s, views)

    def _first_frame_s(self, camera: Camera, gauge: MemoryGauge | None = None) -> float:
        # A large input's imported copy would be a head start that no peer has.
        shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "orogen"), ignore_errors=True)
        start = time.perf_counter()
        run_json([*self._render(camera), "-o", self.scratch / "first.png"], gauge)
        return time.perf_counter() - start

    def _render(self, camera: Camera) -> list[object]:
        place = [f"--eye={_listed(camera.eye)}", f"--look-at={_listed(camera.look_at)}"]
        return [*self._command("render", camera), *place, f"--fov={camera.fov}"]

    def _command(self, verb: str, camera: Camera) -> list[object]:
        dem = self.scene.dem
        return [
            os.environ["OROGEN"],
            verb,
            dem.path,
            f"--raw-size={_listed(dem.samples, 'x')}",
            f"--spacing={_listed(dem.spacing_m)}",
            "--height-range=0,1",
            f"--size={_listed(self.scene.size_px, 'x')}",
            f"--max-error={self.max_error_px[camera.name]}",
            f"--sun={_listed(SUN_DEG)}",
            "--shading=plain",
            "--device=llvmpipe",
            "--json",
        ]
