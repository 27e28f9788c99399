//! A grid of cells in host memory.

use std::fmt::{self, Debug};
use std::ops::Range;

use super::{ReadRows, Size, WriteRows, bits};
use crate::error::Result;
use crate::memory;

/// A rectangle of cells in memory, one bit each. Cell (0, 0) is the top left.
#[derive(Clone, PartialEq, Eq)]
pub struct Grid {
    size: Size,
    words: Vec<u32>,
}

impl Grid {
    /// A grid of dead cells. Fails if it does not fit in memory.
    pub fn new(size: Size) -> Result<Self> {
        let what = format!("a copy of the {size} grid");
        memory::require(size.words() * 4, &what)?;
        Ok(Self { size, words: memory::zeroed_words(size.words(), &what)? })
    }

    /// A grid whose cell (x, y) is alive where `alive(x, y)` holds.
    pub fn from_fn(size: Size, mut alive: impl FnMut(u32, u32) -> bool) -> Result<Self> {
        let mut grid = Self::new(size)?;
        for (y, row) in (0..).zip(grid.words.chunks_exact_mut(size.row_words())) {
            (0..size.width()).for_each(|x| bits::set(row, x, alive(x, y)));
        }
        Ok(grid)
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether the cell is alive. Cells outside the grid are dead.
    pub fn get(&self, x: u32, y: u32) -> bool {
        x < self.size.width() && y < self.size.height() && bits::get(self.row(y), x)
    }

    /// Makes a cell alive or dead.
    ///
    /// # Panics
    ///
    /// If the cell is outside the grid.
    pub fn set(&mut self, x: u32, y: u32, alive: bool) {
        assert!(
            x < self.size.width() && y < self.size.height(),
            "({x}, {y}) is outside {}",
            self.size
        );
        let start = y as usize * self.size.row_words();
        bits::set(&mut self.words[start..], x, alive);
    }

    /// The number of live cells.
    pub fn population(&self) -> u64 {
        bits::population(&self.words)
    }

    /// The coordinates of the live cells, in reading order.
    pub fn live_cells(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.size.height()).flat_map(|y| bits::runs(self.row(y)).flatten().map(move |x| (x, y)))
    }

    /// A copy of every cell of `source`.
    pub(crate) fn copy_of(source: &mut dyn ReadRows) -> Result<Self> {
        let mut grid = Self::new(source.size())?;
        super::copy_rows(source, &mut grid)?;
        Ok(grid)
    }

    pub(crate) fn row(&self, y: u32) -> &[u32] {
        self.rows(y..y + 1)
    }

    pub(crate) fn rows(&self, rows: Range<u32>) -> &[u32] {
        let row_words = self.size.row_words();
        &self.words[rows.start as usize * row_words..rows.end as usize * row_words]
    }
}

/// Rows of `.` and `O`, joined by `/`, for a grid that is small enough to read.
impl Debug for Grid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Grid({}, ", self.size)?;
        if self.size.cells() > 4096 {
            return write!(formatter, "{} alive)", self.population());
        }
        let row =
            |y| (0..self.size.width()).map(|x| if self.get(x, y) { 'O' } else { '.' }).collect();
        write!(
            formatter,
            "{})",
            (0..self.size.height()).map(row).collect::<Vec<String>>().join("/")
        )
    }
}

impl ReadRows for &Grid {
    fn size(&self) -> Size {
        self.size
    }

    fn read(&mut self, rows: Range<u32>, words: Range<usize>, out: &mut [u32]) -> Result<()> {
        for (y, target) in rows.zip(out.chunks_exact_mut(words.len())) {
            target.copy_from_slice(&self.row(y)[words.clone()]);
        }
        Ok(())
    }
}

impl ReadRows for Grid {
    fn size(&self) -> Size {
        self.size
    }

    fn read(&mut self, rows: Range<u32>, words: Range<usize>, out: &mut [u32]) -> Result<()> {
        <&Grid>::read(&mut &*self, rows, words, out)
    }
}

impl WriteRows for Grid {
    fn write(&mut self, first_row: u32, words: &[u32]) -> Result<()> {
        let start = first_row as usize * self.size.row_words();
        self.words[start..start + words.len()].copy_from_slice(words);
        Ok(())
    }
}
