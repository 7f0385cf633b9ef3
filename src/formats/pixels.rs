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

    /// The value that a height range gives its second height.
    pub fn full_scale(self) -> f64 {
        if self.is_float() { 1.0 } else { 256_f64.powi(self.bytes() as i32) - 1.0 }
    }
}

/// How the pixels of a row are stored.
#[derive(Clone, Copy, Debug)]
pub struct Pixels {
    pub sample: Sample,
    pub order: ByteOrder,
    pub channels: usize,
    /// The value is red, green and blue as one 24-bit number, and not the first channel.
    pub packed: bool,
    pub nodata: Option<f64>,
}

impl Pixels {
    pub fn single(sample: Sample, order: ByteOrder) -> Self {
        Self { sample, order, channels: 1, packed: false, nodata: None }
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
            _ if self.packed => self.unpack(bytes, values),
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

    fn unpack(&self, bytes: &[u8], values: &mut [f32]) {
        for (value, pixel) in values.iter_mut().zip(bytes.chunks_exact(self.channels)) {
            let code = u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]);
            let is_void = pixel.get(3) == Some(&0) || Some(f64::from(code)) == self.nodata;
            *value = if is_void { f32::NAN } else { code as f32 };
        }
    }
}

/// NaN for a float that is no height, else the float.
pub fn screen(value: f32, nodata: f32) -> f32 {
    if value.abs() < LARGEST_VALUE && value != nodata { value } else { f32::NAN }
}
