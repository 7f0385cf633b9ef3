"""Triangle meshes in world space, and the PLY layout of `orogen render --mesh`."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FACE = np.dtype([("count", "u1"), ("corners", "<u4", 3)])
HEADER = """ply
format binary_little_endian 1.0
element vertex {}
property double x
property double y
property double z
element face {}
property list uchar uint vertex_indices
end_header
"""


@dataclass(frozen=True)
class Mesh:
    vertices: NDArray[np.floating]
    triangles: NDArray[np.integer]

    @staticmethod
    def read(path: Path) -> "Mesh":
        header, body = path.read_bytes().split(b"end_header\n", 1)
        vertex_count, face_count = map(int, re.findall(rb"element \w+ (\d+)", header))
        vertices = np.frombuffer(body, "<f8", vertex_count * 3).reshape(-1, 3)
        return Mesh(vertices, np.frombuffer(body, FACE, face_count, vertices.nbytes)["corners"])

    def write(self, path: Path) -> None:
        faces = np.empty(len(self.triangles), FACE)
        faces["count"], faces["corners"] = 3, self.triangles
        with path.open("wb") as file:
            file.write(HEADER.format(len(self.vertices), len(faces)).encode())
            self.vertices.astype("<f8").tofile(file)
            faces.tofile(file)
