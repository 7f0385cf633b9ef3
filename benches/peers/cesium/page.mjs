// Runs in the page: loads each camera's view, and times its frames.

import { drawnMesh } from "./mesh.mjs";
import { Planet } from "./planet.mjs";
import { aim, createWidget } from "./scene.mjs";

const LOAD_LIMIT_MS = 300_000;
// More than the full-screen passes draw, and fewer than one tile.
const LEAST_TRIANGLES = 64;

/** Draws frames, and counts their triangles. */
class Frames {
  triangles = 0;
  drawing = true;

  /** @param {Untyped} widget */
  constructor(widget) {
    this.widget = widget;
    /** @type {WebGL2RenderingContext} */
    this.gl = widget.canvas.getContext("webgl2");
    const drawElements = this.gl.drawElements.bind(this.gl);
    this.gl.drawElements = (mode, count, type, offset) => {
      this.triangles += count / 3;
      if (this.drawing) drawElements(mode, count, type, offset);
    };
    const clear = this.gl.clear.bind(this.gl);
    this.gl.clear = (mask) => {
      if (this.drawing) clear(mask);
    };
  }

  /** Loads the view without rasterising the incomplete frames, which Orogen skips too. */
  async settle() {
    const deadline = performance.now() + LOAD_LIMIT_MS;
    this.drawing = false;
    // Tiles that have just arrived may ask for more in the next frame.
    for (let calm = 0; calm < 2; ) {
      if (performance.now() > deadline) throw new Error("the tiles never finished loading");
      this.triangles = 0;
      this.widget.render();
      await new Promise((resume) => setTimeout(resume));
      calm = this.widget.scene.globe.tilesLoaded && this.triangles > LEAST_TRIANGLES ? calm + 1 : 0;
    }
    this.drawing = true;
  }

  /** Returns the milliseconds until the frame's pixels exist. */
  draw() {
    const { gl } = this;
    const start = performance.now();
    this.triangles = 0;
    this.widget.render();
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    return performance.now() - start;
  }

  renderer() {
    const names = this.gl.getExtension("WEBGL_debug_renderer_info");
    return this.gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? this.gl.RENDERER);
  }
}

/**
 * @param {string} name
 * @param {Blob} blob
 */
async function save(name, blob) {
  await /** @type {Untyped} */ (window).save(name, new Uint8Array(await blob.arrayBuffer()));
}

/** @param {Job} job */
export async function run(job) {
  const planet = new Planet(job, new Float32Array(await (await fetch("/heights")).arrayBuffer()));
  const widget = createWidget(job, planet);
  const { canvas } = widget;
  if (canvas.width !== job.size_px[0] || canvas.height !== job.size_px[1]) {
    throw new Error(`the canvas is ${canvas.width}x${canvas.height}`);
  }
  const frames = new Frames(widget);
  const views = [];
  let firstFrameMs = 0;
  for (const camera of job.cameras) {
    aim(widget, planet, camera);
    await frames.settle();
    frames.draw();
    firstFrameMs ||= performance.now();
    const times = Array.from({ length: job.warmup + job.frames }, () => frames.draw());
    const mesh = `${camera.name}.ply`;
    views.push({ frame_ms: times.slice(job.warmup), triangles: frames.triangles, mesh });
    if (job.capture) {
      await save(`${camera.name}.png`, await new Promise((done) => canvas.toBlob(done)));
      await save(mesh, drawnMesh(widget.scene.globe, planet));
    }
  }
  const version = `CesiumJS ${Cesium.VERSION}`;
  return { version, renderer: frames.renderer(), first_frame_s: firstFrameMs / 1000, views };
}
