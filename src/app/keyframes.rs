//! Smooth motion through a few cameras.

use glam::{DVec2, DVec3, DVec4};

use crate::{Camera, Result};

/// The camera at `seconds`. It passes through each key at its time, with no jump in speed, and is at
/// rest at the first and the last. Times must rise.
pub fn camera_at(keys: &[(f64, Camera)], seconds: f64) -> Result<Camera> {
    let last = keys.len() - 1;
    let from = keys.partition_point(|key| key.0 <= seconds).clamp(1, last.max(1)) - 1;
    let to = (from + 1).min(last);
    let span = keys[to].0 - keys[from].0;
    let share = if span > 0.0 { ((seconds - keys[from].0) / span).clamp(0.0, 1.0) } else { 0.0 };
    let spline = |of: &dyn Fn(usize) -> DVec4| {
        let pace = |index: usize| (of(index + 1) - of(index)) / (keys[index + 1].0 - keys[index].0);
        // A key is passed no faster than its slower leg allows, so a hold stays still.
        let speed = |index: usize| match index {
            _ if index == 0 || index == last => DVec4::ZERO,
            _ => {
                let (before, after) = (pace(index - 1), pace(index));
                before.midpoint(after).clamp_length_max(2.0 * before.length().min(after.length()))
            }
        };
        let (step, rest) = (of(to) - of(from), 1.0 - share);
        let bend = (speed(from) * rest - speed(to) * share) * span * share * rest;
        of(from) + step * share * share * (3.0 - 2.0 * share) + bend
    };
    let eye = spline(&|index| DVec3::from(keys[index].1.eye()).extend(0.0)).truncate();
    let fov_degrees = spline(&|index| DVec4::X * keys[index].1.fov_degrees()).x;
    let angles = spline(&|index| angles(keys, from, index));
    let ((east, north), (up, level)) =
        (angles.x.sin_cos(), angles.y.clamp(-STEEPEST, STEEPEST).sin_cos());
    let ahead = DVec3::new(east * level, up, -north * level) * eye.length().max(1e3);
    Camera::look_at(eye.into(), (eye + ahead).into(), fov_degrees.clamp(1e-3, 179.0))
}

/// Short of straight up and down, where the heading would be lost.
const STEEPEST: f64 = std::f64::consts::FRAC_PI_2 - 1e-4;

/// The heading and the pitch of a key. The heading is reached from that of `start` by the shorter turns.
fn angles(keys: &[(f64, Camera)], start: usize, index: usize) -> DVec4 {
    let plan = |index: usize| {
        let [east, _, south] = keys[index].1.forward();
        // A camera that looks straight down has north at its top.
        DVec2::new(-south, east).try_normalize().unwrap_or(DVec2::X)
    };
    let turn = |index: usize| {
        let (from, to) = (plan(index), plan(index + 1));
        from.perp_dot(to).atan2(from.dot(to))
    };
    let turned = (start..index).map(turn).sum::<f64>() - (index..start).map(turn).sum::<f64>();
    let pitch = keys[index].1.forward()[1].clamp(-1.0, 1.0).asin();
    DVec4::new(plan(start).to_angle() + turned, pitch, 0.0, 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_looks_straight_down_leaves_the_next_its_heading() {
        let towards = |target| Camera::look_at([0.0, 9.0, 0.0], target, 60.0).unwrap();
        let keys = [(0.0, towards([0.0; 3])), (1.0, towards([9.0, 9.0, 0.0]))];
        assert!(camera_at(&keys, 1.0).unwrap().forward.abs_diff_eq(DVec3::X, 1e-6));
    }

    #[test]
    fn the_camera_meets_each_key_never_jerks_and_holds_still_between_equal_keys() {
        let key = |seconds: f64, x: f64, [east, south]: [f64; 2]| {
            (
                seconds,
                Camera::look_at(
                    [x, 90.0, x * x / 900.0],
                    [x + east, 89.8, x * x / 900.0 + south],
                    40.0 + x / 90.0,
                )
                .unwrap(),
            )
        };
        let keys = [
            key(0.0, 0.0, [0.1, 1.0]),
            key(2.0, 300.0, [-0.1, 1.0]),
            key(7.0, 400.0, [0.1, -1.0]),
            key(8.0, 900.0, [1.0, 0.0]),
            key(10.0, 900.0, [1.0, 0.0]),
        ];
        let at = |seconds| camera_at(&keys, seconds).unwrap();
        let is_same = |a: Camera, b: Camera| {
            a.eye.abs_diff_eq(b.eye, 1e-6) && a.forward.abs_diff_eq(b.forward, 1e-6)
        };
        for (seconds, camera) in keys {
            let [before, now, after] = [-1e-4, 0.0, 1e-4].map(|step| at(seconds + step));
            assert!(is_same(now, camera), "{seconds}");
            assert!((before.eye + after.eye - 2.0 * now.eye).length() < 1e-4);
            assert!((before.forward + after.forward - 2.0 * now.forward).length() < 1e-6);
        }
        assert!(at(1.0).forward.z > 0.9, "the shorter turn is through south");
        assert!(
            is_same(at(9.0), keys[4].1) && is_same(camera_at(&keys[..1], 0.0).unwrap(), keys[0].1)
        );
    }
}
