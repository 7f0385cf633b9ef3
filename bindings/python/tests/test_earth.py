from datetime import UTC, datetime

import numpy as np
import pytest
from rasterio import Affine

import orogen


@pytest.fixture(scope="module")
def plain():
    transform = Affine(0.01, 0, 10, 0, -0.01, 0.1)
    return orogen.Terrain.from_array(np.zeros((20, 100)), transform=transform, crs="EPSG:4326")


def test_places_become_points_and_come_back(plain):
    x, z = plain.position([0.095, 0, 99], [10.005, 10.505, 0])
    np.testing.assert_allclose(x, [0, 55659.7, np.nan], atol=0.1)
    np.testing.assert_allclose(plain.place(x[:2], z[:2]), [[0.095, 0], [10.005, 10.505]], atol=1e-9)
    with pytest.raises(orogen.SettingError, match="where on the Earth"):
        orogen.Terrain.from_array(np.zeros((2, 2))).position(0, 0)


def test_the_curve_hides_what_is_past_the_horizon(plain):
    eye, boats = [0, 30, 9e3], [[20e3, 0, 9e3], [24e3, 0, 9e3]]
    assert plain.sees(eye, boats).tolist() == [True, True]
    assert plain.sees(eye, boats, refraction=0.13).tolist() == [True, False]
    assert np.isinf(plain.hits(eye, [1, -2e-3, 0], refraction=0.13).distance)
    assert plain.hits(eye, [1, -2e-3, 0]).distance == pytest.approx(15e3, rel=1e-3)


def test_a_renderer_stands_at_a_place_and_a_time(plain, program):
    renderer = orogen.Renderer(plain, size=(32, 18), shading="plain", at=(-0.05, 10.2), curvature=True)
    time = datetime(2025, 3, 20, 9, 6, 30, tzinfo=UTC)
    frame = renderer.render(above_ground=100, pitch=-90, time=time, max_error=0.01)
    assert frame.depth[9, 16] == pytest.approx(100, abs=0.1)
    assert frame.stats["sun"] == pytest.approx([90, 55], abs=0.2)
    with pytest.raises(orogen.SettingError, match="ambiguous"):
        renderer.render(time="2025-03-20 09:00")
