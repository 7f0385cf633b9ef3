//! A TIFF writer that can make every layout the reader knows.

use std::io::Write;

#[derive(Clone)]
pub enum Field {
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
    Text(&'static str),
}

#[derive(Clone)]
pub struct Tiff {
    pub size: [u32; 2],
    /// The SampleFormat tag and the bytes in a sample.
    pub sample: (u16, usize),
    pub big_endian: bool,
    pub big_tiff: bool,
    pub tiled: bool,
    pub compression: u16,
    pub predictor: u16,
    /// Leave out the chunk with this index.
    pub sparse: Option<usize>,
    /// Further tags, which replace the usual ones of the same number.
    pub tags: Vec<(u16, Field)>,
}

impl Tiff {
    /// Uncompressed strips of floats, with no georeference.
    pub fn new(size: [u32; 2]) -> Self {
        let (big_endian, big_tiff, tiled, sparse, tags) = Default::default();
        Self {
            size,
            sample: (3, 4),
            big_endian,
            big_tiff,
            tiled,
            compression: 1,
            predictor: 1,
            sparse,
            tags,
        }
    }

    pub fn with(mut self, tag: u16, field: Field) -> Self {
        self.tags.push((tag, field));
        self
    }

    /// Square cells from this north-west corner, and GeoKeys as pairs of key and value.
    pub fn placed(self, [x, y]: [f64; 2], cell: f64, keys: &[[u16; 2]]) -> Self {
        let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        self.with(33550, Field::Doubles(vec![cell, cell, 0.0]))
            .with(33922, Field::Doubles(vec![0.0, 0.0, 0.0, x, y, 0.0]))
            .with(
                34735,
                Field::Shorts([1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect()),
            )
    }

    fn number(&self, value: u64, bytes: usize) -> Vec<u8> {
        if self.big_endian {
            value.to_be_bytes()[8 - bytes..].into()
        } else {
            value.to_le_bytes()[..bytes].into()
        }
    }

    fn row(&self, values: impl Iterator<Item = f32>) -> Vec<u8> {
        let size = self.sample.1;
        let bits = |value: f32| match self.sample {
            (3, 4) => value.to_bits().into(),
            (3, _) => f64::from(value).to_bits(),
            _ => value as i64 as u64,
        };
        let mut words: Vec<u64> = values.map(bits).collect();
        if self.predictor == 3 {
            let plane = |byte: usize| words.iter().map(move |word| (word >> (8 * byte)) as u8);
            let mut bytes: Vec<u8> = (0..size).rev().flat_map(plane).collect();
            (1..bytes.len()).rev().for_each(|at| bytes[at] = bytes[at].wrapping_sub(bytes[at - 1]));
            return bytes;
        }
        if self.predictor == 2 {
            (1..words.len()).rev().for_each(|at| words[at] = words[at].wrapping_sub(words[at - 1]));
        }
        words.iter().flat_map(|&word| self.number(word, size)).collect()
    }

    fn compress(&self, bytes: Vec<u8>) -> Vec<u8> {
        match self.compression {
            5 => weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8)
                .encode(&bytes)
                .unwrap(),
            8 => {
                let mut encoder =
                    flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(&bytes).unwrap();
                encoder.finish().unwrap()
            }
            32773 => {
                let packet = |run: &[u8]| match run {
                    [first, rest @ ..]
                        if !rest.is_empty() && rest.iter().all(|byte| byte == first) =>
                    {
                        vec![(rest.len() as u8).wrapping_neg(), *first]
                    }
                    _ => [&[run.len() as u8 - 1], run].concat(),
                };
                bytes.chunks(4).flat_map(packet).collect()
            }
            50000 => zstd::encode_all(&bytes[..], 1).unwrap(),
            _ => bytes,
        }
    }

    fn chunks(&self, values: &[f32]) -> Vec<Vec<u8>> {
        let [width, height] = self.size;
        let (columns, rows) = if self.tiled { (16, 16) } else { (width, 7) };
        let value = |x: u32, y: u32| {
            if x < width && y < height { values[(y * width + x) as usize] } else { 0.0 }
        };
        let chunk = |left: u32, top: u32| {
            let bottom = if self.tiled { top + rows } else { height.min(top + rows) };
            self.compress(
                (top..bottom)
                    .flat_map(|y| self.row((left..left + columns).map(|x| value(x, y))))
                    .collect(),
            )
        };
        let tops = (0..height).step_by(rows as usize);
        tops.flat_map(|top| (0..width).step_by(columns as usize).map(move |left| chunk(left, top)))
            .collect()
    }

    fn field(&self, field: &Field) -> (u64, usize, Vec<u8>) {
        match field {
            Field::Shorts(list) => {
                (3, list.len(), list.iter().flat_map(|&n| self.number(n.into(), 2)).collect())
            }
            Field::Longs(list) => {
                (4, list.len(), list.iter().flat_map(|&n| self.number(n.into(), 4)).collect())
            }
            Field::Doubles(list) => {
                (12, list.len(), list.iter().flat_map(|n| self.number(n.to_bits(), 8)).collect())
            }
            Field::Text(text) => (2, text.len() + 1, [text.as_bytes(), &[0]].concat()),
        }
    }

    /// The directory comes first and the data last, as in a COG.
    pub fn bytes(&self, values: &[f32]) -> Vec<u8> {
        const DATA_START: usize = 2048;
        let (mut data, mut offsets, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        for (index, chunk) in self.chunks(values).into_iter().enumerate() {
            let is_kept = self.sparse != Some(index);
            offsets.push(u32::from(is_kept) * (DATA_START + data.len()) as u32);
            lengths.push(u32::from(is_kept) * chunk.len() as u32);
            data.extend(chunk);
        }
        let long = |value: u32| Field::Longs(vec![value]);
        let shorts = [
            (258, 8 * self.sample.1 as u16),
            (259, self.compression),
            (262, 1),
            (317, self.predictor),
            (339, self.sample.0),
        ];
        let mut tags = std::collections::BTreeMap::from([
            (256, long(self.size[0])),
            (257, long(self.size[1])),
        ]);
        tags.extend(shorts.map(|(tag, value)| (tag, Field::Shorts(vec![value]))));
        let (offsets, lengths) = (Field::Longs(offsets), Field::Longs(lengths));
        tags.extend(match self.tiled {
            true => vec![(322, long(16)), (323, long(16)), (324, offsets), (325, lengths)],
            false => vec![(278, long(7)), (273, offsets), (279, lengths)],
        });
        tags.extend(self.tags.clone());

        let word = if self.big_tiff { 8 } else { 4 };
        let mut file = if self.big_endian { b"MM" } else { b"II" }.to_vec();
        let header: &[(u64, usize)] =
            if self.big_tiff { &[(43, 2), (8, 2), (0, 2), (16, 8)] } else { &[(42, 2), (8, 4)] };
        file.extend(header.iter().flat_map(|&(value, bytes)| self.number(value, bytes)));
        file.extend(self.number(tags.len() as u64, if self.big_tiff { 8 } else { 2 }));
        let (overflow_start, mut overflow) =
            (file.len() + tags.len() * (4 + 2 * word) + word, Vec::new());
        for (tag, field) in tags {
            let (kind, count, mut bytes) = self.field(&field);
            if bytes.len() > word {
                let at = self.number((overflow_start + overflow.len()) as u64, word);
                overflow.extend(std::mem::replace(&mut bytes, at));
            }
            bytes.resize(word, 0);
            file.extend(
                [
                    self.number(tag.into(), 2),
                    self.number(kind, 2),
                    self.number(count as u64, word),
                    bytes,
                ]
                .concat(),
            );
        }
        file.extend([vec![0; word], overflow].concat());
        assert!(file.len() <= DATA_START);
        file.resize(DATA_START, 0);
        [file, data].concat()
    }
}
