//! The terrain as a `.glb` file: chunks with levels of detail, or a quadtree.

use glam::UVec2;
use serde_json::json;

use super::args::ExportArgs;
use super::report::Report;
use crate::Result;
use crate::app::{console, load};
use crate::formats::write::{self, ChunkLayout, HlodCounts, HlodOptions, MeshCounts};
use crate::render::paint::{Lattice, Painter};
use crate::terrain::grid::RowSource;

pub fn chunks(arguments: &ExportArgs, source: &mut dyn RowSource) -> Result<Report> {
    let ExportArgs { output, input, .. } = arguments;
    let layout = ChunkLayout::new(arguments.chunk_size, &arguments.strides)?;
    let voids = input.voids.unwrap_or_default();
    let MeshCounts { chunks, meshes, filled } =
        write::write_meshes(source, output, &layout, voids, input.exaggeration())?;
    load::note_filled(filled);
    let output = output.to_string_lossy();
    Ok(Report {
        json: json!({"output": output, "chunks": chunks, "meshes": meshes}),
        lines: vec![format!("Wrote {output}: {chunks} chunks, {meshes} meshes")],
    })
}

pub fn hlod_options(arguments: &ExportArgs) -> HlodOptions {
    HlodOptions {
        chunk_size: arguments.chunk_size,
        border_vertices: arguments.border_vertices,
        kept_share: arguments.keep,
        texture_side: arguments.texture_size,
        voids: arguments.input.voids.unwrap_or_default(),
        exaggeration: arguments.input.exaggeration(),
    }
}

pub fn hlod(
    arguments: &ExportArgs,
    source: &mut dyn RowSource,
    painter: &Painter,
) -> Result<Report> {
    let options = hlod_options(arguments);
    let texture = |span: [[u32; 2]; 2]| {
        let [first, last] = span.map(|corner| UVec2::from(corner).as_dvec2());
        let step = (last - first) / f64::from(options.texture_side - 1);
        let paints =
            painter.paint(Lattice { first, step, size: UVec2::splat(options.texture_side) })?;
        Ok(paints.iter().map(|paint| paint.color).collect())
    };
    let bar = console::progress_bar("Simplifying", 1);
    let progress = |done: usize, total: usize| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    let HlodCounts { nodes, levels, triangles } =
        write::write_hlod(source, &arguments.output, &options, &texture, &progress)?;
    bar.finish_and_clear();
    let output = arguments.output.to_string_lossy();
    Ok(Report {
        json: json!({"output": output, "nodes": nodes, "levels": levels, "triangles": triangles}),
        lines: vec![format!(
            "Wrote {output}: {nodes} nodes on {levels} levels, {triangles} triangles"
        )],
    })
}
