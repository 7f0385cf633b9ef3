use crate::bake::voids::{Filled, Voids};
use crate::terrain::grid::{Mask, MemorySource, Quantisation, RowSource};
use crate::tests::inputs::support::{grid_of, hill_m};

pub fn fill(source: &mut dyn RowSource, mode: Voids, strip_rows: usize) -> (Vec<f32>, Vec<Mask>) {
    let (width, height) = (source.grid().width as usize, source.grid().height as usize);
    let (mut heights_m, mut mask) = (vec![0.0; width * height], vec![Mask::Data; width * height]);
    let mut filled = Filled::new(source, mode).unwrap();
    let strips = heights_m.chunks_mut(strip_rows * width).zip(mask.chunks_mut(strip_rows * width));
    strips.for_each(|(heights_m, mask)| filled.next_rows(heights_m, mask).unwrap());
    (heights_m, mask)
}

fn source(
    size: [u32; 2],
    height_m: fn(u32, u32) -> f32,
    is_void: impl Fn(u32, u32) -> bool,
) -> MemorySource {
    MemorySource::new(
        size,
        [1.0; 2],
        grid_of(size, |x, y| if is_void(x, y) { f32::NAN } else { height_m(x, y) }),
    )
}

#[test]
fn a_void_in_a_slope_is_filled_with_that_slope() {
    const SIZE: [u32; 2] = [600, 700];
    let plane_m = |x: u32, y: u32| x as f32 + 0.5 * y as f32;
    let is_void = |x: u32, y: u32| {
        x.abs_diff(300).pow(2) + y.abs_diff(330).pow(2) < 150 * 150 || (x, y) == (20, 20)
    };
    let (heights_m, mask) = fill(&mut source(SIZE, plane_m, is_void), Voids::Auto, 64);
    assert_eq!(mask, grid_of(SIZE, |x, y| if is_void(x, y) { Mask::Filled } else { Mask::Data }));
    let errors_m: Vec<_> =
        heights_m.iter().zip(grid_of(SIZE, plane_m)).map(|(got, plane)| got - plane).collect();
    assert!(errors_m.iter().zip(&mask).all(|(&error, &mask)| error == 0.0 || mask != Mask::Data));
    let worst = |values: &mut dyn Iterator<Item = f32>| values.map(f32::abs).fold(0.0, f32::max);
    let worst_m = worst(&mut errors_m.iter().copied());
    assert!(worst_m < 5.0, "{worst_m} m off, where the ground rises 335 m across the void");
    for neighbour in [1, 600] {
        let step_m = worst(&mut errors_m.iter().zip(&errors_m[neighbour..]).map(|(a, b)| a - b));
        assert!(step_m < 0.5, "a step of {step_m} m");
    }
}

/// Voids joined to the first column, found by flooding.
fn collar(is_void: &[bool], width: usize) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; is_void.len()], vec![0]);
    while let Some(at) = pending.pop() {
        if is_void.get(at) == Some(&true) && !std::mem::replace(&mut reached[at], true) {
            pending.extend([at + width, at.wrapping_sub(width), at + 1, at.wrapping_sub(1)]);
        }
    }
    reached
}

#[test]
fn whatever_joins_the_collar_is_a_hole_and_the_rest_is_filled() {
    const SIZE: [u32; 2] = [90, 300];
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let is_inside = grid_of(SIZE, |x, y| x < 89 && (1..299).contains(&y));
        let is_void: Vec<_> = (0..)
            .zip(is_inside)
            .map(|(at, inside)| at % 90 == 0 || (inside && random.f32() < 0.57))
            .collect();
        let mut source = source(SIZE, hill_m, |x, y| is_void[(y * 90 + x) as usize]);
        source.grid.quantisation = Some(Quantisation { step_m: 1.0, offset_m: 0.0 });
        let (heights_m, mask) = fill(&mut source, Voids::Auto, 300);
        assert!(heights_m.iter().all(|height_m| height_m.fract() == 0.0));
        assert_eq!(
            mask.iter().map(|&mask| mask == Mask::Hole).collect::<Vec<_>>(),
            collar(&is_void, 90)
        );
        assert_eq!(fill(&mut source, Voids::Auto, 1 + 9 * seed as usize), (heights_m, mask));
    }
}

#[test]
fn the_mode_overrides_the_choice() {
    let mut source =
        source([200, 200], hill_m, |x, y| x == 199 || [(0, 0), (50, 0), (1, 1)].contains(&(x, y)));
    let cases = [(Voids::Auto, 200), (Voids::Fill, 0), (Voids::Hole, 203)];
    for (mode, holes) in cases {
        assert_eq!(
            fill(&mut source, mode, 7).1.iter().filter(|&&mask| mask == Mask::Hole).count(),
            holes
        );
    }
}

#[test]
fn nothing_can_be_filled_from_nothing() {
    assert!(Filled::new(&mut source([9, 9], hill_m, |_, _| true), Voids::Auto).is_err());
}
