//! A pattern that has been recognised and measured, and can be poured into a grid.

use std::fmt::{self, Debug};
use std::io::Read;
use std::path::Path;

use super::header::Header;
use super::scanner::Scanner;
use super::sink::{Bounds, Loader, Measure, Sink};
use super::sniff::{self, Identity, Kind};
use super::source::Source;
use super::{apgcode, board, builtin, life10, macrocell, pbm, plaintext, png, rle, snapshot};
use crate::error::{Error, Located, Result};
use crate::grid::{Grid, Size, WriteRows};
use crate::rule::RuleSpec;
use crate::text;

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
    pub(crate) header: Header,
    /// The live cells, or for a whole grid, all of it.
    pub(crate) bounds: Option<Bounds>,
    in_order: bool,
}

impl Pattern {
    /// Reads a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let label = text::printable(&path.as_ref().display().to_string());
        Self::measure(Source::open(path.as_ref()), label)
    }

    /// Reads a file's contents.
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Self::measure(Ok(Source::Memory(bytes.as_ref().into())), "the pattern".into())
    }

    /// A built-in pattern such as `glider`, `gosper-gun` or `acorn`, or an apgcode such as `xq4_153`.
    pub fn named(name: &str) -> Result<Self> {
        let Some(contents) =
            builtin::find(name).or_else(|| apgcode::looks_like(name).then(|| name.to_owned()))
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

    /// What a command line means by PATTERN: a file, `-` for standard input, or a name.
    pub(crate) fn resolve(argument: &Path) -> Result<Self> {
        match argument.to_str() {
            Some("-") => Self::from_stream(std::io::stdin().lock(), "standard input"),
            Some(name) if !argument.is_file() && Self::named(name).is_ok() => Self::named(name),
            Some(name) if !argument.exists() && apgcode::looks_like(name) => Self::named(name),
            Some(name) if !argument.exists() && !name.contains(['.', '/', '\\']) => {
                Self::named(name).map_err(|error| error.advise("nor is there a file of that name"))
            }
            _ => Self::open(argument),
        }
    }

    pub(crate) fn from_stream(input: impl Read, label: &str) -> Result<Self> {
        Self::measure(Source::spool(input), label.into())
    }

    fn measure(source: Result<Source>, label: String) -> Result<Self> {
        let measure = || -> Result<Self> {
            let source = source?;
            let identity = sniff::identify(&source)?;
            let mut measure = Measure::new();
            let header = decode(&source, identity, &mut measure)?;
            let in_order = measure.in_order;
            let whole = Bounds { x: 0..header.frame.0 as i64, y: 0..header.frame.1 as i64 };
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

    /// The file's rule, if it has one.
    pub(crate) fn rule(&self) -> Option<Result<RuleSpec>> {
        self.header.rule.clone().map(|rule| rule.at(&self.label))
    }

    /// Writes the rows that have cells into `target`, with `offset` added to their coordinates.
    pub(crate) fn load(
        &self,
        target: &mut dyn WriteRows,
        offset: (i64, i64),
        inverted: bool,
    ) -> Result<()> {
        let Some(bounds) = &self.bounds else { return Ok(()) };
        let rows = bounds.shifted(offset).y;
        let mut loader = Loader::new(target, offset, inverted, self.in_order);
        // Cells in no order take a pass for each window of rows. One window holds a billion cells.
        let step = if self.in_order { usize::MAX } else { loader.window_rows() };
        for top in rows.step_by(step) {
            loader.move_to(top as u32)?;
            decode(&self.source, self.identity, &mut loader).at(&self.label)?;
        }
        loader.move_to(0)
    }

    /// The cells as the file has them, cut to their bounds.
    pub(crate) fn to_grid(&self) -> Result<Grid> {
        let bounds = self.bounds.clone().unwrap_or(Bounds { x: 0..1, y: 0..1 });
        let mut grid = Grid::new(Size::checked(bounds.width(), bounds.height())?)?;
        self.load(&mut grid, (-bounds.x.start, -bounds.y.start), false)?;
        Ok(grid)
    }
}

impl Debug for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Pattern({}, {:?})", self.label, self.identity.kind)
    }
}

fn decode(source: &Source, identity: Identity, sink: &mut impl Sink) -> Result<Header> {
    let mut header = Header::default();
    let scanner = || Scanner::new(source);
    match identity.kind {
        Kind::Rle => rle::read(&mut scanner()?, identity, &mut header, sink),
        Kind::Plaintext => plaintext::read(&mut scanner()?, identity, &mut header, sink),
        Kind::Life10 => life10::read(&mut scanner()?, identity, &mut header, sink),
        Kind::Macrocell => macrocell::read(&mut scanner()?, identity, &mut header, sink),
        Kind::Apgcode => apgcode::read(&mut scanner()?, identity, &mut header, sink),
        Kind::Board => board::read(&mut scanner()?, identity, &mut header, sink),
        Kind::Pbm => pbm::read(source, &mut header, sink),
        Kind::Png => png::read(source.bytes()?, &mut header, sink),
        Kind::Snapshot => snapshot::read(source.bytes()?, &mut header, sink),
    }?;
    Ok(header)
}
