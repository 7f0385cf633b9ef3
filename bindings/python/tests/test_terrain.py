import multiprocessing

import numpy as np
import pytest
import rasterio
from rasterio import Affine

import orogen

RAMP = [[0, 4, 8], [0, 4, 8]]


def test_queries_broadcast_and_give_nan_off_the_ground():
    ramp = orogen.Terrain.from_array(RAMP, spacing=(10, 20))
    assert (ramp.shape, ramp.spacing, ramp.bounds[1].tolist()) == ((2, 3), (10, 20), [20, 8, 20])
    np.testing.assert_array_equal(ramp.heights_at([5, 15, -1], [[3], [19]]), [[2, 6, np.nan]] * 2)
    assert ramp.heights_at(5, 5) == 2 and ramp.heights_at([], []).shape == (0,)
    hits = ramp.hits([0, 2, 5], [1, 0, 0], range=[9, 4])
    np.testing.assert_allclose(hits.distance, [5, np.inf])
    np.testing.assert_allclose(hits.point[0], [5, 2, 5])
    assert ramp.sees([0, 0, 5], [[20, 8, 5], [20, 1, 5]]).tolist() == [True, False]


@pytest.mark.parametrize(
    "crs, transform",
    [
        ("EPSG:4326", Affine(0.001, 0, 7, 0, -0.001, 46)),
        ("EPSG:32632", Affine(30, 0, 4e5, 0, 25, 5e6)),
        ("EPSG:2227", Affine(100, 0, 6e6, 0, -100, 2e6)),
    ],
)
def test_an_array_from_rasterio_equals_its_file(crs, transform, tmp_path):
    heights = np.random.default_rng(1).integers(100, 900, (1, 30, 40), np.int16)
    heights[0, :4, :4] = -9999
    shape = {"width": 40, "height": 30, "count": 1, "dtype": "int16", "nodata": -9999}
    with rasterio.open(tmp_path / "a.tif", "w", crs=crs, transform=transform, **shape) as file:
        file.write(heights)
    opened = orogen.Terrain.open(tmp_path / "a.tif")
    # At the samples: a hole's rim leans toward made-up heights, which a file of integers rounds.
    x, z = np.mgrid[:40, :30] * np.reshape(opened.spacing, (2, 1, 1))
    with rasterio.open(tmp_path / "a.tif") as file:
        for rows, nodata in [(file.read(1, masked=True), None), (file.read(), file.nodata)]:
            terrain = orogen.Terrain.from_array(rows, transform=file.transform, crs=file.crs, nodata=nodata)
            assert terrain.spacing == pytest.approx(opened.spacing)
            np.testing.assert_allclose(terrain.heights_at(x, z), opened.heights_at(x, z), atol=0.01)


def test_edits_are_saved(tmp_path):
    ramp = orogen.Terrain.from_array(np.array(RAMP, ">f8").T)
    ramp.set_heights(1, 2, [[50]])
    ramp.save(tmp_path / "a.orogen")
    assert orogen.Terrain.open(tmp_path / "a.orogen").heights_at([0, 1], 2).tolist() == [8, 50]


def test_unusable_arrays_are_refused():
    for heights, settings in [
        ([1, 2], {}),
        ([[1]], {}),
        (RAMP, {"spacing": 0}),
        (RAMP, {"crs": "EPSG:4326"}),
        (RAMP, {"transform": Affine.rotation(30)}),
    ]:
        with pytest.raises(orogen.Error):
            orogen.Terrain.from_array(heights, **settings)


def test_a_place_without_ground_fails_no_batch():
    terrain = orogen.Terrain.from_array(np.zeros((9, 9)))
    x = np.array([4.0, -5.0])
    eyes = np.stack([x, terrain.heights_at(x, 4) + 2, [4, 4]], axis=-1)
    assert terrain.hits(eyes, (0, -1, 0)).distance.tolist() == [2, np.inf]
    assert terrain.sees(eyes, (1, 1, 1)).tolist() == [True, False]
    with pytest.raises(orogen.SettingError, match="ray 1 "):
        terrain.hits(eyes[0], [(0, -1, 0), (0, 0, 0)])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_is_told_to_spawn():
    orogen.Terrain.from_array(np.zeros((9, 9)))
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(RuntimeError, match="spawn"):
        pool.apply_async(orogen.Terrain.from_array, [np.zeros((9, 9))]).get(60)


def test_voids_are_filled_or_left_and_masked_places_have_no_height():
    heights = np.full((40, 60), 100.0)
    heights[10:20, 10:20] = np.nan
    x = np.ma.array([15, 30, 30], mask=[0, 0, 1])
    for voids, within in [("auto", 100), ("hole", np.nan)]:
        found = orogen.Terrain.from_array(heights, voids=voids).heights_at(x, 15)
        np.testing.assert_allclose(found, [within, 100, np.nan])


def test_an_unknown_system_and_a_name_of_another_format_are_refused(tmp_path):
    for crs in ["junk", "+proj=utm +zone=11 +units=us-ft", "ESRI:102645", "EPSG:2229+6360"]:
        with pytest.raises(orogen.SettingError, match="not understood"):
            orogen.Terrain.from_array(np.zeros((9, 9)), transform=Affine(10, 0, 6e6, 0, -10, 2e6), crs=crs)
    with pytest.raises(orogen.SettingError, match="must end in .orogen"):
        orogen.Terrain.from_array(np.zeros((9, 9))).save(tmp_path / "mine.tif")
