//! Results on standard output, and notes and errors on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

use crate::error::{Error, Result};
use crate::note::{Note, Remedy};
use crate::sys::text;

static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// Leaves notes and progress out from now on.
pub fn be_quiet() {
    IS_QUIET.store(true, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

/// Prints a line of results. Unlike `println!`, it does not panic when the pipe has closed.
pub fn line(line: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// A value as one line of JSON.
pub fn as_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(io::Error::other)?)
}

pub fn note(note: impl Into<Note>) {
    if !is_quiet() {
        tell("note", &note.into());
    }
}

pub fn error(error: &Error) {
    tell("error", error.message());
}

/// File names and drivers' words may be in a message, so it is cleaned.
fn tell(label: &str, message: &Note) {
    let message = message.worded(as_flags).replace('\n', " ");
    _ = writeln!(io::stderr(), "{label}: {}", text::printable(&message));
}

fn as_flags(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::LargerGrid => "--size gives more room",
        Remedy::MoreMemory => "--memory sets the limit",
        Remedy::TableKernel => "use --kernel table",
        #[cfg(feature = "mpi")]
        Remedy::JoinTasks => "start them with `srun --mpi=pmix`",
        Remedy::NameLiveMarks => "--alive says which marks are alive",
        Remedy::NamePairs => "say which with --format xy, row-column, sized-xy or sized-row-column",
    }
}

/// Lines of a label and a value, with the values aligned and wrapped.
pub fn labelled(fields: &[(&str, String)]) -> String {
    const LABEL_WIDTH: usize = 12;
    const VALUE_WIDTH: usize = 88;
    let mut lines: Vec<String> = Vec::new();
    for (label, value) in fields {
        let mut line = format!("{label:LABEL_WIDTH$}");
        for word in value.split_inclusive([' ', '\n']) {
            let full = line.len() > LABEL_WIDTH
                && line.chars().count() + word.trim_end().len() > LABEL_WIDTH + VALUE_WIDTH;
            if full || line.ends_with('\n') {
                lines.push(std::mem::replace(&mut line, " ".repeat(LABEL_WIDTH)));
            }
            line += word;
        }
        lines.push(line);
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<&str>>().join("\n")
}
