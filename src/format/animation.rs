//! Animated GIFs, written a frame at a time.

use std::io::{self, Write};

use super::raster::{Framing, Raster, Scale, Subject};
use crate::error::{Error, Result};
use crate::grid::{Edges, Grid, Layout, Size, Topology};
use crate::sys::AtomicFile;

const FRAMES_A_SECOND: f64 = 20.0;
/// Viewers slow down anything faster.
pub const FRAME_RATES: std::ops::RangeInclusive<f64> = 0.01..=50.0;
/// A frame is held in memory, a byte to a pixel.
const LONGEST_SIDE: u32 = 16_384;

/// Writes grids of one size as a GIF that plays for ever, as large as fits `pixels`.
///
/// Fails if there are no frames, if their sizes differ, or unless `frame_rate` is from 0.01 to 50
/// frames a second. A failure may leave part of a file in `out`.
pub fn write_gif(frames: &[Grid], pixels: Size, frame_rate: f64, out: impl Write) -> Result<()> {
    let Some(size) = frames.first().map(Grid::size) else {
        return Err(Error::argument("an animation needs at least one frame"));
    };
    if let Some(other) = frames.iter().find(|frame| frame.size() != size) {
        return Err(Error::argument(format!(
            "frames of {size} and {} differ in size",
            other.size()
        )));
    }
    if !FRAME_RATES.contains(&frame_rate) {
        return Err(Error::argument(format!(
            "a GIF has from 0.01 to 50 frames a second, not {frame_rate}"
        )));
    }
    let framing = Framing { fit: Some(pixels), frame_rate: Some(frame_rate), ..Framing::default() };
    let raster = Animation::raster(Topology::new(size, Edges::Dead).into(), framing)?;
    let mut gif = Gif::create(out, raster)?;
    frames.iter().try_for_each(|mut frame| gif.add_frame(Subject::Grid(&mut frame)))?;
    Ok(gif.finish()?.flush()?)
}

struct Gif<W: Write> {
    encoder: gif::Encoder<W>,
    raster: Raster,
}

/// A GIF in a file, whose last frames can be taken back.
pub struct Animation {
    gif: Gif<AtomicFile>,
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
        Ok(Self { gif: Gif::create(file, raster)?, frames: Vec::new() })
    }

    pub fn add_frame(&mut self, generation: u64, cells: Subject<'_>) -> Result<()> {
        let offset = self.gif.encoder.get_mut().position()?;
        self.frames.push(WrittenFrame { generation, offset });
        self.gif.add_frame(cells)
    }

    /// Drops the frames after `generation`.
    pub fn rewind(&mut self, generation: u64) -> Result<()> {
        let kept = self.frames.partition_point(|frame| frame.generation <= generation);
        let cut = self.frames.drain(kept..).next().and_then(|frame| frame.offset);
        Ok(cut.map_or(Ok(()), |offset| self.gif.encoder.get_mut().truncate(offset))?)
    }

    /// Ends the animation, and gives its file back to be committed.
    pub fn finish(self) -> Result<AtomicFile> {
        self.gif.finish()
    }
}

impl<W: Write> Gif<W> {
    fn create(file: W, raster: Raster) -> Result<Self> {
        let levels: Vec<u8> = if raster.has_greys() { (0..=255).collect() } else { vec![0, 255] };
        let palette: Vec<u8> = levels.into_iter().flat_map(|grey| [grey; 3]).collect();
        let width = raster.pixels.width() as u16;
        let height = raster.pixels.height() as u16;
        let mut encoder = gif::Encoder::new(file, width, height, &palette).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        Ok(Self { encoder, raster })
    }

    fn add_frame(&mut self, cells: Subject<'_>) -> Result<()> {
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
        self.encoder.write_frame(&frame).map_err(failed)
    }

    fn finish(self) -> Result<W> {
        self.encoder.into_inner().map_err(failed)
    }
}

fn failed(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}
