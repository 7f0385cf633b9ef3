//! What all views of a renderer share: the terrain's resident tiles, their light and their colours.

use std::sync::Arc;

use ash::vk;
use glam::DVec3;
use rayon::prelude::*;

use super::atlas::{Atlas, Samplers, slot_bytes, slots_within};
use super::colors::ColorTextures;
use super::demand::ViewDemand;
use super::drape::{self, DrapeStream};
use super::environment::EnvironmentParams;
use super::lines::Lines;
use super::nature::FloraImages;
use super::passes::light::LightPass;
use super::passes::sky::SkyTable;
use super::payload::{Payload, TerrainLoader};
use super::scene::Scene;
use super::selection::MeshSelection;
use super::shaders::{constant, slot};
use super::{
    Environment, GroundColors, Quality, RendererOptions, Shading, StreamStats, View, page_image,
};
use crate::Result;
use crate::geom::Bend;
use crate::gpu::{Device, Gpu, Inputs, Owned, Pipelines, Recorder, sampler, texel_sampler};
use crate::stream::{StreamOptions, Streamer, Want};
use crate::terrain::resident::{MeshTile, Resident};
use crate::terrain::{Earth, Terrain};

const DEFAULT_BUDGET_BYTES: u64 = 512 << 20;

pub struct World {
    pub terrain: Terrain,
    pub earth: Option<Earth>,
    pub environment: Environment,
    pub streamer: Streamer<TerrainLoader>,
    pub drape: Option<DrapeStream>,
    pub light: LightPass,
    pub lines: Lines,
    pub inputs: Inputs,
    pub pipelines: Pipelines,
    colors: GroundColors,
    demands: Vec<ViewDemand>,
    any_view_is_lit: bool,
    atlas: Atlas,
    textures: ColorTextures,
    sky: SkyTable,
    /// Made when a view first has plants.
    flora: Option<FloraImages>,
    samplers: Samplers,
    _samplers: [Owned<vk::Sampler>; 3],
    pub gpu: Arc<Gpu>,
}

impl World {
    pub fn new(device: &Device, terrain: &Terrain, options: &RendererOptions) -> Result<Self> {
        let gpu = device.gpu();
        let mut colors = options.ground_colors.clone();
        colors.drape = colors.drape.or_else(|| terrain.drape().cloned());
        let textures = ColorTextures::new(gpu, &colors)?;
        let default_bytes = DEFAULT_BUDGET_BYTES.min(gpu.local_bytes / 4);
        let budget_bytes =
            options.memory_budget_mib.map_or(default_bytes, |mib| u64::from(mib) << 20);
        let RendererOptions { uploads_per_frame, fade_seconds, prefetch, repeatable, .. } =
            *options;
        let stream = StreamOptions {
            slots: 0,
            uploads_per_frame,
            fade_seconds,
            prefetch,
            in_order: repeatable,
        };
        let drape = colors
            .drape
            .as_ref()
            .map(|it| DrapeStream::new(gpu, it, terrain, stream, budget_bytes / 2))
            .transpose()?;
        let drape_bytes =
            drape.as_ref().map_or(0, |it| u64::from(it.pixels.slots.count) * drape::SLOT_BYTES);

        let description = terrain.description();
        let layout = description.layout;
        let slots = slots_within(
            gpu,
            &layout,
            layout.tile_cells() + 1,
            slot_bytes(description),
            budget_bytes - drape_bytes,
        )?;
        let stream = StreamOptions { slots: slots.count as usize, ..stream };
        let streamer = Streamer::new(layout, TerrainLoader::new(terrain), stream)?;
        let table = &streamer.resident().table;
        let atlas = Atlas::new(gpu, description, slots, table)?;
        let sky = SkyTable::new(gpu)?;

        let clamped = |filter| sampler(gpu, filter, vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0);
        let owned =
            [clamped(vk::Filter::NEAREST)?, texel_sampler(gpu)?, clamped(vk::Filter::LINEAR)?];
        let samplers = Samplers { nearest: *owned[0], by_texel: *owned[1] };
        let mut inputs = Inputs::default();
        atlas.offer(&mut inputs, description, table, &samplers);
        textures.offer(&mut inputs, &colors);
        let light = LightPass::new(gpu, &mut inputs, slots.count, uploads_per_frame)?;
        // Without a drape, plants or deferred shading, any images of the right kinds stand in for theirs.
        inputs
            .sampled(slot::SKY_TABLE, &sky.image, *owned[2])
            .sampled(slot::DRAPE_PAGES, &atlas.pages, samplers.nearest)
            .sampled(slot::DRAPE_ATLAS, &sky.image, *owned[2])
            .sampled(slot::PLANT_SHADOW_MAP, &sky.image, samplers.nearest)
            .sampled(slot::TERRAIN_DEPTH, &sky.image, samplers.nearest)
            .constant(constant::DRAPE_PAGE_SPAN, 0_u32)
            .constant(constant::EARTH, Bend::FLAT)
            .constant(constant::BULGE, Bend::FLAT);
        drape.iter().for_each(|drape| drape.offer(&mut inputs, &samplers));
        Ok(Self {
            terrain: terrain.clone(),
            earth: None,
            lines: Lines::default(),
            environment: Environment::default(),
            light,
            pipelines: device.pipelines(),
            demands: Vec::new(),
            any_view_is_lit: false,
            samplers,
            _samplers: owned,
            gpu: Arc::clone(gpu),
            streamer,
            drape,
            inputs,
            colors,
            atlas,
            textures,
            sky,
            flora: None,
        })
    }

    pub fn quality(&self) -> Quality {
        let suited = if self.gpu.software { Quality::Medium } else { Quality::High };
        self.environment.quality.unwrap_or(suited)
    }

    pub fn scene(&self, selection: &MeshSelection) -> Scene<'_> {
        Scene {
            terrain: &self.terrain,
            environment: self.environment,
            quality: self.quality(),
            mesher: selection.mesher(),
            earth: self.earth.as_ref(),
            is_map: selection.is_map,
            lines: self.lines.uploaded.as_ref(),
        }
    }

    pub fn aim_light(&mut self) {
        self.light.aim(
            &self.terrain,
            self.earth.as_ref(),
            &self.environment.lit_by(),
            self.quality(),
        );
    }

    pub fn set_earth(&mut self, earth: Option<&Earth>) {
        if self.earth.as_ref() != earth {
            self.earth = earth.cloned();
            self.inputs.constant(constant::EARTH, earth.map_or(Bend::FLAT, Earth::shape));
            self.demands.clear();
            self.aim_light();
        }
    }

    pub fn stats(&self) -> StreamStats {
        let mut stats = StreamStats::of(&self.streamer, slot_bytes(self.terrain.description()));
        let is_lighting = self.any_view_is_lit && self.light.has_work();
        stats.settled &= !is_lighting;
        stats.idle &= !is_lighting;
        let colours =
            self.drape.as_ref().map(|it| StreamStats::of(&it.streamer, drape::SLOT_BYTES));
        colours.map_or(stats, |colours| stats.and(colours))
    }

    /// Records what must come before the first frame's uploads.
    pub fn initialise(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        self.atlas.initialise(recorder);
        self.follow_form(recorder)?;
        recorder.open(&self.sky.image);
        self.drape.iter().for_each(|drape| recorder.clear(&drape.pages));
        self.textures.upload(recorder, &self.colors)
    }

    /// Forgets all that earlier frames wanted, so that the next settled picture is a new renderer's,
    /// if both stay within their budget. Tiles and their light are kept, to be shown again.
    pub fn restart(&mut self) {
        self.demands.clear();
        self.drape.iter_mut().for_each(|it| it.streamer.hide_all());
        self.streamer.hide_all();
        let (resident, changed) = self.streamer.changes();
        self.light.follow(resident, changed);
    }

    /// Returns whether any view has outgrown its demand.
    pub fn refresh_demands(&mut self, views: &[&View]) -> bool {
        let quality = self.quality();
        let Self { terrain, earth, demands, streamer, .. } = self;
        self.any_view_is_lit = views.iter().any(|view| view.pass.shading() != Shading::Plain);
        let views = views.iter().filter(|view| view.wants_tiles());
        let covered = |(demand, view): (&ViewDemand, &&View)| demand.covers(view, terrain, quality);
        let changed = demands.len() != views.clone().count()
            || !demands.iter().zip(views.clone()).all(covered);
        if changed {
            let count = demands.len();
            // The old ones leave from the front as the new ones join the back, so that nothing is allocated.
            for (index, view) in views.clone().enumerate() {
                let last = (index < count).then(|| demands.remove(0));
                let demand = ViewDemand::new(view, terrain, earth.as_ref(), quality);
                demands.push(demand.after(
                    last,
                    view,
                    terrain,
                    streamer.tiles(),
                    streamer.resident(),
                ));
            }
            demands.drain(..count.saturating_sub(views.count()));
        }
        changed
    }

    /// Uploads the tiles that have changed or arrived, and chooses those to light.
    pub fn stream(
        &mut self,
        recorder: &mut Recorder<'_>,
        demand_changed: bool,
        seconds: f32,
    ) -> Result<()> {
        if self.streamer.is_outdated() {
            let (terrain, mut outcome) = (self.terrain.clone(), Ok(()));
            terrain.source().while_still(&mut || {
                outcome = self.revise(recorder).and_then(|has_grown| {
                    // A slot that was revised may go to another tile in this very frame.
                    recorder.finish_uploads();
                    self.take_tiles(recorder, has_grown || demand_changed, seconds)
                });
            });
            outcome?;
        } else {
            self.take_tiles(recorder, demand_changed, seconds)?;
        }
        let Self { terrain, streamer, light, demands, atlas, .. } = self;

        let (resident, changed) = streamer.changes();
        light.queue.begin_frame(demand_changed);
        light.follow(resident, changed);
        light.follow_edits(terrain);
        if self.any_view_is_lit {
            light.choose(resident, |tile, extent| {
                demands.iter().any(|it| it.shades(terrain, tile, extent))
            });
        }
        page_image::upload_changes(recorder, &atlas.pages, &mut resident.table)?;
        self.drape
            .iter_mut()
            .try_for_each(|it| it.update(recorder, terrain, demands, demand_changed, seconds))
    }

    fn take_tiles(
        &mut self,
        recorder: &mut Recorder<'_>,
        wants_changed: bool,
        seconds: f32,
    ) -> Result<()> {
        let Self { terrain, streamer, light, demands, atlas, .. } = self;
        let demand = |tile, above: &_| {
            Want::strongest(demands.iter().map(|it| it.want(terrain, tile, above)))
        };
        let skylines = || demands.iter().flat_map(|it| &it.skyline);
        streamer.is_gradual = skylines().next().is_some();
        streamer.update(
            seconds,
            &demand,
            wants_changed,
            &mut |tile, slot, payload: Payload, resident| {
                light.queue.place(tile, slot, payload.extent());
                store(recorder, atlas, slot, payload, resident)?;
                skylines().for_each(|it| it.lock().add(tile, slot, resident));
                Ok(())
            },
        )
    }

    /// Brings all resident tiles up to date with the terrain's edits, which must hold still.
    fn revise(&mut self, recorder: &mut Recorder<'_>) -> Result<bool> {
        self.streamer.loader().follow_edits();
        self.follow_form(recorder)?;
        self.aim_light();
        let Self { streamer, light, atlas, demands, .. } = self;
        let has_grown = streamer.revise(&mut |_, slot, payload: Payload, resident| {
            light.queue.revise(slot, payload.extent());
            store(recorder, atlas, slot, payload, resident)
        })?;
        // An edit may lower the ground.
        Ok(demands.iter_mut().filter_map(|it| it.skyline.take()).count() > 0 || has_grown)
    }

    fn follow_form(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        if self.streamer.loader().form().has_mask {
            self.atlas.add_mask(&self.gpu, recorder, self.terrain.layout())?;
            self.atlas.offer_mask(&mut self.inputs, &self.samplers);
        }
        Ok(())
    }

    /// Gives a selection what may have changed since it was made.
    pub fn refresh(&self, inputs: &mut Inputs) {
        self.atlas.offer_mask(inputs, &self.samplers);
    }

    /// From now on, the host keeps its own copy of each resident tile.
    pub fn keep_tiles_on_host(&mut self) -> Result<()> {
        if self.streamer.resident().has_host_tiles() {
            return Ok(());
        }
        let (source, packing) = (self.terrain.source(), self.streamer.loader().form().packing);
        let tiles: Vec<_> = self.streamer.tiles().collect();
        let load = |&tile| source.whole(tile).map(|it| (it.lines, MeshTile::new(&it, packing)));
        let loaded: Vec<_> = tiles.par_iter().map(load).collect::<Result<_>>()?;
        let (resident, _) = self.streamer.changes();
        for (tile, (lines, loaded)) in tiles.into_iter().zip(loaded) {
            resident.set_host_tile(resident.page(tile).slot(), lines, loaded);
        }
        Ok(())
    }

    pub fn flora(&mut self, recorder: &mut Recorder<'_>) -> Result<&FloraImages> {
        let flora = self.flora.take().map_or_else(|| FloraImages::new(&self.gpu, recorder), Ok)?;
        Ok(self.flora.insert(flora))
    }

    /// What shading needs to know from `eye`. Only a lit pass needs the sky.
    pub fn params(
        &mut self,
        recorder: &mut Recorder<'_>,
        eye: DVec3,
        texel_distance_m: f64,
        is_lit: bool,
    ) -> Result<EnvironmentParams> {
        let Self { terrain, environment, sky, .. } = self;
        let daylight = is_lit
            .then(|| sky.daylight(recorder, environment.sun_elevation_degrees))
            .transpose()?;
        let mut params = EnvironmentParams::new(terrain, environment, daylight, eye);
        self.colors.describe(terrain, eye, &mut params);
        self.drape
            .iter()
            .for_each(|drape| params.drape = drape.map(terrain, eye, texel_distance_m));
        Ok(params)
    }
}

fn store(
    recorder: &mut Recorder<'_>,
    atlas: &Atlas,
    slot: u32,
    payload: Payload,
    resident: &mut Resident,
) -> Result<()> {
    resident.set_records(slot, &payload.nodes);
    atlas.upload(recorder, slot, &payload)?;
    if resident.has_host_tiles() {
        resident.set_host_tile(slot, payload.lines, payload.mesh);
    }
    Ok(())
}
