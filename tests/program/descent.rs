//! From 10 km to eye height, each frame against the one before it.

use glam::{DVec2, DVec3};
use serde_json::json;

use crate::support::*;

const SIZE: [u32; 2] = [192, 108];
const BLOCK_PX: usize = 12;
const FRAMES: i32 = 60;
/// From the eye to what it looks at. The eye sinks along the same line.
const AHEAD: DVec3 = DVec3::new(0.0, -0.8, -0.6);

struct Frame {
    eye: DVec3,
    pixels: Vec<[u8; 4]>,
    depths_m: Vec<f32>,
}

/// For each block of `after` that `before` shows too, the mean change of colour in steps of 1/255.
fn changes(before: &Frame, after: &Frame) -> Vec<DVec3> {
    let ([width, height], up) = (SIZE.map(|it| it as usize), DVec3::X.cross(AHEAD));
    let middle = DVec2::new(width as f64, height as f64) / 2.0;
    let focal_px = middle.y / 30_f64.to_radians().tan();
    let color = |[r, g, b, _]: [u8; 4]| DVec3::from([r, g, b].map(f64::from));
    let mut blocks = vec![Vec::new(); width * height / BLOCK_PX.pow(2)];
    for (index, &depth_m) in after.depths_m.iter().enumerate().filter(|it| it.1.is_finite()) {
        let (x, y) = (index % width, index / width);
        let off = (DVec2::new(x as f64, y as f64) + 0.5 - middle) / focal_px;
        let point =
            after.eye - before.eye + (AHEAD + DVec3::X * off.x - up * off.y) * f64::from(depth_m);
        let was = (middle + DVec2::new(point.x, -point.dot(up)) * focal_px / point.dot(AHEAD))
            .as_usizevec2();
        blocks[y / BLOCK_PX * width / BLOCK_PX + x / BLOCK_PX]
            .push(color(after.pixels[index]) - color(before.pixels[was.y * width + was.x]));
    }
    let full = blocks.iter().filter(|it| it.len() == BLOCK_PX.pow(2));
    full.map(|it| it.iter().sum::<DVec3>() / it.len() as f64).collect()
}

#[test]
fn nothing_pops_or_changes_its_colour() {
    let folder = with_dem();
    let terrain = orogen::Terrain::open(folder.path("dem.tif")).unwrap();
    let foot = DVec3::new(2048.0, terrain.height_at(2048.0, 2048.0).unwrap().unwrap(), 2048.0);
    let height_m = |frame| 1e4 * (1.7e-4_f64).powf(f64::from(frame) / f64::from(FRAMES - 1));
    let eyes: Vec<_> = (0..FRAMES).map(|it| foot + AHEAD * height_m(it) / AHEAD.y).collect();
    let cameras: Vec<_> =
        eyes.iter().map(|it| json!({"eye": it.to_array(), "look_at": foot.to_array()})).collect();
    folder.write("a.json", json!({"version": 1, "frames": cameras}).to_string());
    folder.json(
        "render dem.tif --nature on --clouds 0 --quality low --size 192x108 --path a.json -o a.png --depth a.pfm",
    );
    let frame = |(number, &eye)| Frame {
        eye,
        pixels: picture(&folder.path(&format!("a-{number:05}.png"))).pixels,
        depths_m: depths(&folder.path(&format!("a-{number:05}.pfm")), SIZE),
    };
    let frames: Vec<_> = eyes.iter().enumerate().map(frame).collect();
    for (number, pair) in frames.windows(2).enumerate() {
        let changes = changes(&pair[0], &pair[1]);
        let whole = (changes.iter().sum::<DVec3>() / changes.len() as f64).abs().max_element();
        let worst = changes.iter().map(|it| it.abs().max_element()).fold(0.0, f64::max);
        // Each step leaves some haze behind, and among the crowns it uncovers other ground.
        let [most, most_in_a_block] =
            if pair[1].eye.y > foot.y + 35.0 { [4.5, 48.0] } else { [12.0, 70.0] };
        assert!(whole < most && worst < most_in_a_block, "after frame {number}: {whole} {worst}");
    }
}
