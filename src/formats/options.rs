//! What the user can say about an input, in place of a guess.

use super::geo::Bounds;

/// Overrides for reading.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub spacing_m: Option<[f64; 2]>,
    /// Metres at stored 0 and at full scale.
    pub height_range_m: Option<[f64; 2]>,
    pub raw_size: Option<[u32; 2]>,
    pub raw_type: Option<RawType>,
    pub byte_order: Option<ByteOrder>,
    pub encoding: Option<Encoding>,
    pub z_unit: Option<ZUnit>,
    /// The first stored row is the southern one.
    pub flip_y: bool,
    /// The stored value that means no data, in place of the one that the file declares.
    pub nodata: Option<f64>,
    pub bounds: Option<Bounds>,
    /// The EPSG code of the system to reproject to.
    pub crs: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawType {
    U8,
    U16,
    I16,
    F32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub(super) const NATIVE: Self =
        if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

/// A way to pack a height into red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Mapbox,
    Terrarium,
    /// That of Japan's Geospatial Information Authority.
    Gsi,
}

/// A unit of length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZUnit {
    Metre,
    Foot,
    UsSurveyFoot,
}

impl ZUnit {
    pub(super) fn metres(self) -> f64 {
        match self {
            Self::Metre => 1.0,
            Self::Foot => 0.3048,
            Self::UsSurveyFoot => 1200.0 / 3937.0,
        }
    }
}
