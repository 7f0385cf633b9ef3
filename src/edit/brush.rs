//! Round brushes, and the strokes that they make.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Edited;
use super::ground::Ground;
use super::region::check_heights;
use crate::geom::{Array2, Rect};
use crate::terrain::tile::{MASK_DATA, MASK_HOLE};
use crate::terrain::{Terrain, TileSource};
use crate::{Error, Result};

/// In samples of the source.
pub const MAX_RADIUS: u32 = 1024;
/// Smoothing takes the mean over this share of the radius, to each side.
const SMOOTHING_SHARE: f64 = 0.125;

/// What a dab does at its centre. It fades smoothly to nothing at the rim, but for holes. Heights
/// are those of world space, like the queries'.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Brush {
    /// Raises the ground by so many metres.
    Raise(f64),
    /// Lowers it by so many metres.
    Lower(f64),
    /// Moves it this share of the way, from 0 to 1, to the mean of its surroundings.
    Smooth(f64),
    /// Moves it toward one height.
    Flatten {
        /// The height.
        height_m: f64,
        /// The share of the way, from 0 to 1.
        share: f64,
    },
    /// Cuts a hole, in which nothing is drawn and queries find nothing.
    Hole,
    /// Closes holes, at the heights that the ground had.
    Mend,
}

/// Dabs that [undo](Terrain::undo) takes back together, as long as no other edit comes between.
///
/// ```
/// use orogen::{Brush, Terrain};
///
/// let plain = Terrain::from_heights([65, 65], [1.0, 1.0], vec![0.0; 65 * 65])?;
/// let ditch = plain.stroke();
/// for x in [20.0, 30.0, 40.0] {
///     ditch.paint(Brush::Lower(2.0), [x, 32.0], 5.0)?;
/// }
/// assert_eq!(plain.height_at(30.0, 32.0)?, Some(-2.0));
/// plain.undo()?;
/// assert_eq!(plain.height_at(20.0, 32.0)?, Some(0.0));
/// # Ok::<(), orogen::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Stroke {
    terrain: Terrain,
    number: u64,
}

impl Terrain {
    /// Begins a stroke of a brush.
    pub fn stroke(&self) -> Stroke {
        static STROKES: AtomicU64 = AtomicU64::new(0);
        Stroke { terrain: self.clone(), number: STROKES.fetch_add(1, Ordering::Relaxed) }
    }
}

impl Stroke {
    /// One dab around world position `[x, z]`, as [`Terrain::set_heights`] would make it. The radius
    /// is at most 1,024 of the source's samples. What lies off the terrain is left out.
    pub fn paint(&self, brush: Brush, centre_m: [f64; 2], radius_m: f64) -> Result<()> {
        let edited = Edited::of(&self.terrain)?;
        let (description, per_metre) = (edited.description(), self.terrain.exaggeration().recip());
        let spacing_m = description.grid.spacing_m;
        brush.check(centre_m, radius_m, f64::from(MAX_RADIUS) * spacing_m[0].min(spacing_m[1]))?;
        let centre = [0, 1].map(|i| centre_m[i] / spacing_m[i] + f64::from(description.origin[i]));
        let radius = spacing_m.map(|spacing_m| radius_m / spacing_m);
        let first = [0, 1].map(|i| (centre[i] - radius[i]).ceil() as i32);
        let end = [0, 1].map(|i| (centre[i] + radius[i]).ceil() as i32);
        let rect = Rect { first, end }.within(description.layout.lines(0));
        if rect.is_empty() {
            return Ok(());
        }
        edited.edit(Some(self.number), |edit| {
            let Ground { mut heights_m, mut mask } = edit.read(rect)?;
            let reach = (SMOOTHING_SHARE * radius[0].min(radius[1])).ceil() as i32;
            let means_m = match brush {
                Brush::Smooth(_) => means(&edit.read(rect.grown(reach))?.heights_m, reach as usize),
                _ => Array2::default(),
            };
            for (index, at) in rect.points().enumerate() {
                let [east, south] = [0, 1].map(|i| (f64::from(at[i]) - centre[i]) / radius[i]);
                let inside = 1.0 - (east * east + south * south);
                if inside <= 0.0 {
                    continue;
                }
                let (old_m, mask) = (f64::from(heights_m.values[index]), &mut mask.values[index]);
                let rise_m = match brush {
                    Brush::Raise(by_m) => by_m * per_metre,
                    Brush::Lower(by_m) => -by_m * per_metre,
                    Brush::Smooth(share) => share * (means_m.values[index] - old_m),
                    Brush::Flatten { height_m, share } => share * (height_m * per_metre - old_m),
                    Brush::Hole | Brush::Mend => 0.0,
                };
                heights_m.values[index] = (old_m + rise_m * inside * inside) as f32;
                *mask = match brush {
                    Brush::Hole => MASK_HOLE,
                    Brush::Mend if *mask == MASK_HOLE => MASK_DATA,
                    // A filled void that is sculpted is no longer a guess.
                    _ if rise_m != 0.0 && *mask != MASK_HOLE => MASK_DATA,
                    _ => *mask,
                };
            }
            check_heights(&heights_m.values)?;
            edit.write(rect, &Ground { heights_m, mask })
        })
    }
}

impl Brush {
    fn check(self, centre_m: [f64; 2], radius_m: f64, most_m: f64) -> Result<()> {
        let (metres, share) = match self {
            Self::Raise(metres) | Self::Lower(metres) => (metres, 0.0),
            Self::Smooth(share) => (0.0, share),
            Self::Flatten { height_m, share } => (height_m, share),
            Self::Hole | Self::Mend => (0.0, 0.0),
        };
        if !(radius_m > 0.0 && radius_m <= most_m) {
            let cause =
                format!("a brush's radius is above 0 and at most {most_m} m, not {radius_m}");
            return Err(Error::setting(cause).with_limit(most_m));
        }
        if !(0.0..=1.0).contains(&share) {
            return Err(Error::setting(format!("a brush's share is 0 to 1, not {share}")));
        }
        match [metres, centre_m[0], centre_m[1]].iter().all(|it| it.abs() < 1e30) {
            true => Ok(()),
            false => Err(Error::setting("a brush's place and height must be finite")),
        }
    }
}

/// The mean of each square of `reach` to every side. The result is that much smaller.
fn means(heights_m: &Array2<f32>, reach: usize) -> Array2<f64> {
    let (size, side) = ([heights_m.width, heights_m.height()], 2 * reach + 1);
    let mut sums = Array2::filled(size.map(|count| count + 1), 0.0);
    // Less one of them, so that level ground sums to nothing and stays exactly as it is.
    let first_m = f64::from(heights_m.values[0]);
    for y in 0..size[1] {
        let mut row = 0.0;
        for (x, &height_m) in heights_m.row(y).iter().enumerate() {
            row += f64::from(height_m) - first_m;
            sums[[x + 1, y + 1]] = sums[[x + 1, y]] + row;
        }
    }
    Array2::from_fn(size.map(|count| count - 2 * reach), |x, y| {
        let sum =
            sums[[x + side, y + side]] - sums[[x, y + side]] - sums[[x + side, y]] + sums[[x, y]];
        first_m + sum / (side * side) as f64
    })
}
