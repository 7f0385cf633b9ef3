//! Hostile terrains, random cameras, and the properties that meshes must have.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::bake::BakeOptions;
use crate::headless::{Headless, HeadlessDevice, HeadlessOptions};
use crate::terrain::TerrainRows;
use crate::terrain::grid::MemorySource;
pub use crate::tests::gpu::{file_of, mountains, on_gpu};
use crate::{Brush, ByteSource, Camera, Mesh, Region, Shading, Terrain, ViewSettings};

pub const SIZE_PX: [u32; 2] = [240, 135];

pub fn bake(source: &mut MemorySource, patch_size: u32) -> Terrain {
    let options = BakeOptions { patch_size, ..BakeOptions::default() };
    Terrain::from_source(file_of(source, &options), "test").unwrap()
}

/// Hills that meet a flat sea, with walls, pits and lone spikes, on cells that are not square.
pub fn hostile(size: [u32; 2], random: &mut Rng) -> MemorySource {
    let waves = [(); 4]
        .map(|()| [0.2 * random.f32().powi(2), 0.2 * random.f32().powi(2), 6.0 * random.f32()]);
    let (wall, step) = (random.u32(..size[0]), random.u32(..size[1]));
    let height_m = |at: u32| {
        let (x, y) = (at % size[0], at / size[0]);
        let hills_m: f32 =
            waves.iter().map(|[a, b, c]| 40.0 * (a * x as f32 + b * y as f32 + c).sin()).sum();
        hills_m.max(0.0) + 90.0 * f32::from(x == wall) + 150.0 * f32::from(y > step + x / 3)
    };
    let mut heights_m: Vec<f32> = (0..size[0] * size[1]).map(height_m).collect();
    for _ in 0..8 {
        let at = random.usize(..heights_m.len());
        heights_m[at] += 600.0 * (random.f32() - 0.3);
    }
    MemorySource::new(size, [4.0 + 20.0 * random.f64(), 4.0 + 20.0 * random.f64()], heights_m)
}

/// From just over the ground to far above it, and sometimes outside the terrain.
pub fn any_camera(terrain: &Terrain, random: &mut Rng) -> Camera {
    let [east_m, _, south_m] = terrain.bounds_m()[1];
    let mut place = |above_m: f64| {
        let [x, z] = [east_m, south_m].map(|side_m| side_m * (1.2 * random.f64() - 0.1));
        [x, terrain.nearest_height_m(x, z).unwrap() + above_m * random.f64().powi(4) + 1.0, z]
    };
    Camera::look_at(place(east_m.max(south_m)), place(50.0), 60.0).unwrap()
}

pub fn stage(context: &Arc<HeadlessDevice>, terrain: &Terrain, shading: Shading) -> Headless {
    let mut headless = Headless::new(context, terrain, &HeadlessOptions::new(SIZE_PX)).unwrap();
    set(&mut headless, |settings| settings.shading = shading);
    headless
}

pub fn set(headless: &mut Headless, change: impl FnOnce(&mut ViewSettings)) {
    let mut settings = *headless.view.settings();
    change(&mut settings);
    headless.view.set_settings(settings).unwrap();
}

pub fn depth_m(headless: &mut Headless) -> Vec<f32> {
    headless.draw_settled().unwrap();
    headless.read_depth_m().unwrap()
}

pub fn color(headless: &mut Headless) -> Vec<[u8; 4]> {
    headless.draw_settled().unwrap();
    headless.read_color().unwrap()
}

/// In steps of 1/255.
pub fn mean_difference(a: &[[u8; 4]], b: &[[u8; 4]]) -> f64 {
    let channels =
        a.iter().zip(b).flat_map(|(a, b)| (0..3).map(|i| f64::from(a[i].abs_diff(b[i]))));
    channels.sum::<f64>() / (3 * a.len()) as f64
}

/// Every edge has its exact reverse, but for those on the border, and the whole map is covered.
#[track_caller]
pub fn assert_closed(mesh: &Mesh, terrain: &Terrain, case: &str) {
    let [[west_m, _, north_m], [east_m, _, south_m]] = terrain.bounds_m();
    let mut unmatched = FxHashMap::default();
    let mut area_m2 = 0.0;
    for corners @ [a, b, c] in mesh.corners() {
        area_m2 += ((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])) / 2.0;
        let [a, b, c] = corners.map(|corner| corner.map(|value| (value + 0.0).to_bits()));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let edge = [from.min(to), from.max(to)];
            let count = unmatched.remove(&edge).unwrap_or(0) + from.cmp(&to) as i32;
            unmatched.extend((count != 0).then_some((edge, count)));
        }
    }
    for ends in unmatched.into_keys() {
        let ends = ends.map(|end| end.map(f64::from_bits));
        let on =
            |(axis, at_m): (usize, f64)| ends.iter().all(|end| (end[axis] - at_m).abs() < 1e-6);
        assert!(
            [(0, west_m), (0, east_m), (2, north_m), (2, south_m)].into_iter().any(on),
            "{case}: open at {ends:?}"
        );
    }
    let map_m2 = (east_m - west_m) * (south_m - north_m);
    assert!((area_m2 / map_m2 - 1.0).abs() < 1e-9, "{case}: the map is not covered");
}

/// The share of its reach within which a node is tied with a threshold. Vulkan allows a square root
/// and a division about 8 ULP between them, where the CPU rounds correctly.
pub const TIE: f64 = 2e-6;

/// Compares a selection with two references, made with every reach just under and just over the
/// true one. Weights only grow with the reach, so it must match them wherever they agree, and has
/// no node that both lack. Returns how many of its patches are tied, and so were let off.
#[track_caller]
pub fn assert_equal_but_for_ties<Node: Ord + std::fmt::Debug, Shape: PartialEq>(
    selected: &BTreeMap<Node, Shape>,
    [coarser, finer]: &[BTreeMap<Node, Shape>; 2],
    case: &str,
) -> usize {
    let mut tied = selected.len();
    for (node, shape) in coarser.iter().filter(|&(node, shape)| finer.get(node) == Some(shape)) {
        assert!(selected.get(node) == Some(shape), "{case}: {node:?} differs without a tie");
        tied -= 1;
    }
    for node in selected.keys() {
        assert!(coarser.contains_key(node) || finer.contains_key(node), "{case}: stray {node:?}");
    }
    tied
}

/// It answers late and out of order, and sometimes not at all.
#[derive(Clone)]
pub struct Unreliable {
    bytes: Vec<u8>,
    /// The dice, and the share of reads that fail.
    luck: Arc<Mutex<(Rng, f32)>>,
}

impl Unreliable {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, luck: Arc::new(Mutex::new((Rng::with_seed(7), 0.0))) }
    }

    pub fn fail_share(&self, share: f32) {
        self.luck.lock().unwrap().1 = share;
    }
}

impl ByteSource for Unreliable {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<()> {
        let (delay, fails) = {
            let (random, share) = &mut *self.luck.lock().unwrap();
            (std::time::Duration::from_micros(random.u64(..3000)), random.f32() < *share)
        };
        std::thread::sleep(delay);
        if fails {
            Err(std::io::Error::other("the line is down"))
        } else {
            self.bytes.read_at(offset, buffer)
        }
    }
}

/// A dab of any brush or a rectangle of any heights, of any size, and often on the terrain's edge.
pub fn any_edit(terrain: &Terrain, random: &mut Rng) {
    let ([_, low_m, _], [east_m, high_m, south_m]) = terrain.bounds_m().into();
    let (height_m, share) = (low_m + (high_m - low_m) * (1.4 * random.f64() - 0.2), random.f64());
    if random.u8(..3) == 0 {
        let size =
            terrain.size().map(|side| random.u32(1..=side.min(1 << random.clone().u32(..9))));
        let first = [0, 1].map(|axis| {
            let most = (terrain.size()[axis] - size[axis]) as i32;
            random.i32(-most / 4..=most + most / 4).clamp(0, most)
        });
        let any_m =
            |_| if random.u8(..) == 0 { f32::NAN } else { height_m as f32 + 9.0 * random.f32() };
        let heights_m: Vec<_> = (0..size[0] * size[1]).map(any_m).collect();
        return terrain.set_heights(Region { first, size }, &heights_m).unwrap();
    }
    let by_m = 400.0 * share.powi(3);
    let brushes = [
        Brush::Raise(by_m),
        Brush::Lower(by_m),
        Brush::Smooth(share),
        Brush::Flatten { height_m, share: 1.0 },
        Brush::Hole,
        Brush::Mend,
    ];
    let centre_m =
        [east_m, south_m].map(|side_m| side_m * (1.2 * random.f64() - 0.1).clamp(0.0, 1.0));
    let radius_m = terrain.spacing_m()[0] * (1.0 + 90.0 * random.f64().powi(2));
    terrain.stroke().paint(brushes[random.usize(..6)], centre_m, radius_m).unwrap();
}

/// The terrain as a bake of its present heights makes it.
pub fn baked_afresh(terrain: &Terrain) -> Terrain {
    let mut rows = TerrainRows::with_mask(terrain.clone());
    Terrain::from_source(file_of(&mut rows, &terrain.bake_options()), "afresh").unwrap()
}
