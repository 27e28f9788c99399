//! Gathering cells into rows, and holding the rows to a file's sizes.

use super::dialect::{BoardLayout, Dialect, Sizes};
use crate::error::{Error, Result};
use crate::format::header::{DeclaredSize, Header};
use crate::format::scanner::Scanner;
use crate::format::sink::Sink;
use crate::grid::{Size, bits};
use crate::rule::{ENTRIES, Rule, Symmetry};
use crate::sys::text;

/// A single row this long may be a square that has lost its line ends.
const LONG_ROW: u64 = 9;

/// The row being read, and what is known of those before it.
#[derive(Default)]
pub struct RowBuilder {
    /// The row so far, packed: `cells` of them.
    words: Vec<u32>,
    pub cells: u64,
    /// The next row's number, counting empty ones.
    pub y: u64,
    /// As far as the last row that had cells.
    pub frame: DeclaredSize,
    /// As far as the last line that had anything, counting spaces at the ends of lines.
    pub written: DeclaredSize,
    pub first_width: Option<u64>,
    pub is_ragged: bool,
    /// Whether the first row is the table of an isotropic rule, and not nearly all one digit.
    pub starts_with_a_rule: bool,
}

impl RowBuilder {
    #[inline]
    pub fn push(&mut self, alive: bool) {
        if self.cells.is_multiple_of(32) {
            self.words.push(0);
        }
        self.words[(self.cells / 32) as usize] |= u32::from(alive) << (self.cells % 32);
        self.cells += 1;
    }

    /// Fails once the row fits no grid, so that an endless one does not fill memory.
    pub fn check_width(&self, scanner: &Scanner) -> Result<()> {
        if self.cells > Size::MAX_SIDE.into() {
            let longest = text::grouped(Size::MAX_SIDE);
            return Err(
                scanner.error(format!("the row is longer than the limit of {longest} cells"))
            );
        }
        Ok(())
    }

    /// Sends the row on, even if it is empty.
    pub fn end_row(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        self.y += 1;
        if self.first_width.is_none() && self.cells == u64::from(ENTRIES) {
            let rule = Rule::from_fn(|index| bits::get(&self.words, index.into()));
            let alive: u32 = self.words.iter().map(|word| word.count_ones()).sum();
            self.starts_with_a_rule = (8..=504).contains(&alive)
                && matches!(rule.symmetry(), Symmetry::OuterTotalistic | Symmetry::Isotropic);
        }
        if self.cells > 0 {
            sink.row(self.y as i64 - 1, &self.words)?;
            self.is_ragged |= *self.first_width.get_or_insert(self.cells) != self.cells;
            self.frame = DeclaredSize { width: self.frame.width.max(self.cells), height: self.y };
            self.words.clear();
            self.cells = 0;
        }
        Ok(())
    }

    /// Gives the header its frame. Sizes make that a whole grid, as does `is_grid`.
    pub fn finish(self, dialect: &Dialect, is_grid: bool, header: &mut Header) -> Result<()> {
        let DeclaredSize { width, height } = self.frame;
        if width == 0 {
            return Err(Error::pattern("the board has no cells"));
        }
        if height == 1 && width >= LONG_ROW && dialect.sizes.is_none() {
            header.notes.push(format!("the board is a single row of {width} cells; if it should have more rows, give each a line"));
        }
        header.declared = self.frame;
        header.is_grid = is_grid;
        if let Some(sizes) = dialect.sizes {
            header.set_grid(self.matching(sizes, dialect.layout)?);
        }
        Ok(())
    }

    /// The sizes as a width and a height, in whichever order the rows bear out.
    fn matching(
        &self,
        Sizes { line, sides: [first, second] }: Sizes,
        layout: BoardLayout,
    ) -> Result<DeclaredSize> {
        let DeclaredSize { width, height } = self.frame;
        // Where blanks are dead, those at the end of a row or of the file do not show.
        let has_blanks = !matches!(layout, BoardLayout::Marked { .. });
        let tallest = if has_blanks { self.y } else { height };
        let fits = |frame: &DeclaredSize| {
            (height..=tallest).contains(&frame.height)
                && (frame.width == width || frame.width > width && (has_blanks || self.is_ragged))
        };
        let orders = [
            DeclaredSize { width: first, height: second },
            DeclaredSize { width: second, height: first },
        ];
        let agreement = |frame: &DeclaredSize| {
            u8::from(frame.width == self.written.width)
                + u8::from(frame.height == self.written.height)
        };
        let problem = match orders.map(|frame| Some(frame).filter(fits)) {
            [Some(frame), None] | [None, Some(frame)] => return Ok(frame),
            [Some(one), Some(other)] if one == other || agreement(&one) > agreement(&other) => {
                return Ok(one);
            }
            [Some(one), Some(other)] if agreement(&other) > agreement(&one) => return Ok(other),
            [Some(_), Some(_)] => {
                "fit the rows below in either order; write dead cells as `.`".into()
            }
            [None, None] => format!(
                "do not match the {width}x{height} cells below; if they mean something else, remove them"
            ),
        };
        Err(Error::pattern(format!("line {line}: as sizes, {first} and {second} {problem}")))
    }
}
