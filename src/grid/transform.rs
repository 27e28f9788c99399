//! Turning and flipping.

use super::cells::Grid;
use super::rectangle::Point;
use super::size::Size;
use crate::error::Result;

/// One of the eight ways to turn or flip a rectangle. See [`Grid::transformed`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transform {
    /// No change.
    #[default]
    Identity,
    /// A quarter turn, which takes the top row to the right column.
    TurnClockwise,
    /// A half turn.
    TurnHalf,
    /// A quarter turn, which takes the top row to the left column.
    TurnAnticlockwise,
    /// Exchanges left and right.
    FlipLeftRight,
    /// Exchanges top and bottom.
    FlipTopBottom,
    /// Exchanges x and y, so the top left cell stays where it is.
    FlipDiagonal,
    /// Exchanges the top left and the bottom right.
    FlipAntidiagonal,
}

impl Transform {
    /// All eight.
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::TurnClockwise,
        Self::TurnHalf,
        Self::TurnAnticlockwise,
        Self::FlipLeftRight,
        Self::FlipTopBottom,
        Self::FlipDiagonal,
        Self::FlipAntidiagonal,
    ];

    /// Where a cell of a rectangle of `size` goes.
    pub(crate) fn moved(self, Point { x, y }: Point<u32>, size: Size) -> Point<u32> {
        let from_right = size.width() - 1 - x;
        let from_bottom = size.height() - 1 - y;
        match self {
            Self::Identity => Point { x, y },
            Self::TurnClockwise => Point { x: from_bottom, y: x },
            Self::TurnHalf => Point { x: from_right, y: from_bottom },
            Self::TurnAnticlockwise => Point { x: y, y: from_right },
            Self::FlipLeftRight => Point { x: from_right, y },
            Self::FlipTopBottom => Point { x, y: from_bottom },
            Self::FlipDiagonal => Point { x: y, y: x },
            Self::FlipAntidiagonal => Point { x: from_bottom, y: from_right },
        }
    }

    pub(crate) fn resized(self, size: Size) -> Size {
        match self {
            Self::Identity | Self::TurnHalf | Self::FlipLeftRight | Self::FlipTopBottom => size,
            Self::TurnClockwise
            | Self::TurnAnticlockwise
            | Self::FlipDiagonal
            | Self::FlipAntidiagonal => Size::clamped(size.height(), size.width()),
        }
    }
}

impl Grid {
    /// A turned or flipped copy. Fails if it does not fit in memory.
    pub fn transformed(&self, transform: Transform) -> Result<Self> {
        let mut copy = Self::new(transform.resized(self.size()))?;
        for (x, y) in self.live_cells() {
            let Point { x, y } = transform.moved(Point { x, y }, self.size());
            copy.set(x, y, true);
        }
        Ok(copy)
    }
}
