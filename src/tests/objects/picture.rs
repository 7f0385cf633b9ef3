//! What objects look like.

use glam::{DAffine3, DVec3, Vec3};

use crate::headless::{Headless, HeadlessOptions};
use crate::objects::bake::{Batcher, Options};
use crate::objects::source::{Object, Source};
use crate::objects::{Material, Mesh, Wrap};
use crate::terrain::color::linear;
use crate::tests::gpu::on_gpu;
use crate::tests::objects::scenes::*;
use crate::{Camera, ObjectRule, Shading, Terrain};

const MIDDLE: usize = (SIZE[0] * SIZE[1] / 2 + SIZE[0] / 2) as usize;

/// Seen straight down from `height_m` over level ground: the objects' pixels and their mean colour.
fn covered(shot: &Shot, height_m: f64) -> (f32, Vec3) {
    let pixels =
        shot.depths_m.iter().zip(&shot.colors).filter(|(it, _)| f64::from(**it) < height_m - 0.05);
    let colors: Vec<_> = pixels.map(|(_, &color)| linear(color).truncate()).collect();
    (colors.len() as f32, colors.iter().sum::<Vec3>() / colors.len() as f32)
}

#[test]
fn proxies_keep_the_cover_and_the_colour_with_far_fewer_triangles() {
    on_gpu(|context| {
        let terrain = plain();
        for batcher in [Batcher::Atlas, Batcher::Material] {
            let objects = baked(&town(&terrain, 40), &Options { batcher, ..options() });
            let mut headless = stage(context, &terrain, scene(&objects));
            for (height_m, least_saving, tolerance) in
                [(200.0, 2, 0.1), (450.0, 3, 0.1), (1100.0, 10, 0.1), (3000.0, 20, 0.1)]
            {
                look(&mut headless, [580.0, height_m, 580.0], [580.0, 0.0, 580.0]);
                let [full, merged] = [ObjectRule::Originals, ObjectRule::Error(1.0)].map(|rule| {
                    set_rule(&mut headless, rule);
                    shoot(&mut headless)
                });
                let [(area, color), (kept, kept_color)] =
                    [&full, &merged].map(|it| covered(it, height_m));
                let case = format!(
                    "{batcher:?} from {height_m}: {area} {kept} {color} {kept_color} {:?}",
                    merged.stats
                );
                assert!(full.stats.proxies == 0 && merged.stats.originals == 0, "{case}");
                assert!(full.stats.triangles > least_saving * merged.stats.triangles, "{case}");
                assert!(
                    (kept / area - 1.0).abs() < tolerance
                        && color.abs_diff_eq(kept_color, tolerance),
                    "{case}"
                );
                assert_eq!((full.stats.draw_calls, merged.stats.draw_calls), (1, 1));
            }
        }
    });
}

#[test]
fn next_to_a_house_the_picture_is_that_of_the_originals() {
    on_gpu(|context| {
        let terrain = plain();
        let mut headless = stage(context, &terrain, scene(&baked(&town(&terrain, 24), &options())));
        change(&mut headless, |settings| settings.shading = Shading::Lit);
        look(&mut headless, [305.0, 30.0, 330.0], [295.0, 0.0, 310.0]);
        let merged = shoot(&mut headless);
        set_rule(&mut headless, ObjectRule::Originals);
        let full = shoot(&mut headless);
        assert!(
            merged.stats.originals > 0
                && merged.stats.shadow_triangles < full.stats.shadow_triangles
        );
        assert!(merged.depths_m == full.depths_m && merged.colors == full.colors);
    });
}

#[test]
fn a_ridge_hides_objects_without_changing_a_pixel() {
    on_gpu(|context| {
        let ridge =
            |index: usize| 70.0 * (1.0 - (((index % 129) as f32 - 40.0) / 16.0).powi(4)).max(0.0);
        let terrain =
            Terrain::from_heights([129; 2], [10.0; 2], (0..129 * 129).map(ridge).collect())
                .unwrap();
        let mut headless = stage(context, &terrain, scene(&baked(&town(&terrain, 40), &options())));
        let mut saved = 0;
        for (eye, target) in [
            ([60.0, 4.0, 600.0], [900.0, 40.0, 600.0]),
            ([900.0, 30.0, 80.0], [300.0, 40.0, 900.0]),
            ([400.0, 75.0, 90.0], [900.0, 0.0, 500.0]),
        ] {
            look(&mut headless, eye, target);
            let [all, framed, culled] =
                [(false, false), (true, false), (true, true)].map(|switches| {
                    change(&mut headless, |it| (it.culling, it.occlusion) = switches);
                    forget(&mut headless);
                    shoot(&mut headless)
                });
            assert!(all.depths_m == framed.depths_m && all.depths_m == culled.depths_m);
            assert!(framed.stats.triangles < all.stats.triangles);
            saved += u32::from(10 * culled.stats.triangles < 8 * framed.stats.triangles);
        }
        assert!(saved > 0);
    });
}

#[test]
fn objects_shade_the_ground_and_lie_in_the_terrains_shadow() {
    on_gpu(|context| {
        let cliff = |index: usize| if index % 65 < 10 { 200.0 } else { 0.0 };
        let terrain =
            Terrain::from_heights([65; 2], [20.0; 2], (0..65 * 65).map(cliff).collect()).unwrap();
        let mut source = houses();
        source.objects =
            [260.0, 900.0].map(|x| Object::upright(0, DVec3::new(x, 0.0, 600.0), 0.0, 1.0)).into();
        let mut headless = stage(context, &terrain, scene(&baked(&source, &options())));
        change(&mut headless, |settings| settings.shading = Shading::Shadow);
        let mut environment = *headless.renderer.environment();
        (environment.sun_azimuth_degrees, environment.sun_elevation_degrees) = (270.0, 45.0);
        headless.renderer.set_environment(environment).unwrap();
        // The 7 m house at 900 ends at 906, so its shadow ends at 913.
        let brightness = [260.0, 890.0, 900.0, 908.0, 911.5, 914.5].map(|x| {
            look(&mut headless, [x, 60.0, 600.0], [x, 0.0, 600.0]);
            shoot(&mut headless).colors[MIDDLE][0]
        });
        assert_eq!(brightness, [0, 255, 255, 0, 0, 255]);
    });
}

/// A level card of 40 m at a height of 10 m, whose texture coordinates run from 0 to 2.
fn card(material: Material, pixels: [[u8; 4]; 4], transform: DAffine3) -> Source {
    let (mut source, mut mesh) = (Source::default(), Mesh::default());
    let material = textured(&mut source, pixels, material);
    add_face(
        &mut mesh,
        material,
        [Vec3::new(-20.0, 0.0, 20.0), 40.0 * Vec3::X, -40.0 * Vec3::Z],
        1,
        WHITE,
    );
    mesh.vertices.iter_mut().for_each(|vertex| vertex.uv = vertex.uv.map(|it| 2.0 * it));
    let transform = DAffine3::from_translation(DVec3::new(600.0, 10.0, 600.0)) * transform;
    (source.models, source.objects) = (vec![mesh], vec![Object { model: 0, transform }]);
    source
}

/// What the card's four strips show from above, west to east: red, blue, or a gap.
fn strips(headless: &mut Headless) -> String {
    let strip = |x: f64| {
        look(headless, [x, 110.0, 605.0], [x, 0.0, 605.0]);
        let shot = shoot(headless);
        match shot.colors[MIDDLE] {
            _ if shot.depths_m[MIDDLE] > 105.0 => '-',
            [101..=255, 0..40, 0..40, _] => 'r',
            [0..40, 0..40, 101..=255, _] => 'b',
            _ => '?',
        }
    };
    [585.0, 595.0, 605.0, 615.0].map(strip).iter().collect()
}

#[test]
fn wrapping_cutouts_mirrors_and_sides_hold_in_originals_and_proxies() {
    on_gpu(|context| {
        let (terrain, solid, stripes) = (plain(), Material::default(), [RED, BLUE, RED, BLUE]);
        let (same, mirrored) =
            (DAffine3::IDENTITY, DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0)));
        let overturned = DAffine3::from_scale(DVec3::new(1.0, -1.0, 1.0));
        let holed = [RED, [0, 255, 0, 0], RED, [0, 255, 0, 0]];
        for (source, expected) in [
            (card(solid, stripes, same), "rbrb"),
            (card(Material { wrap: [Wrap::Clamp; 2], ..solid }, stripes, same), "rbbb"),
            (card(Material { wrap: [Wrap::Mirror; 2], ..solid }, stripes, same), "rbbr"),
            (card(Material { cutoff: 128, ..solid }, holed, same), "r-r-"),
            (card(solid, stripes, mirrored), "brbr"),
            (card(solid, stripes, overturned), "----"),
            (card(Material { two_sided: true, ..solid }, stripes, overturned), "rbrb"),
        ] {
            for batcher in [Batcher::Atlas, Batcher::Material] {
                let objects = baked(&source, &Options { batcher, ..options() });
                let mut headless = stage(context, &terrain, scene(&objects));
                for rule in [ObjectRule::Originals, ObjectRule::Error(1e6)] {
                    set_rule(&mut headless, rule);
                    assert_eq!(strips(&mut headless), expected, "{batcher:?} {rule:?}");
                }
            }
        }
    });
}

#[test]
fn ordinary_depth_agrees_and_a_full_list_is_reported() {
    on_gpu(|context| {
        let terrain = plain();
        let scene = scene(&baked(&town(&terrain, 12), &options()));
        let mut headless = stage(context, &terrain, scene.clone());
        let camera = Camera::look_at([60.0, 50.0, 60.0], [200.0, 0.0, 200.0], 60.0).unwrap();
        let [reversed, ordinary] =
            [camera, camera.with_ordinary_depth(5.0, 5e3).unwrap()].map(|camera| {
                headless.set_camera(camera);
                shoot(&mut headless)
            });
        assert!(reversed.colors.iter().zip(&ordinary.colors).filter(|(a, b)| a != b).count() < 40);
        assert!(reversed.stats.triangles > 640 && !reversed.stats.limit_hit);

        let options =
            HeadlessOptions { samples: 4, objects: Some(scene), ..HeadlessOptions::new(SIZE) };
        let mut headless = Headless::new(context, &terrain, &options).unwrap();
        change(&mut headless, |it| (it.shading, it.wireframe) = (Shading::Lod, true));
        let (renderer, own) = headless.objects.as_mut().unwrap();
        *own = renderer.create_view(&headless.view, Some(640)).unwrap();
        headless.set_camera(camera);
        let stats = headless.draw_settled().unwrap().objects;
        assert!(stats.limit_hit && stats.triangles == 640);
    });
}

#[test]
fn foliage_of_loose_cards_is_thinned_and_keeps_its_cover() {
    let (mut source, mut crown, mut random) =
        (Source::default(), Mesh::default(), fastrand::Rng::with_seed(4));
    let leaves = Material { cutoff: 128, two_sided: true, ..Material::default() };
    let material = textured(&mut source, [RED, RED, RED, [0; 4]], leaves);
    let mut direction = || Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize();
    for _ in 0..800 {
        let (centre, u) = (4.0 * direction() + direction() + 8.0 * Vec3::Y, direction());
        add_face(&mut crown, material, [centre, u, u.cross(direction()).normalize()], 1, WHITE);
    }
    source.models = vec![crown];
    let feet = (0..16)
        .map(|at| DVec3::new(f64::from(570 + at % 4 * 20), 0.0, f64::from(570 + at / 4 * 20)));
    source.objects =
        feet.map(|foot| Object::upright(0, foot, 7.0 * foot.x + foot.z, 1.0)).collect();
    on_gpu(|context| {
        for batcher in [Batcher::Atlas, Batcher::Material] {
            let objects =
                baked(&source, &Options { batcher, texture_side: Some(256), ..options() });
            let mut headless = stage(context, &plain(), scene(&objects));
            look(&mut headless, [600.0, 130.0, 600.0], [600.0, 0.0, 600.0]);
            let [full, merged] = [ObjectRule::Originals, ObjectRule::Error(1.0)].map(|rule| {
                set_rule(&mut headless, rule);
                shoot(&mut headless)
            });
            let kept = covered(&merged, 130.0).0 / covered(&full, 130.0).0;
            assert!((kept - 1.0).abs() < 0.15, "{batcher:?}: {kept}");
            assert!(2 * merged.stats.triangles < full.stats.triangles, "{:?}", merged.stats);
        }
    });
}

#[test]
fn objects_rise_with_the_ground_vanish_over_a_hole_and_come_back_with_undo() {
    on_gpu(|context| {
        let terrain = plain();
        let mut town = town(&terrain, 12);
        town.exaggeration = Some(1.0);
        let mut headless = stage(context, &terrain, scene(&baked(&town, &options())));
        let all = crate::Region { first: [0; 2], size: [65; 2] };
        for (rule, eye_m) in [(ObjectRule::Originals, 300.0), (ObjectRule::Error(8.0), 500.0)] {
            set_rule(&mut headless, rule);
            let mut area_over = |ground_m: f64| {
                look(&mut headless, [240.0, ground_m + eye_m, 240.0], [240.0, 0.0, 240.0]);
                covered(&shoot(&mut headless), eye_m).0
            };
            let area = area_over(0.0);
            terrain.set_heights(all, &[400.0; 65 * 65]).unwrap();
            assert!(area > 50.0 && (area_over(400.0) / area - 1.0).abs() < 0.05, "{rule:?}");
            terrain.undo().unwrap();
            if rule == ObjectRule::Originals {
                terrain.set_heights(all, &[f32::NAN; 65 * 65]).unwrap();
                assert_eq!(area_over(0.0), 0.0);
                terrain.undo().unwrap();
            }
            assert_eq!(area_over(0.0), area);
        }
    });
}
