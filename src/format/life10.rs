//! Life 1.05, which has blocks of `.` and `*`, and Life 1.06, which has one `x y` a line.

use std::io::Write;

use super::document::{Document, Excerpt, Measured};
use super::header::{FARTHEST, Header, parse_point, refuse_xlife};
use super::reader::{Confidence, Hints, Probe, Reader, SPACES_IN_DOUBT, holds_only};
use super::scanner::{Scanner, is_space};
use super::sink::Sink;
use super::source::ByteSource;
use crate::error::{Error, Result};
use crate::grid::{Point, Space};
use crate::rule::Rule;
use crate::sys::text;

/// The tags that stand over Xlife's pairs.
const XLIFE_LISTS: [&str; 2] = ["#r", "#a"];

pub const READER: Reader = Reader { claims, read };

fn claims(probe: Probe<'_>) -> Option<Confidence> {
    match probe {
        Probe::Comment(text) => {
            let mut words = text.split_whitespace();
            (words.next()? == "#life" && words.next()?.starts_with("1.0"))
                .then_some(Confidence::Signature)
        }
        Probe::Line { text, tags, .. } if tags.contains("#p") && holds_only(text, ".o*x") => {
            Some(Confidence::Cells)
        }
        // Xlife's lists, which are relative to a place or absolute.
        Probe::Line { text, tags, .. }
            if XLIFE_LISTS.iter().any(|&tag| tags.contains(tag)) && is_pair(text) =>
        {
            Some(Confidence::Cells)
        }
        Probe::Line { .. } => Some(Confidence::IfNamed),
        _ => None,
    }
}

fn is_pair(line: &str) -> bool {
    parse_point(line).is_some() && holds_only(line, "0123456789-")
}

fn read(
    source: &ByteSource,
    hints: Hints<'_>,
    header: &mut Header,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let scanner = &mut Scanner::new(source)?;
    header.position = Some(Point::default());
    let (mut pen, mut origin) = (Point::default(), Point::default());
    hints.read_preamble(scanner, header, |scanner, header, line| {
        read_directive(scanner, header, line, &mut pen, &mut origin)
    })?;
    let mut has_dots = false;
    // Without dots, spaces might be the dead cells.
    let mut doubt: Option<Error> = None;
    let mut indentation: Option<u64> = None;
    loop {
        let indent = scanner.skip_while(|byte| byte != b'\n' && is_space(byte))?;
        let Some(byte) = scanner.peek()? else { break };
        match byte {
            b'\n' => scanner.consume(1),
            b'#' | b'!' => {
                let line = scanner.take_line()?;
                read_directive(scanner, header, &line, &mut pen, &mut origin)?;
            }
            b'0'..=b'9' | b'-' | b'+' | b'(' | b'[' => {
                let line = scanner.take_line()?;
                let Point { x, y } = point(scanner, &line)?;
                sink.run(origin.x + x, origin.y + y, 1)?;
            }
            _ => {
                let row = read_row(scanner, pen, sink)?;
                pen.y += 1;
                has_dots |= row.has_dots;
                if doubt.is_none() && (row.has_gaps || *indentation.get_or_insert(indent) != indent)
                {
                    doubt = Some(scanner.error(SPACES_IN_DOUBT));
                }
            }
        }
    }
    doubt.filter(|_| !has_dots).map_or(Ok(()), Err)
}

/// What a row of a block has, besides live cells.
#[derive(Default)]
struct BlockRow {
    has_dots: bool,
    /// Whether a space comes before a live cell.
    has_gaps: bool,
}

/// Reads up to the end of the line.
fn read_row(scanner: &mut Scanner, start: Point<i64>, sink: &mut Sink<'_>) -> Result<BlockRow> {
    let is_live = |byte: u8| matches!(byte, b'O' | b'o' | b'*' | b'X' | b'x');
    let mut row = BlockRow::default();
    let mut x = start.x;
    let mut is_after_gap = false;
    while let Some(byte) = scanner.peek()?.filter(|&byte| byte != b'\n') {
        if byte == b'.' {
            x += scanner.skip_while(|byte| byte == b'.')? as i64;
            row.has_dots = true;
        } else if is_live(byte) {
            let length = scanner.skip_while(is_live)?;
            sink.run(x, start.y, length)?;
            x += length as i64;
            row.has_gaps |= is_after_gap;
        } else {
            scanner.consume(1);
            is_after_gap = true;
            if !is_space(byte) && !matches!(byte, b',' | b';') {
                let stray = text::quoted_byte(byte);
                return Err(scanner
                    .error(format!("{stray} is not a cell; use `.` for dead and `*` for alive")));
            }
        }
    }
    Ok(row)
}

fn point(scanner: &Scanner, text: &str) -> Result<Point<i64>> {
    parse_point(text).ok_or_else(|| {
        scanner.error(format!(
            "{} is not two whole coordinates within 2^60 of the origin",
            text::quoted(text)
        ))
    })
}

/// `pen` is where a block's next row goes, and `origin` what pairs count from.
fn read_directive(
    scanner: &Scanner,
    header: &mut Header,
    line: &str,
    pen: &mut Point<i64>,
    origin: &mut Point<i64>,
) -> Result<()> {
    let (tag, rest) = line[1..].split_once(char::is_whitespace).unwrap_or((&line[1..], ""));
    refuse_xlife(scanner, line)?;
    match tag.to_ascii_lowercase().as_str() {
        "d" if header.takes_background_from(rest) => {}
        "life" => {}
        "p" if rest.is_empty() => *pen = Point::default(),
        "p" => *pen = point(scanner, rest)?,
        "n" if rest.is_empty() => header.set_rule(scanner, "life")?,
        "r" | "a" if rest.is_empty() => *origin = Point::default(),
        "r" if rest.contains(' ')
            && let Some(place) = parse_point(rest) =>
        {
            *origin = place
        }
        "r" => header.set_rule(scanner, rest)?,
        _ => header.add_tagged_comment(scanner, &line[1..])?,
    }
    Ok(())
}

/// Writes Life 1.06.
pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "#Life 1.06")?;
    let comments = document.provenance.credits.labelled_lines("#D ");
    out.write_all(document.with_background(&comments, "#D ").as_bytes())?;
    let rule = document.rule_spec();
    if rule.rule != Rule::life() || rule.space != Space::Plane {
        writeln!(out, "#R {rule}")?;
    }
    let excerpt = Excerpt::against_background(document)?;
    excerpt.check_limit(Measured::Cells, 1 << 28)?;
    excerpt.check_distance(FARTHEST.ilog2())?;
    let Point { x: west, y: north } = excerpt.position;
    excerpt.for_each_run(document, |y, mut run| {
        let y = north + i128::from(y);
        Ok(run.try_for_each(|x| writeln!(out, "{} {y}", west + i128::from(x)))?)
    })
}
