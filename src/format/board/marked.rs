//! Reading rows in which every cell has a mark, with any separator, quotes and brackets.

use super::comments::read_comment_line;
use super::dialect::Dialect;
use super::rows::RowBuilder;
use super::symbols::{LONGEST_WORD, digit_for, is_binary_digits, is_layout, next_character};
use crate::error::{Error, Result};
use crate::format::header::{DeclaredSize, Header};
use crate::format::reader::SPACES_IN_DOUBT;
use crate::format::scanner::Scanner;
use crate::format::sink::Sink;
use crate::note::Remedy;

pub struct MarkedReader<'a> {
    dialect: &'a Dialect,
    /// What the survey found of the layout.
    indentation: usize,
    is_spaced: bool,
    /// For each byte that is a mark by itself, whether it is alive.
    states: [Option<bool>; 256],
    /// A board in 0 is a whole grid, whose rows must match. A drawing may be ragged.
    is_grid: bool,
    rows: RowBuilder,
    row: RowStyle,
    /// Round brackets may just wrap the rest, as in `array([[…]])`, so they do not count.
    depth: u64,
    has_brackets: bool,
    /// Whether the current line has had nothing but white space.
    is_line_blank: bool,
    /// The first blank line between rows, and how many rows came before it.
    first_gap: Option<(u64, u64)>,
    /// The rows that have had a blank line after them, and the latest of those.
    gaps: u64,
    last_gap: u64,
    /// Whether any row has had separators.
    is_separated: bool,
    /// The refusal to give if the rows turn out ragged, so that spaces may have been cells.
    doubt: Option<Error>,
}

/// How the current row is written.
#[derive(Default)]
struct RowStyle {
    indentation: usize,
    tokens: u64,
    /// Whether the last character was a mark.
    is_in_token: bool,
    has_dead: bool,
    is_quoted: bool,
    /// The punctuation between its cells.
    separator: Option<char>,
    /// Separators since the last token.
    open_fields: u32,
    /// The most that have come between two tokens, or one more than came before the first.
    widest_gap: u32,
    /// Whether any two tokens have had only white space between them, and whether any have had more.
    has_blank_gap: bool,
    has_separated_gap: bool,
}

impl<'a> MarkedReader<'a> {
    pub fn new(dialect: &'a Dialect, indentation: usize, is_spaced: bool) -> Self {
        let marks = &dialect.marks;
        let state = |byte: usize| {
            let mark = char::from(byte as u8);
            let is_plain = mark.is_ascii_graphic()
                && !is_layout(mark)
                && mark != '!'
                && (mark != '#' || marks.includes_hash);
            marks.state(mark).filter(|_| is_plain && !marks.has_words)
        };
        Self {
            dialect,
            indentation,
            is_spaced,
            states: std::array::from_fn(state),
            is_grid: marks.dead.contains(&'0') || marks.has_words,
            rows: RowBuilder::default(),
            row: RowStyle::default(),
            depth: 0,
            has_brackets: false,
            is_line_blank: true,
            first_gap: None,
            gaps: 0,
            last_gap: 0,
            is_separated: false,
            doubt: None,
        }
    }

    pub fn read(
        mut self,
        is_named: bool,
        scanner: &mut Scanner,
        header: &mut Header,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        self.skip_row_number(scanner)?;
        loop {
            let taken = self.take_plain_cells(scanner.available()?);
            scanner.consume(taken);
            self.rows.check_width(scanner)?;
            if self.take_word(scanner)? {
                continue;
            }
            let Some(character) = next_character(scanner)? else { break };
            self.take(character, scanner, header, sink)?;
        }
        self.end_row(scanner, sink)?;
        if self.depth > 0 {
            return Err(scanner.error("a bracket is never closed: the board may be cut short"));
        }
        self.finish(is_named, header)
    }

    /// The quick way through marks and single spaces. Returns how many bytes it took.
    fn take_plain_cells(&mut self, bytes: &[u8]) -> usize {
        for (taken, &byte) in bytes.iter().enumerate() {
            match self.states[usize::from(byte)] {
                Some(alive) => self.push(alive),
                None if byte == b' ' && self.row.is_in_token => self.row.is_in_token = false,
                None => return taken,
            }
        }
        bytes.len()
    }

    #[inline]
    fn push(&mut self, alive: bool) {
        let row = &mut self.row;
        if !row.is_in_token {
            row.widest_gap = row.widest_gap.max(row.open_fields + u32::from(row.tokens == 0));
            row.has_blank_gap |= row.tokens > 0 && row.open_fields == 0;
            row.has_separated_gap |= row.tokens > 0 && row.open_fields > 0;
            row.open_fields = 0;
            row.tokens += 1;
            row.is_in_token = true;
            self.is_line_blank = false;
        }
        row.has_dead |= !alive;
        self.rows.push(alive);
    }

    /// Takes a cell such as `True` or `1.0`, or NumPy's `dtype=`, and says whether there was one.
    fn take_word(&mut self, scanner: &mut Scanner) -> Result<bool> {
        let marks = &self.dialect.marks;
        if self.row.is_in_token || !marks.has_words && !self.has_brackets {
            return Ok(false);
        }
        let ahead = String::from_utf8_lossy(scanner.peek_line(LONGEST_WORD)?);
        let word = ahead
            .split(|c: char| is_layout(c) || matches!(c, '#' | '\x1a'))
            .next()
            .unwrap_or_default()
            .to_owned();
        if self.depth == 0 && word.to_ascii_lowercase().starts_with("dtype=") {
            scanner.take_line()?;
        } else if !marks.has_words || is_binary_digits(&word) || word.starts_with('!') {
            return Ok(false);
        } else {
            scanner.consume(1);
            let state = digit_for(&word).and_then(|digit| marks.state(digit));
            self.push(state.ok_or_else(|| scanner.error(marks.refusal(&word)))?);
            scanner.consume(word.len() - 1);
        }
        Ok(true)
    }

    fn take(
        &mut self,
        character: char,
        scanner: &mut Scanner,
        header: &mut Header,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let marks = &self.dialect.marks;
        let starts_comment =
            character == '#' && !marks.includes_hash || character == '!' && self.is_line_blank;
        if !is_layout(character) && !starts_comment {
            let refusal = || scanner.error(marks.refusal(&character.to_string()));
            self.push(marks.state(character).ok_or_else(refusal)?);
            return Ok(());
        }
        self.row.is_in_token = false;
        match character {
            '#' | '!' => read_comment_line(scanner, header, character)?,
            '\n' => return self.end_line(scanner, sink),
            '[' | '{' | '(' => {
                self.end_row(scanner, sink)?;
                self.depth += u64::from(character != '(');
                self.has_brackets = true;
            }
            ']' | '}' | ')' => {
                self.end_row(scanner, sink)?;
                self.depth = self.depth.saturating_sub((character != ')').into());
            }
            '"' | '\'' => self.row.is_quoted = true,
            // A list of strings that each hold a whole row.
            ',' if self.row.is_quoted
                && self.row.tokens == 1
                && self.rows.cells > 1
                && self.has_brackets =>
            {
                self.end_row(scanner, sink)?
            }
            // MATLAB's `[1 0; 0 1]`.
            ';' if self.row.tokens > 1
                && (self.row.separator.is_none()
                    || self.depth == 1 && self.row.separator == Some(',')) =>
            {
                self.end_row(scanner, sink)?
            }
            ',' | ';' => {
                if self.row.tokens > 0 && *self.row.separator.get_or_insert(character) != character
                {
                    return Err(scanner
                        .error("the row mixes commas and semicolons, so its cells are ambiguous"));
                }
                self.row.open_fields += 1;
            }
            '\t' if self.row.tokens > 0
                && self.row.separator.is_none()
                && scanner.peek()? == Some(b'\t') =>
            {
                self.row.open_fields += 2
            }
            _ => {
                self.row.indentation += usize::from(self.is_line_blank && character.is_whitespace())
            }
        }
        self.is_line_blank &= character.is_whitespace();
        Ok(())
    }

    fn end_line(&mut self, scanner: &mut Scanner, sink: &mut Sink<'_>) -> Result<()> {
        // Inside a row's own brackets, a program may break lines anywhere.
        if self.depth < 2 {
            self.end_row(scanner, sink)?;
        }
        if std::mem::replace(&mut self.is_line_blank, true) && !self.has_brackets {
            // A board's first row is often set apart, like a heading.
            if self.rows.y > u64::from(self.is_grid) {
                self.first_gap.get_or_insert_with(|| (scanner.line(), self.rows.y));
            }
            self.gaps +=
                u64::from(std::mem::replace(&mut self.last_gap, self.rows.y) != self.rows.y);
            if self.has_empty_rows() {
                self.rows.end_row(sink)?;
            }
        }
        self.skip_row_number(scanner)
    }

    /// Whether a blank line is a row of dead cells, as in a `.cells` file.
    fn has_empty_rows(&self) -> bool {
        !self.is_grid && self.dialect.sizes.is_none()
    }

    fn skip_row_number(&mut self, scanner: &mut Scanner) -> Result<()> {
        if self.dialect.has_row_numbers {
            scanner.skip_while(|byte| b" \t\"".contains(&byte))?;
            scanner.skip_while(|byte| byte.is_ascii_digit() || byte == b'"')?;
            if scanner.peek()?.is_some_and(|byte| b",;".contains(&byte)) {
                scanner.consume(1);
            }
        }
        Ok(())
    }

    fn end_row(&mut self, scanner: &Scanner, sink: &mut Sink<'_>) -> Result<()> {
        let row = std::mem::take(&mut self.row);
        let cells = self.rows.cells;
        if cells == 0 {
            return Ok(());
        }
        let marks = &self.dialect.marks;
        if row.widest_gap > 1 {
            let dead = marks.dead.first().unwrap_or(&'0');
            return Err(scanner.error(format!("a field is empty; write {dead} for a dead cell")));
        }
        if row.has_blank_gap && row.has_separated_gap {
            return Err(scanner.error(
                "only some cells have a comma between them, so it may be a decimal one; write 0 and 1",
            ));
        }
        self.is_separated |= row.tokens > 1;
        // In plaintext, spaces among dots only group the cells.
        let may_be_grouped = marks.are_plaintext() && row.separator.is_none();
        if row.tokens > 1 && cells > row.tokens && !may_be_grouped {
            return Err(scanner.error(
                "the row has both separators and marks that run together; each cell is one mark",
            ));
        }
        if let Some(width) = self.rows.first_width.filter(|&width| self.is_grid && width != cells) {
            return Err(
                scanner.error(format!("the row has {cells} cells, and the first row has {width}"))
            );
        }
        let has_odd_gaps =
            row.tokens > 1 && !(marks.are_plaintext() && (row.has_dead || self.is_spaced));
        let has_odd_indentation = row.indentation > self.indentation && !row.has_dead;
        if (has_odd_gaps || has_odd_indentation) && !self.is_grid && self.doubt.is_none() {
            self.doubt = Some(scanner.error(SPACES_IN_DOUBT));
        }
        self.rows.end_row(sink)
    }

    /// With `is_named`, the user has said that it is a board.
    fn finish(self, is_named: bool, header: &mut Header) -> Result<()> {
        if let Some(doubt) = self.doubt.as_ref().filter(|_| self.rows.is_ragged) {
            return Err(doubt.clone());
        }
        let DeclaredSize { width, height } = self.rows.frame;
        let is_double_spaced = self.gaps + 1 >= height;
        match self.first_gap.filter(|&(_, row)| row < height && !self.rows.is_ragged) {
            Some((_, row)) if self.has_empty_rows() => header
                .notes
                .push(format!("the blank line after row {row} is taken as a row of dead cells")),
            Some((line, _)) if !is_double_spaced && self.dialect.sizes.is_none() => {
                return Err(Error::pattern(format!(
                    "line {line}: the rows on either side of this blank line may be two boards; remove it, or one of them"
                )));
            }
            _ => {}
        }
        // Our own boards have separators, so one of those is doubted only if it makes a likely rule.
        let is_like_a_table = match (width, height) {
            (512, 1) => !self.is_separated || self.has_brackets || self.rows.starts_with_a_rule,
            (64, 8) => !self.is_separated,
            _ => false,
        };
        let is_said_to_be_a_board =
            is_named || self.dialect.sizes.is_some() || header.rule.is_some();
        if is_like_a_table && self.is_grid && !is_said_to_be_a_board {
            return Err(Error::pattern("its 512 digits may be a rule's table")
                .with_remedy(Remedy::RuleOrBoard));
        }
        self.rows.finish(self.dialect, self.is_grid, header)
    }
}
