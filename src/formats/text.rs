//! Text, as editors on any system save it.

use std::io::Read;
use std::path::Path;

use super::fault::{Decoded, Fault};
use super::whole::Limit;

/// Scenes, and the files beside a raster.
pub const SETTINGS: Limit = Limit { mib: 1, kind: "a settings file" };

/// UTF-8, or UTF-16 that starts with its mark, as UTF-8. Other bytes become U+FFFD.
pub(super) fn decoder<R: Read>(bytes: R) -> encoding_rs_io::DecodeReaderBytes<R, Vec<u8>> {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(bytes)
}

pub(super) fn decode(bytes: &[u8]) -> String {
    let mut text = String::new();
    // Memory cannot fail to be read.
    let _ = decoder(bytes).read_to_string(&mut text);
    text
}

/// Reads a whole file, with every line ending as `\n`.
pub fn read_text(path: &Path, limit: Limit) -> crate::Result<String> {
    read(path, limit).map_err(|fault| fault.in_file(path))
}

pub(super) fn read(path: &Path, limit: Limit) -> Decoded<String> {
    let mut file = limit.open(path)?;
    let mut stream = decoder(&mut file);
    let mut bytes = Vec::new();
    stream.by_ref().take(16).read_to_end(&mut bytes)?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.contains(&0) {
        let remedy = "save it as plain UTF-8 text, or a workbook's sheet as CSV";
        return Err(Fault::new(format_args!("is not text, as {} is; {remedy}", limit.kind)));
    }
    stream.read_to_end(&mut bytes)?;
    limit.check(if file.limit() == 0 { u64::MAX } else { 0 })?;
    let mut text = String::from_utf8(bytes).map_err(Fault::damaged)?;
    // Editors on DOS end a file with Ctrl-Z, and some programs pad it with zeros.
    text.truncate(text.trim_end_matches(['\u{1a}', '\0']).len());
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// A finite number, with a decimal point or a decimal comma.
pub(super) fn number(word: &str) -> Option<f64> {
    word.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
}
