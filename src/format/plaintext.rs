//! Writing plaintext (`.cells`): rows of `.` and `O`, with `!` comments. It is read as a drawing.

use std::io::Write;

use super::document::{Document, Excerpt};
use crate::error::Result;
use crate::grid::bits;
use crate::rule::Rule;

pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    // The space keeps a comment from being read back as a label.
    let comments = document.provenance.credits.lines("!Name: ", "!Author: ", "! ");
    out.write_all(document.with_background(&comments, "! ").as_bytes())?;
    if document.rule.entry(0) && document.live_background.is_none() {
        document.notes.push("a .cells file does not keep the grid, so under this B0 rule it will not carry on as this run would");
    }
    if document.rule != Rule::life() {
        writeln!(out, "!Rule: {}", document.rule)?;
    }
    let excerpt = Excerpt::against_background(document)?;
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
