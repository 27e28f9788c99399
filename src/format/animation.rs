//! Animated GIFs, written a frame at a time.

use std::io;

use super::raster::{Framing, Raster, Scale, Subject};
use crate::error::{Error, Result};
use crate::grid::Layout;
use crate::sys::AtomicFile;

const FRAMES_A_SECOND: f64 = 20.0;
/// A frame is held in memory, a byte to a pixel.
const LONGEST_SIDE: u32 = 16_384;

pub struct Animation {
    encoder: gif::Encoder<AtomicFile>,
    raster: Raster,
    /// In order of generation.
    frames: Vec<WrittenFrame>,
}

struct WrittenFrame {
    generation: u64,
    /// Where it starts in the file. What has gone down a pipe cannot be taken back.
    offset: Option<u64>,
}

impl Animation {
    /// Fails if such an animation cannot be drawn.
    pub fn raster(layout: Layout, framing: Framing) -> Result<Raster> {
        framing.raster(layout, LONGEST_SIDE, |area| Scale::shrinking(area, 1024))
    }

    pub fn create(file: AtomicFile, raster: Raster) -> Result<Self> {
        let levels: Vec<u8> = if raster.has_greys() { (0..=255).collect() } else { vec![0, 255] };
        let palette: Vec<u8> = levels.into_iter().flat_map(|grey| [grey; 3]).collect();
        let width = raster.pixels.width() as u16;
        let height = raster.pixels.height() as u16;
        let mut encoder = gif::Encoder::new(file, width, height, &palette).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        Ok(Self { encoder, raster, frames: Vec::new() })
    }

    pub fn add_frame(&mut self, generation: u64, cells: Subject<'_>) -> Result<()> {
        let Raster { pixels, framing, .. } = self.raster;
        let shift = if self.raster.has_greys() { 0 } else { 7 };
        let mut indices: Vec<u8> = Vec::with_capacity(pixels.cells() as usize);
        self.raster.for_each_row(cells, |greys| {
            indices.extend(greys.iter().map(|grey| grey >> shift));
            Ok(())
        })?;
        let width = pixels.width() as u16;
        let height = pixels.height() as u16;
        let frame = gif::Frame {
            width,
            height,
            // In hundredths of a second.
            delay: (100.0 / framing.frame_rate.unwrap_or(FRAMES_A_SECOND)).round() as u16,
            buffer: indices.into(),
            ..gif::Frame::default()
        };
        let offset = self.encoder.get_mut().position()?;
        self.frames.push(WrittenFrame { generation, offset });
        self.encoder.write_frame(&frame).map_err(failed)
    }

    /// Drops the frames after `generation`.
    pub fn rewind(&mut self, generation: u64) -> Result<()> {
        let kept = self.frames.partition_point(|frame| frame.generation <= generation);
        let cut = self.frames.drain(kept..).next().and_then(|frame| frame.offset);
        Ok(cut.map_or(Ok(()), |offset| self.encoder.get_mut().truncate(offset))?)
    }

    /// Ends the animation, and gives its file back to be committed.
    pub fn finish(self) -> Result<AtomicFile> {
        self.encoder.into_inner().map_err(failed)
    }
}

fn failed(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}
