"""Pairs a peer with Orogen at no more error, and gathers what is measured of both."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from contender import Contender, Run
from mesh import Mesh
from orogen import Orogen
from pixel_error import PixelError, height_errors_m, pixel_error
from process import Failure
from scene import Scene

# Below 1, since the ground at the frustum's edge differs a little on Cesium's sphere.
LEAST_COVERAGE = 0.99
# Against a mesh that is exact from some camera, Orogen runs at its default bound.
EXACT_PX, DEFAULT_BOUND_PX = 0.05, 1.0
TIGHTENING, ATTEMPTS = 0.97, 12
# A bound to start from, as a multiple of the error to match. It is just too loose.
FIRST_BOUND = {"worst": 1.1, "p99": 1.32}


@dataclass
class Entry:
    contender: Contender
    # By camera name.
    errors_px: dict[str, PixelError]
    peak_memory_mib: float = 0.0
    runs: list[Run] = field(default_factory=list)


@dataclass(frozen=True)
class Match:
    peer: Entry
    ours: Entry
    max_error_px: dict[str, float]


def survey(contender: Contender, scene: Scene, pictures: Path) -> Entry:
    """Saves the contender's pictures and measures the meshes that it drew."""
    folder = pictures / re.sub(r"\W+", "-", contender.name.lower())
    folder.mkdir(parents=True, exist_ok=True)
    meshes = contender.capture(scene.cameras, folder)
    errors_m = {path: height_errors_m(scene.dem, Mesh.read(path)) for path in set(meshes)}
    for path in errors_m:
        path.unlink()
    errors_px = {}
    for camera, path in zip(scene.cameras, meshes, strict=True):
        error = pixel_error(scene.dem, errors_m[path], camera, scene.size_px)
        if error.coverage < LEAST_COVERAGE:
            raise Failure(
                f"{contender.name} drew {error.coverage:.1%} of the ground in view of the camera"
                f" '{camera.name}'; see {folder}, and check that the camera faces the terrain"
            )
        errors_px[camera.name] = error
    return Entry(contender, errors_px)


def arrange(peer: Contender, scene: Scene, equal: str, scratch: Path, pictures: Path) -> Match:
    """`equal` names the measure of error on which Orogen must be no worse."""
    theirs = survey(peer, scene, pictures)
    limits_px, bounds_px = {}, {}
    for name, error in theirs.errors_px.items():
        is_exact = error.worst <= EXACT_PX
        limits_px[name] = DEFAULT_BOUND_PX if is_exact else getattr(error, equal)
        bounds_px[name] = round(limits_px[name] * (1 if is_exact else FIRST_BOUND[equal]), 3)
    for _ in range(ATTEMPTS):
        orogen = Orogen(f"Orogen against {peer.name}", scene, scratch, bounds_px)
        ours = survey(orogen, scene, pictures)
        errors_px = {name: getattr(error, equal) for name, error in ours.errors_px.items()}
        over = [name for name, error_px in errors_px.items() if error_px > limits_px[name]]
        if not over:
            return Match(theirs, ours, bounds_px)
        bounds_px = bounds_px | {name: round(bounds_px[name] * TIGHTENING, 3) for name in over}
    raise Failure(f"Orogen's error stays above that of {peer.name} from: {', '.join(over)}")
