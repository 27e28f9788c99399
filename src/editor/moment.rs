//! A whole world at one generation, kept for coming back to.

use std::sync::Arc;

use crate::error::{ErrorKind, Result};
use crate::format::Provenance;
use crate::grid::Space;
use crate::rule::Rule;
use crate::state::Contents;
use crate::world::World;

/// It is cheap to clone.
#[derive(Clone)]
pub struct WorldCopy {
    pub space: Space,
    pub generation: u64,
    pub rule: Rule,
    pub provenance: Provenance,
    pub cells: Arc<Contents>,
}

impl WorldCopy {
    /// The world as it is now, given what its cells are.
    pub fn of(world: &World, cells: Contents) -> Self {
        Self {
            space: world.space(),
            generation: world.generation(),
            rule: world.rule(),
            provenance: world.state().provenance.clone(),
            cells: Arc::new(cells),
        }
    }

    /// None for a grid of more than `max_cells`, or if there is no memory for a copy.
    pub fn copy(world: &mut World, max_cells: u64) -> Result<Option<Self>> {
        if world.space().grid().is_some_and(|grid| grid.size.cells() > max_cells) {
            return Ok(None);
        }
        match world.contents() {
            Ok(cells) => Ok(Some(Self::of(world, cells))),
            Err(error) if error.kind() == ErrorKind::Memory => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn bytes(&self) -> u64 {
        match &*self.cells {
            Contents::Soup(_) => 0,
            Contents::Grid(cells) => cells.size().words() * 4,
            Contents::Plane(cells) => cells.tree.bytes(),
        }
    }
}
