//! GDAL's XML: the metadata inside a TIFF, and an `.aux.xml` file beside any raster.

use glam::DAffine2;
use roxmltree::{Document, Node};

use super::fault::{Decoded, Fault};
use super::geo::{epsg, placement};
use super::text;

/// The parser recurses. GDAL's and ArcGIS's files nest less than ten deep.
const MAX_DEPTH: i32 = 64;

/// What either kind says of the first band, and of the raster.
#[derive(Default)]
pub struct Metadata {
    pub nodata: Option<f64>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub unit_m: Option<f64>,
    /// Bands, counted from 0, each with its colour or `alpha`, in lower case.
    pub colours: Vec<(usize, String)>,
    pub wkt: Option<String>,
    pub to_map: Option<DAffine2>,
}

pub fn nodata(word: &str) -> Option<f64> {
    word.trim().replace(',', ".").parse().ok()
}

/// The parser recurses, so it must be asked first.
pub fn nests_too_deep(xml: &str) -> bool {
    let mut depth = 0;
    xml.split('<').skip(1).any(|tag| {
        let is_leaf = tag.starts_with(['?', '!'])
            || tag.split('>').next().is_some_and(|it| it.ends_with('/'));
        depth = (depth + if tag.starts_with('/') { -1 } else { i32::from(!is_leaf) }).max(0);
        depth > MAX_DEPTH
    })
}

impl Metadata {
    pub fn parse(xml: &str) -> Decoded<Self> {
        if nests_too_deep(xml) {
            return Err(Fault::new("its elements nest too deep"));
        }
        let document = Document::parse(xml.trim()).map_err(Fault::new)?;
        let mut metadata = Self::default();
        for node in document.descendants() {
            let value = node.text().unwrap_or_default().trim();
            let number = |node: Node<'_, '_>, name| node.attribute(name)?.parse::<usize>().ok();
            let band = node.parent().and_then(|band| number(band, "band")?.checked_sub(1));
            match (node.tag_name().name(), band) {
                ("Item", _) => {
                    if let Some((band, role)) = number(node, "sample").zip(node.attribute("role")) {
                        metadata.set(band, role, value);
                    }
                }
                ("SRS" | "WKT", None) if metadata.wkt.is_none() && !value.is_empty() => {
                    metadata.wkt = Some(value.into())
                }
                ("GeoTransform", None) => {
                    let numbers: Option<Vec<_>> = value.split(',').map(text::number).collect();
                    let Some(&[x, a, b, y, d, e]) = numbers.as_deref() else {
                        return Err(Fault::new("its GeoTransform is not six numbers"));
                    };
                    metadata.to_map =
                        Some(placement::centred(DAffine2::from_cols_array(&[a, d, b, e, x, y])));
                }
                (name, Some(band)) => metadata.set(band, &name.to_lowercase(), value),
                _ => {}
            }
        }
        Ok(metadata)
    }

    fn set(&mut self, band: usize, role: &str, value: &str) {
        match (role, band) {
            ("nodatavalue", 0) => self.nodata = nodata(value),
            ("scale", 0) => self.scale = text::number(value),
            ("offset", 0) => self.offset = text::number(value),
            ("unittype", 0) => self.unit_m = epsg::named_unit_m(value),
            ("colorinterp", _) => self.colours.push((band, value.to_lowercase())),
            _ => {}
        }
    }

    pub fn band_of(&self, colour: &str) -> Option<usize> {
        self.colours.iter().find(|(_, name)| name == colour).map(|&(band, _)| band)
    }
}
