//! A rule, cells and a generation, without borders.

use std::fmt::{self, Debug};
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use super::stepper::Stepper;
use crate::error::{Error, Result};
use crate::format::{Document, PlaneView, Provenance, Target, WriteOptions};
use crate::grid::{Grid, Layout, Point, Population, Rectangle, Space};
use crate::note::Notes;
use crate::quadtree::PlaneCells;
use crate::rule::Rule;
use crate::simulation::{CancelToken, Effort, generation_after};

/// A pattern on the unbounded plane, under any rule.
///
/// It chooses by itself between stepping small tiles and HashLife, and changes its mind as the
/// pattern does. The cells are the same either way. Coordinates are Golly's: x runs to the right
/// and y downwards.
///
/// ```
/// use lifegrid::{Pattern, Plane};
///
/// let mut plane = Plane::builder().pattern(Pattern::named("gosper-gun")?).build()?;
/// plane.advance(30_000_000_000)?;
/// // The gun, and five cells for each glider.
/// assert_eq!(plane.population(), 36 + 5_000_000_000);
/// # Ok::<(), lifegrid::Error>(())
/// ```
///
/// Under a rule with B0, empty space comes alive. The [`population`](Self::population) and the
/// [`bounds`](Self::bounds) are always those of the cells that differ from that
/// [background](Self::has_live_background).
///
/// # Failures
///
/// No error loses the cells. One that stops [`advance`](Self::advance) leaves them at the
/// [`generation`](Self::generation) that they had reached.
pub struct Plane {
    /// Holds the cells of `generation`.
    pub(super) stepper: Stepper,
    pub(super) generation: u64,
    /// The generation that it is sure to be run to.
    pub(super) goal: u64,
    /// The grid that outputs describe while it holds the cells.
    pub(super) nominal: Option<Rectangle>,
    pub(super) provenance: Provenance,
    pub(super) notes: Notes,
    pub(crate) cancel: Option<CancelToken>,
    pub(super) effort: Effort,
}

impl Plane {
    /// Runs this many generations, and returns when they are done.
    ///
    /// It fails with [`ErrorKind::Memory`](crate::ErrorKind::Memory) if the pattern outgrows its
    /// [limit](crate::PlaneBuilder::memory_limit), and may be [cancelled](CancelToken). Going past
    /// generation 2^64 - 1 is refused at the start.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let target = generation_after(self.generation, generations)?;
        while self.generation < target {
            self.advance_briefly(target - self.generation)?;
        }
        Ok(())
    }

    /// The current generation. A pattern's file may start it above 0.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.stepper.rule()
    }

    /// Changes the rule for the generations to come.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.stepper.set_rule(rule)
    }

    /// As [`Simulation::set_cancel_token`](crate::Simulation::set_cancel_token).
    pub fn set_cancel_token(&mut self, token: &CancelToken) {
        self.cancel = Some(token.clone());
    }

    /// Whether the endless space around the pattern is alive.
    pub fn has_live_background(&self) -> bool {
        self.stepper.live_background()
    }

    /// Counts the cells that differ from the background.
    pub fn population(&mut self) -> Population {
        self.stepper.population()
    }

    /// The smallest rectangle that holds the cells that differ from the background, if any do.
    pub fn bounds(&mut self) -> Option<Rectangle> {
        self.stepper.bounds()
    }

    /// Whether a cell is alive.
    pub fn cell(&self, x: i128, y: i128) -> bool {
        Point::checked(x, y).map_or(self.has_live_background(), |cell| self.stepper.get(cell))
    }

    /// Copies a rectangle's cells into memory. Fails if they do not fit.
    pub fn cells_in(&mut self, area: Rectangle) -> Result<Grid> {
        self.stepper.cells().read(area)
    }

    /// Makes a cell alive or dead. Fails, and changes nothing, if it is more than 2^120 cells from
    /// the origin, or outside a tube or a strip.
    pub fn set_cell(&mut self, x: i128, y: i128, alive: bool) -> Result<()> {
        let cell = Point::checked(x, y)?;
        self.check_within(Rectangle::square(cell, 1))?;
        self.put(cell, alive).map(drop)
    }

    /// Replaces the rectangle whose top left cell is (x, y) with `cells`, the dead ones included.
    /// It fails where [`set_cell`](Self::set_cell) would. Running out of memory leaves it partly done.
    pub fn set_region(&mut self, x: i128, y: i128, cells: &Grid) -> Result<()> {
        let area = Rectangle::at(Point::checked(x, y)?, cells.size());
        self.check_within(area)?;
        let before = self.cells_in(area)?;
        let changes = before.as_packed().iter().zip(cells.as_packed()).map(|(old, new)| old ^ new);
        for (x, y) in Grid::from_packed(cells.size(), changes.collect())?.live_cells() {
            self.put(area.start + Point { x, y }.widened(), cells.get(x, y))?;
        }
        Ok(())
    }

    /// An independent copy, at the same generation. It has a memory limit of its own, and shares
    /// threads and cancel token with this one.
    pub fn try_clone(&mut self) -> Result<Self> {
        Ok(Self {
            stepper: self.stepper.duplicate()?,
            provenance: self.provenance.clone(),
            notes: Notes::default(),
            cancel: self.cancel.clone(),
            effort: Effort::default(),
            ..*self
        })
    }

    /// What a user may want to know about how this was set up. The wording may change between releases.
    pub fn notes(&self) -> &[String] {
        self.notes.sentences()
    }

    /// As [`Simulation::save`](crate::Simulation::save). A format that holds a whole grid gets the
    /// [`bounds`](Self::bounds). A file that would be absurdly large is refused; macrocell and
    /// snapshots hold any pattern.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        Target::new(path.as_ref())?.save(|out, options| self.write_to(out, options))
    }

    /// Writes the cells in a format, and flushes `out`. A failure may leave part of a file there.
    pub fn write_to(
        &mut self,
        mut out: impl Write,
        options: impl Into<WriteOptions>,
    ) -> Result<()> {
        let options: WriteOptions = options.into();
        let layout = self.layout();
        let view = PlaneView { cells: self.stepper.cells(), nominal: self.nominal };
        let mut document = Document {
            cells: &mut view.cells.cutout(layout.area),
            layout,
            plane: Some(&view),
            rule: self.rule(),
            generation: self.generation,
            provenance: &self.provenance,
            is_for_plane: true,
            live_background: Some(layout.live_background),
            framing: options.framing,
            notes: &mut self.notes,
        };
        options.write(&mut document, &mut out)
    }

    pub(crate) fn all_cells(&mut self) -> PlaneCells {
        self.stepper.cells()
    }

    pub(super) fn space(&self) -> Space {
        self.stepper.strip().map_or(Space::Plane, Space::Strip)
    }

    pub(super) fn layout(&mut self) -> Layout {
        Layout::on_plane(self.space(), self.nominal, self.bounds(), self.has_live_background())
    }

    fn check_within(&self, area: Rectangle) -> Result<()> {
        if self.space().clip(area) == Some(area) {
            Ok(())
        } else {
            Err(Error::argument(format!("the region {area} reaches outside the {}", self.space())))
        }
    }

    /// Sets a cell, and says whether that changed it.
    pub(super) fn put(&mut self, cell: Point, alive: bool) -> Result<bool> {
        let changes = self.stepper.get(cell) != alive;
        if changes {
            self.stepper.flip(cell)?;
            self.provenance.mark_edited();
        }
        Ok(changes)
    }

    pub(super) fn check_cancelled(&self) -> Result<()> {
        self.cancel.as_ref().map_or(Ok(()), CancelToken::check)
    }

    pub(super) fn advance_briefly(&mut self, generations: u64) -> Result<()> {
        let ahead = self.goal.saturating_sub(self.generation);
        self.generation += self.step_briefly(generations, ahead)?;
        Ok(())
    }

    /// Steps the cells but not the generation, and returns how far.
    pub(super) fn step_briefly(&mut self, generations: u64, ahead: u64) -> Result<u64> {
        self.check_cancelled()?;
        let start = Instant::now();
        let stepped = self.stepper.advance_briefly(generations, ahead.max(generations))?;
        self.effort.add(stepped, start.elapsed());
        Ok(stepped)
    }

    /// Uses one method from now on, if it can hold the cells, or with None, chooses again.
    #[cfg(feature = "test-hooks")]
    pub(crate) fn force(&mut self, method: Option<super::contest::Method>, spell: f64) {
        self.stepper.forced = method;
        self.stepper.patience.spell = spell;
    }
}

impl Debug for Plane {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "Plane({}, {}, generation {})",
            self.rule(),
            self.space(),
            self.generation
        )
    }
}
