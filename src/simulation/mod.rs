//! A rule, an engine and a generation: what the window and headless runs both drive.

mod builder;
mod placement;
pub mod stability;
pub mod verify;

use std::fmt::{self, Debug};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub use builder::{SimulationBuilder, Start};

use crate::engine::{Engine, FULL_PASS};
use crate::error::{Error, Result};
use crate::format::{Document, Framing, Provenance, Target};
use crate::grid::{Digest, Edges, Grid, Size, Soup, copy_rows};
use crate::rule::Rule;

/// A grid that evolves under a rule.
///
/// The cells stay where they are stepped, which may be on a GPU, so reading them can fail.
pub struct Simulation {
    pub(crate) engine: Box<dyn Engine>,
    pub(crate) provenance: Provenance,
    rule: Rule,
    edges: Edges,
    generation: u64,
    notes: Vec<String>,
    effort: Effort,
    /// Generations that take a noticeable moment, and no longer.
    stride: u64,
}

/// The stepping done so far.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub generations: u64,
    pub time: Duration,
}

impl Simulation {
    /// Starts describing a simulation. With nothing set, it is a Life soup on a 1024x1024 torus.
    pub fn builder() -> SimulationBuilder {
        SimulationBuilder::default()
    }

    /// Runs this many generations, and returns when they are done.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let target = self.generation_after(generations)?;
        self.engine.prepare(generations)?;
        let start = Instant::now();
        self.engine.step(generations)?;
        self.effort.time += start.elapsed();
        self.effort.generations = self.effort.generations.saturating_add(generations);
        self.generation = target;
        #[cfg(feature = "test-hooks")]
        crate::hooks::sabotage(self)?;
        Ok(())
    }

    /// The current generation. A pattern's file may start it above 0.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// Changes the rule for the generations to come.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.engine.set_rule(&rule)?;
        self.rule = rule;
        self.stride = 1;
        Ok(())
    }

    /// The grid's size.
    pub fn size(&self) -> Size {
        self.engine.size()
    }

    /// What lies beyond the grid's border.
    pub fn edges(&self) -> Edges {
        self.edges
    }

    /// Counts the live cells.
    pub fn population(&mut self) -> Result<u64> {
        self.engine.population()
    }

    /// Computes a checksum of the cells and their positions.
    pub fn digest(&mut self) -> Result<Digest> {
        self.engine.digest()
    }

    /// Copies the cells into memory.
    pub fn cells(&mut self) -> Result<Grid> {
        Grid::copy_of(&mut *self.engine)
    }

    /// Writes the cells to a file, replacing it atomically. The extension chooses the format:
    /// `.rle`, `.cells`, `.lif`, `.mc`, `.txt`, `.csv`, `.pbm`, `.png` or `.lgrid`, then `.gz` or not.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        Target::new(path.as_ref())?.save(&mut self.document(Framing::default()))
    }

    /// What a user may want to know about how this was set up, such as that a pattern was moved.
    /// The wording may change between releases.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn document(&mut self, framing: Framing) -> Document<'_> {
        let Self { rule, edges, generation, .. } = *self;
        Document {
            cells: &mut *self.engine,
            rule,
            edges,
            generation,
            provenance: &self.provenance,
            framing,
        }
    }

    pub(crate) fn effort(&self) -> Effort {
        self.effort
    }

    pub(crate) fn generation_after(&self, generations: u64) -> Result<u64> {
        let overflow = || {
            Error::argument(format!(
                "generation {} plus {generations} is past the limit of 2^64 - 1",
                self.generation
            ))
        };
        self.generation.checked_add(generations).ok_or_else(overflow)
    }

    /// Replaces the cells and the generation.
    pub(crate) fn restore(&mut self, mut cells: &Grid, generation: u64) -> Result<()> {
        self.generation = generation;
        self.stride = 1;
        copy_rows(&mut cells, &mut *self.engine)
    }

    /// Replaces the cells with a soup, and the generation.
    pub(crate) fn refill(&mut self, soup: Soup, generation: u64) -> Result<()> {
        self.generation = generation;
        self.engine.fill(soup)
    }

    /// Advances by at most `generations`, stopping after a fraction of a second if a pass allows.
    pub(crate) fn advance_briefly(&mut self, generations: u64) -> Result<()> {
        // Only the table kernel loses nothing by stopping between passes.
        let shortest = if self.engine.describe().kernel == "table" { 1 } else { FULL_PASS };
        let stride = self.stride.max(shortest);
        let before = self.effort.time;
        self.advance(generations.min(stride))?;
        match (self.effort.time - before).as_millis() {
            0..50 if generations >= stride => self.stride = stride.saturating_mul(2),
            250.. => self.stride = stride / 2,
            _ => {}
        }
        Ok(())
    }

    /// Advances unless `stop` is set on the way, and says whether it got there.
    pub(crate) fn advance_unless(&mut self, generations: u64, stop: &AtomicBool) -> Result<bool> {
        let target = self.generation_after(generations)?;
        while self.generation < target && !stop.load(Ordering::Relaxed) {
            self.advance_briefly(target - self.generation)?;
        }
        Ok(self.generation == target)
    }
}

impl Debug for Simulation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "Simulation({}, {} {}, generation {})",
            self.rule,
            self.size(),
            self.edges,
            self.generation
        )
    }
}
