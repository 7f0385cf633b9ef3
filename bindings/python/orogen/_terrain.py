"""Terrains, their queries and their edits."""

import os
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import SettingError
from ._settings import Setting, flags, source_of

Pair: TypeAlias = tuple[NDArray[np.float64], NDArray[np.float64]]

_VOIDS = ("auto", "fill", "hole")


class Hits(NamedTuple):
    """Where rays meet the ground. For one that does not, the distance is infinite and the rest NaN."""

    distance: NDArray[np.float64]
    point: NDArray[np.float64]
    normal: NDArray[np.float64]


class Terrain:
    """A heightfield of any size. The sample of (row, column) lies at x = column * spacing[0],
    z = row * spacing[1]. Threads may share one."""

    def __init__(self, native: _native.Terrain) -> None:
        self._native = native

    @classmethod
    def open(cls, *paths: str | os.PathLike[str], **settings: Setting) -> Self:
        """Opens files, a folder of tiles, a URL or a scene, as `orogen render` does; with none, it generates
        a terrain. The settings are that command's input flags, such as spacing, nodata, preset or seed."""
        named = [source_of(path) for path in paths]
        return cls(_native.Terrain.open(named + flags(settings)))

    @classmethod
    def from_array(
        cls,
        heights: ArrayLike,
        spacing: float | Iterable[float] | None = None,
        *,
        transform: Any = None,
        crs: Any = None,
        nodata: float | None = None,
        voids: Literal["auto", "fill", "hole"] = "auto",
    ) -> Self:
        """Copies rows of heights, from the north. NaN, masked values and `nodata` are no data. As in a
        file, enclosed voids are filled and collars are holes, unless `voids` says otherwise.

        Give `spacing`, in metres along x and z, or the `transform` and `crs` of a rasterio dataset."""
        if voids not in _VOIDS:
            raise SettingError(f"voids is one of {', '.join(_VOIDS)}")
        rows, rule = _rows(heights, nodata), _VOIDS.index(voids)
        if transform is None:
            if crs is not None:
                raise SettingError("a crs needs a transform")
            steps = np.ravel(np.asarray(1.0 if spacing is None else spacing, np.float64))
            if steps.size not in (1, 2):
                raise SettingError("spacing is one number, or one each for x and z")
            return cls(_native.Terrain.bake(rows, rows.shape[::-1], [steps[0], steps[-1]], None, rule))
        if spacing is not None or not hasattr(transform, "to_gdal"):
            raise SettingError("a transform must be an Affine, as rasterio gives it, and takes no spacing")
        x, width, skew, y, shear, height = transform.to_gdal()
        if height > 0:
            rows, y, height = rows[::-1], y + height * len(rows), -height
        system = crs.to_wkt() if hasattr(crs, "to_wkt") else str(crs or "")
        place = ([x, width, skew, y, shear, height], system)
        return cls(_native.Terrain.bake(rows, rows.shape[::-1], [1, 1], place, rule))

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and columns."""
        columns, rows = self._native.shape()[0]
        return rows, columns

    @property
    def spacing(self) -> tuple[float, float]:
        """Metres between samples along x and z."""
        x, z = self._native.shape()[1]
        return x, z

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and the highest corner of the box around it, as two rows of x, y and z."""
        return np.array(self._native.shape()[2])

    def heights_at(self, x: ArrayLike, z: ArrayLike) -> NDArray[np.float64]:
        """The ground's heights, with NaN where there is none. The arrays are broadcast together."""
        points = np.stack(np.broadcast_arrays(_filled(x), _filled(z)), axis=-1, dtype=np.float64)
        return np.frombuffer(self._native.heights_at(points.ravel())).reshape(points.shape[:-1])

    def position(self, latitude: ArrayLike, longitude: ArrayLike) -> Pair:
        """The x and z of places in WGS84 degrees, with NaN where the terrain's map cannot hold them."""
        return self._convert(latitude, longitude, to_degrees=False)

    def place(self, x: ArrayLike, z: ArrayLike) -> Pair:
        """The latitudes and the longitudes of points."""
        return self._convert(x, z, to_degrees=True)

    def _convert(self, first: ArrayLike, second: ArrayLike, to_degrees: bool) -> Pair:
        pairs = np.stack(np.broadcast_arrays(_filled(first), _filled(second)), axis=-1, dtype=np.float64)
        found = np.frombuffer(self._native.convert(pairs.ravel(), to_degrees)).reshape(pairs.shape)
        return found[..., 0], found[..., 1]

    def hits(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        range: ArrayLike = np.inf,
        *,
        refraction: float | None = None,
    ) -> Hits:
        """Casts rays, whose last axis is x, y and z. One that starts on the ground does not hit itself,
        and one with a NaN misses. With a `refraction`, such as 0.13, the Earth is curved."""
        rays = _joined(origin, direction, np.asarray(range)[..., None])[..., :7]
        is_known = ~np.isnan(rays).any(axis=-1)
        found = np.full(rays.shape, [np.nan] * 6 + [np.inf])
        found[is_known] = np.frombuffer(self._native.hits(rays[is_known].ravel(), refraction)).reshape(-1, 7)
        return Hits(found[..., 6], found[..., :3], found[..., 3:6])

    def sees(self, start: ArrayLike, end: ArrayLike, *, refraction: float | None = None) -> NDArray[np.bool_]:
        """Whether no ground lies between points, whose last axis is x, y and z. A NaN is not seen.
        With a `refraction`, such as 0.13, the Earth is curved."""
        ends = _joined(start, end)
        is_known = ~np.isnan(ends).any(axis=-1)
        seen = np.zeros(ends.shape[:-1], np.bool_)
        seen[is_known] = np.frombuffer(self._native.sees(ends[is_known].ravel(), refraction), np.bool_)
        return seen

    def set_heights(self, column: int, row: int, heights: ArrayLike) -> None:
        """Sets a rectangle of samples from its north-west one. NaN makes a hole. No file changes."""
        rows = _rows(heights, None)
        self._native.set_heights((column, row), rows.shape[::-1], rows)

    def set_cache(self, mib: int) -> None:
        """Sets the memory for the tiles that queries have read, which is 32 MiB at first."""
        if not 0 <= mib < 2**32:
            raise SettingError(f"a cache cannot have {mib} MiB")
        self._native.set_cache_mib(mib)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an `.orogen` file, with the edits. Such a file opens at once."""
        if not os.fspath(path).lower().endswith(".orogen"):
            raise SettingError(f"{path}: a terrain's name must end in .orogen")
        self._native.save(path)

    def __repr__(self) -> str:
        return f"Terrain(shape={self.shape}, spacing={self.spacing})"


def _rows(heights: ArrayLike, nodata: float | None) -> NDArray[np.float32]:
    given: np.ma.MaskedArray[Any, Any] = np.ma.asanyarray(heights)
    if given.ndim == 3 and len(given) == 1:
        given = given[0]
    if given.ndim != 2 or given.size == 0 or given.dtype.kind not in "iuf":
        raise SettingError(f"heights must be rows of numbers, not {given.dtype} of shape {given.shape}")
    is_void = np.ma.getmaskarray(given)
    if nodata is not None:
        is_void = is_void | (given.data == nodata)
    return np.where(is_void, np.float32("nan"), given.data).astype(np.float32, copy=False)


def _joined(first: ArrayLike, second: ArrayLike, *others: ArrayLike) -> NDArray[np.float64]:
    if np.shape(first)[-1:] != (3,) or np.shape(second)[-1:] != (3,):
        raise SettingError("points and directions need x, y and z along their last axis")
    return np.concatenate(np.broadcast_arrays(*map(_filled, [first, second, *others])), axis=-1)


def _filled(values: ArrayLike) -> NDArray[np.float64]:
    """What is masked becomes NaN."""
    return np.asarray(np.ma.asanyarray(values, np.float64).filled(np.nan))
