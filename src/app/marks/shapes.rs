//! What an overlay's file holds. Places are WGS84 longitude and latitude.

use glam::DVec2;

#[derive(Debug, Default, PartialEq)]
pub struct Shapes {
    pub strokes: Vec<Stroke>,
    /// Each with its name, which may be empty.
    pub points: Vec<(DVec2, String)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stroke {
    pub places: Vec<DVec2>,
    pub color: Option<[u8; 3]>,
    pub width_px: Option<f32>,
}

pub fn checked(longitude: f64, latitude: f64) -> Result<DVec2, String> {
    if longitude.abs() <= 360.0 && latitude.abs() <= 90.0 {
        return Ok(DVec2::new(longitude, latitude));
    }
    let remedy = match longitude.abs() <= 90.0 && latitude.abs() <= 180.0 {
        true => "they may be swapped",
        false => "convert it with: ogr2ogr -t_srs EPSG:4326 NEW.geojson FILE",
    };
    Err(format!("longitude {longitude} and latitude {latitude} are not WGS84 degrees; {remedy}"))
}
