//! Plaintext (`.cells`): rows of `.` and `O`, with `!` comments.

use std::io::Write;

use super::document::{Document, Excerpt};
use super::header::{Frame, Header};
use super::reader::{Confidence, Glance, Preamble, Reader, holds_only};
use super::scanner::{Scanner, is_space};
use super::sink::Sink;
use super::source::Source;
use crate::error::{Error, Result};
use crate::grid::{Point, bits};
use crate::rule::{Rule, RuleSpec};
use crate::sys::text;

pub const READER: Reader = Reader { claims, read };

fn claims(glance: Glance<'_>) -> Option<Confidence> {
    match glance {
        // Under a `#P`, rows of marks are a block of Life 1.05.
        Glance::Line { text, tags, .. } if !tags.contains("#p") => Some(as_marks(text)),
        _ => None,
    }
}

/// How much a line looks like a row of dots and marks.
pub fn as_marks(line: &str) -> Confidence {
    if holds_only(line, ".o*x,;") && line.contains(['.', 'o', '*', 'x']) {
        Confidence::Cells
    } else {
        Confidence::LastResort
    }
}

fn read(
    source: &Source,
    preamble: Preamble,
    header: &mut Header,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let scanner = &mut Scanner::new(source)?;
    preamble.read(scanner, header, read_comment)?;
    scanner.skip_while(is_space)?;
    let mut marks = MarkReader::default();
    let mut y: u64 = 0;
    loop {
        match marks.indent(scanner)? {
            None => return marks.finish(),
            Some(b'!' | b'#') => {
                let line = scanner.take_line()?;
                read_comment(scanner, header, &line)?;
            }
            // The end of a Markdown code block.
            Some(b'`') if scanner.peek_line(8)?.trim_ascii() == b"```" => {
                _ = scanner.take_line()?
            }
            Some(b'\n') => y += 1,
            Some(_) => {
                let width = marks.read(scanner, Point { x: 0, y: y as i64 }, sink)?;
                y += 1;
                header.frame = Frame { width: header.frame.width.max(width), height: y };
            }
        }
        scanner.next()?;
    }
}

fn read_comment(scanner: &Scanner, header: &mut Header, line: &str) -> Result<()> {
    match line.split_once(':') {
        Some((label, rule))
            if label.eq_ignore_ascii_case("!rule") && RuleSpec::parse(rule).is_ok() =>
        {
            header.set_rule(scanner, rule)
        }
        _ if line.starts_with('#') => header.add_tagged_comment(scanner, &line[1..]),
        _ => header.add_comment(scanner, line[1..].strip_prefix(' ').unwrap_or(&line[1..])),
    }
}

/// Reads rows of dots and marks, here and in Life 1.05.
///
/// Spaces are layout. A file that has spaces among its marks and no dots at all may mean them as
/// dead cells, so it is refused.
#[derive(Default)]
pub struct MarkReader {
    has_dots: bool,
    rows_read: u64,
    /// The current line's indentation, and the second row's, which the rest are held to.
    indent: u64,
    later_indent: Option<u64>,
    /// The refusal to give at the end, unless dots have turned up by then.
    doubt: Option<Error>,
}

impl MarkReader {
    /// Skips a line's indentation, and shows its first byte.
    pub fn indent(&mut self, scanner: &mut Scanner) -> Result<Option<u8>> {
        self.indent = scanner.skip_while(|byte| byte != b'\n' && is_space(byte))?;
        scanner.peek()
    }

    /// Reads a row up to its line end, and returns its width.
    pub fn read(
        &mut self,
        scanner: &mut Scanner,
        start: Point,
        sink: &mut Sink<'_>,
    ) -> Result<u64> {
        // The first row's indentation went with the blank lines before it.
        let mut spaced =
            self.rows_read > 0 && *self.later_indent.get_or_insert(self.indent) != self.indent;
        self.rows_read += 1;
        let mut width: u64 = 0;
        let mut after_gap: bool = false;
        let is_mark = |byte: u8| matches!(byte, b'O' | b'o' | b'*' | b'X' | b'x');
        while let Some(byte) = scanner.peek()?.filter(|&byte| byte != b'\n') {
            if byte == b'.' {
                width += scanner.skip_while(|byte| byte == b'.')?;
                self.has_dots = true;
            } else if is_mark(byte) {
                let length = scanner.skip_while(is_mark)?;
                sink.run(start.x + width as i64, start.y, length)?;
                width += length;
                spaced |= after_gap;
            } else {
                scanner.consume(1);
                after_gap = true;
                if !is_space(byte) && !matches!(byte, b',' | b';') {
                    return Err(scanner.error(format!(
                        "{} is not a cell; use `.` for dead and `O` or `*` for alive",
                        text::quoted_byte(byte)
                    )));
                }
            }
        }
        if spaced && !self.has_dots && self.doubt.is_none() {
            self.doubt =
                Some(scanner.error(
                    "spaces here could be dead cells or only layout; write dead cells as `.`",
                ));
        }
        Ok(width)
    }

    pub fn finish(self) -> Result<()> {
        self.doubt.filter(|_| !self.has_dots).map_or(Ok(()), Err)
    }
}

pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    // The space keeps a comment from being read back as a label.
    out.write_all(document.provenance.credits.lines("!Name: ", "!Author: ", "! ").as_bytes())?;
    if document.rule != Rule::life() {
        writeln!(out, "!Rule: {}", document.rule)?;
    }
    let excerpt = Excerpt::of_live_cells(document)?;
    if excerpt.height == 0 {
        writeln!(out, ".")?;
    }
    let mut line: Vec<u8> = Vec::new();
    excerpt.for_each_row(document, |_, left, row| {
        line.clear();
        for run in bits::runs(row) {
            line.resize((run.start - left) as usize, b'.');
            line.resize((run.end - left) as usize, b'O');
        }
        // Some readers skip blank lines.
        line.extend(if line.is_empty() { &b".\n"[..] } else { b"\n" });
        Ok(out.write_all(&line)?)
    })
}
