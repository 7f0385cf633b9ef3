//! Selection and streaming: every object once, whatever has loaded, and on both processors.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::headless::Headless;
use crate::objects::bake::Options;
use crate::objects::{Batch, Directory, NONE, ObjectLodParams};
use crate::tests::gpu::on_gpu;
use crate::tests::objects::scenes::*;
use crate::tests::objects::ties::{Ties, criteria_of};
use crate::{ByteSource, ObjectRule, ObjectStats, Objects, Selection};

const CLASSIC: ObjectRule = ObjectRule::ScreenHeight { refine_above: 0.3, hide_below: 0.01 };

/// While it is unwell, reads are slow and some fail.
struct Flaky {
    bytes: Vec<u8>,
    is_unwell: Arc<AtomicBool>,
    random: Mutex<fastrand::Rng>,
}

impl ByteSource for Flaky {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let luck = self.random.lock().unwrap().u64(0..100);
        if self.is_unwell.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_micros(5 * luck));
            if luck < 8 {
                return Err(io::Error::other("the cable is loose"));
            }
        }
        self.bytes.read_at(offset, buffer)
    }
}

/// For each node that has objects of its own, how many batches stand for them.
fn showings(directory: &Directory, batches: &[Batch]) -> Vec<u32> {
    let count = |node: u32, is_proxy| {
        batches.iter().filter(|it| it.node() == node && it.is_proxy() == is_proxy).count() as u32
    };
    let (mut above, mut showings) = (vec![0; directory.nodes.len()], Vec::new());
    for (index, node) in (0..).zip(&directory.nodes) {
        let proxies = above[index as usize] + count(index, true);
        node.children().for_each(|child| above[child as usize] = proxies);
        showings.extend((node.originals != NONE).then(|| proxies + count(index, false)));
    }
    showings
}

/// One selection.
struct Chosen {
    params: ObjectLodParams,
    stats: ObjectStats,
    batches: Vec<Batch>,
}

/// What a stage without shadows selects by.
fn params(headless: &Headless) -> ObjectLodParams {
    let rule = headless.objects.as_ref().unwrap().1.settings().rule;
    criteria_of(rule, headless.view.camera(), headless.view.settings().culling)
}

/// Drifts low over the town, with a jump now and then.
fn fly(headless: &mut Headless, random: &mut fastrand::Rng, eye: &mut [f64; 3]) {
    if random.u32(0..12) == 0 {
        *eye = [900.0 * random.f64(), 10.0 + 900.0 * random.f64().powi(3), 900.0 * random.f64()];
    }
    *eye = [eye[0] + 12.0 * random.f64() - 4.0, eye[1], eye[2] + 12.0 * random.f64() - 8.0];
    look(headless, *eye, [900.0 * random.f64(), 0.0, 900.0 * random.f64()]);
}

#[test]
fn each_object_is_shown_exactly_once_under_slow_and_failing_loads() {
    on_gpu(|context| {
        let (terrain, is_unwell) = (plain(), Arc::new(AtomicBool::new(false)));
        let (bytes, random) =
            (file_of(&town(&terrain, 32), &options()), fastrand::Rng::with_seed(1).into());
        let objects = Objects::from_source(
            Flaky { bytes, is_unwell: Arc::clone(&is_unwell), random },
            "flaky",
        )
        .unwrap();
        let mut scene = scene(&objects);
        (scene.options.memory_budget_mib, scene.options.prefetch) = (Some(2), true);
        let mut headless = stage(context, &terrain, scene);
        change(&mut headless, |settings| settings.culling = false);
        is_unwell.store(true, Ordering::Relaxed);

        let (mut random, mut eye) = (fastrand::Rng::with_seed(2), [300.0, 20.0, 300.0]);
        let (mut failures, mut waits, mut with_originals, mut starved) = (0, 0, 0, 0);
        let mut ties = Ties::new(objects.directory());
        for frame in 0..300 {
            fly(&mut headless, &mut random, &mut eye);
            let stats = headless.draw(0.5).unwrap().objects;
            let batches = headless.read_object_batches().unwrap();
            let showings = showings(objects.directory(), &batches);
            assert!(showings.iter().all(|&count| count == 1), "frame {frame}: {showings:?}");
            let twin = headless.twin_object_batches();
            assert_eq!(ties.unexplained(&params(&headless), &batches, &twin), [], "frame {frame}");
            let streaming = headless.objects.as_ref().unwrap().0.stats();
            assert!(streaming.resident_mib <= 2.0);
            failures += u32::from(headless.take_load_error().is_some());
            waits += u32::from(!streaming.settled);
            starved += u32::from(streaming.budget_limit_hit);
            with_originals += u32::from(stats.originals > 0);
        }
        assert!(
            failures > 0 && waits > 0 && with_originals > 0 && starved > 0,
            "{failures} {waits} {with_originals} {starved}"
        );

        is_unwell.store(false, Ordering::Relaxed);
        let recovers = (0..100).any(|_| headless.settle().is_ok());
        assert!(recovers);
    });
}

#[test]
fn the_cpu_and_the_gpu_choose_the_same_under_every_rule() {
    on_gpu(|context| {
        let terrain = plain();
        let objects = baked(&town(&terrain, 32), &Options { merge_levels: 3, ..options() });
        let mut scene = scene(&objects);
        scene.options.resident = true;
        let mut stages = [Selection::Gpu, Selection::Cpu].map(|selection| {
            let mut headless = stage(context, &terrain, scene.clone());
            change(&mut headless, |it| (it.selection, it.occlusion) = (selection, false));
            headless
        });
        let hiding = ObjectRule::ScreenHeight { refine_above: 1.5, hide_below: 0.6 };
        let mut ties = Ties::new(objects.directory());
        for rule in [ObjectRule::Error(1.0), CLASSIC, hiding, ObjectRule::Originals] {
            let [on_gpu, on_cpu] = stages.each_mut().map(|headless| {
                set_rule(headless, rule);
                let (mut random, mut eye) = (fastrand::Rng::with_seed(3), [300.0, 20.0, 300.0]);
                let frame = |_| {
                    fly(headless, &mut random, &mut eye);
                    headless.settle().unwrap();
                    let stats = headless.select().unwrap().objects;
                    let batches = headless.read_object_batches().unwrap();
                    Chosen { params: params(headless), stats, batches }
                };
                (0..40).map(frame).collect::<Vec<_>>()
            });
            for (gpu, cpu) in on_gpu.iter().zip(&on_cpu) {
                let unexplained = ties.unexplained(&gpu.params, &gpu.batches, &cpu.batches);
                assert_eq!(unexplained, [], "{rule:?}");
                assert!(gpu.batches != cpu.batches || gpu.stats == cpu.stats, "{rule:?}");
            }
            assert!(
                on_gpu.windows(2).filter(|pair| pair[0].batches != pair[1].batches).count() > 10
            );
        }
    });
}

#[test]
fn a_proxy_gives_way_at_its_rules_distance_and_returns_only_farther_out() {
    on_gpu(|context| {
        let terrain = plain();
        let objects = baked(&town(&terrain, 3), &options());
        let ([min, max], root) = (objects.bounds_m(), objects.directory().nodes[0]);
        let [x, middle_m, z] = [0, 1, 2].map(|axis| (min[axis] + max[axis]) / 2.0);
        let mut headless = stage(context, &terrain, scene(&objects));
        let mut counts_from = |rule, height_m: f64| {
            set_rule(&mut headless, rule);
            look(&mut headless, [x, height_m, z], [x, 0.0, z]);
            let stats = headless.draw_settled().unwrap().objects;
            (stats.originals, stats.proxies)
        };
        let two_tangents = 2.0 * 30_f64.to_radians().tan();
        let error_reach_m = f64::from(root.error_m) * f64::from(SIZE[1]) / two_tangents / 0.5;
        let full_height_m = (max[0] - min[0]).max(max[2] - min[2]) / two_tangents;
        for (rule, from_m, reach_m) in [
            (ObjectRule::Error(0.5), max[1], error_reach_m),
            (CLASSIC, middle_m, full_height_m / 0.3),
        ] {
            let counts = [1.2, 1.01, 0.99, 1.1, 1.2]
                .map(|share| counts_from(rule, from_m + share * reach_m));
            assert_eq!(counts, [(0, 1), (0, 1), (9, 0), (9, 0), (0, 1)], "{rule:?}");
        }
        let counts = [1.2, 1.01, 0.99]
            .map(|share| counts_from(CLASSIC, middle_m + share * full_height_m / 0.01));
        assert_eq!(counts, [(0, 0), (0, 0), (0, 1)]);
    });
}

#[test]
fn reused_memory_draws_the_same_picture() {
    on_gpu(|context| {
        let terrain = plain();
        let objects = baked(&town(&terrain, 44), &options());
        let [mut resident, mut streamed] = [scene(&objects), scene(&objects)];
        (resident.options.resident, streamed.options.memory_budget_mib) = (true, Some(4));
        let [mut resident, mut streamed] =
            [resident, streamed].map(|it| stage(context, &terrain, it));
        for [x, z] in
            [[200.0, 200.0], [1000.0, 300.0], [900.0, 1000.0], [200.0, 900.0], [200.0, 200.0]]
        {
            let [all, some] = [&mut resident, &mut streamed].map(|headless| {
                look(headless, [x, 150.0, z], [x + 40.0, 0.0, z]);
                forget(headless);
                shoot(headless)
            });
            assert!(!streamed.objects.as_ref().unwrap().0.stats().budget_limit_hit);
            assert_eq!(all.stats, some.stats);
            assert!(all.stats.proxies > 0 && all.depths_m == some.depths_m);
            assert!(all.colors.iter().zip(&some.colors).filter(|(a, b)| a != b).count() < 20);
        }
        assert!(resident.objects.as_ref().unwrap().0.stats().resident_mib > 6.0);
    });
}
