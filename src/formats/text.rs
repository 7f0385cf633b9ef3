//! Small text files, as editors on any system save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::raster::{Decoded, Fault};

const MAX_BYTES: u64 = 1 << 20;

/// Reads UTF-8, UTF-16 or Latin-1 text of up to 1 MiB, with every line ending as `\n`.
pub fn read_text(path: &Path) -> crate::Result<String> {
    read(path).map_err(|fault| fault.in_file(path))
}

pub(super) fn read(path: &Path) -> Decoded<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Fault(
            "is over 1 MiB, too large for a settings file; check its extension".into(),
        ));
    }
    Ok(decode(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// How to read the code units, if the text is UTF-16. Text with no mark must start in ASCII.
pub(super) fn utf16_order(start: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match start {
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

pub(super) fn decode(bytes: &[u8]) -> String {
    let text = if let Some(unit) = utf16_order(bytes) {
        let units: Vec<_> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16_lossy(&units)
    } else {
        let latin1 = |_| bytes.iter().map(|&byte| char::from(byte)).collect();
        std::str::from_utf8(bytes).map_or_else(latin1, String::from)
    };
    text.trim_start_matches('\u{feff}').to_owned()
}

/// A finite number, with a decimal point or a decimal comma.
pub(super) fn number(word: &str) -> Option<f64> {
    word.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
}
