//! Trees, a bush and stones, as quads of cards. Each is one unit high, and stands on its origin.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};

use super::cards::{Card, Dice};

#[derive(Clone, Copy)]
pub struct Corner {
    pub point: Vec3,
    /// For foliage, that of the crown.
    pub normal: Vec3,
    pub uv: Vec2,
    /// What the rest of the plant leaves of the light.
    pub shade: f32,
}

/// The corners come in two rows.
#[derive(Clone, Copy)]
pub struct Quad {
    pub corners: [Corner; 4],
    pub card: Card,
}

pub struct Model {
    pub quads: Vec<Quad>,
    dice: Dice,
}

/// In the order of shaders/include/plants.glsl.
pub const MODELS: [fn() -> Model; 8] = [
    || Model::spruce(1, 0.17, 0.1),
    || Model::spruce(2, 0.145, 0.24),
    || Model::crowned(3, &PINE),
    || Model::crowned(4, &BEECH),
    || Model::crowned(5, &BIRCH),
    || Model::crowned(6, &BUSH),
    || Model::stone(7, vec3(0.85, 0.62, 0.65)),
    || Model::stone(8, vec3(1.1, 0.62, 0.8)),
];

/// A crown is an egg, covered in lobes of cards.
struct Crown {
    foot: f32,
    radius: f32,
    lobes: u32,
    lobe_size: Vec3,
    card: Card,
    card_size: f32,
    /// How far cards hang, or rise if it is below 0.
    droop: f32,
    trunk_radius: f32,
}

const PINE: Crown = Crown {
    foot: 0.48,
    radius: 0.15,
    lobes: 26,
    lobe_size: vec3(0.05, 0.016, 0.05),
    card: Card::Needles,
    card_size: 0.085,
    droop: -0.3,
    trunk_radius: 0.011,
};
const BEECH: Crown = Crown {
    foot: 0.17,
    radius: 0.25,
    lobes: 46,
    lobe_size: vec3(0.07, 0.04, 0.07),
    card: Card::Leaves,
    card_size: 0.135,
    droop: 0.15,
    trunk_radius: 0.016,
};
const BIRCH: Crown = Crown {
    foot: 0.22,
    radius: 0.16,
    lobes: 34,
    lobe_size: vec3(0.045, 0.055, 0.045),
    card: Card::SmallLeaves,
    card_size: 0.125,
    droop: 0.7,
    trunk_radius: 0.01,
};
const BUSH: Crown = Crown {
    foot: -0.05,
    radius: 0.42,
    lobes: 12,
    lobe_size: vec3(0.17, 0.13, 0.17),
    card: Card::SmallLeaves,
    card_size: 0.42,
    droop: -0.3,
    trunk_radius: 0.0,
};

/// Successive multiples of this lie evenly around a circle.
const GOLDEN_RADIANS: f32 = 2.399_963;

fn level(radians: f32) -> Vec3 {
    vec3(radians.cos(), 0.0, radians.sin())
}

impl Model {
    fn new(seed: u64) -> Self {
        Self { quads: Vec::new(), dice: Dice::new(seed) }
    }

    /// How far it reaches from its axis.
    pub fn radius(&self) -> f32 {
        let corners = self.quads.iter().flat_map(|it| it.corners);
        corners.map(|it| it.point.x.hypot(it.point.z)).fold(0.0, f32::max)
    }

    /// A tube through points, each with its radius.
    fn limb(&mut self, joints: &[(Vec3, f32)], sides: usize, shade: impl Fn(Vec3) -> f32) {
        let axis = (joints[joints.len() - 1].0 - joints[0].0).normalize();
        let across = axis.any_orthonormal_pair();
        for (joint, side) in
            (0..joints.len() - 1).flat_map(|joint| (0..sides).map(move |side| (joint, side)))
        {
            let corners = std::array::from_fn(|index| {
                let (joint, round) = (joint + index / 2, (side + index % 2) as f32 / sides as f32);
                let normal = across.0 * (TAU * round).cos() + across.1 * (TAU * round).sin();
                let point = joints[joint].0 + normal * joints[joint].1;
                Corner {
                    point,
                    normal,
                    uv: vec2((4.0 * round % 2.0 - 1.0).abs(), (joint % 2) as f32),
                    shade: shade(point),
                }
            });
            self.quads.push(Quad { corners, card: Card::Bark });
        }
    }

    /// It flares at the foot, and goes on under the ground, for slopes.
    fn trunk(&mut self, top: f32, radius: f32, crook: f32, shade: impl Fn(Vec3) -> f32) {
        let joints = [-0.04, 0.018, 0.06, 0.11, 0.18, 0.3, 0.55, 1.0].map(|share: f32| {
            let aside = self.dice.direction().with_y(0.0) * crook * share.abs().powf(0.8);
            (
                Vec3::Y * share * top + aside,
                radius * if share < 0.0 { 1.7 } else { 1.05 - 0.95 * share },
            )
        });
        self.limb(&joints, 8, shade);
    }

    /// A card along `spine`, from its root to its tip. `light` gives a point's normal and shade.
    fn card(
        &mut self,
        card: Card,
        spine: &[Vec3],
        half_width: Vec3,
        light: impl Fn(Vec3) -> (Vec3, f32),
    ) {
        for joint in 0..spine.len() - 1 {
            let corners = std::array::from_fn(|index| {
                let (joint, side) = (joint + index / 2, (index % 2) as f32);
                let point = spine[joint] + half_width * (2.0 * side - 1.0);
                let (normal, shade) = light(point);
                Corner {
                    point,
                    normal,
                    shade,
                    uv: vec2(side, 1.0 - joint as f32 / (spine.len() - 1) as f32),
                }
            });
            self.quads.push(Quad { corners, card });
        }
    }

    /// Boughs sag more toward the foot, and turn up at their tips. Each has a curtain under it.
    fn spruce(seed: u64, radius: f32, foot: f32) -> Self {
        const BOUGHS: u32 = 118;
        let mut it = Self::new(seed);
        it.trunk(0.98, 0.011, 0.002, |point| 0.95 - 0.6 * (point.y / foot).clamp(0.0, 1.0));
        for index in 0..BOUGHS {
            let rise = 1.0 - (index as f32 / BOUGHS as f32).powf(1.08);
            let envelope =
                radius * (0.1 + 0.9 * (1.0 - rise).powf(0.8)) * (0.7 + 2.5 * rise).min(1.0);
            let length = envelope * it.dice.between(0.55, 1.2) * (1.0 + 0.13 * (31.0 * rise).sin());
            let out = level(index as f32 * GOLDEN_RADIANS + it.dice.about(0.4));
            let root = Vec3::Y * (foot + 0.05 + (0.925 - foot) * rise);
            let sag = 0.6 * (1.0 - rise).sqrt() - 0.7 * rise.powi(8) + it.dice.about(0.13);
            let spine = [(0.0, 0.0), (0.55, 0.68 * sag), (1.0, 0.9 * sag - 0.05)]
                .map(|(along, down)| root + (out * along - Vec3::Y * down) * length);
            let tone = it.dice.between(0.8, 1.0);
            let light = |point: Vec3| {
                let away = point.with_y(0.0);
                let normal = (away + out * 0.3 * length + Vec3::Y * 0.75 * length).normalize();
                (normal, tone * (0.3 + 0.7 * (away.length() / envelope).min(1.0)))
            };
            let aside = (out.cross(Vec3::Y) + Vec3::Y * it.dice.about(0.5)).normalize();
            it.card(Card::Bough, &spine, aside * (0.42 * length + 0.004), light);
            let hung = [spine[0], spine[2]].map(|point| point - Vec3::Y * 0.17 * length);
            let down = (out.cross(aside) + aside * it.dice.about(0.4)).normalize();
            it.card(Card::Bough, &hung, down * (0.27 * length + 0.004), |point| {
                (light(point).0, 0.85 * light(point).1)
            });
        }
        for aside in [Vec3::X, Vec3::Z] {
            it.card(Card::Bough, &[Vec3::Y * 0.93, Vec3::Y], aside * 0.014, |_| (Vec3::Y, 1.0));
        }
        it
    }

    fn crowned(seed: u64, crown: &Crown) -> Self {
        let mut it = Self::new(seed);
        let top = 1.0 - crown.lobe_size.y - 0.6 * crown.card_size;
        let middle = Vec3::Y * (crown.foot + top) / 2.0;
        let size = vec3(crown.radius, top - middle.y, crown.radius);
        let wood_shade = |point: Vec3| 0.9 - 0.45 * (point.y / middle.y).clamp(0.0, 1.0);
        if crown.trunk_radius > 0.0 {
            it.trunk(0.9 * top, crown.trunk_radius, 0.016, wood_shade);
        }
        for index in 0..crown.lobes {
            let up = 1.0 - 1.85 * index as f32 / crown.lobes as f32;
            let out = level(index as f32 * GOLDEN_RADIANS + it.dice.about(0.5));
            let reach = (1.0 - up * up).sqrt() * (1.0 - 0.15 * up) * it.dice.between(0.5, 1.1);
            let centre = middle + (out * reach + Vec3::Y * up) * size;
            if crown.trunk_radius > 0.0 && index % 2 == 1 {
                let fork = Vec3::Y * (centre.y - 0.9 * reach * crown.radius).max(0.8 * crown.foot);
                let elbow = fork.lerp(centre, 0.5) + it.dice.direction() * 0.018;
                let radius = 0.36 * crown.trunk_radius * (1.2 - fork.y);
                it.limb(
                    &[(fork, radius), (elbow, 0.65 * radius), (centre, 0.2 * radius)],
                    3,
                    wood_shade,
                );
            }
            let tone = it.dice.between(0.8, 1.0);
            let light = |point: Vec3| {
                let (in_crown, in_lobe) = (
                    (point - middle) / size,
                    (point - centre) / (crown.lobe_size + 0.6 * crown.card_size),
                );
                let normal = (in_crown + 0.5 * in_lobe + 0.45 * Vec3::Y).normalize_or(Vec3::Y);
                (
                    normal,
                    tone * (0.15 + 0.55 * in_crown.length() + 0.1 * in_crown.y + 0.3 * in_lobe.y)
                        .clamp(0.2, 1.0),
                )
            };
            for _ in 0..8 {
                let way = it.dice.direction();
                let ahead = (way + 0.7 * out * reach - Vec3::Y * crown.droop).normalize_or(out);
                let aside = ahead.cross(it.dice.direction() + 0.6 * Vec3::Y).normalize_or(Vec3::X);
                let (at, half) = (
                    centre + way * crown.lobe_size,
                    0.5 * crown.card_size * it.dice.between(0.8, 1.15),
                );
                let own = it.dice.between(0.68, 1.25);
                it.card(crown.card, &[at - ahead * half, at + ahead * half], aside * half, |at| {
                    (light(at).0, (own * light(at).1).min(1.0))
                });
            }
        }
        it
    }

    /// A ball, cut by planes. Its lower part is in the ground.
    fn stone(seed: u64, size: Vec3) -> Self {
        const CELLS: usize = 4;
        let mut it = Self::new(seed);
        let planes: [_; 22] =
            std::array::from_fn(|_| (it.dice.direction(), it.dice.between(0.6, 0.95)));
        let surface = |way: Vec3| {
            let cuts = planes.iter().filter(|it| it.0.dot(way) > 0.1);
            way * cuts.map(|(normal, offset)| offset / normal.dot(way)).fold(1.0, f32::min) * size
                + 0.25 * Vec3::Y
        };
        for face in [Vec3::Y, Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z, -Vec3::Y] {
            let (one, other) = face.any_orthonormal_pair();
            for cell in 0..CELLS * CELLS {
                let uvs: [Vec2; 4] = std::array::from_fn(|index| {
                    vec2((cell % CELLS + index % 2) as f32, (cell / CELLS + index / 2) as f32)
                        / CELLS as f32
                });
                let ways = uvs
                    .map(|uv| (0.5 * face + one * (uv.x - 0.5) + other * (uv.y - 0.5)).normalize());
                let points = ways.map(surface);
                let flat = (points[3] - points[0]).cross(points[2] - points[1]).normalize();
                let flat = flat * flat.dot(ways[0]).signum();
                let corners = std::array::from_fn(|index| Corner {
                    point: points[index],
                    normal: (flat + 0.35 * ways[index]).normalize(),
                    uv: uvs[index],
                    shade: (0.55 + 1.3 * points[index].y).clamp(0.4, 1.0),
                });
                it.quads.push(Quad { corners, card: Card::Stone });
            }
        }
        it
    }
}
