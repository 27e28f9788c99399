//! The whole plane at one moment, and a rectangle of it that is read as if it were a grid.

use std::sync::Arc;

use super::combining::RowOperation;
use super::sketch::Sketch;
use super::tree::Tree;
use crate::error::Result;
use crate::grid::{Grid, Point, ReadRows, Rectangle, Size, WordRegion, bits, for_each_row_against};
use crate::sys::memory::Budget;

/// Every cell of the plane. It is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlaneCells {
    /// The cells that differ from the background.
    pub tree: Arc<Tree>,
    pub live_background: bool,
}

impl PlaneCells {
    /// The plane that has a grid's cells, with its top left one at `corner`, and background elsewhere.
    pub fn of_grid(
        cells: &mut dyn ReadRows,
        corner: Point,
        live_background: bool,
        budget: &Budget,
    ) -> Result<Self> {
        let mut sketch = Sketch::new(corner, budget);
        let whole = WordRegion::whole(cells.size());
        for_each_row_against(cells, &whole, live_background, |y, row| {
            if bits::is_empty(row) { Ok(()) } else { sketch.row(y.into(), row) }
        })?;
        Ok(Self { tree: Arc::new(sketch.finish()), live_background })
    }

    /// The same, but for an operation between the cells that differ from the background and `other`.
    pub fn combined(&self, other: &Tree, operation: RowOperation) -> Self {
        Self { tree: Arc::new(self.tree.combined(other, operation)), ..*self }
    }

    /// Copies an area into memory. Fails if it does not fit.
    pub fn read(&self, area: Rectangle) -> Result<Grid> {
        Grid::cut_from(&mut self.cutout(area), area.size()?.whole())
    }

    /// As much of `area` as a grid can hold, from its top left corner.
    pub fn cutout(&self, area: Rectangle) -> Cutout<'_> {
        let side = |side: u128| side.try_into().unwrap_or(u32::MAX);
        Cutout {
            tree: &self.tree,
            live_background: self.live_background,
            corner: area.start,
            size: Size::clamped(side(area.width()), side(area.height())),
        }
    }
}

pub struct Cutout<'a> {
    tree: &'a Tree,
    live_background: bool,
    /// Where the grid's top left cell is.
    corner: Point,
    size: Size,
}

impl ReadRows for Cutout<'_> {
    fn size(&self) -> Size {
        self.size
    }

    fn read(&mut self, region: &WordRegion, out: &mut [u32]) -> Result<()> {
        let row_words = region.words.len();
        let place = |word: usize, y: u32| self.corner + Point { x: word as i128 * 32, y: y.into() };
        let area = Rectangle {
            start: place(region.words.start, region.rows.start),
            end: place(region.words.end, region.rows.end),
        };
        out.fill(0);
        self.tree.for_each_strip(area, |top, strip| {
            for y in top.max(area.start.y)..area.end.y.min(top + 16) {
                let row = &mut out[(y - area.start.y) as usize * row_words..][..row_words];
                let row_of_leaf = (y - top) as usize;
                for leaf in strip {
                    let x = (leaf.x - area.start.x) as i64;
                    let cells = self.tree.leaves[leaf.id as usize].0[row_of_leaf];
                    let cells = u64::from(cells) << x.rem_euclid(32);
                    // A leaf may reach past either end of the row.
                    for (word, part) in [(x >> 5, cells), ((x >> 5) + 1, cells >> 32)] {
                        if let Some(word) = row.get_mut(word as usize) {
                            *word |= part as u32;
                        }
                    }
                }
            }
            Ok(())
        })?;
        let has_last_word = region.words.end == self.size.row_words();
        let last_word_mask = if has_last_word { self.size.last_word_mask() } else { u32::MAX };
        for row in out.chunks_exact_mut(row_words) {
            if self.live_background {
                bits::invert(row, last_word_mask);
            }
            row[row_words - 1] &= last_word_mask;
        }
        Ok(())
    }
}
