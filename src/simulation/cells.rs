//! Reading and writing the cells of a running simulation.

use super::state::Simulation;
use crate::error::{Error, Result};
use crate::gpu::DeviceCells;
use crate::grid::{
    Digest, Grid, Point, ReadRows, Rectangle, Region, Size, Soup, WordRegion, bits, copy_rows,
};

/// Scattered cells in this many rows are read and written together.
const ROWS_AT_ONCE: u32 = 64;

impl Simulation {
    /// Counts the live cells.
    pub fn population(&mut self) -> Result<u64> {
        self.engine.population()
    }

    /// Computes a checksum of the cells and their positions.
    pub fn digest(&mut self) -> Result<Digest> {
        self.engine.digest()
    }

    /// Copies the cells into memory. Fails if they do not fit.
    pub fn cells(&mut self) -> Result<Grid> {
        self.cells_in(self.size().whole())
    }

    /// Copies a region's cells into memory. Fails if it reaches outside the grid, even on a torus.
    pub fn cells_in(&mut self, region: Region) -> Result<Grid> {
        Grid::cut_from(&mut *self.engine, region)
    }

    /// Whether a cell is alive. Fails if it is outside the grid.
    ///
    /// On a GPU each call waits for the device, so read many with [`cells_in`](Self::cells_in).
    pub fn cell(&mut self, x: u32, y: u32) -> Result<bool> {
        Ok(self.cells_in(self.one_cell(x, y)?)?.get(0, 0))
    }

    /// Makes a cell alive or dead. Fails, and changes nothing, if it is outside the grid.
    ///
    /// After any edit, it is no longer a [`soup`](Self::soup) or a pattern in its margin, so files
    /// give its grid unless they are [`for_plane`](crate::WriteOptions::for_plane).
    pub fn set_cell(&mut self, x: u32, y: u32, alive: bool) -> Result<()> {
        self.one_cell(x, y)?;
        self.paint(vec![Point { x, y }], alive).map(drop)
    }

    /// Replaces the rectangle whose top left cell is (x, y) with `cells`, the dead ones included.
    /// Fails, and changes nothing, if it reaches outside the grid. It is an edit, as
    /// [`set_cell`](Self::set_cell) is.
    pub fn set_region(&mut self, x: u32, y: u32, cells: &Grid) -> Result<()> {
        Rectangle::at(Point { x, y }.widened(), cells.size()).on_grid(self.size())?;
        self.mark_edited();
        cells.paste_into(&mut *self.engine, Point { x, y })
    }

    /// The cells where they lie on a device, if they are on one.
    pub(crate) fn device_cells(&self) -> Option<DeviceCells<'_>> {
        self.engine.device_cells()
    }

    /// Replaces the cells with a soup, and the generation.
    pub(crate) fn refill(&mut self, soup: Soup, generation: u64) -> Result<()> {
        self.generation = generation;
        self.forget_speed();
        self.engine.fill(soup)
    }

    /// Replaces the cells with others of the same size, and the generation.
    pub(crate) fn restore(&mut self, mut cells: &Grid, generation: u64) -> Result<()> {
        self.generation = generation;
        self.forget_speed();
        copy_rows(&mut cells, &mut *self.engine)
    }

    /// Whether the cells are exactly these.
    pub(super) fn holds(&mut self, cells: &Grid) -> Result<bool> {
        for chunk in WordRegion::whole(cells.size()).chunks() {
            if self.engine.read_vec(&chunk)? != cells.rows(chunk.rows) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Gives scattered cells of the grid one state, and returns those that changed.
    pub(super) fn paint(
        &mut self,
        mut cells: Vec<Point<u32>>,
        alive: bool,
    ) -> Result<Vec<Point<u32>>> {
        self.mark_edited();
        cells.sort_unstable();
        let mut changed: Vec<Point<u32>> = Vec::new();
        for group in cells.chunk_by(|a, b| a.y / ROWS_AT_ONCE == b.y / ROWS_AT_ONCE) {
            let words = || group.iter().map(|cell| cell.x as usize / 32);
            let region = WordRegion {
                rows: group[0].y..group[group.len() - 1].y + 1,
                words: words().min().unwrap_or(0)..words().max().unwrap_or(0) + 1,
            };
            let mut contents = self.engine.read_vec(&region)?;
            for &cell in group {
                let row = &mut contents[region.span(&(cell.y..cell.y + 1))];
                let x = cell.x - region.words.start as u32 * 32;
                changed.extend((bits::get(row, x) != alive).then_some(cell));
                bits::set(row, x, alive);
            }
            self.engine.write(&region, &contents)?;
        }
        Ok(changed)
    }

    fn mark_edited(&mut self) {
        self.provenance.mark_edited();
        self.forget_speed();
    }

    fn one_cell(&self, x: u32, y: u32) -> Result<Region> {
        let size = self.size();
        if x < size.width() && y < size.height() {
            Ok(Region::new(x, y, Size::clamped(1, 1)))
        } else {
            Err(Error::argument(format!("the cell ({x}, {y}) is outside the {size} grid")))
        }
    }
}

impl ReadRows for Simulation {
    fn size(&self) -> Size {
        self.engine.size()
    }

    fn read(&mut self, region: &WordRegion, out: &mut [u32]) -> Result<()> {
        self.engine.read(region, out)
    }
}
