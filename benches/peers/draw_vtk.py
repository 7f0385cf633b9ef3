"""Runs one job in VTK and prints the result as JSON. A tolerance of 0 m draws the full mesh."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from mesh import Mesh
from scene import Dem

# Each vertex's index among the samples, and the triangles, counter-clockwise from above.
Triangulation = tuple[NDArray[np.integer], NDArray[np.integer]]


def every_sample(dem: Dem) -> Triangulation:
    columns, rows = dem.samples
    samples = np.arange(columns * rows, dtype=np.int32)
    north_west = samples.reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    cell = np.array([0, columns, columns + 1, 0, columns + 1, 1], np.int32)
    return samples, (north_west + cell).reshape(-1, 3)


def delatin(dem: Dem, tolerance_m: float) -> Triangulation:
    from pydelatin import Delatin

    columns, rows = dem.samples
    tin = Delatin(dem.heights_m, max_error=tolerance_m)
    # Delatin counts rows from the south.
    column, row_from_south = tin.vertices[:, :2].astype(np.int32).T
    return (rows - 1 - row_from_south) * columns + column, tin.triangles.astype(np.int32)


def build(dem: Dem, tolerance_m: float) -> tuple[Mesh, NDArray[np.float32]]:
    """The mesh and its vertices' normals."""
    samples, triangles = delatin(dem, tolerance_m) if tolerance_m else every_sample(dem)
    row, column = np.divmod(samples, dem.samples[0])
    spacing_x, spacing_z = dem.spacing_m
    parts = (column * spacing_x, dem.heights_m.ravel()[samples], row * spacing_z)
    vertices = np.stack(parts, axis=1, dtype=np.float32)
    rise_z, rise_x = (s.ravel()[samples] for s in np.gradient(dem.heights_m, spacing_z, spacing_x))
    normals = np.stack([-rise_x, np.ones_like(rise_x), -rise_z], axis=1)
    return Mesh(vertices, triangles), normals / np.linalg.norm(normals, axis=1, keepdims=True)


def create_plotter(job: dict[str, Any], mesh: Mesh, normals: NDArray[np.float32]) -> pv.Plotter:
    surface = pv.PolyData.from_regular_faces(mesh.vertices, mesh.triangles)
    surface.point_data.active_normals = normals
    plotter = pv.Plotter(off_screen=True, window_size=job["size_px"], lighting="none")
    plotter.render_window.SetMultiSamples(0)
    plotter.set_background("black")
    plotter.add_light(pv.Light(position=job["to_sun"], light_type="scene light"))
    actor = plotter.add_mesh(surface, color=job["color"], ambient=0.08, culling="back")
    actor.prop.interpolation = "gouraud"
    return plotter


def aim(plotter: pv.Plotter, camera: dict[str, Any]) -> None:
    plotter.camera_position = [camera["eye"], camera["look_at"], (0, 1, 0)]
    plotter.camera.view_angle = camera["fov"]
    # VTK's own near plane, a thousandth of the far one, would cut away the nearest ground.
    plotter.renderer.SetNearClippingPlaneTolerance(5e-5)
    plotter.renderer.ResetCameraClippingRange()


def draw_ms(plotter: pv.Plotter) -> float:
    start = time.perf_counter()
    plotter.render_window.Render()
    plotter.render_window.WaitForCompletion()
    return (time.perf_counter() - start) * 1000


def run(job: dict[str, Any]) -> dict[str, Any]:
    dem = Dem.read(Path(job["heights"]), job["samples"], job["spacing_m"])
    mesh, normals = build(dem, job["tolerance"])
    plotter = create_plotter(job, mesh, normals)
    # A swap would copy each frame once more.
    plotter.render_window.SetSwapBuffers(bool(job["capture"]))
    first_frame_s, views = 0.0, []
    for camera in job["cameras"]:
        aim(plotter, camera)
        draw_ms(plotter)
        first_frame_s = first_frame_s or time.time() - job["started_s"]
        times = [draw_ms(plotter) for _ in range(job["warmup"] + job["frames"])][job["warmup"] :]
        views.append({"frame_ms": times, "triangles": len(mesh.triangles), "mesh": "all.ply"})
        if job["capture"]:
            plotter.screenshot(Path(job["capture"], f"{camera['name']}.png"))
    if job["capture"]:
        mesh.write(Path(job["capture"], "all.ply"))
    capabilities = plotter.render_window.ReportCapabilities()
    renderer = capabilities.partition("OpenGL renderer string:")[2].splitlines()[0].strip()
    version = f"VTK {'.'.join(map(str, pv.vtk_version_info))}, PyVista {pv.__version__}"
    return dict(version=version, renderer=renderer, first_frame_s=first_frame_s, views=views)


if __name__ == "__main__":
    print(json.dumps(run(json.loads(sys.argv[1]))))
