//! What a format provides in order to be recognised and read.

use std::collections::HashSet;

use super::header::Header;
use super::scanner::Scanner;
use super::sink::Sink;
use super::source::Source;
use crate::error::Result;
use crate::sys::text;

/// How much of a line is enough to recognise it.
pub const GLANCE: usize = 4096;

/// One format's side of reading.
#[derive(Clone, Copy)]
pub struct Reader {
    /// How sure it is that a glance shows a file of its own. Glances go from the top of the file.
    pub claims: fn(Glance<'_>) -> Option<Confidence>,
    /// Fills the header, and sends the live cells to the sink. It is called once for each pass.
    pub read: fn(&Source, Preamble, &mut Header, &mut Sink<'_>) -> Result<()>,
}

/// A part of a file whose format is not known yet. Lines are trimmed and in lower case.
#[derive(Clone, Copy)]
pub enum Glance<'a> {
    /// The first bytes, once decompressed.
    Start(&'a [u8]),
    /// A line that starts with `#` or `!`.
    Comment(&'a str),
    /// Any other line that is not blank.
    Line {
        text: &'a str,
        is_first: bool,
        /// The first words of the comments above it, such as `#p`.
        tags: &'a HashSet<String>,
    },
}

/// The grounds for a claim, weakest first. A line that reads as a title outranks the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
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

/// How many lines that are not blank come before the one that was claimed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preamble(pub usize);

impl Preamble {
    /// Takes the lines before the cells. Comments go to `comment`, and titles to the header.
    pub fn read(
        self,
        scanner: &mut Scanner,
        header: &mut Header,
        mut comment: impl FnMut(&Scanner, &mut Header, &str) -> Result<()>,
    ) -> Result<()> {
        for _ in 0..self.0 {
            let line = scanner.next_line()?.unwrap_or_default();
            if line.starts_with(['#', '!']) {
                comment(scanner, header, &line)?;
            } else if let Some((_, rule)) = line
                .split_once(['=', ':'])
                .filter(|(label, _)| label.trim().eq_ignore_ascii_case("rule"))
            {
                header.set_rule(scanner, rule)?;
            } else if !line.starts_with("```") {
                header.notes.push(format!(
                    "line {} is taken as a title: {}",
                    scanner.line(),
                    text::quoted(&line)
                ));
                header.add_comment(scanner, &line)?;
            }
        }
        Ok(())
    }
}
