//! Drawing and stamping.

use super::history::Undo;
use super::state::{Editor, Stroke};
use crate::error::{Error, Result};
use crate::grid::{Grid, Location, Place, Rectangle};

/// Undoing an edit of a grid up to this size also undoes the generations since. Copying a larger
/// one for every stroke would be felt, so there it only puts the edited cells back.
const LARGEST_COPIED: u64 = 1 << 25;
/// For one move of the pointer. On the plane, a pixel may be billions of cells across, and each cell
/// takes microseconds.
const LONGEST_LINE: i128 = 1 << 22;
const LONGEST_LINE_ON_PLANE: i128 = 1 << 12;

impl Editor {
    pub fn is_drawing(&self) -> bool {
        self.stroke.is_some()
    }

    /// Continues a stroke, or begins one, which erases if it begins on a live cell.
    pub fn stroke_to(&mut self, place: Place) -> Result<()> {
        let Stroke { last, alive } = match (self.stroke, self.world.space().shown_at(place)) {
            (Some(stroke), _) if stroke.last == place => return Ok(()),
            (Some(stroke), _) => stroke,
            (None, None) => return Ok(()),
            (None, Some(cell)) => {
                let alive = !self.world.is_alive(cell)?;
                self.begin_edit(alive)?;
                Stroke { last: place, alive }
            }
        };
        let reach = place - last;
        let longest = self.world.space().grid().map_or(LONGEST_LINE_ON_PLANE, |_| LONGEST_LINE);
        if reach.x.abs().max(reach.y.abs()) > longest {
            self.stroke = None;
            return Err(Error::argument("that line would be too many cells long; zoom in to draw"));
        }
        self.stroke = Some(Stroke { last: place, alive });
        self.edit(line(last, place), alive)
    }

    pub fn end_stroke(&mut self) {
        self.stroke = None;
    }

    /// Adds the live cells of `stamp`, with its top left corner at `corner`. It is never clipped.
    pub fn stamp(&mut self, stamp: &Grid, corner: Place) -> Result<()> {
        let size = stamp.size();
        let space = self.world.space();
        if let Some(grid) = space.grid().map(|grid| grid.size)
            && (size.width() > grid.width() || size.height() > grid.height())
        {
            return Err(Error::pattern(format!(
                "the pattern is {size}, which does not fit the {grid} grid"
            )));
        }
        let last = Rectangle::at(corner, size).end - Place { x: 1, y: 1 };
        if space.shown_at(corner).and(space.shown_at(last)).is_none() {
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

    fn edit(&mut self, places: impl Iterator<Item = Place>, alive: bool) -> Result<()> {
        let space = self.world.space();
        let cells =
            self.paint(places.filter_map(|place| space.shown_at(place)).collect(), alive)?;
        if let Some(Undo::Cells { changed, .. }) = self.history.last_mut() {
            changed.extend(cells);
        }
        Ok(())
    }
}

/// The places from one to another, each touching the last.
fn line(from: Place, to: Place) -> impl Iterator<Item = Place> {
    let whole = to - from;
    let steps = whole.x.abs().max(whole.y.abs()).max(1);
    (0..=steps).map(move |step| {
        let rounded_share = |length: i128| (2 * step * length + steps).div_euclid(2 * steps);
        from + Place { x: rounded_share(whole.x), y: rounded_share(whole.y) }
    })
}
