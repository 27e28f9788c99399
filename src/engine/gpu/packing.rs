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

use crate::grid::Size;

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
