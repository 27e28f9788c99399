//! What the command line and the window need of a world, whether it is finite or not.

use std::io::Write;

use super::cycle::Cycle;
use super::state::{Effort, Simulation};
use crate::engine::EngineInfo;
use crate::error::Result;
use crate::format::{Count, Provenance, WriteOptions};
use crate::grid::{Digest, Grid, Layout, Point, Rectangle, Soup, Space};
use crate::note::Note;
use crate::quadtree::PlaneCells;
use crate::rule::Rule;

/// A world's cells, kept for coming back to.
pub enum Contents {
    /// For a finite grid.
    Soup(Soup),
    Grid(Grid),
    Plane(PlaneCells),
}

/// A world's cells, for drawing.
pub enum Scene<'a> {
    Grid(&'a mut Simulation),
    Plane(PlaneCells),
}

/// Places are as [`Space`] counts them.
pub trait World: Send {
    fn space(&self) -> Space;
    fn generation(&self) -> u64;
    fn rule(&self) -> Rule;
    fn set_rule(&mut self, rule: Rule) -> Result<()>;
    fn provenance(&self) -> &Provenance;
    fn provenance_mut(&mut self) -> &mut Provenance;
    /// The notes, for a front end that words their remedies itself.
    fn notes_with_remedies(&self) -> &[Note];
    fn effort(&self) -> Effort;
    fn engine(&self) -> EngineInfo;

    /// The method that steps the plane at the moment.
    fn method(&self) -> Option<String> {
        None
    }

    fn layout(&mut self) -> Layout;
    /// The live cells of a layout that is a grid, and otherwise those that are not background.
    fn count(&mut self) -> Result<Count>;
    /// The layout's digest, unless it would cost far more than the cells did.
    fn affordable_digest(&mut self) -> Result<Option<Digest>>;
    /// Where the pattern is, if there is one.
    fn live_area(&mut self) -> Result<Option<Rectangle>>;
    /// A copy of an area that is within the borders.
    fn read(&mut self, area: Rectangle) -> Result<Grid>;
    fn scene(&mut self) -> Scene<'_>;
    fn write(&mut self, out: &mut dyn Write, options: WriteOptions) -> Result<()>;

    /// Gives cells within the borders one state, and returns those that changed.
    fn paint(&mut self, cells: Vec<Point>, alive: bool) -> Result<Vec<Point>>;
    fn contents(&mut self) -> Result<Contents>;
    /// Replaces the cells with others of the same space, and the generation.
    fn go_to(&mut self, contents: &Contents, generation: u64) -> Result<()>;
    fn duplicate(&mut self) -> Result<Box<dyn World>>;

    /// Gets ready for `generations`, however they are cut up. With `may_end_early`, they are not sure.
    fn begin_run(&mut self, generations: u64, may_end_early: bool) -> Result<()>;
    fn check_cancelled(&self) -> Result<()>;
    fn advance(&mut self, generations: u64) -> Result<()>;
    /// Advances without cutting the generations up, where the engine can.
    fn advance_at_once(&mut self, generations: u64) -> Result<()> {
        self.advance(generations)
    }
    /// Advances by at most `generations`, and perhaps by none, in a fraction of a second.
    fn advance_briefly(&mut self, generations: u64) -> Result<()>;
    /// Where stepping is most likely to go wrong, and some random places. `turn` counts the calls.
    fn places_to_check(&mut self, turn: usize) -> Vec<Point>;

    /// Starts looking for a repeat, from the current generation.
    fn watch(&mut self) -> Result<Box<dyn Watch<Self>>>
    where
        Self: Sized;

    /// The soup that it began as.
    fn soup(&self) -> Option<Soup> {
        self.provenance().soup
    }

    /// The name of the pattern that it began as.
    fn name(&self) -> Option<&str> {
        self.provenance().credits.name.as_deref()
    }

    fn is_alive(&mut self, cell: Point) -> Result<bool> {
        Ok(self.read(Rectangle::square(cell, 1))?.get(0, 0))
    }
}

/// A search for the first time that a whole world repeats. If it has, the world is left at that
/// repeat. Otherwise, or if the search is cancelled, it is left as it was.
pub trait Watch<W> {
    /// The next generation that [`Self::observe`] has to see.
    fn next_sample(&self) -> u64;

    /// Looks at the world, if a look is due.
    fn observe(&mut self, world: &mut W) -> Result<Option<Cycle>>;

    /// At the last generation allowed: finds any repeat that has happened but has not been seen.
    fn conclude(&mut self, world: &mut W) -> Result<Option<Cycle>>;
}
