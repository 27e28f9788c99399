//! Rule files. `docs/rules.md` states the grammar: titles, and then one rule string or one table.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::digits::table_from_digits;
use super::notation::{RuleSpec, looks_like_notation};
use super::other_names;
use super::table::{ENTRIES, Rule};
use crate::error::{Error, Located, Result};
use crate::sys::text;

const LARGEST_FILE: u64 = 1 << 20;
const QUOTES: [char; 7] = ['"', '\'', '“', '”', '‘', '’', '`'];
/// What programs put between the digits of a table, or between the parts of a string.
const PUNCTUATION: &str = ",;+[]{}()\\";
/// A bare survival and birth list has no more digits than this.
const MOST_COUNTS: usize = 18;

/// A line that holds something besides comments and punctuation.
struct Line {
    number: usize,
    /// Without any declaration before it, or quotes around it.
    value: String,
}

impl Line {
    /// The value without spaces or punctuation.
    fn symbols(&self) -> impl Iterator<Item = char> {
        self.value.chars().filter(|&c| !is_punctuation(c) && !QUOTES.contains(&c))
    }

    fn is_digits(&self) -> bool {
        self.symbols().all(|c| matches!(c, '0' | '1'))
    }

    /// Whether it is words, and not a rule string or a row of a table with a slip in it.
    fn is_title(&self) -> bool {
        let digits = self.symbols().filter(|c| matches!(c, '0' | '1')).count();
        !looks_like_notation(&self.value) && digits * 2 < self.symbols().count()
    }

    fn error(&self, cause: impl Into<String>) -> Error {
        Error::rule(cause).at(format_args!("line {}", self.number))
    }
}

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
        // A user's own file of this name was usable before the name was.
        if other_names::find(argument).is_some() && path.is_file() {
            return open(path);
        }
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
    if contents.contains('\0') {
        return Err(Error::rule(text::ZERO_BYTES));
    }
    let lines = significant_lines(contents)?;
    let Some(last) = lines.last() else {
        return Err(Error::rule("there is no rule in it: it is empty, or all comments"));
    };
    match lines.iter().position(|line| !line.is_title()) {
        Some(start) => parse_below_titles(&lines[start..]),
        // Under other words, a name may be only part of a sentence.
        None if lines.len() > 1 => Err(last.error(
            "a name has to be alone in its file, and there is no rule string or table; start other lines with #",
        )),
        None => RuleSpec::parse(&last.value).at(format_args!("line {}", last.number)),
    }
}

fn parse_below_titles(lines: &[Line]) -> Result<RuleSpec> {
    let first = &lines[0];
    let digits = lines.iter().flat_map(Line::symbols).filter(|c| matches!(c, '0' | '1')).count();
    if digits > MOST_COUNTS && !looks_like_notation(&first.value) {
        return parse_table(lines).map(|rule| RuleSpec { rule, grid: None });
    }
    let mut rule = first.value.clone();
    for line in &lines[1..] {
        let is_one_list =
            rule.starts_with(['B', 'b', 'S', 's']) && !rule.trim_end_matches('/').contains('/');
        let is_continued = rule.starts_with("MAP") && RuleSpec::parse(&rule).is_err()
            || is_one_list && line.value.starts_with(['B', 'b', 'S', 's', '/']);
        if !is_continued || rule.len() > usize::from(ENTRIES) {
            let extra = text::quoted(&line.value);
            return Err(line.error(format!(
                "{extra} follows the rule on line {}; a file holds one rule, so start other lines with #",
                first.number
            )));
        }
        rule += &line.value;
    }
    RuleSpec::parse(&rule).at(format_args!("line {}", first.number))
}

fn parse_table(lines: &[Line]) -> Result<Rule> {
    if let Some(line) = lines.iter().find(|line| !line.is_digits()) {
        let stray: String = line.symbols().filter(|c| !matches!(c, '0' | '1')).take(1).collect();
        return Err(
            line.error(format!("a table's digits are 0 and 1, not {}", text::quoted(&stray)))
        );
    }
    let rows: Vec<String> = lines.iter().map(|line| line.symbols().collect()).collect();
    let lengths: Vec<usize> = rows.iter().map(String::len).collect();
    table_from_digits(&rows.concat(), &lengths).map_err(Error::rule)
}

fn is_punctuation(character: char) -> bool {
    character.is_whitespace() || PUNCTUATION.contains(character)
}

fn significant_lines(contents: &str) -> Result<Vec<Line>> {
    let mut lines: Vec<Line> = Vec::new();
    for (number, whole) in (1..).zip(contents.replace("\r\n", "\n").split(['\n', '\r'])) {
        let text = without_comment(whole).trim_matches(|c: char| c.is_whitespace() || c == '\x1a');
        let line = Line { number, value: unquoted(without_declaration(text).trim()) };
        if is_golly_rule_file(text) {
            return Err(line.error("Golly's @RULE files, tables and trees are not supported, since they may have more than two states"));
        }
        if line.symbols().next().is_some() {
            lines.push(line);
        }
    }
    Ok(lines)
}

fn is_golly_rule_file(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    ["@rule", "@table", "@tree", "n_states", "num_states"]
        .iter()
        .any(|start| line.starts_with(start))
}

/// `//` starts a comment only as a word of its own, since a MAP string may hold it.
fn without_comment(line: &str) -> &str {
    let line = line.split('#').next().unwrap_or_default().trim();
    let slashes = line.match_indices("//").map(|(at, _)| at).find(|&at| {
        let is_word = line[at + 2..].starts_with([' ', '\t']) || at + 2 == line.len();
        line[..at].ends_with([' ', '\t', ';']) || at == 0 && is_word
    });
    &line[..slashes.unwrap_or(line.len())]
}

/// Drops what a program or a label puts first: `String table =`, `rule:`, `np.array(`.
fn without_declaration(line: &str) -> &str {
    let value = match line.split_once(['=', ':']) {
        Some((label, value)) if label.trim().eq_ignore_ascii_case("rule") => value,
        _ => match line.split_once('=') {
            // The `=` that pads a MAP string comes last, with no space before it.
            Some((name, value)) if value.trim_matches('=').is_empty() && !name.contains(' ') => {
                line
            }
            Some((name, value)) if !name.contains(QUOTES) && !looks_like_notation(name) => value,
            _ => line,
        },
    };
    let is_name =
        |name: &str| name.trim().chars().all(|c| c.is_ascii_alphabetic() || "._".contains(c));
    match value.split_once('(') {
        Some((name, rest)) if is_name(name) && rest.starts_with(['"', '\'', '[']) => rest,
        _ => value,
    }
}

/// The text of string literals, if there is nothing else but punctuation. Otherwise, all of it.
fn unquoted(value: &str) -> String {
    let Some(quote) = value.chars().find(|c| QUOTES.contains(c)) else { return value.to_owned() };
    // An apostrophe may stand inside double quotes.
    let parts: Vec<&str> =
        value.split(|c: char| c == quote || "”’".contains(c) && !quote.is_ascii()).collect();
    if parts.len() % 2 == 1
        && parts.iter().step_by(2).all(|outside| outside.chars().all(is_punctuation))
    {
        parts.iter().skip(1).step_by(2).map(|inside| inside.trim_end_matches("\\n")).collect()
    } else {
        value.to_owned()
    }
}
