//! Corners that share a vertex are shaded once, and draw what separate corners do.

use glam::{DAffine3, DVec3};

use crate::headless::Headless;
use crate::tests::gpu::on_gpu;
use crate::tests::objects::scenes::*;
use crate::{ObjectRule, Shading};

#[test]
fn originals_share_vertices_and_cover_the_same_pixels() {
    on_gpu(|context| {
        let terrain = plain();
        let mut source = town(&terrain, 6);
        for object in source.objects.iter_mut().step_by(2) {
            object.transform *= DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
        }
        let mut headless = stage(context, &terrain, scene(&baked(&source, &options())));
        set_rule(&mut headless, ObjectRule::Originals);
        look(&mut headless, [90.0, 50.0, 80.0], [160.0, 0.0, 160.0]);
        let [shared, separate] = [false, true].map(|wireframe| {
            change(&mut headless, |settings| settings.wireframe = wireframe);
            shoot(&mut headless)
        });
        assert_eq!(separate.stats.vertices, 3 * separate.stats.triangles);
        // A face has 16 vertices for 18 triangles.
        assert!(shared.stats.vertices < shared.stats.triangles, "{:?}", shared.stats);
        assert_eq!(shared.stats.triangles, separate.stats.triangles);
        assert!(shared.depths_m == separate.depths_m);
    });
}

#[test]
fn proxies_share_vertices_in_the_shadow_map_alone() {
    on_gpu(|context| {
        let terrain = plain();
        let mut headless = stage(context, &terrain, scene(&baked(&town(&terrain, 4), &options())));
        set_rule(&mut headless, ObjectRule::Error(1e6));
        change(&mut headless, |settings| settings.shading = Shading::Shadow);
        look(&mut headless, [140.0, 120.0, 140.0], [140.0, 0.0, 140.0]);
        let shaded = |headless: &mut Headless| {
            let shot = shoot(headless);
            (shot.stats, shot.colors.iter().filter(|color| color[0] < 128).count() as f64)
        };
        let (stats, proxies_px) = shaded(&mut headless);
        let in_shadow_map = stats.vertices - 3 * stats.triangles;
        assert!(stats.originals == 0 && in_shadow_map < stats.shadow_triangles, "{stats:?}");
        set_rule(&mut headless, ObjectRule::Originals);
        let (_, originals_px) = shaded(&mut headless);
        assert!((proxies_px / originals_px - 1.0).abs() < 0.15, "{proxies_px} {originals_px}");
    });
}
