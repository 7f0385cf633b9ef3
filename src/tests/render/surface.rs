//! Bands, layers and drapes land where they belong.

use std::sync::Arc;

use crate::headless::{Headless, HeadlessOptions};
use crate::terrain::drape::{DrapeShape, DrapeSource};
use crate::tests::render::support::*;
use crate::{Band, Camera, Drape, GroundColors, Layer, Picture, Terrain};

const RED: [u8; 4] = [220, 0, 0, 255];
const GREEN: [u8; 4] = [0, 220, 0, 255];
const BLUE: [u8; 4] = [0, 0, 220, 255];

fn source(
    size_px: [u32; 2],
    corners: [[f64; 2]; 2],
    pixel: fn(u32, u32) -> [u8; 4],
) -> DrapeSource {
    let read_rows = move |first_row: u32, pixels: &mut [[u8; 4]]| {
        (0..)
            .zip(pixels)
            .for_each(|(at, out)| *out = pixel(at % size_px[0], first_row + at / size_px[0]));
        Ok(())
    };
    DrapeSource { shape: DrapeShape { size_px, corners }, read_rows: Box::new(read_rows) }
}

#[test]
fn a_drape_is_stored_losslessly_at_any_size() {
    for size_px in [[1, 1], [128, 129], [257, 3], [300, 513]] {
        let make = || {
            source(size_px, [[0.0; 2], [9.0; 2]], |x, y| {
                [x * 7, y * 3, x ^ y, x + y].map(|value| value as u8)
            })
        };
        let [original, stored] =
            [make(), Drape::bake(make(), "photo").unwrap().source()].map(|mut source| {
                let mut pixels = vec![[0; 4]; (size_px[0] * size_px[1]) as usize];
                (source.read_rows)(0, &mut pixels).unwrap();
                pixels
            });
        assert!(original == stored, "{size_px:?}");
    }
}

#[test]
fn a_streamed_drape_lies_over_layers_which_lie_over_bands() {
    on_gpu(|context| {
        let heights_m = (0..101 * 101).map(|at| (at / 101) as f32).collect();
        let terrain = Terrain::from_heights([101; 2], [10.0; 2], heights_m).unwrap();
        let picture =
            |size, pixels: &[[u8; 4]]| Arc::new(Picture { size, pixels: pixels.to_vec() });
        // Stripes of 0.5 m over the north-west quarter, which only the finest level resolves.
        let stripes =
            source([2000; 2], [[0.0; 2], [50.0; 2]], |x, _| [RED, BLUE][x as usize / 2 % 2]);
        let mut options = HeadlessOptions::new([9, 9]);
        options.renderer.memory_budget_mib = Some(8);
        options.renderer.ground_colors = GroundColors {
            bands: vec![Band::new(0.0, [220, 0, 0]), Band::new(80.0, [0, 0, 220])],
            layers: vec![
                Layer::new(picture([1; 2], &[GREEN]), 5.0),
                Layer::new(picture([3, 1], &[BLUE; 3]), 5.0),
            ],
            splat: Some(picture([4, 1], &[[255, 0, 0, 0], [0, 255, 0, 0], [0; 4], [0; 4]])),
            drape: Some(Drape::bake(stripes, "photo").unwrap()),
            ..GroundColors::default()
        };
        let mut headless = Headless::new(context, &terrain, &options).unwrap();
        let places = [
            [300.25, 200.0],
            [300.75, 200.0],
            [100.0, 700.0],
            [375.0, 700.0],
            [900.0, 700.0],
            [900.0, 900.0],
        ];
        let strongest = places.map(|[x, z]| {
            headless
                .set_camera(Camera::look_at([x, z / 10.0 + 20.0, z], [x, 0.0, z], 60.0).unwrap());
            let middle = color(&mut headless)[40];
            (0..3)
                .max_by_key(|&channel| middle[channel])
                .map(|channel| ["red", "green", "blue"][channel])
                .unwrap()
        });
        assert_eq!(strongest, ["red", "blue", "green", "blue", "red", "blue"]);
        assert!(headless.renderer.stats().resident_mib <= 8.0);
    });
}
