//! A checksum of cells that does not depend on who adds it up, or in what order.

use std::fmt::{self, Display};

use super::threefry::threefry;

/// A position-sensitive checksum of a grid's cells, shown as 16 hexadecimal digits.
///
/// It is the same on every engine and machine. It guards against accidents, not against forgery.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) [u32; 2]);

impl Digest {
    /// What word number `column` of row `y` adds. `shaders/census.wgsl` does the same.
    #[inline(always)]
    pub(crate) fn of_word(word: u32, column: u32, y: u32) -> Self {
        let hash = threefry([word, 0], [column, y]);
        Self(if word == 0 { [0, 0] } else { hash })
    }

    /// The digest of two separate parts of a grid together.
    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self([self.0[0].wrapping_add(other.0[0]), self.0[1].wrapping_add(other.0[1])])
    }
}

impl Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:08x}{:08x}", self.0[0], self.0[1])
    }
}
