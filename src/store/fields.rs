//! Little-endian fields, read without ever trusting a length.

/// Why some bytes make no sense. The caller adds which file and which part of it.
pub type Flaw = &'static str;

pub trait Field: Sized {
    fn put(&self, bytes: &mut Vec<u8>);
    fn take(bytes: &mut &[u8]) -> Result<Self, Flaw>;
}

const TOO_SHORT: Flaw = "it ends too early";

macro_rules! number_fields {
    ($($number:ty),*) => {$(
        impl Field for $number {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }

            fn take(bytes: &mut &[u8]) -> Result<Self, Flaw> {
                let (field, rest) = bytes.split_first_chunk().ok_or(TOO_SHORT)?;
                *bytes = rest;
                Ok(Self::from_le_bytes(*field))
            }
        }
    )*};
}

number_fields!(u8, u16, u32, u64, f32, f64);

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = T::take(bytes)?;
        }
        Ok(items)
    }
}

/// A 32-bit count, then the items.
impl<T: Field> Field for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        (self.len() as u32).put(bytes);
        self.iter().for_each(|item| item.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        // Collecting into a `Result` reserves nothing ahead, so a false count costs nothing.
        (0..u32::take(bytes)?).map(|_| T::take(bytes)).collect()
    }
}

impl Field for String {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.as_bytes().to_vec().put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        Self::from_utf8(Vec::take(bytes)?).map_err(|_| "a text is not UTF-8")
    }
}

/// Implements [`Field`] for a struct whose fields are stored in the order given.
macro_rules! struct_field {
    ($name:ty { $($field:ident),* }) => {
        impl $crate::store::fields::Field for $name {
            fn put(&self, bytes: &mut Vec<u8>) {
                $($crate::store::fields::Field::put(&self.$field, bytes);)*
            }

            fn take(bytes: &mut &[u8]) -> Result<Self, $crate::store::Flaw> {
                Ok(Self { $($field: $crate::store::fields::Field::take(bytes)?),* })
            }
        }
    };
}

pub(crate) use struct_field;

pub fn to_bytes(value: &impl Field) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.put(&mut bytes);
    bytes
}
