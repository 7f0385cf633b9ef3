//! Where a grid lies, and from that the true distance between its samples.

use glam::{DAffine2, DVec2};

use super::crs::{Crs, MapUnit};
use super::from_keys;
use super::geodesy::{WGS84_M, degree_m};
use super::keys::GeoKeys;
use crate::formats::fault::{Decoded, Fault};
use crate::terrain::grid::{Georeference, Grid};
use crate::{Error, Result};

/// Map metres that are nearer than this to ground metres are left as the survey meant them.
const TOLERATED_DISTORTION: f64 = 0.02;

/// The map position of a grid whose rows run from north to south.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// The centre of the north-west sample, unless only the spacing is known.
    pub origin: Option<[f64; 2]>,
    /// The change per column and per row; the second is negative.
    pub step: [f64; 2],
}

/// From columns and rows to the map, for rows that run from north to south.
pub fn north_up(origin: [f64; 2], [width, height]: [f64; 2]) -> DAffine2 {
    DAffine2::from_cols(width * DVec2::X, height * DVec2::NEG_Y, origin.into())
}

/// The same for the centres of cells, from a transform of their corners.
pub fn centred(of_corners: DAffine2) -> DAffine2 {
    of_corners * DAffine2::from_translation(DVec2::splat(0.5))
}

pub fn check(to_map: DAffine2) -> Decoded<()> {
    let [across, down] = [to_map.x_axis, to_map.y_axis].map(DVec2::length);
    let has_area = to_map.matrix2.determinant().abs() > 1e-3 * across * down;
    let is_sound = [across, down].iter().all(|length| (1e-12..1e8).contains(length))
        && to_map.translation.length() < 1e12;
    (is_sound && has_area)
        .then_some(())
        .ok_or_else(|| Fault::damaged("its cell size or origin is zero or out of range"))
}

/// Whether columns run east, and rows north or south.
pub fn is_upright(to_map: DAffine2) -> bool {
    let [across, down] = [to_map.x_axis, to_map.y_axis];
    across.y.abs() <= 1e-6 * across.x && down.x.abs() <= 1e-6 * down.y.abs()
}

/// The ground of a north-up raster with GDAL's transform, and the metres in a unit of its heights.
pub fn of_transform(
    [x, width, skew, y, shear, height]: [f64; 6],
    crs: &str,
    size: [u32; 2],
) -> Result<(Ground, f64)> {
    let to_map = centred(DAffine2::from_cols_array(&[width, shear, skew, height, x, y]));
    if check(to_map).is_err() || !is_upright(to_map) || height > 0.0 || size.contains(&0) {
        return Err(Error::setting(
            "the transform must have columns that run east and rows that run south; warp the raster",
        ));
    }
    let (is_given, (crs, vertical)) = (!crs.is_empty(), super::wkt::parse(crs));
    if is_given && crs.unit == MapUnit::Unknown {
        return Err(Error::setting("the crs is not understood; give it as WKT or as in EPSG:4326"));
    }
    let placement = Placement { origin: Some(to_map.translation.into()), step: [width, height] };
    let unit_m = vertical.unit_m.or(crs.foot_m()).unwrap_or(1.0);
    Ok((placement.ground(&crs, size), if vertical.is_depth { -unit_m } else { unit_m }))
}

pub struct Ground {
    pub spacing_m: [f64; 2],
    pub georeference: Option<Georeference>,
    /// What was assumed to find the spacing.
    pub reasons: Vec<String>,
}

impl Ground {
    pub fn unknown() -> Self {
        let reason = "The file has no horizontal scale, so samples are taken as 1 m apart";
        Self { spacing_m: [1.0; 2], georeference: None, reasons: vec![reason.into()] }
    }
}

impl Placement {
    pub fn unlocated(spacing: [f64; 2]) -> Self {
        Self { origin: None, step: [spacing[0], -spacing[1]] }
    }

    /// The outer edges of the cells: the lowest coordinates, then the highest.
    pub fn bounds(&self, size: [u32; 2]) -> Option<[DVec2; 2]> {
        let step = DVec2::from(self.step);
        let corner = DVec2::from(self.origin?) - step / 2.0;
        let opposite = corner + step * DVec2::from(size.map(f64::from));
        Some([corner.min(opposite), corner.max(opposite)])
    }

    pub fn ground(&self, crs: &Crs, size: [u32; 2]) -> Ground {
        let Self { origin, step } = *self;
        let first = origin.unwrap_or([0.0; 2]);
        let last = [0, 1].map(|axis| first[axis] + step[axis] * f64::from(size[axis] - 1));
        let fits_globe = |unit_deg: f64| {
            let [east_most, north_most] = [361.0 / unit_deg, 90.0 / unit_deg - step[1]];
            first[0] >= -east_most
                && last[0] <= east_most
                && first[1] <= north_most
                && last[1] >= -north_most
        };
        let metres = |keys| Crs { unit: MapUnit::Length(1.0), keys, ..Crs::default() };
        let (crs, guess) = match crs.unit {
            MapUnit::Angle(unit_deg) if !fits_globe(unit_deg) => (
                metres(GeoKeys::default()),
                Some(
                    "The coordinate system claims degrees, but the coordinates cannot be, so they are taken as metres",
                ),
            ),
            MapUnit::Unknown
                if origin.is_some() && fits_globe(1.0) && looks_like_degrees(first, last, step) =>
            {
                (
                    Crs::wgs84(),
                    Some(
                        "No coordinate system is stated, and the coordinates look like degrees on WGS84",
                    ),
                )
            }
            MapUnit::Unknown => (
                metres(crs.keys.clone()),
                Some("No horizontal unit is stated, so coordinates are taken as metres"),
            ),
            _ => (crs.clone(), None),
        };
        let (unit_m, reason) =
            unit_on_ground_m(&crs, DVec2::from(first).midpoint(last.into()), origin.is_some());
        let georeference = origin.map(|origin| Georeference {
            origin,
            step,
            geographic: matches!(crs.unit, MapUnit::Angle(_)),
            geo_keys: crs.keys.directory,
            geo_doubles: crs.keys.doubles,
            geo_text: crs.keys.text,
        });
        let reasons = guess.map(String::from).into_iter().chain(reason).collect();
        Ground { spacing_m: [step[0] * unit_m[0], -step[1] * unit_m[1]], georeference, reasons }
    }
}

/// The grid's georeference, from the same first sample, with the steps that give its spacing.
/// `None` if its system has no such steps, as degrees have none for most spacings.
pub fn respaced(grid: &Grid) -> Option<Georeference> {
    let place = grid.georeference.clone()?;
    let crs = from_keys::crs(GeoKeys::of(&place));
    let shortfall = |step: DVec2| {
        let placement = Placement { origin: Some(place.origin), step: step.into() };
        let found_m = placement.ground(&crs, [grid.width, grid.height]).spacing_m;
        DVec2::from(grid.spacing_m) / DVec2::from(found_m)
    };
    let step = DVec2::from(place.step) * shortfall(place.step.into());
    let fits = shortfall(step).abs_diff_eq(DVec2::ONE, 1e-9);
    fits.then_some(Georeference { step: step.into(), ..place })
}

/// The ground that a map unit spans along each axis at `centre`, and why if that is not plain.
fn unit_on_ground_m(crs: &Crs, centre: DVec2, is_located: bool) -> ([f64; 2], Option<String>) {
    match crs.unit {
        MapUnit::Unknown => ([1.0; 2], None),
        MapUnit::Angle(unit_deg) => {
            let radii_m = crs.geodesy.as_ref().map_or(WGS84_M, |it| it.radii_m);
            let latitude_deg = centre.y * unit_deg;
            let unit = if unit_deg == 1.0 {
                "Degrees".into()
            } else {
                format!("Units of {unit_deg:.4}°")
            };
            let mut reason =
                format!("{unit} become metres at the centre latitude, {latitude_deg:.2}°");
            if (radii_m[0] / WGS84_M[0] - 1.0).abs() > 0.01 {
                reason += &format!(", on a body {:.1} km in radius", radii_m[0] / 1e3);
            }
            (
                degree_m(latitude_deg.clamp(-89.99, 89.99), radii_m).map(|it| it * unit_deg),
                Some(reason),
            )
        }
        MapUnit::Length(unit_m) => {
            let geodesy = crs.geodesy.as_ref().filter(|_| is_located);
            let is_mercator = geodesy.is_some_and(|it| it.is_mercator());
            let is_distorted = |scale: &[f64; 2]| {
                is_mercator || scale.iter().any(|it| (it - 1.0).abs() > TOLERATED_DISTORTION)
            };
            let scale = geodesy.and_then(|it| it.scale_at(centre * unit_m));
            let Some([x, y]) = scale.filter(is_distorted) else {
                let is_unknown = scale.is_none() && geodesy.is_some();
                let doubt = "How this projection stretches the ground is not known, so its metres are taken as true";
                return ([unit_m; 2], is_unknown.then(|| doubt.into()));
            };
            let kind = if is_mercator { "Mercator" } else { "The projection's" };
            let factors = if (x - y).abs() < 5e-5 {
                format!("{x:.4}")
            } else {
                format!("{x:.4} across and {y:.4} down")
            };
            (
                [x * unit_m, y * unit_m],
                Some(format!(
                    "{kind} metres are multiplied by {factors}, their true length at the centre"
                )),
            )
        }
    }
}

/// Local grids in metres also have small coordinates, but their cells are larger or they start at 0.
fn looks_like_degrees(first: [f64; 2], last: [f64; 2], step: [f64; 2]) -> bool {
    let starts_at_zero = first[0].abs() <= step[0] && last[1].abs().min(first[1].abs()) <= -step[1];
    let circles_globe = (last[0] - first[0] - 360.0).abs() <= 1.5 * step[0] && last[1] < -50.0;
    step[0] < 0.005 || (step[0] < 0.1 && !starts_at_zero) || circles_globe
}
