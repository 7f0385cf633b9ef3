//! Ratios between variants that flew the same frames in the same blocks.

use std::collections::{BTreeMap, HashMap};

use super::results::{Comparison, Figure, Results, Run};
use super::statistics::{Ratio, log_ratio, median};

pub const ALL_PATHS: &str = "all";

pub struct Pair {
    pub a: &'static str,
    pub b: &'static str,
    pub differs: &'static str,
    /// Whether the host's work is a question here.
    pub compares_host: bool,
}

/// Compares each pair on every path that `results` has, and on all together.
pub fn add(results: &mut Results, pairs: &[Pair]) {
    for pair in pairs {
        let of = |variant| results.runs.iter().filter(move |run| run.variant == variant);
        let runs: Vec<[&Run; 2]> = of(pair.a).zip(of(pair.b)).map(Into::into).collect();
        for figure in [Figure::Triangles, Figure::FrameMs, Figure::SustainedMs, Figure::CpuMs] {
            if figure == Figure::CpuMs && !pair.compares_host {
                continue;
            }
            // A pair's intervals in one list hold together, so that a reader who looks at them
            // all meets a false verdict in only one benchmark of twenty.
            let (list, family) = match figure {
                Figure::SustainedMs => (&mut results.sustained_comparisons, runs.len()),
                _ => (&mut results.comparisons, 2 * runs.len()),
            };
            list.extend(runs.iter().filter_map(|one| {
                Some(pair.judge(&one[0].path, figure, ratio(&[*one], figure, family)?))
            }));
            let overall = ratio(&runs, figure, 3).map(|it| pair.judge(ALL_PATHS, figure, it));
            results.overall_comparisons.extend(overall);
        }
    }
}

impl Pair {
    fn judge(&self, path: &str, figure: Figure, ratio: Ratio) -> Comparison {
        let Self { a, b, differs, .. } = *self;
        let better = if ratio.ratio < 1.0 { b } else { a };
        let verdict = if ratio.is_tie() { "tie" } else { better };
        Comparison { a, b, differs, path: path.to_owned(), figure, ratio, verdict }
    }
}

fn ratio(runs: &[[&Run; 2]], figure: Figure, family: usize) -> Option<Ratio> {
    let blocks: Vec<_> = runs.iter().flat_map(|&runs| common_frames(runs, figure)).collect();
    if figure == Figure::Triangles {
        let frames = || blocks.iter().flatten();
        let mean = |side: usize| frames().map(|it| it[side]).sum::<f64>() / frames().count() as f64;
        return (!blocks.is_empty()).then(|| Ratio::exact(mean(0), mean(1)));
    }
    // Frames in one block share its noise, so a block counts once.
    let of_block = |frames: &Vec<[f64; 2]>| match figure {
        // Frames in flight finish in bursts, so only their sum means anything.
        Figure::SustainedMs => {
            let [a_ms, b_ms] = [0, 1].map(|side| frames.iter().map(|it| it[side]).sum());
            Some(log_ratio(a_ms, b_ms))
        }
        _ => median(frames.iter().map(|&[a_ms, b_ms]| log_ratio(a_ms, b_ms))),
    };
    Ratio::estimate(blocks.iter().filter_map(of_block), family)
}

/// For each block, the two values of each frame that both flew.
fn common_frames([a, b]: [&Run; 2], figure: Figure) -> Vec<Vec<[f64; 2]>> {
    let of_a: HashMap<_, _> = values(a, figure).into_iter().collect();
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    for (place @ [block, _], value) in values(b, figure) {
        if let Some(&first) = of_a.get(&place) {
            blocks.entry(block).or_default().push([first, value]);
        }
    }
    blocks.into_values().collect()
}

/// Each value with its block and frame.
fn values(run: &Run, figure: Figure) -> Vec<([usize; 2], f64)> {
    let waited = |value: fn(&crate::headless::FrameReport) -> f64| {
        run.flown.waited.iter().map(|it| ([it.block, it.frame], value(&it.report))).collect()
    };
    match figure {
        Figure::Triangles => waited(|it| it.stats.triangles as f64),
        Figure::FrameMs => waited(|it| it.times.frame_ms),
        Figure::CpuMs => waited(|it| it.times.cpu_ms),
        Figure::SustainedMs => (run.flown.sustained.iter())
            .flat_map(|it| it.intervals_ms.iter().map(|&(frame, ms)| ([it.block, frame], ms)))
            .collect(),
    }
}
