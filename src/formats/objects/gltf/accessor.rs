//! Numbers out of buffers.

use gltf_json::accessor::ComponentType;
use gltf_json::buffer::View;
use gltf_json::validation::{Checked, USize64};
use gltf_json::{Accessor, Index};

use super::document::Contents;
use super::json::broken;
use crate::formats::fault::Decoded;

/// How an accessor's elements are stored.
#[derive(Clone, Copy)]
struct Format {
    kind: ComponentType,
    width: usize,
    normalized: bool,
}

fn valid<T: Copy>(checked: &Checked<T>) -> Decoded<T> {
    match checked {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(broken("an accessor has an unknown type")),
    }
}

impl Format {
    fn number(self, bytes: &[u8]) -> f64 {
        let (value, full) = match (self.kind, bytes) {
            (ComponentType::I8, &[a]) => (f64::from(a as i8), 127.0),
            (ComponentType::I16, &[a, b]) => (i16::from_le_bytes([a, b]).into(), 32_767.0),
            (ComponentType::F32, &[a, b, c, d]) => return f32::from_le_bytes([a, b, c, d]).into(),
            _ => {
                let value =
                    bytes.iter().rev().fold(0.0, |sum, &byte| 256.0 * sum + f64::from(byte));
                (value, 256_f64.powi(bytes.len() as i32) - 1.0)
            }
        };
        if self.normalized { (value / full).max(-1.0) } else { value }
    }
}

impl Contents {
    pub(super) fn view_bytes(&self, index: Index<View>) -> Decoded<&[u8]> {
        let view = self.get(index)?;
        let (start, length) = (view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        let buffer = self.buffers.get(view.buffer.value());
        let bytes = buffer.and_then(|it| it.get(start as usize..)?.get(..length as usize));
        bytes.ok_or_else(|| broken(format_args!("buffer view {index} lies outside its buffer")))
    }

    /// An accessor's elements, all finite. Components that they lack are 1.
    pub(super) fn read<const N: usize>(&self, index: Index<Accessor>) -> Decoded<Vec<[f64; N]>> {
        let accessor = self.get(index)?;
        let (kind, width) =
            (valid(&accessor.component_type)?.0, valid(&accessor.type_)?.multiplicity());
        if width != N && (width, N) != (3, 4) {
            return Err(broken(format_args!("accessor {index} has {width} components, not {N}")));
        }
        let format = Format { kind, width, normalized: accessor.normalized };
        let (offset, count) = (accessor.byte_offset.unwrap_or_default(), accessor.count);
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements((view, offset), count, format)?,
            // Zeros take no bytes, so only the length of the file can bound their count.
            None if count.0 <= self.bytes as u64 => vec![[0.0; N]; count.0 as usize],
            None => {
                return Err(broken(format_args!(
                    "accessor {index} claims {} elements, and has no data",
                    count.0
                )));
            }
        };
        if let Some(gltf_json::accessor::sparse::Sparse { count, indices, values, .. }) =
            &accessor.sparse
        {
            let whole =
                Format { kind: valid(&indices.component_type)?.0, width: 1, normalized: false };
            let places =
                self.elements((indices.buffer_view, indices.byte_offset), *count, whole)?;
            let values = self.elements((values.buffer_view, values.byte_offset), *count, format)?;
            for ([place], value) in places.into_iter().zip(values) {
                let outside =
                    || broken(format_args!("accessor {index} has a sparse index past its end"));
                *elements.get_mut(place as usize).ok_or_else(outside)? = value;
            }
        }
        if !elements.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(broken(format_args!("accessor {index} holds NaN or infinity")));
        }
        Ok(elements)
    }

    fn elements<const N: usize>(
        &self,
        (view, offset): (Index<View>, USize64),
        count: USize64,
        format: Format,
    ) -> Decoded<Vec<[f64; N]>> {
        let (bytes, size) = (self.view_bytes(view)?, format.kind.size());
        let stride =
            self.get(view)?.byte_stride.map_or(0, |stride| stride.0).max(size * format.width);
        let element = |number: usize| {
            let start = number.checked_mul(stride)?.checked_add(offset.0 as usize)?;
            let mut numbers = bytes.get(start..)?.get(..size * format.width)?.chunks(size);
            Some(std::array::from_fn(|_| numbers.next().map_or(1.0, |it| format.number(it))))
        };
        let elements: Option<_> = (0..count.0 as usize).map(element).collect();
        elements.ok_or_else(|| broken(format_args!("an accessor runs past buffer view {view}")))
    }
}
