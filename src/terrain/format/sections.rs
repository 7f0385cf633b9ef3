//! The sections of an `.orogen` file that describe the terrain.

use std::io::{self, Seek, Write};

use crate::Result;
use crate::geom::Layout;
use crate::store::Flaw;
use crate::store::container::{Container, ContainerWriter, Kind};
use crate::store::fields::{Field, struct_field, to_bytes};
use crate::terrain::Description;
use crate::terrain::grid::{Georeference, Grid, Quantisation};
use crate::terrain::tile::{MORPH_BAND, NodeRecord};

pub const TERRAIN_FILE: Kind = Kind { magic: *b"OROGEN\r\n", version: 2, name: ".orogen" };
pub const SAMPLE_INDEX: [u8; 4] = *b"TILE";
pub const NODE_INDEX: [u8; 4] = *b"NODE";
pub const BOUNDS_INDEX: [u8; 4] = *b"VERT";
const SHAPE: [u8; 4] = *b"SHAP";
const QUANTISATION: [u8; 4] = *b"QUAN";
const GEOREFERENCE: [u8; 4] = *b"GEOR";
const ASSUMPTIONS: [u8; 4] = *b"NOTE";
const CREDIT: [u8; 4] = *b"CRED";
const MAX_BYTES: usize = 1 << 22;
pub const MAX_CREDIT_BYTES: usize = 4096;

struct Shape {
    size: [u32; 2],
    spacing_m: [f64; 2],
    patch_cells: u32,
    tile_cells: u32,
    morph_band: f32,
    range_m: [f32; 2],
    nodata_count: u64,
    hole_count: u64,
    root: NodeRecord,
    height_curve: String,
}

struct_field!(Shape {
    size,
    spacing_m,
    patch_cells,
    tile_cells,
    morph_band,
    range_m,
    nodata_count,
    hole_count,
    root,
    height_curve
});
struct_field!(Georeference { origin, step, geographic, geo_keys, geo_doubles, geo_text });

impl Field for bool {
    fn put(&self, bytes: &mut Vec<u8>) {
        u8::from(*self).put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        Ok(u8::take(bytes)? != 0)
    }
}

pub fn write(
    file: &mut ContainerWriter<impl Write + Seek>,
    description: &Description,
) -> io::Result<()> {
    let Description { grid, layout, .. } = description;
    let shape = Shape {
        size: [grid.width, grid.height],
        spacing_m: grid.spacing_m,
        patch_cells: layout.patch_cells(),
        tile_cells: layout.tile_cells(),
        morph_band: MORPH_BAND,
        range_m: description.range_m,
        nodata_count: description.nodata_count,
        hole_count: description.hole_count,
        root: description.root,
        height_curve: description.height_curve.clone(),
    };
    file.section(SHAPE, &to_bytes(&shape))?;
    if let Some(quantisation) = &grid.quantisation {
        file.section(QUANTISATION, &to_bytes(quantisation))?;
    }
    if let Some(georeference) = &grid.georeference {
        file.section(GEOREFERENCE, &to_bytes(georeference))?;
    }
    if !grid.credit.is_empty() {
        file.section(CREDIT, &to_bytes(&grid.credit))?;
    }
    file.section(ASSUMPTIONS, &to_bytes(&grid.assumptions))
}

pub fn read(file: &Container) -> Result<Description> {
    let flawed = |cause: &dyn std::fmt::Display| file.damaged("the description", cause);
    let shape: Shape = file.section(SHAPE, MAX_BYTES)?.ok_or_else(|| flawed(&"it is missing"))?;
    let layout =
        Layout::of_stored(shape.size, shape.patch_cells).map_err(|cause| flawed(&cause))?;
    if shape.tile_cells != layout.tile_cells() || shape.morph_band != MORPH_BAND {
        return Err(flawed(&"its tile size or morph band is unknown"));
    }
    let credit: String = file.section(CREDIT, MAX_CREDIT_BYTES + 4)?.unwrap_or_default();
    let grid = Grid {
        width: shape.size[0],
        height: shape.size[1],
        spacing_m: shape.spacing_m,
        quantisation: file.section::<Quantisation>(QUANTISATION, MAX_BYTES)?,
        georeference: file.section(GEOREFERENCE, MAX_BYTES)?,
        assumptions: file.section(ASSUMPTIONS, MAX_BYTES)?.unwrap_or_default(),
        // It is printed, and must not drive the terminal.
        credit: credit.replace(char::is_control, " "),
    };
    grid.check_spacing().map_err(|cause| flawed(&cause))?;
    let Shape { range_m, nodata_count, hole_count, height_curve, root, .. } = shape;
    if !(root.min_m <= range_m[0] && range_m[0] <= range_m[1] && range_m[1] <= root.max_m) {
        return Err(flawed(&"its height range is impossible"));
    }
    let has_vertex_bounds = file.find(BOUNDS_INDEX).is_some();
    Ok(Description {
        grid,
        layout,
        origin: [0; 2],
        detail: 0,
        range_m,
        nodata_count,
        hole_count,
        height_curve,
        root,
        has_vertex_bounds,
    })
}
