//! The shape of the circuit kernel's work, and the two ways in which it needs a row packed.
//!
//! The two ways in which a row of cells lies in a buffer.
//!
//! In a plain row, a cell's neighbours are the next bits of its word, and bringing them alongside
//! takes two funnel shifts a word. A strip also needs a whole word more for its halo.
//!
//! An interleaved row is cut into blocks of four words, and cells are dealt to those in turn:
//!
//! ```text
//! bit      0   1   2   3  ...   30  31
//! word 0   .   0   4   8  ...  116   .
//! word 1   .   1   5   9  ...  117   .
//! word 2   .   2   6  10  ...  118   .
//! word 3   .   3   7  11  ...  119   .
//! ```
//!
//! Now a neighbour is the same bit of the next word, and a block takes two plain shifts in all. The
//! spare bits at each end, its margin, make room for the halo. Only the circuit kernel reads this.

use std::fmt::{self, Display};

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
            Packing::Interleaved { margin } => blocks(size, margin),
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

/// Words in a block, and so the generations that one bit of margin lasts.
pub const BLOCK_WORDS: u32 = 4;
/// In a narrower row, a block could be smaller than a plain word.
const NARROWEST_INTERLEAVED: u32 = 32;

/// How a row lies in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// In reading order, 32 cells to a word.
    Plain,
    /// In blocks of four words.
    Interleaved {
        /// The spare bits at each end of a word.
        margin: u32,
    },
}

impl Packing {
    /// The packing whose rows are longest.
    pub const ROOMIEST: Self = Self::Interleaved { margin: 2 };

    /// The words in a row, unless the grid is too narrow to be packed this way.
    pub fn row_words(self, size: Size) -> Option<u32> {
        match self {
            Self::Plain => Some(size.row_words() as u32),
            Self::Interleaved { margin } => {
                (size.width() >= NARROWEST_INTERLEAVED).then(|| blocks(size, margin) * BLOCK_WORDS)
            }
        }
    }

    /// The WGSL type of what a row is made of.
    pub fn element(self) -> &'static str {
        match self {
            Self::Plain => "u32",
            Self::Interleaved { .. } => "vec4<u32>",
        }
    }
}

/// The blocks in an interleaved row.
pub fn blocks(size: Size, margin: u32) -> u32 {
    size.width().div_ceil(BLOCK_WORDS * (32 - 2 * margin))
}
