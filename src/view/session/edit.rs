//! Drawing and stamping.

use super::Session;
use super::history::Undo;
use crate::error::{Error, Result};
use crate::grid::{Edges, Grid, bits};

/// Undoing an edit of a grid up to this size also undoes the generations since. Copying a larger
/// one for every stroke would be felt, so there it only puts the edited cells back.
const LARGEST_COPIED: u64 = 1 << 25;
/// Rows of one edit that are read and written together.
const ROWS_AT_ONCE: u32 = 64;

impl Session {
    /// A place as `(y, x)` on the grid, if it is on it.
    fn resolve(&self, [x, y]: [i64; 2]) -> Option<(u32, u32)> {
        let size = self.simulation.size();
        let edges = self.simulation.edges();
        edges.resolve(y, size.height()).zip(edges.resolve(x, size.width()))
    }

    pub fn is_drawing(&self) -> bool {
        self.stroke.is_some()
    }

    /// Continues a stroke, or begins one, which erases if it begins on a live cell.
    pub fn stroke_to(&mut self, place: [i64; 2]) -> Result<()> {
        let (from, alive) = match (self.stroke, self.resolve(place)) {
            (Some((last, _)), _) if last == place => return Ok(()),
            (Some(stroke), _) => stroke,
            (None, None) => return Ok(()),
            (None, Some((y, x))) => {
                let alive = !bits::get(&self.simulation.engine.read_vec(y..y + 1)?, x);
                self.begin_edit(alive)?;
                (place, alive)
            }
        };
        self.stroke = Some((place, alive));
        let cells = line(from, place).filter_map(|place| self.resolve(place)).collect();
        self.edit(cells, alive)
    }

    pub fn end_stroke(&mut self) {
        self.stroke = None;
    }

    /// Adds the live cells of `stamp`, with its top left corner at `corner`.
    pub fn stamp(&mut self, stamp: &Grid, [left, top]: [i64; 2]) -> Result<()> {
        let size = stamp.size();
        let grid = self.simulation.size();
        let last = [left + i64::from(size.width()) - 1, top + i64::from(size.height()) - 1];
        if size.width() > grid.width() || size.height() > grid.height() {
            return Err(Error::pattern(format!(
                "the pattern is {size}, which does not fit the {grid} grid"
            )));
        }
        if self.simulation.edges() == Edges::Dead
            && self.resolve([left, top]).and(self.resolve(last)).is_none()
        {
            return Err(Error::pattern("the pattern would cross the edge of the grid there"));
        }
        self.begin_edit(true)?;
        let cells = stamp
            .live_cells()
            .filter_map(|(x, y)| self.resolve([left + i64::from(x), top + i64::from(y)]))
            .collect();
        self.edit(cells, true)
    }

    fn begin_edit(&mut self, alive: bool) -> Result<()> {
        let undo = self.undo_point(LARGEST_COPIED)?;
        self.history.push(undo.unwrap_or(Undo::Cells(Vec::new(), !alive)));
        Ok(())
    }

    fn edit(&mut self, cells: Vec<(u32, u32)>, alive: bool) -> Result<()> {
        let changed = self.set_cells(cells, alive)?;
        if let Some(Undo::Cells(cells, _)) = self.history.last_mut() {
            cells.extend(changed);
        }
        Ok(())
    }

    /// Returns the cells that changed.
    pub(super) fn set_cells(
        &mut self,
        mut cells: Vec<(u32, u32)>,
        alive: bool,
    ) -> Result<Vec<(u32, u32)>> {
        cells.sort_unstable();
        let row_words = self.simulation.size().row_words();
        let mut changed = Vec::new();
        for group in cells.chunk_by(|a, b| a.0 / ROWS_AT_ONCE == b.0 / ROWS_AT_ONCE) {
            let top = group[0].0;
            let mut words = self.simulation.engine.read_vec(top..group[group.len() - 1].0 + 1)?;
            for &(y, x) in group {
                let row = &mut words[(y - top) as usize * row_words..];
                changed.extend((bits::get(row, x) != alive).then_some((y, x)));
                bits::set(row, x, alive);
            }
            self.simulation.engine.write(top, &words)?;
        }
        // What is drawn before the first generation is part of the start.
        self.start.take_if(|start| start.generation == self.simulation.generation());
        self.simulation.provenance.soup = None;
        self.simulation.provenance.plane_until = None;
        self.unsaved = true;
        Ok(changed)
    }
}

/// The cells from one place to another, each touching the last.
fn line(from: [i64; 2], to: [i64; 2]) -> impl Iterator<Item = [i64; 2]> {
    let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).max(1);
    (0..=steps).map(move |step| {
        [0, 1].map(|axis| {
            from[axis] + (2 * step * (to[axis] - from[axis]) + steps).div_euclid(2 * steps)
        })
    })
}
