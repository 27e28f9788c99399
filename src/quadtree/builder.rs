//! Making a tree node by node, from the bottom up.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::leaf::Leaf;
use super::tree::{EMPTY, Id, LOWEST_BRANCH, Nodes, Quarters, Tree};

/// Gives equal squares the same number, however often they are added.
pub struct TreeBuilder {
    leaves: IndexSet<Leaf, FxBuildHasher>,
    /// For each level from [`LOWEST_BRANCH`] up.
    branches: Vec<IndexSet<Quarters, FxBuildHasher>>,
}

impl TreeBuilder {
    pub fn new() -> Self {
        Self { leaves: IndexSet::from_iter([Leaf::default()]), branches: Vec::new() }
    }

    pub fn add_leaf(&mut self, leaf: Leaf) -> Id {
        self.leaves.insert_full(leaf).0 as Id
    }

    pub fn add_branch(&mut self, level: u32, quarters: Quarters) -> Id {
        let index = (level - LOWEST_BRANCH) as usize;
        while self.branches.len() <= index {
            self.branches.push(IndexSet::from_iter([[EMPTY; 4]]));
        }
        self.branches[index].insert_full(quarters).0 as Id
    }

    /// The tree whose root is a branch that has been added.
    pub fn finish(self, level: u32, root: Id) -> Tree {
        Tree::gather(&self, level, self.quarters(level, root))
    }
}

impl Nodes for TreeBuilder {
    fn leaf(&self, id: Id) -> Leaf {
        self.leaves[id as usize]
    }

    fn quarters(&self, level: u32, id: Id) -> Quarters {
        if id == EMPTY {
            [EMPTY; 4]
        } else {
            self.branches[(level - LOWEST_BRANCH) as usize][id as usize]
        }
    }
}
