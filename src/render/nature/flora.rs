//! The models and their texture, as the shaders read them. They are made once, from no file.

use std::sync::LazyLock;

use super::cards::Card;
use super::models::{Corner, MODELS, Model};
use super::sheet::Sheet;
use super::sprites::{self, VIEWS};

/// A model is drawn in parts of this many quads. As in shaders/include/plants.glsl.
const PART_QUADS: usize = 16;

pub static FLORA: LazyLock<Flora> = LazyLock::new(Flora::new);

pub struct Flora {
    /// The mips of each card, and then of each view of each model.
    pub layers: Vec<Vec<Vec<[u8; 4]>>>,
    /// Two rows of texels for each part: the points with their shades, then normals, places and cards.
    pub corners: Vec<[f32; 4]>,
    /// Each model's first part, its number of parts, and its radius.
    pub models: [[f32; 4]; MODELS.len()],
}

impl Flora {
    /// That of a row of `corners`.
    pub const WIDTH: usize = 4 * PART_QUADS;

    fn new() -> Self {
        let cards: Vec<_> = each_at_once(&Card::ALL, |card| card.draw().mips());
        let models = MODELS.map(|make| make());
        let bytes = |mips: &Vec<Sheet>| mips.iter().map(Sheet::bytes).collect();
        let mut layers: Vec<_> = cards.iter().map(bytes).collect();
        let pictures = |model: &Model| -> [_; VIEWS] {
            std::array::from_fn(|view| bytes(&sprites::picture(model, view, &cards).mips()))
        };
        layers.extend(each_at_once(&models, pictures).into_iter().flatten());
        let mut corners = Vec::new();
        let models = models.map(|model| {
            let first = corners.len() / (2 * Self::WIDTH);
            pack(&model, &mut corners);
            [first as f32, model.quads.len().div_ceil(PART_QUADS) as f32, model.radius(), 0.0]
        });
        Self { layers, corners, models }
    }
}

fn pack(model: &Model, texels: &mut Vec<[f32; 4]>) {
    for part in model.quads.chunks(PART_QUADS) {
        let mut rows = [[[0.0; 4]; Flora::WIDTH]; 2];
        let corners = part.iter().flat_map(|quad| quad.corners.map(|it| (it, quad.card)));
        for (index, (Corner { point, normal, uv, shade }, card)) in corners.enumerate() {
            let [x, y, z] = (normal * 127.0 + 128.5).floor().to_array();
            rows[0][index] = point.extend(shade).into();
            rows[1][index] = [uv.x, uv.y, card as u32 as f32, x + 256.0 * y + 65536.0 * z];
        }
        texels.extend(rows.as_flattened());
    }
}

/// Not in rayon's pool, whose threads may all be waiting for [`FLORA`].
fn each_at_once<T: Sync, R: Send>(all: &[T], make: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = all.iter().map(|it| scope.spawn(|| make(it))).collect();
        threads
            .into_iter()
            .map(|it| it.join().unwrap_or_else(|it| std::panic::resume_unwind(it)))
            .collect()
    })
}
