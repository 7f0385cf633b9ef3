//! Files that people bring and Orogen does not read, each with advice that works for it.

use super::fault::Fault;

const TRANSLATE: &str = "convert it with `gdal_translate FILE out.tif`";
const UNPACK: &str = "unpack it and open what is inside";
const RASTERISE: &str = "make a raster of it first, in a GIS or with PDAL";
const DOWNLOAD: &str = "download the real file";
const AS_PNG: &str = "save it as a PNG, best with 16 bits of grey";

/// What a kind is called, how its files start, its extensions, and what to do.
type Kind = (&'static str, &'static [&'static [u8]], &'static [&'static str], &'static str);

#[rustfmt::skip]
const KINDS: [Kind; 20] = [
    ("a JPEG image", &[b"\xff\xd8\xff"], &[], AS_PNG),
    ("a picture of another format", &[b"GIF8", b"8BPS", b"DDS "], &["bmp", "tga", "pgm", "ppm", "psd"], AS_PNG),
    ("a JPEG 2000 image", &[b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51"], &[], TRANSLATE),
    ("an ERDAS Imagine file", &[b"EHFA_HEADER_TAG"], &[], TRANSLATE),
    ("a NetCDF or HDF file", &[b"CDF\x01", b"CDF\x02", b"\x89HDF"], &[], "convert it with `gdal_translate -sds FILE out.tif`"),
    ("a DTED tile", &[b"UHL1"], &["dt0", "dt1", "dt2"], TRANSLATE),
    ("a Surfer grid", &[b"DSAA", b"DSBB", b"DSRB"], &[], TRANSLATE),
    ("a GDAL virtual raster", &[b"<VRTDataset"], &[], TRANSLATE),
    ("a Terragen or VTP terrain", &[b"TERRAGEN", b"binterr"], &[], TRANSLATE),
    ("a planetary image", &[b"Object = IsisCube", b"PDS_VERSION_ID", b"LBLSIZE="], &[], TRANSLATE),
    ("a ZMap grid", &[b"!\n!", b"!\r\n!"], &["zmap"], TRANSLATE),
    ("an ECW or MrSID image", &[b"msid"], &["ecw"], "export it as a GeoTIFF from a GIS"),
    ("a GIS raster of another format", &[b"PCIDSK  ", b"GRIB", b"NITF0"], &["dem", "adf", "sdat", "rst", "ers", "hf2", "bag", "grd", "gtx"], TRANSLATE),
    ("a GeoPackage or another database", &[b"SQLite format 3"], &[], "export its raster as a GeoTIFF from a GIS"),
    ("a point cloud", &[b"LASF", b"ASTM-E57"], &[], RASTERISE),
    ("a file of vectors", &[b"\0\0\x27\x0a"], &["geojson", "kml", "dxf"], RASTERISE),
    ("a mesh", &[b"glTF", b"Kaydara FBX", b"ply\n"], &["gltf", "obj", "stl"], "export a heightmap of it, or bake it as an object"),
    ("an archive", &[b"7z\xbc\xaf", b"Rar!", b"\x1f\x8b\x08", b"\xfd7zXZ", b"BZh"], &["tar"], UNPACK),
    ("a baked terrain", &[b"OROGEN"], &[], "rename it to end in .orogen"),
    ("a tree of objects", &[b"OROHLOD"], &[], "give it as the objects of a terrain"),
];

/// The refusal for a file that starts with these bytes or has this extension, if its kind is known.
pub fn refusal(start: &[u8], extension: &str) -> Option<Fault> {
    let by_start =
        KINDS.iter().find(|(_, starts, ..)| starts.iter().any(|it| start.starts_with(it)));
    let (name, .., remedy) = by_start
        .or_else(|| KINDS.iter().find(|(_, _, endings, _)| endings.contains(&extension)))?;
    Some(refused(name, remedy))
}

/// Files that only describe a raster, and may look like the start of one.
pub fn description(start: &[u8], extension: &str) -> Option<Fault> {
    let is_beside = ["hdr", "prj", "tfw", "pgw", "jgw", "wld", "stx"].contains(&extension)
        || start.trim_ascii_start().starts_with(b"<PAMDataset");
    if is_beside {
        return Some(Fault::new("belongs to the raster beside it; open that file"));
    }
    start.starts_with(b"[general]").then(|| refused("a grid of R's raster package", TRANSLATE))
}

fn refused(name: &str, remedy: &str) -> Fault {
    Fault::new(format_args!("is {name}, which Orogen does not read as heights; {remedy}"))
}

/// What failed downloads leave under the wanted file's name.
pub fn stand_in(start: &[u8]) -> Option<Fault> {
    let text = start.trim_ascii_start().to_ascii_lowercase();
    let name = if text.starts_with(b"<!doctype html") || text.starts_with(b"<html") {
        "a web page"
    } else if text.starts_with(b"<?xml") && text.windows(7).any(|tag| tag == b"<error>") {
        "a server's error message"
    } else {
        text.starts_with(b"version https://git-lfs").then_some("a Git LFS pointer")?
    };
    Some(Fault::new(format_args!("is {name}, not elevation data; {DOWNLOAD}")))
}
