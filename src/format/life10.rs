//! Life 1.05, which has blocks of `.` and `*`, and Life 1.06, which has one `x y` a line.

use std::io::Write;

use super::header::{Header, parse_point};
use super::plaintext::Rows;
use super::scanner::Scanner;
use super::sink::Sink;
use super::sniff::Identity;
use super::write::{Document, Excerpt};
use crate::error::Result;
use crate::grid::bits;
use crate::rule::Rule;
use crate::text;

pub fn read(
    scanner: &mut Scanner,
    identity: Identity,
    header: &mut Header,
    sink: &mut impl Sink,
) -> Result<()> {
    header.position = Some((0, 0));
    let mut pen: (i64, i64) = (0, 0);
    identity.read_preamble(scanner, header, |scanner, header, line| {
        read_directive(scanner, header, line, &mut pen)
    })?;
    let mut rows = Rows::default();
    while let Some(byte) = rows.indent(scanner)? {
        match byte {
            b'\n' => _ = scanner.skip_while(|byte| byte == b'\n')?,
            b'#' | b'!' => {
                let line = scanner.take_line()?;
                read_directive(scanner, header, &line, &mut pen)?;
            }
            b'0'..=b'9' | b'-' | b'+' | b'(' | b'[' => {
                let line = scanner.take_line()?;
                let (x, y) = point(scanner, &line)?;
                sink.run(x, y, 1)?;
            }
            _ => {
                rows.read(scanner, pen.0, pen.1, sink)?;
                pen.1 += 1;
            }
        }
    }
    rows.finish()
}

fn point(scanner: &Scanner, text: &str) -> Result<(i64, i64)> {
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
    pen: &mut (i64, i64),
) -> Result<()> {
    let (tag, rest) = line[1..].split_once(char::is_whitespace).unwrap_or((&line[1..], ""));
    match tag.to_ascii_lowercase().as_str() {
        "life" => {}
        "p" if rest.is_empty() => *pen = (0, 0),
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
    let (west, north) = excerpt.position;
    excerpt.for_each_row(document, |y, left, row| {
        let mut cells = bits::runs(row).flatten();
        Ok(cells.try_for_each(|x| {
            writeln!(out, "{} {}", west + i64::from(x - left), north + i64::from(y))
        })?)
    })
}
