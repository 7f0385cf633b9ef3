// The triangles that Cesium last drew, without skirts. This is private API, hence the pinned version.

/**
 * A PLY file in world space, laid out like that of `orogen render --mesh`.
 * @param {Untyped} globe
 * @param {import("./planet.mjs").Planet} planet
 */
export function drawnMesh(globe, planet) {
  /** @type {number[]} */
  const coordinates = [];
  /** @type {number[]} */
  const indices = [];
  for (const tile of globe._surface._tilesToRender) {
    const mesh = tile.data.renderedMesh;
    const first = coordinates.length / 3;
    for (let i = 0; i < mesh.vertexCountWithoutSkirts; i++) {
      coordinates.push(...planet.toWorld(mesh.encoding.decodePosition(mesh.vertices, i)));
    }
    for (let i = 0; i < mesh.indexCountWithoutSkirts; i++) indices.push(first + mesh.indices[i]);
  }
  const faces = new DataView(new ArrayBuffer((indices.length / 3) * 13));
  for (let i = 0, at = 0; i < indices.length; i++, at += 4) {
    if (i % 3 === 0) faces.setUint8(at++, 3);
    faces.setUint32(at, indices[i], true);
  }
  const header = `ply
format binary_little_endian 1.0
element vertex ${coordinates.length / 3}
property double x
property double y
property double z
element face ${indices.length / 3}
property list uchar uint vertex_indices
end_header
`;
  return new Blob([header, new Float64Array(coordinates), faces]);
}
