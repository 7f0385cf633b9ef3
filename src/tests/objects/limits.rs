//! What one frame may ask of a GPU.

use glam::{DVec3, Vec3};

use crate::ObjectRule;
use crate::objects::bake::Options;
use crate::objects::source::{Object, Source};
use crate::objects::{Material, Mesh};
use crate::tests::gpu::on_gpu;
use crate::tests::objects::scenes::*;

#[test]
fn without_proxies_a_picture_ends_at_100_million_triangles() {
    let mut source = Source::default();
    let mut slab = Mesh::default();
    for two_sided in [false, true] {
        let material = source.material(Material { two_sided, ..Material::default() });
        add_face(&mut slab, material, [Vec3::ZERO, Vec3::Z, Vec3::X], 64, WHITE);
    }
    source.models = vec![slab];
    let foot = |at: u32| DVec3::new(f64::from(at % 80 * 8), 1.0, f64::from(at / 80 * 8));
    source.objects = (0..80 * 80).map(|at| Object::upright(0, foot(at), 0.0, 1.0)).collect();
    let mut scene = scene(&baked(&source, &Options { merge_levels: 0, ..options() }));
    scene.settings.rule = ObjectRule::Originals;
    on_gpu(|context| {
        let mut headless = stage(context, &plain(), scene);
        let [part, all] = [300.0, 2000.0].map(|height_m| {
            look(&mut headless, [320.0, height_m, 320.0], [320.0, 0.0, 320.0]);
            headless.settle().unwrap();
            headless.select().unwrap().objects
        });
        assert!(part.triangles > 46_000_000 && !part.limit_hit, "{part:?}");
        assert!(all.limit_hit && (99_000_000..=100_000_000).contains(&all.triangles), "{all:?}");
    });
}
