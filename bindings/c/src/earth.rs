//! Places, the sun, and cameras on the Earth. Angles are degrees.

use orogen::{Earth, Ray};

use crate::border::{OrogenStatus, array, free, give, give_new, given, guarded};
use crate::renderer::{OrogenRenderer, OrogenView};
use crate::terrain::{OrogenHit, OrogenRay, OrogenTerrain};

/// Where a terrain lies on the WGS84 ellipsoid. Any number of threads may use one at once.
pub struct OrogenEarth(Earth);

/// Fails unless the terrain has a georeference. The usual coefficient of refraction is 0.13.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_earth_new(
    terrain: Option<&OrogenTerrain>,
    refraction: f64,
    earth: *mut *mut OrogenEarth,
) -> OrogenStatus {
    guarded(|| unsafe {
        give_new(
            earth,
            OrogenEarth(Earth::of(&given(terrain, "terrain")?.0)?.with_refraction(refraction)?),
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_earth_free(earth: *mut OrogenEarth) {
    unsafe { free(earth) }
}

/// Writes the x and z of a place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_earth_position(
    earth: Option<&OrogenEarth>,
    latitude: f64,
    longitude: f64,
    position: *mut f64,
) -> OrogenStatus {
    guarded(|| unsafe { give(position, given(earth, "earth")?.0.position(latitude, longitude)?) })
}

/// Writes the latitude and the longitude at `x`, `z`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_earth_place(
    earth: Option<&OrogenEarth>,
    x: f64,
    z: f64,
    place: *mut f64,
) -> OrogenStatus {
    guarded(|| unsafe { give(place, given(earth, "earth")?.0.place(x, z)?) })
}

/// Writes the sun's azimuth from true north and its elevation, as seen from an eye of 3 numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_earth_sun(
    earth: Option<&OrogenEarth>,
    eye: *const f64,
    unix_seconds: f64,
    angles: *mut f64,
) -> OrogenStatus {
    guarded(|| unsafe {
        give(angles, given(earth, "earth")?.0.sun(array(eye, "eye")?, unix_seconds)?)
    })
}

/// Writes where a point is seen from an eye, less the eye. Each is 3 numbers. Draw your own geometry there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_earth_seen(
    earth: Option<&OrogenEarth>,
    eye: *const f64,
    point: *const f64,
    seen: *mut f64,
) -> OrogenStatus {
    guarded(|| unsafe {
        give(seen, given(earth, "earth")?.0.seen(array(eye, "eye")?, array(point, "point")?)?)
    })
}

/// Where a line of sight first meets the curved ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_earth_hit(
    earth: Option<&OrogenEarth>,
    terrain: Option<&OrogenTerrain>,
    ray: Option<&OrogenRay>,
    hit: *mut OrogenHit,
) -> OrogenStatus {
    guarded(|| unsafe {
        let &OrogenRay { origin, direction, range_m } = given(ray, "ray")?;
        let found = given(earth, "earth")?
            .0
            .hit(&given(terrain, "terrain")?.0, Ray::new(origin, direction, range_m))?;
        give(hit, [found.into()])
    })
}

/// Has the terrain drawn curved, or flat again if `earth` is null. The renderer's sun is then that over the x
/// and z of `sun_over`, or over the terrain's middle if that is null, and its azimuth is from true north.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_set_earth(
    renderer: Option<&mut OrogenRenderer>,
    earth: Option<&OrogenEarth>,
    sun_over: *const f64,
) -> OrogenStatus {
    guarded(|| {
        let fitted = |OrogenEarth(earth): &OrogenEarth| match unsafe {
            sun_over.cast::<[f64; 2]>().as_ref()
        } {
            Some(&[x, z]) => earth.with_sun_over(x, z),
            None => Ok(earth.clone()),
        };
        Ok(given(renderer, "renderer")?.0.set_earth(earth.map(fitted).transpose()?.as_ref())?)
    })
}

/// As `orogen_view_look_at`, on the Earth. If `target` is null, the camera has this heading from true north
/// and this pitch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_view_stand(
    view: Option<&mut OrogenView>,
    earth: Option<&OrogenEarth>,
    eye: *const f64,
    target: *const f64,
    heading: f64,
    pitch: f64,
    fov_degrees: f64,
    near_m: f64,
    width_px: u32,
    height_px: u32,
) -> OrogenStatus {
    guarded(|| unsafe {
        let (earth, eye) = (&given(earth, "earth")?.0, array(eye, "eye")?);
        let camera = match target.cast::<[f64; 3]>().as_ref() {
            Some(&target) => earth.look_at(eye, target, fov_degrees),
            None => earth.camera(eye, heading, pitch, fov_degrees),
        };
        let camera = camera?.with_reversed_depth(near_m)?;
        given(view, "view").map(|it| it.0.set_camera(camera, [width_px, height_px]))
    })
}
