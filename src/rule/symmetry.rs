//! The rotations and reflections of a neighbourhood, and small changes to a rule that respect them.

use std::fmt::{self, Display};

use rand::Rng;

use super::table::{CENTRE, ENTRIES, Rule};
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

/// Which entries change together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MutationUnit {
    Entry,
    /// An entry, with its rotations and reflections.
    Family,
}

impl MutationUnit {
    /// The entries that change with this one, some perhaps twice.
    pub fn around(self, index: u16) -> [u16; 8] {
        match self {
            Self::Entry => [index; 8],
            Self::Family => images(index),
        }
    }
}

impl Rule {
    /// With one entry flipped, and those that change with it set to match.
    pub(crate) fn flipped(self, index: u16, mutation_unit: MutationUnit) -> Self {
        let family = mutation_unit.around(index);
        Self::from_fn(
            |other| if family.contains(&other) { !self.entry(index) } else { self.entry(other) },
        )
    }

    /// With `count` different flips. Births from fewer than two neighbours are left alone, since they
    /// flood any grid at once.
    pub(crate) fn mutated(
        self,
        count: usize,
        mutation_unit: MutationUnit,
        random: &mut impl Rng,
    ) -> Self {
        let is_candidate = |&index: &u16| {
            (index & CENTRE != 0 || index.count_ones() >= 2)
                && mutation_unit.around(index).into_iter().min() == Some(index)
        };
        let candidates: Vec<u16> = (0..ENTRIES).filter(is_candidate).collect();
        let chosen = rand::seq::index::sample(random, candidates.len(), count);
        chosen
            .into_iter()
            .fold(self, |rule, choice| rule.flipped(candidates[choice], mutation_unit))
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_symmetric_flip_changes_one_of_hensels_letters() {
        assert_eq!(
            Rule::life().flipped(0b000_000_011, MutationUnit::Family).to_string(),
            "B2a3/S23"
        );
        assert!(
            Rule::life().flipped(0b000_000_011, MutationUnit::Entry).to_string().starts_with("MAP")
        );
    }

    #[test]
    fn mutating_flips_a_few_entries_and_can_keep_symmetry() {
        let mut random = rand::rngs::StdRng::seed_from_u64(1);
        for _ in 0..20 {
            let free = Rule::life().mutated(3, MutationUnit::Entry, &mut random);
            assert_eq!(free.differences(&Rule::life()).len(), 3);
            let symmetric = Rule::life().mutated(3, MutationUnit::Family, &mut random);
            assert!(symmetric != Rule::life() && symmetric.to_string().starts_with('B'));
        }
    }
}
