//! Models, towns and stages for the tests.

use std::io::Cursor;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::headless::{Headless, HeadlessDevice, HeadlessOptions, ObjectScene};
use crate::objects::bake::{Options, bake};
use crate::objects::source::{Object, Source};
use crate::objects::{Group, Material, Mesh, Vertex};
use crate::{Camera, ObjectRule, Objects, Picture, Shading, Terrain};

pub const SIZE: [u32; 2] = [256, 160];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Adds a parallelogram of `cuts` by `cuts` quads, which faces along `u` × `v`.
pub fn add_face(
    mesh: &mut Mesh,
    material: u32,
    [corner, u, v]: [Vec3; 3],
    cuts: u32,
    color: [u8; 4],
) {
    let (first, side) = (mesh.vertices.len() as u32, cuts + 1);
    mesh.vertices.extend((0..side * side).map(|index| {
        let uv = [index % side, index / side].map(|line| line as f32 / cuts as f32);
        let (position, normal) = (corner + u * uv[0] + v * uv[1], u.cross(v).normalize());
        Vertex { position: position.into(), normal: normal.into(), uv, color }
    }));
    let corners = (0..cuts * cuts).map(|index| first + index / cuts * side + index % cuts);
    let triangles = corners.flat_map(|a| [[a, a + 1, a + side + 1], [a, a + side + 1, a + side]]);
    mesh.groups.push(Group { material, triangles: triangles.collect() });
}

pub fn add_box(mesh: &mut Mesh, material: u32, [min, size]: [Vec3; 2], color: [u8; 4]) {
    for axis in 0..3 {
        let [u, v, w] = [1, 2, 0].map(|step| size * Vec3::AXES[(axis + step) % 3]);
        add_face(mesh, material, [min + w, u, v], 3, color);
        add_face(mesh, material, [min, v, u], 3, color);
    }
}

pub fn textured(source: &mut Source, pixels: [[u8; 4]; 4], material: Material) -> u32 {
    source.textures.push(Picture { size: [2, 2], pixels: pixels.to_vec() });
    source.material(Material { image: source.textures.len() as u32 - 1, ..material })
}

/// Houses of two kinds, 12 m wide: one with a texture that repeats, and one with a red tower.
pub fn houses() -> Source {
    let mut source = Source::default();
    let tiles = textured(&mut source, [BLUE, WHITE, WHITE, BLUE], Material::default());
    let plain = source.material(Material::default());
    let (mut low, mut tall) = (Mesh::default(), Mesh::default());
    add_box(&mut low, tiles, [Vec3::new(-6.0, 0.0, -6.0), Vec3::new(12.0, 7.0, 12.0)], WHITE);
    low.vertices.iter_mut().for_each(|vertex| vertex.uv = vertex.uv.map(|it| 2.0 * it - 5.0));
    add_box(&mut tall, plain, [Vec3::new(-6.0, 0.0, -6.0), Vec3::new(12.0, 5.0, 12.0)], WHITE);
    add_box(&mut tall, plain, [Vec3::new(-5.0, 5.0, -5.0), Vec3::new(6.0, 9.0, 6.0)], RED);
    source.models = vec![low, tall];
    source
}

/// `side` by `side` houses, 24 m apart, from (100, 100) on.
pub fn town(terrain: &Terrain, side: u32) -> Source {
    let (mut source, mut random) = (houses(), fastrand::Rng::with_seed(side.into()));
    source.objects.extend((0..side * side).map(|index| {
        let [x, z] = [index % side, index / side]
            .map(|it| 100.0 + 24.0 * f64::from(it) + 6.0 * random.f64());
        let foot = DVec3::new(x, terrain.height_at(x, z).unwrap().unwrap(), z);
        Object::upright(random.u32(0..2), foot, 360.0 * random.f64(), 0.8 + 0.4 * random.f64())
    }));
    source
}

/// Level ground at height 0, 1,280 m wide.
pub fn plain() -> Terrain {
    Terrain::from_heights([65, 65], [20.0; 2], vec![0.0; 65 * 65]).unwrap()
}

/// Small leaves and textures, so that a small town has a deep tree.
pub fn options() -> Options {
    Options { chunk_size_m: 96.0, texture_side: Some(64), ..Options::default() }
}

pub fn file_of(source: &Source, options: &Options) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    bake(source, options, &|_, _| {}).unwrap().write(&mut bytes, &|_, _| {}).unwrap();
    bytes.into_inner()
}

pub fn baked(source: &Source, options: &Options) -> Objects {
    Objects::from_source(file_of(source, options), "test.hlod").unwrap()
}

pub fn scene(objects: &Objects) -> ObjectScene {
    ObjectScene::new(objects)
}

/// A stage with plain shading.
pub fn stage(context: &Arc<HeadlessDevice>, terrain: &Terrain, scene: ObjectScene) -> Headless {
    let options = HeadlessOptions { objects: Some(scene), ..HeadlessOptions::new(SIZE) };
    let mut headless = Headless::new(context, terrain, &options).unwrap();
    change(&mut headless, |settings| settings.shading = Shading::Plain);
    headless
}

pub fn change(headless: &mut Headless, edit: impl FnOnce(&mut crate::ViewSettings)) {
    let mut settings = *headless.view.settings();
    edit(&mut settings);
    headless.view.set_settings(settings).unwrap();
}

pub fn set_rule(headless: &mut Headless, rule: ObjectRule) {
    let own = &mut headless.objects.as_mut().unwrap().1;
    let mut settings = *own.settings();
    settings.rule = rule;
    own.set_settings(settings).unwrap();
}

/// Ends the hysteresis, by a selection in which no proxy takes part.
pub fn forget(headless: &mut Headless) {
    let rule = headless.objects.as_ref().unwrap().1.settings().rule;
    set_rule(headless, ObjectRule::Originals);
    headless.select().unwrap();
    set_rule(headless, rule);
}

pub fn look(headless: &mut Headless, eye: [f64; 3], target: [f64; 3]) {
    headless.set_camera(Camera::look_at(eye, target, 60.0).unwrap());
}

pub struct Shot {
    pub stats: crate::ObjectStats,
    pub colors: Vec<[u8; 4]>,
    pub depths_m: Vec<f32>,
}

pub fn shoot(headless: &mut Headless) -> Shot {
    let stats = headless.draw_settled().unwrap().objects;
    Shot {
        stats,
        colors: headless.read_color().unwrap(),
        depths_m: headless.read_depth_m().unwrap(),
    }
}
