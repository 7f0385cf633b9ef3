"""The one measure of every contender's mesh: height error in pixels, at the source's samples."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mesh import Mesh
from scene import Camera, Dem

Floats = NDArray[np.float64]

TRIANGLES_AT_ONCE = 1 << 14
# A sample this near a triangle, in cells and in barycentric weight, lies on it.
SLACK = 1e-6


@dataclass(frozen=True)
class PixelError:
    worst: float
    p99: float
    # The share of the samples in the frustum that the mesh covers.
    coverage: float


def height_errors_m(dem: Dem, mesh: Mesh) -> Floats:
    """|drawn - source| at each sample, or NaN where no triangle covers it."""
    errors = np.full(dem.heights_m.shape, np.nan)
    grid_vertices = mesh.vertices / np.array([dem.spacing_m[0], 1.0, dem.spacing_m[1]])
    for first in range(0, len(mesh.triangles), TRIANGLES_AT_ONCE):
        corners = grid_vertices[mesh.triangles[first : first + TRIANGLES_AT_ONCE]]
        column, row, drawn_m = _rasterise(corners, dem.samples)
        np.fmax.at(errors, (row, column), np.abs(drawn_m - dem.heights_m[row, column]))
    return errors


def _rasterise(
    corners: Floats, samples: tuple[int, int]
) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats]:
    """The column, row and drawn height of each sample under these triangles."""
    plan = corners[:, :, ::2]
    low = np.maximum(np.ceil(plan.min(axis=1) - SLACK), 0).astype(np.int64)
    high = np.minimum(np.floor(plan.max(axis=1) + SLACK), np.array(samples) - 1).astype(np.int64)
    box = np.maximum(high - low + 1, 0)
    a, ab, ac = corners[:, 0], corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    area = ab[:, 0] * ac[:, 2] - ab[:, 2] * ac[:, 0]
    counts = np.where(np.abs(area) > SLACK, box[:, 0] * box[:, 1], 0)

    owner = np.repeat(np.arange(len(corners)), counts)
    within = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    down, across = np.divmod(within, box[owner, 0])
    column, row = low[owner, 0] + across, low[owner, 1] + down
    x, z = column - a[owner, 0], row - a[owner, 2]
    b = (x * ac[owner, 2] - z * ac[owner, 0]) / area[owner]
    c = (z * ab[owner, 0] - x * ab[owner, 2]) / area[owner]
    inside = (b >= -SLACK) & (c >= -SLACK) & (b + c <= 1 + SLACK)
    drawn_m = a[owner, 1] + b * ab[owner, 1] + c * ac[owner, 1]
    return column[inside], row[inside], drawn_m[inside]


def pixel_error(dem: Dem, errors_m: Floats, camera: Camera, size_px: tuple[int, int]) -> PixelError:
    """Over the samples in the frustum, hidden or not."""
    columns, rows = dem.samples
    x = np.arange(columns) * dem.spacing_m[0] - camera.eye[0]
    y = dem.heights_m.astype(np.float64) - camera.eye[1]
    z = np.arange(rows)[:, None] * dem.spacing_m[1] - camera.eye[2]
    forward = np.subtract(camera.look_at, camera.eye)
    right = np.cross(forward, (0.0, 1.0, 0.0))
    depth, sideways, upwards = (
        (x * axis[0] + y * axis[1] + z * axis[2]) / np.linalg.norm(axis)
        for axis in (forward, right, np.cross(right, forward))
    )
    focal_px = size_px[1] / (2 * math.tan(math.radians(camera.fov) / 2))
    in_frustum = (np.abs(sideways) * focal_px < depth * size_px[0] / 2) & (
        np.abs(upwards) * focal_px < depth * size_px[1] / 2
    )
    errors_px = errors_m[in_frustum] * focal_px / np.sqrt(x * x + y * y + z * z)[in_frustum]
    covered = errors_px[~np.isnan(errors_px)]
    if covered.size == 0:
        return PixelError(0.0, 0.0, 0.0)
    p99 = float(np.percentile(covered, 99))
    return PixelError(float(covered.max()), p99, covered.size / errors_px.size)
