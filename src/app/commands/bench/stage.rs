//! A headless renderer that holds no variant back, and settles before anything is measured.

use std::sync::Arc;

use super::args::Args;
use super::interrupt::carry_on;
use crate::headless::{Headless, HeadlessDevice, HeadlessOptions};
use crate::render::slot_bytes;
use crate::{Camera, Mesher, Result, Terrain, ViewSettings};

/// Room for any view of ground that has no end of tiles.
const INVENTED_TILES: u64 = 4096;

/// As the flags describe it, with room for every patch, and for every tile as far as the device goes.
pub fn roomy(args: &Args, context: &Arc<HeadlessDevice>, terrain: &Terrain) -> Result<Headless> {
    let options = with_room(context, terrain, options(args, terrain)?);
    with_mesher(args, crate::app::stills::stage(context, terrain, &args.view, options)?)
}

/// As roomy, for a terrain that the flags do not describe.
pub fn bare(args: &Args, context: &Arc<HeadlessDevice>, terrain: &Terrain) -> Result<Headless> {
    let options =
        with_room(context, terrain, HeadlessOptions::new(args.view.scaled(args.view.size)));
    with_mesher(args, Headless::new(context, terrain, &options)?)
}

/// Room for every patch would choose the grid mesher, so the one that the flags imply is named.
fn with_mesher(args: &Args, mut headless: Headless) -> Result<Headless> {
    let mut settings = *headless.view.settings();
    settings.max_triangles = args.view.max_triangles.or(Some(u32::MAX));
    let implied = args.view.settings(headless.renderer.terrain()).mesher;
    settings.mesher = implied.or(args.view.max_patches.and(Some(Mesher::Grid)));
    let adaptive = ViewSettings { mesher: settings.mesher.or(Some(Mesher::Adaptive)), ..settings };
    let grid = ViewSettings { mesher: Some(Mesher::Grid), ..settings };
    headless.set_settings(adaptive).or_else(|_| headless.set_settings(grid))?;
    Ok(headless)
}

fn with_room(
    context: &HeadlessDevice,
    terrain: &Terrain,
    mut options: HeadlessOptions,
) -> HeadlessOptions {
    options.max_patches = Some(u32::MAX);
    // A drape may take half of the budget.
    let has_drape = options.renderer.ground_colors.drape.is_some() || terrain.drape().is_some();
    let most = if terrain.description().is_invented() { INVENTED_TILES } else { u64::MAX };
    let tiles = terrain.layout().tile_count().min(most);
    let bytes = (tiles + 2 * tiles.isqrt()) * slot_bytes(terrain.description());
    let bytes = (bytes << u32::from(has_drape)).min(context.gpu().local_bytes / 4 * 3);
    options.renderer.memory_budget_mib = Some(bytes.div_ceil(1 << 20) as u32);
    options
}

pub fn options(args: &Args, terrain: &Terrain) -> Result<HeadlessOptions> {
    let mut options = HeadlessOptions::new(args.view.scaled(args.view.size));
    options.samples = args.view.msaa;
    options.in_flight = args.in_flight as usize;
    options.renderer.ground_colors = args.view.ground_colors(terrain)?;
    Ok(options)
}

pub fn show(headless: &mut Headless, settings: ViewSettings, camera: Camera) -> Result<()> {
    carry_on()?;
    headless.view.set_settings(settings)?;
    headless.set_camera(camera);
    headless.settle()
}
