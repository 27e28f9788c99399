//! Generation after generation of cells, for people or programs to read.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};

use super::npy;
use super::raster::{self, Subject};
use crate::error::Result;
use crate::grid::{Grid, Rectangle};
use crate::sys::AtomicFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameFormat {
    /// Boards of 0 and 1, each under a heading.
    Boards,
    Npy,
    Pbm,
}

pub struct FrameFile {
    file: AtomicFile,
    format: FrameFormat,
    area: Rectangle,
    /// Packed frames that cannot be written until it is known how many there will be.
    spool: Option<File>,
    /// Those of the frames in the spool.
    generations: Vec<u64>,
}

impl FrameFile {
    pub fn create(
        file: AtomicFile,
        format: FrameFormat,
        area: Rectangle,
        may_rewind: bool,
    ) -> Result<Self> {
        let spool =
            (may_rewind || format == FrameFormat::Npy).then(tempfile::tempfile).transpose()?;
        Ok(Self { file, format, area, spool, generations: Vec::new() })
    }

    pub fn add_frame(&mut self, generation: u64, cells: Subject<'_>) -> Result<()> {
        let cells = match cells {
            Subject::Grid(cells) => {
                let region = self.area.on_grid(cells.size())?;
                Grid::cut_from(cells, region)?
            }
            Subject::Plane(cells) => cells.read(self.area)?,
        };
        let Some(spool) = &mut self.spool else {
            write_frame(&mut self.file, self.format, generation, &cells)?;
            return Ok(self.file.flush()?);
        };
        let bytes: &[u8] = bytemuck::cast_slice(cells.as_packed());
        spool.seek(SeekFrom::Start(self.generations.len() as u64 * bytes.len() as u64))?;
        spool.write_all(bytes)?;
        self.generations.push(generation);
        Ok(())
    }

    /// Drops the frames after `generation`.
    pub fn rewind(&mut self, generation: u64) {
        self.generations.retain(|&kept| kept <= generation);
    }

    pub fn finish(mut self) -> Result<AtomicFile> {
        let Some(mut spool) = self.spool else { return Ok(self.file) };
        spool.rewind()?;
        let mut spool = BufReader::new(spool);
        let size = self.area.size()?;
        let frames = self.generations.iter().map(|_| {
            let mut words: Vec<u32> = vec![0; size.words() as usize];
            spool.read_exact(bytemuck::cast_slice_mut(&mut words))?;
            Grid::from_packed(size, words)
        });
        if self.format == FrameFormat::Npy {
            let shape = [self.generations.len() as u64, size.height().into(), size.width().into()];
            npy::write_grids(&mut self.file, &shape, frames)?;
        } else {
            for (&generation, cells) in self.generations.iter().zip(frames) {
                write_frame(&mut self.file, self.format, generation, &cells?)?;
            }
        }
        Ok(self.file)
    }
}

fn write_frame(
    out: &mut dyn Write,
    format: FrameFormat,
    generation: u64,
    cells: &Grid,
) -> Result<()> {
    let width = cells.size().width();
    let height = cells.size().height();
    if format == FrameFormat::Pbm {
        write!(out, "P4\n{width} {height}\n")?;
        return Ok(
            (0..height).try_for_each(|y| out.write_all(&raster::packed(cells.row(y), width)))?
        );
    }
    writeln!(out, "Generation {generation}")?;
    for y in 0..height {
        let digit =
            |x: u32| [b'0' + u8::from(cells.get(x, y)), if x + 1 < width { b' ' } else { b'\n' }];
        out.write_all(&(0..width).flat_map(digit).collect::<Vec<u8>>())?;
    }
    Ok(writeln!(out)?)
}
