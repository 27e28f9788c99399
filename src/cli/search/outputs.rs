//! Where a search's results go.

use std::io::{self, Write};
use std::path::Path;

use crate::cli::print;
use crate::error::{Error, Located, Result};
use crate::sys::{Destination, text};

pub fn label(path: &Path) -> String {
    if path == "-" {
        "standard output".into()
    } else {
        text::printable(&path.display().to_string())
    }
}

/// `rules` are the arguments that may name files of rules.
pub fn check(path: &Path, rules: &[String]) -> Result<Destination> {
    if path == "-" {
        return Ok(Destination::StandardOutput);
    } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
        return Err(Error::argument(
            "a search's results are plain text; for gzip, pipe `-` into it",
        )
        .at(label(path)));
    }
    let destination = Destination::of(path).at(label(path))?;
    let sets = rules.iter().map(|set| set.trim_start_matches('@').trim_start_matches("near:"));
    // Options may follow a file's name.
    let mut inputs =
        sets.flat_map(|set| set.match_indices([':', ',']).map(|(end, _)| &set[..end]).chain([set]));
    if inputs.any(|input| destination.is_same_file(Path::new(input))) {
        return Err(Error::argument("the rules are read from it, so it cannot take the results")
            .at(label(path)));
    }
    Ok(destination)
}

/// Prints on standard output, unless data has that.
pub fn print_beside(data: &[&Destination], text: &str) -> Result<()> {
    if data.contains(&&Destination::StandardOutput) {
        Ok(writeln!(io::stderr(), "{text}")?)
    } else {
        print::line(text)
    }
}
