//! Reading a board from its top: the lines above the rows, and then the rows.

use super::blanks;
use super::comments::read_comment;
use super::dialect::BoardLayout;
use super::embedded;
use super::marked::MarkedReader;
use super::survey::survey;
use super::symbols::next_character;
use crate::error::Result;
use crate::format::header::Header;
use crate::format::reader::{Confidence, Hints, Probe, Reader};
use crate::format::scanner::Scanner;
use crate::format::sink::Sink;
use crate::format::source::ByteSource;

pub const READER: Reader = Reader { claims, read };

/// Any text may be a drawing, so this takes what no other reader wants.
fn claims(probe: Probe<'_>) -> Option<Confidence> {
    matches!(probe, Probe::Line { .. } | Probe::End).then_some(Confidence::LastResort)
}

/// Fails if the start of a file shows that it cannot be read as a board.
pub fn check(source: &ByteSource, hints: Hints<'_>) -> Result<()> {
    survey(source, hints.alive).map(drop)
}

fn read(
    source: &ByteSource,
    hints: Hints<'_>,
    header: &mut Header,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let board = embedded::extract(source)?;
    let source = board.as_ref().unwrap_or(source);
    let scanner = &mut Scanner::new(source)?;
    let dialect = survey(source, hints.alive).or_else(|error| {
        // A comment may say better what is wrong, as one of Xlife's does.
        let hints = Hints { preamble: if board.is_some() { 0 } else { hints.preamble }, ..hints };
        hints.read_preamble(scanner, header, read_comment).and(Err(error))
    })?;
    for number in 1..dialect.first_row {
        let line = scanner.take_line()?;
        if line.starts_with(['#', '!']) {
            read_comment(scanner, header, &line)?;
        } else if !line.is_empty() && !dialect.lines_of_numbers.contains(&number) {
            header.add_title(scanner, &line)?;
        }
        scanner.next()?;
    }
    header.notes.extend(dialect.note.clone());
    for _ in 0..dialect.declaration {
        next_character(scanner)?;
    }
    match dialect.layout {
        BoardLayout::Marked { indentation, is_spaced } => MarkedReader::new(
            &dialect,
            indentation,
            is_spaced,
        )
        .read(hints.is_named, scanner, header, sink),
        BoardLayout::Spaces { indentation } => {
            blanks::read_spaces(scanner, &dialect, indentation, header, sink)
        }
        BoardLayout::Fields { separator } => {
            blanks::read_fields(scanner, &dialect, separator, header, sink)
        }
    }
}
