//! How and where a grid is to be written.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::document::Document;
use super::png;
use super::raster::{Framing, Scale};
use super::table::Format;
use crate::error::{Error, Result};
use crate::grid::{Layout, Size};
use crate::sys::{PartialFile, gzip};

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

    /// Takes the format from the extension.
    pub(crate) fn for_path(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = name.strip_suffix(".gz").unwrap_or(&name);
        let format =
            stem.rsplit_once('.').and_then(|(_, extension)| Format::with_extension(extension));
        let Some(format) = format else {
            let known = Format::extensions();
            let cause = format!(
                "the extension chooses the format; use one of {known}, with or without .gz"
            );
            return Err(Error::argument(cause).at(path.display()));
        };
        Ok(Self::new(format).gzipped(stem.len() < name.len()))
    }

    pub(crate) fn framed(self, framing: Framing) -> Self {
        Self { framing, ..self }
    }

    /// The scale at which a layout would be drawn, if this is a picture. Fails if it cannot be drawn.
    pub(crate) fn scale(self, layout: Layout) -> Result<Option<Scale>> {
        let raster = (self.format == Format::Png).then(|| png::raster(self.framing, layout));
        Ok(raster.transpose()?.map(|raster| raster.scale))
    }

    /// Writes a document, and flushes `out`.
    pub(crate) fn write(self, document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
        let Self { format, is_gzipped, .. } = self;
        let Some(write) = format.codec().write else {
            return Err(Error::argument(format!(
                "the format {format} can be read, but not written"
            )));
        };
        let mut write_buffered = |out: &mut dyn Write| -> Result<()> {
            let mut buffered = BufWriter::with_capacity(1 << 16, out);
            write(document, &mut buffered)?;
            Ok(buffered.flush()?)
        };
        if is_gzipped {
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

/// Replaces a file atomically, in the format of its extension.
pub fn save(
    path: &Path,
    write: impl FnOnce(&mut dyn Write, WriteOptions) -> Result<()>,
) -> Result<()> {
    let options = WriteOptions::for_path(path)?;
    PartialFile::replace(path, |file| write(file, options))
}
