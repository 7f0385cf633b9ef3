//! The fly, orbit and walk cameras.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3};

use crate::{Camera, Result, Terrain};

const EYE_HEIGHT_M: f64 = 1.7;
const WALKING_M_PER_S: f64 = 4.0;
/// Short of straight up and down, where the heading would be lost.
const MAX_PITCH: f64 = FRAC_PI_2 - 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Fly,
    Orbit,
    Walk,
}

/// What the user did since the last frame.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Steering {
    /// Right, up and forward: 1 is the ordinary speed.
    pub thrust: DVec3,
    /// How far the pointer was dragged, in heights of the window.
    pub drag: DVec2,
    /// Notches of the wheel, away from the user.
    pub wheel: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Pilot {
    pub mode: Mode,
    pub eye: DVec3,
    /// Radians clockwise from north.
    pub heading: f64,
    pitch: f64,
    fov_degrees: f64,
    pub speed_factor: f64,
    /// From the eye to the point that it orbits.
    radius_m: f64,
}

impl Pilot {
    pub fn new(camera: &Camera) -> Self {
        let [east, up, south] = camera.forward();
        Self {
            mode: Mode::Fly,
            eye: camera.eye().into(),
            heading: east.atan2(0.0 - south),
            pitch: up.clamp(-1.0, 1.0).asin(),
            fov_degrees: camera.fov_degrees(),
            speed_factor: 1.0,
            radius_m: 1.0,
        }
    }

    pub fn camera(&self) -> Result<Camera> {
        let target = self.eye + self.forward() * self.eye.length().max(1.0);
        Camera::look_at(self.eye.into(), target.into(), self.fov_degrees)
    }

    pub fn set_mode(&mut self, mode: Mode, terrain: &Terrain) {
        self.mode = mode;
        let seen = terrain.raycast(self.eye.into(), self.forward().into()).ok().flatten();
        let [min, max] = terrain.bounds_m().map(DVec3::from);
        self.radius_m = self.eye.distance(seen.map_or(min.midpoint(max), DVec3::from));
        if mode == Mode::Walk {
            self.pitch = 0.0;
            self.keep_above_ground(terrain);
        }
    }

    /// Moves to a point of the ground, or near enough to have a good look at it.
    pub fn go_to(&mut self, point: DVec3, terrain: &Terrain) {
        self.radius_m = (self.eye.distance(point) / 4.0).max(10.0 * EYE_HEIGHT_M);
        if self.mode != Mode::Walk {
            let towards = (point - self.eye).normalize_or(self.forward());
            self.heading = towards.x.atan2(-towards.z);
            self.pitch = towards.y.asin().clamp(-MAX_PITCH, -0.25);
        }
        self.eye =
            point - self.forward() * if self.mode == Mode::Walk { 0.0 } else { self.radius_m };
        self.keep_above_ground(terrain);
    }

    /// Moves to a point that may be far away, and looks at it from the present height over the ground,
    /// but from 1 to 4 km away.
    pub fn travel_to(&mut self, point: DVec3, terrain: &Terrain) {
        self.pitch = self.pitch.min(if self.mode == Mode::Walk { 0.0 } else { -0.4 });
        let least_m = (terrain.home_m()[0] / 4.0).min(1e3);
        self.radius_m = (self.clearance_m(terrain) / -self.pitch.sin()).clamp(least_m, 4e3);
        self.eye =
            point - self.forward() * if self.mode == Mode::Walk { 0.0 } else { self.radius_m };
        self.keep_above_ground(terrain);
    }

    /// A camera that nobody steers stays where it is, even under the ground.
    pub fn steer(&mut self, steering: Steering, seconds: f64, terrain: &Terrain) {
        if steering == Steering::default() {
            return;
        }
        let (Steering { thrust, drag, wheel }, pivot) =
            (steering, self.eye + self.forward() * self.radius_m);
        let turn =
            drag * if self.mode == Mode::Orbit { 3.0 } else { 1.5 * self.fov_degrees.to_radians() };
        self.heading += turn.x;
        self.pitch = (self.pitch - turn.y).clamp(-MAX_PITCH, MAX_PITCH);
        if self.mode == Mode::Orbit {
            self.radius_m = (self.radius_m * 0.85_f64.powf(wheel)).clamp(0.1, 1e9);
            self.eye = pivot - self.forward() * self.radius_m;
        } else {
            self.speed_factor = (self.speed_factor * 1.25_f64.powf(wheel)).clamp(0.01, 100.0);
        }
        let (sin, cos) = self.heading.sin_cos();
        let (right, level) = (DVec3::new(cos, 0.0, sin), DVec3::new(sin, 0.0, -cos));
        let (ahead, m_per_s) = match self.mode {
            Mode::Fly if thrust == DVec3::ZERO => (level, 0.0),
            Mode::Fly => (self.forward(), self.clearance_m(terrain).max(WALKING_M_PER_S)),
            Mode::Orbit => (level, self.radius_m / 2.0),
            Mode::Walk => (level, WALKING_M_PER_S),
        };
        let step = right * thrust.x + DVec3::Y * thrust.y + ahead * thrust.z;
        self.eye += step * (m_per_s * self.speed_factor * seconds);
        self.eye = self.eye.clamp(DVec3::splat(-1e12), DVec3::splat(1e12));
        if thrust != DVec3::ZERO || self.mode == Mode::Orbit {
            self.keep_above_ground(terrain);
        }
    }

    pub fn keep_above_ground(&mut self, terrain: &Terrain) {
        if self.mode == Mode::Walk {
            self.eye = self.eye.clamp(
                DVec3::from(terrain.bounds_m()[0]).with_y(f64::MIN),
                DVec3::from(terrain.bounds_m()[1]).with_y(f64::MAX),
            );
        }
        // Over a hole, off the terrain, or where a tile cannot be read, nothing is in the way.
        if let Ok(Some(ground_m)) = terrain.height_at(self.eye.x, self.eye.z) {
            let lowest_m = ground_m + EYE_HEIGHT_M.min(terrain.bounds_m()[1][0] / 100.0);
            self.eye.y = if self.mode == Mode::Walk { lowest_m } else { self.eye.y.max(lowest_m) };
        }
    }

    /// The distance to the ground under the eye, or to the terrain's nearest edge.
    fn clearance_m(&self, terrain: &Terrain) -> f64 {
        let [min, max] = terrain.bounds_m().map(DVec3::from);
        let ground_m = terrain.nearest_height_m(self.eye.x, self.eye.z).unwrap_or(min.y);
        self.eye.distance(self.eye.clamp(min, max).with_y(ground_m))
    }

    fn forward(&self) -> DVec3 {
        let ((east, north), (up, level)) = (self.heading.sin_cos(), self.pitch.sin_cos());
        DVec3::new(east * level, up, -north * level)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ground that rises by 1 in 2 to the east.
    fn ramp() -> Terrain {
        let heights_m = (0..33 * 33).map(|at| (at % 33 * 50) as f32).collect();
        Terrain::from_heights([33; 2], [100.0; 2], heights_m).unwrap()
    }

    fn pilot(eye: [f64; 3], target: [f64; 3]) -> Pilot {
        Pilot::new(&Camera::look_at(eye, target, 60.0).unwrap())
    }

    const AHEAD: Steering = Steering { thrust: DVec3::Z, drag: DVec2::ZERO, wheel: 0.0 };

    #[test]
    fn flying_slows_near_the_ground_and_never_enters_it() {
        let (terrain, mut pilot) = (ramp(), pilot([100.0, 400.0, 900.0], [200.0, 400.0, 900.0]));
        let mut steps_m = Vec::new();
        for _ in 0..400 {
            let before = pilot.eye;
            pilot.steer(AHEAD, 0.05, &terrain);
            steps_m.push(pilot.eye.distance(before));
            assert!(pilot.eye.y > pilot.eye.x / 2.0 + 1.6);
        }
        assert!(steps_m[0] > 20.0 * steps_m[399]);
    }

    #[test]
    fn a_walker_keeps_eye_height_and_an_idle_camera_is_left_underground() {
        let (terrain, mut pilot) = (ramp(), pilot([500.0, -9.0, 900.0], [0.0, -9.0, 900.0]));
        pilot.steer(Steering::default(), 1.0, &terrain);
        assert_eq!(pilot.eye.y, -9.0);
        pilot.set_mode(Mode::Walk, &terrain);
        pilot.steer(AHEAD, 5.0, &terrain);
        assert!(pilot.eye.abs_diff_eq(DVec3::new(480.0, 241.7, 900.0), 1e-6), "{}", pilot.eye);
    }

    #[test]
    fn an_orbit_keeps_its_point_in_the_middle_and_a_jump_brings_a_new_one() {
        let (terrain, point) = (ramp(), DVec3::new(1600.0, 800.0, 1600.0));
        let mut pilot = pilot([0.0, 3000.0, 0.0], point.into());
        let aim = |pilot: &Pilot, point: DVec3| pilot.forward().angle_between(point - pilot.eye);
        pilot.set_mode(Mode::Orbit, &terrain);
        let turn = Steering { drag: DVec2::new(0.4, 0.05), wheel: 2.0, ..Steering::default() };
        pilot.steer(turn, 0.1, &terrain);
        assert!(aim(&pilot, point) < 1e-6 && pilot.eye.x > 1000.0);
        let (before, there) = (pilot.eye, DVec3::new(200.0, 100.0, 3000.0));
        pilot.go_to(there, &terrain);
        assert!(
            aim(&pilot, there) < 1e-6 && pilot.eye.distance(there) < before.distance(there) / 3.0
        );
    }
}
