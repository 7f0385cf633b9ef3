// biome-ignore lint/suspicious/noExplicitAny: the linters run without Cesium and its types.
type Untyped = any;

declare const Cesium: Untyped;

type Point = [number, number, number];
type Camera = { name: string; eye: Point; look_at: Point; fov: number };

/** What `Peer.run` in peers.py asks for. */
type Job = {
  heights: string;
  samples: [number, number];
  spacing_m: [number, number];
  size_px: [number, number];
  to_sun: Point;
  color: Point;
  cameras: Camera[];
  frames: number;
  warmup: number;
  tolerance: number;
  capture: string | null;
};
