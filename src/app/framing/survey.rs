//! A coarse map of the terrain, or of the part around its summit, for choosing a view.

use glam::{DVec2, DVec3};

use crate::Terrain;
use crate::geom::Address;

const SIDE: u32 = 192;
/// Coarser than this, the map would miss whole ridges.
const MAX_LEVEL: u32 = 4;

pub struct Survey {
    /// The corners of the box around the ground that is drawn.
    pub min: DVec3,
    pub max: DVec3,
    pub cell_m: DVec2,
    origin_m: DVec2,
    size: [u32; 2],
    /// NaN in holes, and where a tile cannot be read.
    heights_m: Vec<f64>,
}

impl Survey {
    pub fn new(terrain: &Terrain) -> Self {
        let (exaggeration, terrain) = (terrain.exaggeration(), terrain.coarse());
        let layout = terrain.layout();
        let fits = |level: &u32| layout.cells(*level).iter().all(|&cells| cells < SIDE);
        let level = (0..MAX_LEVEL).find(fits).unwrap_or(MAX_LEVEL).min(layout.root_level);
        let (cells, summit) = (layout.cells(level), summit(terrain));
        let size = cells.map(|cells| SIDE.min(cells + 1));
        let first = [0, 1].map(|axis| {
            (summit[axis] >> level).saturating_sub(SIDE / 2).min(cells[axis] + 1 - size[axis])
        });
        let height_m = |at: u32| {
            let line = [first[0] + at % size[0], first[1] + at / size[0]];
            let [x, y] = [0, 1].map(|axis| line[axis].min(cells[axis] - 1) >> layout.tile_log2);
            let samples = &terrain.tile(Address::new(level, x, y)).ok()?.samples;
            let within = [line[0] - (x << layout.tile_log2), line[1] - (y << layout.tile_log2)]
                .map(|it| it as usize + 1);
            let is_drawn = samples.mask.as_ref().is_none_or(|cover| cover[within] > 127.0);
            is_drawn.then(|| f64::from(samples.heights_m[within]) * exaggeration)
        };
        let heights_m: Vec<_> =
            (0..size[0] * size[1]).map(|at| height_m(at).unwrap_or(f64::NAN)).collect();
        let cell_m = DVec2::from(terrain.spacing_m()) * f64::from(1 << level);
        let origin_m = terrain.place_m(first.map(|line| f64::from(line << level)).into());
        let [low, high] = terrain
            .bounds_m()
            .map(|[x, y, z]| DVec3::new(x, y / terrain.exaggeration() * exaggeration, z));
        let points = (0..).zip(&heights_m).filter(|(_, it)| !it.is_nan()).map(|(at, &height_m)| {
            let plan = origin_m + DVec2::new((at % size[0]).into(), (at / size[0]).into()) * cell_m;
            DVec3::new(plan.x, height_m, plan.y).min(high)
        });
        let (min, max) = (
            points.clone().reduce(DVec3::min).unwrap_or(low),
            points.reduce(DVec3::max).unwrap_or(high),
        );
        Self { min, max, cell_m, origin_m, size, heights_m }
    }

    pub fn height_m(&self, plan: DVec2) -> Option<f64> {
        let place = ((plan - self.origin_m) / self.cell_m).round();
        let is_on_map =
            place.min_element() >= 0.0 && place.cmplt(self.size.map(f64::from).into()).all();
        let height_m = is_on_map
            .then(|| self.heights_m[place.y as usize * self.size[0] as usize + place.x as usize]);
        height_m.filter(|height_m| !height_m.is_nan())
    }
}

/// The sample in the middle of the highest node that is drawn, or of an endless world's home.
fn summit(terrain: &Terrain) -> [u32; 2] {
    if terrain.description().is_endless() {
        return terrain.samples_at(DVec2::from(terrain.home_m()) / 2.0).as_uvec2().into();
    }
    let layout = terrain.layout();
    // One tile holds this whole level.
    let level = layout.root_level.saturating_sub(layout.tile_nodes_log2());
    let highest = terrain.tile(Address::new(level, 0, 0)).ok().and_then(|tile| {
        let side = tile.nodes.width as u32;
        let nodes =
            (0..).map(|at| Address::new(level, at % side, at / side)).zip(&tile.nodes.values);
        let drawn = nodes.filter(|&(node, record)| layout.has_node(node) && record.drawn != 0);
        drawn.max_by(|a, b| a.1.max_m.total_cmp(&b.1.max_m)).map(|(node, _)| node)
    });
    let [first, last] = layout.span(highest.unwrap_or(layout.root()), layout.patch_log2, 0);
    [0, 1].map(|axis| first[axis].midpoint(last[axis]))
}
