//! The ground over a drainage network.

use glam::Vec2;

use super::network::{Network, Reach};
use super::noise::{Noise, floor, mix, smoothstep};
use super::recipe::{Landform, Preset};
use super::world::{Area, TILE, World};

/// The uplift is smooth enough to be interpolated between samples this far apart.
const UPLIFT_STEP: i32 = 8;

/// The heights of `area`, row by row, as shares of the full range.
pub fn make(world: &World, area: Area) -> Vec<f32> {
    let landform = world.recipe.preset.landform();
    let feature = world.recipe.feature_size as f32;
    let border = landform.rounding;
    let padded = Area {
        min: area.min.map(|start| start - border as i32),
        size: area.size.map(|side| side + 2 * border),
    };
    // A tile that the terrain's edge cuts short still has the whole tile's rivers.
    let network =
        Network::around(world, Area { size: TILE.map(|side| side + 2 * border), ..padded });
    let mut relief = vec![feature; padded.size[0] * padded.size[1]];
    let mut scratch = Vec::new();
    for reach in &network.reaches {
        carve(&mut relief, padded, reach, network.influence, &mut scratch);
    }
    for pass in 0..border {
        relief = smoothed(&relief, padded.size[0] - 2 * pass);
    }

    let mut bumps = vec![0.0; relief.len()];
    for (purpose, period) in [(10, 37.3), (11, 13.7), (12, 5.3)] {
        Noise::new(world.seed, purpose).add_to(
            &mut bumps,
            area,
            period,
            period * landform.roughness,
        );
    }
    let details = bumps.iter().zip(uplift_field(world, area));
    for (height, (bump, uplift)) in relief.iter_mut().zip(details) {
        // Low ground stays smooth, and summits are the roughest.
        let rugged = (*height + 0.01 * feature) / (*height + 0.05 * feature);
        let bedrock = (*height + bump * rugged) / feature;
        *height = finish(world.recipe.preset, &landform, bedrock, uplift);
    }
    relief
}

/// From bedrock's height over the rivers, as a share of the feature size, to a share of the range.
#[inline]
pub fn finish(preset: Preset, landform: &Landform, bedrock: f32, uplift: f32) -> f32 {
    let [low, high] = landform.range;
    let above_rivers = bury(bedrock, landform.sediment * (1.25 - uplift));
    let ground = match preset {
        Preset::Alpine | Preset::Hills => above_rivers + 0.02 * high + landform.swell * uplift,
        Preset::Islands => shore(above_rivers + landform.swell * (uplift - 1.45)),
        Preset::Canyon => strata(above_rivers) + 0.02 * high + landform.swell * uplift,
    };
    soft_limit((ground - low) / (high - low))
}

/// Lowers the ground to the valley of one reach.
fn carve(relief: &mut [f32], area: Area, reach: &Reach, influence: f32, easts: &mut Vec<f32>) {
    let [min, max] = reach.bounds(influence);
    let span = |axis: usize| {
        let clip = |sample: i32| (sample - area.min[axis]).clamp(0, area.size[axis] as i32);
        clip(floor(min[axis]) + 1)..clip(floor(max[axis]) + 1)
    };
    let columns = span(0);
    let east_of = |column: i32| (area.min[0] + column) as f32 - reach.ends[0].x;
    easts.clear();
    easts.extend(columns.clone().map(east_of));
    let Reach { beds, floor, slope, .. } = *reach;
    let along = reach.ends[1] - reach.ends[0];
    let per_length = reach.per_length();
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    let lesser = |a: f32, b: f32| if a < b { a } else { b };
    for row in span(1) {
        let south = (area.min[1] + row) as f32 - reach.ends[0].y;
        let heights = &mut relief[row as usize * area.size[0]..];
        let heights = &mut heights[columns.start as usize..columns.end as usize];
        for (height, &east) in heights.iter_mut().zip(&*easts) {
            let share = lesser(greater(east * per_length.x + south * per_length.y, 0.0), 1.0);
            let (x, y) = (east - along.x * share, south - along.y * share);
            let run = greater((x * x + y * y).sqrt() - floor, 0.0);
            *height = lesser(mix(beds[0], beds[1], share) + slope * run, *height);
        }
    }
}

/// A 3 × 3 binomial blur. The result is one sample smaller on every side.
fn smoothed(values: &[f32], width: usize) -> Vec<f32> {
    let blend = |a: f32, b: f32, c: f32| 0.25 * (a + c) + 0.5 * b;
    let mut result = Vec::with_capacity(values.len());
    let mut merged = Vec::with_capacity(width);
    for rows in values.windows(3 * width).step_by(width) {
        let pairs = rows[..width].iter().zip(&rows[width..]).zip(&rows[2 * width..]);
        merged.clear();
        merged.extend(pairs.map(|((&north, &middle), &south)| blend(north, middle, south)));
        result.extend(merged.windows(3).map(|three| blend(three[0], three[1], three[2])));
    }
    result
}

fn uplift_field(world: &World, area: Area) -> Vec<f32> {
    let step = UPLIFT_STEP as usize;
    debug_assert!(area.min.iter().all(|start| start % UPLIFT_STEP == 0));
    let lattice_row = |row: usize| -> Vec<f32> {
        let position = |column: usize| {
            Vec2::new((area.min[0] + column as i32) as f32, (area.min[1] + row as i32) as f32)
        };
        let knots: Vec<_> =
            (0..area.size[0] + 2 * step).step_by(step).map(|x| world.uplift(position(x))).collect();
        let between =
            |x: usize| mix(knots[x / step], knots[x / step + 1], (x % step) as f32 / step as f32);
        (0..area.size[0]).map(between).collect()
    };
    let mut field = Vec::with_capacity(area.size[0] * area.size[1]);
    let (mut north, mut south) = (Vec::new(), lattice_row(0));
    for row in 0..area.size[1] {
        if row % step == 0 {
            north = std::mem::replace(&mut south, lattice_row(row + step));
        }
        let share = (row % step) as f32 / step as f32;
        field.extend(north.iter().zip(&south).map(|(&north, &south)| mix(north, south, share)));
    }
    field
}

/// Fills the valleys to `depth` with sediment, which fans out gently from the foot of each slope.
fn bury(height: f32, depth: f32) -> f32 {
    let exposed = height - depth;
    0.5 * (exposed + (exposed * exposed + 0.12 * depth * depth).sqrt())
}

/// Flattens the ground near and under sea level into beaches and shelves.
fn shore(height: f32) -> f32 {
    height * mix(0.45, 1.0, smoothstep(0.0, 0.03, height))
}

/// Cliffs where the rock is hard, benches where it is soft, and a plateau on top.
fn strata(height: f32) -> f32 {
    const CLIFFS: [(f32, f32); 4] = [(0.006, 0.01), (0.03, 0.022), (0.055, 0.012), (0.078, 0.026)];
    let cliffs = CLIFFS.map(|(foot, rise)| rise * smoothstep(foot, foot + 0.011, height));
    cliffs.iter().sum::<f32>() + 0.35 * height.min(0.085) + 0.06 * height
}

/// Keeps a share below 1 without cutting summits flat.
fn soft_limit(share: f32) -> f32 {
    let excess = (share - 0.8).max(0.0);
    share - excess + 0.2 * excess / (0.2 + excess)
}

#[cfg(test)]
mod tests {
    use super::super::Recipe;
    use super::*;

    #[test]
    fn overlapping_tiles_agree_so_there_are_no_seams() {
        for (seed, preset) in
            (0..).zip([Preset::Alpine, Preset::Hills, Preset::Islands, Preset::Canyon])
        {
            let world = World { recipe: Recipe::of(preset), seed };
            for start in [0, 4096, 250_000] {
                let first = make(&world, Area { min: [start; 2], size: TILE });
                let second = make(&world, Area { min: [start + 256, start + 128], size: TILE });
                let mut rows = first.chunks(TILE[0]).skip(128).zip(second.chunks(TILE[0]));
                assert!(
                    rows.all(|(first, second)| first[256..] == second[..256]),
                    "{preset:?} at {start}"
                );
            }
        }
    }
}
