//! One call's recording: its commands, and the uploads that go with them.

use std::sync::atomic::Ordering;

use bytemuck::Pod;

use super::{Buffer, Commands, Image, Region, Staging, Usage};
use crate::Result;

/// A texture is opened by the first write to it, which waits for the frames in flight that may
/// still read it, and is closed by [`Self::finish_uploads`] or when this is dropped.
pub struct Recorder<'a> {
    pub commands: Commands<'a>,
    pub staging: &'a mut Staging,
    writes_buffers: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(commands: Commands<'a>, staging: &'a mut Staging) -> Self {
        Self { commands, staging, writes_buffers: false }
    }

    /// Gives a new texture its layout, though nothing may be written to it.
    pub fn open(&mut self, image: &Image) {
        let texture = image.raw();
        if !self.staging.open_textures.contains(&texture) {
            self.commands.open_texture(texture, image.is_new.swap(false, Ordering::Relaxed));
            self.staging.open_textures.push(texture);
        }
    }

    /// Nothing else may be written to it until the uploads are finished.
    pub fn clear(&mut self, image: &Image) {
        self.open(image);
        self.commands.clear_image(image);
    }

    pub fn write_texels<T: Pod>(
        &mut self,
        image: &Image,
        region: Region,
        texels: &[T],
    ) -> Result<()> {
        self.open(image);
        self.commands.copy_to_image(self.staging.put(texels)?, image, region);
        Ok(())
    }

    pub fn write_buffer<T: Pod>(
        &mut self,
        buffer: &Buffer,
        offset: u64,
        values: &[T],
    ) -> Result<()> {
        if !std::mem::replace(&mut self.writes_buffers, true) {
            self.commands.barrier(Usage::TRANSFER | Usage::COMPUTE | Usage::DRAW, Usage::TRANSFER);
        }
        self.commands.copy(
            self.staging.put(values)?,
            buffer.at(offset),
            size_of_val(values) as u64,
        );
        Ok(())
    }

    /// Hands all that was written to the shaders.
    pub fn finish_uploads(&mut self) {
        if std::mem::take(&mut self.writes_buffers) {
            self.commands.barrier(Usage::TRANSFER, Usage::COMPUTE | Usage::DRAW);
        }
        self.staging.open_textures.drain(..).for_each(|it| self.commands.close_texture(it));
    }

    /// Drops something once this frame has finished.
    pub fn retire(&mut self, thing: impl Send + Sync + 'static) {
        self.staging.retire(Box::new(thing));
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.finish_uploads();
    }
}
