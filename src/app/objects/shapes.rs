//! Trees and rocks about one unit high, each a few lathed solids of at most 64 triangles in all.
//! Broadleaves add sprays of leaves, to break up their outline.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use crate::objects::scatter::Random;
use crate::objects::source::srgb;
use crate::objects::{Group, Mesh, Vertex};

const BARK: Vec3 = vec3(0.06, 0.042, 0.028);

struct Lathe {
    mesh: Mesh,
    random: Random,
}

impl Lathe {
    fn new(seed: u64) -> Self {
        let mesh = Mesh { vertices: Vec::new(), groups: vec![Group::default()] };
        Self { mesh, random: Random::new([seed, 0, 0]) }
    }

    fn vary(&mut self, by: f32) -> f32 {
        1.0 + by * self.random.between([-1.0, 1.0]) as f32
    }

    /// Turns a profile about an upright axis through `foot`. Each of its points, from the bottom,
    /// is a radius, a height and a brightness.
    fn turn(&mut self, foot: Vec3, profile: &[[f32; 3]], sides: u32, roughness: f32, color: Vec3) {
        let (first, phase) = (self.mesh.vertices.len() as u32, self.vary(1.0));
        for (ring, &[radius, height, brightness]) in profile.iter().enumerate() {
            let (below, above) =
                (profile[ring.saturating_sub(1)], profile[(ring + 1).min(profile.len() - 1)]);
            for side in 0..sides {
                let turns = (side as f32 + 0.5 * ring as f32 + phase) / sides as f32;
                let outward = vec3((TAU * turns).cos(), 0.0, -(TAU * turns).sin());
                let lift = radius * (self.vary(0.6 * roughness) - 1.0);
                let position =
                    foot + outward * radius * self.vary(roughness) + Vec3::Y * (height + lift);
                let normal = outward * (above[1] - below[1]) + Vec3::Y * (below[0] - above[0]);
                let shade = brightness * self.vary(0.2);
                self.mesh.vertices.push(Vertex {
                    position: position.into(),
                    normal: normal.normalize_or(Vec3::Y).into(),
                    uv: [0.0; 2],
                    color: srgb((color * shade).extend(1.0)),
                });
            }
        }
        for (ring, pair) in (0..).zip(profile.windows(2)) {
            for side in 0..sides {
                let [a, b] = [side, (side + 1) % sides].map(|it| first + ring * sides + it);
                let triangles = &mut self.mesh.groups[0].triangles;
                triangles.extend((pair[0][0] > 0.0).then_some([a, b, a + sides]));
                triangles.extend((pair[1][0] > 0.0).then_some([b, b + sides, a + sides]));
            }
        }
    }

    /// Scatters triangles over a sphere. They are lit as the sphere is, and show from both sides.
    fn sprays(&mut self, centre: Vec3, radius: f32, count: u32, color: Vec3) {
        for _ in 0..count {
            let (outward, shade) = (self.direction(), self.vary(0.45));
            let (middle, first) =
                (centre + outward * radius * self.vary(0.18), self.mesh.vertices.len() as u32);
            let (along, across) =
                (outward + self.direction()).normalize_or(Vec3::Y).any_orthonormal_pair();
            for offset in [along, across - 0.5 * along, -across - 0.5 * along] {
                let position = middle + offset * 0.27 * radius * self.vary(0.3);
                let color = srgb((color * shade * (1.0 + 0.3 * outward.y)).extend(1.0));
                self.mesh.vertices.push(Vertex {
                    position: position.into(),
                    normal: outward.into(),
                    uv: [0.0; 2],
                    color,
                });
            }
            self.mesh.groups[0]
                .triangles
                .extend([[first, first + 1, first + 2], [first, first + 2, first + 1]]);
        }
    }

    fn direction(&mut self) -> Vec3 {
        let (up, (sin, cos)) = (self.vary(1.0) - 1.0, (TAU * self.vary(0.5)).sin_cos());
        (vec3(cos, 0.0, sin) * (1.0 - up * up).max(0.0).sqrt()).with_y(up)
    }

    /// It starts under the ground, so that it meets a slope on every side.
    fn trunk(&mut self, radius: f32, height: f32) {
        self.turn(Vec3::ZERO, &[[radius, -0.05, 1.0], [0.0, height, 1.0]], 4, 0.1, BARK);
    }
}

pub fn conifer(seed: u64) -> Mesh {
    let mut lathe = Lathe::new(seed);
    let (girth, color) = (0.19 * lathe.vary(0.2), vec3(0.025 * lathe.vary(0.3), 0.045, 0.014));
    lathe.trunk(0.025, 0.7);
    for tier in [0.0, 1.0, 2.0, 3.0, 4.0] {
        let (radius, hem) = (girth * (1.0 - 0.18 * tier), 0.1 + 0.16 * tier);
        let profile =
            [[0.0, hem + 0.04, 0.3], [radius, hem, 1.25], [0.0, hem + 0.36 - 0.025 * tier, 0.7]];
        lathe.turn(Vec3::ZERO, &profile, 6, 0.2, color);
    }
    lathe.mesh
}

pub fn broadleaf(seed: u64) -> Mesh {
    let mut lathe = Lathe::new(seed);
    lathe.trunk(0.04, 0.8);
    for (foot, size) in [
        (vec3(0.0, 0.4, 0.02), 0.6),
        (vec3(0.18, 0.24, -0.08), 0.48),
        (vec3(-0.16, 0.26, 0.1), 0.5),
    ] {
        let crown = [[0.0, 0.0, 0.45], [0.5, 0.28, 0.8], [0.44, 0.74, 1.1], [0.0, 1.0, 1.25]];
        let crown = crown.map(|[radius, height, brightness]| {
            [0.8 * radius * size, 0.8 * height * size, brightness]
        });
        let color = vec3(0.05, 0.082, 0.022);
        lathe.turn(foot + Vec3::Y * 0.1 * size, &crown, 5, 0.15, 0.6 * color);
        lathe.sprays(foot + Vec3::Y * 0.5 * size, 0.45 * size, 64, color);
    }
    lathe.mesh
}

pub fn boulder(seed: u64) -> Mesh {
    let mut lathe = Lathe::new(seed);
    let profile = [
        [0.0, -0.35, 0.6],
        [0.46, -0.2, 0.7],
        [0.5, 0.14, 0.9],
        [0.34, 0.42, 1.1],
        [0.0, 0.52, 1.15],
    ];
    lathe.turn(Vec3::ZERO, &profile, 7, 0.3, vec3(0.13, 0.122, 0.11));
    lathe.mesh
}
