//! The relief that detail invents between a source's samples, from their slope and curvature.

use glam::Vec4;

use crate::bake::generator::gullies::{Gullies, Hillside};
use crate::bake::generator::lattice::{Lattice, Places, Sloped, fours, smoothstep, zigzag};
use crate::bake::generator::noise::Noise;
use crate::geom::{Array2, Rect};
use crate::terrain::tile::{MASK_DATA, NodeRecord, Samples, lesser};

/// The source's samples that are read around the cells that are refined.
pub const RIM: i32 = 4;
/// The surface stays within this many cells' widths of the source's triangles.
pub const MAX_RISE: f32 = 0.3;
/// Gullies are this many of the finest cells wide, or more.
const LEAST_WIDTH: f64 = 2.5;

/// A rectangle of the source.
pub struct Source {
    pub samples: Samples,
    pub lines: Rect,
    pub spacing_m: [f64; 2],
    /// The levels of detail under it.
    pub levels: u32,
}

/// What relief follows from, at each of the source's samples.
struct Form {
    rise: [Array2<f32>; 2],
    /// Per cell: to the east, to the south, and mixed.
    curvature: [Array2<f32>; 3],
    /// How far the surface may leave the source's. It is 0 all over a level cell.
    room_m: Array2<f32>,
}

/// Interpolates planes of the source at some finer lines.
struct Stretch {
    /// The source's line before each, and the share of the way to the next.
    columns: Vec<(usize, f32)>,
    rows: Vec<(usize, f32)>,
    places: Places,
}

/// A plane whose rows have been interpolated.
struct Stretched<'a>(&'a Stretch, Array2<Vec4>);

impl Source {
    /// Some lines of a grid that halves the source's cells `halvings` times.
    pub fn refine(&self, halvings: u32, lines: Rect) -> Samples {
        let (form, heights_m) = (self.form(), &self.samples.heights_m);
        let stretch = Stretch::new(self, halvings, lines);
        // The relief at the source's own samples is taken away again, smoothly.
        let own = self.lines.grown(-2);
        let at_samples = self.relief_m(&form, &Stretch::new(self, 0, own));
        let mut pinned_m = heights_m.clone();
        for (at, [x, y]) in own.points().map(|at| (self.lines.place(at), own.place(at))) {
            pinned_m[at] -= at_samples[[x / 4, y]][x % 4];
        }
        let relief_m = self.relief_m(&form, &stretch);
        let [plain_m, room_m] = [heights_m, &form.room_m].map(|plane| stretch.linear(plane));
        let smooth_m = stretch.cubic(&pinned_m);
        let twists_m = Array2::from_fn(self.lines.size().map(|side| side - 1), |x, y| {
            (heights_m[[x, y]] - heights_m[[x + 1, y]])
                + (heights_m[[x + 1, y + 1]] - heights_m[[x, y + 1]])
        });
        let twists_m = stretch.along_rows(&twists_m, |row, x, _| row[x]).1;
        let shares: Vec<_> =
            fours(&stretch.columns).map(|it| Vec4::from(it.map(|it| it.1))).collect();
        let heights_m = stretch.gather(|x, y| {
            let ((row, down), room_m) = (stretch.rows[y], room_m.linear(x, y));
            let fold = shares[x].min(Vec4::splat(down)) - shares[x] * down;
            let plain_m = plain_m.linear(x, y) + twists_m[[x, row]] * fold;
            let rise_m = smooth_m.cubic(x, y) - plain_m + relief_m[[x, y]];
            let rise_m = rise_m * room_m / (room_m * room_m + rise_m * rise_m + 1e-24).sqrt();
            let is_sample = (shares[x] + down).cmpeq(Vec4::ZERO);
            Vec4::select(is_sample, plain_m, plain_m + rise_m)
        });
        let mask =
            self.samples.mask.as_ref().filter(|it| it.values.iter().any(|&it| it != MASK_DATA));
        let mask = mask.map(|mask| stretch.linear(mask));
        Samples {
            heights_m,
            smooth_m: None,
            mask: mask.map(|it| stretch.gather(|x, y| it.linear(x, y))),
        }
    }

    fn cell_m(&self) -> f64 {
        (self.spacing_m[0] * self.spacing_m[1]).sqrt()
    }

    fn form(&self) -> Form {
        let heights_m = &self.samples.heights_m;
        let (wider_m, cell_m) = (heights_m.cut_repeating(heights_m.rect().grown(1)), self.cell_m());
        let plane = |value: &dyn Fn([[f32; 3]; 3]) -> f32| {
            Array2::from_fn(self.lines.size(), |x, y| {
                let around = |east, south| wider_m[[x + east, y + south]] - heights_m[[x, y]];
                value([0, 1, 2].map(|south| [0, 1, 2].map(|east| around(east, south))))
            })
        };
        let [per_x, per_z] = self.spacing_m.map(|spacing_m| spacing_m.recip() as f32);
        let per_cell = cell_m as f32;
        let room_m = |it: [[f32; 3]; 3]| {
            let reliefs_m = [[0, 0], [2, 0], [0, 2], [2, 2]].map(|[x, y]| {
                let extent =
                    NodeRecord::of_heights([0.0, it[1][x], it[y][1], it[y][x]].into_iter());
                extent.max_m - extent.min_m
            });
            let reliefs_m = Vec4::from(reliefs_m);
            lesser(
                lesser(reliefs_m.element_sum() / 6.0, 2.0 * reliefs_m.min_element()),
                MAX_RISE * per_cell,
            )
        };
        Form {
            rise: [
                plane(&|it| 0.5 * (it[1][2] - it[1][0]) * per_x),
                plane(&|it| 0.5 * (it[2][1] - it[0][1]) * per_z),
            ],
            curvature: [
                plane(&|it| (it[1][2] + it[1][0]) * per_x * per_x * per_cell),
                plane(&|it| (it[2][1] + it[0][1]) * per_z * per_z * per_cell),
                plane(&|it| {
                    (it[2][2] + it[0][0] - it[0][2] - it[2][0]) * per_x * per_z * per_cell / 4.0
                }),
            ],
            room_m: plane(&room_m),
        }
    }

    fn relief_m(&self, form: &Form, stretch: &Stretch) -> Array2<Vec4> {
        let (cell_m, places) = (self.cell_m(), &stretch.places);
        let widths_m = std::iter::successors(Some(1.3 * cell_m), |width_m| Some(width_m / 2.1));
        let least_m = (LEAST_WIDTH * cell_m / f64::from(1 << self.levels)).min(cell_m);
        let generation =
            |(purpose, width_m)| Gullies::new(Noise::new(0, purpose), places, width_m, 0.34);
        let gullies: Vec<_> =
            (200..).zip(widths_m.take_while(|&it| it >= least_m)).map(generation).collect();
        let beds = Lattice::new(Noise::new(0, 199), places, 1.7 * cell_m);
        let heights_m = stretch.linear(&self.samples.heights_m);
        let [east, south] = form.rise.each_ref().map(|plane| stretch.linear(plane));
        let curvature = form.curvature.each_ref().map(|plane| stretch.linear(plane));
        let (width, cell_m) = (stretch.columns.len().div_ceil(4), cell_m as f32);
        let (mut values, mut hillsides, mut slopes) = (Vec::new(), Vec::new(), Vec::new());
        for y in 0..stretch.rows.len() {
            hillsides.clear();
            slopes.clear();
            for x in 0..width {
                let rise = [east.linear(x, y), south.linear(x, y)];
                let [xx, zz, xz] = &curvature;
                let bent = [xx.linear(x, y), zz.linear(x, y), xz.linear(x, y)];
                let (hillside, slope) = hillside(rise, bent, cell_m);
                hillsides.push(hillside);
                slopes.push(slope);
            }
            let (wide, narrow) = gullies.split_at(gullies.len().min(3));
            wide.iter().for_each(|it| it.cut(y, &mut hillsides, 0.5));
            for (x, (it, bed)) in hillsides.iter_mut().zip(beds.row(y)).enumerate() {
                let height_m = heights_m.linear(x, y) + it.ground.height;
                let (bed, rock) = (bed.bumps(), smoothstep(0.65, 1.15, slopes[x]));
                it.ground.height += rock * ledges(height_m / cell_m, bed, self.levels) * cell_m;
                // Rock and scree are rough, and turf smooths the small things over.
                it.depth *= 0.3 + 0.9 * smoothstep(0.45, 0.9, slopes[x] + 0.15 * bed);
            }
            for gullies in narrow {
                gullies.roughen(y, &mut hillsides);
            }
            values.extend(hillsides.iter().map(|it| it.ground.height));
        }
        Array2 { width, values }
    }
}

/// Ground with its crests and beds sharpened, and how steep it is there or within a cell.
#[inline]
fn hillside(
    rise @ [east, south]: [Vec4; 2],
    [xx, zz, xz]: [Vec4; 3],
    cell_m: f32,
) -> (Hillside, Vec4) {
    let (squared, bent) = (east * east + south * south, xx * xx + zz * zz + 2.0 * xz * xz);
    // This is the slope across a ridge, whose sign changes on the crest.
    let (one, other) = (xx * east + xz * south, xz * east + zz * south);
    let across = (one * one + other * other).sqrt();
    let convexity = -(xx + zz) / (bent + 0.15 * squared + 1e-6);
    let ground = Sloped { height: -0.22 * cell_m * convexity * across, rise };
    let slope = (squared + 0.25 * bent).sqrt();
    let crest = (0.5 * convexity * bent.sqrt()).clamp(Vec4::NEG_ONE, Vec4::ONE);
    (Hillside::new(ground, smoothstep(0.02, 0.85, slope), crest), slope)
}

/// Benches and steps along the contours. Both the height and the result are in cells.
#[inline]
fn ledges(height: Vec4, bed: Vec4, levels: u32) -> Vec4 {
    // Beds differ in thickness, and show only here and there.
    let height = height + 0.3 * bed + 0.13 * zigzag(0.61 * height) + 0.2 * zigzag(0.23 * height);
    let step = |thickness: f32| zigzag(height * thickness.recip()) * (thickness / 4.0);
    let (thick, thin) = (f32::from(levels >= 3), f32::from(levels >= 5));
    step(0.53) * 0.7 * smoothstep(0.0, 0.7, bed) * thick + step(0.137) * (0.35 - 0.3 * bed) * thin
}

impl Stretch {
    fn new(source: &Source, halvings: u32, lines: Rect) -> Self {
        let step = 1 << halvings;
        let [columns, rows] = [0, 1].map(|axis| {
            let locate = |line: i32| {
                (
                    (line / step - source.lines.first[axis]) as usize,
                    (line % step) as f32 / step as f32,
                )
            };
            (lines.first[axis]..lines.end[axis]).map(locate).collect()
        });
        let step_m = source.spacing_m.map(|spacing_m| spacing_m / f64::from(step));
        Self { columns, rows, places: Places::of(lines, step_m, [0.0; 2]) }
    }

    fn along_rows(
        &self,
        plane: &Array2<f32>,
        at: impl Fn(&[f32], usize, f32) -> f32,
    ) -> Stretched<'_> {
        let row = |row| {
            fours(&self.columns)
                .map(|it| Vec4::from(it.map(|(x, share)| at(row, x, share))))
                .collect::<Vec<_>>()
        };
        let values = plane.values.chunks(plane.width).flat_map(row).collect();
        Stretched(self, Array2 { width: self.columns.len().div_ceil(4), values })
    }

    fn linear(&self, plane: &Array2<f32>) -> Stretched<'_> {
        self.along_rows(plane, |row, x, share| row[x] + (row[x + 1] - row[x]) * share)
    }

    fn cubic(&self, plane: &Array2<f32>) -> Stretched<'_> {
        self.along_rows(plane, |row, x, share| {
            let around = Vec4::from_slice(&row[x - 1..]) - row[x];
            row[x] + (around * catmull_rom(share)).element_sum()
        })
    }

    /// `value` is given the number of four columns, and a row.
    fn gather(&self, value: impl Fn(usize, usize) -> Vec4) -> Array2<f32> {
        let (width, mut values) = (self.columns.len(), Vec::new());
        for y in 0..self.rows.len() {
            values.extend((0..width.div_ceil(4)).flat_map(|x| value(x, y).to_array()));
            values.truncate((y + 1) * width);
        }
        Array2 { width, values }
    }
}

impl Stretched<'_> {
    #[inline]
    fn linear(&self, x: usize, y: usize) -> Vec4 {
        let (row, share) = self.0.rows[y];
        self.1[[x, row]] + (self.1[[x, row + 1]] - self.1[[x, row]]) * share
    }

    #[inline]
    fn cubic(&self, x: usize, y: usize) -> Vec4 {
        let (row, share) = self.0.rows[y];
        let (own, weights) = (self.1[[x, row]], catmull_rom(share));
        let part = |index: usize| (self.1[[x, row + index - 1]] - own) * weights[index];
        own + (part(0) + part(2) + part(3))
    }
}

/// The weights of four points, of which the second and the third are at shares 0 and 1.
#[inline]
fn catmull_rom(share: f32) -> Vec4 {
    let weights = Vec4::new(-0.5, 1.5, -1.5, 0.5) * share + Vec4::new(1.0, -2.5, 2.0, -0.5);
    (weights * share + Vec4::new(-0.5, 0.0, 0.5, 0.0)) * share + Vec4::Y
}
