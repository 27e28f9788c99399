//! Drawing and stamping.

use super::history::Undo;
use super::state::{Editor, Stroke};
use crate::error::{Error, Result};
use crate::grid::{Bounds, Grid, Location, Point};

/// Undoing an edit of a grid up to this size also undoes the generations since. Copying a larger
/// one for every stroke would be felt, so there it only puts the edited cells back.
const LARGEST_COPIED: u64 = 1 << 25;

impl Editor {
    pub fn is_drawing(&self) -> bool {
        self.stroke.is_some()
    }

    /// Continues a stroke, or begins one, which erases if it begins on a live cell.
    pub fn stroke_to(&mut self, place: Point) -> Result<()> {
        let topology = self.simulation.topology();
        let Stroke { last, alive } = match (self.stroke, topology.resolve(place)) {
            (Some(stroke), _) if stroke.last == place => return Ok(()),
            (Some(stroke), _) => stroke,
            (None, None) => return Ok(()),
            (None, Some(Location { x, y })) => {
                let alive = !self.simulation.cell(x, y)?;
                self.begin_edit(alive)?;
                Stroke { last: place, alive }
            }
        };
        self.stroke = Some(Stroke { last: place, alive });
        self.edit(line(last, place), alive)
    }

    pub fn end_stroke(&mut self) {
        self.stroke = None;
    }

    /// Adds the live cells of `stamp`, with its top left corner at `corner`. It is never clipped.
    pub fn stamp(&mut self, stamp: &Grid, corner: Point) -> Result<()> {
        let size = stamp.size();
        let grid = self.simulation.size();
        if size.width() > grid.width() || size.height() > grid.height() {
            return Err(Error::pattern(format!(
                "the pattern is {size}, which does not fit the {grid} grid"
            )));
        }
        let pieces = self.simulation.topology().pieces(Bounds::at(corner, size));
        if pieces.map(|piece| piece.region.size.cells()).sum::<u64>() < size.cells() {
            return Err(Error::pattern("the pattern would cross the edge of the grid there"));
        }
        self.begin_edit(true)?;
        self.edit(stamp.live_cells().map(|(x, y)| corner + Location { x, y }.into()), true)
    }

    fn begin_edit(&mut self, alive: bool) -> Result<()> {
        let undo = self.undo_point(LARGEST_COPIED)?;
        self.history.push(undo.unwrap_or(Undo::Cells { changed: Vec::new(), were_alive: !alive }));
        Ok(())
    }

    fn edit(&mut self, places: impl Iterator<Item = Point>, alive: bool) -> Result<()> {
        let topology = self.simulation.topology();
        let cells =
            self.paint(places.filter_map(|place| topology.resolve(place)).collect(), alive)?;
        if let Some(Undo::Cells { changed, .. }) = self.history.last_mut() {
            changed.extend(cells);
        }
        Ok(())
    }
}

/// The places from one to another, each touching the last.
fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let whole = to - from;
    let steps = whole.x.abs().max(whole.y.abs()).max(1);
    (0..=steps).map(move |step| {
        let rounded_share = |length: i64| (2 * step * length + steps).div_euclid(2 * steps);
        from + Point { x: rounded_share(whole.x), y: rounded_share(whole.y) }
    })
}
