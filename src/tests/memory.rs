//! What frames and bakes allocate.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering};

use super::gpu::{file_of, mountains, on_gpu};
use crate::bake::generator::Generator;
use crate::bake::import;
use crate::open::carry_on;
use crate::{
    Camera, Headless, HeadlessOptions, LodRule, RendererOptions, Selection, Shading, Terrain,
    ViewSettings,
};

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);
static PEAK_BYTES: AtomicIsize = AtomicIsize::new(0);
thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

// SAFETY: all is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        let bytes = layout.size() as isize;
        PEAK_BYTES
            .fetch_max(LIVE_BYTES.fetch_add(bytes, Ordering::Relaxed) + bytes, Ordering::Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Live bytes are counted for the whole process, so the test runs again in one of its own.
fn alone(test: impl FnOnce()) {
    if std::env::var_os("OROGEN_ALONE").is_some() {
        return test();
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.args(["--exact", std::thread::current().name().unwrap()]).env("OROGEN_ALONE", "1");
    let report = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}

fn alone_on_gpu(test: impl FnOnce(&std::sync::Arc<crate::HeadlessDevice>)) {
    alone(|| on_gpu(test));
}

fn circling(frame: u32) -> Camera {
    let (sin, cos) = (f64::from(frame) * 0.02).sin_cos();
    Camera::look_at([6e3 + 5e3 * cos, 900.0, 6e3 + 5e3 * sin], [6e3, 0.0, 6e3], 60.0).unwrap()
}

fn options(budget_mib: u32) -> HeadlessOptions {
    let renderer = RendererOptions { memory_budget_mib: Some(budget_mib), ..Default::default() };
    HeadlessOptions { renderer, ..HeadlessOptions::new([16, 16]) }
}

#[test]
fn generating_holds_under_six_kibibytes_for_each_column() {
    alone(|| {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let [narrow, wide] = [2049, 6145].map(|width| {
            let mut source = Generator::new(&Default::default(), [width, 1537], 1).unwrap();
            let (options, mut out) = (Default::default(), tempfile::tempfile().unwrap());
            let bake = || import(&mut source, None, &options, &mut out, &carry_on);
            threads.install(bake).unwrap().unwrap();
            PEAK_BYTES.load(Ordering::Relaxed)
        });
        let column_bytes = (wide - narrow) / 4096;
        assert!((1 << 10..6 << 10).contains(&column_bytes), "{column_bytes}");
    });
}

#[test]
fn a_steady_frame_allocates_nothing_on_either_path() {
    on_gpu(|context| {
        let terrain =
            Terrain::from_source(file_of(&mut mountains([769; 2]), &Default::default()), "")
                .unwrap();
        let mut headless = Headless::new(context, &terrain, &options(512)).unwrap();
        for selection in [Selection::Gpu, Selection::Cpu, Selection::CpuDraws] {
            let mut settings = ViewSettings::default();
            (settings.selection, settings.rule) = (selection, LodRule::Error(0.25));
            headless.view.set_settings(settings).unwrap();
            headless.set_camera(circling(0));
            while headless.draw(1.0).is_ok() && !headless.renderer.stats().idle {}
            let before = ALLOCATIONS.get();
            for frame in 0..30 {
                headless.set_camera(circling(frame));
                assert!(headless.draw(0.02).unwrap().stats.patches > 20);
            }
            assert_eq!(ALLOCATIONS.get() - before, 0, "{selection:?}");
        }
    });
}

#[test]
fn ten_thousand_frames_of_streaming_and_reloading_hold_their_memory_flat() {
    alone_on_gpu(|context| {
        let bytes = file_of(&mut mountains([769; 2]), &Default::default());
        let mut settings = ViewSettings::default();
        (settings.shading, settings.rule, settings.occlusion) =
            (Shading::Plain, LodRule::Error(4.0), false);
        let leg = |frames: u32| {
            let terrain = Terrain::from_source(bytes.clone(), "").unwrap();
            let mut headless = Headless::new(context, &terrain, &options(4)).unwrap();
            headless.view.set_settings(settings).unwrap();
            for frame in 0..frames {
                headless.set_camera(circling(frame));
                headless.draw(0.1).unwrap();
            }
            assert!(terrain.source().bytes_read() > bytes.len() as u64, "tiles must come and go");
            headless.settle().unwrap();
            [LIVE_BYTES.load(Ordering::Relaxed) as u64, context.gpu().allocated_bytes()]
        };
        let [first, others @ ..] = [1000, 1000, 1000, 1000, 6000].map(leg);
        // A few tiles may be on their way, and one more upload buffer in use.
        let is_flat =
            |now: &[u64; 2]| now[0] < first[0] + (1 << 20) && now[1] <= first[1] + (4 << 20);
        assert!(others.iter().all(is_flat), "{first:?}, then {others:?}");
    });
}

#[test]
fn an_endless_flight_of_a_thousand_kilometres_is_closed_and_holds_its_memory_flat() {
    alone_on_gpu(|context| {
        let world = Terrain::endless(crate::Preset::Alpine, 1).unwrap();
        let mut headless = Headless::new(context, &world, &options(32)).unwrap();
        let mut settings = ViewSettings::default();
        (settings.shading, settings.rule, settings.culling) =
            (Shading::Plain, LodRule::Error(0.25), false);
        headless.view.set_settings(settings).unwrap();
        let legs = (0..10).map(|leg| {
            for step in 0..50 {
                let [x, z] = [1600.0, -1200.0].map(|step_m| step_m * f64::from(50 * leg + step));
                let eye = [x, world.height_at(x, z).unwrap().unwrap() + 100.0, z];
                headless.set_camera(Camera::look_at(eye, [x + 1e3, 0.0, z], 60.0).unwrap());
                headless.draw(0.07).unwrap();
                super::render::assert_closed(&headless.read_mesh().unwrap(), &world, "in flight");
            }
            headless.settle().unwrap();
            [LIVE_BYTES.load(Ordering::Relaxed) as u64, context.gpu().allocated_bytes()]
        });
        let legs: Vec<_> = legs.collect();
        // The caches have filled by the third leg.
        let is_flat = |now: &[u64; 2]| (0..2).all(|i| now[i] <= legs[2][i] + (6 << 20));
        assert!(legs.iter().all(is_flat), "{legs:?}");
    });
}
