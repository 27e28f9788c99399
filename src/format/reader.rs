//! What a format provides in order to be recognised and read.

use std::collections::HashSet;

use super::header::Header;
use super::scanner::Scanner;
use super::sink::Sink;
use super::source::ByteSource;
use crate::error::Result;

pub const SPACES_IN_DOUBT: &str =
    "spaces here could be dead cells or only layout; write dead cells as `.`";
pub const KNOWN_FORMATS: &str = "lifegrid reads RLE, plaintext, Life 1.05 and 1.06, macrocell, MCell, boards, drawings, lists of pairs, PBM, PNG, NumPy arrays and snapshots";
pub const COUNTED_ROWS: &str = "dblife's counted rows, such as `5.O`, are not supported; open the file in Golly and save it as RLE";

/// How much of a line is enough to recognise it.
pub const PROBE_BYTES: usize = 4096;

/// One format's side of reading.
#[derive(Clone, Copy)]
pub struct Reader {
    /// How sure it is that a probe shows a file of its own. Probes go from the top of the file.
    pub claims: fn(Probe<'_>) -> Option<Confidence>,
    /// Fills the header, and sends the live cells to the sink. It is called once for each pass.
    pub read: fn(&ByteSource, Hints<'_>, &mut Header, &mut Sink<'_>) -> Result<()>,
}

/// A part of a file whose format is not known yet. Lines are trimmed and in lower case.
#[derive(Clone, Copy)]
pub enum Probe<'a> {
    /// The first bytes, once decompressed.
    Start(&'a [u8]),
    /// A line that starts with `#` or `!`.
    Comment(&'a str),
    /// Any other line that is not blank.
    Line {
        text: &'a str,
        is_first: bool,
        /// The tags above it that stand alone or before a place, such as `#p`.
        tags: &'a HashSet<String>,
    },
    /// There has been nothing but comments and titles.
    End,
}

/// The grounds for a claim, weakest first. A line that reads as a title outranks the first three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// It could be read so, if the user says that it should.
    IfNamed,
    /// Nothing else wants it, and this reader can say what is wrong.
    LastResort,
    /// It looks like a line of this format with a slip in it.
    Damaged,
    /// It is a valid line of cells.
    Cells,
    /// It holds this format's header.
    Header,
    /// It names the format.
    Signature,
}

/// Whether `text` has nothing but white space and `allowed` characters.
pub fn holds_only(text: &str, allowed: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || allowed.contains(c))
}

/// Whether a lower-case line is words, and cannot be a row of cells with a slip in it.
pub fn is_title(line: &str) -> bool {
    let tokens = || line.split(|c: char| !c.is_alphanumeric()).filter(|token| !token.is_empty());
    let is_plain_letter = |c: char| c.is_alphabetic() && !"boxy".contains(c);
    let words =
        tokens().filter(|token| token.chars().filter(|&c| is_plain_letter(c)).count() >= 3).count();
    let has_word = words > 0;
    let symbols = line.chars().filter(|&c| c.is_alphanumeric() || ".*".contains(c)).count();
    let mostly_letters = line.chars().filter(|&c| is_plain_letter(c)).count() * 2 >= symbols;
    let names_axes = tokens().eq(["x", "y"]) || tokens().eq(["y", "x"]);
    let digits = tokens().filter(|token| matches!(*token, "0" | "1")).count();
    let is_like_a_row = line.starts_with(['.', '[', '{'])
        && (digits >= 2 || !has_word || line.starts_with('.'))
        || (digits >= 2 && (line.starts_with(['0', '1']) || digits * 2 > tokens().count()))
        || (line.contains([',', ';', '\t'])
            && line.split([',', ';', '\t']).any(|field| matches!(field.trim(), "0" | "1")));
    (has_word || mostly_letters || names_axes)
        && !is_like_a_row
        && (words > 1 && line.contains(' ') || !line.contains('$'))
}

/// What a reader is told, besides the bytes.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    /// How many lines that are not blank come before the one that was claimed.
    pub preamble: usize,
    /// Whether the user has named the format.
    pub is_named: bool,
    /// The live marks of a drawing, if the user has named them.
    pub alive: Option<&'a str>,
}

impl Hints<'_> {
    /// Takes the lines before the cells. Comments go to `comment`, and titles to the header.
    pub fn read_preamble(
        self,
        scanner: &mut Scanner,
        header: &mut Header,
        mut comment: impl FnMut(&Scanner, &mut Header, &str) -> Result<()>,
    ) -> Result<()> {
        for _ in 0..self.preamble {
            let line = scanner.next_line()?.unwrap_or_default();
            if line.starts_with(['#', '!']) {
                comment(scanner, header, &line)?;
            } else {
                header.add_title(scanner, &line)?;
            }
        }
        Ok(())
    }
}
