//! The renderer, its views, and the passes that they record.

mod accuracy;
mod atlas;
mod atmosphere;
mod demand;
mod drape;
mod error_spread;
mod grid;
pub mod objects;
mod passes;
mod renderer;
mod scenery;
mod settings;
mod shaders;
mod stage;
mod stats;
mod surface;
mod uniforms;
mod view;
mod work;

pub use accuracy::Gauge;
pub use atlas::slot_bytes;
pub use error_spread::ErrorSpread;
pub use grid::Mesh;
pub use passes::capture::Capture;
pub use renderer::Renderer;
pub use scenery::{Environment, Quality};
pub use settings::{RendererOptions, Selection, Shading, ViewSettings};
pub use shaders::{OVERLAY_FRAGMENT, OVERLAY_VERTEX};
pub use stage::Stage;
pub use stats::{StreamStats, ViewStats};
pub use surface::Surface;
pub use view::View;
