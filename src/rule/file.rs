//! Rule files: `#` comments, then a rule string or 512 digits, which may be a pasted literal.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::digits::table_from_digits;
use super::notation::RuleSpec;
use super::table::Rule;
use crate::error::{Error, Located, Result};
use crate::sys::text;

const LARGEST_FILE: u64 = 1 << 20;
const QUOTES: [char; 4] = ['"', '\'', '“', '”'];

impl Rule {
    /// Reads a rule file: `#` comments, then a rule string or 512 digits.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        open(path.as_ref())?.without_grid()
    }
}

impl RuleSpec {
    /// A name, a rule string or the path of a rule file.
    pub fn resolve(argument: &str) -> Result<Self> {
        let path = Path::new(argument);
        Self::parse(argument).or_else(|error| {
            let named_like_a_file = path.extension().is_some() && !argument.contains(',');
            if path.exists() || named_like_a_file { open(path) } else { Err(error) }
        })
    }

    /// The contents of a rule file.
    pub fn parse_file(contents: &str) -> Result<Self> {
        parse(contents)
    }
}

fn open(path: &Path) -> Result<RuleSpec> {
    let read = || -> Result<RuleSpec> {
        let mut bytes: Vec<u8> = Vec::new();
        let input = text::decoded(File::open(path)?);
        if input.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
            return Err(Error::rule("a rule file is at most 1 MiB"));
        }
        parse(&String::from_utf8_lossy(&bytes))
    };
    read().at(path.display())
}

fn parse(contents: &str) -> Result<RuleSpec> {
    let lines = significant_lines(contents);
    let Some(&(first_line, ref first)) = lines.first() else {
        return Err(Error::rule("there is no rule in it: it is empty, or all comments"));
    };
    if first.contains('\0') {
        return Err(Error::rule(text::ZERO_BYTES));
    }
    if first.starts_with("@RULE") {
        return Err(Error::rule(
            "Golly's @RULE tables are not supported, since they may have more than two states",
        ));
    }
    let is_separator = |c: char| c.is_whitespace() || ",;+[]{}()\\".contains(c);
    let rows: Vec<String> = lines.iter().map(|(_, line)| line.replace(is_separator, "")).collect();
    let digits = rows.concat();
    let binary = digits.bytes().filter(|byte| matches!(byte, b'0' | b'1')).count();
    if binary * 10 < digits.len() * 8 || binary <= 18 || digits.starts_with("MAP") {
        let rule_string: String = lines.iter().map(|(_, line)| line.as_str()).collect();
        return RuleSpec::parse(&rule_string).at(format_args!("line {first_line}"));
    }
    // Lines of words above the table are its title.
    let is_title =
        |row: &&String| row.chars().filter(|c| c.is_alphabetic()).count() * 2 > row.len();
    let titles = rows.iter().take_while(is_title).count();
    for ((number, _), row) in lines.iter().zip(&rows).skip(titles) {
        if let Some(stray) = row.chars().find(|digit| !matches!(digit, '0' | '1')) {
            let stray = text::quoted(&stray.to_string());
            return Err(Error::rule(format!(
                "line {number}: a table's digits are 0 and 1, not {stray}"
            )));
        }
    }
    let lengths: Vec<usize> =
        rows[titles..].iter().map(String::len).filter(|&length| length > 0).collect();
    let rule = table_from_digits(&rows[titles..].concat(), &lengths).map_err(Error::rule)?;
    Ok(RuleSpec { rule, grid: None })
}

/// The numbered lines that are not comments. Of a literal, only what is between quotes.
fn significant_lines(contents: &str) -> Vec<(usize, String)> {
    let contents = contents.replace("\r\n", "\n");
    let lines = (1..).zip(
        contents.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or_default().trim()),
    );
    let lines: Vec<(usize, &str)> = lines.filter(|(_, line)| !line.is_empty()).collect();
    let quoted_parts = |line: &str| -> String {
        let parts: Vec<&str> = line.split(QUOTES).collect();
        parts[..parts.len() - 1].iter().skip(1).step_by(2).copied().collect()
    };
    let literal: Vec<(usize, String)> = lines
        .iter()
        .map(|&(number, line)| (number, quoted_parts(line)))
        .filter(|(_, part)| !part.is_empty())
        .collect();
    if !literal.is_empty() {
        return literal;
    }
    // Drops `rule =` or `table =`. The `=` that pads a MAP string has no word alone before it.
    let value = |line: &str| match line.split_once('=') {
        Some((name, value)) if !value.trim_matches('=').is_empty() && !name.starts_with("MAP") => {
            value.to_owned()
        }
        _ => line.to_owned(),
    };
    lines.into_iter().map(|(number, line)| (number, value(line))).collect()
}
