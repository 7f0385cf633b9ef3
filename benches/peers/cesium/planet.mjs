// Lays the DEM on a sphere, south-east of 0°N 0°E, so that Cesium's finest tiles land on its samples.

const FINEST_LEVEL = 13;
const CELLS = 64;

export class Planet {
  /**
   * @param {Job} job
   * @param {Float32Array} heights
   */
  constructor(job, heights) {
    this.job = job;
    this.heights = heights;
    this.radius = (Math.max(...job.spacing_m) * CELLS * 2 ** FINEST_LEVEL) / Math.PI;
    this.ellipsoid = new Cesium.Ellipsoid(this.radius, this.radius, this.radius);
  }

  /** @param {Point} point */
  fromWorld([x, y, z]) {
    return Cesium.Cartesian3.fromRadians(x / this.radius, -z / this.radius, y, this.ellipsoid);
  }

  /**
   * @param {{x: number, y: number, z: number}} position
   * @returns {Point}
   */
  toWorld({ x, y, z }) {
    const length = Math.hypot(x, y, z);
    const { radius } = this;
    return [Math.atan2(y, x) * radius, length - radius, -Math.asin(z / length) * radius];
  }

  /** The part of the globe that the DEM covers. */
  extent() {
    const { samples, spacing_m } = this.job;
    const [east, south] = samples.map((count, axis) => (count - 1) * spacing_m[axis]);
    return new Cesium.Rectangle(0, -south / this.radius, east / this.radius, 0);
  }

  terrainProvider() {
    // Cells that are not square narrow the tiling along their shorter side.
    const { spacing_m } = this.job;
    const [east, north] = spacing_m.map((side) => (side / Math.max(...spacing_m)) * Math.PI);
    const provider = new Cesium.CustomHeightmapTerrainProvider({
      width: CELLS + 1,
      height: CELLS + 1,
      callback: this.tile.bind(this),
      tilingScheme: new Cesium.GeographicTilingScheme({
        ellipsoid: this.ellipsoid,
        rectangle: new Cesium.Rectangle(-east, -north / 2, east, north / 2),
      }),
    });
    // Left alone, Cesium would refine past the data.
    const estimate = provider.getLevelMaximumGeometricError.bind(provider);
    provider.getLevelMaximumGeometricError = (/** @type {number} */ level) =>
      level < FINEST_LEVEL ? estimate(level) : 0;
    provider.getTileDataAvailable = (/** @type {number[]} */ ...tile) => tile[2] <= FINEST_LEVEL;
    return provider;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} level
   */
  tile(x, y, level) {
    const [columns, rows] = this.job.samples;
    const stride = 2 ** (FINEST_LEVEL - level);
    const [west, north] = [(x - 2 ** level) * CELLS, (y - 2 ** level / 2) * CELLS];
    const { clamp } = Cesium.Math;
    const tile = new Float32Array((CELLS + 1) ** 2);
    for (let j = 0, at = 0; j <= CELLS; j++) {
      const first = clamp((north + j) * stride, 0, rows - 1) * columns;
      for (let i = 0; i <= CELLS; i++) {
        tile[at++] = this.heights[first + clamp((west + i) * stride, 0, columns - 1)];
      }
    }
    return tile;
  }
}
