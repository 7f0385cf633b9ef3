"""Many frames on a Dask cluster. It needs `pip install 'orogen[cluster]'`."""

import contextlib
import functools
import hashlib
import io
import json
import os
import re
import threading
import uuid
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from distributed import Client, as_completed

from . import DataError, Renderer, Setting, SettingError, Terrain, _native
from ._settings import flags, is_url, source_of

__all__ = ["render"]

_BATCH = 32
_opening = threading.Lock()


@dataclass(frozen=True)
class _Job:
    terrain: tuple[str, ...]
    """Its path, and the flags that it is opened with."""
    folder: Path
    has_depth: bool
    run: str
    """Tells this call from others, between which the terrain's file may have changed."""

    def files(self, number: int) -> list[Path]:
        endings = ["npy", "png"] if self.has_depth else ["png"]
        return [self.folder / f"frame-{number:05}.{ending}" for ending in endings]

    @property
    def mark(self) -> Path:
        """It is there while this call has the folder. A worker may outlive the call that it works for."""
        return self.folder / f".run-{self.run}"

    def lacks(self, number: int) -> bool:
        return not all(path.exists() for path in self.files(number))


def render(
    terrain: str | os.PathLike[str],
    cameras: Iterable[Mapping[str, Setting]],
    folder: str | os.PathLike[str],
    *,
    address: str | Client | None = None,
    workers: int = 2,
    depth: bool = False,
    open_with: Mapping[str, Setting] | None = None,
    progress: Callable[[int, int], object] | None = None,
    **settings: Setting,
) -> list[Path]:
    """Draws each camera to `folder/frame-NNNNN.png`, and returns those paths.

    `terrain` is a file, a folder of tiles or a scene. It and `folder` must have the same paths on all
    workers. `open_with` holds settings of `Terrain.open`. A camera holds any settings of `Renderer.render`,
    over those given here. `depth` also writes `.npy` files. Frames that are already there are kept. With no
    `address`, it starts `workers` local processes. `progress` hears how many frames are done, and of how
    many."""
    if not (is_url(terrain) or os.path.exists(terrain)):
        raise DataError(f"{terrain}: there is no such file")
    source = (source_of(terrain), *sorted(flags(open_with or {})))
    job = _Job(source, Path(folder).absolute(), depth, uuid.uuid4().hex)
    frames = [settings | dict(camera) for camera in cameras]
    job.folder.mkdir(parents=True, exist_ok=True)
    try:
        _claim(job, [sorted(flags(frame)) for frame in frames])
        wanted = _by_place([number for number in range(len(frames)) if job.lacks(number)], frames)
        if wanted:
            with _connected(address, workers) as client:
                done = len(frames) - len(wanted)
                with contextlib.closing(_spread(client, job, wanted, frames)) as counts:
                    for count in counts:
                        done += count
                        if progress:
                            progress(done, len(frames))
    finally:
        for scrap in job.folder.glob(f"{job.mark.name}*"):
            scrap.unlink(missing_ok=True)
    if any(job.lacks(number) for number in wanted):
        raise DataError(f"{folder}: frames are missing; all workers, and no other job, must share it")
    return [job.files(number)[-1] for number in range(len(frames))]


def _spread(
    client: Client, job: _Job, wanted: list[int], frames: list[dict[str, Setting]]
) -> Generator[int, None, None]:
    """Yields the size of each batch as it is finished."""
    size = min(_BATCH, -(-len(wanted) // (4 * max(len(client.nthreads()), 1))))
    batches = [wanted[first : first + size] for first in range(0, len(wanted), size)]
    work = [_Batch({number: flags(frames[number]) for number in batch}) for batch in batches]
    futures = client.map(functools.partial(_draw, job), work, pure=False)
    try:
        yield from (future.result() for future in as_completed(futures))
    finally:
        client.cancel(futures)


@dataclass(frozen=True)
class _Batch:
    """Dask would search a bare mapping for tasks."""

    frames: dict[int, list[str]]


def _connected(address: str | Client | None, workers: int) -> contextlib.AbstractContextManager[Client]:
    if isinstance(address, Client):
        return contextlib.nullcontext(address)
    if address is not None:
        return Client(address)
    if workers < 1:
        raise SettingError("a local cluster needs at least one worker")
    return Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def _without_secrets(url: str) -> str:
    """A query may hold a key, but may also choose the file, so its digest stays."""
    address, mark, query = re.sub(r"(?<=//)[^/?#]*@|#.*", "", url).partition("?")
    return address + mark + (hashlib.sha256(query.encode()).hexdigest() if mark else "")


def _claim(job: _Job, frames: list[list[str]]) -> None:
    """Notes what each frame shows, and refuses to pass off another job's frames as these."""
    path = job.folder / "job.json"
    terrain = [_without_secrets(it) if is_url(it) else it for it in job.terrain]
    try:
        old = json.loads(path.read_bytes()) if path.exists() else {"terrain": None, "frames": []}
        known, is_same = old["frames"], old["terrain"] == terrain
    except (ValueError, KeyError, TypeError) as cause:
        raise DataError(f"{path}: is no record of a job; choose another folder") from cause
    for number, frame in enumerate(frames):
        if not (is_same and known[number : number + 1] == [frame]):
            picture = job.files(number)[-1]
            for file in filter(Path.exists, [picture, picture.with_suffix(".npy")]):
                raise SettingError(f"{file}: is from another job; remove it, or choose another folder")
    for scrap in job.folder.glob(".run-*"):
        scrap.unlink(missing_ok=True)
    job.mark.touch()
    later = known[len(frames) :] if is_same else []
    _write(job, path, json.dumps({"version": 1, "terrain": terrain, "frames": frames + later}).encode())


def _by_place(numbers: list[int], frames: list[dict[str, Setting]]) -> list[int]:
    """Eyes in the same part of the map share tiles. Within one, the order stays."""
    eyes = [frames[number].get("eye") for number in numbers]
    if not numbers or any(np.shape(np.asarray(eye)) != (3,) for eye in eyes):
        return numbers
    places = np.array(eyes, np.float64)[:, ::2]
    side = max(np.ptp(places, axis=0).max(), 1.0) / 8
    columns, rows = ((places - places.min(axis=0)) // side).T
    return [numbers[index] for index in np.lexsort((columns, rows))]


@functools.lru_cache(maxsize=1)
def _renderer(job: _Job) -> Renderer:
    return Renderer(Terrain(_native.Terrain.open(list(job.terrain))))


def _draw(job: _Job, batch: _Batch) -> int:
    """Runs on a worker. If that is lost, another takes over from the frame that it had reached."""
    for number, words in batch.frames.items():
        if job.mark.exists() and job.lacks(number):
            with _opening:
                renderer = _renderer(job)
            try:
                frame = renderer._take(words)
            except SettingError as cause:
                raise SettingError(f"frame {number}: {cause}") from None
            if job.has_depth:
                depth = io.BytesIO()
                np.save(depth, frame.depth)
                _write(job, job.files(number)[0], depth.getvalue())
            _write(job, job.files(number)[-1], frame._repr_png_())
    return len(batch.frames)


def _write(job: _Job, path: Path, content: bytes) -> None:
    """A file appears whole or not at all."""
    scrap = path.with_name(f"{job.mark.name}-{uuid.uuid4().hex}")
    with scrap.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if job.mark.exists():
        scrap.replace(path)
    else:
        scrap.unlink(missing_ok=True)
