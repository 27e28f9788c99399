//! What it takes to undo changes, within a budget of memory.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::format::Provenance;
use crate::grid::{Place, Space};
use crate::rule::Rule;
use crate::simulation::{Contents, World};

const BUDGET_BYTES: u64 = 512 << 20;
const MOST_STEPS: usize = 1000;
/// Replacing the cells of a larger grid cannot be undone.
pub const LARGEST_UNDONE: u64 = 1 << 30;

/// A whole world at one generation.
pub struct Moment {
    pub space: Space,
    pub generation: u64,
    pub provenance: Provenance,
    pub cells: Contents,
}

impl Moment {
    /// The world as it is now, given what its cells are.
    pub fn of(world: &dyn World, cells: Contents) -> Arc<Self> {
        Arc::new(Self {
            space: world.space(),
            generation: world.generation(),
            provenance: world.provenance().clone(),
            cells,
        })
    }
}

/// Whether the cells hold drawing that would be lost with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Drawing {
    Saved,
    /// It was all drawn before the first step, so going back to the start keeps it.
    InStart,
    SinceStart,
}

pub enum Undo {
    World {
        moment: Arc<Moment>,
        start: Option<Arc<Moment>>,
        rule: Rule,
        drawing: Drawing,
        shelved: usize,
    },
    /// Scattered cells of a grid that is too large to copy.
    Cells {
        changed: Vec<Place>,
        were_alive: bool,
    },
    Rule(Rule),
}

impl Undo {
    fn bytes(&self) -> u64 {
        match self {
            Self::World { moment, .. } => match &moment.cells {
                Contents::Soup(_) => 0,
                Contents::Grid(cells) => cells.size().words() * 4,
                Contents::Plane(cells) => cells.tree.bytes(),
            },
            Self::Cells { changed, .. } => size_of_val(&changed[..]) as u64,
            Self::Rule(_) => 0,
        }
    }
}

/// Oldest first. It is within the budget, unless it holds a single step.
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
