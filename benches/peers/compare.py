"""Compares Orogen with CesiumJS and VTK on one DEM, all drawing with llvmpipe."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import peers
import report
from match import Match, arrange
from orogen import export_dem
from process import Failure
from scene import Scene, default_cameras, read_cameras

HOME = Path(os.environ["PEERS_HOME"])
PEERS = ["cesium-2", "cesium-1", "vtk", "delatin"]


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def size(text: str) -> tuple[int, int]:
    width, height = map(count, text.split("x"))
    return width, height


def metres(text: str) -> float:
    if not float(text) > 0:
        raise ValueError(text)
    return float(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("run.sh", description=__doc__)
    add = parser.add_argument
    add("dem", type=Path, metavar="DEM", help="any input that Orogen reads without flags")
    add("--rounds", type=count, default=3, metavar="N", help="default: 3")
    add("--frames", type=count, default=6, metavar="N", help="timed, a camera a round; default: 6")
    add("--size", type=size, default=(1280, 720), metavar="WxH", help="default: 1280x720")
    add("--cameras", type=Path, metavar="F.json", help="a camera path; each frame is a camera")
    add("--peer", action="append", choices=PEERS, help="may be repeated; default: all")
    add("--equal", choices=["worst", "p99"], default="worst", help="the error; default: worst")
    add("--delatin-error", type=metres, default=10.0, metavar="M", help="default: 10")
    add("--out", type=Path, default=HOME / "out", metavar="DIR", help="default: target/peers/out")
    return parser.parse_args()


def load_scene(arguments: argparse.Namespace, scratch: Path) -> Scene:
    dem = export_dem(arguments.dem, scratch / "heights.r32")
    try:
        cameras = read_cameras(arguments.cameras) if arguments.cameras else default_cameras(dem)
    except (KeyError, TypeError, ValueError) as cause:
        raise Failure(f"{arguments.cameras} is not a camera path: {cause}") from cause
    return Scene(dem, cameras, arguments.size)


def progress(message: str) -> None:
    print(f"peers: {message}", file=sys.stderr)


def prepare(arguments: argparse.Namespace, scene: Scene, scratch: Path) -> list[Match]:
    """Everything untimed. It also warms the file and shader caches for every contender."""
    every_peer = {
        "cesium-2": lambda: peers.cesium(scene, 2),
        "cesium-1": lambda: peers.cesium(scene, 1),
        "vtk": lambda: peers.vtk(scene, 0),
        "delatin": lambda: peers.vtk(scene, arguments.delatin_error),
    }
    matches = []
    for key in arguments.peer or PEERS:
        peer = every_peer[key]()
        progress(f"error and memory: {peer.name}")
        match = arrange(peer, scene, arguments.equal, scratch, arguments.out / "pictures")
        for entry in (match.peer, match.ours):
            entry.peak_memory_mib = entry.contender.peak_memory_mib(scene.cameras[0])
        matches.append(match)
    return matches


def play_round(index: int, matches: list[Match], scene: Scene, frames: int) -> None:
    """Each round starts from the next camera, and the two sides take turns to go first."""
    first = index % len(scene.cameras)
    cameras = scene.cameras[first:] + scene.cameras[:first]
    for match in matches:
        progress(f"round {index + 1}: {match.peer.contender.name}")
        for entry in (match.ours, match.peer) if index % 2 else (match.peer, match.ours):
            entry.runs.append(entry.contender.time(cameras, frames, warmup=1))


def main() -> None:
    arguments = parse_arguments()
    for display in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(display, None)
    os.environ.update(
        LIBGL_ALWAYS_SOFTWARE="1",
        GALLIUM_DRIVER="llvmpipe",
        VTK_DEFAULT_OPENGL_WINDOW="vtkEGLRenderWindow",
        XDG_CACHE_HOME=str(HOME / "cache"),
    )
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        scene = load_scene(arguments, Path(scratch))
        matches = prepare(arguments, scene, Path(scratch))
        for index in range(arguments.rounds):
            play_round(index, matches, scene, arguments.frames)
    settings = {"dem": arguments.dem.name}
    settings |= {name: getattr(arguments, name) for name in ("rounds", "frames", "equal")}
    results, tables = report.as_json(scene, matches, settings), report.as_markdown(matches)
    (arguments.out / "peers.json").write_text(json.dumps(results, indent=2) + "\n")
    (arguments.out / "peers.md").write_text(tables)
    print(tables, end="")
    progress(f"wrote peers.md, peers.json and pictures in {arguments.out}")


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as failure:
        sys.exit(f"peers: {failure}")
