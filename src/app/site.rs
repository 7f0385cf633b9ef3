//! Where on the Earth a terrain lies, and whether it is drawn curved.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::app::coordinate;
use crate::geom::Ellipsoid;
use crate::terrain::Graticule;
use crate::{Camera, Earth, Error, Ray, Result, Terrain};

/// No summit is seen from farther off, by an eye in the air.
const FARTHEST_M: f64 = 1000e3;
/// Far enough to give a direction back exactly.
const AHEAD_M: f64 = 1000.0;

/// Longitude and latitude.
pub fn place(text: &str) -> Result<DVec2, String> {
    coordinate::degrees(text).ok_or_else(|| {
        "give a latitude from -90 to 90 and then a longitude, as in 45.98,7.66 or \"45°59'N 7°40'E\"".into()
    })
}

#[derive(Clone, Debug, Default)]
pub struct Site {
    /// Unless the terrain does not say where it lies.
    pub located: Option<Earth>,
    /// That which it is drawn on.
    pub curved: Option<Earth>,
    /// What stands at a place stands on this, if it is over the ground. It is not exaggerated.
    pub water_level_m: Option<f64>,
}

impl Site {
    pub fn flat(terrain: &Terrain) -> Self {
        Self { located: Earth::of(terrain).ok(), ..Self::default() }
    }

    /// The Earth to curve the terrain on. One with no place lies on the equator.
    pub fn earth_to_curve(&self, terrain: &Terrain) -> Result<Earth> {
        let (figure, size_m) = (Ellipsoid::WGS84, DVec2::from(terrain.home_m()));
        let radians_per_m = figure.radii_m(0.0).recip() * DVec2::new(1.0, -1.0);
        let chart = Graticule {
            origin: -size_m / 2.0 * radians_per_m,
            radians_per_m,
            middle_m: size_m.x / 2.0,
        };
        match &self.located {
            Some(earth) => Ok(earth.clone()),
            None if terrain.description().is_endless()
                || size_m.max_element() > 2.0 * figure.equator_m =>
            {
                Err(Error::setting(
                    "this world is too large to lie on the Earth; leave out --curvature",
                ))
            }
            None => Ok(Earth::new(Box::new(chart), figure, terrain)),
        }
    }

    /// Fails with the reason if the terrain has no place.
    pub fn earth(&self, terrain: &Terrain) -> Result<Earth> {
        self.located.clone().map_or_else(|| Earth::of(terrain), Ok)
    }

    /// The x and z of a place from which the terrain may be seen.
    pub fn position(&self, terrain: &Terrain, place: DVec2) -> Result<DVec2> {
        let found = self.earth(terrain)?.position(place.y, place.x).ok().map(DVec2::from);
        let is_globe = self.located.as_ref().is_some_and(|it| it.globe().is_some());
        found
            .filter(|&it| is_globe || self.distance_off_m(terrain, it) <= FARTHEST_M)
            .ok_or_else(|| Error::setting(self.off_terrain(terrain, place)))
    }

    /// 0 on the terrain's cells.
    pub fn distance_off_m(&self, terrain: &Terrain, plan_m: DVec2) -> f64 {
        let rim_m = 0.501 * DVec2::from(terrain.spacing_m());
        let [low_m, high_m] = terrain.bounds_m().map(|it| DVec3::from(it).xz());
        plan_m.distance(plan_m.clamp(low_m - rim_m, high_m + rim_m))
    }

    /// Says where the terrain is instead.
    pub fn off_terrain(&self, terrain: &Terrain, place: DVec2) -> String {
        let words = format!("{}, {} lies off {}", place.y, place.x, terrain.name());
        let (Some(earth), [east_m, south_m]) = (&self.located, terrain.home_m()) else {
            return words;
        };
        let swapped =
            earth.position(place.x, place.y).map(|it| self.distance_off_m(terrain, it.into()));
        match (earth.place(0.0, south_m), earth.place(east_m, 0.0)) {
            _ if swapped.is_ok_and(|off_m| off_m == 0.0) => {
                format!("{words}; the latitude comes first, as in {},{}", place.x, place.y)
            }
            (Ok([south, west]), Ok([north, east])) => {
                format!(
                    "{words}, which reaches from {south:.4}, {west:.4} to {north:.4}, {east:.4}"
                )
            }
            _ => words,
        }
    }

    /// The ground's metres between the source's samples at a place. A survey's own metres stand, unless its map
    /// stretches the terrain by more than a fiftieth.
    pub fn cell_m(&self, terrain: &Terrain, plan_m: DVec2) -> DVec2 {
        let is_stretched = |earth: &&Earth| {
            let mut scales = [DVec2::ZERO, terrain.home_m().into()]
                .into_iter()
                .filter_map(|it| earth.scale_at(it));
            earth.is_in_degrees() || scales.any(|it| !it.abs_diff_eq(DVec2::ONE, 0.02))
        };
        let scale = self.located.as_ref().filter(is_stretched).and_then(|it| it.scale_at(plan_m));
        DVec2::from(terrain.spacing_m()) * scale.unwrap_or(DVec2::ONE)
    }

    /// The height of the ground, or of the water over it.
    pub fn floor_m(&self, terrain: &Terrain, ground_m: f64) -> f64 {
        self.water_level_m.map_or(ground_m, |it| ground_m.max(it * terrain.exaggeration()))
    }

    /// The true bearing of the map's north.
    pub fn north_degrees(&self, eye: [f64; 3]) -> f64 {
        self.located.as_ref().map_or(0.0, |it| it.convergence_degrees(DVec3::from(eye).xz()))
    }

    pub fn look_at(&self, eye: [f64; 3], target: [f64; 3], fov_degrees: f64) -> Result<Camera> {
        match &self.curved {
            Some(earth) => earth.look_at(eye, target, fov_degrees),
            None => Camera::look_at(eye, target, fov_degrees),
        }
    }

    /// A point that gives a camera's direction back to [`Self::look_at`].
    pub fn target_of(&self, camera: &Camera) -> [f64; 3] {
        let way_m = camera.forward * AHEAD_M;
        let curved = self.curved.as_ref().filter(|_| way_m.xz() != DVec2::ZERO);
        curved.and_then(|it| it.point_seen(camera.eye, way_m)).unwrap_or(camera.eye + way_m).into()
    }

    /// Whether the terrain would make a whole globe.
    pub fn goes_round(&self, terrain: &Terrain) -> bool {
        self.located.as_ref().is_some_and(|it| it.turn_m(terrain).is_some())
    }

    /// The length of a turn along x, if the terrain is drawn as a whole globe.
    pub fn turn_m(&self, terrain: &Terrain) -> Option<f64> {
        self.curved.as_ref()?.turn_m(terrain)
    }

    /// The same point, on a globe within half a turn of another.
    pub fn beside(&self, terrain: &Terrain, point: DVec3, other: DVec3) -> DVec3 {
        let turns_m = self.turn_m(terrain).map(|it| it * ((point.x - other.x) / it).round());
        point - DVec3::X * turns_m.unwrap_or(0.0)
    }

    /// The same eye on a globe's own map, if it has gone past its edge.
    pub fn brought_round(&self, terrain: &Terrain, eye: DVec3) -> DVec3 {
        let Some(earth) = self.curved.as_ref().filter(|it| it.globe().is_some()) else {
            return eye;
        };
        let place = earth
            .place(eye.x, eye.z)
            .and_then(|[latitude, longitude]| earth.position(latitude, longitude));
        place
            .ok()
            .filter(|_| self.distance_off_m(terrain, eye.xz()) > 0.0)
            .map_or(eye, |[x, z]| DVec3::new(x, eye.y, z))
    }

    /// The ground that a camera's ray meets. A tile that cannot be read counts as none.
    pub fn ground_along(
        &self,
        terrain: &Terrain,
        eye: [f64; 3],
        ray: [f64; 3],
        holes_are_filled: bool,
    ) -> Option<[f64; 3]> {
        let Some(earth) = &self.curved else {
            return terrain.cast(eye, ray, holes_are_filled).ok()?;
        };
        let hit =
            earth.cast(terrain, Ray::new(eye, ray, f64::INFINITY), holes_are_filled).ok()??;
        Some(hit.point)
    }

    /// From a point to its pixel and its distance, if it is before the camera.
    pub fn projector<'a>(
        &'a self,
        camera: &'a Camera,
        size_px: [u32; 2],
    ) -> impl Fn(DVec3) -> Option<(DVec2, f64)> + 'a {
        let viewer = self
            .curved
            .as_ref()
            .filter(|_| !camera.is_orthographic())
            .map(|it| it.viewer(camera.eye).ok());
        let clip_from_seen = camera.clip_from(camera.eye, size_px);
        move |point| {
            let seen_m =
                viewer.as_ref().map_or(Some(point - camera.eye), |it| it.as_ref()?(point).ok())?;
            let clip = Some(clip_from_seen * seen_m.extend(1.0)).filter(|it| it.w > 0.0)?;
            let shares = 0.5 + 0.5 * DVec2::new(clip.x, clip.y) / clip.w;
            Some((shares * DVec2::from(size_px.map(f64::from)), seen_m.length()))
        }
    }
}
