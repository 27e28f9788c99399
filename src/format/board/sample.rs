//! The start of a file, in lines, for the survey to look at as often as it likes.

use std::collections::BTreeSet;

use super::symbols::{is_binary_digits, is_layout, marks, next_character, tokens};
use crate::error::{Error, Result};
use crate::format::scanner::Scanner;
use crate::format::source::ByteSource;
use crate::sys::text;

/// Enough rows to show a file's habits. An ordinary file is far shorter, and is seen whole.
const ROW_BYTES: usize = 256 << 10;
/// Comments and blank lines do not use that up, as far as the limit on comments.
const MAX_BYTES: usize = 17 << 20;

pub struct Sample {
    text: String,
    pub is_whole_file: bool,
}

/// A line that is not empty.
#[derive(Clone, Copy)]
pub struct SampleLine<'a> {
    /// Counted from 1.
    pub number: u64,
    pub text: &'a str,
}

impl Sample {
    pub fn read(source: &ByteSource) -> Result<Self> {
        let mut scanner = Scanner::new(source)?;
        let mut text = String::new();
        let mut row_bytes: usize = 0;
        let mut first_symbol: Option<char> = None;
        while row_bytes < ROW_BYTES && text.len() < MAX_BYTES {
            let Some(character) = next_character(&mut scanner)? else {
                return Ok(Self { text, is_whole_file: true });
            };
            if character == '\0' {
                return Err(scanner.error(text::ZERO_BYTES));
            }
            text.push(character);
            first_symbol = match character {
                '\n' => None,
                _ => first_symbol.or(Some(character).filter(|symbol| !symbol.is_whitespace())),
            };
            row_bytes +=
                usize::from(first_symbol.is_some_and(|symbol| !matches!(symbol, '#' | '!')));
        }
        // A line that is cut short would mislead, unless it is most of what there is to go on.
        let near_end = |at: &usize| text.len() - at < ROW_BYTES / 2;
        let end = text.rfind('\n').filter(near_end).or(text.rfind(is_layout).filter(near_end));
        text.truncate(end.unwrap_or(text.len()));
        Ok(Self { text, is_whole_file: false })
    }

    /// The text before a line.
    pub fn above(&self, number: u64) -> String {
        self.text.split_inclusive('\n').take(number as usize - 1).collect()
    }

    pub fn lines(&self) -> impl Iterator<Item = SampleLine<'_>> {
        let lines =
            (1..).zip(self.text.split('\n')).map(|(number, text)| SampleLine { number, text });
        lines.filter(|line| !line.text.is_empty())
    }
}

impl SampleLine<'_> {
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::pattern(cause).at(format_args!("line {}", self.number))
    }

    pub fn starts_with(&self, symbol: char) -> bool {
        self.text.trim_start().starts_with(symbol)
    }

    /// How many marks it has.
    pub fn width(&self) -> usize {
        marks(self.text).count()
    }

    pub fn distinct_marks(&self) -> BTreeSet<char> {
        marks(self.text).collect()
    }

    pub fn indentation(&self) -> usize {
        self.text.chars().take_while(|character| character.is_whitespace()).count()
    }

    /// Its tokens, if they are all whole numbers. `01` is not one.
    pub fn numbers(&self) -> Option<Vec<i64>> {
        let is_cells =
            |token: &str| token.len() > 1 && token.starts_with('0') && is_binary_digits(token);
        tokens(self.text).map(|token| token.parse().ok().filter(|_| !is_cells(token))).collect()
    }
}
