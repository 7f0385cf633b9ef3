//! Strews objects over a terrain, by seed, slope and height.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::source::{Object, Source};
use crate::Result;
use crate::terrain::Terrain;

/// This many tries in a row fall in one grove.
const GROVE_TRIES: u64 = 256;
/// The fewest and the most places that are tried at a time.
const ROUND: [u64; 2] = [1 << 12, 1 << 20];

#[derive(Clone, Debug)]
pub struct Scatter {
    pub count: u32,
    /// The search ends after this many tries for each object.
    pub tries_each: u32,
    pub seed: u64,
    pub slope_degrees: [f64; 2],
    /// Before exaggeration.
    pub height_m: [f64; 2],
    pub scale: [f64; 2],
    /// Objects gather in groves of this radius; 0 spreads them evenly.
    pub grove_radius_m: f64,
}

/// A key that brings the points of one tile together. Heights are read far faster in that order.
pub fn tile_order(terrain: &Terrain, point_m: DVec2) -> [u32; 2] {
    (terrain.coarse().samples_at(point_m) / f64::from(terrain.layout().tile_cells()))
        .as_uvec2()
        .into()
}

impl Scatter {
    /// Adds objects of `model`, and returns how many found a place. The number of threads changes
    /// nothing.
    pub fn strew(&self, source: &mut Source, model: u32, terrain: &Terrain) -> Result<u32> {
        let (first, count) = (source.objects.len(), self.count as usize);
        let most_tries = (u64::from(self.tries_each) * u64::from(self.count)).max(ROUND[0]);
        let (mut tries, stream) = (0, first as u64);
        while source.objects.len() - first < count && tries < most_tries {
            let missing = (count - (source.objects.len() - first)) as u64;
            let end = most_tries.min(tries + missing.max(tries / 2).clamp(ROUND[0], ROUND[1]));
            let place = |attempt| (attempt, self.place(terrain, stream, attempt));
            let mut places: Vec<_> = (tries..end).into_par_iter().map(place).collect();
            places.par_sort_unstable_by_key(|&(_, (point_m, _))| tile_order(terrain, point_m));
            let mut found = (places.into_par_iter())
                .filter_map(|(attempt, (point_m, random))| {
                    let object = self.stand(model, terrain, point_m, random).transpose()?;
                    Some(object.map(|object| (attempt, object)))
                })
                .collect::<Result<Vec<_>>>()?;
            found.par_sort_unstable_by_key(|&(attempt, _)| attempt);
            source.objects.extend(found.into_iter().map(|(_, object)| object));
            tries = end;
        }
        source.objects.truncate(first + count);
        source.exaggeration = Some(terrain.exaggeration());
        Ok((source.objects.len() - first) as u32)
    }

    fn place(&self, terrain: &Terrain, stream: u64, attempt: u64) -> (DVec2, Random) {
        let [east_m, south_m] = terrain.home_m();
        let grove = if self.grove_radius_m > 0.0 { attempt / GROVE_TRIES } else { attempt };
        let mut of_grove = Random::new([self.seed, stream, 2 * grove]);
        let centre_m = DVec2::from([east_m, south_m].map(|side_m| of_grove.between([0.0, side_m])));
        let mut random = Random::new([self.seed, stream, 2 * attempt + 1]);
        let mut bell = || random.between([-0.5, 0.5]) + random.between([-0.5, 0.5]);
        (centre_m + self.grove_radius_m * DVec2::new(bell(), bell()), random)
    }

    fn stand(
        &self,
        model: u32,
        terrain: &Terrain,
        point_m: DVec2,
        mut random: Random,
    ) -> Result<Option<Object>> {
        let (DVec2 { x, y: z }, within) =
            (point_m, |value, [low, high]: [f64; 2]| (low..=high).contains(&value));
        if let Some(y) = terrain.height_at(x, z)?
            && within(y / terrain.exaggeration(), self.height_m)
            && let Some([_, up, _]) = terrain.normal_at(x, z)?
            && within(up.min(1.0).acos().to_degrees(), self.slope_degrees)
        {
            let (yaw, scale) = (random.between([0.0, 360.0]), random.between(self.scale));
            return Ok(Some(Object::upright(model, DVec3::new(x, y, z), yaw, scale)));
        }
        Ok(None)
    }
}

/// SplitMix64. It is spelled out because a seed must give the same scene in every release.
pub struct Random(u64);

impl Random {
    pub fn new(keys: [u64; 3]) -> Self {
        keys.into_iter().fold(Self(0), |mut random, key| Self(random.bits() ^ key))
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }
}
