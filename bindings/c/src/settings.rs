//! Settings and counts by name, so that later releases can add to them without changing a struct.

use std::ffi::c_char;

use orogen::{LodRule, Palette, Quality, Shading};

use crate::border::{OrogenStatus, Outcome, give, given, guarded, refusal, text};
use crate::renderer::{OrogenRenderer, OrogenView};

fn choice<T: Copy>(name: &str, value: f64, all: &[T]) -> Outcome<T> {
    let found = (0..all.len()).find(|&index| index as f64 == value).map(|index| all[index]);
    found.ok_or_else(|| {
        refusal(format!("{name} must be a whole number from 0 to {}", all.len() - 1))
    })
}

fn unknown(name: &str, function: &str) -> Outcome {
    Err(refusal(format!("{function} does not know '{name}'; orogen.h lists the names")))
}

/// Sets `sun_azimuth_degrees`, `sun_elevation_degrees`, `haze`, `clouds`, `mist`, `seconds` or `exaggeration`;
/// `water_level_m`, `snow_line_m`, `tree_line_m` or `contour_interval_m`, which NaN unsets; `nature` or
/// `block_base`, to 0 or 1; `palette`, to 0 for temperate or 1 for arid; or `quality`, from 0 to 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_set(
    renderer: Option<&mut OrogenRenderer>,
    name: *const c_char,
    value: f64,
) -> OrogenStatus {
    guarded(|| {
        let (renderer, name) =
            (&mut given(renderer, "renderer")?.0, unsafe { text(name, "name") }?);
        let (mut it, optional) = (*renderer.environment(), Some(value).filter(|it| !it.is_nan()));
        match name {
            "sun_azimuth_degrees" => it.sun_azimuth_degrees = value,
            "sun_elevation_degrees" => it.sun_elevation_degrees = value,
            "haze" => it.haze = value,
            "clouds" => it.clouds = value,
            "mist" => it.mist = value,
            "seconds" => it.seconds = value,
            "exaggeration" => renderer.set_exaggeration(value)?,
            "water_level_m" => it.water_level_m = optional,
            "snow_line_m" => it.snow_line_m = optional,
            "tree_line_m" => it.tree_line_m = optional,
            "contour_interval_m" => it.contour_interval_m = optional,
            "nature" => it.nature = choice(name, value, &[false, true])?,
            "block_base" => it.block_base = choice(name, value, &[false, true])?,
            "palette" => it.palette = choice(name, value, &[Palette::Temperate, Palette::Arid])?,
            "quality" => {
                it.quality =
                    Some(choice(name, value, &[Quality::Low, Quality::Medium, Quality::High])?)
            }
            _ => return unknown(name, "orogen_renderer_set"),
        }
        Ok(renderer.set_environment(it)?)
    })
}

/// Sets `max_error_px`; `culling`, `occlusion`, `wireframe` or `deferred_shading`, to 0 or 1; or `shading`, from 0
/// to 6 for lit, plain, lod, error, slope, normals and shadow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_view_set(
    view: Option<&mut OrogenView>,
    name: *const c_char,
    value: f64,
) -> OrogenStatus {
    use Shading::{Error, Lit, Lod, Normals, Plain, Shadow, Slope};
    guarded(|| {
        let (view, name) = (&mut given(view, "view")?.0, unsafe { text(name, "name") }?);
        let (mut it, switch) = (*view.settings(), || choice(name, value, &[false, true]));
        match name {
            "max_error_px" => it.rule = LodRule::Error(value),
            "culling" => it.culling = switch()?,
            "occlusion" => it.occlusion = switch()?,
            "wireframe" => it.wireframe = switch()?,
            "deferred_shading" => it.deferred_shading = switch()?,
            "shading" => {
                it.shading = choice(name, value, &[Lit, Plain, Lod, Error, Slope, Normals, Shadow])?
            }
            _ => return unknown(name, "orogen_view_set"),
        }
        Ok(view.set_settings(it)?)
    })
}

/// Gets `resident_mib` or `pending_tiles`; or `settled`, `idle` or `budget_limit_hit`, as 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_get(
    renderer: Option<&OrogenRenderer>,
    name: *const c_char,
    value: *mut f64,
) -> OrogenStatus {
    guarded(|| unsafe {
        let stats = given(renderer, "renderer")?.0.stats();
        let found = match text(name, "name")? {
            "resident_mib" => stats.resident_mib,
            "pending_tiles" => stats.pending_tiles as f64,
            "settled" => stats.settled.into(),
            "idle" => stats.idle.into(),
            "budget_limit_hit" => stats.budget_limit_hit.into(),
            name => return unknown(name, "orogen_renderer_get"),
        };
        give(value, [found])
    })
}

/// Gets `triangles`, `plant_triangles` or `patch_limit_hit`, of the newest frame below `first_unfinished`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_view_get(
    view: Option<&OrogenView>,
    first_unfinished: u64,
    name: *const c_char,
    value: *mut f64,
) -> OrogenStatus {
    guarded(|| unsafe {
        let stats = given(view, "view")?.0.stats(first_unfinished);
        let found = match text(name, "name")? {
            "triangles" => stats.triangles as f64,
            "plant_triangles" => stats.plant_triangles as f64,
            "patch_limit_hit" => stats.patch_limit_hit.into(),
            name => return unknown(name, "orogen_view_get"),
        };
        give(value, [found])
    })
}
