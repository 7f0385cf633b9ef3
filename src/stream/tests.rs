//! Streaming with no GPU and no terrain: a tile is just the revision that it was read at.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use fastrand::Rng;

use super::*;
use crate::geom::{Address, Layout};
use crate::terrain::page_table::FULL;
use crate::terrain::tile::NodeRecord;
use crate::{Error, Result};

/// A little more than one eye needs.
fn slots_for(side: u32) -> usize {
    11 * side.ilog2() as usize
}

#[derive(Clone)]
struct Source(Arc<Mutex<Truth>>);

struct Truth {
    revisions: HashMap<Address, u64>,
    failing_share: f32,
    random: Rng,
}

impl TileLoader for Source {
    type Tile = u64;

    fn load(&self, tile: Address) -> Result<u64> {
        let revision = self.revision_of(tile);
        std::thread::yield_now();
        let truth = &mut *self.0.lock().unwrap();
        (truth.random.f32() >= truth.failing_share).then_some(revision).ok_or(Error::data("down"))
    }

    fn quadrants(_: &u64) -> [Quadrant; 4] {
        [Quadrant::of_nodes(NodeRecord::EMPTY); 4]
    }

    fn revision(&self) -> u64 {
        self.0.lock().unwrap().revisions.values().copied().max().unwrap_or(0)
    }

    fn revision_of(&self, tile: Address) -> u64 {
        self.0.lock().unwrap().revisions.get(&tile).copied().unwrap_or(0)
    }
}

struct Rig {
    source: Source,
    streamer: Streamer<Source>,
    /// What each slot was last filled with.
    slots: HashMap<u32, (Address, u64)>,
}

impl Rig {
    fn new(side: u32) -> Self {
        let truth =
            Truth { revisions: HashMap::new(), failing_share: 0.0, random: Rng::with_seed(1) };
        let source = Source(Arc::new(Mutex::new(truth)));
        let options = StreamOptions {
            slots: slots_for(side),
            uploads_per_frame: 5,
            fade_seconds: 1.0,
            prefetch: true,
            in_order: false,
        };
        let streamer =
            Streamer::new(Layout::new([side; 2], 8).unwrap(), source.clone(), options).unwrap();
        Self { source, streamer, slots: HashMap::new() }
    }

    /// Wants the tiles around the tile `eye` of level 0, and returns how many it placed.
    fn frame(&mut self, eye: [u32; 2]) -> usize {
        let demand = |tile: Address, _: &Quadrant| {
            let away =
                (eye[0] >> tile.level).abs_diff(tile.x) + (eye[1] >> tile.level).abs_diff(tile.y);
            let need = if away == 0 { Need::Geometry } else { Need::Spare };
            Want { need, urgency: 1.5 / (1.0 + away as f32), in_view: true }
        };
        let mut placed = 0;
        let mut sink = |tile, slot, revision, _: &mut _| {
            placed += 1;
            self.slots.insert(slot, (tile, revision));
            Ok(())
        };
        self.streamer.revise(&mut sink).unwrap();
        self.streamer.update(0.4, &demand, true, &mut sink).unwrap();
        placed
    }

    fn settle(&mut self, eye: [u32; 2]) {
        let settled = (0..1_000_000).any(|_| {
            self.frame(eye);
            std::thread::yield_now();
            self.streamer.is_settled()
        });
        assert!(settled);
    }
}

#[test]
fn a_tile_shows_only_on_full_supports_and_keeps_its_slot_until_it_has_faded_out() {
    for side in [8193, Layout::MAX_SIDE] {
        let mut rig = Rig::new(side);
        rig.source.0.lock().unwrap().failing_share = 0.1;
        let mut random = Rng::with_seed(2);
        let mut fades = HashMap::<Address, u32>::new();
        for eye in (0..8).map(|_| [(); 2].map(|()| random.u32(..side / 128))) {
            let mut frames = 0;
            while frames == 0 || !rig.streamer.is_settled() {
                frames += 1;
                assert!(
                    rig.frame(eye) <= 6 && rig.slots.len() <= slots_for(side) && frames < 1_000_000
                );
                let resident = rig.streamer.resident();
                rig.slots.values().for_each(|(tile, _)| _ = fades.entry(*tile).or_default());
                fades.retain(|&tile, before| {
                    let page = resident.page(tile);
                    assert!(
                        page.fade().abs_diff(*before) <= 410 || tile == resident.layout.root(),
                        "{tile} pops"
                    );
                    if page.fade() > 0 {
                        assert_eq!(rig.slots[&page.slot()].0, tile);
                        assert!(
                            resident
                                .layout
                                .supports(tile)
                                .all(|it| resident.page(it).fade() == FULL)
                        );
                    }
                    *before = page.fade();
                    page.is_resident()
                });
                std::thread::yield_now();
            }
            assert_eq!(rig.streamer.resident().page(Address::new(0, eye[0], eye[1])).fade(), FULL);
        }
        assert!(rig.streamer.take_error().is_some());
    }
}

#[test]
fn a_change_reaches_all_its_levels_in_one_frame_and_in_the_slots_that_they_had() {
    let mut rig = Rig::new(8193);
    let changed: Vec<_> =
        (0..=10).map(|level| Address::new(level, 40 >> level, 9 >> level)).collect();
    // The first changes overtake the loads.
    for revision in 1..40 {
        if revision > 30 {
            rig.settle([40, 9]);
        }
        let pages = |rig: &Rig| {
            changed.iter().map(|&it| rig.streamer.resident().page(it)).collect::<Vec<_>>()
        };
        let before = pages(&rig);
        rig.source.0.lock().unwrap().revisions.extend(changed.iter().map(|&tile| (tile, revision)));
        assert!(!rig.streamer.is_settled());
        (0..1 + u32::from(revision == 1)).for_each(|_| _ = rig.frame([40, 9]));
        assert!(revision <= 30 || pages(&rig) == before);
        assert!(rig.slots.values().all(|(tile, held)| *held == rig.source.revision_of(*tile)));
    }
}

#[test]
fn no_thread_holds_the_source_once_the_streamer_is_dropped() {
    let mut rig = Rig::new(8193);
    (0..3).for_each(|_| _ = rig.frame([3, 3]));
    drop(rig.streamer);
    assert_eq!(Arc::strong_count(&rig.source.0), 1);
}

#[test]
fn tiles_arrive_although_every_frame_changes_them() {
    let mut rig = Rig::new(8193);
    let changed = (0..=10).map(|level| Address::new(level, 40 >> level, 9 >> level));
    let has_arrived = (1..5000).any(|revision| {
        rig.source.0.lock().unwrap().revisions.extend(changed.clone().map(|it| (it, revision)));
        rig.frame([40, 9]);
        std::thread::sleep(std::time::Duration::from_millis(2));
        rig.streamer.resident().page(Address::new(0, 40, 9)).fade() == FULL
    });
    assert!(has_arrived);
    assert!(rig.slots.values().all(|(tile, held)| *held == rig.source.revision_of(*tile)));
}

/// Tiles of level 0 come only once 16 of them are being loaded.
#[derive(Default)]
struct Distant {
    loading: Mutex<usize>,
    joined: std::sync::Condvar,
}

impl TileLoader for Distant {
    type Tile = ();

    fn load(&self, tile: Address) -> Result<()> {
        let mut loading = self.loading.lock().unwrap();
        *loading += usize::from(tile.level == 0);
        self.joined.notify_all();
        let is_short = |count: &mut usize| tile.level == 0 && *count < 16;
        // The limit only keeps a failure from hanging.
        let waited =
            self.joined.wait_timeout_while(loading, std::time::Duration::from_secs(60), is_short);
        if waited.unwrap().1.timed_out() { Err(Error::data("too few at once")) } else { Ok(()) }
    }

    fn quadrants((): &()) -> [Quadrant; 4] {
        [Quadrant::of_nodes(NodeRecord::EMPTY); 4]
    }

    fn is_remote(&self) -> bool {
        true
    }
}

#[test]
fn distant_tiles_load_many_at_a_time_and_only_when_needed() {
    let layout = Layout::new([513; 2], 8).unwrap();
    for (need, count) in [(Need::Spare, 1), (Need::Geometry, layout.tile_count() as usize)] {
        let options = StreamOptions {
            slots: 64,
            uploads_per_frame: 64,
            fade_seconds: 0.0,
            prefetch: true,
            in_order: false,
        };
        let mut streamer = Streamer::new(layout, Distant::default(), options).unwrap();
        while !streamer.is_idle() {
            let demand = |_, _: &Quadrant| Want { need, urgency: 1.0, in_view: true };
            streamer.update(1.0, &demand, false, &mut |_, _, (), _| Ok(())).unwrap();
            assert!(streamer.take_error().is_none());
        }
        assert_eq!(streamer.resident_tiles(), count);
    }
}
