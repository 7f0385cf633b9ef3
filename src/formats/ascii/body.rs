//! The samples of an ASCII grid: words in reading order, however they are broken into lines.

use std::io::{BufRead, BufReader, Read};

use rayon::prelude::*;

use super::replay::Replay;
use crate::formats::decoder::Decoder;
use crate::formats::fault::{Decoded, Fault};
use crate::formats::pixels::{Pixels, screen};

/// No number needs more bytes than this, padding included.
const MAX_BYTES_PER_SAMPLE: u64 = 512;

/// What a comma does in a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Comma {
    Decimal,
    Separator,
}

impl Comma {
    fn separates(self, byte: u8) -> bool {
        byte <= b' ' || byte == b';' || byte == b'"' || (byte == b',' && self == Self::Separator)
    }
}

pub fn is_void_word(word: &str) -> bool {
    ["*", "na", "null", "-1.#ind", "1.#qnan", "-1.#qnan"]
        .iter()
        .any(|void| word.eq_ignore_ascii_case(void))
}

/// What one pass over the words finds, without parsing them.
pub struct Index {
    pub comma: Comma,
    pub words: u64,
    pub has_commas: bool,
    pub has_fractions: bool,
    /// Where each row starts, and then where the last one ends.
    row_starts: Vec<u64>,
}

impl Index {
    pub fn build(text: &Replay, start: u64, size: [u32; 2], comma: Comma) -> Decoded<Self> {
        let mut file = BufReader::with_capacity(1 << 18, text.whole()?);
        std::io::copy(&mut file.by_ref().take(start), &mut std::io::sink())?;
        let mut row_starts = Vec::new();
        let mut seen = [false; 256];
        let mut position = start;
        let mut words = 0;
        let mut next_row_word = 0;
        let mut in_word = false;
        while let buffer @ [_, ..] = file.fill_buf()? {
            for &byte in buffer {
                let is_part = !comma.separates(byte);
                let begins = is_part & !in_word;
                if begins & (words == next_row_word) && row_starts.len() < size[1] as usize {
                    row_starts.push(position);
                    next_row_word += u64::from(size[0]);
                }
                seen[usize::from(byte)] = true;
                words += u64::from(begins);
                in_word = is_part;
                position += 1;
            }
            let length = buffer.len();
            file.consume(length);
        }
        row_starts.push(position);
        let longest_row = MAX_BYTES_PER_SAMPLE * u64::from(size[0]) + (1 << 20);
        if row_starts.windows(2).any(|row| row[1] - row[0] > longest_row) && words <= next_row_word
        {
            return Err(Fault::damaged("a row is far longer than its numbers can be"));
        }
        let has = |byte: u8| seen[usize::from(byte)];
        let has_fractions =
            has(b'.') || has(b'e') || has(b'E') || (has(b',') && comma == Comma::Decimal);
        Ok(Self { comma, words, has_commas: has(b','), has_fractions, row_starts })
    }
}

pub struct Body {
    pub file: Replay,
    pub width: usize,
    pub index: Index,
    pub null_word: Option<String>,
}

impl Body {
    fn parse_word(&self, word: &[u8]) -> Option<f32> {
        let word = std::str::from_utf8(word).ok()?;
        let with_comma = || word.trim_end_matches(',').replacen(',', ".", 1).parse().ok();
        let is_void = || is_void_word(word) || self.null_word.as_deref() == Some(word);
        word.parse().ok().or_else(with_comma).or_else(|| is_void().then_some(f32::NAN))
    }

    /// On failure, gives the word that is no number.
    fn parse_row<'a>(
        &self,
        text: &'a [u8],
        nodata: f32,
        values: &mut [f32],
    ) -> Result<(), &'a [u8]> {
        let words =
            text.split(|&byte| self.index.comma.separates(byte)).filter(|word| !word.is_empty());
        for (value, word) in values.iter_mut().zip(words) {
            *value = screen(self.parse_word(word).ok_or(word)?, nodata);
        }
        Ok(())
    }

    fn line_at(&self, position: u64) -> Decoded<usize> {
        let bytes = BufReader::new(self.file.whole()?.take(position)).bytes();
        let (mut feeds, mut returns) = (0, 0);
        for byte in bytes {
            let byte = byte?;
            feeds += usize::from(byte == b'\n');
            returns += usize::from(byte == b'\r');
        }
        Ok(1 + if feeds > 0 { feeds } else { returns })
    }
}

impl Decoder for Body {
    fn rest(&mut self) {
        self.file = Replay::new(&self.file.path);
    }

    fn decode(&mut self, first_row: u32, pixels: &Pixels, values: &mut [f32]) -> Decoded<()> {
        let starts = &self.index.row_starts[first_row as usize..][..=values.len() / self.width];
        let mut text = vec![0; (starts[starts.len() - 1] - starts[0]) as usize];
        self.file.read_at(starts[0], &mut text)?;
        let nodata = pixels.nodata.map_or(f32::NAN, |value| value as f32);
        let rows = values.par_chunks_mut(self.width).zip(starts.par_windows(2));
        let bad_word = rows.find_map_first(|(values, span)| {
            let row = &text[(span[0] - starts[0]) as usize..(span[1] - starts[0]) as usize];
            self.parse_row(row, nodata, values).err()
        });
        let Some(word) = bad_word else {
            return Ok(());
        };
        let line =
            self.line_at(starts[0] + (word.as_ptr().addr() - text.as_ptr().addr()) as u64)?;
        let word = String::from_utf8_lossy(&word[..word.len().min(24)]);
        Err(Fault::new(format!(
            "line {line}: '{}' is not a number; write heights as plain numbers such as 1234.5",
            word.escape_debug()
        )))
    }
}
