//! The order of the terrain's frame, and the barriers between its passes. A pass of several
//! dispatches has its own between those, and [`Recorder`] has those around uploads.

use bytemuck::Zeroable;

use super::draw_pass::DrawPass;
use super::passes::adaptive::Dispatches;
use super::passes::occlusion::{self, Occlusion};
use super::passes::refine;
use super::selection::{MeshSelection, Selected};
use super::shaders::constant;
use super::uniforms::{Projection, SelectionBlock};
use super::work::Counters;
use super::world::World;
use super::{Mesher, Selection, Stage, View};
use crate::Result;
use crate::gpu::{Frame, Recorder, Usage};
use crate::lod::Selector;

/// Hears that a stage has been recorded.
pub type After<'a> = dyn FnMut(Stage) + 'a;

/// Once a frame: tiles, and their light.
pub fn update(
    recorder: &mut Recorder<'_>,
    world: &mut World,
    views: &[&View],
    seconds: f32,
    is_first: bool,
    after: &mut After<'_>,
) -> Result<()> {
    if is_first {
        world.aim_light();
        world.initialise(recorder)?;
        recorder.finish_uploads();
    }
    let demand_changed = world.refresh_demands(views) || is_first;
    world.stream(recorder, demand_changed, seconds)?;
    world.lines.upload(&world.gpu, recorder)?;
    recorder.finish_uploads();
    after(Stage::Upload);

    if world.light.has_chosen() {
        recorder.commands.barrier(Usage::COMPUTE | Usage::DRAW, Usage::COMPUTE);
        let side = world.terrain.layout().tile_cells() + 1;
        world.light.record(recorder, &mut world.pipelines, &world.inputs, side)?;
        recorder.commands.barrier(Usage::COMPUTE, Usage::DRAW);
        after(Stage::Light);
    }
    Ok(())
}

/// For each selection: its mesh, unless the last one still holds.
pub fn select(
    recorder: &mut Recorder<'_>,
    world: &mut World,
    it: &mut MeshSelection,
    frame: &Frame,
    after: &mut After<'_>,
) -> Result<()> {
    let commands = recorder.commands;
    it.grow_if_full(frame.number, frame.first_unfinished);
    world.refresh(&mut it.inputs);
    it.specialise(world.earth.as_ref());
    let mut wanted = it.wanted(&world.terrain, world.earth.as_ref(), world.streamer.version);
    wanted.params = wanted.params.packed_with(world.streamer.loader().form().packing);
    if it.settings.reuse_selection && it.selected == Some(wanted) {
        return Ok(());
    }
    it.selected = None;
    it.allocate(recorder, &wanted)?;
    commands.barrier(Usage::TRANSFER | Usage::COMPUTE | Usage::DRAW, Usage::TRANSFER);
    let occlusion = wanted.occlusion.unwrap_or(Occlusion::zeroed());
    commands.update(&it.uniforms, &[SelectionBlock { params: wanted.params, occlusion }]);
    let is_adaptive = wanted.mesher == Mesher::Adaptive;
    if wanted.selection != Selection::Gpu {
        let select = if is_adaptive { mesh_on_cpu } else { select_on_cpu };
        select(recorder, world, it, &wanted)?;
    } else {
        if wanted.occlusion.is_some() {
            commands.clear_buffer(&it.work);
            commands.barrier(Usage::TRANSFER, Usage::TRANSFER);
        }
        let counters = match is_adaptive {
            true => Counters::of_squares(&it.layout, &wanted.params.bulge),
            false => Counters::of_patches(&it.layout),
        };
        commands.update(&it.work, &[counters]);
    }
    commands.barrier(Usage::TRANSFER, Usage::COMPUTE | Usage::DRAW);
    after(Stage::List);

    if wanted.selection == Selection::Gpu {
        it.inputs.constant(constant::HAS_LEAKS, occlusion.has_leaks);
        let select = if is_adaptive { select_squares } else { select_patches };
        select(recorder, it, wanted.occlusion.is_some(), world.gpu.software, after)?;
        commands.barrier(Usage::COMPUTE, Usage::COMPUTE | Usage::DRAW | Usage::TRANSFER);
        it.counter_ring.record(commands, &it.work, frame);
        commands.barrier(Usage::TRANSFER, Usage::HOST);
    }
    it.selected = Some(wanted);
    Ok(())
}

fn mesh_on_cpu(
    recorder: &mut Recorder<'_>,
    world: &mut World,
    it: &mut MeshSelection,
    wanted: &Selected,
) -> Result<()> {
    world.keep_tiles_on_host()?;
    let mesher = &mut it.adaptive_mesher;
    mesher.reserve(wanted.params.capacity as usize);
    match wanted.selection {
        Selection::CpuThreads => {
            mesher.select_on_all_threads(&wanted.params, world.streamer.resident())
        }
        _ => mesher.select(&wanted.params, world.streamer.resident()),
    }
    it.mesh.iter().try_for_each(|buffers| {
        recorder.write_buffer(&buffers.vertices, 0, &mesher.mesh().vertices)?;
        recorder.write_buffer(&buffers.indices, 0, &mesher.mesh().triangles)
    })
}

fn select_squares(
    recorder: &mut Recorder<'_>,
    MeshSelection { pipelines, inputs, work, layout, .. }: &mut MeshSelection,
    use_horizon: bool,
    software: bool,
    after: &mut After<'_>,
) -> Result<()> {
    let commands = recorder.commands;
    let wait = || commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
    let solo_squares = if software { 1024 } else { 256 };
    let mut mesher = Dispatches { pipelines, inputs, counters: work, layout, solo_squares };
    mesher.seed(recorder)?;
    wait();
    if use_horizon {
        mesher.list_kept(recorder)?;
        wait();
        mesher.raise_horizon(recorder)?;
        wait();
        occlusion::sweep(recorder, mesher.pipelines, mesher.inputs)?;
        after(Stage::Cull);
        wait();
    }
    mesher.refine(recorder, use_horizon)?;
    wait();
    mesher.cut(recorder)?;
    after(Stage::Refine);
    Ok(())
}

fn select_on_cpu(
    recorder: &mut Recorder<'_>,
    world: &mut World,
    it: &mut MeshSelection,
    wanted: &Selected,
) -> Result<()> {
    let select = match wanted.selection {
        Selection::CpuThreads => Selector::select_on_all_threads,
        _ => Selector::select,
    };
    select(&mut it.selector, &wanted.params, world.streamer.resident());
    it.patches
        .iter()
        .try_for_each(|buffers| recorder.write_buffer(&buffers.drawn, 0, it.selector.patches()))
}

fn select_patches(
    recorder: &mut Recorder<'_>,
    MeshSelection { pipelines, inputs, work, layout, .. }: &mut MeshSelection,
    use_horizon: bool,
    software: bool,
    after: &mut After<'_>,
) -> Result<()> {
    let commands = recorder.commands;
    let wait = || commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
    // On a GPU a workgroup's 64 threads run at once, and depth 4 gives each at most four nodes. In
    // software a dispatch costs as much as a thousand nodes do.
    let solo_depth = if software { 6 } else { 4 };
    refine::record(recorder, pipelines, inputs, work, layout.root_level, solo_depth)?;
    after(Stage::Refine);
    wait();
    if use_horizon {
        occlusion::raise(recorder, pipelines, inputs, work)?;
        wait();
        occlusion::sweep(recorder, pipelines, inputs)?;
        wait();
    }
    occlusion::gather(recorder, pipelines, inputs, work, use_horizon)?;
    after(Stage::Cull);
    Ok(())
}

/// For each pass, after its selection: all else that its draw needs.
pub fn prepare(
    recorder: &mut Recorder<'_>,
    world: &mut World,
    selection: &MeshSelection,
    pass: &mut DrawPass,
    frame: &Frame,
    after: &mut After<'_>,
) -> Result<()> {
    let commands = recorder.commands;
    let plants = pass.lay_out_plants(recorder, &world.gpu, &world.scene(selection))?;
    let mut inputs = selection.inputs.clone();
    if plants.is_some() {
        world.flora(recorder)?.offer(&mut inputs);
    }
    pass.choose_pipelines(recorder, &world.gpu, inputs, &world.scene(selection))?;
    let texel_distance_m = pass.texel_distance_m(&world.terrain, world.quality());
    let mut params = world.params(recorder, pass.camera.eye, texel_distance_m, pass.has_air())?;
    let scene = world.scene(selection);
    params.to_sun = scene.to_sun(pass.camera.eye, pass.has_air()).as_vec3().into();
    params.plants = plants.unwrap_or(params.plants);
    params.haze = if pass.camera.is_orthographic() { 0.0 } else { params.haze };
    let earlier = pass.earlier_camera(frame.number);
    let projection = Projection::new(
        &world.terrain,
        [&pass.camera, &pass.given_camera, &earlier],
        pass.size_px,
        texel_distance_m,
        selection.settings.rule,
        scene.bend(pass.camera.eye),
    );
    commands.barrier(Usage::TRANSFER | Usage::COMPUTE | Usage::DRAW, Usage::TRANSFER);
    commands.update(&pass.environment, &[params]);
    commands.update(&pass.projection, &[projection]);
    pass.object_shadows.reset(commands);
    commands.barrier(Usage::TRANSFER, Usage::COMPUTE | Usage::DRAW);
    recorder.finish_uploads();
    if pass.draw_depth(commands, selection) {
        after(Stage::Depth);
    }
    if let Some(plants) = plants {
        pass.place_plants(recorder, plants.plot_count, frame)?;
        after(Stage::Plants);
    }
    pass.shade_coarsely(commands);
    Ok(())
}
