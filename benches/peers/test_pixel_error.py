"""The error measure, on meshes whose error is known."""

import unittest
from pathlib import Path

import numpy as np

from mesh import Mesh
from pixel_error import PixelError, height_errors_m, pixel_error
from scene import Camera, Dem

# A ramp of 5 x 3 samples that rises 1 m a column, and two triangles that match it.
CORNERS = np.array([[0.0, 0, 0], [40, 4, 0], [0, 0, 40], [40, 4, 40]])
BOTH_HALVES = [[0, 2, 3], [0, 3, 1]]
# With 200 rows and 90 degrees, the focal length is 100 px.
FROM_SOUTH = Camera("south", (20.0, 5.0, 120.0), (20.0, 5.0, 0.0), 90.0)


def measure(triangles: list[list[int]], bump_m: float, camera: Camera = FROM_SOUTH) -> PixelError:
    heights_m = np.tile(np.arange(5, dtype=np.float32), (3, 1))
    heights_m[1, 2] += bump_m
    dem = Dem(Path(), heights_m, (10.0, 20.0))
    errors_m = height_errors_m(dem, Mesh(CORNERS, np.array(triangles)))
    return pixel_error(dem, errors_m, camera, (400, 200))


class PixelErrorTest(unittest.TestCase):
    def test_an_exact_mesh_has_no_error_whatever_its_degenerate_triangles(self) -> None:
        error = measure([*BOTH_HALVES, [0, 0, 3]], 0.0)
        self.assertAlmostEqual(error.worst, 0.0)
        self.assertEqual(error.coverage, 1.0)

    def test_a_missed_bump_counts_by_its_height_over_its_distance(self) -> None:
        self.assertAlmostEqual(measure(BOTH_HALVES, 3.0).worst, 3.0 * 100 / 100)

    def test_a_bump_behind_the_eye_does_not_count(self) -> None:
        past_it = Camera("past", (20.0, 5.0, 15.0), (20.0, 5.0, 0.0), 90.0)
        error = measure(BOTH_HALVES, 3.0, past_it)
        self.assertAlmostEqual(error.worst, 0.0)
        self.assertEqual(error.coverage, 1.0)

    def test_missing_ground_lowers_the_coverage(self) -> None:
        self.assertAlmostEqual(measure(BOTH_HALVES[:1], 0.0).coverage, 9 / 15)
