//! Terrains, their queries and their edits.

use std::ffi::c_char;

use orogen::{Hit, Ray, Region, Terrain};

use crate::border::{OrogenStatus, array, free, give, give_new, given, guarded, items, text};

/// A heightfield. Any number of threads may query and edit one at once.
pub struct OrogenTerrain(pub(crate) Terrain);

#[repr(C)]
pub struct OrogenRay {
    pub origin: [f64; 3],
    pub direction: [f64; 3],
    /// It may be `INFINITY`.
    pub range_m: f64,
}

/// For a ray that meets nothing, the distance is `INFINITY` and the rest 0.
#[repr(C)]
pub struct OrogenHit {
    pub point: [f64; 3],
    pub normal: [f64; 3],
    pub distance_m: f64,
}

impl From<Option<Hit>> for OrogenHit {
    fn from(found: Option<Hit>) -> Self {
        match found {
            Some(it) => Self { point: it.point, normal: it.normal, distance_m: it.distance_m },
            None => Self { point: [0.0; 3], normal: [0.0; 3], distance_m: f64::INFINITY },
        }
    }
}

/// Opens an `.orogen` file, or bakes any other elevation file or a folder of tiles. `path` is UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_open(
    path: *const c_char,
    terrain: *mut *mut OrogenTerrain,
) -> OrogenStatus {
    guarded(|| unsafe { give_new(terrain, OrogenTerrain(Terrain::open(text(path, "path")?)?)) })
}

/// Copies `columns * rows` heights, row by row from the north-west corner. NaN is no data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_from_heights(
    columns: u32,
    rows: u32,
    spacing_x_m: f64,
    spacing_z_m: f64,
    heights_m: *const f32,
    terrain: *mut *mut OrogenTerrain,
) -> OrogenStatus {
    guarded(|| unsafe {
        let heights_m = items(heights_m, columns as usize * rows as usize, "heights_m")?.to_vec();
        give_new(
            terrain,
            OrogenTerrain(Terrain::from_heights(
                [columns, rows],
                [spacing_x_m, spacing_z_m],
                heights_m,
            )?),
        )
    })
}

/// A new handle to the same ground and its edits, with its heights multiplied, and its cells halved
/// `detail` times by invented relief.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_derive(
    source: Option<&OrogenTerrain>,
    exaggeration: f64,
    detail: u32,
    terrain: *mut *mut OrogenTerrain,
) -> OrogenStatus {
    guarded(|| unsafe {
        give_new(
            terrain,
            OrogenTerrain(given(source, "source")?.0.detailed(detail)?.exaggerated(exaggeration)?),
        )
    })
}

/// Like the others, it allows null. What was made from the object stays valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_free(terrain: *mut OrogenTerrain) {
    unsafe { free(terrain) }
}

/// Writes 6 numbers: the lowest corner of the box around the terrain, and the highest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_bounds(
    terrain: Option<&OrogenTerrain>,
    corners_m: *mut f64,
) -> OrogenStatus {
    guarded(|| unsafe { give(corners_m, given(terrain, "terrain")?.0.bounds_m().concat()) })
}

/// Sets the memory for the tiles that queries have read.
#[unsafe(no_mangle)]
pub extern "C" fn orogen_terrain_set_cache(
    terrain: Option<&OrogenTerrain>,
    mib: u32,
) -> OrogenStatus {
    guarded(|| given(terrain, "terrain").map(|it| it.0.set_cache_mib(mib)))
}

/// The heights at `count` pairs of x and z, with NaN where there is no ground. It may wait for tiles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_heights_at(
    terrain: Option<&OrogenTerrain>,
    points: *const f64,
    count: usize,
    heights_m: *mut f64,
) -> OrogenStatus {
    guarded(|| unsafe {
        let found =
            given(terrain, "terrain")?.0.heights_at(items(points.cast(), count, "points")?)?;
        give(heights_m, found.into_iter().map(|it| it.unwrap_or(f64::NAN)))
    })
}

/// A height without waiting, and the most by which it may be wrong. Both are NaN where there is no ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_height_now(
    terrain: Option<&OrogenTerrain>,
    x: f64,
    z: f64,
    height_m: *mut f64,
    error_m: *mut f64,
) -> OrogenStatus {
    guarded(|| unsafe {
        let found = given(terrain, "terrain")?
            .0
            .height_now(x, z)
            .map_or([f64::NAN; 2], |it| [it.height_m, it.error_m]);
        give(height_m, [found[0]]).and_then(|()| give(error_m, [found[1]]))
    })
}

/// Writes `columns * rows` heights of a grid that starts at `x`, `z`, row by row from the north.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_heightfield(
    terrain: Option<&OrogenTerrain>,
    x: f64,
    z: f64,
    spacing_x_m: f64,
    spacing_z_m: f64,
    columns: u32,
    rows: u32,
    heights_m: *mut f32,
) -> OrogenStatus {
    guarded(|| unsafe {
        give(
            heights_m,
            given(terrain, "terrain")?.0.heightfield(
                [x, z],
                [spacing_x_m, spacing_z_m],
                [columns, rows],
            )?,
        )
    })
}

/// Where each of `count` rays first meets the ground. One that starts on it does not hit itself.
/// A NaN in any ray fails the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_hits(
    terrain: Option<&OrogenTerrain>,
    rays: *const OrogenRay,
    count: usize,
    hits: *mut OrogenHit,
) -> OrogenStatus {
    guarded(|| unsafe {
        let rays: Vec<_> = items(rays, count, "rays")?
            .iter()
            .map(|it| Ray::new(it.origin, it.direction, it.range_m))
            .collect();
        give(hits, given(terrain, "terrain")?.0.hits(&rays)?.into_iter().map(Into::into))
    })
}

/// Whether no ground lies between two points of 3 numbers each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_sees(
    terrain: Option<&OrogenTerrain>,
    from: *const f64,
    to: *const f64,
    sees: *mut bool,
) -> OrogenStatus {
    guarded(|| unsafe {
        give(sees, [given(terrain, "terrain")?.0.sees(array(from, "from")?, array(to, "to")?)?])
    })
}

/// Sets the stored heights of a rectangle of samples. NaN makes a hole. The next update shows it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_terrain_set_heights(
    terrain: Option<&OrogenTerrain>,
    column: i32,
    row: i32,
    columns: u32,
    rows: u32,
    heights_m: *const f32,
) -> OrogenStatus {
    guarded(|| unsafe {
        let heights_m = items(heights_m, columns as usize * rows as usize, "heights_m")?;
        Ok(given(terrain, "terrain")?
            .0
            .set_heights(Region { first: [column, row], size: [columns, rows] }, heights_m)?)
    })
}
