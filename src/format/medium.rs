//! The kinds of file that hold many generations.

use std::path::Path;

use super::animation::Animation;
use super::frames::{FrameFile, FrameFormat};
use super::raster::{Framing, Raster, Scale, Subject};
use crate::error::{Error, Result};
use crate::grid::{Layout, Size};
use crate::sys::AtomicFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Gif,
    Frames(FrameFormat),
}

/// A file that is being given its frames.
pub enum Recording {
    Gif(Box<Animation>),
    Frames(Box<FrameFile>),
}

impl Medium {
    /// Takes the format of frames from the extension. `-` is boards.
    pub fn for_frames(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(Self::Frames(match extension.as_str() {
            _ if path == "-" => FrameFormat::Boards,
            "txt" => FrameFormat::Boards,
            "npy" => FrameFormat::Npy,
            "pbm" => FrameFormat::Pbm,
            _ => {
                let cause = "frames are written as .txt, .npy or .pbm, or with `-`, printed";
                return Err(Error::argument(cause).at(path.display()));
            }
        }))
    }

    /// What each frame will show. Fails if it is too large.
    pub fn raster(self, layout: Layout, framing: Framing) -> Result<Raster> {
        match self {
            Self::Gif => Animation::raster(layout, framing),
            Self::Frames(_) => {
                let cells = Framing {
                    region: framing.region,
                    scale: Some(Scale::ONE),
                    ..Framing::default()
                };
                let area = cells.area(layout)?;
                cells.raster(layout, Size::MAX_SIDE, |_| Scale::ONE).map_err(|_| {
                    let sides = area.sides();
                    Error::argument(format!("frames of {sides} are too large; choose a region"))
                })
            }
        }
    }

    /// Only with `may_rewind` can frames be taken back.
    pub fn create(self, file: AtomicFile, raster: Raster, may_rewind: bool) -> Result<Recording> {
        match self {
            Self::Gif => Animation::create(file, raster).map(Box::new).map(Recording::Gif),
            Self::Frames(format) => FrameFile::create(file, format, raster.area, may_rewind)
                .map(Box::new)
                .map(Recording::Frames),
        }
    }
}

impl Recording {
    pub fn add_frame(&mut self, generation: u64, cells: Subject<'_>) -> Result<()> {
        match self {
            Self::Gif(animation) => animation.add_frame(generation, cells),
            Self::Frames(frames) => frames.add_frame(generation, cells),
        }
    }

    /// Drops the frames after `generation`.
    pub fn rewind(&mut self, generation: u64) -> Result<()> {
        match self {
            Self::Gif(animation) => animation.rewind(generation)?,
            Self::Frames(frames) => frames.rewind(generation),
        }
        Ok(())
    }

    /// Ends the file, and gives it back to be committed.
    pub fn finish(self) -> Result<AtomicFile> {
        match self {
            Self::Gif(animation) => animation.finish(),
            Self::Frames(frames) => frames.finish(),
        }
    }
}
