//! What a pass's pipelines are specialised by, besides the pass itself.

use bytemuck::Zeroable;
use glam::{DVec3, Vec3Swizzles};

use super::environment::broad_level;
use super::shaders::constant;
use super::{Environment, Mesher, Palette, Quality, weather};
use crate::geom::{Bend, Camera};
use crate::gpu::{Buffer, Inputs};
use crate::terrain::{Earth, Terrain};

pub struct Scene<'a> {
    pub terrain: &'a Terrain,
    pub earth: Option<&'a Earth>,
    /// Whether it is drawn flat all the same.
    pub is_map: bool,
    /// With the number of their pieces.
    pub lines: Option<&'a (Buffer, u32)>,
    pub environment: Environment,
    pub quality: Quality,
    pub mesher: Mesher,
}

/// What changes as the camera and the sun move.
#[derive(Clone, Copy)]
pub struct Moment {
    pub is_submerged: bool,
    is_over_clouds: bool,
    is_night: bool,
}

impl Scene<'_> {
    pub fn bend(&self, eye: DVec3) -> Bend {
        let earth = self.earth.filter(|_| !self.is_map);
        earth.map_or(Bend::zeroed(), |it| it.bending(self.terrain, eye).bend)
    }

    /// In the axes that are level at an eye. With `or_moon`, it is the way to the moon at night.
    pub fn to_sun(&self, eye: DVec3, or_moon: bool) -> DVec3 {
        let way = if or_moon { self.environment.lit_by() } else { self.environment }.to_sun();
        self.earth.map_or(way, |it| it.to_sun(way, (!self.is_map).then_some(eye.xz())))
    }

    pub fn moment(&self, camera: &Camera) -> Moment {
        let (Self { terrain, environment, .. }, eye_m) = (self, camera.eye.y);
        Moment {
            is_submerged: !camera.is_orthographic()
                && environment.water_level_m.is_some_and(|it| eye_m <= it * terrain.exaggeration()),
            is_over_clouds: environment.clouds > 0.0 && eye_m > weather::cloud_height_m(terrain),
            is_night: environment.is_night(),
        }
    }

    /// All that can come.
    pub fn moments(&self) -> impl Iterator<Item = Moment> + use<> {
        let (has_water, has_clouds) =
            (self.environment.water_level_m.is_some(), self.environment.clouds > 0.0);
        let all = (0..8).map(|bits| Moment {
            is_submerged: bits & 1 != 0,
            is_over_clouds: bits & 2 != 0,
            is_night: bits & 4 != 0,
        });
        all.filter(move |it| (has_water || !it.is_submerged) && (has_clouds || !it.is_over_clouds))
    }

    pub fn specialise(&self, inputs: &mut Inputs, moment: Moment) {
        let environment = &self.environment;
        inputs
            .constant(constant::IS_ADAPTIVE, self.mesher == Mesher::Adaptive)
            .constant(constant::QUALITY, self.quality as u32)
            .constant(constant::CONTOURS, environment.contour_interval_m.is_some())
            .constant(constant::HAS_WATER, environment.water_level_m.is_some())
            .constant(constant::HAS_CLOUDS, environment.clouds > 0.0)
            .constant(constant::HAS_MIST, environment.mist > 0.0)
            .constant(constant::IS_ARID, environment.palette == Palette::Arid)
            .constant(constant::BROAD_LEVEL, broad_level(self.terrain, environment))
            .constant(constant::IS_SUBMERGED, moment.is_submerged)
            .constant(constant::IS_OVER_CLOUDS, moment.is_over_clouds)
            .constant(constant::IS_NIGHT, moment.is_night);
    }
}
