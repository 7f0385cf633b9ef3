//! Objects on the terrain: their GPU memory, selection, shadows and draws.

mod draw;
mod lists;
mod renderer;
mod settings;
mod store;
mod view;
mod work;

pub use renderer::ObjectRenderer;
pub use settings::{ObjectOptions, ObjectSettings, ObjectStats};
pub use view::ObjectView;
