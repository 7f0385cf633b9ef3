//! The renderer, its views, and the passes that they record.

mod accuracy;
mod atlas;
mod atmosphere;
mod colors;
mod demand;
mod drape;
mod environment;
mod error_spread;
mod mesh;
pub mod objects;
mod passes;
mod renderer;
mod settings;
mod shaders;
mod stage;
mod stats;
mod uniforms;
mod view;
mod work;

pub use accuracy::ErrorMeter;
pub use atlas::slot_bytes;
pub use colors::GroundColors;
pub use environment::{Environment, Quality};
pub use error_spread::ErrorSpread;
pub use mesh::Mesh;
pub use passes::capture::Capture;
pub use renderer::Renderer;
pub use settings::{RendererOptions, Selection, Shading, ViewSettings};
pub use shaders::{OVERLAY_FRAGMENT, OVERLAY_VERTEX};
pub use stage::Stage;
pub use stats::{StreamStats, ViewStats};
pub use view::View;
