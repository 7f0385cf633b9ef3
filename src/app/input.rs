//! The input flags.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use self::value::Names;
use crate::app::scene;
use crate::bake::curve::HeightCurve;
use crate::bake::generator::{Generator, Preset, Recipe};
use crate::bake::voids::Voids;
use crate::formats::geo::Bounds;
use crate::formats::{self, ByteOrder, Encoding, RawType, ReadOptions, ZUnit};
use crate::invent::MAX_DETAIL;
use crate::store::public_name;
use crate::{Error, Result};

#[derive(Args, Clone, Debug)]
pub struct InputArgs {
    /// Elevation files, a folder of tiles, an .orogen file, the URL of one or of a GeoTIFF, or a .toml scene [default: the built-in terrain]
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// The scene's `inputs`, as `scene::parse` passes them on.
    #[arg(long, hide = true)]
    scene_input: Vec<PathBuf>,

    /// Metres between samples
    #[arg(long, value_name = "X[,Z]", value_parser = value::spacing, allow_hyphen_values = true, help_heading = INPUT)]
    spacing: Option<[f64; 2]>,
    /// Metres at stored 0 and at full scale (255, 65535, or 1.0 for floats)
    #[arg(long, value_name = "A,B", value_parser = value::height_range, allow_hyphen_values = true, help_heading = INPUT)]
    height_range: Option<[f64; 2]>,
    /// Height multiplier [default: 1]
    #[arg(long, value_name = "K", value_parser = value::within(1e-6, 1e6), allow_hyphen_values = true, help_heading = INPUT)]
    exaggeration: Option<f64>,
    /// Reshape heights, normalised to their range, by a smooth curve through these points
    #[arg(long, value_name = "X:Y,...", allow_hyphen_values = true, help_heading = INPUT)]
    pub height_curve: Option<HeightCurve>,
    /// Samples in a RAW file [default: a square]
    #[arg(long, value_name = "WxH", value_parser = value::grid_size, help_heading = INPUT)]
    raw_size: Option<[u32; 2]>,
    /// Type of a RAW file's samples
    #[arg(long, value_name = "TYPE", value_parser = value::one_of(RAW_TYPES), ignore_case = true, help_heading = INPUT)]
    raw_type: Option<RawType>,
    /// Byte order of a RAW file
    #[arg(long, value_name = "ORDER", value_parser = value::one_of(BYTE_ORDERS), ignore_case = true, help_heading = INPUT)]
    byte_order: Option<ByteOrder>,
    /// How heights are packed in an RGB image
    #[arg(long, value_parser = value::one_of(ENCODINGS), ignore_case = true, help_heading = INPUT)]
    encoding: Option<Encoding>,
    /// Unit of the stored heights
    #[arg(long, value_name = "UNIT", value_parser = value::one_of(Z_UNITS), ignore_case = true, help_heading = INPUT)]
    z_unit: Option<ZUnit>,
    /// Turn each file upside down, for rows stored from south to north
    #[arg(long, help_heading = INPUT)]
    flip_y: bool,
    /// The stored value that means no data, in place of the file's own
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = INPUT)]
    nodata: Option<f64>,
    /// Fill no-data or leave holes [default: auto, which fills only enclosed voids]
    #[arg(long, value_name = "MODE", value_parser = value::one_of(VOID_MODES), ignore_case = true, help_heading = INPUT)]
    pub voids: Option<Voids>,
    /// Read only this area, in WGS84 degrees
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true, help_heading = INPUT)]
    bounds: Option<Bounds>,
    /// Reproject to this coordinate system
    #[arg(long, value_name = "EPSG:N", value_parser = value::crs, help_heading = INPUT)]
    crs: Option<u16>,
    /// Edits that were saved from this terrain, to lay over it
    #[arg(long, value_name = "F.edits", value_hint = ValueHint::FilePath, help_heading = INPUT)]
    pub edits: Option<PathBuf>,
    /// Levels of invented relief between the samples, each of which halves the cells: 7 takes 30 m to 23 cm
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=i64::from(MAX_DETAIL)), help_heading = INPUT)]
    pub detail: Option<u32>,

    /// Samples in the terrain that is generated when no file is named, or endless [default: 2049]
    #[arg(long, value_name = "N[xM]", value_parser = terrain_size, help_heading = GENERATED)]
    terrain_size: Option<TerrainSize>,
    #[command(flatten)]
    recipe: RecipeArgs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum TerrainSize {
    Samples([u32; 2]),
    Endless,
}

fn terrain_size(text: &str) -> Result<TerrainSize, String> {
    if text.trim().eq_ignore_ascii_case("endless") {
        return Ok(TerrainSize::Endless);
    }
    value::grid_size(text).map(TerrainSize::Samples).map_err(|cause| cause + ", or endless")
}

/// The flags that describe a generated terrain.
#[derive(Args, Clone, Debug)]
pub struct RecipeArgs {
    /// Kind of landscape [default: alpine]
    #[arg(long, value_parser = value::one_of(PRESETS), ignore_case = true, help_heading = GENERATED)]
    preset: Option<Preset>,
    /// The same seed always gives the same terrain
    #[arg(long, default_value_t = 0, hide_default_value = true, help_heading = GENERATED)]
    pub seed: u64,
    /// Samples between the main valleys, 16 to 16384
    #[arg(long, value_name = "SAMPLES", value_parser = value::within(16.0, 16384.0), allow_hyphen_values = true, help_heading = GENERATED)]
    feature_size: Option<f64>,
    /// Generations of valleys, 1 to 16
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=16), help_heading = GENERATED)]
    octaves: Option<u32>,
    /// Relief that each generation adds, relative to the one before, 0.1 to 1.5
    #[arg(long, value_name = "P", value_parser = value::within(0.1, 1.5), allow_hyphen_values = true, help_heading = GENERATED)]
    persistence: Option<f64>,
    /// How many times closer each generation's valleys lie, 1.3 to 4
    #[arg(long, value_name = "L", value_parser = value::within(1.3, 4.0), allow_hyphen_values = true, help_heading = GENERATED)]
    lacunarity: Option<f64>,
}

const INPUT: &str = "Input";
const GENERATED: &str = "Generated terrain";

const RAW_TYPES: Names<RawType> =
    &[("u8", RawType::U8), ("u16", RawType::U16), ("i16", RawType::I16), ("f32", RawType::F32)];
const BYTE_ORDERS: Names<ByteOrder> = &[("little", ByteOrder::Little), ("big", ByteOrder::Big)];
pub const ENCODINGS: Names<Encoding> =
    &[("mapbox", Encoding::Mapbox), ("terrarium", Encoding::Terrarium), ("gsi", Encoding::Gsi)];
const Z_UNITS: Names<ZUnit> =
    &[("m", ZUnit::Metre), ("ft", ZUnit::Foot), ("us-ft", ZUnit::UsSurveyFoot)];
pub const VOID_MODES: Names<Voids> =
    &[("auto", Voids::Auto), ("fill", Voids::Fill), ("hole", Voids::Hole)];
const PRESETS: Names<Preset> = &[
    ("alpine", Preset::Alpine),
    ("hills", Preset::Hills),
    ("islands", Preset::Islands),
    ("canyon", Preset::Canyon),
];

impl InputArgs {
    pub fn seed(&self) -> u64 {
        self.recipe.seed
    }

    pub fn exaggeration(&self) -> f64 {
        self.exaggeration.unwrap_or(1.0)
    }

    /// Everything that decides the stored heights, but for the files' contents and a URL's query.
    pub fn baking_key(&self) -> String {
        let paths: Vec<_> = self
            .terrain_paths()
            .into_iter()
            .map(|path| path.canonicalize().unwrap_or(path))
            .collect();
        format!("{:?}", (paths, self.read_options(), self.terrain_size, &self.recipe))
    }

    /// The files and folders that hold the heights: those on the command line, else the scene's.
    /// None means a generated terrain. URLs are without their secrets.
    pub fn terrain_paths(&self) -> Vec<PathBuf> {
        self.sources().iter().map(|path| public_name(path)).collect()
    }

    /// The same as they were given, to open and never to show.
    pub fn sources(&self) -> Vec<PathBuf> {
        let named: Vec<_> =
            self.inputs.iter().filter(|path| !scene::is_scene(path)).cloned().collect();
        if named.is_empty() { self.scene_input.clone() } else { named }
    }

    /// Every file that the input reads, the scene and all that it names included.
    pub fn files(&self) -> Vec<PathBuf> {
        let scenes = self.inputs.iter().filter(|path| scene::is_scene(path));
        let named =
            scenes.clone().flat_map(|path| scene::Scene::read(path)).flat_map(|it| it.files());
        let others = formats::with_sidecars(named.chain(self.edits.clone()).collect());
        scenes.cloned().chain(formats::files_read(&self.terrain_paths())).chain(others).collect()
    }

    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            spacing_m: self.spacing,
            height_range_m: self.height_range,
            raw_size: self.raw_size,
            raw_type: self.raw_type,
            byte_order: self.byte_order,
            encoding: self.encoding,
            z_unit: self.z_unit,
            flip_y: self.flip_y,
            nodata: self.nodata,
            bounds: self.bounds,
            crs: self.crs,
        }
    }

    /// Whether it is cropped or reprojected.
    pub fn is_reshaped(&self) -> bool {
        self.bounds.is_some() || self.crs.is_some()
    }

    /// The terrain that is generated when no file is named.
    pub fn generator(&self) -> Result<Generator> {
        let TerrainSize::Samples(size) =
            self.terrain_size.unwrap_or(TerrainSize::Samples([2049; 2]))
        else {
            return Err(Error::setting(
                "an endless world cannot be read whole; `orogen generate --origin COL,ROW` writes a window of it",
            ));
        };
        Generator::new(&self.recipe(), size, self.recipe.seed)
    }

    pub fn recipe(&self) -> Recipe {
        self.recipe.recipe(self.spacing, self.height_range)
    }

    /// The lines of a scene that give this endless world.
    pub fn endless_keys(&self) -> String {
        let recipe @ Recipe { feature_size, octaves, persistence, lacunarity, spacing_m, .. } =
            self.recipe();
        let preset = PRESETS.iter().find(|it| it.1 == recipe.preset).map_or("", |it| it.0);
        format!(
            "terrain-size = \"endless\"\npreset = \"{preset}\"\nseed = \"{}\"\n\
             feature-size = {feature_size}\noctaves = {octaves}\npersistence = {persistence}\n\
             lacunarity = {lacunarity}\nspacing = {spacing_m:?}\nheight-range = {:?}\n",
            self.seed(),
            recipe.full_range_m(),
        )
    }

    /// What tells one generated terrain from another, in short.
    pub fn generated_name(&self) -> String {
        let preset = PRESETS.iter().find(|it| it.1 == self.recipe().preset).map_or("", |it| it.0);
        match self.terrain_size.unwrap_or(TerrainSize::Samples([2049; 2])) {
            TerrainSize::Samples([width, height]) => {
                format!("{preset} {} {width}x{height}", self.seed())
            }
            TerrainSize::Endless => format!("{preset} {} endless", self.seed()),
        }
    }

    pub fn is_endless(&self) -> bool {
        self.terrain_size == Some(TerrainSize::Endless) && self.terrain_paths().is_empty()
    }
}

impl RecipeArgs {
    pub fn recipe(&self, spacing_m: Option<[f64; 2]>, height_range_m: Option<[f64; 2]>) -> Recipe {
        let preset = Recipe::of(self.preset.unwrap_or_default());
        Recipe {
            feature_size: self.feature_size.unwrap_or(preset.feature_size),
            octaves: self.octaves.unwrap_or(preset.octaves),
            persistence: self.persistence.unwrap_or(preset.persistence),
            lacunarity: self.lacunarity.unwrap_or(preset.lacunarity),
            spacing_m: spacing_m.unwrap_or(preset.spacing_m),
            height_range_m,
            ..preset
        }
    }
}

/// Parsers of flag values.
pub mod value {
    use clap::builder::{PossibleValuesParser, TypedValueParser};

    use crate::formats::geo::Crs;
    use crate::terrain::grid::MAX_SIDE;

    pub type Names<T> = &'static [(&'static str, T)];

    pub fn within(low: f64, high: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
        move |text| {
            let number = text.trim().parse().ok().filter(|number| (low..=high).contains(number));
            number.ok_or_else(|| format!("'{text}' is not a number from {low} to {high}"))
        }
    }

    pub fn one_of<T: Copy + Send + Sync>(names: Names<T>) -> impl TypedValueParser<Value = T> {
        PossibleValuesParser::new(names.iter().map(|(name, _)| *name)).try_map(|text| {
            let named = names.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text));
            named.map(|&(_, value)| value).ok_or("unknown name")
        })
    }

    pub fn spacing(text: &str) -> Result<[f64; 2], String> {
        let (x, z) = text.split_once(',').unwrap_or((text, text));
        let metres = within(1e-6, 1e7);
        Ok([metres(x)?, metres(z)?])
    }

    pub fn height_range(text: &str) -> Result<[f64; 2], String> {
        let (low, high) = text.split_once(',').ok_or("give two heights, as in 0,2500")?;
        let metres = within(-1e9, 1e9);
        let range_m = [metres(low)?, metres(high)?];
        if (range_m[1] - range_m[0]).abs() < 1e-9 {
            return Err("the two heights must differ".into());
        }
        Ok(range_m)
    }

    pub fn crs(text: &str) -> Result<u16, String> {
        let text = text.trim().to_uppercase();
        let code: u32 = text
            .trim_start_matches("EPSG:")
            .parse()
            .map_err(|_| "give a code, as in EPSG:32632")?;
        let known = code.try_into().ok().filter(|&code| Crs::known(code).is_some());
        known.ok_or_else(|| {
            format!("EPSG:{code} is no map projection or geographic system that Orogen knows")
        })
    }

    pub fn sample(text: &str) -> Result<[i32; 2], String> {
        let (column, row) = text.split_once(',').unwrap_or_default();
        let both = column.trim().parse().ok().zip(row.trim().parse().ok());
        both.map(Into::into).ok_or_else(|| "give a column and a row, as in -2000,350".into())
    }

    pub fn grid_size(text: &str) -> Result<[u32; 2], String> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side =
            |text: &str| text.trim().parse().ok().filter(|side| (2..=MAX_SIDE).contains(side));
        let size = side(width).zip(side(height)).map(<[u32; 2]>::from);
        size.ok_or_else(|| {
            format!("give N or WxH, as in 1025x513, with each side from 2 to {MAX_SIDE}")
        })
    }
}
