//! Animated GIFs, written a frame at a time.

use std::io;
use std::path::{Path, PathBuf};

use super::raster::{Framing, Raster, Scale};
use crate::error::{Located, Result};
use crate::grid::{ReadRows, Size};
use crate::sys::AtomicFile;

/// In hundredths of a second.
const FRAME_DELAY: u16 = 5;
/// A frame is held in memory, a byte to a pixel.
const LONGEST_SIDE: u32 = 16_384;

pub struct Animation {
    path: PathBuf,
    encoder: gif::Encoder<AtomicFile>,
    raster: Raster,
    /// In order of generation.
    frames: Vec<WrittenFrame>,
}

struct WrittenFrame {
    generation: u64,
    /// Where it starts in the file.
    offset: u64,
}

impl Animation {
    pub fn create(path: &Path, grid: Size, framing: Framing) -> Result<Self> {
        let create = || -> Result<Self> {
            let raster = framing.raster(grid, LONGEST_SIDE, |size| Scale::shrinking(size, 1024))?;
            let levels: Vec<u8> =
                if raster.scale.cells == 1 { vec![0, 255] } else { (0..=255).collect() };
            let palette: Vec<u8> = levels.into_iter().flat_map(|grey| [grey; 3]).collect();
            let width = raster.pixels.width() as u16;
            let height = raster.pixels.height() as u16;
            let mut encoder = gif::Encoder::new(AtomicFile::create(path)?, width, height, &palette)
                .map_err(io::Error::other)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
            Ok(Self { path: path.to_owned(), encoder, raster, frames: Vec::new() })
        };
        create().at(path.display())
    }

    pub fn add_frame(&mut self, generation: u64, cells: &mut dyn ReadRows) -> Result<()> {
        let Raster { pixels, scale, .. } = self.raster;
        let shift = if scale.cells == 1 { 7 } else { 0 };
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
            delay: FRAME_DELAY,
            buffer: indices.into(),
            ..gif::Frame::default()
        };
        let offset = self.encoder.get_mut().position().unwrap_or_default();
        self.frames.push(WrittenFrame { generation, offset });
        self.encoder.write_frame(&frame).map_err(io::Error::other).at(self.path.display())
    }

    /// The generation of the last frame.
    pub fn last_generation(&self) -> Option<u64> {
        self.frames.last().map(|frame| frame.generation)
    }

    /// Drops the frames after `generation`.
    pub fn rewind(&mut self, generation: u64) -> Result<()> {
        let kept = self.frames.partition_point(|frame| frame.generation <= generation);
        let cut = self.frames.drain(kept..).next();
        cut.map_or(Ok(()), |frame| self.encoder.get_mut().truncate(frame.offset))
            .at(self.path.display())
    }

    pub fn finish(self) -> Result<()> {
        self.encoder
            .into_inner()
            .map_err(io::Error::other)
            .and_then(AtomicFile::commit)
            .at(self.path.display())
    }
}
