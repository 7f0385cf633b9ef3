//! Objects sink with the Earth's curve, and are culled where they are seen.

use glam::DVec3;

use super::scenes::*;
use crate::objects::source::Object;
use crate::tests::gpu::on_gpu;
use crate::tests::render::placed;

#[test]
fn a_far_house_is_drawn_where_it_is_seen() {
    on_gpu(|context| {
        let (terrain, earth) = placed(("EPSG:4326", [0.0, 61.0], 0.01), [200, 100], |_, _| 0.0);
        let (eye, house) = (DVec3::new(2e3, 4e3, 2e3), DVec3::new(90e3, 0.0, 80e3));
        let mut source = houses();
        source.objects = vec![Object::upright(0, house, 0.0, 1.0)];
        let mut headless = stage(context, &terrain, scene(&baked(&source, &options())));
        headless.set_earth(Some(&earth)).unwrap();
        let roof = (house + DVec3::Y * 5.0).into();
        let camera = earth.look_at(eye.into(), roof, 0.05).unwrap();
        headless.set_camera(camera);
        let shot = shoot(&mut headless);
        let middle_m = f64::from(shot.depths_m[(SIZE[1] / 2 * SIZE[0] + SIZE[0] / 2) as usize]);
        let expected_m = DVec3::from(earth.seen(eye.into(), roof).unwrap()).length();
        assert!((expected_m - 12.0..expected_m).contains(&middle_m), "{middle_m} and {expected_m}");
    });
}
