//! frames.csv: a row for each frame that was waited for.

use super::results::Run;
use crate::headless::{FrameReport, PASSES};
use crate::{Error, Result};

const COLUMNS: &str = "variant,path,frame,patches,triangles,draw_calls,cpu_ms,gpu_select_ms,\
                       gpu_draw_ms,frame_ms,round,submit_ms";

pub fn bytes(runs: &[Run]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let passes = PASSES.map(|pass| format!("{pass}_pass_ms"));
    writer.write_record(COLUMNS.split(',').map(Into::into).chain(passes)).map_err(Error::data)?;
    for run in runs {
        // A spreadsheet would take such a name for a formula.
        let guard = if run.path.starts_with(['=', '+', '-', '@', '\t', '\r']) { "./" } else { "" };
        for sample in &run.flown.waited {
            let FrameReport { stats, times, .. } = sample.report;
            let ms = |ms: f64| format!("{ms:.4}");
            let row = (
                [run.variant, &format!("{guard}{}", run.path)],
                (sample.frame, stats.patches, stats.triangles, stats.draw_calls),
                [times.cpu_ms, times.gpu.select_ms, times.gpu.draw_ms, times.frame_ms].map(ms),
                (sample.round, ms(times.submit_ms), times.gpu.passes_ms.map(ms)),
            );
            writer.serialize(row).map_err(Error::data)?;
        }
    }
    writer.into_inner().map_err(Error::data)
}
