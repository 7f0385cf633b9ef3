//! Samples the camera at a fixed rate, however fast frames come.

use glam::DVec3;

use crate::Camera;
use crate::app::camera_path;

pub use crate::app::camera_path::FRAMES_PER_SECOND;

pub struct Recorder {
    pub cameras: Vec<Camera>,
    last: Camera,
    clock_frames: f64,
}

impl Recorder {
    pub fn new(camera: Camera) -> Self {
        Self { cameras: vec![camera], last: camera, clock_frames: 0.0 }
    }

    /// The camera got here in `seconds`.
    pub fn follow(&mut self, camera: Camera, seconds: f64) {
        let (from, before) = (std::mem::replace(&mut self.last, camera), self.clock_frames);
        self.clock_frames += seconds * FRAMES_PER_SECOND;
        for frame in self.cameras.len()..=self.clock_frames as usize {
            let share = (frame as f64 - before) / (self.clock_frames - before);
            let between = |of: fn(&Camera) -> [f64; 3]| {
                DVec3::from(of(&from)).lerp(of(&camera).into(), share).into()
            };
            let sample = Camera::look_at(
                between(Camera::eye),
                between(camera_path::look_at),
                camera.fov_degrees(),
            );
            self.cameras.push(sample.unwrap_or(camera));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uneven_frames_give_an_even_path() {
        let at = |x: f64| Camera::look_at([x, 5.0, 0.0], [x, 5.0, 9.0], 60.0).unwrap();
        let (mut recorder, mut clock) = (Recorder::new(at(0.0)), 0.0);
        for seconds in [0.004, 0.5, 0.01, 0.0, 0.496] {
            clock += seconds;
            recorder.follow(at(30.0 * clock), seconds);
        }
        assert_eq!(recorder.cameras.len(), 31);
        for (frame, camera) in (0..).zip(&recorder.cameras) {
            assert!((camera.eye()[0] - f64::from(frame)).abs() < 1e-9);
        }
    }
}
