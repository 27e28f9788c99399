//! A pattern that has been recognised and measured, and can be poured into a grid.

use std::fmt::{self, Debug};
use std::io::Read;
use std::path::Path;

use super::apgcode::is_apgcode;
use super::builtin;
use super::header::Header;
use super::sink::{Loader, Measure, Sink};
use super::sniff::{self, Identity};
use super::source::Source;
use crate::error::{Error, Located, Result};
use crate::grid::{Bounds, Grid, Point, Size, Soup, WriteRows};
use crate::rule::{Rule, RuleSpec};
use crate::sys::text;

/// Cells to start from, with whatever their file says about rule, position and generation.
///
/// It may be RLE, plaintext, Life 1.05 or 1.06, macrocell, an apgcode, a board of 0 and 1, PBM,
/// PNG or a snapshot, gzipped or not. The content decides which. A large file stays on disk, and
/// is streamed into the simulation.
#[derive(Clone)]
pub struct Pattern {
    source: Source,
    identity: Identity,
    /// What to call it in messages.
    label: String,
    header: Header,
    /// The live cells, or for a whole grid, all of it. Its sides make a valid [`Size`].
    bounds: Option<Bounds>,
    /// Whether the cells come from the top down, so that one pass can load them all.
    in_order: bool,
}

impl Pattern {
    /// Reads a file. One of more than 16 MiB stays open, and must not change while it is in use.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let label = text::printable(&path.as_ref().display().to_string());
        Self::measure(Source::open(path.as_ref(), is_known), label)
    }

    /// Reads a stream to its end. Past 16 MiB, it is kept in a temporary file.
    pub fn from_reader(input: impl Read) -> Result<Self> {
        Self::from_stream(input, "the pattern")
    }

    /// Reads a file's contents.
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Self::measure(Ok(Source::Memory(bytes.as_ref().into())), "the pattern".into())
    }

    /// A built-in pattern such as `glider`, `gosper-gun` or `acorn`, or an apgcode such as `xq4_153`.
    pub fn named(name: &str) -> Result<Self> {
        let Some(contents) =
            builtin::find(name).or_else(|| is_apgcode(name).then(|| name.to_owned()))
        else {
            let names: Vec<&str> = builtin::PATTERNS.iter().map(|pattern| pattern.name).collect();
            return Err(Error::pattern(format!(
                "{} is not a built-in pattern ({})",
                text::quoted(name),
                names.join(", ")
            )));
        };
        let mut pattern =
            Self::measure(Ok(Source::Memory(contents.as_bytes().into())), text::printable(name))?;
        // These are the true cells under any rule, although they are kept as RLE.
        pattern.header.follows_golly = false;
        Ok(pattern)
    }

    /// The name that the file gives the pattern.
    pub fn name(&self) -> Option<&str> {
        self.header.provenance.credits.name.as_deref()
    }

    /// The rule that the file gives, if it gives one. Fails if lifegrid cannot run that rule, which
    /// does not stop the cells from running under another.
    pub fn rule(&self) -> Result<Option<Rule>> {
        Ok(self.rule_spec().transpose()?.map(|spec| spec.rule))
    }

    /// The generation that the file was saved at, or 0.
    pub fn generation(&self) -> u64 {
        self.header.generation
    }

    /// The soup that a snapshot began as.
    pub fn soup(&self) -> Option<Soup> {
        self.header.provenance.soup
    }

    /// The size of [`cells`](Self::cells), which is known without loading them.
    pub fn size(&self) -> Size {
        let bounds = self.bounds_or_one_cell();
        Size::clamped(bounds.width() as u32, bounds.height() as u32)
    }

    /// Loads the cells: the whole of a board, a picture or a snapshot, and otherwise the smallest
    /// rectangle that holds the pattern, which is one dead cell for an empty file.
    ///
    /// These are the true cells, even where Golly stores a B0 rule's inverted. The background
    /// around them is then alive. Fails if they do not fit in memory, or the file is damaged.
    pub fn cells(&self) -> Result<Grid> {
        let mut cells = self.stored_cells()?;
        if self.rule().ok().flatten().is_some_and(|rule| self.is_inverted_under(&rule)) {
            cells.invert();
        }
        Ok(cells)
    }

    pub(crate) fn from_stream(input: impl Read, label: &str) -> Result<Self> {
        Self::measure(Source::spool(input, is_known), label.into())
    }

    fn measure(source: Result<Source>, label: String) -> Result<Self> {
        let measure = || -> Result<Self> {
            let source = source?;
            let identity = sniff::identify(&source)?;
            let mut measure = Measure::new();
            let header = decode(&source, identity, Sink::Measure(&mut measure))?;
            let in_order = measure.in_order;
            let whole =
                Bounds { x: 0..header.frame.width as i64, y: 0..header.frame.height as i64 };
            let bounds = if header.is_grid { Some(whole) } else { measure.bounds() };
            if let Some(bounds) = &bounds {
                Size::checked(bounds.width(), bounds.height())
                    .map_err(|error| Error::pattern(format!("it fits no grid: {error}")))?;
            }
            Ok(Self { source, identity, label: label.clone(), header, bounds, in_order })
        };
        measure().at(&label)
    }

    pub(crate) fn label(&self) -> &str {
        &self.label
    }

    pub(crate) fn header(&self) -> &Header {
        &self.header
    }

    pub(crate) fn bounds(&self) -> Option<&Bounds> {
        self.bounds.as_ref()
    }

    pub(crate) fn bounds_or_one_cell(&self) -> Bounds {
        self.bounds.clone().unwrap_or(Bounds { x: 0..1, y: 0..1 })
    }

    /// Whether the file holds the complement of the cells that it means under `rule`.
    pub(crate) fn is_inverted_under(&self, rule: &Rule) -> bool {
        self.header.follows_golly && rule.golly_inverts(self.header.generation)
    }

    /// The file's rule with its grid, if it has one.
    pub(crate) fn rule_spec(&self) -> Option<Result<RuleSpec>> {
        self.header.rule.clone().map(|rule| rule.at(&self.label))
    }

    /// Writes the rows that have cells into `target`, with `offset` added to their coordinates.
    pub(crate) fn load(
        &self,
        target: &mut dyn WriteRows,
        offset: Point,
        inverted: bool,
    ) -> Result<()> {
        let Some(bounds) = &self.bounds else { return Ok(()) };
        let rows = bounds.shifted(offset).y;
        // Cells in no order take a pass for each window of rows. One window holds a billion cells.
        let window_rows = Loader::window_rows(target.size(), self.in_order);
        let step = if self.in_order { usize::MAX } else { window_rows as usize };
        for top in rows.step_by(step) {
            let loader = Loader::new(target, offset, inverted, self.in_order, top as u32);
            decode(&self.source, self.identity, Sink::Load(loader)).at(&self.label)?;
        }
        Ok(())
    }

    /// The cells as the file has them, cut to their bounds.
    pub(crate) fn stored_cells(&self) -> Result<Grid> {
        let mut grid = Grid::new(self.size()).at(&self.label)?;
        self.load(&mut grid, Point::default() - self.bounds_or_one_cell().corner(), false)?;
        Ok(grid)
    }
}

impl Debug for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Pattern({}, {:?})", self.label, self.identity.format)
    }
}

fn is_known(source: &Source) -> Result<()> {
    sniff::identify(source).map(drop)
}

fn decode(source: &Source, identity: Identity, mut sink: Sink<'_>) -> Result<Header> {
    let mut header = Header::default();
    (identity.reader.read)(source, identity.preamble, &mut header, &mut sink)?;
    sink.finish()?;
    Ok(header)
}
