//! `orogen export`: heightmaps and meshes for other tools.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::unreal;
use crate::app::input::{InputArgs, value};
use crate::app::{console, load};
use crate::bake::voids::Voids;
use crate::formats::Summary;
use crate::formats::write::{self, Adjustments, ChunkLayout, Format, HlodOptions};
use crate::store::refuse_overwriting;
use crate::terrain::grid::{Grid, MAX_SIDE, RowSource};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The file to write: .png (16-bit), .r16, .r32, .tif or .glb
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Resample a heightmap to this Unreal Landscape size
    #[arg(long, value_name = "N[xM]", value_parser = value::grid_size)]
    landscape: Option<[u32; 2]>,
    /// Samples along the side of a .glb chunk
    #[arg(long, value_name = "N", default_value_t = 241, value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_SIDE)))]
    chunk_size: u32,
    /// Sample strides of a .glb chunk's levels of detail; each must divide the chunk size less one
    #[arg(long, value_name = "A,B,...", default_value = "1", value_delimiter = ',')]
    strides: Vec<u32>,
    /// Write a .glb file as a quadtree of simplified, coloured meshes
    #[arg(long, conflicts_with_all = ["strides", "landscape"])]
    hlod: bool,
    /// With --hlod: vertices along each side of a node, corners included
    #[arg(long, value_name = "N", default_value_t = 121, requires = "hlod", value_parser = clap::value_parser!(u32).range(2..))]
    border_vertices: u32,
    /// With --hlod: the share of each node's triangles that is kept
    #[arg(long, value_name = "SHARE", default_value_t = 0.25, requires = "hlod", value_parser = value::within(0.0, 1.0), allow_hyphen_values = true)]
    keep: f64,
    /// With --hlod: texels along the side of each node's texture
    #[arg(long, value_name = "N", default_value_t = 256, requires = "hlod", value_parser = clap::value_parser!(u32).range(2..=4096))]
    texture_size: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(arguments: &ExportArgs) -> Result<()> {
    let target = &arguments.output;
    refuse_overwriting(target, &arguments.input.files())?;
    let is_glb = target.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("glb"));
    match Format::of(target) {
        _ if arguments.hlod && is_glb => export_hlod(arguments),
        _ if arguments.hlod => {
            Err(Error::setting(format_args!("{}: --hlod writes a .glb file", target.display())))
        }
        Some(format) => export_heightmap(arguments, format),
        None if is_glb => export_meshes(arguments),
        None => Err(Error::setting(format_args!(
            "{}: name a .png, .r16, .r32, .tif or .glb file to write",
            target.display()
        ))),
    }
}

fn export_meshes(arguments: &ExportArgs) -> Result<()> {
    let ExportArgs { output, input, .. } = arguments;
    if arguments.landscape.is_some() {
        return Err(Error::setting(
            "--landscape sizes a heightmap; leave it out, or write a .png or .r16 file",
        ));
    }
    let layout = ChunkLayout::new(arguments.chunk_size, &arguments.strides)?;
    let mut source = load::rows(input)?;
    let voids = input.voids.unwrap_or_default();
    let counts =
        write::write_meshes(source.as_mut(), output, &layout, voids, input.exaggeration())?;
    load::note_filled(counts.filled);
    if arguments.json {
        console::print(
            json!({"output": output.to_string_lossy(), "chunks": counts.chunks, "meshes": counts.meshes}),
        );
    } else {
        console::print(format_args!(
            "Wrote {}: {} chunks, {} meshes",
            output.display(),
            counts.chunks,
            counts.meshes
        ));
    }
    Ok(())
}

fn export_hlod(arguments: &ExportArgs) -> Result<()> {
    let ExportArgs { output, input, .. } = arguments;
    let options = HlodOptions {
        chunk_size: arguments.chunk_size,
        border_vertices: arguments.border_vertices,
        kept_share: arguments.keep,
        texture_side: arguments.texture_size,
        voids: input.voids.unwrap_or_default(),
        exaggeration: input.exaggeration(),
    };
    let (mut source, bar) = (load::rows(input)?, console::progress_bar("Simplifying", 1));
    let progress = |done: usize, total: usize| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    let write::HlodCounts { nodes, levels, triangles, filled } =
        write::write_hlod(source.as_mut(), output, &options, &progress)?;
    bar.finish_and_clear();
    load::note_filled(filled);
    let output = output.to_string_lossy();
    if arguments.json {
        console::print(
            json!({"output": output, "nodes": nodes, "levels": levels, "triangles": triangles}),
        );
    } else {
        console::print(format_args!(
            "Wrote {output}: {nodes} nodes on {levels} levels, {triangles} triangles"
        ));
    }
    Ok(())
}

fn export_heightmap(arguments: &ExportArgs, format: Format) -> Result<()> {
    let ExportArgs { output, input, landscape, .. } = arguments;
    landscape.map_or(Ok(()), unreal::check_size)?;
    let mut source = load::rows(input)?;
    let summary = Summary::of(source.as_mut(), |_, _| {})?;
    let keeps_nodata =
        format == Format::GeoTiff && input.voids != Some(Voids::Fill) && landscape.is_none();
    let fill = summary.nodata_count > 0 && !keeps_nodata;
    load::note_filled(if fill { summary.nodata_count } else { 0 });
    let exaggeration = input.exaggeration();
    let mut rows =
        write::prepared(source.as_mut(), Adjustments { fill, exaggeration, size: *landscape })?;
    let extremes_m =
        [summary.min_m, summary.max_m].map(|height_m| (f64::from(height_m) * exaggeration) as f32);
    // Unreal's Z scale is worked out from the lowest and the highest point, so the range is theirs.
    let quantisation = rows.grid().quantisation.filter(|_| landscape.is_none());
    let heightmap = Heightmap {
        target: output,
        format,
        range_m: write::lossless_range_m(extremes_m, quantisation),
    };
    heightmap.write_and_report(rows.as_mut(), landscape.is_some(), arguments.json)
}

/// A heightmap file to write.
pub struct Heightmap<'a> {
    pub target: &'a Path,
    pub format: Format,
    /// What the 16-bit formats span.
    pub range_m: [f64; 2],
}

impl Heightmap<'_> {
    /// Writes the file, and prints the flags that restore its scale.
    pub fn write_and_report(
        &self,
        source: &mut dyn RowSource,
        for_unreal: bool,
        json: bool,
    ) -> Result<()> {
        let Self { target, format, range_m } = *self;
        let Grid { width, height, spacing_m, .. } = *source.grid();
        let bar = console::progress_bar("Writing", height.into());
        write::write_heightmap(source, target, format, range_m, &|rows| {
            bar.set_position(rows.into())
        })?;
        bar.finish_and_clear();

        let [low_m, high_m] = if format.is_quantised() { range_m } else { [0.0, 1.0] };
        let mut flags =
            format!("--height-range={low_m},{high_m} --spacing={},{}", spacing_m[0], spacing_m[1]);
        if matches!(format, Format::R16 | Format::R32) {
            flags += &format!(" --raw-size={width}x{height}");
        }
        let scale = for_unreal.then(|| unreal::scale(spacing_m, range_m));
        if json {
            console::print(json!({
                "output": target.to_string_lossy(),
                "width": width,
                "height": height,
                "spacing_m": spacing_m,
                "height_range_m": [low_m, high_m],
                "flags": flags,
                "unreal_scale": scale,
            }));
            return Ok(());
        }
        let stored = if format.is_quantised() {
            format!("0 to 65535 for {low_m} to {high_m} m")
        } else {
            "heights in metres".into()
        };
        console::print(format_args!(
            "Wrote {}: {width} × {height} samples, {stored}",
            target.display()
        ));
        console::print(format_args!("Restore with: {flags}"));
        if let Some([x, y, z]) = scale {
            console::print(format_args!("Unreal scale: X {x:.4}, Y {y:.4}, Z {z:.4}"));
        }
        Ok(())
    }
}
