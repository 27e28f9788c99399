//! How and where a grid is to be written.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::document::Document;
use super::raster::{Framing, Scale};
use super::table::Format;
use super::{gzip, png};
use crate::error::{Error, Located, Result};
use crate::grid::{Layout, Size};
use crate::sys::{AtomicFile, Destination};

/// How [`Simulation::write_to`](crate::Simulation::write_to) writes. A bare [`Format`] converts to
/// the default options for it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct WriteOptions {
    pub(crate) format: Format,
    pub(crate) is_for_plane: bool,
    pub(crate) framing: Framing,
    is_gzipped: bool,
}

impl WriteOptions {
    /// The options that [`Simulation::save`](crate::Simulation::save) uses.
    pub fn new(format: Format) -> Self {
        Self { format, is_for_plane: false, framing: Framing::default(), is_gzipped: false }
    }

    /// Lets the grid stand in for the unbounded plane: RLE, macrocell and Life 1.06 then give the
    /// rule no `:T` or `:P` suffix, so that the cells can be opened or pasted anywhere.
    ///
    /// Without this, the suffix is left out only while a pattern is within the margin that
    /// [`room_for`](crate::SimulationBuilder::room_for) gave it.
    pub fn for_plane(self, is_for_plane: bool) -> Self {
        Self { is_for_plane, ..self }
    }

    /// Compresses the output with gzip.
    pub fn gzipped(self, is_gzipped: bool) -> Self {
        Self { is_gzipped, ..self }
    }

    /// Draws a PNG as large as fits these pixels. It is then for looking at: read back, its pixels
    /// would be the cells.
    pub fn fitting(mut self, pixels: Size) -> Self {
        self.framing.fit = Some(pixels);
        self
    }

    pub(crate) fn framed(self, framing: Framing) -> Self {
        Self { framing, ..self }
    }

    /// The scale at which a layout would be drawn, if this is a picture. Fails if it cannot be drawn.
    pub(crate) fn scale(self, layout: Layout) -> Result<Option<Scale>> {
        let raster = (self.format == Format::Png).then(|| png::raster(self.framing, layout));
        Ok(raster.transpose()?.map(|raster| raster.scale))
    }

    pub(crate) fn write(self, document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
        let Some(write) = self.format.codec().write else {
            return Err(Error::argument(format!(
                "the format {} can be read, but not written",
                self.format
            )));
        };
        let mut write_buffered = |out: &mut dyn Write| -> Result<()> {
            let mut buffered = BufWriter::with_capacity(1 << 16, out);
            write(document, &mut buffered)?;
            Ok(buffered.flush()?)
        };
        if self.is_gzipped {
            let mut compressor = gzip::compressor(out);
            write_buffered(&mut compressor)?;
            Ok(compressor.finish()?.flush()?)
        } else {
            write_buffered(out)
        }
    }
}

impl From<Format> for WriteOptions {
    fn from(format: Format) -> Self {
        Self::new(format)
    }
}

/// A file to be written.
#[derive(Clone, Debug)]
pub struct Target {
    pub path: PathBuf,
    pub options: WriteOptions,
}

impl Target {
    /// Takes the format from the extension.
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = name.strip_suffix(".gz").unwrap_or(&name);
        let Some(format) =
            stem.rsplit_once('.').and_then(|(_, extension)| Format::with_extension(extension))
        else {
            let known = Format::extensions();
            let cause = format!(
                "the extension chooses the format; use one of {known}, with or without .gz"
            );
            return Err(Error::argument(cause).at(path.display()));
        };
        let options = WriteOptions::new(format).gzipped(stem.len() < name.len());
        Ok(Self { path: path.to_owned(), options })
    }

    /// Replaces the file atomically.
    pub fn save(
        &self,
        write: impl FnOnce(&mut dyn Write, WriteOptions) -> Result<()>,
    ) -> Result<()> {
        let save = || -> Result<()> {
            let mut file = AtomicFile::create(&Destination::of(&self.path)?)?;
            write(&mut file, self.options)?;
            Ok(file.commit()?)
        };
        save().at(format_args!("cannot write {}", self.path.display()))
    }
}
