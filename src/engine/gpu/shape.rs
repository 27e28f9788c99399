//! The shape of the circuit kernel's work.

use std::fmt::{self, Display};

use super::packing::{self, Packing};
use crate::engine::interface::FULL_PASS;
use crate::grid::Size;

/// Interleaving the rows and restoring them takes two passes, which a step of fewer than this many
/// does not repay.
const FEWEST_INTERLEAVED_PASSES: u64 = 8;

/// The block of cells and generations that one invocation takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelShape {
    /// How the rows lie while the pass runs.
    pub packing: Packing,
    /// Words across a strip: a block if it is interleaved, and without its halo word if not.
    pub words: u32,
    /// Rows down a strip, not counting its halos. Far below lavapipe's limit on loop iterations.
    pub rows: u32,
    /// Generations in a pass: a power of two, and no more than the halo has cells.
    pub depth: u32,
    /// Rows that go through a generation together. More save moves, and cost registers.
    pub batch: u32,
    /// Invocations in a workgroup.
    pub workgroup: u32,
}

impl KernelShape {
    /// The words that a stage computes for each row.
    pub fn registers_across(self) -> u32 {
        self.words + u32::from(self.packing == Packing::Plain)
    }

    /// How many strips lie side by side.
    pub fn strips_across(self, size: Size) -> u32 {
        match self.packing {
            Packing::Plain => (size.row_words() as u32).div_ceil(self.words),
            Packing::Interleaved { margin } => packing::blocks(size, margin),
        }
    }

    /// The cell updates that are kept from one trip round the kernel's loop, in words, on average.
    pub fn words_per_trip(self, size: Size) -> f64 {
        let words_across = f64::from(size.width()) / 32.0 / f64::from(self.strips_across(size));
        let trips = (self.rows + 2 * self.depth).div_ceil(self.batch);
        words_across * f64::from(self.rows * self.depth) / f64::from(trips)
    }

    /// The same shape, no deeper than `generations`. Powers of two keep the pipelines few.
    pub fn no_deeper_than(self, generations: u64) -> Self {
        Self { depth: 1 << generations.min(self.depth.into()).ilog2(), ..self }
    }

    /// A shape for plain rows that takes no more registers than this one.
    pub fn plain(self) -> Self {
        match self.packing {
            Packing::Plain => self,
            Packing::Interleaved { .. } => {
                Self { packing: Packing::Plain, words: self.words - 1, ..self }
            }
        }
    }

    /// The shapes of the passes that make up a step, deepest first.
    pub fn passes(self, mut generations: u64) -> Vec<Self> {
        // A long run is cut into full passes, and its rows stay interleaved from one to the next.
        let fewest = (FEWEST_INTERLEAVED_PASSES * u64::from(self.depth)).min(FULL_PASS);
        let shape = if generations < fewest { self.plain() } else { self };
        let mut passes: Vec<Self> = Vec::new();
        while generations > 0 {
            let pass = shape.no_deeper_than(generations);
            generations %= u64::from(pass.depth);
            passes.push(pass);
        }
        passes
    }
}

impl Display for KernelShape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { packing, words, rows, depth, batch, workgroup } = *self;
        let interleaved = if packing == Packing::Plain { "" } else { " interleaved" };
        write!(
            formatter,
            "{words}{interleaved} words x {rows} rows, depth {depth}, batch {batch}, workgroup {workgroup}"
        )
    }
}
