//! One selection feeds several passes.

use crate::render::DrawPass;
use crate::tests::render::support::*;
use crate::{Camera, Shading, Stage};

#[test]
fn a_second_pass_draws_the_same_selection_from_elsewhere_without_selecting_again() {
    on_gpu(|context| {
        let terrain = bake(&mut mountains([257, 257]), 8);
        let near = Camera::look_at([500.0, 2500.0, 500.0], [2e3, 500.0, 2e3], 40.0).unwrap();
        let above = Camera::look_at([2e3, 9e3, 2.1e3], [2e3, 0.0, 2e3], 40.0).unwrap();
        let mut headless = stage(context, &terrain, Shading::Plain);
        headless.set_camera(near);
        let first = depth_m(&mut headless);

        let mut other = DrawPass::new(&context.device, headless.view.pass.target).unwrap();
        other.set_camera(above, SIZE_PX);
        other.asked_shading = Shading::Plain;
        std::mem::swap(&mut headless.view.pass, &mut other);
        let report = headless.draw(0.0).unwrap();
        assert_eq!(report.times.gpu.passes_ms[Stage::Refine as usize], 0.0);
        let second = headless.read_depth_m().unwrap();
        std::mem::swap(&mut headless.view.pass, &mut other);
        assert!(depth_m(&mut headless) == first && second != first);

        set(&mut headless, |it| it.frozen_camera = Some(near));
        headless.set_camera(above);
        assert!(depth_m(&mut headless) == second);
    });
}

#[test]
fn what_is_read_back_is_of_the_last_frame_wherever_the_camera_has_gone() {
    on_gpu(|context| {
        let terrain = bake(&mut mountains([257, 257]), 8);
        let mut headless = stage(context, &terrain, Shading::Plain);
        set(&mut headless, |it| it.mesher = Some(crate::Mesher::Grid));
        headless
            .set_camera(Camera::look_at([500.0, 2500.0, 500.0], [2e3, 500.0, 2e3], 40.0).unwrap());
        let depths_m = depth_m(&mut headless);
        let mesh = headless.read_mesh().unwrap();
        let elsewhere = Camera::look_at([3e3; 3], [0.0; 3], 40.0).unwrap();
        headless.set_camera(elsewhere.with_ordinary_depth(5.0, 1e4).unwrap());
        assert!(headless.read_depth_m().unwrap() == depths_m);
        assert!(headless.read_mesh().unwrap().vertices == mesh.vertices);
    });
}
