//! Drawing and stamping.

use super::areas;
use super::clipping::Clipping;
use super::history::{Direction, Undo};
use super::state::{Editor, Gesture};
use crate::error::{Error, Result};
use crate::grid::{Grid, Point, Rectangle};

/// For one move of the pointer. On the plane, a pixel may be billions of cells across, and each cell
/// takes microseconds.
const LONGEST_LINE: i128 = 1 << 22;
const LONGEST_LINE_ON_PLANE: i128 = 1 << 12;

impl Editor {
    pub fn is_drawing(&self) -> bool {
        matches!(self.gesture, Some(Gesture::Stroke { .. }))
    }

    /// Continues a stroke, or begins one, which erases if it begins on a live cell.
    pub fn stroke_to(&mut self, place: Point) -> Result<()> {
        let space = self.space();
        let (last, alive) = match (&self.gesture, space.shown_at(place)) {
            (Some(Gesture::Stroke { last, .. }), _) if *last == place => return Ok(()),
            (Some(Gesture::Stroke { last, alive }), _) => (*last, *alive),
            (_, None) => return Ok(()),
            (_, Some(cell)) => {
                let alive = !self.world.cell(cell.x, cell.y)?;
                self.begin_edit(|_| Ok(Undo::Cells { changed: Vec::new(), were_alive: !alive }))?;
                (place, alive)
            }
        };
        let reach = place - last;
        let longest = self.world.space().grid().map_or(LONGEST_LINE_ON_PLANE, |_| LONGEST_LINE);
        if reach.x.abs().max(reach.y.abs()) > longest {
            self.gesture = None;
            return Err(Error::argument("that line would be too many cells long; zoom in to draw"));
        }
        self.gesture = Some(Gesture::Stroke { last: place, alive });
        let cells = line(last, place).filter_map(|place| space.shown_at(place)).collect();
        let cells = self.world.paint(cells, alive)?;
        if let Some(Undo::Cells { changed, .. }) = self.history.side(Direction::Back).back_mut() {
            changed.extend(cells);
        }
        Ok(())
    }

    pub fn end_stroke(&mut self) {
        self.gesture.take_if(|gesture| matches!(gesture, Gesture::Stroke { .. }));
    }

    /// Puts cells down, with their top left corner at `corner`. They are never clipped.
    pub fn stamp(&mut self, stamp: &Clipping, corner: Point) -> Result<()> {
        let area = Rectangle::at(corner, stamp.cells.size());
        areas::check_room(self.space(), area)?;
        let beneath = areas::read(self.world(), area)?;
        self.begin_edit(|editor| editor.keep_areas(&[area]))?;
        self.lay(&stamp.cells, beneath, corner, stamp.live_background)
    }

    /// Adds live cells to those `beneath`. Where empty space may be alive, the dead ones matter as
    /// much, so the whole rectangle is replaced.
    pub(super) fn lay(
        &mut self,
        cells: &Grid,
        mut beneath: Grid,
        corner: Point,
        live_background: bool,
    ) -> Result<()> {
        if live_background || self.world.rule().entry(0) || self.world.has_live_background() {
            return areas::write(self.world(), corner, cells);
        }
        beneath.overlay(cells);
        areas::write(self.world(), corner, &beneath)
    }
}

/// The places from one to another, each touching the last.
fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let whole = to - from;
    let steps = whole.x.abs().max(whole.y.abs()).max(1);
    (0..=steps).map(move |step| {
        let rounded_share = |length: i128| (2 * step * length + steps).div_euclid(2 * steps);
        from + Point { x: rounded_share(whole.x), y: rounded_share(whole.y) }
    })
}
