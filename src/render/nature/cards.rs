//! The pictures that plants and stones are made of. Each grows from the middle of its lower edge.

use fastrand::Rng;
use glam::{FloatExt, Vec2, Vec3, vec2, vec3};

use super::sheet::Sheet;

/// The first layers of the texture, as in shaders/include/plants.glsl.
#[derive(Clone, Copy)]
pub enum Card {
    Turf,
    Hay,
    Fern,
    Bough,
    Needles,
    Leaves,
    SmallLeaves,
    Bark,
    Stone,
}

const ROOT: Vec2 = vec2(0.5, 1.0);

impl Card {
    pub const ALL: [Self; 9] = {
        use Card::*;
        [Turf, Hay, Fern, Bough, Needles, Leaves, SmallLeaves, Bark, Stone]
    };

    pub fn draw(self) -> Sheet {
        let mut pen = Pen { sheet: Sheet::blank(), dice: Dice::new(self as u64) };
        match self {
            Self::Turf => pen.grass(150, 0),
            Self::Hay => pen.grass(110, 13),
            Self::Fern => pen.fern(),
            Self::Bough => pen.bough(),
            Self::Needles => pen.spray(ROOT, 0.0, 0.68, 3, &|pen, at, turn| pen.tuft(at, turn)),
            Self::Leaves => pen.spray(ROOT, 0.0, 0.7, 3, &|pen, at, turn| pen.leaf(at, turn, 0.07)),
            Self::SmallLeaves => {
                pen.spray(ROOT, 0.0, 0.7, 3, &|pen, at, turn| pen.leaf(at, turn, 0.052));
            }
            Self::Bark => return Sheet::solid(bark),
            Self::Stone => return Sheet::solid(stone),
        }
        pen.sheet
    }
}

/// The same numbers every time.
pub struct Dice(Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    pub fn about(&mut self, most: f32) -> f32 {
        self.between(-most, most)
    }

    pub fn direction(&mut self) -> Vec3 {
        let (up, across) = (self.about(1.0), Vec2::from_angle(self.about(std::f32::consts::PI)));
        let across = across * (1.0 - up * up).sqrt();
        vec3(across.x, up, across.y)
    }
}

/// `turn` is in radians from straight up.
fn toward(turn: f32) -> Vec2 {
    vec2(turn.sin(), -turn.cos())
}

struct Pen {
    sheet: Sheet,
    dice: Dice,
}

impl Pen {
    fn green(&mut self, brightness: f32) -> Vec3 {
        let slant = self.dice.between(0.0, 1.0);
        vec3(brightness * self.dice.between(0.75, 1.2), 0.0, slant)
    }

    fn twig(&mut self, ends: [Vec2; 2], half_width: f32) {
        self.sheet.stroke(ends, vec3(0.4, 1.0, 0.5), |share| half_width * (1.0 - 0.6 * share));
    }

    fn leaf(&mut self, at: Vec2, turn: f32, length: f32) {
        let (ink, length) = (self.green(0.75), length * self.dice.between(0.7, 1.15));
        let width = length * self.dice.between(0.16, 0.32);
        let outline = |share: f32| width * (std::f32::consts::PI * share.powf(0.8)).sin();
        self.sheet.stroke([at, at + toward(turn) * length], ink, outline);
    }

    fn tuft(&mut self, at: Vec2, turn: f32) {
        let ink = self.green(0.75);
        for _ in 0..7 {
            let tip = at + toward(turn + self.dice.about(1.5)) * self.dice.between(0.035, 0.075);
            self.sheet.stroke([at, tip], ink * self.dice.between(0.8, 1.15), |_| 0.0024);
        }
    }

    /// A twig that forks `forks` times, and bears something along the last ones.
    fn spray(
        &mut self,
        at: Vec2,
        turn: f32,
        length: f32,
        forks: u32,
        bear: &dyn Fn(&mut Self, Vec2, f32),
    ) {
        let tip = at + toward(turn) * length;
        if (tip - 0.5).abs().max_element() > 0.44 {
            return;
        }
        if forks == 0 {
            return bear(self, at.lerp(tip, 0.5), turn);
        }
        self.twig([at, tip], 0.0012 + 0.007 * length);
        let count = [0, 4, 6, 9][forks as usize];
        for index in 0..count {
            let share = (index as f32 + self.dice.between(0.8, 1.8)) / (count as f32 + 0.8);
            let side = if index % 2 == 0 { 1.0 } else { -1.0 };
            let turn = turn + side * self.dice.between(0.5, 1.1) * (1.15 - 0.6 * share * share);
            let own = length * self.dice.between(0.36, 0.56) * (1.1 - 0.4 * share);
            self.spray(at.lerp(tip, share), turn, own, forks - 1, bear);
        }
    }

    /// A shoot with needles all along, which are paler where they are young.
    fn shoot(&mut self, at: Vec2, turn: f32, length: f32, brightness: f32) {
        let (ink, count) = (self.green(brightness), (length / 0.005) as u32);
        for index in 0..count {
            let share = index as f32 / count as f32;
            let from = at + toward(turn) * length * share;
            let aside = if index % 2 == 0 { 0.8 } else { -0.8 } + self.dice.about(0.4);
            let ink =
                ink.with_x(ink.x * (0.7 + 0.5 * share * share) * self.dice.between(0.85, 1.15));
            self.sheet.stroke([from, from + toward(turn + aside) * 0.017], ink, |_| 0.0024);
        }
    }

    fn bough(&mut self) {
        self.twig([ROOT, vec2(0.5, 0.1)], 0.012);
        for index in 0..30 {
            let (share, side) = (0.1 + 0.85 * index as f32 / 30.0, (index % 2 * 2 - 1) as f32);
            let at = vec2(0.5, 1.0 - 0.85 * share);
            let length =
                0.6 * (2.6 * share).min(1.0) * (1.04 - share).sqrt() * self.dice.between(0.65, 1.1);
            let turn = side * (1.0 - 0.3 * share + self.dice.about(0.16));
            self.shoot(at, turn, length, 0.65);
            for fork in 1..(length / 0.036) as i32 {
                let along = 0.036 * fork as f32;
                let aside = (fork % 2 * 2 - 1) as f32 * self.dice.between(0.5, 0.8);
                let own = (0.5 * (length - along) + 0.02).min(0.12) * self.dice.between(0.6, 1.1);
                self.shoot(at + toward(turn) * along, turn + aside, own, 0.75);
            }
        }
        self.shoot(vec2(0.5, 0.25), 0.0, 0.2, 0.8);
    }

    /// Points of a stalk that bends ever more.
    fn stalk(mut at: Vec2, turn: f32, bend: f32, length: f32) -> [Vec2; 9] {
        std::array::from_fn(|index| {
            let next = at + toward(turn + bend * (index as f32 / 8.0).powi(2)) * length / 8.0;
            std::mem::replace(&mut at, next)
        })
    }

    /// Blades that are dark at the foot. Some are dry, and `stems` more stand over them in seed.
    fn grass(&mut self, blades: u32, stems: u32) {
        for index in 0..blades + stems {
            let (is_stem, across) = (index < stems, self.dice.about(0.2) + self.dice.about(0.17));
            let tall = if is_stem {
                self.dice.between(0.7, 0.95)
            } else {
                self.dice.between(0.2, if stems > 0 { 0.68 } else { 0.97 })
            };
            let (turn, bend) = (
                0.3 * across + self.dice.about(0.2),
                self.dice.about(if is_stem { 0.5 } else { 1.5 }),
            );
            let points = Self::stalk(vec2(0.5 + across, 1.0), turn, bend, tall);
            let dry = f32::from(is_stem || self.dice.between(0.0, 1.0) < 0.1);
            let (ink, width) = (
                self.green(0.8).with_y(dry),
                if is_stem { 0.002 } else { self.dice.between(0.003, 0.006) },
            );
            for (step, ends) in
                points.windows(2).enumerate().take_while(|it| (it.1[1].x - 0.5).abs() < 0.48)
            {
                let ink = ink.with_x(ink.x * (0.5 + 0.65 * (1.0 - ends[1].y).sqrt()));
                let width = match is_stem {
                    true => width * if step == 7 { 3.0 } else { 1.0 },
                    false => width * (1.0 - 0.7 * (step as f32 / 7.0).powi(2)),
                };
                self.sheet.stroke([ends[0], ends[1]], ink, |_| width);
            }
        }
    }

    fn fern(&mut self) {
        for frond in [-3.0, 3.0, -2.0, 2.0, -1.0, 1.0, 0.1_f32] {
            let length = (0.92 - 0.12 * frond.abs()) * self.dice.between(0.85, 1.0);
            let points =
                Self::stalk(ROOT, 0.17 * frond + self.dice.about(0.06), 0.4 * frond, length);
            let ink = self.green(0.8);
            for index in 4..32 {
                let (share, [from, to]) =
                    (index as f32 / 32.0, [points[index / 4], points[index / 4 + 1]]);
                let (at, ahead) =
                    (from.lerp(to, (index % 4) as f32 / 4.0), (to - from).normalize());
                let reach = 0.2 * length * (1.02 - share) * (3.0 * share).min(1.0);
                for side in [ahead.perp(), -ahead.perp()] {
                    let ink = ink.with_x(ink.x * (0.6 + 0.5 * share) * self.dice.between(0.9, 1.1));
                    self.sheet.stroke([at, at + (side + 0.3 * ahead) * reach], ink, |it| {
                        0.0085 * (1.0 - 0.7 * it)
                    });
                }
            }
        }
    }
}

/// Waves of noise from `scale` on, each half as long as the one before.
fn waves(purpose: u64, point: Vec2, scale: Vec2, count: u64, keep: f32) -> f32 {
    let wave = |index: u64| {
        let point = point * scale * (1 << index) as f32;
        let ([x, y], within) = (point.to_array().map(|it| it as u64), point.fract());
        let ease = within * within * (3.0 - 2.0 * within);
        let at = |x: u64, y: u64| Dice::new(purpose << 48 | index << 32 | x << 16 | y).about(1.0);
        let row = |y| at(x, y).lerp(at(x + 1, y), ease.x);
        row(y).lerp(row(y + 1), ease.y) * keep.powi(index as i32)
    };
    (0..count).map(wave).sum()
}

fn bark(point: Vec2) -> f32 {
    let furrows = waves(1, point, vec2(11.0, 6.0), 3, 0.5).abs();
    (0.3 + 0.38 * (2.0 * furrows).min(1.0))
        * (1.0 + 0.22 * waves(2, point, vec2(3.0, 7.0), 5, 0.95))
}

fn stone(point: Vec2) -> f32 {
    let cracks = (25.0 * waves(3, point, vec2(2.0, 3.5), 3, 0.45).abs()).min(1.0);
    (0.5 + 0.1 * cracks) * (1.0 + 0.2 * waves(4, point, Vec2::splat(5.0), 5, 0.85))
}
