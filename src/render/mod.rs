//! The renderer, its views, and the passes that they record.

mod accuracy;
mod atlas;
mod atmosphere;
mod colors;
mod demand;
mod drape;
mod draw_pass;
mod environment;
mod error_spread;
mod frame;
mod lines;
mod mesh;
mod mesh_buffers;
mod nature;
pub mod objects;
mod page_image;
#[cfg(feature = "cli")]
pub mod paint;
mod passes;
mod payload;
mod quality;
mod renderer;
mod scene;
mod selection;
mod settings;
pub mod shaders;
mod shadow_map;
mod skyline;
mod stage;
mod stats;
mod uniforms;
mod view;
mod weather;
mod work;
mod world;

pub use accuracy::ErrorMeter;
pub use atlas::slot_bytes;
pub use colors::{Band, GroundColors, Layer};
#[cfg(test)]
pub use draw_pass::DrawPass;
pub use environment::{Environment, Palette};
pub use error_spread::ErrorSpread;
pub use lines::Line;
pub use mesh::Mesh;
pub use passes::capture::{Capture, MeshCopy};
pub use quality::Quality;
pub use renderer::Renderer;
pub use settings::{Mesher, RendererOptions, Selection, Shading, ViewSettings};
pub use shaders::GLSL_INCLUDES;
pub use stage::Stage;
pub use stats::{StreamStats, ViewStats};
pub use view::View;
