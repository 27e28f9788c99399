//! Life 1.05, which has blocks of `.` and `*`, and Life 1.06, which has one `x y` a line.

use std::io::Write;

use super::document::{Document, Excerpt};
use super::header::{Header, parse_point};
use super::plaintext::{self, MarkReader};
use super::reader::{Confidence, Glance, Preamble, Reader};
use super::scanner::Scanner;
use super::sink::Sink;
use super::source::Source;
use crate::error::Result;
use crate::grid::{Point, bits};
use crate::rule::Rule;
use crate::sys::text;

pub const READER: Reader = Reader { claims, read };

fn claims(glance: Glance<'_>) -> Option<Confidence> {
    match glance {
        Glance::Comment(text) => {
            let mut words = text.split_whitespace();
            (words.next()? == "#life" && words.next()?.starts_with("1.0"))
                .then_some(Confidence::Signature)
        }
        Glance::Line { text, tags, .. } if tags.contains("#p") => Some(plaintext::as_marks(text)),
        _ => None,
    }
}

fn read(
    source: &Source,
    preamble: Preamble,
    header: &mut Header,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let scanner = &mut Scanner::new(source)?;
    header.position = Some(Point::default());
    let mut pen = Point::default();
    preamble.read(scanner, header, |scanner, header, line| {
        read_directive(scanner, header, line, &mut pen)
    })?;
    let mut marks = MarkReader::default();
    while let Some(byte) = marks.indent(scanner)? {
        match byte {
            b'\n' => _ = scanner.skip_while(|byte| byte == b'\n')?,
            b'#' | b'!' => {
                let line = scanner.take_line()?;
                read_directive(scanner, header, &line, &mut pen)?;
            }
            b'0'..=b'9' | b'-' | b'+' | b'(' | b'[' => {
                let line = scanner.take_line()?;
                let Point { x, y } = point(scanner, &line)?;
                sink.run(x, y, 1)?;
            }
            _ => {
                marks.read(scanner, pen, sink)?;
                pen.y += 1;
            }
        }
    }
    marks.finish()
}

fn point(scanner: &Scanner, text: &str) -> Result<Point> {
    parse_point(text).ok_or_else(|| {
        scanner.error(format!(
            "{} is not two whole coordinates within 2^60 of the origin",
            text::quoted(text)
        ))
    })
}

fn read_directive(
    scanner: &Scanner,
    header: &mut Header,
    line: &str,
    pen: &mut Point,
) -> Result<()> {
    let (tag, rest) = line[1..].split_once(char::is_whitespace).unwrap_or((&line[1..], ""));
    match tag.to_ascii_lowercase().as_str() {
        "life" => {}
        "p" if rest.is_empty() => *pen = Point::default(),
        "p" => *pen = point(scanner, rest)?,
        "n" if rest.is_empty() => header.set_rule(scanner, "life")?,
        "r" => header.set_rule(scanner, rest)?,
        _ => header.add_tagged_comment(scanner, &line[1..])?,
    }
    Ok(())
}

/// Writes Life 1.06.
pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "#Life 1.06")?;
    out.write_all(document.provenance.credits.labelled_lines("#D ").as_bytes())?;
    let rule = document.rule_for_golly();
    if rule.rule != Rule::life() || rule.grid.is_some() {
        writeln!(out, "#R {rule}")?;
    }
    let excerpt = Excerpt::of_live_cells(document)?;
    let Point { x: west, y: north } = excerpt.position;
    excerpt.for_each_row(document, |y, left, row| {
        let mut cells = bits::runs(row).flatten();
        Ok(cells.try_for_each(|x| {
            writeln!(out, "{} {}", west + i64::from(x - left), north + i64::from(y))
        })?)
    })
}
