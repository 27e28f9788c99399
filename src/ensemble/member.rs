//! One world of an ensemble, and what became of it.

use crate::grid::{Digest, Grid, Region, Soup};
use crate::rule::Rule;
use crate::state::Cycle;

/// One world of an [`Ensemble`](crate::Ensemble): a rule, and what it starts from.
#[derive(Clone, Debug)]
pub struct Member {
    pub(super) rule: Rule,
    pub(super) start: MemberCells,
}

#[derive(Clone, Debug)]
pub enum MemberCells {
    Soup(Soup),
    Cells(Grid),
}

impl Member {
    /// Starts from a soup, which fills the grid or the ensemble's [patch](crate::EnsembleBuilder::patch).
    pub fn soup(rule: Rule, soup: Soup) -> Self {
        Self { rule, start: MemberCells::Soup(soup) }
    }

    /// Starts from cells, which must have the ensemble's size.
    pub fn cells(rule: Rule, cells: Grid) -> Self {
        Self { rule, start: MemberCells::Cells(cells) }
    }
}

/// What a [`Member`] is like at its last generation. Generations before the first count as the first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The last generation. With a `cycle`, it is the first repeat.
    pub generation: u64,
    /// The live cells at generation 0.
    pub initial_population: u64,
    /// The live cells.
    pub population: u64,
    /// The digest that a [`Simulation`](crate::Simulation) would give.
    pub digest: Digest,
    /// How it repeats, if the ensemble [looks for that](crate::EnsembleBuilder::until_stable) and it does.
    pub cycle: Option<Cycle>,
    /// [`Measure::Births`](crate::Measure::Births), if it was asked for, as for the rest.
    pub births: Option<u64>,
    /// [`Measure::Deaths`](crate::Measure::Deaths).
    pub deaths: Option<u64>,
    /// [`Measure::Activity`](crate::Measure::Activity).
    pub activity: Option<u64>,
    /// The smallest region that holds the live cells, if there are any. It does not wrap.
    pub bounds: Option<Region>,
    /// The whole grid.
    pub cells: Option<Grid>,
}
