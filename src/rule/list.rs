//! Files that list rules: one a line, perhaps with a name, or in a column of a table.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::notation::{could_change_rule, looks_like_notation};
use super::table::Rule;
use crate::error::{Error, Located, Result};
use crate::sys::text;

const MAX_LISTED: usize = 1 << 24;
const LONGEST_LINE: u64 = 1 << 16;
const HEADINGS: [&str; 4] = ["rule", "rules", "rulestring", "rule string"];

/// `#` starts a comment.
pub fn read_list(path: &Path) -> Result<Vec<Rule>> {
    let mut input = BufReader::new(text::decoded(File::open(path)?));
    let mut rules: Vec<Rule> = Vec::new();
    let mut columns: Option<Columns> = None;
    let mut bytes: Vec<u8> = Vec::new();
    for number in 1_u64.. {
        bytes.clear();
        match input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? as u64 {
            0 => break,
            LONGEST_LINE => {
                return Err(Error::rule(format!("line {number} is longer than 64 KiB")));
            }
            _ if bytes.contains(&0) => return Err(Error::rule(text::ZERO_BYTES)),
            _ => {}
        }
        for line in String::from_utf8_lossy(&bytes).split('\r') {
            let line = line.split('#').next().unwrap_or_default().trim();
            if line.trim_matches(['"', ',', ';']).is_empty() {
                continue;
            }
            if rules.is_empty()
                && columns.is_none()
                && let Some(heading) = Columns::of(line)
            {
                columns = Some(heading);
                continue;
            }
            let rule = columns
                .as_ref()
                .map_or_else(|| rule_among_words(line), |columns| columns.rule(line));
            let rule = rule.at(format_args!("line {number}"))?;
            // A sweep or a census has many rows for each rule.
            if columns.is_none() || rules.last() != Some(&rule) {
                rules.push(rule);
            }
        }
        if rules.len() > MAX_LISTED {
            return Err(Error::rule("it has more than the limit of 2^24 rules"));
        }
    }
    if rules.is_empty() { Err(Error::rule("it has no rules")) } else { Ok(rules) }
}

/// What a table's heading says.
struct Columns {
    /// None if there is only one column.
    delimiter: Option<u8>,
    count: usize,
    /// The column that has the rules.
    position: usize,
}

impl Columns {
    fn of(heading: &str) -> Option<Self> {
        let delimiter = b"\t;,".iter().copied().find(|byte| heading.as_bytes().contains(byte));
        let names = fields(heading, delimiter);
        let position = names
            .iter()
            .position(|name| HEADINGS.contains(&name.to_lowercase().trim_end_matches(':')))?;
        Some(Self { delimiter, count: names.len(), position })
    }

    fn rule(&self, row: &str) -> Result<Rule> {
        match fields(row, self.delimiter) {
            fields if (self.position + 1..=self.count).contains(&fields.len()) => {
                fields[self.position].parse()
            }
            _ => Err(Error::rule(format!(
                "the row does not have the heading's {} columns",
                self.count
            ))),
        }
    }
}

fn fields(line: &str, delimiter: Option<u8>) -> csv::StringRecord {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .trim(csv::Trim::All)
        .buffer_capacity(256)
        .delimiter(delimiter.unwrap_or(0));
    builder.from_reader(line.as_bytes()).into_records().flatten().next().unwrap_or_default()
}

/// The line as a rule, or else the one rule string among its words, which are then its name.
fn rule_among_words(line: &str) -> Result<Rule> {
    // A spreadsheet may have quoted it.
    line.trim_matches('"').parse().or_else(|error| {
        let words = line.split([' ', '\t', ',', ';', '"']).map(|word| word.trim_end_matches(':'));
        let (rules, others): (Vec<&str>, Vec<&str>) = words.partition(|word| {
            word.contains('/') && looks_like_notation(word) || word.starts_with("MAP")
        });
        // A count that stands apart may belong to the rule, and so may a word such as `C3`.
        let is_notation = |word: &&str| {
            let number = word.trim_start_matches(['C', 'G', 'c', 'g', '/']);
            number.parse::<u64>().is_ok()
                || word.starts_with('/')
                || word.contains(|c: char| c.is_ascii_digit())
                    && looks_like_notation(word)
                    && word.parse::<Rule>().is_ok()
        };
        match rules[..] {
            // As a remark, each word is checked against the rule.
            [rule] if !others.iter().any(is_notation) => {
                let words = others.iter().map(|word| word.trim_matches(['(', ')']));
                let contradicts =
                    |word: &str| word.parse::<Rule>().is_ok() || could_change_rule(word);
                for word in words.filter(|word| contradicts(word)) {
                    format!("{rule} ({word})").parse::<Rule>()?;
                }
                rule.parse()
            }
            _ => Err(error),
        }
    })
}
