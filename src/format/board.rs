//! Boards of 0 and 1, as people type them, spreadsheets save them and programs print them.

use std::io::Write;

use super::document::Document;
use super::header::{Frame, Header};
use super::reader::{Confidence, Glance, Preamble, Reader};
use super::scanner::{Scanner, is_space};
use super::sink::Sink;
use super::source::Source;
use crate::error::Result;
use crate::grid::{Size, WordRegion, bits, for_each_row};
use crate::sys::text;

const OPENERS: [char; 3] = ['[', '{', '('];
/// Longer than any spelling of 0 or 1, such as NumPy's `1.000000000000000000e+00`.
const LONGEST_NUMBER: usize = 40;

fn ends_token(byte: u8) -> bool {
    is_space(byte) || b",;|[]{}()\"'`#".contains(&byte)
}

/// The cell that a number or a word stands for.
fn value(token: &str) -> Option<bool> {
    match token.to_ascii_lowercase().as_str() {
        "true" => Some(true),
        "false" => Some(false),
        number => number
            .parse::<f64>()
            .ok()
            .filter(|&number| number == 0.0 || number == 1.0)
            .map(|number| number == 1.0),
    }
}

/// The length of the `board = np.array(` that a program puts before its brackets.
fn declaration_length(line: &[u8]) -> usize {
    let before_brackets = line.iter().take_while(|&&byte| byte != b'(');
    let value = before_brackets.copied().position(|byte| byte == b'=').map_or(0, |at| at + 1);
    let name = line[value..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic() || b" ._".contains(byte))
        .count();
    let has_name = line.first().is_some_and(u8::is_ascii_alphabetic);
    if has_name && line.get(value + name).is_some_and(|&byte| OPENERS.contains(&byte.into())) {
        value + name
    } else {
        0
    }
}

fn looks_like_row(line: &str) -> bool {
    let line = &line[declaration_length(line.as_bytes())..];
    let line = line.split('#').next().unwrap_or_default();
    let tokens: Vec<&str> = line
        .split(|c: char| u8::try_from(c).is_ok_and(ends_token))
        .filter(|token| !token.is_empty())
        .collect();
    // The last token may have been cut off by the length of the glance.
    let whole = if line.len() > 4000 && tokens.len() > 1 {
        &tokens[..tokens.len() - 1]
    } else {
        &tokens[..]
    };
    let is_cells = |token: &&str| {
        token.bytes().all(|byte| matches!(byte, b'0' | b'1')) || value(token).is_some()
    };
    whole.iter().all(is_cells) && (!tokens.is_empty() || line.starts_with(OPENERS))
}

/// The row being read, and what the rows before it have settled.
#[derive(Default)]
struct BoardReader {
    /// The row so far, packed: `cells` of them.
    words: Vec<u32>,
    cells: u64,
    tokens: u64,
    /// Whether a token has held several digits, as in `0110`.
    has_run_of_digits: bool,
    /// The punctuation between this row's cells.
    separator: Option<u8>,
    /// Separators since the last token.
    open_fields: u32,
    /// The first row's cells, which every other row has to match.
    width: Option<u64>,
    height: u64,
}

impl BoardReader {
    #[inline]
    fn push(&mut self, alive: bool) {
        if self.cells.is_multiple_of(32) {
            self.words.push(0);
        }
        self.words[(self.cells / 32) as usize] |= u32::from(alive) << (self.cells % 32);
        self.cells += 1;
    }

    fn read_token(&mut self, scanner: &mut Scanner) -> Result<()> {
        let before = self.cells;
        let mut token: Vec<u8> = Vec::new();
        while let Some(byte) = scanner.next()? {
            match byte {
                b'0' | b'1' if token.is_empty() && self.cells <= Size::MAX_SIDE.into() => {
                    self.push(byte == b'1')
                }
                _ if ends_token(byte) => {
                    scanner.back();
                    break;
                }
                _ if token.len() < LONGEST_NUMBER => token.push(byte),
                _ => break,
            }
        }
        let digits = self.cells - before;
        if !token.is_empty() {
            // The leading digit of a number such as 1.0 has been taken already.
            let leading = (before..self.cells)
                .take(LONGEST_NUMBER)
                .map(|x| if bits::get(&self.words, x as u32) { '1' } else { '0' });
            let token = leading.collect::<String>() + &String::from_utf8_lossy(&token);
            match value(&token) {
                Some(alive) if digits == 0 => self.push(alive),
                Some(alive) if digits == 1 && alive == token.starts_with('1') => {}
                _ if self.tokens < 2
                    && self.width.is_none_or(|width| width == 2)
                    && token.parse::<i64>().is_ok() =>
                {
                    let cause =
                        format!("{} is not a cell; a board holds 0 and 1", text::quoted(&token));
                    return Err(scanner
                        .error(cause)
                        .advise("a list of coordinates needs `#Life 1.06` as its first line"));
                }
                _ => {
                    return Err(scanner.error(format!(
                        "{} is not a cell; a board holds 0 and 1",
                        text::quoted(&token)
                    )));
                }
            }
        }
        self.has_run_of_digits |= digits > 1;
        self.tokens += 1;
        if self.open_fields > u32::from(self.tokens > 1) {
            return Err(scanner.error("a field is empty; write 0 for a dead cell"));
        }
        self.open_fields = 0;
        Ok(())
    }

    fn separate(&mut self, scanner: &Scanner, separator: u8) -> Result<()> {
        if self.tokens > 0 && *self.separator.get_or_insert(separator) != separator {
            return Err(
                scanner.error("the row mixes commas and semicolons, so its cells are ambiguous")
            );
        }
        self.open_fields += 1;
        Ok(())
    }

    fn end_row(&mut self, scanner: &Scanner, sink: &mut Sink<'_>) -> Result<()> {
        self.separator = None;
        self.open_fields = 0;
        if self.cells == 0 {
            return Ok(());
        }
        if self.has_run_of_digits && self.tokens > 1 {
            return Err(scanner.error(
                "the row has both separators and digits that run together; a cell is 0 or 1",
            ));
        }
        let width = *self.width.get_or_insert(self.cells);
        if self.cells != width {
            return Err(scanner.error(format!(
                "the row has {} cells, and the first row has {width}",
                self.cells
            )));
        }
        sink.row(self.height as i64, &self.words)?;
        self.words.clear();
        self.cells = 0;
        self.tokens = 0;
        self.has_run_of_digits = false;
        self.height += 1;
        Ok(())
    }
}

/// What follows a `#`, which is also how a spreadsheet starts a cell that holds an error.
fn read_comment(scanner: &Scanner, header: &mut Header, comment: &str) -> Result<()> {
    match ["N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!"]
        .into_iter()
        .find(|error| comment.starts_with(error))
    {
        Some(error) => {
            Err(scanner.error(format!("`#{error}` is not a cell; a board holds 0 and 1")))
        }
        None => header.add_tagged_comment(scanner, comment),
    }
}

pub const READER: Reader = Reader { claims, read };

fn claims(glance: Glance<'_>) -> Option<Confidence> {
    match glance {
        Glance::Line { text, .. } if looks_like_row(text) => Some(Confidence::Cells),
        Glance::Line { text, .. } if text.contains(|c: char| c.is_ascii_digit()) => {
            Some(Confidence::Damaged)
        }
        _ => None,
    }
}

fn read(
    source: &Source,
    preamble: Preamble,
    header: &mut Header,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let scanner = &mut Scanner::new(source)?;
    preamble
        .read(scanner, header, |scanner, header, line| read_comment(scanner, header, &line[1..]))?;
    scanner.skip_whitespace()?;
    let declaration = declaration_length(scanner.peek_line(256)?);
    scanner.consume(declaration);
    let has_brackets = scanner.peek()?.is_some_and(|byte| OPENERS.contains(&byte.into()));
    let mut board = BoardReader::default();
    // Round brackets may just wrap the rest, as in `array([[…]])`, so they do not count as depth.
    let mut depth: u64 = 0;
    let mut first_gap: Option<u64> = None;
    while let Some(byte) = scanner.next()? {
        match byte {
            b'[' | b'{' | b'(' => {
                board.end_row(scanner, sink)?;
                depth += u64::from(byte != b'(');
            }
            b']' | b'}' | b')' => {
                board.end_row(scanner, sink)?;
                depth = depth.saturating_sub((byte != b')').into());
            }
            // Inside a row's own brackets, a program may break lines anywhere.
            b'\n' if depth < 2 => {
                if depth == 0 && board.cells == 0 && board.height > 1 {
                    first_gap.get_or_insert(board.height);
                }
                board.end_row(scanner, sink)?;
            }
            b'd' | b'D' if depth == 0 && scanner.peek_line(5)?.eq_ignore_ascii_case(b"type=") => {
                _ = scanner.take_line()?
            }
            // MATLAB's `[1 0; 0 1]`.
            b';' if board.tokens > 1
                && (board.separator.is_none() || depth == 1 && board.separator == Some(b',')) =>
            {
                board.end_row(scanner, sink)?
            }
            b',' | b';' => board.separate(scanner, byte)?,
            b'\t'
                if board.tokens > 0
                    && board.separator.is_none()
                    && scanner.peek()? == Some(b'\t') =>
            {
                board.open_fields += 2
            }
            b'#' => {
                let comment = scanner.take_line()?;
                read_comment(scanner, header, &comment)?;
            }
            _ if ends_token(byte) => {}
            _ => {
                scanner.back();
                board.read_token(scanner)?;
            }
        }
    }
    board.end_row(scanner, sink)?;
    if depth > 0 {
        return Err(scanner.error("a bracket is never closed: the board may be cut short"));
    }
    let width = board.width.ok_or_else(|| scanner.error("the board has no cells"))?;
    header.set_grid(Frame { width, height: board.height });
    if let Some(row) = first_gap.filter(|&row| row < board.height && !has_brackets) {
        header.notes.push(format!(
            "the blank line after row {row} is skipped, and the rows on both sides make one board"
        ));
    }
    Ok(())
}

pub fn write<const SEPARATOR: u8>(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    const PIECE: u32 = 1 << 15;
    let size = document.cells.size();
    let mut text: Vec<u8> = Vec::new();
    for_each_row(document.cells, &WordRegion::whole(size), |_, row| {
        for start in (0..size.width()).step_by(PIECE as usize) {
            let end = size.width().min(start + PIECE);
            text.clear();
            text.extend((start..end).flat_map(|x| {
                [
                    b'0' + u8::from(bits::get(row, x)),
                    if x + 1 == size.width() { b'\n' } else { SEPARATOR },
                ]
            }));
            out.write_all(&text)?;
        }
        Ok(())
    })
}
