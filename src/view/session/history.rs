//! What it takes to undo changes, within a budget of memory.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::format::Provenance;
use crate::grid::{Edges, Grid, Size, Soup};
use crate::rule::Rule;

const BUDGET_BYTES: u64 = 512 << 20;
const MOST_STEPS: usize = 1000;
/// Replacing the cells of a larger grid cannot be undone.
pub const LARGEST_UNDONE: u64 = 1 << 30;

/// A whole grid at one generation.
pub struct Moment {
    pub size: Size,
    pub edges: Edges,
    pub generation: u64,
    pub provenance: Provenance,
    pub cells: Cells,
}

pub enum Cells {
    Soup(Soup),
    Grid(Grid),
}

pub enum Undo {
    World {
        moment: Arc<Moment>,
        start: Option<Arc<Moment>>,
        rule: Rule,
        unsaved: bool,
    },
    /// Cells as `(y, x)`, and the state to put them back in.
    Cells(Vec<(u32, u32)>, bool),
    Rule(Rule),
}

impl Undo {
    fn bytes(&self) -> u64 {
        match self {
            Self::World { moment, .. } => moment.size.words() * 4,
            Self::Cells(cells, _) => cells.len() as u64 * 8,
            Self::Rule(_) => 0,
        }
    }
}

#[derive(Default)]
pub struct History(VecDeque<Undo>);

impl History {
    pub fn push(&mut self, undo: Undo) {
        self.0.push_back(undo);
        while self.0.len() > MOST_STEPS
            || (self.0.len() > 1 && self.0.iter().map(Undo::bytes).sum::<u64>() > BUDGET_BYTES)
        {
            self.0.pop_front();
        }
    }

    pub fn pop(&mut self) -> Option<Undo> {
        self.0.pop_back()
    }

    pub fn last_mut(&mut self) -> Option<&mut Undo> {
        self.0.back_mut()
    }
}
