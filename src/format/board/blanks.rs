//! Reading rows whose dead cells are blank: spaces in a drawing, or a spreadsheet's empty fields.

use super::comments::read_comment_line;
use super::dialect::Dialect;
use super::rows::RowBuilder;
use super::symbols::{LONGEST_WORD, QUOTES, digit_for, next_character};
use crate::error::Result;
use crate::format::header::{DeclaredSize, Header};
use crate::format::reader::SPACES_IN_DOUBT;
use crate::format::scanner::Scanner;
use crate::format::sink::Sink;

/// Reads rows in which each character is a cell.
pub fn read_spaces(
    scanner: &mut Scanner,
    dialect: &Dialect,
    indentation: usize,
    header: &mut Header,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let mut rows = RowBuilder::default();
    let mut column: u64 = 0;
    while let Some(character) = next_character(scanner)? {
        if rows.cells == 0 && is_comment(character, dialect) {
            read_comment_line(scanner, header, character)?;
            scanner.next()?;
            column = 0;
        } else if character == '\n' {
            end_line(&mut rows, column, sink)?;
            column = 0;
        } else if character == '#' && !dialect.marks.includes_hash {
            read_comment_line(scanner, header, character)?;
        } else if character.is_whitespace() {
            column += 1;
        } else {
            let alive = state(scanner, dialect, &character.to_string())?;
            let x = column
                .checked_sub(indentation as u64)
                .ok_or_else(|| scanner.error(SPACES_IN_DOUBT))?;
            while rows.cells < x {
                rows.push(false);
                rows.check_width(scanner)?;
            }
            rows.push(alive);
            rows.check_width(scanner)?;
            column += 1;
        }
    }
    if column > 0 {
        end_line(&mut rows, column, sink)?;
    }
    rows.finish(dialect, false, header)
}

fn end_line(rows: &mut RowBuilder, columns: u64, sink: &mut Sink<'_>) -> Result<()> {
    if columns > 0 {
        rows.written = DeclaredSize { width: rows.written.width.max(columns), height: rows.y + 1 };
    }
    rows.end_row(sink)
}

/// Reads rows in which each field is a cell.
pub fn read_fields(
    scanner: &mut Scanner,
    dialect: &Dialect,
    separator: char,
    header: &mut Header,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let mut rows = RowBuilder::default();
    let mut field = String::new();
    let mut is_row_number = dialect.has_row_numbers;
    loop {
        let character = next_character(scanner)?;
        let is_line_empty = rows.cells == 0 && field.is_empty();
        match character {
            None if is_line_empty => return rows.finish(dialect, true, header),
            Some('\n') if is_line_empty => rows.end_row(sink)?,
            Some(start) if is_line_empty && is_comment(start, dialect) => {
                read_comment_line(scanner, header, start)?;
                scanner.next()?;
            }
            Some(other) if other != separator && other != '\n' => {
                field.extend(Some(other).filter(|&c| {
                    !c.is_whitespace() && !QUOTES.contains(&c) && field.len() < LONGEST_WORD
                }));
            }
            _ => {
                if !std::mem::take(&mut is_row_number) {
                    rows.push(!field.is_empty() && state(scanner, dialect, &field)?);
                    rows.check_width(scanner)?;
                }
                field.clear();
                if character != Some(separator) {
                    rows.end_row(sink)?;
                    is_row_number = dialect.has_row_numbers;
                }
            }
        }
    }
}

/// Whether a line that starts with this is not a row. Three backquotes end a Markdown block.
fn is_comment(start: char, dialect: &Dialect) -> bool {
    matches!(start, '!' | '`') || start == '#' && !dialect.marks.includes_hash
}

fn state(scanner: &Scanner, dialect: &Dialect, cell: &str) -> Result<bool> {
    let mark =
        cell.parse::<char>().ok().or_else(|| digit_for(cell).filter(|_| dialect.marks.has_words));
    mark.and_then(|mark| dialect.marks.state(mark))
        .ok_or_else(|| scanner.error(dialect.marks.refusal(cell)))
}
