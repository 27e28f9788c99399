//! The characters of a board: which are layout, and which are marks that stand for cells.

use crate::error::Result;
use crate::format::scanner::Scanner;

pub const USUAL_DEAD_MARKS: &str = "0.-_";
/// Beside dots, any of these is alive in plaintext.
pub const PLAINTEXT_LIVE_MARKS: &str = "Oo*Xx";
pub const BRACKETS: [char; 6] = ['[', ']', '{', '}', '(', ')'];
pub const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Whether a character is never a cell.
pub fn is_layout(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, ',' | ';' | '|')
        || BRACKETS.contains(&character)
        || QUOTES.contains(&character)
}

/// The stretches of a line between its layout.
pub fn tokens(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    line.split(is_layout).filter(|token| !token.is_empty())
}

pub fn marks(line: &str) -> impl Iterator<Item = char> {
    line.chars().filter(|&character| !is_layout(character))
}

pub fn is_binary_digits(token: &str) -> bool {
    token.bytes().all(|byte| matches!(byte, b'0' | b'1'))
}

/// The digit that a word such as `True` or `1.000e+00` stands for.
pub fn digit_for(word: &str) -> Option<char> {
    let number = word.parse::<f64>().ok().filter(|_| word.starts_with(['0', '1', '+', '-']));
    if word.eq_ignore_ascii_case("false") || number == Some(0.0) {
        Some('0')
    } else {
        (word.eq_ignore_ascii_case("true") || number == Some(1.0)).then_some('1')
    }
}

/// Takes the next character that can be seen or takes up room.
pub fn next_character(scanner: &mut Scanner) -> Result<Option<char>> {
    loop {
        let Some(byte) = scanner.peek()? else { return Ok(None) };
        let (character, length) = if byte.is_ascii() {
            (char::from(byte), 1)
        } else {
            let valid =
                scanner.peek_line(4)?.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            valid
                .chars()
                .next()
                .map_or((char::REPLACEMENT_CHARACTER, 1), |first| (first, first.len_utf8()))
        };
        scanner.consume(length);
        match character {
            // DOS's end of file, zero-width spaces, and what asks for an emoji in colour.
            '\x1a' | '\u{200b}' | '\u{feff}' | '\u{fe0f}' => {}
            '\u{a0}' => return Ok(Some(' ')),
            _ => return Ok(Some(character)),
        }
    }
}

/// Longer than any spelling of 0 or 1, such as NumPy's `1.000000000000000000e+00`.
pub const LONGEST_WORD: usize = 40;
