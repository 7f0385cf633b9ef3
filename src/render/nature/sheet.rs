//! One layer of the plants' texture: drawing on it, and its mips.

use glam::{Vec2, Vec3, Vec4};

pub const SIDE: usize = 256;
pub const MIPS: usize = 7;

/// A texel is its brightness, how much of it is wood or stone, a depth or a leaf's slant, and its cover.
#[derive(Clone)]
pub struct Sheet {
    pub side: usize,
    pub texels: Vec<Vec4>,
}

impl Sheet {
    pub fn blank() -> Self {
        Self { side: SIDE, texels: vec![Vec4::ZERO; SIDE * SIDE] }
    }

    /// Opaque, with the brightness that `shade` gives each point of the unit square.
    pub fn solid(shade: impl Fn(Vec2) -> f32) -> Self {
        let texel = |index: usize| {
            let point =
                (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32;
            Vec4::new(shade(point), 1.0, 0.5, 1.0)
        };
        Self { side: SIDE, texels: (0..SIDE * SIDE).map(texel).collect() }
    }

    /// Draws from one point of the unit square to another. `half_width` takes the share of the way.
    pub fn stroke(&mut self, [from, to]: [Vec2; 2], ink: Vec3, half_width: impl Fn(f32) -> f32) {
        let side = self.side as f32;
        let reach =
            [0.0, 0.3, 0.5, 1.0].map(&half_width).into_iter().fold(0.0, f32::max) * side + 1.0;
        let (from, to) = (from * side, to * side);
        let [first, end] = [from.min(to) - reach, from.max(to) + reach + 1.0]
            .map(|it| it.clamp(Vec2::ZERO, Vec2::splat(side)).as_usizevec2());
        let along = (to - from) / (to - from).length_squared().max(1e-6);
        for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
            let point = Vec2::new(x as f32, y as f32) + 0.5;
            let share = (point - from).dot(along).clamp(0.0, 1.0);
            let gap = point.distance(from.lerp(to, share));
            let cover = (half_width(share) * side - gap + 0.5).min(1.0);
            let texel = &mut self.texels[y * self.side + x];
            if cover > 0.0 {
                let both = cover + texel.w * (1.0 - cover);
                *texel = texel.truncate().lerp(ink, cover / both).extend(both);
            }
        }
    }

    pub fn nearest(&self, point: Vec2) -> Vec4 {
        let [x, y] =
            (point * self.side as f32).to_array().map(|it| (it as usize).min(self.side - 1));
        self.texels[y * self.side + x]
    }

    /// This and its halvings. Cut at a cover of a half, each hides as much as this does. Empty
    /// texels take their neighbours' values, so that filtering makes no fringe.
    pub fn mips(self) -> Vec<Self> {
        let covered = self.texels.iter().map(|it| it.w).sum::<f32>() / self.texels.len() as f32;
        let mut mips: Vec<_> =
            std::iter::successors(Some(self), |it| (it.side > 1).then(|| it.halved())).collect();
        for level in (1..mips.len()).rev() {
            let [fine, coarse] = &mut mips[level - 1..=level] else { continue };
            for (index, texel) in fine.texels.iter_mut().enumerate().filter(|it| it.1.w == 0.0) {
                let (x, y) = (index % fine.side / 2, index / fine.side / 2);
                *texel = coarse.texels[y * coarse.side + x].with_w(0.0);
            }
        }
        mips.truncate(MIPS);
        for mip in &mut mips[1..] {
            let mut covers: Vec<_> = mip.texels.iter().map(|it| it.w).collect();
            let rank = ((1.0 - covered) * covers.len() as f32) as usize;
            let edge =
                *covers.select_nth_unstable_by(rank.min(mip.texels.len() - 1), f32::total_cmp).1;
            let gain = (0.53 / edge).clamp(1.0, 4.0);
            mip.texels.iter_mut().for_each(|it| it.w *= gain);
        }
        mips
    }

    fn halved(&self) -> Self {
        let side = self.side / 2;
        let texel = |index: usize| {
            let first = 2 * (index / side * self.side + index % side);
            let four = [0, 1, self.side, self.side + 1].map(|offset| self.texels[first + offset]);
            let sum: Vec4 = four.iter().map(|it| it.with_w(1.0) * it.w).sum();
            (sum / sum.w.max(1e-9)).with_w(sum.w / 4.0)
        };
        Self { side, texels: (0..side * side).map(texel).collect() }
    }

    pub fn bytes(&self) -> Vec<[u8; 4]> {
        self.texels.iter().map(|it| (it * 255.0 + 0.5).to_array().map(|it| it as u8)).collect()
    }
}
