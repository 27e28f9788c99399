//! Cells that have been taken out of a world or a file, to be put down somewhere.

use super::areas;
use crate::error::{Error, Result};
use crate::format::Pattern;
use crate::grid::{Grid, Point, Rectangle, Transform};
use crate::quadtree::PlaneCells;
use crate::rule::Rule;
use crate::sys::memory::Budget;
use crate::world::World;

/// Anything larger is for opening, not pasting.
const MAX_CELLS: u64 = 1 << 26;

#[derive(Clone)]
pub struct Clipping {
    /// The true cells, under any rule.
    pub cells: Grid,
    /// Whether they were surrounded by live cells.
    pub live_background: bool,
}

fn check_area(cells: f64) -> Result<()> {
    if cells > MAX_CELLS as f64 {
        return Err(Error::pattern("the pattern is too large to paste; open its file instead"));
    }
    Ok(())
}

impl Clipping {
    pub fn of_pattern(pattern: &Pattern) -> Result<Self> {
        let bounds =
            pattern.bounds().ok_or_else(|| Error::pattern("the pattern has no live cells"))?;
        check_area(bounds.area())?;
        let rule = pattern.rule().ok().flatten().unwrap_or_else(Rule::life);
        Ok(Self { cells: pattern.cells()?, live_background: pattern.is_inverted_under(&rule) })
    }

    pub fn of_area(world: &mut World, area: Rectangle) -> Result<Self> {
        check_area(area.area())?;
        Ok(Self { cells: areas::read(world, area)?, live_background: world.has_live_background() })
    }

    pub fn transformed(&self, transform: Transform) -> Result<Self> {
        Ok(Self { cells: self.cells.transformed(transform)?, ..*self })
    }

    /// Its next generation alone on the plane, and how far the top left corner has moved.
    pub fn advanced(&self, rule: Rule) -> Result<(Self, Point)> {
        let cells = PlaneCells::of_grid(
            &mut &self.cells,
            Point::default(),
            self.live_background,
            &Budget::default(),
        )?;
        let mut plane = areas::plane_of(cells, rule, 0)?;
        plane.advance(1)?;
        let area = plane
            .bounds()?
            .ok_or_else(|| Error::pattern("the pattern dies in the next generation"))?;
        Ok((Self::of_area(&mut plane, area)?, area.start))
    }
}
