import os
import signal
import threading
import time

import numpy as np
import pytest
from distributed import Client

import orogen
from orogen import cluster

CAMERAS = [{"eye": (300 + 40 * step, 900, 3700), "look_at": (2000, 300, 2000)} for step in range(40)]
SETTINGS = {"size": (64, 36), "quality": "low"}


def test_a_killed_worker_loses_nothing(dem, tmp_path):
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        victim, done_by_then = min(client.run(os.getpid).values()), []

        def kill_midway():
            while (done := len(list(tmp_path.glob("*.png")))) < 12:
                time.sleep(0.005)
            os.kill(victim, signal.SIGKILL)
            done_by_then.append(done)

        threading.Thread(target=kill_midway, daemon=True).start()
        paths = cluster.render(dem, CAMERAS, tmp_path, address=client, depth=True, **SETTINGS)
    assert done_by_then[0] < len(CAMERAS) == len(paths)
    renderer = orogen.Renderer(orogen.Terrain.open(dem), **SETTINGS)
    for camera, path in zip(CAMERAS, paths, strict=True):
        frame = renderer.render(**camera)
        assert path.read_bytes() == frame._repr_png_()
        assert np.array_equal(np.load(path.with_suffix(".npy")), frame.depth)
    assert len(list(tmp_path.iterdir())) == 2 * len(CAMERAS) + 1


def test_finished_frames_are_kept_and_another_jobs_are_refused(dem, tmp_path):
    def render(cameras, **more):
        return cluster.render(dem, cameras, tmp_path, workers=1, shading="plain", **SETTINGS, **more)

    first, second = render(CAMERAS[:2])
    first.write_bytes(b"kept")
    second.unlink()
    heard = []
    paths = render(CAMERAS[:3], progress=lambda *counts: heard.append(counts))
    assert first.read_bytes() == b"kept" and all(path.exists() for path in paths) and heard[-1] == (3, 3)
    with pytest.raises(orogen.SettingError, match="another job"):
        render(CAMERAS[1:])
    for path in paths:
        path.unlink()
    first.with_suffix(".npy").write_bytes(b"old")
    with pytest.raises(orogen.SettingError, match="00000.npy: is from another job"):
        render(CAMERAS[1:], depth=True)


def test_workers_open_the_terrain_with_its_settings(dem, tmp_path):
    opening = {"spacing": 40}
    (path,) = cluster.render(dem, CAMERAS[:1], tmp_path, workers=1, open_with=opening, **SETTINGS)
    frame = orogen.Renderer(orogen.Terrain.open(dem, **opening), **SETTINGS).render(**CAMERAS[0])
    assert path.read_bytes() == frame._repr_png_()
