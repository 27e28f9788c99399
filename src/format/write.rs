//! What the writers share: choosing a format, and finding the part of a grid to write.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::sink::{Bounds, Measure, Sink};
use super::{
    AtomicFile, Framing, Provenance, Scale, board, gzip, life10, macrocell, pbm, plaintext, png,
    rle, snapshot,
};
use crate::error::{Error, Located, Result};
use crate::grid::{Edges, ReadRows, Region, Size, bits, for_each_row};
use crate::rule::{Rule, RuleSpec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Rle,
    Plaintext,
    Life106,
    Macrocell,
    /// A board, with this between its cells.
    Board(u8),
    Pbm,
    Png,
    Snapshot,
}

const EXTENSIONS: [(&str, Format); 11] = [
    ("rle", Format::Rle),
    ("cells", Format::Plaintext),
    ("lif", Format::Life106),
    ("life", Format::Life106),
    ("mc", Format::Macrocell),
    ("txt", Format::Board(b' ')),
    ("csv", Format::Board(b',')),
    ("tsv", Format::Board(b'\t')),
    ("pbm", Format::Pbm),
    ("png", Format::Png),
    ("lgrid", Format::Snapshot),
];

/// A grid, and everything that a file might say about it.
pub struct Document<'a> {
    pub cells: &'a mut dyn ReadRows,
    pub rule: Rule,
    pub edges: Edges,
    pub generation: u64,
    pub provenance: &'a Provenance,
    pub framing: Framing,
}

impl Document<'_> {
    pub fn write(&mut self, format: Format, out: &mut dyn Write) -> Result<()> {
        let mut buffered = BufWriter::with_capacity(1 << 16, out);
        let out: &mut dyn Write = &mut buffered;
        match format {
            Format::Rle => rle::write(self, out),
            Format::Plaintext => plaintext::write(self, out),
            Format::Life106 => life10::write(self, out),
            Format::Macrocell => macrocell::write(self, out),
            Format::Board(separator) => board::write(self, separator, out),
            Format::Pbm => pbm::write(self, out),
            Format::Png => png::write(self, out),
            Format::Snapshot => snapshot::write(self, out),
        }?;
        Ok(out.flush()?)
    }

    /// The smallest region that holds the live cells, if there are any.
    pub fn live_region(&mut self) -> Result<Option<Region>> {
        let Excerpt { corner: (x, y), width, height, .. } = Excerpt::of_live_cells(self)?;
        Ok(Size::new(width, height).ok().map(|size| Region { x, y, size }))
    }

    /// The rule with the grid as its suffix, unless the grid only stands in for the plane.
    pub(super) fn rule_for_golly(&self) -> RuleSpec {
        let is_plane = self.provenance.plane_until.is_some_and(|last| self.generation <= last);
        RuleSpec { rule: self.rule, grid: (!is_plane).then_some((self.cells.size(), self.edges)) }
    }
}

/// A file to be written.
#[derive(Clone, Debug)]
pub struct Target {
    pub path: PathBuf,
    pub format: Format,
    pub gzipped: bool,
}

impl Target {
    /// Takes the format from the extension.
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = name.strip_suffix(".gz").unwrap_or(&name);
        let extension = stem.rsplit_once('.').map(|(_, extension)| extension);
        let Some(&(_, format)) = EXTENSIONS.iter().find(|(known, _)| Some(*known) == extension)
        else {
            let known: Vec<String> =
                EXTENSIONS.iter().map(|(extension, _)| format!(".{extension}")).collect();
            let cause = format!(
                "the extension chooses the format; use one of {}, with or without .gz",
                known.join(" ")
            );
            return Err(Error::argument(cause).at(path.display()));
        };
        Ok(Self { path: path.to_owned(), format, gzipped: stem.len() < name.len() })
    }

    /// The scale at which a grid would be drawn, if this is a picture. Fails if it cannot be drawn.
    pub fn scale(&self, grid: Size, framing: Framing) -> Result<Option<Scale>> {
        let raster = (self.format == Format::Png).then(|| png::raster(framing, grid));
        Ok(raster.transpose().at(self.path.display())?.map(|raster| raster.scale))
    }

    /// Replaces the file atomically.
    pub fn save(&self, document: &mut Document<'_>) -> Result<()> {
        let mut save = || -> Result<()> {
            let mut file = AtomicFile::create(&self.path)?;
            if self.gzipped {
                let mut compressor = gzip::Compressor::new(&mut file);
                document.write(self.format, &mut compressor)?;
                compressor.finish()?;
            } else {
                document.write(self.format, &mut file)?;
            }
            Ok(file.commit()?)
        };
        save().at(format_args!("cannot write {}", self.path.display()))
    }
}

/// The smallest rectangle that holds the cells to be written. It is 0 by 0 if there are none.
#[derive(Clone, Copy)]
pub(super) struct Excerpt {
    pub width: u32,
    pub height: u32,
    /// The top left corner in Golly's coordinates.
    pub position: (i64, i64),
    corner: (u32, u32),
    inverted: bool,
}

impl Excerpt {
    pub fn of_live_cells(document: &mut Document<'_>) -> Result<Self> {
        Self::find(document, false)
    }

    /// The dead cells, in the generations where Golly stores those for a B0 rule.
    pub fn as_golly_stores(document: &mut Document<'_>) -> Result<Self> {
        Self::find(document, document.rule.golly_inverts(document.generation))
    }

    fn find(document: &mut Document<'_>, inverted: bool) -> Result<Self> {
        let size = document.cells.size();
        let whole = Self {
            width: size.width(),
            height: size.height(),
            position: (0, 0),
            corner: (0, 0),
            inverted,
        };
        let mut measure = Measure::new();
        whole.for_each_row(document, |y, _, row| {
            if bits::is_empty(row) { Ok(()) } else { measure.row(y.into(), row) }
        })?;
        let (origin_x, origin_y) = size.origin();
        let bounds =
            measure.bounds().unwrap_or(Bounds { x: origin_x..origin_x, y: origin_y..origin_y });
        let x = bounds.x.start;
        let y = bounds.y.start;
        let width = bounds.width() as u32;
        let height = bounds.height() as u32;
        Ok(Self {
            width,
            height,
            position: (x - origin_x, y - origin_y),
            corner: (x as u32, y as u32),
            inverted,
        })
    }

    /// Calls `visit` with each row's number from 0, the bit at which it starts, and its words.
    pub fn for_each_row(
        &self,
        document: &mut Document<'_>,
        mut visit: impl FnMut(u32, u32, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let size = document.cells.size();
        let (left, top) = self.corner;
        if self.height == 0 {
            return Ok(());
        }
        let words = (left / 32) as usize..(left + self.width).div_ceil(32) as usize;
        let last_word_mask =
            if words.end == size.row_words() { size.last_word_mask() } else { u32::MAX };
        let mut complement: Vec<u32> = Vec::new();
        for_each_row(document.cells, top..top + self.height, words, |y, row| {
            if self.inverted {
                row.clone_into(&mut complement);
                bits::invert(&mut complement, last_word_mask);
            }
            visit(y - top, left % 32, if self.inverted { &complement } else { row })
        })
    }
}
