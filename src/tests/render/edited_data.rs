//! Edits, with no GPU: tiles, queries, the history and files.

use fastrand::Rng;

use crate::bake::BakeOptions;
use crate::geom::{Address, Array2, Rect};
use crate::open::carry_on;
use crate::terrain::tile::MASK_DATA;
use crate::terrain::vertex_bounds::VertexBound;
use crate::tests::render::support::*;
use crate::{Brush, Heights, Region, Terrain};

fn plain(side: u32) -> Terrain {
    Terrain::from_heights([side; 2], [2.0; 2], vec![5.0; (side * side) as usize]).unwrap()
}

fn all_heights(terrain: &Terrain) -> Vec<u32> {
    let heights_m = terrain.heights(Region { first: [0; 2], size: terrain.size() }).unwrap();
    heights_m.into_iter().map(f32::to_bits).collect()
}

#[track_caller]
fn assert_same<T: Copy + std::fmt::Debug>(
    [edited, baked]: [&Array2<T>; 2],
    part: Rect,
    is_same: impl Fn(T, T) -> bool,
    what: &str,
) {
    for at in part.within(edited.rect()).points().map(|at| at.map(|line| line as usize)) {
        assert!(
            is_same(edited[at], baked[at]),
            "{what} at {at:?}: {:?}, {:?}",
            edited[at],
            baked[at]
        );
    }
}

/// All that a mesh depends on is equal. What only shades is rounded in a file.
#[track_caller]
fn assert_same_tiles(edited: &Terrain, baked: &Terrain, case: &str) {
    let layout = edited.layout();
    assert_eq!(edited.outline().root, baked.outline().root, "{case}");
    for address @ Address { level, .. } in layout.all_tiles() {
        let [one, other] = [edited, baked].map(|it| it.source().whole(address).unwrap());
        let what = |plane| format!("{case}: {plane} of tile {address}");
        let corner = |log2: u32| address.point().map(|line| line << log2);
        let samples = [&one.tile.samples, &other.tile.samples];
        let all = samples[0].heights_m.rect();
        assert_same(samples.map(|it| &it.heights_m), all, |a, b| a == b, &what("heights"));
        let smooth = samples.map(|it| it.smooth_m.as_ref().unwrap_or(&it.heights_m));
        assert_same(smooth, all, |a, b| (a - b).abs() < 0.01, &what("smooth heights"));
        let drawn = Array2::filled(all.size(), MASK_DATA);
        let masks = samples.map(|it| it.mask.as_ref().unwrap_or(&drawn));
        assert_same(masks, all, |a, b| (a - b).abs() <= level.min(2) as f32, &what("mask"));
        let nodes = Rect::of_size(layout.nodes(level)).from(corner(layout.tile_nodes_log2()));
        assert_same([&one.tile.nodes, &other.tile.nodes], nodes, |a, b| a == b, &what("nodes"));
        let lines = Rect::of_size(layout.cells(level + 1)).finer(1).corners();
        let bounds = [&one, &other].map(|it| it.bounds.as_ref().unwrap());
        // Past the terrain's edge, a top is only very low.
        let plain = |it: VertexBound| VertexBound { top_m: it.top_m.max(-1e8), ..it };
        let is_same = |a, b| plain(a) == plain(b);
        assert_same(bounds, lines.from(corner(layout.tile_log2)), is_same, &what("bounds"));
    }
}

#[test]
fn after_any_edits_every_tile_is_that_of_a_fresh_bake_and_undo_brings_each_state_back() {
    let sizes = [([2, 2], 8), ([9, 30], 16), ([257, 129], 8), ([300, 411], 32), ([640, 515], 128)];
    let wide = [([1025, 1025], 8), ([8500, 70], 8), ([35, 33_000], 8), ([66_000, 9], 128)];
    for (seed, (size, patch_size)) in (0..).zip(sizes.into_iter().chain(wide)) {
        let random = &mut Rng::with_seed(seed);
        let terrain = bake(&mut hostile(size, random), patch_size);
        let first = baked_afresh(&terrain);
        (0..12).for_each(|_| any_edit(&terrain, random));
        let (middle, steps) =
            (baked_afresh(&terrain), crate::edit::Edited::of(&terrain).unwrap().steps()[0]);
        assert_same_tiles(&terrain, &middle, &format!("{size:?}"));
        (0..30).for_each(|_| any_edit(&terrain, random));
        let last = baked_afresh(&terrain);
        assert_same_tiles(&terrain, &last, &format!("{size:?}, later"));
        while crate::edit::Edited::of(&terrain).unwrap().steps()[0] > steps {
            terrain.undo().unwrap();
        }
        assert_same_tiles(&terrain, &middle, &format!("{size:?}, partly undone"));
        while terrain.undo().unwrap() {}
        assert_same_tiles(&terrain, &first, &format!("{size:?}, undone"));
        while terrain.redo().unwrap() {}
        assert_same_tiles(&terrain, &last, &format!("{size:?}, redone"));
    }
}

#[test]
fn each_brush_does_what_it_says_in_world_space_and_queries_see_it_at_once() {
    let terrain = plain(200).exaggerated(2.0).unwrap();
    let at = |x| terrain.height_at(x, 100.0).unwrap();
    let paint = |brush| terrain.stroke().paint(brush, [100.0; 2], 40.0).unwrap();
    paint(Brush::Smooth(1.0));
    assert_eq!(terrain.revision(), 0, "level ground is smooth already");
    paint(Brush::Raise(32.0));
    assert_eq!([100.0, 120.0, 140.0].map(at), [42.0, 28.0, 10.0].map(Some));
    assert_eq!(terrain.bounds_m()[1][1], 42.0);
    assert_eq!(terrain.raycast([100.0, 99.0, 100.0], [0.0, -1.0, 0.0]).unwrap().unwrap()[1], 42.0);
    paint(Brush::Lower(2.0));
    paint(Brush::Smooth(1.0));
    assert!((38.0..39.9).contains(&at(100.0).unwrap()));
    paint(Brush::Flatten { height_m: 20.0, share: 1.0 });
    paint(Brush::Hole);
    assert_eq!([100.0, 142.0].map(at), [None, Some(10.0)]);
    paint(Brush::Mend);
    assert_eq!(at(100.0), Some(20.0));
}

#[test]
fn a_stroke_is_one_step_and_a_new_edit_ends_redo() {
    let terrain = plain(300);
    let (before, stroke) = (all_heights(&terrain), terrain.stroke());
    (0..20).for_each(|i| stroke.paint(Brush::Raise(1.0), [20.0 * f64::from(i); 2], 30.0).unwrap());
    assert!(terrain.undo().unwrap() && !terrain.undo().unwrap());
    assert_eq!(all_heights(&terrain), before);
    stroke.paint(Brush::Hole, [0.0; 2], 9.0).unwrap();
    assert!(!terrain.redo().unwrap());
}

#[test]
fn the_history_forgets_its_oldest_steps_and_never_half_of_one() {
    let terrain = plain(257);
    let corner = Region { first: [127; 2], size: [2; 2] };
    (0..600).for_each(|step| terrain.set_heights(corner, &[step as f32; 4]).unwrap());
    let undone = std::iter::from_fn(|| terrain.undo().unwrap().then_some(())).count();
    assert_eq!(undone, 512, "four blocks of 128 KiB each");
    assert_eq!(terrain.heights(corner).unwrap(), [87.0; 4]);
}

#[test]
fn the_changed_regions_hold_every_sample_that_differs() {
    let random = &mut Rng::with_seed(3);
    let terrain = bake(&mut hostile([400, 300], random), 8);
    for round in 0..10 {
        let (revision, before) = (terrain.revision(), all_heights(&terrain));
        (0..3).for_each(|_| any_edit(&terrain, random));
        (0..round % 5).for_each(|_| _ = terrain.undo().unwrap());
        let regions = terrain.changes_since(revision);
        let rects: Vec<_> =
            regions.iter().map(|it| it.rect(terrain.description()).unwrap()).collect();
        let pairs =
            Rect::of_size([400, 300]).points().zip(before.into_iter().zip(all_heights(&terrain)));
        for (at, _) in pairs.filter(|(_, (old, new))| old != new) {
            assert!(rects.iter().any(|rect| rect.contains(at)), "{at:?} is in none of {regions:?}");
        }
    }
    assert_eq!(terrain.changes_since(terrain.revision()), []);
}

#[test]
fn bad_edits_are_refused_with_their_cause_and_change_nothing() {
    let terrain = plain(20);
    let set =
        |first, size, heights_m: &[f32]| terrain.set_heights(Region { first, size }, heights_m);
    let paint = |brush, x, radius_m| terrain.stroke().paint(brush, [x, 0.0], radius_m);
    for (outcome, cause) in [
        (set([19, 0], [2, 1], &[0.0; 2]), "not within the terrain's 20 x 20"),
        (set([-1, 0], [1, 1], &[0.0]), "not within"),
        (set([i32::MAX; 2], [u32::MAX; 2], &[]), "not within"),
        (set([0; 2], [0; 2], &[]), "0 x 0"),
        (set([0; 2], [2; 2], &[0.0]), "1 heights do not fill 2 x 2"),
        (set([0; 2], [1; 2], &[f32::INFINITY]), "no height"),
        (paint(Brush::Raise(1e20), 0.0, 5.0), "no height"),
        (paint(Brush::Raise(f64::NAN), 0.0, 5.0), "finite"),
        (paint(Brush::Smooth(2.0), 0.0, 5.0), "0 to 1"),
        (paint(Brush::Hole, 0.0, 1e9), "at most 2048 m"),
        (paint(Brush::Hole, f64::NAN, 5.0), "finite"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    paint(Brush::Hole, 1e20, 5.0).unwrap();
    assert_eq!(terrain.revision(), 0);
}

#[test]
fn an_edit_that_cannot_read_a_tile_leaves_no_trace() {
    let random = &mut Rng::with_seed(4);
    let bytes =
        Unreliable::new(file_of(&mut hostile([1100, 700], random), &BakeOptions::default()));
    let terrain = Terrain::from_source(bytes.clone(), "flaky").unwrap();
    bytes.fail_share(0.01);
    let mut failures = 0;
    for _ in 0..40 {
        let revision = terrain.revision();
        let centre_m = [0, 2].map(|axis| terrain.bounds_m()[1][axis] * random.f64());
        if terrain.stroke().paint(Brush::Raise(300.0), centre_m, 400.0).is_err() {
            assert_eq!(terrain.revision(), revision);
            failures += 1;
        }
    }
    bytes.fail_share(0.0);
    assert!((1..40).contains(&failures), "{failures}");
    assert_same_tiles(&terrain, &baked_afresh(&terrain), "flaky");
}

#[test]
fn edits_from_many_threads_add_up() {
    use rayon::prelude::*;
    let terrain = plain(300);
    (0..64)
        .into_par_iter()
        .for_each(|_| terrain.stroke().paint(Brush::Raise(1.0), [256.0; 2], 50.0).unwrap());
    assert_eq!(terrain.height_at(256.0, 256.0).unwrap(), Some(69.0));
    assert_same_tiles(&terrain, &baked_afresh(&terrain), "threads");
}

#[test]
fn both_kinds_of_file_bring_the_edits_back_and_those_of_another_terrain_are_refused() {
    let (folder, random) = (tempfile::tempdir().unwrap(), &mut Rng::with_seed(5));
    let [source, whole, edits] =
        ["a.orogen", "b.orogen", "a.edits"].map(|it| folder.path().join(it));
    for (size, patch_size) in [([257, 385], 8), ([700, 300], 128)] {
        let mut rows = hostile(size, random);
        rows.heights_m[5000..5003].fill(f32::NAN);
        let options = BakeOptions { patch_size, ..BakeOptions::default() };
        Heights::new(Box::new(rows), "a").bake_to_file(&source, &options, carry_on).unwrap();
        let terrain = Terrain::open(&source).unwrap();
        (0..25).for_each(|_| any_edit(&terrain, random));
        terrain.save(&whole, carry_on).unwrap();
        assert_same_tiles(&terrain, &Terrain::open(&whole).unwrap(), "whole");
        terrain.save_edits(&edits).unwrap();
        let again = Terrain::open(&source).unwrap();
        again.load_edits(&edits).unwrap();
        assert_same_tiles(&terrain, &again, "edits");
        assert!(Terrain::open(&whole).unwrap().load_edits(&edits).is_err());
    }
    let dimpled = plain(200);
    dimpled.set_heights(Region { first: [130; 2], size: [1; 2] }, &[4.0]).unwrap();
    let stale = crate::edit::load(&baked_afresh(&dimpled), Box::new(VERSION_1.to_vec()), "old");
    assert!(stale.unwrap_err().to_string().contains("in it already"));
    let message = plain(20).load_edits(&edits).unwrap_err().to_string();
    assert!(message.contains("a.edits") && message.contains("another terrain"), "{message}");
}

/// On `plain(200)`: 0, 1, a hole and 3 in the four samples from 127,127 on.
const VERSION_1: &[u8] = include_bytes!("../../../tests/fixtures/v1.edits");

#[test]
fn the_edits_fixture_opens_whole_and_no_damage_passes_for_heights() {
    let corner = Region { first: [126, 127], size: [3, 2] };
    let heights = |bytes: &[u8]| {
        let terrain = plain(200);
        let outcome = crate::edit::load(&terrain, Box::new(bytes.to_vec()), "a.edits");
        assert_eq!(outcome.is_err(), terrain.revision() == 0);
        outcome.map(|()| format!("{:?}", terrain.heights(corner).unwrap()))
    };
    let expected = "[5.0, 0.0, 1.0, 5.0, NaN, 3.0]";
    assert_eq!(heights(VERSION_1).unwrap(), expected);
    for at in (0..VERSION_1.len()).step_by(97) {
        let mut flipped = VERSION_1.to_vec();
        flipped[at] ^= 4;
        for bytes in [&flipped, &VERSION_1[..at]] {
            match heights(bytes) {
                Ok(heights) => assert_eq!(heights, expected),
                Err(error) => assert!(error.to_string().contains("a.edits"), "{error}"),
            }
        }
    }
}
