import json
import re
import threading

import numpy as np
import pytest
import rasterio

import orogen

VIEW = {"eye": (300, 900, 3700), "look_at": np.array([2000.0, 300, 2000]), "size": (96, 54), "validate": True}


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_frames_equal_the_programs_whatever_came_before(program, dem, tmp_path):
    renderer = orogen.Renderer(orogen.Terrain.open(dem), **VIEW)
    for settings, flags in [
        ({"shading": "plain", "max_error": 2}, "--shading=plain --max-error=2"),
        ({"sun": (80, 9), "water_level": 150.5, "wireframe": False}, "--sun=80,9 --water-level=150.5"),
        ({"nature": True, "exaggeration": 1.5}, "--nature=on --exaggeration=1.5"),
        ({"bands": [(0, "#c2b280"), (300, "#4a7a3a")], "msaa": 4}, "--bands=0:#c2b280,300:#4a7a3a --msaa=4"),
        ({"render_scale": 0.5, "max_error": 3}, "--render-scale=0.5 --max-error=3"),
        ({"render_scale": 0.5, "shading": "plain"}, "--render-scale=0.5 --shading=plain"),
    ]:
        frame = renderer.render(**settings)
        png, pfm = tmp_path / "a.png", tmp_path / "a.pfm"
        flags += " --eye=300,900,3700 --look-at=2000,300,2000 --size=96x54 --json"
        stats = json.loads(program("render", dem, *flags.split(), "-o", png, "--depth", pfm))
        depth = np.frombuffer(pfm.read_bytes()[-4 * 96 * 54 :], "<f4").reshape(54, 96)[::-1]
        assert np.array_equal(frame.depth, depth) and 0.2 < np.isfinite(depth).mean() < 1
        assert stats.keys() == frame.stats.keys() and stats["triangles"] == frame.stats["triangles"]
        frame.save(tmp_path / "b.png")
        with rasterio.open(png) as expected, rasterio.open(tmp_path / "b.png") as saved:
            assert np.array_equal(expected.read().transpose(1, 2, 0), frame.color[..., :3])
            assert np.array_equal(saved.read().transpose(1, 2, 0), frame.color)


def test_the_next_frame_shows_an_edit():
    terrain = orogen.Terrain.from_array(np.zeros((65, 65)), spacing=10)
    renderer = orogen.Renderer(
        terrain, eye=(320, 100, 320), look_at=(320, 0, 320), size=(9, 9), shading="plain"
    )
    assert renderer.render().depth[4, 4] == pytest.approx(100)
    terrain.set_heights(20, 20, np.full((25, 25), 30))
    assert renderer.render().depth[4, 4] == pytest.approx(70)


def test_other_threads_run_during_a_frame(dem):
    renderer, steps = orogen.Renderer(orogen.Terrain.open(dem)), 0
    thread = threading.Thread(target=lambda: renderer.render(**VIEW))
    thread.start()
    while thread.is_alive():
        thread.join(0.001)
        steps += 1
    assert steps > 20


def test_mistakes_are_exceptions_that_name_the_cause(dem):
    with pytest.raises(orogen.DataError, match="nowhere.tif"):
        orogen.Terrain.open("nowhere.tif")
    renderer = orogen.Renderer(orogen.Terrain.open(dem), **VIEW)
    for settings, words in [
        ({"max_error": -1}, "max_error"),
        ({"colour": 3}, "colour"),
        ({"wirefram": False}, "wirefram"),
        ({"max_error": False}, "max_error"),
        ({"output": "a.png"}, "no output"),
        ({"spacing": 5}, "where it is opened"),
        ({"depth": "a.pfm"}, "depth file"),
        ({"eye": (1, 2)}, "3 numbers"),
    ]:
        with pytest.raises(orogen.SettingError, match=words):
            renderer.render(**settings)
    with pytest.raises(orogen.Error, match="no such card"):
        renderer.render(device="no such card")
    assert renderer.render(shading="plain").color.shape == (54, 96, 4)


def test_each_switch_of_the_program_is_one_here(program):
    switches = re.findall(r"^ +--([a-z-]+)(?:  |$)", program("render", "--help").decode(), re.MULTILINE)
    assert {name.replace("-", "_") for name in switches} == orogen._settings._SWITCHES
