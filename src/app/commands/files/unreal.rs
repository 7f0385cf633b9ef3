//! The sizing rules of Unreal Engine's Landscape.

use crate::{Error, Result};

const QUADS_PER_SECTION: [u32; 6] = [7, 15, 31, 63, 127, 255];
const MAX_COMPONENTS: u64 = 1024;
const RECOMMENDED: [u32; 7] = [127, 253, 505, 1009, 2017, 4033, 8129];

/// One way to cut a landscape: `vertices = components × sections × quads + 1` along each axis.
#[derive(Clone, Copy)]
pub struct Layout {
    pub vertices: [u32; 2],
    pub quads_per_section: u32,
    /// 1 or 4.
    pub sections_per_component: u32,
    pub components: [u32; 2],
}

impl Layout {
    /// Unreal draws each section by itself.
    pub fn draw_calls(&self) -> u32 {
        self.components[0] * self.components[1] * self.sections_per_component
    }
}

/// Every exact fit, those with the fewest draws and components first.
pub fn layouts(vertices: [u32; 2]) -> Vec<Layout> {
    let fit = |(quads_per_section, sections): (u32, u32)| {
        let quads = quads_per_section * sections;
        let components = vertices.map(|side| (side - 1) / quads);
        let is_exact = vertices.iter().all(|side| (side - 1).is_multiple_of(quads));
        let is_allowed = u64::from(components[0]) * u64::from(components[1]) <= MAX_COMPONENTS;
        let sections_per_component = sections * sections;
        (is_exact && is_allowed).then_some(Layout {
            vertices,
            quads_per_section,
            sections_per_component,
            components,
        })
    };
    let choices = QUADS_PER_SECTION.into_iter().flat_map(|quads| [(quads, 2), (quads, 1)]);
    let mut layouts: Vec<_> = choices.filter_map(fit).collect();
    layouts.sort_by_key(Layout::draw_calls);
    layouts
}

/// The recommended sizes, closest to the longer side first.
pub fn nearest(vertices: [u32; 2]) -> [u32; 7] {
    let mut sizes = RECOMMENDED;
    sizes.sort_by_key(|size| size.abs_diff(vertices[0].max(vertices[1])));
    sizes
}

/// The size to import `vertices` at: their own, a recommended one that is near, or else whole
/// components along each side.
pub fn fitted(vertices: [u32; 2]) -> [u32; 2] {
    let [recommended, ..] = nearest(vertices);
    let is_near = |side: &u32| side.abs_diff(recommended) * 20 <= recommended;
    if !layouts(vertices).is_empty() {
        return vertices;
    } else if vertices.iter().all(is_near) {
        return [recommended; 2];
    }
    let longer = f64::from(vertices[0].max(vertices[1]) - 1);
    let quads = if longer <= 32.0 * 126.0 { 126 } else { 254 };
    let per_component = f64::from(quads).max(longer / 32.0);
    vertices.map(|side| ((f64::from(side - 1) / per_component).round() as u32).max(1) * quads + 1)
}

pub fn check_size(vertices: [u32; 2]) -> Result<()> {
    if layouts(vertices).is_empty() {
        let ([x, z], [closest, next, ..]) = (vertices, nearest(vertices));
        return Err(Error::setting(format_args!(
            "no Unreal Landscape has {x} × {z} vertices; the nearest recommended sizes are {closest} and {next}"
        )));
    }
    Ok(())
}

/// The X, Y and Z scale to import with. Unreal counts centimetres, and 16 bits span 512 of them.
pub fn scale(spacing_m: [f64; 2], [low_m, high_m]: [f64; 2]) -> [f64; 3] {
    [spacing_m[0] * 100.0, spacing_m[1] * 100.0, (high_m - low_m) * 100.0 / 512.0]
}

/// The Z location to import at. Unreal puts the middle of the 16 bits there.
pub fn z_location([low_m, high_m]: [f64; 2]) -> f64 {
    low_m.midpoint(high_m) * 100.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_is_fitted_to_one_that_has_a_layout() {
        let sides = [2, 90, 505, 1025, 1201, 3601, 4034, 4097, 9000, 262_145];
        for size in sides.into_iter().flat_map(|x| sides.map(|z| [x, z])) {
            assert!(!layouts(fitted(size)).is_empty(), "{size:?}");
        }
        assert_eq!([[1025; 2], [3601, 1201]].map(fitted), [[1009; 2], [3655, 1261]]);
    }
}
