//! The benchmark's flags.

use std::path::PathBuf;

use clap::value_parser;

use super::variant::{VARIANTS, Variant};
use crate::app::input::InputArgs;
use crate::app::input::value::one_of;
use crate::app::view_args::ViewArgs;

/// The most frames of one path over all rounds.
pub const MAX_FRAMES: u32 = 1_000_000;

#[derive(clap::Parser, Clone)]
pub struct Args {
    /// The folder for bench.json, frames.csv and report.html
    #[arg(long, short, value_name = "DIR", default_value = "orogen-out")]
    pub out: PathBuf,
    /// Run all that docs/performance.md shows, on generated terrain, and write performance.md
    #[arg(long)]
    pub suite: bool,
    /// What to compare [default: all]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = one_of(VARIANTS), ignore_case = true)]
    pub variants: Vec<Variant>,
    /// Any of ground, flight, overview, streaming, sculpt and recorded paths' files; or none. --eye adds a still one
    #[arg(
        long,
        value_name = "A,B,...",
        value_delimiter = ',',
        default_value = "ground,flight,overview,streaming"
    )]
    pub paths: Vec<String>,
    /// Timed frames on each path, in each round [default: 240, in software 8; all of a recorded path]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_FRAMES.into()))]
    pub frames: Option<u32>,
    /// How often each path is flown [default: 3]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    pub rounds: Option<u32>,
    /// Frames in flight for the sustained figure
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(1..=8))]
    pub in_flight: u32,
    /// Untimed frames before each path [default: 30, in software 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_FRAMES)))]
    pub warmup: Option<u32>,
    /// Also time selection against the patch count and the terrain's size, on generated terrain
    #[arg(long)]
    pub sweep: bool,
    /// The sweep's terrain sizes; the patch count is swept on the largest
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "513,1025,2049,4097,8193", value_parser = value_parser!(u32).range(33..=32_769))]
    pub sweep_sizes: Vec<u32>,
    /// Show the ratios to an earlier run
    #[arg(long, value_name = "OLD.json", value_hint = clap::ValueHint::FilePath)]
    pub compare: Option<PathBuf>,
    /// A name for this run
    #[arg(long, value_name = "TEXT")]
    pub label: Option<String>,
    /// Also write the host's and the device's work as a Chrome trace
    #[arg(long, value_name = "F.json")]
    pub trace: Option<PathBuf>,
    /// Print bench.json, not a table
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub view: ViewArgs,
}

impl Args {
    /// With no path named, a camera in the flags is a path of its own, unless it is for objects.
    pub fn has_flights(&self) -> bool {
        let has_camera = self.view.pose.is_given();
        self.paths.iter().any(|name| name != "none")
            || has_camera && !self.view.objects.asks_for_objects()
    }
}
