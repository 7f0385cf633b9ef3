//! The sculpt mode's brush, and what it does while the button is down.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::app::view_args::Names;
use crate::edit::MAX_RADIUS;
use crate::{Brush, Result, Stroke, Terrain};

/// At full strength, a brush raises its centre by this many radii in a second.
const RADII_A_SECOND: f64 = 1.0;
/// At full strength, smoothing and flattening get most of the way this many times in a second.
const SETTLINGS_A_SECOND: f64 = 12.0;
/// A fast pointer leaves a dab each third of a radius, but no more than this many in a frame.
const MAX_DABS: f64 = 12.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Hole,
    Mend,
}

pub const TOOLS: Names<Tool> = &[
    ("raise", Tool::Raise),
    ("lower", Tool::Lower),
    ("smooth", Tool::Smooth),
    ("flatten", Tool::Flatten),
    ("hole", Tool::Hole),
    ("mend", Tool::Mend),
];

#[derive(Clone)]
pub struct Sculpt {
    pub is_on: bool,
    pub tool: Tool,
    pub radius_m: f64,
    /// From 0 to 1.
    pub strength: f64,
    /// The ground under the pointer.
    pub aim: Option<DVec3>,
    drawing: Option<Drawing>,
}

#[derive(Clone)]
struct Drawing {
    stroke: Stroke,
    /// Where it began, which flattening keeps to.
    height_m: f64,
    last_m: DVec2,
}

/// The least and the most.
pub fn radii_m(terrain: &Terrain) -> [f64; 2] {
    let cell_m = DVec2::from(terrain.spacing_m());
    let most_m = f64::from(MAX_RADIUS / 2) * cell_m.min_element();
    [cell_m.max_element().min(most_m), most_m]
}

impl Sculpt {
    pub fn new(terrain: &Terrain) -> Self {
        let [least_m, most_m] = radii_m(terrain);
        let radius_m = (16.0 * least_m).min(terrain.home_m()[0] / 10.0).clamp(least_m, most_m);
        Self { is_on: false, tool: Tool::Raise, radius_m, strength: 0.3, aim: None, drawing: None }
    }

    pub fn scale_radius(&mut self, factor: f64, terrain: &Terrain) {
        let [least_m, most_m] = radii_m(terrain);
        self.radius_m = (self.radius_m * factor).clamp(least_m, most_m);
    }

    /// One frame's work, at [`Self::aim`].
    pub fn work(&mut self, terrain: &Terrain, is_pressed: bool, seconds: f64) -> Result<()> {
        self.drawing.take_if(|_| !is_pressed);
        let Some(aim) = self.aim.filter(|_| is_pressed) else { return Ok(()) };
        let begin = || Drawing { stroke: terrain.stroke(), height_m: aim.y, last_m: aim.xz() };
        let Drawing { stroke, height_m, last_m } = self.drawing.get_or_insert_with(begin);
        let from_m = std::mem::replace(last_m, aim.xz());
        let dabs = (3.0 * from_m.distance(aim.xz()) / self.radius_m).ceil().max(1.0);
        // The pointer has crossed a ridge, and the ground between is not in sight.
        let (from_m, dabs) = if dabs > MAX_DABS { (aim.xz(), 1.0) } else { (from_m, dabs) };
        let effort = self.strength * seconds / dabs;
        let (rise_m, share) =
            (RADII_A_SECOND * effort * self.radius_m, 1.0 - (-SETTLINGS_A_SECOND * effort).exp());
        let brush = match self.tool {
            Tool::Raise => Brush::Raise(rise_m),
            Tool::Lower => Brush::Lower(rise_m),
            Tool::Smooth => Brush::Smooth(share),
            Tool::Flatten => Brush::Flatten { height_m: *height_m, share },
            Tool::Hole => Brush::Hole,
            Tool::Mend => Brush::Mend,
        };
        (1..=dabs as u32).try_for_each(|dab| {
            stroke.paint(brush, from_m.lerp(aim.xz(), f64::from(dab) / dabs).into(), self.radius_m)
        })
    }
}
