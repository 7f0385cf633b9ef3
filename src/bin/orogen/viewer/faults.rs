//! What window systems do and a test display never does, on a schedule.

use std::path::PathBuf;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The window has no area for one attempt to draw.
    ZeroSize,
    StaleOnAcquire,
    StaleOnPresent,
    LostSurface,
    LostDevice,
    Drop(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Planned(u64, Fault);

impl FromStr for Planned {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (frame, name) = text.split_once(':').ok_or("give FRAME:WHAT")?;
        let fault = match name {
            "zero-size" => Fault::ZeroSize,
            "stale-on-acquire" => Fault::StaleOnAcquire,
            "stale-on-present" => Fault::StaleOnPresent,
            "lost-surface" => Fault::LostSurface,
            "lost-device" => Fault::LostDevice,
            _ => Fault::Drop(name.strip_prefix("drop=").ok_or("unknown fault")?.into()),
        };
        Ok(Self(frame.parse().map_err(|_| "the frame is not a number")?, fault))
    }
}

/// Takes out a fault that is due by `frame`.
pub fn due(planned: &mut Vec<Planned>, frame: u64) -> Option<Fault> {
    let index = planned.iter().position(|Planned(at, _)| *at <= frame)?;
    Some(planned.remove(index).1)
}
