//! What a survey settles about a file.

use std::collections::BTreeSet;

use super::symbols::PLAINTEXT_LIVE_MARKS;
use crate::sys::text;

pub struct Dialect {
    /// The line at which the rows start. Those above it are comments, titles, sizes or labels.
    pub first_row: u64,
    /// The lines that hold sizes or labels.
    pub lines_of_numbers: Vec<u64>,
    /// The characters before the first row's brackets, as in `board = np.array(`.
    pub declaration: usize,
    pub sizes: Option<Sizes>,
    /// Whether each row starts with its number.
    pub has_row_numbers: bool,
    pub marks: CellMarks,
    pub layout: BoardLayout,
    /// What the user should know of the reading.
    pub note: Option<String>,
}

/// Two sides, in either order.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub line: u64,
    pub sides: [u64; 2],
}

pub struct CellMarks {
    pub live: BTreeSet<char>,
    /// Empty if blanks are the dead cells.
    pub dead: BTreeSet<char>,
    /// Whether the user has named the live marks, so that all others are dead.
    pub are_named: bool,
    /// Whether cells may be spelled out, as `True` or `1.0`.
    pub has_words: bool,
    /// If not, `#` starts a comment.
    pub includes_hash: bool,
}

#[derive(Clone, Copy)]
pub enum BoardLayout {
    /// Every cell has a mark, and white space is only layout.
    Marked {
        /// What most rows are indented by.
        indentation: usize,
        /// Whether the rows that show it have spaces between their cells.
        is_spaced: bool,
    },
    /// Each character is a cell, after the indentation that all rows share.
    Spaces { indentation: usize },
    /// Each field is a cell, as a spreadsheet saves it.
    Fields { separator: char },
}

impl CellMarks {
    /// Whether a mark is alive, if it is a cell at all.
    pub fn state(&self, mark: char) -> Option<bool> {
        if self.live.contains(&mark) {
            Some(true)
        } else {
            (self.are_named || self.dead.contains(&mark)).then_some(false)
        }
    }

    /// Whether these are the marks of a `.cells` file.
    pub fn are_plaintext(&self) -> bool {
        self.dead.iter().eq(&['.'])
            && self.live.iter().all(|&mark| PLAINTEXT_LIVE_MARKS.contains(mark))
    }

    pub fn refusal(&self, stray: &str) -> String {
        let stray = text::quoted(stray);
        match (self.live.first(), self.dead.first()) {
            (Some('1'), Some('0')) => format!("{stray} is not a cell; a board holds 0 and 1"),
            _ => format!(
                "{stray} is not a cell; the marks so far are {}",
                listed(self.dead.union(&self.live))
            ),
        }
    }
}

/// Marks for a message.
pub fn listed<'a>(marks: impl IntoIterator<Item = &'a char>) -> String {
    let quoted: Vec<String> =
        marks.into_iter().take(8).map(|mark| text::quoted(&mark.to_string())).collect();
    quoted.join(" and ")
}
