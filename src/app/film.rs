//! Frames as an `.mp4` file, through ffmpeg.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::app::camera_path::FRAMES_PER_SECOND;
use crate::store::{cannot_write, write_whole};
use crate::{Error, Result};

/// Players want even sides, and these colours.
const ENCODING: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -crf 18 \
    -movflags frag_keyframe+empty_moov -f mp4 -";

pub struct Film {
    target: PathBuf,
    encoder: Child,
    /// It has no name, so nothing is left of it however the program ends.
    scratch: std::fs::File,
}

impl Film {
    pub fn start(target: &Path, [width, height]: [u32; 2]) -> Result<Self> {
        let failed = |cause| cannot_write(target, cause);
        let scratch = tempfile::tempfile().map_err(failed)?;
        let input = format!(
            "-v error -f rawvideo -pix_fmt rgba -s {width}x{height} -r {FRAMES_PER_SECOND} -i -"
        );
        let encoder = Command::new("ffmpeg")
            .args(input.split(' ').chain(ENCODING.split(' ')))
            .stdin(Stdio::piped())
            .stdout(scratch.try_clone().map_err(failed)?)
            .spawn()
            .map_err(|cause| {
                Error::file(
                    target,
                    format!("cannot run ffmpeg: {cause}; install it, or write .png frames"),
                )
            })?;
        Ok(Self { target: target.to_owned(), encoder, scratch })
    }

    pub fn add(&mut self, pixels: &[[u8; 4]]) -> Result<()> {
        let written =
            self.encoder.stdin.iter_mut().try_for_each(|it| it.write_all(pixels.as_flattened()));
        written.map_err(|_| Error::file(&self.target, "ffmpeg has stopped"))
    }

    pub fn finish(mut self) -> Result<()> {
        let failed = |cause| cannot_write(&self.target, cause);
        if !self.encoder.wait().map_err(failed)?.success() {
            return Err(Error::file(&self.target, "ffmpeg has failed"));
        }
        self.scratch.rewind().map_err(failed)?;
        write_whole(&self.target, |out| {
            std::io::copy(&mut self.scratch, out).map(drop).map_err(failed)
        })
    }
}
