//! A pixel whose centre lies outside its triangle is still shaded from that triangle's ground.

use crate::headless::{Headless, HeadlessOptions};
use crate::tests::render::support::*;
use crate::{Camera, LodRule, Shading, Terrain};

#[test]
fn an_even_slope_has_one_colour_across_the_borders_of_its_tiles() {
    on_gpu(|context| {
        let heights_m = (0..1025 * 1025).map(|at| (at % 1025 + at / 1025) as f32).collect();
        let terrain = Terrain::from_heights([1025; 2], [2.0; 2], heights_m).unwrap();
        let options = HeadlessOptions { samples: 4, ..HeadlessOptions::new(SIZE_PX) };
        let mut headless = Headless::new(context, &terrain, &options).unwrap();
        set(&mut headless, |it| (it.shading, it.rule) = (Shading::Plain, LodRule::Distance(2.0)));
        // The ground fills the picture, and most slots of the atlas stay empty.
        let camera = Camera::look_at([700.0, 1500.0, 600.0], [1e3, 1e3, 1e3], 35.0).unwrap();
        headless.set_camera(camera);
        let pixels = color(&mut headless);
        let strays = pixels.iter().filter(|pixel| pixel[0].abs_diff(pixels[0][0]) > 1).count();
        assert!(pixels[0][0] > 0 && strays == 0, "{strays} pixels are not {:?}", pixels[0]);
    });
}
