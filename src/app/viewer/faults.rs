//! What window systems do and a test display never does, on a schedule.

use std::path::PathBuf;
use std::str::FromStr;

use ash::vk;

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

impl Fault {
    /// What stands in for the driver's answer to acquiring an image.
    pub fn on_acquire(&self) -> Option<vk::Result> {
        match self {
            Self::StaleOnAcquire => Some(vk::Result::ERROR_OUT_OF_DATE_KHR),
            Self::LostSurface => Some(vk::Result::ERROR_SURFACE_LOST_KHR),
            _ => None,
        }
    }

    /// What stands in for the driver's answer to presenting an image.
    pub fn on_present(&self) -> Option<vk::Result> {
        match self {
            Self::StaleOnPresent => Some(vk::Result::ERROR_OUT_OF_DATE_KHR),
            Self::LostDevice => Some(vk::Result::ERROR_DEVICE_LOST),
            _ => None,
        }
    }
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
