//! Colour images, which are grey or hold heights packed in red, green and blue.

use std::ops::{ControlFlow, Range};

use super::options::{Encoding, ReadOptions};
use super::pixels::{Packing, Sample};
use super::raster::{Meaning, Raster};
use super::web_tile::WebTile;
use crate::advice::Setting;
use crate::terrain::grid::Quantisation;
use crate::{Error, Result};

const ENCODINGS: [Encoding; 3] = [Encoding::Mapbox, Encoding::Terrarium, Encoding::Gsi];
/// From below the deepest trench to above the highest summit.
pub const EARTHLY_M: Range<f32> = -12_000.0..9_500.0;
/// From below Japan's deepest quarry to above Mount Fuji.
const JAPANESE_M: Range<f32> = -200.0..4_000.0;

impl Encoding {
    pub(super) fn packing(self) -> Packing {
        if self == Self::Gsi { Packing::Signed } else { Packing::Unsigned }
    }

    pub(super) fn scale(self) -> Quantisation {
        match self {
            Self::Mapbox => Quantisation { step_m: 0.1, offset_m: -10_000.0 },
            Self::Terrarium => Quantisation { step_m: 1.0 / 256.0, offset_m: -32_768.0 },
            Self::Gsi => Quantisation { step_m: 0.01, offset_m: 0.0 },
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mapbox => "Mapbox terrain-RGB",
            Self::Terrarium => "Terrarium",
            Self::Gsi => "GSI",
        }
    }

    /// Whether a colour, as an unsigned number, can be this packing's.
    fn is_plausible(self, code: f32) -> bool {
        const GSI_VOID: f32 = (1 << 23) as f32;
        match self {
            Self::Gsi if code >= GSI_VOID => {
                code == GSI_VOID || JAPANESE_M.contains(&(0.01 * (code - 2.0 * GSI_VOID)))
            }
            Self::Gsi => JAPANESE_M.contains(&(0.01 * code)),
            _ => EARTHLY_M.contains(&self.scale().height_m(code.into())),
        }
    }
}

/// Decides for all colour images together, so that tiles cannot disagree.
pub fn interpret(
    rasters: &mut [Raster],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<()> {
    let is_packable =
        |raster: &Raster| raster.meaning == Meaning::Colour && raster.pixels.sample == Sample::U8;
    if options.encoding.is_some()
        && let Some(other) = rasters.iter().find(|raster| !is_packable(raster))
    {
        return Err(Error::file(&other.path, "is not an 8-bit RGB image")
            .advising("leave out {}", [Setting::Encoding]));
    }
    let mut packable: Vec<_> = rasters.iter_mut().filter(|raster| is_packable(raster)).collect();
    let encoding = match options.encoding {
        None if !packable.is_empty() => guess(&mut packable, notes)?,
        stated => stated,
    };
    for raster in rasters.iter_mut().filter(|raster| raster.meaning == Meaning::Colour) {
        let encoding = encoding.filter(|_| is_packable(raster));
        raster.pixels.packing = encoding.map(Encoding::packing);
        raster.meaning = encoding.map_or(Meaning::Relative, |known| Meaning::Scaled(known.scale()));
        raster.vertical.unit_m = encoding.map(|_| 1.0).or(raster.vertical.unit_m);
    }
    Ok(())
}

/// Counts of pixels.
#[derive(Default)]
struct Evidence {
    total: u64,
    coloured: u64,
    /// For each of [`ENCODINGS`].
    implausible: [u64; 3],
    /// Those that are not black, which broken pixels often are.
    lit: u64,
    /// Of those, the ones that Mapbox's packing puts in the deep sea or above any summit of Japan.
    unlike_japan: u64,
    /// And the ones that it puts in the deepest trenches, as it does GSI's plains.
    abyssal: u64,
    /// The sum of the differences between neighbours, in Mapbox's metres.
    steps_m: f64,
}

impl Evidence {
    fn add(&mut self, codes: &[f32]) {
        for &code in codes.iter().filter(|code| !code.is_nan()) {
            let [_, red, green, blue] = (code as u32).to_be_bytes();
            self.total += 1;
            // Dithering and colour conversion leave grey a level or two off.
            self.coloured += u64::from(red.abs_diff(green).max(red.abs_diff(blue)) > 2);
            for (count, encoding) in self.implausible.iter_mut().zip(ENCODINGS) {
                *count += u64::from(!encoding.is_plausible(code));
            }
            if code > 0.0 {
                let height_m = Encoding::Mapbox.scale().height_m(code.into());
                self.lit += 1;
                self.unlike_japan += u64::from(!(-1000.0..JAPANESE_M.end).contains(&height_m));
                self.abyssal += u64::from(height_m < -8000.0);
            }
        }
        let pairs = codes.windows(2).filter(|pair| pair[0] > 0.0 && pair[1] > 0.0);
        let steps = pairs.map(|pair| f64::from(pair[0] - pair[1]).abs());
        self.steps_m += 0.1 * steps.sum::<f64>();
    }

    /// Real tiles have a few broken pixels.
    fn is_rare(&self, count: u64) -> bool {
        count * 200 <= self.total
    }

    /// The same colours are land in GSI's packing, and ten times as steep or a sea bed in Mapbox's.
    fn choose(&self, raster: &Raster) -> Result<Encoding, &'static str> {
        let tile = WebTile::of(raster);
        let spacing_m = tile.map_or(30.0, |tile| tile.spacing_m(raster.size[0]));
        let slope = self.steps_m / (spacing_m * self.total as f64);
        let [is_sunken, is_abyssal] = [self.unlike_japan, self.abyssal].map(|it| 2 * it > self.lit);
        let ambiguous = Err("is in colour, and more than one packing gives heights found on Earth");
        let may_be_japan = tile.map(WebTile::is_near_japan);
        match (self.implausible.map(|count| self.is_rare(count)), may_be_japan) {
            ([_, true, _], _) => Ok(Encoding::Terrarium),
            ([true, _, true], Some(true)) if slope > 2.0 || is_sunken => Ok(Encoding::Gsi),
            ([true, _, true], Some(true)) if slope > 0.7 => ambiguous,
            ([true, _, true], None) if is_abyssal || slope > 0.7 && is_sunken => ambiguous,
            ([true, ..], _) => Ok(Encoding::Mapbox),
            ([.., true], Some(true)) => Ok(Encoding::Gsi),
            _ => Err("is in colour, and no packing clearly gives heights found on Earth"),
        }
    }
}

/// `None` means grey.
fn guess(rasters: &mut [&mut Raster], notes: &mut Vec<String>) -> Result<Option<Encoding>> {
    const ENOUGH_COLOURED: u64 = 1 << 20;
    let mut evidence = Evidence::default();
    let mut first_coloured = None;
    for (number, raster) in rasters.iter_mut().enumerate() {
        raster.pixels.packing = Some(Packing::Unsigned);
        let flow = raster.scan(|codes| {
            evidence.add(codes);
            if evidence.coloured > ENOUGH_COLOURED {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        first_coloured = first_coloured.or((evidence.coloured > 0).then_some(number));
        if flow.is_break() {
            break;
        }
    }
    let Some(raster) = first_coloured.map(|number| &rasters[number]) else {
        return Ok(None);
    };
    let encoding = evidence.choose(raster).map_err(|cause| {
        let choices = ["mapbox", "terrarium", "gsi"].map(|name| Setting::Encoding.to(name));
        Error::file(&raster.path, cause)
            .advising("give {}, {} or {}, or export the heights as greyscale", choices)
    })?;
    notes.push(format!(
        "Colours are read as {} heights, the only plausible reading; {} overrides.",
        encoding.name(),
        Setting::Encoding
    ));
    Ok(Some(encoding))
}
