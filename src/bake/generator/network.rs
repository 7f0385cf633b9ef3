//! The drainage network around an area.
//!
//! Main rivers join the points of a coarse jittered lattice. Each later generation scatters
//! springs on a finer lattice, and runs a steeper stream from each to the place on the older
//! network that leaves the spring lowest.

use std::ops::RangeInclusive;

use glam::Vec2;

use super::noise::{Noise, floor, mix, smoothstep};
use super::recipe::Landform;
use super::world::{Area, World};

/// Along each axis, no point is farther from the network than this many cells of its last
/// generation: a cell's far side from its spring, plus the clearance.
const COVERAGE: f32 = 1.15;
/// How far a spring may lie from its cell's centre, in cells along each axis.
const JITTER: f32 = 0.4;
/// A spring this many cells from an older valley floor, or closer, makes no stream.
const CLEARANCE: f32 = 0.22;
/// Valleys closer together than this many samples would alias.
const FINEST_CELL: f32 = 6.0;

/// A straight piece of a stream.
#[derive(Clone, Copy)]
pub struct Reach {
    pub ends: [Vec2; 2],
    pub beds: [f32; 2],
    /// Half the width of the valley floor.
    pub floor: f32,
    /// Rise over run of the hillsides.
    pub slope: f32,
}

pub struct Network {
    pub reaches: Vec<Reach>,
    /// How far from its valley floor a reach can still shape the ground.
    pub influence: f32,
}

struct Generation {
    cell: f32,
    gradient: f32,
    /// How far around the area its springs matter.
    margin: f32,
    noise: Noise,
}

struct Spring {
    position: Vec2,
    gradient: f32,
    steepness: f32,
    bed: f32,
    clearance: f32,
    mouth: Vec2,
    mouth_bed: f32,
}

impl World {
    /// From 0 in the lowlands to 1 in the heart of a range.
    pub(super) fn uplift(&self, position: Vec2) -> f32 {
        let point = position / self.recipe.feature_size as f32;
        let noise = |purpose, scale: f32| Noise::new(self.seed, purpose).at(point / scale + 0.37);
        // Ranges and plains alternate over long distances, but a small terrain, which lies near
        // the origin, should not be all plain.
        let regional = mix(0.2, noise(1, 11.0), smoothstep(2.0, 9.0, point.length()));
        smoothstep(-1.0, 1.0, 0.8 * regional + 0.75 * noise(2, 2.1) + 0.3 * noise(3, 0.9))
    }

    fn steepness(&self, position: Vec2, landform: &Landform) -> f32 {
        mix(landform.lowland, 1.15, self.uplift(position))
    }

    fn generations(&self, landform: &Landform) -> Vec<Generation> {
        let lacunarity = self.recipe.lacunarity as f32;
        let steepening = lacunarity * self.recipe.persistence as f32;
        let mut cell = self.recipe.feature_size as f32;
        let mut gradient = landform.gradient / steepening;
        let mut generations = Vec::new();
        while generations.len() < self.recipe.octaves as usize && cell >= FINEST_CELL {
            // Streams approach the slope of the hillsides, and never pass it.
            let ratio = gradient / (0.8 * landform.slope);
            let limited = gradient / (1.0 + ratio * ratio).sqrt();
            let noise = Noise::new(self.seed, 100 + generations.len() as u64);
            generations.push(Generation { cell, gradient: limited, margin: 0.0, noise });
            cell /= lacunarity;
            gradient *= steepening;
        }
        let mut margin = 0.0;
        for generation in generations.iter_mut().rev() {
            // Room for the search from finer springs, and for a stream's length and meanders.
            margin += generation.cell * COVERAGE * (1.0 + 1.3 * lacunarity);
            generation.margin = margin;
        }
        generations
    }
}

impl Network {
    pub fn around(world: &World, area: Area) -> Self {
        let landform = world.recipe.preset.landform();
        let generations = world.generations(&landform);
        let min = Vec2::new(area.min[0] as f32, area.min[1] as f32);
        let bounds = [min, min + Vec2::new(area.size[0] as f32, area.size[1] as f32)];
        let meander = Noise::new(world.seed, 4);
        let mut network = Self { reaches: Vec::new(), influence: 0.0 };
        let mut needed = [bounds[0] - generations[0].margin, bounds[1] + generations[0].margin];
        for (index, generation) in generations.iter().enumerate() {
            if index == 0 {
                network.add_rivers(world, &landform, generation, needed);
            } else {
                network.add_streams(world, &landform, generation, needed);
            }
            network.influence = COVERAGE * generation.cell;
            let margin = generations.get(index + 1).map_or(0.0, |next| next.margin);
            needed = [bounds[0] - margin, bounds[1] + margin];
            network.bend(world, meander, generation.cell, needed);
        }
        network
    }

    fn add_rivers(&mut self, world: &World, form: &Landform, rivers: &Generation, area: [Vec2; 2]) {
        let node = |x, y| {
            let position = rivers.spring_at(x, y);
            (position, world.uplift(position))
        };
        let [columns, rows] = rivers.cells(area);
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let (source, uplift) = node(x, y);
            let fall = |(to, level): &(Vec2, f32)| (uplift - level) / source.distance(*to);
            let neighbours = [node(x - 1, y), node(x + 1, y), node(x, y - 1), node(x, y + 1)];
            let lowest = neighbours.into_iter().max_by(|a, b| fall(a).total_cmp(&fall(b)));
            self.reaches.extend(lowest.map(|(mouth, _)| Reach {
                // Two points that choose each other must give the same meanders.
                ends: if source.x < mouth.x { [source, mouth] } else { [mouth, source] },
                beds: [0.0; 2],
                floor: form.floor * rivers.cell * (1.3 - uplift),
                slope: form.slope * world.steepness(source, form),
            }));
        }
    }

    fn add_streams(&mut self, world: &World, form: &Landform, new: &Generation, area: [Vec2; 2]) {
        let [columns, rows] = new.cells(area);
        let across = columns.clone().count();
        let cells = rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y)));
        let spring = |(x, y)| {
            let position = new.spring_at(x, y);
            let steepness = world.steepness(position, form);
            let gradient = new.gradient * steepness * (1.0 + 0.2 * new.noise.random(x, y)[2]);
            let (bed, clearance) = (f32::INFINITY, f32::INFINITY);
            Spring {
                position,
                gradient,
                steepness,
                bed,
                clearance,
                mouth: position,
                mouth_bed: 0.0,
            }
        };
        let mut springs: Vec<_> = cells.map(spring).collect();
        for reach in &self.reaches {
            let [near_columns, near_rows] = new.cells(reach.bounds(self.influence));
            let per_length = reach.per_length();
            for y in overlap(&near_rows, &rows) {
                let row = &mut springs[(y - rows.start()) as usize * across..];
                for x in overlap(&near_columns, &columns) {
                    row[(x - columns.start()) as usize].consider(reach, per_length);
                }
            }
        }
        let flows =
            |spring: &&Spring| spring.bed.is_finite() && spring.clearance > CLEARANCE * new.cell;
        self.reaches.extend(springs.iter().filter(flows).map(|spring| Reach {
            ends: [spring.position, spring.mouth],
            beds: [spring.bed, spring.mouth_bed],
            floor: 0.0,
            slope: form.slope * spring.steepness,
        }));
    }

    /// Halves reaches until none is longer than `longest`, pushing each new point aside, and drops
    /// those that cannot matter to `area`.
    fn bend(&mut self, world: &World, noise: Noise, longest: f32, area: [Vec2; 2]) {
        let form = world.recipe.preset.landform();
        let mut pending = std::mem::take(&mut self.reaches);
        pending.reverse();
        while let Some(mut reach) = pending.pop() {
            let along = reach.ends[1] - reach.ends[0];
            let [min, max] = reach.bounds(self.influence + 0.5 * along.length());
            if min.cmpgt(area[1]).any() || max.cmplt(area[0]).any() {
                continue;
            }
            if along.length() <= longest {
                self.reaches.push(reach);
                continue;
            }
            let centre = reach.ends[0] + along * 0.5;
            if longest > 0.05 * world.recipe.feature_size as f32 {
                // A long stream crosses ground of changing steepness, and its banks must follow.
                reach.slope = form.slope * world.steepness(centre, &form);
            }
            let push = noise.random(centre.x.to_bits() as i32, centre.y.to_bits() as i32)[0];
            let (middle, bed) =
                (centre + along.perp() * 0.22 * push, mix(reach.beds[0], reach.beds[1], 0.55));
            pending.push(Reach {
                ends: [middle, reach.ends[1]],
                beds: [bed, reach.beds[1]],
                ..reach
            });
            pending.push(Reach {
                ends: [reach.ends[0], middle],
                beds: [reach.beds[0], bed],
                ..reach
            });
        }
    }
}

fn overlap(a: &RangeInclusive<i32>, b: &RangeInclusive<i32>) -> RangeInclusive<i32> {
    *a.start().max(b.start())..=*a.end().min(b.end())
}

impl Generation {
    fn spring_at(&self, x: i32, y: i32) -> Vec2 {
        let [east, south, ..] = self.noise.random(x, y);
        Vec2::new(x as f32 + 0.5 + JITTER * east, y as f32 + 0.5 + JITTER * south) * self.cell
    }

    /// The columns and rows of the cells that a rectangle touches.
    fn cells(&self, [min, max]: [Vec2; 2]) -> [RangeInclusive<i32>; 2] {
        [0, 1].map(|axis| floor(min[axis] / self.cell)..=floor(max[axis] / self.cell))
    }
}

impl Reach {
    /// The vector whose dot product with an offset from the first end is a share of the length.
    pub fn per_length(&self) -> Vec2 {
        let along = self.ends[1] - self.ends[0];
        along / along.length_squared().max(1e-6)
    }

    /// The rectangle that holds everything within `distance` of the valley floor.
    pub fn bounds(&self, distance: f32) -> [Vec2; 2] {
        let [a, b] = self.ends;
        [a.min(b) - (self.floor + distance), a.max(b) + (self.floor + distance)]
    }
}

impl Spring {
    /// Drains into `reach` if that leaves the spring lower than any reach before.
    fn consider(&mut self, reach: &Reach, per_length: Vec2) {
        let along = reach.ends[1] - reach.ends[0];
        let offset = self.position - reach.ends[0];
        let abreast = offset.dot(per_length);
        let clearance = (offset - along * abreast.clamp(0.0, 1.0)).length() - reach.floor;
        self.clearance = self.clearance.min(clearance);
        if reach.beds[0].min(reach.beds[1]) + self.gradient * clearance > self.bed {
            return;
        }
        // Tributaries lean downstream.
        let share = (abreast + 0.3).clamp(0.0, 1.0);
        let to_spring = offset - along * share;
        let run = to_spring.length() - reach.floor;
        let mouth_bed = mix(reach.beds[0], reach.beds[1], share);
        let bed = mouth_bed + self.gradient * run;
        if bed < self.bed && run > 0.0 {
            self.bed = bed;
            self.mouth = self.position - to_spring * (run / (run + reach.floor));
            self.mouth_bed = mouth_bed;
        }
    }
}
