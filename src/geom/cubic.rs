//! Cubic maps of the plane that keep its origin.

use glam::{DMat2, DVec2};

const HIGHER_TERMS: usize = 7;

/// The factors of x, z, x², xz, z², x³, x²z, xz² and z³.
#[derive(Clone, Copy, Debug)]
pub struct Cubic([DVec2; 2 + HIGHER_TERMS]);

fn higher_terms(DVec2 { x, y: z }: DVec2) -> [f64; HIGHER_TERMS] {
    [x * x, x * z, z * z, x * x * x, x * x * z, x * z * z, z * z * z]
}

impl Cubic {
    /// The one with this slope at the origin that takes each pair's first point nearest to its second,
    /// as seen from the origin.
    pub fn fit(slope: DMat2, pairs: impl Iterator<Item = [DVec2; 2]> + Clone) -> Self {
        let size = pairs.clone().fold(DVec2::ONE, |size, [from, _]| size.max(from.abs()));
        let (mut rows, mut sums) =
            ([[0.0; HIGHER_TERMS]; HIGHER_TERMS], [DVec2::ZERO; HIGHER_TERMS]);
        for [from, to] in pairs {
            let weight = 1.0 / ((from / size).length_squared() + 0.01);
            let terms = higher_terms(from / size);
            for (index, term) in terms.iter().enumerate() {
                rows[index]
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(it, other)| *it += weight * term * other);
                sums[index] += weight * term * (to - slope * from);
            }
        }
        // With too few pairs, the higher terms stay 0.
        (0..HIGHER_TERMS).for_each(|index| rows[index][index] += 1e-12);
        for pivot in 0..HIGHER_TERMS {
            let (row, sum) = (rows[pivot], sums[pivot]);
            for other in (0..HIGHER_TERMS).filter(|&other| other != pivot) {
                let share = rows[other][pivot] / row[pivot];
                rows[other].iter_mut().zip(row).for_each(|(it, own)| *it -= share * own);
                sums[other] -= share * sum;
            }
        }
        let units = higher_terms(size);
        Self(std::array::from_fn(|index| match index.checked_sub(2) {
            Some(index) => sums[index] / (rows[index][index] * units[index]),
            None => slope.col(index),
        }))
    }

    pub fn at(&self, point: DVec2) -> DVec2 {
        let terms = [point.x, point.y].into_iter().chain(higher_terms(point));
        terms.zip(self.0).map(|(term, factor)| term * factor).sum()
    }

    pub fn slope_at(&self, point: DVec2) -> DMat2 {
        let [x, z] = [DVec2::X, DVec2::Y].map(|step| self.at(point + step) - self.at(point - step));
        DMat2::from_cols(x, z) / 2.0
    }

    /// As shaders read it, with `last` after the factors.
    pub fn packed(&self, last: f64) -> [[f32; 4]; 5] {
        let pair = |index: usize| self.0.get(index).map_or(DVec2::splat(last), |it| *it).as_vec2();
        std::array::from_fn(|row| glam::Vec4::from((pair(2 * row), pair(2 * row + 1))).into())
    }
}

/// The least and the most by which a matrix stretches any direction.
pub fn stretches(matrix: DMat2) -> [f64; 2] {
    let [a, b, c, d] = matrix.to_cols_array();
    let (turn, flip) = ((a + d).hypot(b - c), (a - d).hypot(b + c));
    [(turn - flip).abs() / 2.0, (turn + flip) / 2.0]
}
