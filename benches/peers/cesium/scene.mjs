// A Cesium scene of terrain alone, set up for speed.

/** @import { Planet } from "./planet.mjs" */

/**
 * Heightmap tiles carry no normals, so the light falls on each triangle's own.
 * @param {Job} job
 */
function plainMaterial({ to_sun: [east, up, south], color }) {
  const source = `
    czm_material czm_getMaterial(czm_materialInput point) {
      czm_material material = czm_getDefaultMaterial(point);
      vec3 normal = normalize(cross(dFdx(point.positionToEyeEC), dFdy(point.positionToEyeEC)));
      vec3 toSun = czm_viewRotation * vec3(${up}, ${east}, ${-south});
      material.diffuse = vec3(${color}) * sqrt(0.08 + max(dot(normal, toSun), 0.0));
      return material;
    }`;
  return new Cesium.Material({ fabric: { source }, translucent: false });
}

/**
 * @param {Job} job
 * @param {Planet} planet
 */
export function createWidget(job, planet) {
  Cesium.Ellipsoid.default = planet.ellipsoid;
  const widget = new Cesium.CesiumWidget("view", {
    terrainProvider: planet.terrainProvider(),
    baseLayer: false,
    skyBox: false,
    skyAtmosphere: false,
    scene3DOnly: true,
    msaaSamples: 1,
    orderIndependentTranslucency: false,
    useDefaultRenderLoop: false,
    contextOptions: { webgl: { antialias: false } },
  });
  const { scene } = widget;
  scene.fog.enabled = false;
  scene.screenSpaceCameraController.enableCollisionDetection = false;
  scene.rethrowRenderErrors = true;
  // One frustum with ordinary depth keeps the early depth test, which logarithmic depth loses.
  scene.logarithmicDepthBuffer = false;
  scene.farToNearRatio = 1e9;
  Object.assign(scene.globe, {
    maximumScreenSpaceError: job.tolerance,
    cartographicLimitRectangle: planet.extent(),
    material: plainMaterial(job),
    showGroundAtmosphere: false,
    showWaterEffect: false,
    depthTestAgainstTerrain: true,
  });
  return widget;
}

/**
 * @param {Untyped} widget
 * @param {Planet} planet
 * @param {Camera} view
 */
export function aim({ camera, canvas }, planet, view) {
  const { Cartesian3 } = Cesium;
  const destination = planet.fromWorld(view.eye);
  const direction = Cartesian3.subtract(planet.fromWorld(view.look_at), destination, {});
  const right = Cartesian3.cross(direction, destination, {});
  const up = Cartesian3.cross(right, direction, {});
  for (const axis of [direction, up]) Cartesian3.normalize(axis, axis);
  camera.setView({ destination, orientation: { direction, up } });
  // Cesium's field of view spans the longer side.
  const widening = Math.max(1, canvas.width / canvas.height);
  camera.frustum.fov = 2 * Math.atan(Math.tan(Cesium.Math.toRadians(view.fov) / 2) * widening);
  camera.frustum.near = Math.min(...planet.job.spacing_m) / 10;
}
