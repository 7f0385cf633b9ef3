//! A planet's figure. Places are longitude and latitude, in radians.

use glam::{DMat3, DVec2, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ellipsoid {
    pub equator_m: f64,
    pub eccentricity_squared: f64,
}

impl Ellipsoid {
    pub const WGS84: Self =
        Self { equator_m: 6_378_137.0, eccentricity_squared: 0.006_694_379_990_141_317 };

    /// The radii of curvature across the meridian and along it.
    pub fn radii_m(&self, latitude: f64) -> DVec2 {
        let squeeze = 1.0 - self.eccentricity_squared * latitude.sin().powi(2);
        self.equator_m / squeeze.sqrt()
            * DVec2::new(1.0, (1.0 - self.eccentricity_squared) / squeeze)
    }

    /// From the centre, with z toward the north pole.
    pub fn centred_m(&self, place: DVec2, height_m: f64) -> DVec3 {
        let (across_m, up) = (self.radii_m(place.y).x, Self::axes(place).y_axis);
        (across_m + height_m) * up - DVec3::Z * (self.eccentricity_squared * across_m * up.z)
    }

    /// The reverse, with the height.
    pub fn place_of(&self, point_m: DVec3) -> (DVec2, f64) {
        let (out_m, squared) = (point_m.truncate().length(), self.eccentricity_squared);
        let mut latitude = point_m.z.atan2(out_m * (1.0 - squared));
        for _ in 0..5 {
            latitude =
                (point_m.z + squared * self.radii_m(latitude).x * latitude.sin()).atan2(out_m);
        }
        let place = DVec2::new(point_m.y.atan2(point_m.x), latitude);
        (place, (point_m - self.centred_m(place, 0.0)).dot(Self::axes(place).y_axis))
    }

    /// East, up and south.
    pub fn axes(place: DVec2) -> DMat3 {
        let (outward, tilt) = (DVec2::from_angle(place.x), DVec2::from_angle(place.y));
        let (east, up) = (outward.perp().extend(0.0), (outward * tilt.x).extend(tilt.y));
        DMat3::from_cols(east, up, east.cross(up))
    }
}
