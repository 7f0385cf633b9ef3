//! What a picture of a terrain needs that no flag has said: its nature, its sea, and a camera that suits its size.

use crate::app::earth_args::offer_to_fetch;
use crate::app::input::InputArgs;
use crate::app::site::Site;
use crate::app::view_args::{Rule, ViewArgs};
use crate::app::{console, load};
use crate::geom::{Address, Ellipsoid};
use crate::invent::most_detail;
use crate::{Camera, Error, Mesher, Preset, Result, Shading, Terrain};

/// Just over a sea that is stored as 0, so that it is covered.
const SEA_LEVEL_M: f64 = 0.25;

/// Nature invents relief until the cells are no wider than this.
const NATURE_CELL_M: f64 = 0.5;
/// A terrain that is narrower than this, or whose cells are wider, has no nature unless it is asked for.
const NATURE_SCALE_M: f64 = 200.0;

/// Loads the terrain, and settles whether the view has nature. Unasked, the viewer and the built-in
/// scene have it, where it would not stand among the user's own colours or objects.
pub fn terrain(view: &mut ViewArgs, input: &InputArgs, is_viewer: bool) -> Result<Terrain> {
    dressed(&plain(view, input)?, view, input, is_viewer)
}

/// The first half of that.
pub fn plain(view: &ViewArgs, input: &InputArgs) -> Result<Terrain> {
    view.pose.check().map_err(Error::setting)?;
    if let Some(place) = view.pose.at.filter(|_| input.terrain_paths().is_empty()) {
        return Err(offer_to_fetch(place));
    }
    load::edited(input, view.patch_size)
}

/// The second half, for a terrain that has been loaded, with no detail.
pub fn dressed(
    plain: &Terrain,
    view: &mut ViewArgs,
    input: &InputArgs,
    is_viewer: bool,
) -> Result<Terrain> {
    view.pose.check().map_err(Error::setting)?;
    let is_bare = view.surface.is_natural()
        && view.viewshed.viewshed.is_none()
        && plain.drape().is_none()
        && !view.objects.no_objects
        && !view.objects.asks_for_objects();
    let is_lit = view.shading.is_none_or(|it| it == Shading::Lit);
    let is_to_scale = plain.spacing_m()[1] <= NATURE_SCALE_M && plain.home_m()[0] >= NATURE_SCALE_M;
    let is_usual = is_to_scale && (is_viewer || input.inputs.is_empty() && is_lit);
    let has_nature = *view.nature.get_or_insert(is_usual && is_bare);
    let is_adaptive = view.lod == Rule::Error
        && view.mesher != Some(Mesher::Grid)
        && view.patch_size.or(view.max_patches).is_none()
        && plain.description().has_vertex_bounds;
    let fitting = ((plain.spacing_m()[1] / NATURE_CELL_M).log2().ceil() as u32)
        .min(most_detail(plain.layout()));
    let implied = if has_nature && is_lit && is_adaptive { fitting } else { 0 };
    let terrain = load::refined(plain, input.detail.unwrap_or(implied), input.exaggeration())?;
    view.site = view.earth.site(&terrain, &view.pose, is_viewer)?;
    view.sun = view.earth.sun(&terrain, &view.site, &view.pose)?.or(view.sun);
    Ok(terrain)
}

/// Gives the view a sea if the terrain has one, unless the user has spoken of water.
pub fn add_sea(view: &mut ViewArgs, input: &InputArgs, terrain: &Terrain) {
    find_sea(view, input, terrain);
    view.site.water_level_m = view.water_level;
}

fn find_sea(view: &mut ViewArgs, input: &InputArgs, terrain: &Terrain) {
    if view.no_sea
        || view.water_level.is_some()
        || !view.surface.is_natural()
        || terrain.drape().is_some()
    {
        return;
    }
    let is_generated = input.terrain_paths().is_empty();
    if is_generated && input.recipe().preset == Preset::Islands {
        view.water_level = Some(0.0);
    } else if has_level_sea(terrain.coarse()) {
        console::note_once(
            "note: ground at exactly 0 m is drawn as sea; --no-sea turns that off.".into(),
        );
        view.water_level = Some(SEA_LEVEL_M);
    } else if view.site.turn_m(terrain).is_some() && is_like_the_earth(terrain, &view.site) {
        console::note_once(
            "note: the globe's ground under 0 m is drawn as sea; --no-sea turns that off.".into(),
        );
        view.water_level = Some(0.0);
    }
}

fn is_like_the_earth(terrain: &Terrain, site: &Site) -> bool {
    let [low_m, high_m] = terrain.description().range_m;
    site.located.as_ref().is_some_and(|it| it.figure() == Ellipsoid::WGS84)
        && low_m < -3000.0
        && high_m > 0.0
}

/// Whether a map has a fiftieth of its samples or more at 0, as SRTM stores the sea, and next to no
/// land below that, which would be flooded.
fn has_level_sea(terrain: &Terrain) -> bool {
    let (description, layout) = (terrain.description(), terrain.layout());
    let level = layout.root_level.saturating_sub(layout.tile_nodes_log2());
    let tile = description
        .grid
        .georeference
        .as_ref()
        .and_then(|_| terrain.tile(Address::new(level, 0, 0)).ok());
    tile.is_some_and(|tile| {
        let heights_m = tile.samples.heights_m.cut(layout.lines(level).moved([1; 2])).values;
        let count = |test: fn(&&f32) -> bool| heights_m.iter().filter(test).count();
        let sea = count(|it| **it == 0.0);
        (heights_m.len() / 50 + 1..heights_m.len()).contains(&sea)
            && count(|it| **it < -2.0) <= sea / 20
    })
}

/// With a near plane that does not cut a very small terrain.
pub fn fitted(camera: Camera, terrain: &Terrain) -> Camera {
    let near_m = terrain.home_m().into_iter().fold(0.0, f64::max) / 2000.0;
    camera.with_reversed_depth(near_m.min(camera.near_m)).unwrap_or(camera)
}

/// What to say of an eye that is under the ground.
pub fn buried(terrain: &Terrain, [x, y, z]: [f64; 3]) -> Option<String> {
    let ground_m = terrain.height_at(x, z).ok()?.filter(|&ground_m| ground_m > y)?;
    Some(format!("the eye is under the ground, which is at y = {ground_m:.2} there"))
}
