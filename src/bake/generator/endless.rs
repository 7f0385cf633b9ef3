//! The ground of an endless world. Any sample can be made alone, so a tile of far ground costs no
//! more than a near one. A drainage network could not do that.
//!
//! Main valleys follow the zeros of a noise, and generations of gullies run down to them.

use glam::Vec4;

use super::gullies::{Gullies, Hillside};
use super::lattice::{Lattice, Places, Sloped, smoothstep};
use super::noise::Noise;
use super::surface::finish;
use super::world::World;

/// In samples. Narrower gullies would show as steps.
const LEAST_WIDTH: f64 = 4.0;

/// Row by row, as shares of the full range.
#[derive(Default)]
pub struct Ground {
    pub heights: Vec<f32>,
    /// How far the ground around each place may stray from what the places show.
    pub hidden: Vec<f32>,
}

/// Places are in samples. With a `step` between them, what they may hide is worked out too.
pub fn make(world: &World, places: &Places, step: Option<f32>) -> Ground {
    let (recipe, landform) = (&world.recipe, world.recipe.preset.landform());
    let noise = |purpose: u64| Noise::new(world.seed, 100 + purpose);
    let [ranges, massifs, valleys, bends] = [(0, 3.7), (1, 1.7), (2, 0.8), (3, 0.376)]
        .map(|(purpose, size)| Lattice::new(noise(purpose), places, size * recipe.feature_size));
    let (mut width, mut steepness) = (recipe.feature_size / 2.8, 0.6 * landform.slope);
    let mut gullies = Vec::new();
    while gullies.len() < recipe.octaves as usize && width >= LEAST_WIDTH {
        gullies.push(Gullies::new(noise(4 + gullies.len() as u64), places, width, steepness));
        width /= recipe.lacunarity;
        steepness *= (0.92 * recipe.persistence) as f32 - 0.012 * landform.rounding as f32;
        steepness = steepness.min(landform.slope);
    }
    let feature = recipe.feature_size as f32;
    let (mut ground, mut hillsides) = (Ground::default(), Vec::new());
    for row in 0..places.rows.len() {
        hillsides.clear();
        hillsides.extend(valleys.row(row).zip(bends.row(row)).map(|(valley, bend)| {
            between_valleys([valley.noise(), bend.noise()], 0.45 * landform.slope * feature)
        }));
        gullies.iter().for_each(|it| it.cut(row, &mut hillsides, 0.5 * landform.slope));
        for ((it, range), massif) in hillsides.iter().zip(ranges.row(row)).zip(massifs.row(row)) {
            let uplift = smoothstep(-0.8, 0.5, range.bumps() + 0.4 * massif.bumps());
            let scale = landform.lowland + (1.0 - landform.lowland) * uplift;
            let bedrock = (it.ground.height / feature + 0.5 * landform.sediment) * scale;
            let finished = |bedrock: Vec4| {
                Vec4::from(
                    [0, 1, 2, 3].map(|i| finish(recipe.preset, &landform, bedrock[i], uplift[i])),
                )
            };
            let height = finished(bedrock);
            ground.heights.extend(height.to_array());
            if let Some(step) = step {
                // A little bedrock may be nothing under a plain, or a whole cliff of a canyon.
                let unseen = 1.5 * landform.slope * step / feature * scale;
                let [up, down] =
                    [finished(bedrock + unseen) - height, height - finished(bedrock - unseen)];
                ground.hidden.extend((0.19 * (up + down) + 0.34 * (up - down).abs()).to_array());
            }
        }
        ground.heights.truncate((row + 1) * places.columns.len());
        ground.hidden.truncate(ground.heights.len());
    }
    ground
}

/// Ground that rises from the zeros of two noises' sum, by about `rise` where that is 1.
#[inline]
fn between_valleys([wide, narrow]: [Sloped; 2], rise: f32) -> Hillside {
    let signed = wide.height + 0.42 * narrow.height;
    let (away, side) = (signed.abs(), (12.0 * signed).clamp(Vec4::NEG_ONE, Vec4::ONE));
    let easing = (1.0 + 0.45 * away).recip();
    let slope = |axis: usize| (wide.rise[axis] + 0.42 * narrow.rise[axis]) * side * easing * easing;
    let ground = Sloped { height: rise * away * easing, rise: [rise * slope(0), rise * slope(1)] };
    Hillside::new(ground, smoothstep(-0.02, 0.25, away), (2.6 * away - 1.0).min(Vec4::ONE))
}
