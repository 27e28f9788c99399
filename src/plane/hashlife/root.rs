//! The current cells: loading, editing, stepping and reading them.

use super::evolution::Evolution;
use super::store::HashLife;
use crate::engine::cpu::blocks::Span;
use crate::grid::{Point, Rectangle};
use crate::plane::context::{StepContext, StopReason};
use crate::quadtree::{
    EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, LOWEST_BRANCH, Nodes, Quarters, Tree, centre_of, quarter_of,
    root_square,
};
use crate::sys::memory::Budget;

impl HashLife {
    /// Replaces the cells, and keeps the results that are known. A failure leaves no cells.
    pub fn load(&mut self, tree: &Tree, budget: &Budget) -> Result<(), StopReason> {
        self.root = EMPTY;
        self.rest();
        self.reach(tree.level() + 1)?;
        // Each level's numbers wait as the answers of the level above, where a collection finds them.
        let mut ids: Vec<Id> = Vec::new();
        self.reserve(LEAF_LEVEL, tree.leaves().len(), budget)?;
        self.leaves.intern_all(tree.leaves(), &mut ids);
        for level in LOWEST_BRANCH..=tree.level() {
            self.at_mut(level).answers = std::mem::take(&mut ids);
            self.reserve(level, tree.branches_at(level).len(), budget)?;
            let own = self.at_mut(level);
            let below = std::mem::take(&mut own.answers);
            for branches in tree.branches_at(level).chunks(1024) {
                let key = |quarters: &Quarters| quarters.map(|id| below[id as usize]);
                own.table
                    .intern_all(&branches.iter().map(key).collect::<Vec<Quarters>>(), &mut ids);
            }
        }
        self.root = ids[ids.len() - 1];
        self.root_level = tree.level();
        Ok(())
    }

    pub fn to_tree(&self) -> Tree {
        Tree::gather(self, self.root_level, self.quarters(self.root_level, self.root))
    }

    /// Says which background full results are to start from. It must be back after two generations.
    pub fn settle_background(&mut self, live_background: bool) {
        if std::mem::replace(&mut self.live_background, live_background) != live_background {
            self.forget();
        }
    }

    /// The longest step from a background. After one generation, it is the one that was settled.
    pub fn longest_step(&self, live_background: bool) -> u64 {
        if live_background == self.live_background { u64::MAX } else { 1 }
    }

    /// Steps all of `span`, or else none of it. Trying again carries on from where it stopped.
    pub fn advance(&mut self, span: Span, context: &StepContext<'_>) -> Result<(), StopReason> {
        // The result is the root's middle, which must hold the cells and all that they can reach.
        let (lowest, _) = self.trimmed(self.root_level, self.quarters(self.root_level, self.root));
        let for_generations = u128::from(span.generations).next_power_of_two().ilog2() + 3;
        let level = for_generations.max(lowest + 2);
        self.resize_root(level, context.budget)?;
        let root = self.root;
        self.at_mut(level).asked = vec![root];
        let outcome = Evolution::new(self, context).answer(level, 0, span);
        if outcome.is_ok() {
            self.root = self.at(level).answers[0];
            self.root_level = level - 1;
        }
        if outcome != Err(StopReason::Late) {
            self.rest();
        }
        outcome
    }

    /// Lets go of the work that was under way.
    fn rest(&mut self) {
        for level in &mut self.levels {
            level.asked.clear();
            level.unknown.clear();
            level.answers.clear();
        }
    }

    /// Gives the same cells a root of `level`, which must be able to hold them.
    fn resize_root(&mut self, level: u32, budget: &Budget) -> Result<(), StopReason> {
        self.reach(level)?;
        while self.root_level > level {
            let lower = self.root_level - 1;
            self.reserve(lower, 1, budget)?;
            let quarters =
                self.quarters(self.root_level, self.root).map(|id| self.quarters(lower, id));
            self.root = self.intern(lower, centre_of(quarters));
            self.root_level = lower;
        }
        while self.root_level < level {
            let lower = self.root_level;
            self.reserve_all(&[(lower, 4), (lower + 1, 1)], budget)?;
            let [nw, ne, sw, se] = self.quarters(lower, self.root);
            let padded = [
                [EMPTY, EMPTY, EMPTY, nw],
                [EMPTY, EMPTY, ne, EMPTY],
                [EMPTY, sw, EMPTY, EMPTY],
                [se, EMPTY, EMPTY, EMPTY],
            ];
            let quarters = padded.map(|quarters| self.intern(lower, quarters));
            self.root = self.intern(lower + 1, quarters);
            self.root_level = lower + 1;
        }
        Ok(())
    }

    /// Reserves a few nodes at several levels. A collection for one may take another's room, though
    /// never so much that a second round needs to collect.
    fn reserve_all(&mut self, wanted: &[(u32, usize)], budget: &Budget) -> Result<(), StopReason> {
        let twice = wanted.iter().chain(wanted);
        twice.copied().try_for_each(|(level, count)| self.reserve(level, count, budget))
    }

    fn intern(&mut self, level: u32, quarters: Quarters) -> Id {
        let mut ids: Vec<Id> = Vec::new();
        self.at_mut(level).table.intern_all(&[quarters], &mut ids);
        ids[0]
    }

    pub fn get(&self, cell: Point) -> bool {
        self.cell(self.root_level, self.root, cell)
    }

    pub fn set(&mut self, cell: Point, differs: bool, budget: &Budget) -> Result<(), StopReason> {
        while !root_square(self.root_level).contains(Rectangle::square(cell, 1)) {
            self.resize_root(self.root_level + 1, budget)?;
        }
        let wanted: Vec<(u32, usize)> =
            (LEAF_LEVEL..=self.root_level).map(|level| (level, 1)).collect();
        self.reserve_all(&wanted, budget)?;
        let offset = cell - root_square(self.root_level).start;
        // The nodes that hold the cell, from the root down to its leaf.
        let mut path: Vec<Id> = vec![self.root];
        for level in (LOWEST_BRANCH..=self.root_level).rev() {
            path.push(self.quarters(level, path[path.len() - 1])[quarter_of(offset, level)]);
        }
        let mut leaf = self.leaf(path.pop().unwrap_or(EMPTY));
        let x = offset.x as usize % LEAF_SIDE;
        let y = offset.y as usize % LEAF_SIDE;
        leaf.0[y] = leaf.0[y] & !(1 << x) | u16::from(differs) << x;
        let mut ids: Vec<Id> = Vec::new();
        self.leaves.intern_all(&[leaf], &mut ids);
        let mut node = ids[0];
        for (level, parent) in (LOWEST_BRANCH..).zip(path.into_iter().rev()) {
            let mut quarters = self.quarters(level, parent);
            quarters[quarter_of(offset, level)] = node;
            node = self.intern(level, quarters);
        }
        self.root = node;
        Ok(())
    }
}
