//! Drawing, stamping, and what can be done to the selected rectangle.

use super::areas;
use super::areas::Clipping;
use super::history::{Direction, History, LARGEST_UNDONE, Undo};
use super::state::{Editor, Gesture};
use crate::error::{Error, Result};
use crate::grid::{Grid, Point, Rectangle, Size, Soup, Transform};
use crate::quadtree::Tree;
use crate::state::Contents;
use crate::world::World;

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    ClearInside,
    ClearOutside,
    Fill(Soup),
    Move(Point),
    /// About its middle.
    Turn(Transform),
}

impl Editor {
    pub fn selection(&self) -> Option<Rectangle> {
        self.context.selection
    }

    /// Selects as much of an area as has cells.
    pub fn select(&mut self, area: Option<Rectangle>) {
        self.gesture = None;
        self.context.selection = area.and_then(|area| self.space().shown_part(area));
    }

    pub fn edit_selection(&mut self, edit: Edit) -> Result<()> {
        let area = self.selection().ok_or_else(|| Error::argument("nothing is selected"))?;
        match (edit, &mut self.world) {
            (Edit::ClearInside, World::Plane(plane)) => {
                let rest =
                    plane.all_cells().combined(&Tree::filling(area), |cells, area| cells & !area);
                self.edit_everything(&Contents::Plane(rest))
            }
            (Edit::ClearInside, World::Simulation(_)) => self.fill(area, &Grid::new(area.size()?)?),
            (Edit::ClearOutside, World::Plane(_)) => {
                let kept = areas::isolated(self.world(), area)?;
                self.edit_everything(&Contents::Plane(kept))
            }
            (Edit::ClearOutside, World::Simulation(_)) => {
                let kept = areas::read(self.world(), area)?;
                self.edit_everything(&Contents::Soup(Soup::EMPTY))?;
                areas::write(self.world(), area.start, &kept)
            }
            (Edit::Fill(soup), _) => {
                self.fill(area, &areas::soup_cells(soup, areas::modest_size(area)?)?)
            }
            (Edit::Move(shift), _) => self.rearrange(area, Transform::Identity, shift),
            (Edit::Turn(transform), _) => self.rearrange(area, transform, Point::default()),
        }
    }

    fn fill(&mut self, area: Rectangle, cells: &Grid) -> Result<()> {
        self.begin_edit(|editor| editor.keep_areas(&[area]))?;
        areas::write(self.world(), area.start, cells)
    }

    fn edit_everything(&mut self, cells: &Contents) -> Result<()> {
        match self.savepoint(LARGEST_UNDONE)? {
            Some(savepoint) => self.history.begin(Undo::World(savepoint)),
            None => self.history = History::default(),
        }
        self.mark_drawn();
        areas::put(self.world(), cells)
    }

    /// Moves and turns that follow each other are undone together.
    fn rearrange(&mut self, area: Rectangle, transform: Transform, shift: Point) -> Result<()> {
        let size = areas::modest_size(area)?;
        let turned = transform.resized(size);
        // Rounding towards zero lets two quarter turns cancel.
        let recentring =
            |side: fn(Size) -> u32| (i128::from(side(size)) - i128::from(side(turned))) / 2;
        let corner =
            area.start + shift + Point { x: recentring(Size::width), y: recentring(Size::height) };
        let target = Rectangle::at(corner, turned);
        areas::check_room(self.space(), target)?;

        let (cells, beneath, is_continued) = match self.gesture.take() {
            Some(Gesture::Lifted { cells, beneath }) => (cells, beneath, true),
            _ => {
                let mut background = Grid::new(size)?;
                if self.world.has_live_background() {
                    background.invert();
                }
                (areas::read(self.world(), area)?, background, false)
            }
        };
        let cells =
            if transform == Transform::Identity { cells } else { cells.transformed(transform)? };
        if !(is_continued
            && matches!(self.history.side(Direction::Back).back(), Some(Undo::World(_))))
        {
            self.begin_edit(|editor| editor.keep_areas(&[area, target]))?;
        }
        self.mark_drawn();
        areas::write(self.world(), area.start, &beneath)?;
        let beneath = areas::read(self.world(), target)?;
        self.lay(&cells, beneath.clone(), corner, false)?;
        self.context.selection = Some(target);
        self.gesture = Some(Gesture::Lifted { cells, beneath });
        Ok(())
    }
}
