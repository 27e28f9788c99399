//! Writing plaintext (`.cells`): rows of `.` and `O`, with `!` comments. It is read as a drawing.

use std::io::{self, Write};

use super::document::{Document, Excerpt, Measured};
use crate::error::Result;

pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    // The space keeps a comment from being read back as a label.
    let comments = document.provenance.credits.lines("!Name: ", "!Author: ", "! ");
    out.write_all(document.with_background(&comments, "! ").as_bytes())?;
    let excerpt = Excerpt::against_background(document)?;
    excerpt.check_limit(Measured::Area, 1 << 32)?;
    out.write_all(document.labels('!', false, excerpt.position).as_bytes())?;
    let mut row: u64 = 0;
    let mut column: u64 = 0;
    excerpt.for_each_run(document, |y, run| {
        for blank in std::mem::replace(&mut row, y)..y {
            // Some readers skip blank lines.
            out.write_all(if blank + 1 < y { b"\n." } else { b"\n" })?;
            column = 0;
        }
        repeat(out, b'.', run.start - column)?;
        column = run.end;
        Ok(repeat(out, b'O', run.end - run.start)?)
    })?;
    Ok(out.write_all(if excerpt.height == 0 { b".\n" } else { b"\n" })?)
}

fn repeat(out: &mut dyn Write, mark: u8, count: u64) -> io::Result<()> {
    let marks = [mark; 256];
    (0..count)
        .step_by(marks.len())
        .try_for_each(|done| out.write_all(&marks[..(count - done).min(256) as usize]))
}
