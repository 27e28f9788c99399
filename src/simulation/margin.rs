//! A grid that is chosen for a pattern which names none, and so has to give the plane's cells.
//!
//! It is a torus with background all round its rim. A pattern spreads by at most a cell a generation,
//! so one look at its bounds says how long the rim must stay that way. When that time is up it is
//! looked at again, and once it is next to the rim, stepping is refused.

use crate::error::{Error, Located, Result};
use crate::format::Pattern;
use crate::grid::{Grid, Point, ReadRows, Rectangle, Region, Size, Space, live_region};
use crate::note::{Notes, Remedy};
use crate::quadtree::PlaneCells;
use crate::start;
use crate::sys::memory::Budget;

const MAX_MARGIN: u64 = 4096;
/// A pattern further than this from the origin is not worth the empty grid that would reach it.
const FAR: i128 = 8192;

#[derive(Clone, Copy)]
pub struct Margin {
    /// The part of the plane that the grid holds.
    pub area: Rectangle,
    /// How many more generations are sure to leave the rim alone.
    safe_generations: u64,
}

impl Margin {
    /// A grid of at least `min_size`, with room for `generations`, and the pattern's offset on it.
    pub fn around(pattern: &Pattern, generations: u64, min_size: Size) -> Result<(Self, Point)> {
        let position = start::place(pattern, Space::Plane, &mut Notes::default())?;
        let live = pattern.bounds_or_one_cell().shifted(position);
        let near = Rectangle::square(Point::default(), 0).grown(FAR);
        let core = match pattern.header().position {
            None => start::padded_bounds(pattern).shifted(position),
            // With its mirror image, so that the grid's origin is the plane's.
            Some(_) if live.overlap(near).is_some() => live.union(Rectangle {
                start: Point::default() - live.end,
                end: Point::default() - live.start,
            }),
            Some(_) => live,
        };
        let roomy = core.grown(generations.saturating_add(1).min(MAX_MARGIN).into());
        let size = Size::checked(
            roomy.width().max(min_size.width().into()),
            roomy.height().max(min_size.height().into()),
        );
        let size = size.map_err(|error| Error::pattern(error.to_string())).at(pattern.label())?;
        let area = Rectangle::at(start::middle(core) - size.origin(), size);
        Ok((Self { area, safe_generations: 0 }, position - area.start))
    }

    /// Takes as many of `wanted` generations as are safe. Fails if none is.
    pub fn take(&mut self, wanted: u64, cells: &mut dyn ReadRows) -> Result<u64> {
        if self.safe_generations == 0 {
            self.safe_generations = safe_generations(cells)?.unwrap_or(0);
        }
        if self.safe_generations == 0 && wanted > 0 {
            let cause = format!(
                "the pattern is about to reach the edge of the {} grid that was chosen for it, and would then not run as on the plane",
                cells.size()
            );
            return Err(Error::pattern(cause).with_remedy(Remedy::GiveSizeOrUsePlane));
        }
        let taken = wanted.min(self.safe_generations);
        self.safe_generations -= taken;
        Ok(taken)
    }

    /// Notes that the cells have been replaced or edited.
    pub fn forget(&mut self) {
        self.safe_generations = 0;
    }

    /// The plane that the grid stands for, unless an edit has touched its rim.
    pub fn plane(&self, cells: &mut dyn ReadRows) -> Result<Option<PlaneCells>> {
        if safe_generations(cells)?.is_none() {
            return Ok(None);
        }
        let live_background = has_live_background(cells)?;
        PlaneCells::of_grid(cells, self.area.start, live_background, &Budget::default()).map(Some)
    }
}

fn has_live_background(cells: &mut dyn ReadRows) -> Result<bool> {
    let corner = Region::square(Point::default(), 1);
    Ok(Grid::cut_from(cells, corner)?.get(0, 0))
}

/// None if the rim is not all background.
fn safe_generations(cells: &mut dyn ReadRows) -> Result<Option<u64>> {
    let live_background = has_live_background(cells)?;
    let Some(pattern) = live_region(cells, live_background)? else { return Ok(Some(u64::MAX)) };
    Ok(u64::from(cells.size().whole().margin_around(pattern)).checked_sub(1))
}
