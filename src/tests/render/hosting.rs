//! What an engine does with views: depth that follows, a G-buffer, pipelines made ahead, and mistakes.

use std::sync::Arc;

use ash::vk::{self, Format, Handle, ImageLayout};
use glam::DVec3;

use crate::gpu::{Image, Usage};
use crate::headless::{FrameLoop, HeadlessDevice, read_attachment};
use crate::tests::render::support::*;
use crate::{
    Camera, Environment, Frame, Renderer, Result, Selection, Shading, Target, View, ViewSettings,
};

const DEPTH: i32 = Format::D32_SFLOAT.as_raw();
const G_BUFFER: [i32; 3] = [
    Format::R8G8B8A8_UNORM.as_raw(),
    Format::R8G8B8A8_UNORM.as_raw(),
    Format::R16G16_SFLOAT.as_raw(),
];

fn camera(east_m: f64) -> Camera {
    Camera::look_at([500.0 + east_m, 1300.0, 500.0], [2e3 + east_m, 500.0, 2e3], 50.0).unwrap()
}

fn renderer(context: &HeadlessDevice) -> Renderer {
    Renderer::new(&context.device, &bake(&mut mountains([257, 257]), 8), &Default::default())
        .unwrap()
}

/// One frame of the last view, and its colour attachments followed by its depth.
fn frame(
    context: &Arc<HeadlessDevice>,
    frames: &mut FrameLoop,
    renderer: &mut Renderer,
    views: &mut [&mut View],
) -> Vec<Vec<[u8; 4]>> {
    let formats = views[views.len() - 1].pass.target.colors().chain([Format::D32_SFLOAT]);
    let images: Vec<_> = formats
        .map(|it| Image::attachment(context.gpu(), "test", SIZE_PX, it, 1).unwrap())
        .collect();
    let frame = frames.begin(1.0).unwrap();
    let (commands, raw) = (frames.commands(), frames.commands().buffer.as_raw());
    let attachment = |image: &Image| {
        let general = Usage::ATTACHMENT.in_layout(ImageLayout::GENERAL);
        commands.transition(
            image.raw(),
            Usage::ATTACHMENT.in_layout(ImageLayout::UNDEFINED),
            general,
        );
        vk::RenderingAttachmentInfo::default()
            .image_view(image.view())
            .image_layout(ImageLayout::GENERAL)
            .load_op(vk::AttachmentLoadOp::CLEAR)
    };
    let attachments: Vec<_> = images.iter().map(attachment).collect();
    let (depth, colors) = attachments.split_last().unwrap();
    let info = vk::RenderingInfo::default()
        .render_area(vk::Extent2D { width: SIZE_PX[0], height: SIZE_PX[1] }.into());
    // SAFETY: the buffer is recording, the scope matches the view's target, and the frame is waited for.
    unsafe {
        renderer.update(raw, frame, &Vec::from_iter(views.iter().map(|it| &**it))).unwrap();
        views.iter_mut().for_each(|it| renderer.select(raw, it).unwrap());
        commands.begin_rendering(
            &info.layer_count(1).color_attachments(colors).depth_attachment(depth),
        );
        commands.viewport(SIZE_PX);
        renderer.try_draw(raw, views[views.len() - 1]).unwrap();
        renderer.draw_sky(raw, views[views.len() - 1]);
        commands.end_rendering();
    }
    frames.submit(None).unwrap();
    images
        .iter()
        .map(|it| read_attachment(context, frames, it, ImageLayout::GENERAL).unwrap())
        .collect()
}

#[test]
fn a_g_buffer_holds_the_normals_and_the_motion_of_its_points() {
    on_gpu(|context| {
        let mut renderer = renderer(context);
        let mut view = renderer.create_view(Target::g_buffer(G_BUFFER, DEPTH), None).unwrap();
        let frames = &mut FrameLoop::with_in_flight(context, 1).unwrap();
        view.set_camera(camera(0.0), SIZE_PX);
        while !renderer.stats().idle {
            frame(context, frames, &mut renderer, &mut [&mut view]);
        }
        view.set_camera(camera(40.0), SIZE_PX);
        let planes = frame(context, frames, &mut renderer, &mut [&mut view]);
        let depths_m = camera(40.0)
            .view_distances_m(SIZE_PX, planes[3].iter().map(|&it| f32::from_ne_bytes(it)));
        let mut agreements = Vec::new();
        for (index, depth_m) in depths_m.into_iter().enumerate().filter(|it| it.1.is_finite()) {
            let point_px = [index % 240, index / 240].map(|it| it as f64 + 0.5);
            let point = camera(40.0).eye
                + DVec3::from(camera(40.0).ray(SIZE_PX, point_px)) * f64::from(depth_m);
            let before = camera(0.0).clip_from(point, SIZE_PX).project_point3(DVec3::ZERO);
            let motion = planes[2][index]
                .as_chunks()
                .0
                .iter()
                .map(|&it| half::f16::from_ne_bytes(it).to_f64());
            for (axis, motion) in motion.enumerate() {
                let expected =
                    point_px[axis] / f64::from(SIZE_PX[axis]) - (before[axis] + 1.0) / 2.0;
                assert!((motion - expected).abs() < 3e-4, "{motion} {expected}");
            }
            let ([x, y, z, roughness], albedo) = (planes[1][index], planes[0][index]);
            let truth =
                renderer.terrain().normal_at(point.x, point.z).unwrap().unwrap_or([0.0, 1.0, 0.0]);
            agreements
                .push((DVec3::from([x, y, z].map(f64::from)) / 127.5 - 1.0).dot(truth.into()));
            assert!(roughness > 90 && albedo[1] > 0 && albedo[3] > 30);
        }
        assert!(
            agreements.len() > 9000
                && agreements.iter().sum::<f64>() > 0.95 * agreements.len() as f64
        );
        assert!(
            frame(context, frames, &mut renderer, &mut [&mut view])[2]
                .iter()
                .flat_map(|it| it.as_chunks().0)
                .all(|&it| half::f16::from_ne_bytes(it).to_f32().abs() < 1e-5)
        );
    });
}

#[test]
fn a_follower_draws_its_leaders_very_surface_within_its_own_frustum() {
    on_gpu(|context| {
        let mut renderer = renderer(context);
        let [mut main, mut cascade] =
            [(); 2].map(|()| renderer.create_view(Target::new(0, DEPTH), None).unwrap());
        let frames = &mut FrameLoop::with_in_flight(context, 1).unwrap();
        let on_cpu = ViewSettings { selection: Selection::Cpu, ..Default::default() };
        main.set_settings(ViewSettings {
            culling: false,
            rule: crate::LodRule::Error(0.5),
            ..on_cpu
        })
        .unwrap();
        cascade.set_settings(on_cpu).unwrap();
        main.set_camera(camera(0.0), SIZE_PX);
        let light = Camera::look_at([1500.0, 500.0, 1500.0], [0.0, -900.0, 900.0], 60.0).unwrap();
        cascade
            .follow(
                &main,
                light.with_orthographic([-400.0, 400.0, -400.0, 400.0], -3e3, 2e3).unwrap(),
                SIZE_PX,
            )
            .unwrap();
        while !renderer.stats().idle {
            frame(context, frames, &mut renderer, &mut [&mut cascade, &mut main]);
        }
        let [all, lit] = [&main, &cascade].map(|view| {
            let mesh =
                crate::Mesh::of_adaptive(view.selection.adaptive_mesher.mesh(), renderer.terrain());
            rustc_hash::FxHashSet::from_iter(
                mesh.corners().map(|it| it.map(|corner| corner.map(f64::to_bits))),
            )
        });
        assert!(
            lit.is_subset(&all) && (500..all.len() / 2).contains(&lit.len()),
            "{} of {}",
            lit.len(),
            all.len()
        );
    });
}

#[test]
fn after_prepare_no_frame_makes_a_pipeline() {
    on_gpu(|context| {
        let mut headless = stage(context, &bake(&mut mountains([129, 129]), 8), Shading::Lit);
        let day = Environment {
            nature: true,
            clouds: 0.3,
            block_base: true,
            quality: Some(crate::Quality::Low),
            ..Default::default()
        };
        for mesher in [crate::Mesher::Adaptive, crate::Mesher::Grid] {
            set(&mut headless, |it| (it.mesher, it.deferred_shading) = (Some(mesher), true));
            headless.set_environment(day).unwrap();
            headless.renderer.prepare(&mut headless.view).unwrap();
            let count = headless.view.pass.pipelines.count();
            for (eye, sun_elevation_degrees) in [
                ([900.0, 700.0, 900.0], 30.0),
                ([-300.0, 500.0, 0.0], 30.0),
                ([0.0, 5e3, 0.0], -20.0),
            ] {
                headless.set_environment(Environment { sun_elevation_degrees, ..day }).unwrap();
                headless.set_camera(Camera::look_at(eye, [2e3, 500.0, 2e3], 30.0).unwrap());
                headless.select().unwrap();
            }
            assert_eq!(headless.view.pass.pipelines.count(), count);
        }
    });
}

#[track_caller]
fn refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect(words).to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn each_misuse_is_an_error_that_says_what_to_do() {
    on_gpu(|context| {
        let (mut renderer, other) = (renderer(context), renderer(context));
        let (color, compressed) = (G_BUFFER[0], Format::BC1_RGB_UNORM_BLOCK.as_raw());
        for (target, words) in [
            (Target::new(compressed, DEPTH), "for colour; try"),
            (Target::new(-7, DEPTH), "for colour"),
            (Target::new(color, color), "for depth; try D32_SFLOAT"),
            (Target { stencil_format: DEPTH, ..Target::new(color, DEPTH) }, "stencil"),
            (Target::g_buffer([color, 0, color], DEPTH), "no 0 before"),
        ] {
            refused(renderer.create_view(target, None), words);
        }
        let mut integers =
            renderer.create_view(Target::new(Format::R32_UINT.as_raw(), DEPTH), None).unwrap();
        refused(renderer.prepare(&mut integers), "no integers");
        let [mut own, mut foreign] =
            [&renderer, &other].map(|it| it.create_view(Target::new(color, DEPTH), None).unwrap());
        refused(own.follow(&foreign, camera(0.0), SIZE_PX), "its own renderer");
        let mut frames = FrameLoop::with_in_flight(context, 1).unwrap();
        frames.begin(0.0).unwrap();
        let (raw, at) = (frames.commands().buffer.as_raw(), |number| Frame::new(number, 0, 0.0));
        // SAFETY: the buffer is recording, and no draw is recorded.
        unsafe {
            let stale = ash::util::read_spv(&mut std::io::Cursor::new(
                crate::render::shaders::SKY_FRAG.code,
            ))
            .unwrap();
            refused(own.set_fragment_shader(&stale, &[]), "this release's orogen.glsl");
            let material = include_bytes!("../../../shaders/spirv/example_material.frag.spv");
            let material = ash::util::read_spv(&mut std::io::Cursor::new(material)).unwrap();
            refused(own.set_fragment_shader(&material, &[]), "than there are layouts");
            refused(renderer.select(raw, &mut own), "an update first");
            refused(renderer.update(raw, at(5), &[&foreign]), "another renderer");
            renderer.update(raw, at(5), &[&own]).unwrap();
            refused(renderer.update(raw, at(4), &[&own]), "frame 4 comes after frame 5");
            refused(renderer.select(raw, &mut foreign), "another renderer");
            refused(renderer.try_draw(raw, &foreign), "another renderer");
            renderer.draw(raw, &own);
            refused(renderer.update(raw, at(6), &[&own]), "select first");
            renderer.update(raw, at(6), &[&own]).unwrap();
        }
        frames.submit(None).unwrap();
    });
}

#[test]
fn a_frozen_selection_stays_when_the_view_changes_its_size() {
    on_gpu(|context| {
        let mut headless = stage(context, &bake(&mut mountains([257, 257]), 8), Shading::Plain);
        headless.set_camera(camera(0.0));
        set(&mut headless, |it| it.frozen_camera = Some(camera(0.0)));
        let mut triangles = |frozen_camera, size_px| {
            headless.view.set_camera(camera(0.0), size_px);
            set(&mut headless, |it| it.frozen_camera = frozen_camera);
            headless.draw_settled().unwrap().stats.triangles
        };
        let frozen = triangles(Some(camera(0.0)), SIZE_PX);
        assert_eq!(triangles(Some(camera(0.0)), [40, 60]), frozen);
        assert!(2 * triangles(None, [40, 60]) < frozen);
    });
}
