//! A terrain need not be a file, nor small enough for one.

use crate::geom::{Address, Array2, Layout};
use crate::terrain::grid::MemorySource;
use crate::terrain::tile::{NodeRecord, Samples, Tile};
use crate::terrain::vertex_bounds::VertexBound;
use crate::terrain::{Description, Part, TileSource};
use crate::tests::render::support::*;
use crate::{Camera, Result, Shading, Terrain};

const SIDE: u32 = (1 << 26) + 1;

/// Ripples of 1 m, made as they are asked for.
struct Ripples(Description);

fn record(level: u32) -> NodeRecord {
    NodeRecord { min_m: -1.0, max_m: 1.0, error_m: 0.2 * (1 << level) as f32, drawn: 1 }
}

impl TileSource for Ripples {
    fn name(&self) -> &str {
        "ripples"
    }

    fn description(&self) -> &Description {
        &self.0
    }

    fn whole(&self, address: Address) -> Result<Part> {
        let bound =
            VertexBound { error_m: record(address.level).error_m, top_m: 1.0, has_hole: false };
        let bounds = Array2::filled([Samples::side(&self.0.layout) - 2; 2], bound);
        Ok(Part::of(self.tile(address)?, Some(bounds)))
    }

    fn tile(&self, address: Address) -> Result<Tile> {
        let layout = &self.0.layout;
        let first = [address.x, address.y].map(|line| i64::from(line << layout.tile_log2) - 1);
        let at = |axis, line| layout.sample(axis, address.level, first[axis] + line as i64);
        let height_m = |x, y| (0.3 * f64::from(at(0, x)) + 0.2 * f64::from(at(1, y))).sin() as f32;
        let heights_m = Array2::from_fn([Samples::side(layout); 2], height_m);
        let nodes = Array2::filled([1 << layout.tile_nodes_log2(); 2], record(address.level));
        Ok(Tile { address, samples: Samples { heights_m, ..Samples::default() }, nodes })
    }
}

#[test]
fn a_source_of_67_million_samples_a_side_is_drawn_and_queried_alike_at_its_far_corner() {
    let layout = Layout::new([SIDE; 2], 8).unwrap();
    let terrain = Terrain::new(Ripples(Description {
        grid: MemorySource::new([SIDE; 2], [1.0; 2], Vec::new()).grid,
        layout,
        origin: [0; 2],
        detail: 0,
        range_m: [-1.0, 1.0],
        nodata_count: 0,
        hole_count: 0,
        height_curve: String::new(),
        root: record(layout.root_level),
        has_vertex_bounds: true,
    }));
    on_gpu(|context| {
        let mut headless = stage(context, &terrain, Shading::Plain);
        set(&mut headless, |it| it.rule = crate::LodRule::Error(0.1));
        for [x, z] in [[66e6, 65e6], [40.0, 33e6]] {
            let camera = Camera::look_at([x, 12.0, z], [x + 3.0, 0.0, z + 4.0], 40.0).unwrap();
            headless.set_camera(camera);
            for (at, depth_m) in (0..).zip(depth_m(&mut headless)).step_by(97) {
                let pixel = [at % SIZE_PX[0], at / SIZE_PX[0]].map(|line| f64::from(line) + 0.5);
                let ray = glam::DVec3::from(camera.ray(SIZE_PX, pixel));
                let point = camera.eye + ray * f64::from(depth_m) / ray.dot(camera.forward);
                let ground_m = terrain.height_at(point.x, point.z).unwrap().unwrap();
                assert!((point.y - ground_m).abs() < 0.01, "{point} is not at {ground_m}");
            }
        }
        assert_eq!(headless.renderer.world.streamer.resident().table.span, 0, "it is not sparse");
    });
}
