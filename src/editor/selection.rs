//! The selected rectangle, and what can be done to its cells.

use super::areas;
use super::history::{Direction, History, LARGEST_UNDONE, Undo};
use super::state::{Editor, Gesture};
use crate::error::{Error, Result};
use crate::grid::{Grid, Point, Rectangle, Size, Soup, Transform};
use crate::quadtree::Tree;
use crate::state::Contents;
use crate::world::World;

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
