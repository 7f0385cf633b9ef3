//! Stored bytes to values. No-data is compared here, while samples still have their stored type.

use half::f16;

use super::options::ByteOrder;

/// Floats past this are some program's mark for no data, whether declared or not.
const LARGEST_VALUE: f32 = 1e20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }
}

/// How the pixels of a row are stored.
#[derive(Clone, Copy, Debug)]
pub struct Pixels {
    pub sample: Sample,
    pub order: ByteOrder,
    /// Those of a sample that are in use.
    pub bits: u32,
    pub channels: usize,
    /// The channels of red, green and blue, which matter only with a `packing`.
    pub rgb: [usize; 3],
    /// A pixel has no data where this channel is zero.
    pub alpha: Option<usize>,
    /// Without one, the value is the first channel.
    pub packing: Option<Packing>,
    pub nodata: Option<f64>,
}

/// Red, green and blue as one 24-bit number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Packing {
    Unsigned,
    /// Two's complement, with the lowest number for no data.
    Signed,
}

impl Pixels {
    pub fn single(sample: Sample, order: ByteOrder) -> Self {
        let bits = 8 * sample.bytes() as u32;
        Self {
            sample,
            order,
            bits,
            channels: 1,
            rgb: [0, 1, 2],
            alpha: None,
            packing: None,
            nodata: None,
        }
    }

    /// The value that a height range gives its second height.
    pub fn full_scale(&self) -> f64 {
        if self.sample.is_float() { 1.0 } else { f64::from(self.bits).exp2() - 1.0 }
    }

    /// The channels that [`Self::convert`] reads.
    pub fn used_channels(&self) -> Vec<usize> {
        let mut used = if self.packing.is_some() { self.rgb.to_vec() } else { vec![0] };
        used.extend(self.alpha);
        used.sort_unstable();
        used.dedup();
        used
    }

    /// These pixels with only their used channels, in that order.
    pub fn narrowed(&self) -> Self {
        let used = self.used_channels();
        let place = |channel: usize| used.partition_point(|&other| other < channel);
        Self {
            channels: used.len(),
            rgb: self.rgb.map(place),
            alpha: self.alpha.map(place),
            ..*self
        }
    }

    pub fn bytes(&self) -> usize {
        self.sample.bytes() * self.channels
    }

    /// Converts as many pixels as `values` holds. No-data becomes NaN.
    pub fn convert(&self, bytes: &[u8], values: &mut [f32]) {
        macro_rules! integers {
            ($type:ty) => {{
                let nodata = self.nodata.map(|value| value as $type);
                let nodata = nodata.filter(|&code| Some(code as f64) == self.nodata);
                self.each(bytes, values, |little| match <$type>::from_le_bytes(little) {
                    code if Some(code) == nodata => f32::NAN,
                    code => code as f32,
                })
            }};
        }
        let nodata = self.nodata.unwrap_or(f64::NAN);
        match self.sample {
            _ if self.packing.is_some() => self.unpack(bytes, values),
            Sample::U8 => integers!(u8),
            Sample::I8 => integers!(i8),
            Sample::U16 => integers!(u16),
            Sample::I16 => integers!(i16),
            Sample::U32 => integers!(u32),
            Sample::I32 => integers!(i32),
            Sample::U64 => integers!(u64),
            Sample::I64 => integers!(i64),
            Sample::F16 => {
                let nodata = f16::from_f64(nodata).to_f32();
                self.each(bytes, values, |little| {
                    screen(f16::from_le_bytes(little).into(), nodata)
                });
            }
            Sample::F32 => {
                self.each(bytes, values, |little| {
                    screen(f32::from_le_bytes(little), nodata as f32)
                });
            }
            Sample::F64 => self.each(bytes, values, |little| match f64::from_le_bytes(little) {
                value if value == nodata => f32::NAN,
                value => screen(value as f32, f32::NAN),
            }),
        }
        if let Some(alpha) = self.alpha {
            let size = self.sample.bytes();
            for (value, pixel) in values.iter_mut().zip(bytes.chunks_exact(self.bytes())) {
                if pixel[alpha * size..][..size].iter().all(|&byte| byte == 0) {
                    *value = f32::NAN;
                }
            }
        }
    }

    fn each<const N: usize>(
        &self,
        bytes: &[u8],
        values: &mut [f32],
        read: impl Fn([u8; N]) -> f32,
    ) {
        let samples = bytes.as_chunks::<N>().0;
        // The common layout has a loop of its own, so that it vectorises.
        if self.channels == 1 && self.order == ByteOrder::Little {
            return values.iter_mut().zip(samples).for_each(|(value, &bytes)| *value = read(bytes));
        }
        for (value, pixel) in values.iter_mut().zip(samples.chunks_exact(self.channels)) {
            let mut bytes = pixel[0];
            if self.order == ByteOrder::Big {
                bytes.reverse();
            }
            *value = read(bytes);
        }
    }

    /// A no-data value that fits one band is that of each band. A larger one is a whole colour's.
    pub fn marks_void(&self, rgb: [u8; 3], code: i32) -> bool {
        self.nodata.is_some_and(|mark| match mark {
            0.0..=255.0 => rgb.map(f64::from) == [mark; 3],
            _ => f64::from(code) == mark,
        })
    }

    fn unpack(&self, bytes: &[u8], values: &mut [f32]) {
        for (value, pixel) in values.iter_mut().zip(bytes.chunks_exact(self.channels)) {
            let [red, green, blue] = self.rgb.map(|channel| pixel[channel]);
            let code = match self.packing {
                Some(Packing::Signed) => i32::from_be_bytes([red, green, blue, 0]) >> 8,
                _ => i32::from_be_bytes([0, red, green, blue]),
            };
            let is_void = code == -1 << 23 || self.marks_void([red, green, blue], code);
            *value = if is_void { f32::NAN } else { code as f32 };
        }
    }
}

/// NaN for a float that is no height, else the float.
pub fn screen(value: f32, nodata: f32) -> f32 {
    if value.abs() < LARGEST_VALUE && value != nodata { value } else { f32::NAN }
}
