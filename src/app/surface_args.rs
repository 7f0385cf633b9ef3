//! The flags that colour the ground.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueHint};

use crate::app::console;
use crate::app::input::value::within;
use crate::formats::{open_drape, read_picture, with_sidecars};
use crate::terrain::drape::DrapeSource;
use crate::terrain::grid::Grid;
use crate::{Band, Drape, Error, GroundColors, Layer, Picture, Result, Terrain};

const SURFACE: &str = "Ground colours";
const DEFAULT_LAYER_SIZE_M: f64 = 16.0;

#[derive(Clone, Debug)]
struct Bands(Vec<Band>);

#[derive(Args, Clone, Debug)]
pub struct SurfaceArgs {
    /// Colours by height, each with the metres at which it starts
    #[arg(long, value_name = "M:#RRGGBB,...", value_parser = bands, allow_hyphen_values = true, help_heading = SURFACE)]
    bands: Option<Bands>,
    /// The height over which one band turns into the next
    #[arg(long, value_name = "M", default_value_t = 0.0, value_parser = within(0.0, 1e9), help_heading = SURFACE)]
    band_blend: f64,
    /// A PNG or JPEG texture; give up to four
    #[arg(long, value_name = "IMAGE", value_hint = ValueHint::FilePath, help_heading = SURFACE)]
    layer: Vec<PathBuf>,
    /// Metres before a layer repeats, for all or for each [default: 16]
    #[arg(long, value_name = "M,...", value_delimiter = ',', value_parser = within(1e-3, 1e7), help_heading = SURFACE)]
    layer_size: Vec<f64>,
    /// An image of the whole terrain whose red, green, blue and alpha weigh the layers
    #[arg(long, value_name = "IMAGE", value_hint = ValueHint::FilePath, help_heading = SURFACE)]
    splat: Option<PathBuf>,
    /// A colour image or orthophoto to lay over the terrain: PNG, JPEG or TIFF
    #[arg(long, value_name = "IMAGE", value_hint = ValueHint::FilePath, help_heading = SURFACE)]
    drape: Option<PathBuf>,
}

impl SurfaceArgs {
    pub fn files(&self) -> Vec<PathBuf> {
        with_sidecars(self.layer.iter().chain(&self.splat).chain(&self.drape).cloned().collect())
    }

    pub fn is_natural(&self) -> bool {
        self.bands.is_none() && self.files().is_empty()
    }

    pub fn load(&self, terrain: &Terrain) -> Result<GroundColors> {
        self.check_counts()?;
        let layer = |(index, path): (usize, &PathBuf)| {
            let size_m = self.layer_size.get(index).or(self.layer_size.first());
            Ok(Layer::new(
                Arc::new(read_picture(path)?.0),
                size_m.copied().unwrap_or(DEFAULT_LAYER_SIZE_M),
            ))
        };
        let drape = |path: &PathBuf| {
            let source = drape_source(path, &terrain.description().grid)?;
            Drape::bake(source, &path.display().to_string())
        };
        let surface = GroundColors {
            bands: self.bands.clone().map(|bands| bands.0).unwrap_or_default(),
            band_blend_m: self.band_blend,
            layers: self.layer.iter().enumerate().map(layer).collect::<Result<_>>()?,
            splat: self.splat.as_deref().map(|path| self.read_splat(path)).transpose()?,
            drape: self.drape.as_ref().map(drape).transpose()?,
        };
        let side = surface.layer_side_px();
        for (path, Layer { picture, .. }) in self.layer.iter().zip(&surface.layers) {
            let ([width, height], name) = (picture.size, path.display());
            if picture.size != [side; 2] {
                console::note(format_args!(
                    "note: {name} is {width} × {height}; layers share one square size, so it is \
                     resized to {side} × {side}."
                ));
            }
        }
        Ok(surface)
    }

    fn check_counts(&self) -> Result<()> {
        let (layers, sizes) = (self.layer.len(), self.layer_size.len());
        Err(Error::setting(match layers {
            0 if self.splat.is_some() => "--splat weighs layers; give at least one --layer".into(),
            _ if layers > GroundColors::MAX_LAYERS => {
                format!("{layers} layers were given; 4 is the most")
            }
            2.. if self.splat.is_none() => {
                format!("{layers} layers need a --splat map to weigh them")
            }
            _ if sizes > 1 && sizes != layers => {
                format!("--layer-size has {sizes} sizes for {layers} layers; give one, or one each")
            }
            _ => return Ok(()),
        }))
    }

    fn read_splat(&self, path: &Path) -> Result<Arc<Picture>> {
        let ((mut splat, channels), layers) = (read_picture(path)?, self.layer.len());
        let is_grey = channels < 3;
        if layers > if is_grey { 2 } else { channels } {
            let has = if is_grey { "is grey" } else { "has no alpha channel" };
            let needs = if layers == 4 { "RGBA" } else { "RGB" };
            return Err(Error::file(
                path,
                format_args!(
                    "{has}, and {layers} layers need an {needs} splat map, a channel each"
                ),
            ));
        }
        if is_grey && layers == 2 {
            splat.pixels.iter_mut().for_each(|pixel| pixel[0] = u8::MAX - pixel[0]);
        }
        Ok(Arc::new(splat))
    }
}

/// Opens an image to lay over `grid`, and prints what was assumed.
pub fn drape_source(path: &Path, grid: &Grid) -> Result<DrapeSource> {
    let (source, note) = open_drape(path, grid)?;
    note.inspect(|note| console::note(format_args!("note: {note}")));
    Ok(source)
}

fn bands(text: &str) -> Result<Bands, String> {
    let band = |text: &str| {
        let (height_m, color) = text.split_once(':')?;
        let digits = Some(color.trim().trim_start_matches('#')).filter(|it| it.len() == 6)?;
        let [_, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        Some(Band::new(within(-1e9, 1e9)(height_m).ok()?, rgb))
    };
    let explained = |text| {
        band(text).ok_or(format!("'{text}' is not a height and a colour, as in 200:#4a7a3a"))
    };
    let mut bands: Vec<_> = text.split(',').map(explained).collect::<Result<_, _>>()?;
    bands.sort_by(|a, b| a.height_m.total_cmp(&b.height_m));
    if bands.len() > GroundColors::MAX_BANDS {
        return Err(format!("there can be at most {} bands", GroundColors::MAX_BANDS));
    }
    Ok(Bands(bands))
}
