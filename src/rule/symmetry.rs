//! The rotations and reflections of a neighbourhood, and those that a rule keeps.

use std::fmt::{self, Display};

use super::table::{ENTRIES, Rule};
use crate::grid::{Point, Size, Transform};

/// The rotations and reflections that leave a rule unchanged. It displays as a short phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symmetry {
    /// All of them, and more: only the number of live neighbours matters.
    OuterTotalistic,
    /// All of them, although the neighbours' arrangement matters.
    Isotropic,
    /// Every rotation, and no reflection.
    QuarterTurns,
    /// The left-right and top-bottom mirrors, and so the half turn.
    BothAxes,
    /// The two diagonal mirrors, and so the half turn.
    BothDiagonals,
    /// Only the half turn.
    HalfTurn,
    /// Only the mirror that exchanges left and right.
    LeftRight,
    /// Only the mirror that exchanges top and bottom.
    TopBottom,
    /// Only the mirror that exchanges x and y.
    Diagonal,
    /// Only the mirror that exchanges the top left and the bottom right.
    Antidiagonal,
    /// None at all.
    Asymmetric,
}

impl Symmetry {
    /// The phrase, and what it means if it is a term of art.
    pub fn explained(self) -> String {
        match self {
            Self::OuterTotalistic => format!("{self} (only the number of neighbours matters)"),
            Self::Isotropic => format!("{self} (the same under every rotation and reflection)"),
            _ => self.to_string(),
        }
    }
}

impl Display for Symmetry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::OuterTotalistic => "outer-totalistic",
            Self::Isotropic => "isotropic",
            Self::QuarterTurns => "quarter turns, but no mirror",
            Self::BothAxes => "left-right and top-bottom mirrors",
            Self::BothDiagonals => "both diagonal mirrors",
            Self::HalfTurn => "a half turn",
            Self::LeftRight => "a left-right mirror",
            Self::TopBottom => "a top-bottom mirror",
            Self::Diagonal | Self::Antidiagonal => "one diagonal mirror",
            Self::Asymmetric => "none",
        })
    }
}

impl Rule {
    /// The rotations and reflections under which the rule is the same.
    pub fn symmetry(&self) -> Symmetry {
        use Transform::{
            FlipAntidiagonal, FlipDiagonal, FlipLeftRight, FlipTopBottom, TurnClockwise, TurnHalf,
        };

        if self.counts().is_some() {
            return Symmetry::OuterTotalistic;
        }
        let keeps = |transform: &Transform| self.keeps(*transform);
        // Each symmetry with transforms that generate it. None contains one that comes before it.
        let generators: [(Symmetry, &[Transform]); 9] = [
            (Symmetry::Isotropic, &[TurnClockwise, FlipLeftRight]),
            (Symmetry::QuarterTurns, &[TurnClockwise]),
            (Symmetry::BothAxes, &[FlipLeftRight, FlipTopBottom]),
            (Symmetry::BothDiagonals, &[FlipDiagonal, FlipAntidiagonal]),
            (Symmetry::HalfTurn, &[TurnHalf]),
            (Symmetry::LeftRight, &[FlipLeftRight]),
            (Symmetry::TopBottom, &[FlipTopBottom]),
            (Symmetry::Diagonal, &[FlipDiagonal]),
            (Symmetry::Antidiagonal, &[FlipAntidiagonal]),
        ];
        let largest = generators.iter().find(|(_, transforms)| transforms.iter().all(keeps));
        largest.map_or(Symmetry::Asymmetric, |&(symmetry, _)| symmetry)
    }

    /// Whether the rule is the same when it is turned or flipped so.
    pub(crate) fn keeps(&self, transform: Transform) -> bool {
        (0..ENTRIES).all(|index| self.entry(image(index, transform)) == self.entry(index))
    }
}

/// A neighbourhood, turned or flipped.
pub fn image(index: u16, transform: Transform) -> u16 {
    let weight = |cell: Point<u32>| 256_u16 >> (3 * cell.y + cell.x);
    let cells = (0..9).map(|number| Point { x: number % 3, y: number / 3 });
    let alive = cells.filter(|&cell| index & weight(cell) != 0);
    alive.map(|cell| weight(transform.moved(cell, Size::clamped(3, 3)))).sum()
}

/// A neighbourhood's eight images, itself included.
pub fn images(index: u16) -> [u16; 8] {
    Transform::ALL.map(|transform| image(index, transform))
}
