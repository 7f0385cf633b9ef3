//! GeoTIFF's key directory: a header of four shorts, then four for each key.

use super::epsg;
use crate::terrain::grid::Georeference;

pub const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
pub const GEOGRAPHIC_CRS: u16 = 2048;
pub const PROJECTED_CRS: u16 = 3072;
pub const PROJECTED_CITATION: u16 = 3073;
pub const LINEAR_UNIT: u16 = 3076;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const MODEL_PROJECTED: u16 = 1;
pub const MODEL_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
const USER_DEFINED: u16 = 32767;
/// Where a key's value is kept: in the entry, or in one of two other tags.
const IN_ENTRY: u16 = 0;
const IN_DOUBLES: u16 = 34736;
const IN_TEXT: u16 = 34737;

#[derive(Clone, Debug, Default)]
pub struct GeoKeys {
    pub directory: Vec<u16>,
    pub doubles: Vec<f64>,
    pub text: String,
}

impl GeoKeys {
    fn from_entries(mut entries: Vec<[u16; 4]>, doubles: Vec<f64>, text: String) -> Self {
        entries.sort_unstable();
        entries.insert(0, [1, 1, 0, entries.len() as u16]);
        Self { directory: entries.into_flattened(), doubles, text }
    }

    pub fn of(place: &Georeference) -> Self {
        let Georeference { geo_keys, geo_doubles, geo_text, .. } = place.clone();
        Self { directory: geo_keys, doubles: geo_doubles, text: geo_text }
    }

    pub fn for_epsg(code: u16, geographic: bool) -> Self {
        let (model, key) = if geographic {
            (MODEL_GEOGRAPHIC, GEOGRAPHIC_CRS)
        } else {
            (MODEL_PROJECTED, PROJECTED_CRS)
        };
        let entries = vec![[MODEL_TYPE, IN_ENTRY, 1, model], [key, IN_ENTRY, 1, code]];
        Self::from_entries(entries, Vec::new(), String::new())
    }

    /// Metres from an origin that is nowhere on Earth.
    pub fn local_metres() -> Self {
        const METRE: u16 = 9001;
        let entries =
            vec![[MODEL_TYPE, IN_ENTRY, 1, USER_DEFINED], [LINEAR_UNIT, IN_ENTRY, 1, METRE]];
        Self::from_entries(entries, Vec::new(), String::new())
    }

    /// Carries a system with no code as text, in the way that ArcGIS and GDAL both read.
    pub fn for_wkt(wkt: &str) -> Self {
        let text = format!(
            "ESRI PE String = {}|",
            wkt.replace(|c: char| !c.is_ascii() || c.is_control(), "")
        );
        let Ok(length) = u16::try_from(text.len()) else {
            return Self::default();
        };
        let entries =
            vec![[MODEL_TYPE, IN_ENTRY, 1, USER_DEFINED], [PROJECTED_CITATION, IN_TEXT, length, 0]];
        Self::from_entries(entries, Vec::new(), text)
    }

    /// The same horizontal system, for a file of metres whose tie point is a pixel's corner.
    pub fn for_export(self) -> Self {
        let is_metric = self.z_unit_m().is_none_or(|unit_m| unit_m == 1.0) && !self.is_depth();
        let is_kept = |entry: &&[u16; 4]| {
            entry[0] > 0 && entry[0] != RASTER_TYPE && (is_metric || entry[0] < VERTICAL_CRS)
        };
        let mut entries: Vec<_> = self.entries().filter(is_kept).copied().collect();
        entries.push([RASTER_TYPE, IN_ENTRY, 1, PIXEL_IS_AREA]);
        Self::from_entries(entries, self.doubles, self.text)
    }

    /// The count in the header is often wrong, so it is not relied on.
    fn entries(&self) -> impl Iterator<Item = &[u16; 4]> {
        self.directory.as_chunks().0.iter().skip(1)
    }

    fn find(&self, key: u16, place: u16) -> Option<&[u16; 4]> {
        self.entries().find(|entry| entry[..2] == [key, place])
    }

    pub fn code(&self, key: u16) -> Option<u16> {
        self.find(key, IN_ENTRY)
            .map(|entry| entry[3])
            .filter(|code| (1..USER_DEFINED).contains(code))
    }

    pub fn pixel_is_point(&self) -> bool {
        self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT)
    }

    pub fn z_unit_m(&self) -> Option<f64> {
        let stated = self.code(VERTICAL_UNIT).and_then(epsg::unit_m);
        stated.or_else(|| self.code(VERTICAL_CRS).map(epsg::system_unit_m))
    }

    pub fn is_depth(&self) -> bool {
        self.code(VERTICAL_CRS).is_some_and(epsg::is_depth)
    }

    pub fn doubles(&self, key: u16) -> Option<&[f64]> {
        let &[_, _, count, start] = self.find(key, IN_DOUBLES)?;
        self.doubles.get(usize::from(start)..)?.get(..count.into())
    }

    pub fn double(&self, key: u16) -> Option<f64> {
        self.doubles(key)?.first().copied().filter(|value| value.is_finite())
    }

    /// Up to the first bar, which ends a text.
    pub fn text(&self, key: u16) -> Option<&str> {
        self.text.get(usize::from(self.find(key, IN_TEXT)?[3])..)?.split('|').next()
    }
}
