//! A world with no edge in sight, from the generator or from a host's function.

use super::estimate::{self, Field, Glimpse, Limit};
use crate::bake::MAX_HEIGHT_M;
use crate::bake::generator::lattice::Places;
use crate::bake::generator::{ENDLESS_REACH, Recipe, World, endless_heights_m};
use crate::geom::{Address, Array2, Layout, Rect};
use crate::terrain::grid::{Grid, MemorySource};
use crate::terrain::tile::{NodeRecord, Samples, Tile, greater, lesser};
use crate::terrain::{Description, Part, TileSource};
use crate::{Error, Result};

const SIZE: [u32; 2] = [2 * ENDLESS_REACH as u32 + 1; 2];
/// The slope of what may hide between the samples of a host's function.
const HIDDEN_SLOPE: f64 = 0.05;

/// As [`endless_heights_m`], but the second list may stay empty.
type Heights = dyn Fn(&Places, Option<f32>) -> [Vec<f32>; 2] + Send + Sync;

pub struct Endless {
    description: Description,
    heights_m: Box<Heights>,
    /// From this level up, samples are too far apart to tell anything of the ground between them.
    blind_level: u32,
    /// That of level 0, which doubles with each.
    least_error_m: f64,
}

impl Endless {
    pub fn generated(recipe: &Recipe, seed: u64, patch_size: u32) -> Result<Self> {
        recipe.check()?;
        let grid = Grid { quantisation: Some(recipe.quantisation()), ..grid(recipe.spacing_m) };
        let ([one_m, other_m], feature) = (recipe.full_range_m(), recipe.feature_size);
        let range_m = [one_m.min(other_m), one_m.max(other_m)];
        let world = World { recipe: recipe.clone(), seed };
        let heights_m =
            Box::new(move |places: &Places, step| endless_heights_m(&world, places, step));
        let hidden_m = 0.05 * (range_m[1] - range_m[0]) / feature;
        let mut it = Self::new(grid, range_m, patch_size, heights_m, [feature / 2.0, hidden_m])?;
        // Snow and forest follow the heights that the land has, not those that it might.
        let survey = Places::of(Rect::of_size([48; 2]), [feature / 3.0; 2], [0.0; 2]);
        let seen = NodeRecord::of_heights((it.heights_m)(&survey, None).into_iter().flatten());
        it.description.range_m = [seen.min_m, seen.max_m];
        Ok(it)
    }

    pub fn of_function(
        spacing_m: [f64; 2],
        range_m @ [low_m, high_m]: [f64; 2],
        patch_size: u32,
        height_m: impl Fn(f64, f64) -> f32 + Send + Sync + 'static,
    ) -> Result<Self> {
        let most_m = f64::from(MAX_HEIGHT_M);
        if !(-most_m <= low_m && low_m < high_m && high_m <= most_m) {
            let cause = format!("{low_m} to {high_m} m is no range of heights");
            return Err(Error::setting(cause).with_limit(most_m));
        }
        let heights_m = Box::new(move |Places { columns, rows }: &Places, _| {
            let at =
                |x: usize, y: usize| height_m(columns[x] * spacing_m[0], rows[y] * spacing_m[1]);
            let within = |x, y| lesser(greater(at(x, y), low_m as f32), high_m as f32);
            [Array2::from_fn([columns.len(), rows.len()], within).values, Vec::new()]
        });
        let cell_m = spacing_m[0].max(spacing_m[1]);
        let blindness = [2.0 * (high_m - low_m) / cell_m, HIDDEN_SLOPE * cell_m];
        Self::new(grid(spacing_m), range_m, patch_size, heights_m, blindness)
    }

    fn new(
        grid: Grid,
        range_m: [f64; 2],
        patch_size: u32,
        heights_m: Box<Heights>,
        [blind_cells, least_error_m]: [f64; 2],
    ) -> Result<Self> {
        grid.check_spacing()?;
        let (layout, range_m) = (Layout::new(SIZE, patch_size)?, range_m.map(|it| it as f32));
        let description = Description {
            grid,
            layout,
            origin: [ENDLESS_REACH; 2],
            detail: 0,
            range_m,
            nodata_count: 0,
            hole_count: 0,
            height_curve: String::new(),
            root: NodeRecord::of_heights(range_m.into_iter()),
            has_vertex_bounds: true,
        };
        let blind_level = (blind_cells.log2().ceil() as u32).clamp(1, layout.root_level);
        let mut it = Self { description, heights_m, blind_level, least_error_m };
        it.description.root.error_m = it.blind_limit(layout.root_level + 1).y;
        Ok(it)
    }

    fn blind_limit(&self, level: u32) -> Limit {
        let NodeRecord { min_m, max_m, .. } = self.description.root;
        let growth = (self.blind_level..=level).fold(1.0, |growth, _| 1.34 * growth);
        Limit::new(max_m - min_m, (max_m - min_m) * growth, max_m, -min_m)
    }
}

fn grid(spacing_m: [f64; 2]) -> Grid {
    MemorySource::new(SIZE, spacing_m, Vec::new()).grid
}

impl Field for Endless {
    fn layout(&self) -> Layout {
        self.description.layout
    }

    fn samples(&self, level: u32, lines: Rect) -> Result<Glimpse> {
        let places = Places::of(lines, [f64::from(1 << level); 2], [-f64::from(ENDLESS_REACH); 2]);
        let step = (1..self.blind_level).contains(&level).then_some((1 << level) as f32);
        let [heights_m, hidden_m] = (self.heights_m)(&places, step)
            .map(|values| Array2 { width: places.columns.len(), values });
        let hidden_m = Some(hidden_m).filter(|it| !it.values.is_empty());
        Ok(Glimpse { samples: Samples { heights_m, smooth_m: None, mask: None }, hidden_m })
    }

    fn limits(&self, level: u32, cells: Rect) -> Result<Option<Array2<Limit>>> {
        let is_blind = level >= self.blind_level;
        Ok(is_blind.then(|| Array2::filled(cells.size(), self.blind_limit(level))))
    }

    fn least_error_m(&self, level: u32) -> f32 {
        let is_blind = level >= self.blind_level;
        if is_blind {
            self.blind_limit(level).y
        } else {
            self.least_error_m as f32 * (1 << level) as f32
        }
    }
}

impl TileSource for Endless {
    fn name(&self) -> &'static str {
        "endless world"
    }

    fn description(&self) -> &Description {
        &self.description
    }

    fn tile(&self, address: Address) -> Result<Tile> {
        estimate::tile(self, address)
    }

    fn whole(&self, address: Address) -> Result<Part> {
        estimate::whole(self, address)
    }

    fn few_samples(&self, lines: Rect) -> Option<Result<Samples>> {
        Some(self.samples(0, lines).map(|it| it.samples))
    }
}
