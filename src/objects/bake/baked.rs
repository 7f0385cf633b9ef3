//! A baked tree, ready to be written.

use super::paint::Facet;
use super::proxy::{PieceKey, Proxy};
use super::surface::Mipped;
use super::tree::Tree;
use crate::objects::source::Source;

pub struct Baked<'a> {
    pub(super) source: &'a Source,
    pub(super) tree: Tree,
    /// One for each node.
    pub(super) proxies: Vec<Proxy>,
    /// In the order of their keys.
    pub(super) pieces: Vec<(PieceKey, Vec<Facet>)>,
    pub(super) textures: Vec<Mipped>,
    pub(super) texture_side: u32,
}
