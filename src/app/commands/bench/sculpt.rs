//! The `sculpt` path: a still camera over a brush that goes round in a circle.

use std::f64::consts::TAU;
use std::time::Instant;

use glam::{DVec2, DVec3};

use crate::headless::elapsed_ms;
use crate::{Brush, Camera, Result, Stroke, Terrain};

pub const SCULPT: &str = "sculpt";
/// In samples, like the two below.
const BRUSH_RADIUS: f64 = 32.0;
const CIRCLE_RADIUS: f64 = 96.0;
const RISE: f64 = 0.25;
const DABS_A_TURN: f64 = 64.0;

pub struct Sculptor {
    terrain: Terrain,
    stroke: Stroke,
    dabs: u32,
}

/// A little off the middle, where the tiles of all levels would meet.
fn centre_m(terrain: &Terrain) -> DVec2 {
    0.45 * DVec2::from(terrain.home_m())
}

pub fn camera(terrain: &Terrain, fov_degrees: f64) -> Result<Camera> {
    let (plan_m, cell_m) = (centre_m(terrain), terrain.spacing_m()[0]);
    let target = DVec3::new(plan_m.x, terrain.nearest_height_m(plan_m.x, plan_m.y)?, plan_m.y);
    let eye = target + DVec3::new(0.0, 2.0, 3.0) * CIRCLE_RADIUS * cell_m;
    Camera::look_at(eye.into(), target.into(), fov_degrees)
}

impl Sculptor {
    pub fn new(terrain: &Terrain) -> Self {
        Self { terrain: terrain.clone(), stroke: terrain.stroke(), dabs: 0 }
    }

    /// Returns how long the call took. Every other turn lowers what the one before has raised.
    pub fn dab(&mut self) -> Result<f64> {
        let (turns, cell_m) = (f64::from(self.dabs) / DABS_A_TURN, self.terrain.spacing_m()[0]);
        self.dabs += 1;
        let place_m =
            centre_m(&self.terrain) + DVec2::from_angle(TAU * turns) * CIRCLE_RADIUS * cell_m;
        let brush = Brush::Raise(if turns % 2.0 < 1.0 { RISE } else { -RISE } * cell_m);
        let start = Instant::now();
        self.stroke.paint(brush, place_m.into(), BRUSH_RADIUS * cell_m)?;
        Ok(elapsed_ms(start))
    }

    /// Leaves the terrain as it was.
    pub fn finish(self) -> Result<()> {
        self.terrain.undo().map(drop)
    }
}
