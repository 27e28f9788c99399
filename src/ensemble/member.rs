//! One world of an ensemble, and what became of it.

use std::str::FromStr;

use indexmap::IndexSet;

use crate::error::{Error, Result};
use crate::sys::text;

use crate::grid::{Digest, Grid, Region, Soup};
use crate::rule::Rule;
use crate::simulation::Cycle;

/// One world of an [`Ensemble`](crate::Ensemble): a rule, and what it starts from.
#[derive(Clone, Debug)]
pub struct Member {
    pub(super) rule: Rule,
    pub(super) start: Start,
}

#[derive(Clone, Debug)]
pub enum Start {
    Soup(Soup),
    Cells(Grid),
}

impl Member {
    /// Starts from a soup, which fills the grid or the ensemble's [patch](crate::EnsembleBuilder::patch).
    pub fn soup(rule: Rule, soup: Soup) -> Self {
        Self { rule, start: Start::Soup(soup) }
    }

    /// Starts from cells, which must have the ensemble's size.
    pub fn cells(rule: Rule, cells: Grid) -> Self {
        Self { rule, start: Start::Cells(cells) }
    }
}

/// Something that an [`Outcome`] has only if it is asked for. Each is the field of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// [`Outcome::births`].
    Births,
    /// [`Outcome::deaths`].
    Deaths,
    /// [`Outcome::activity`].
    Activity,
    /// [`Outcome::bounds`].
    Bounds,
    /// [`Outcome::cells`].
    Cells,
}

impl Measure {
    /// Each once, in the order given.
    pub(crate) fn distinct(measures: &[Self]) -> Vec<Self> {
        measures.iter().copied().collect::<IndexSet<Self>>().into_iter().collect()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Births => "births",
            Self::Deaths => "deaths",
            Self::Activity => "activity",
            Self::Bounds => "bounds",
            Self::Cells => "cells",
        }
    }

    /// Its headings in a CSV file.
    pub(crate) fn columns(self) -> &'static str {
        if self == Self::Bounds { "x,y,width,height" } else { self.name() }
    }

    /// How many generations before the last it needs.
    pub(crate) fn looks_back(self) -> usize {
        match self {
            Self::Bounds | Self::Cells => 0,
            Self::Births | Self::Deaths => 1,
            Self::Activity => 2,
        }
    }
}

impl FromStr for Measure {
    type Err = Error;

    /// Parses its name, in any letter case.
    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Births, Self::Deaths, Self::Activity, Self::Bounds, Self::Cells];
        all.into_iter().find(|measure| measure.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = all.map(Self::name).join(", ");
            Error::argument(format!("{} is not a measure; use one of {names}", text::quoted(name)))
        })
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
    /// Live cells that were dead a generation before.
    pub births: Option<u64>,
    /// Dead cells that were alive a generation before.
    pub deaths: Option<u64>,
    /// Cells that differ from two generations before.
    pub activity: Option<u64>,
    /// The smallest region that holds the live cells, if there are any. It does not wrap.
    pub bounds: Option<Region>,
    /// The whole grid.
    pub cells: Option<Grid>,
}
