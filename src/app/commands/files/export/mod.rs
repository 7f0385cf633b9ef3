//! `orogen export`: heightmaps, meshes and pictures of the ground for other tools.

mod args;
mod engine;
pub mod heightmap;
mod maps;
mod meshes;
mod report;

use std::path::{Path, PathBuf};

pub use self::args::ExportArgs;
use self::engine::Engine;
use self::heightmap::Heightmap;
use self::report::Report;
use super::unreal;
use crate::app::{console, load};
use crate::bake::voids::Voids;
use crate::formats::Summary;
use crate::formats::write::{self, Adjustments, Format};
use crate::store::refuse_overwriting;
use crate::terrain::grid::RowSource;
use crate::{Error, Result};

pub fn run(arguments: &ExportArgs) -> Result<()> {
    let ExportArgs { output, engine, input, .. } = arguments;
    let target = &engine.map_or(Ok(output.clone()), |engine| engine.target(output))?;
    let format = heightmap_format(arguments, target)?;
    let maps = maps::files(target, &arguments.maps, *engine);
    let inputs = [input.files(), arguments.surface.files()].concat();
    let mut outputs = [target].into_iter().chain(maps.iter().map(|map| &map.path));
    outputs.try_for_each(|path: &PathBuf| refuse_overwriting(path, &inputs))?;

    for stale in crate::formats::overriding(target) {
        console::warn_once(&format!("{} would override the new file; remove it.", stale.display()));
    }

    let mut source = load::rows(input)?;
    let last = [source.grid().width - 1, source.grid().height - 1];
    let size = arguments.landscape.or_else(|| Some((*engine)?.size(source.grid())));
    if arguments.hlod {
        meshes::hlod_options(arguments).check(source.grid())?;
    }
    let painter = (arguments.hlod || !maps.is_empty()).then(|| arguments.painter()).transpose()?;
    let mut report = match (format, &painter) {
        (Some(format), _) => heightmap(arguments, source.as_mut(), target, format, size)?,
        (None, Some(painter)) if arguments.hlod => {
            meshes::hlod(arguments, source.as_mut(), painter)?
        }
        (None, _) => meshes::chunks(arguments, source.as_mut())?,
    };
    if let Some(painter) = painter.filter(|_| !maps.is_empty()) {
        let size = arguments.map_size.or(size).unwrap_or(last.map(|last| last + 1));
        maps::write(&maps, &painter, last, size)?;
        report.json["maps"] = maps.iter().map(|map| map.path.to_string_lossy()).collect();
        let wrote = maps.iter().map(|map| format!("Wrote {}: {}", map.path.display(), map.legend));
        report.lines.splice(1..1, wrote);
    }
    report.print(arguments.json);
    Ok(())
}

/// `None` for meshes. Refuses flags that do not go with the file.
fn heightmap_format(arguments: &ExportArgs, target: &Path) -> Result<Option<Format>> {
    let ExportArgs { hlod, landscape, engine, .. } = *arguments;
    let name = target.display();
    let is_glb = target.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("glb"));
    let format = Format::of(target);
    Err(Error::setting(if hlod && !is_glb {
        format!("{name}: --hlod writes a .glb file")
    } else if format.is_none() && !is_glb {
        format!("{name}: name a .png, .r16, .r32, .exr, .tif or .glb file to write")
    } else if landscape.is_some() && is_glb {
        "--landscape sizes a heightmap; leave it out, or write a .png or .r16 file".into()
    } else if landscape.is_some() && engine.is_some_and(|it| it != Engine::Unreal) {
        "--landscape is a size of Unreal's; leave it out, and --for chooses one".into()
    } else {
        return landscape.map_or(Ok(()), unreal::check_size).map(|()| format);
    }))
}

fn heightmap(
    arguments: &ExportArgs,
    source: &mut dyn RowSource,
    target: &Path,
    format: Format,
    size: Option<[u32; 2]>,
) -> Result<Report> {
    let input = &arguments.input;
    let engine = arguments.engine.or(arguments.landscape.map(|_| Engine::Unreal));
    let summary = Summary::of(source, |_, _| {})?;
    let keeps_nodata =
        format == Format::GeoTiff && input.voids != Some(Voids::Fill) && size.is_none();
    let fill = summary.nodata_count > 0 && !keeps_nodata;
    load::note_filled(if fill { summary.nodata_count } else { 0 });
    let exaggeration = input.exaggeration();
    let is_respaced = input.read_options().spacing_m.is_some();
    let had_place = source.grid().georeference.is_some();
    let mut rows = write::prepared(source, Adjustments { fill, exaggeration, is_respaced, size })?;
    if format == Format::GeoTiff && had_place && rows.grid().georeference.is_none() {
        console::note(
            "note: the input's coordinate system cannot hold this --spacing, so the file has the \
             spacing and no place.",
        );
    }
    let extremes_m =
        [summary.min_m, summary.max_m].map(|height_m| (f64::from(height_m) * exaggeration) as f32);
    // An editor's scale is worked out from the lowest and the highest point, so the range is theirs.
    let quantisation = rows.grid().quantisation.filter(|_| engine.is_none());
    let range_m = write::lossless_range_m(extremes_m, quantisation);
    Heightmap { target, format, range_m, engine }.write(rows.as_mut())
}
