//! The results in plain sentences.

use super::results::{Comparison, Figure, Point, Results};
use super::statistics::{Ratio, rounded};

pub fn sentences(results: &Results) -> Vec<String> {
    let mut sentences = on_selection(results);
    sentences.extend(occlusion(results));
    sentences.extend(noise(results));
    sentences.extend(on_device(results));
    sentences
}

/// Why the times may mislead.
pub fn on_device(results: &Results) -> Vec<String> {
    let mut sentences = Vec::new();
    if results.device.software {
        sentences.push(
            "This device is a software rasteriser: its GPU passes run on the CPU, and its times \
             say little about a real GPU."
                .into(),
        );
    }
    if results.build.profile != "release" {
        sentences.push("This is not a release build, so the host's times are too long.".into());
    }
    sentences
}

/// Which path wins, by how much, and at what size that turns.
pub fn on_selection(results: &Results) -> Vec<String> {
    let threads = format!("all {} threads", results.machine.threads);
    let mut sentences: Vec<_> = [("cpu", "one core"), ("cpu-threads", &threads)]
        .into_iter()
        .filter_map(|(variant, cores)| selection(results, variant, cores))
        .collect();
    let has = |name: &str| results.runs.iter().any(|run| run.variant == name);
    if sentences.is_empty() && has("gpu") && (has("cpu") || has("cpu-threads")) {
        sentences.push(
            "There is no verdict on CPU against GPU selection, since gpu also culls hidden \
             ground; add the variant gpu-no-occlusion."
                .into(),
        );
    }
    let sweep = results.sweep.as_ref().map_or(&[][..], |sweep| &sweep.by_patches);
    sentences.extend(turning(if sweep.is_empty() { &results.scaling } else { sweep }, &threads));
    sentences
}

fn overall<'a>(results: &'a Results, b: &str, figure: Figure) -> Option<&'a Comparison> {
    let is_meant = |it: &&Comparison| it.b == b && it.a.starts_with("gpu") && it.figure == figure;
    results.overall_comparisons.iter().find(is_meant)
}

/// `ratio` is the second's time over the first's.
fn winner(ratio: Ratio, [first, second]: [&str; 2]) -> String {
    if ratio.is_undecided() {
        return "it is undecided (raise --frames or --rounds)".into();
    }
    if ratio.is_tie() {
        return format!("it is a tie ({})", ratio.interval());
    }
    let (name, ratio) = if ratio.ratio > 1.0 { (first, ratio) } else { (second, ratio.inverse()) };
    format!("{name} wins by {} times ({})", rounded(ratio.ratio), ratio.interval())
}

fn selection(results: &Results, variant: &str, cores: &str) -> Option<String> {
    let [frame, sustained, host] = [Figure::FrameMs, Figure::SustainedMs, Figure::CpuMs]
        .map(|it| Some(winner(overall(results, variant, it)?.ratio, ["the GPU", "the CPU"])));
    let patches =
        || results.runs.iter().filter(|run| run.variant == variant).map(|run| run.patches);
    Some(format!(
        "GPU selection against CPU selection on {cores}, at about {:.0} patches: in frame time {}; \
         with frames in flight {}; in host time {}.",
        patches().sum::<f64>() / patches().count() as f64,
        frame?,
        sustained?,
        host?,
    ))
}

fn occlusion(results: &Results) -> Option<String> {
    let [triangles, frame] =
        [Figure::Triangles, Figure::FrameMs].map(|it| overall(results, "gpu-no-occlusion", it));
    Some(format!(
        "Occlusion culling, which only the GPU path has, is kept out of the verdict on selection. \
         Without it there are {} times the triangles, and in frame time {}.",
        rounded(triangles?.ratio.ratio),
        winner(frame?.ratio, ["culling", "not culling"]),
    ))
}

fn noise(results: &Results) -> Option<String> {
    let control = overall(results, "gpu-again", Figure::FrameMs)?.ratio;
    let all = [&results.comparisons, &results.sustained_comparisons].into_iter().flatten();
    let strays = all.filter(|it| it.b == "gpu-again" && !it.ratio.is_tie()).count();
    Some(match strays + usize::from(!control.is_tie()) {
        0 => format!("The control, gpu against itself, is a tie ({}).", control.interval()),
        _ => "The control, gpu against itself, is not a tie everywhere, so distrust small \
              differences. Close other programs, or raise --rounds."
            .into(),
    })
}

/// At what size the lead changes hands.
fn turning(points: &[Point], threads: &str) -> Option<String> {
    let [least, most] = [points.first()?, points.last()?].map(|it| it.patches);
    if least == most {
        return None;
    }
    let against = |ratio: fn(&Point) -> Ratio| {
        let lead = points.iter().rev().take_while(|it| ratio(it).low > 1.0).last();
        match lead.map(|it| it.patches) {
            Some(patches) if patches == least => "the GPU is the quicker at every size".into(),
            Some(patches) => format!("the GPU is the quicker from {patches} patches up"),
            None if points.iter().all(|it| ratio(it).high < 1.0) => {
                "the CPU is the quicker at every size".into()
            }
            None => "the GPU never takes a lasting lead".to_owned(),
        }
    };
    Some(format!(
        "In selection alone, from {least} to {most} patches: against one core {}, and against \
         {threads} {}.",
        against(|it| it.cpu_over_gpu),
        against(|it| it.cpu_threads_over_gpu),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn within_a_tenth(ratio: f64) -> Ratio {
        Ratio { ratio, low: ratio / 1.1, high: ratio * 1.1 }
    }

    #[test]
    fn the_winner_is_the_one_that_takes_less_time() {
        let said = |ratio| winner(within_a_tenth(ratio), ["A", "B"]);
        assert_eq!(said(2.0), "A wins by 2.00 times (1.82 to 2.20)");
        assert_eq!(said(0.25), "B wins by 4.00 times (3.64 to 4.40)");
        assert_eq!(said(1.05), "it is a tie (0.95 to 1.16)");
        let wide = Ratio { ratio: 3.0, low: 0.5, high: 18.0 };
        assert!(winner(wide, ["A", "B"]).contains("undecided"));
    }

    #[test]
    fn the_turn_is_where_the_gpu_starts_to_win_for_good() {
        let point = |(patches, ratio): (u32, f64)| Point {
            samples: 0,
            max_error_px: 1.0,
            patches,
            gpu_ms: 1.0,
            cpu_ms: ratio,
            cpu_threads_ms: ratio / 4.0,
            gpu_host_ms: 0.0,
            cpu_over_gpu: within_a_tenth(ratio),
            cpu_threads_over_gpu: within_a_tenth(ratio / 4.0),
        };
        let points = [(10, 0.5), (20, 1.3), (30, 1.05), (40, 1.5), (50, 3.0)].map(point);
        assert_eq!(
            turning(&points, "many").unwrap(),
            "In selection alone, from 10 to 50 patches: against one core the GPU is the quicker \
             from 40 patches up, and against many the CPU is the quicker at every size."
        );
    }
}
