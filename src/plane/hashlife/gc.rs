//! Making room for nodes: by growing, or by collecting those that are not needed.
//!
//! This can happen at any depth of a step, so a step of any length fits in bounded memory.

use super::store::{HashLife, Level};
use super::table::{Branch, LARGEST_CAPACITY, NodeTable, UNKNOWN};
use crate::plane::context::StopReason;
use crate::quadtree::{EMPTY, Id, LEAF_LEVEL, LOWEST_BRANCH, Leaf};
use crate::sys::memory::Budget;

/// The share of the budget that the tables may take. The rest is for collecting, and for a tree.
const TABLES_SHARE: f64 = 0.7;
/// The share of that which a collection hands out, so that a table which needs more can have it.
const HANDED_OUT: f64 = 0.85;
/// If more than this share survives, collections would come too often.
const MAX_SURVIVING: f64 = 0.5;

/// Which results survive a collection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum KeptResults {
    /// That of every branch that survives.
    Reachable,
    /// Only those that the step under way has asked for.
    Asked,
}

/// A bit for each node of a level that survives.
struct MarkBits(Vec<u64>);

impl MarkBits {
    fn new(count: usize) -> Self {
        let mut marks = Self(vec![0; count.div_ceil(64)]);
        marks.set(EMPTY);
        marks
    }

    fn set(&mut self, id: Id) {
        if id != UNKNOWN {
            self.0[id as usize / 64] |= 1 << (id % 64);
        }
    }

    fn has(&self, id: Id) -> bool {
        id != UNKNOWN && self.0[id as usize / 64] >> (id % 64) & 1 == 1
    }

    fn ids(&self) -> impl Iterator<Item = Id> {
        (0..).step_by(64).zip(&self.0).flat_map(|(first, &word): (Id, &u64)| {
            let rests =
                std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| first + rest.trailing_zeros())
        })
    }
}

/// The numbers that survivors have once they are moved together.
struct Renumbering {
    marks: MarkBits,
    /// The survivors before each word of marks.
    before: Vec<Id>,
    count: usize,
}

impl Renumbering {
    fn new(marks: MarkBits) -> Self {
        let mut count: Id = 0;
        let tally = |word: &u64| {
            count += word.count_ones();
            count - word.count_ones()
        };
        let before = marks.0.iter().map(tally).collect();
        Self { marks, before, count: count as usize }
    }

    /// [`UNKNOWN`] for a node that has not survived.
    fn of(&self, id: Id) -> Id {
        if !self.marks.has(id) {
            return UNKNOWN;
        }
        let word = id as usize / 64;
        self.before[word] + (self.marks.0[word] & ((1 << (id % 64)) - 1)).count_ones()
    }
}

/// How full one level's table is.
#[derive(Clone, Copy)]
struct Usage {
    count: usize,
    capacity: usize,
    bytes_each: u64,
}

impl Usage {
    fn bytes(self) -> u64 {
        self.count as u64 * self.bytes_each
    }
}

impl HashLife {
    /// Makes sure that `count` nodes can be added to `level`. Any node may be renumbered.
    #[inline]
    pub(super) fn reserve(
        &mut self,
        level: u32,
        count: usize,
        budget: &Budget,
    ) -> Result<(), StopReason> {
        let usage = self.usage(level);
        if usage.count + count <= usage.capacity {
            return Ok(());
        }
        self.make_room(level, count, budget)
    }

    #[inline]
    fn usage(&self, level: u32) -> Usage {
        if level == LEAF_LEVEL {
            let bytes_each = NodeTable::<Leaf>::BYTES_AN_ENTRY;
            Usage {
                count: self.leaves.entries().len(),
                capacity: self.leaves.capacity(),
                bytes_each,
            }
        } else {
            let table = &self.at(level).table;
            let bytes_each = NodeTable::<Branch>::BYTES_AN_ENTRY;
            Usage { count: table.entries().len(), capacity: table.capacity(), bytes_each }
        }
    }

    fn usages(&self) -> Vec<Usage> {
        (LEAF_LEVEL..=LEAF_LEVEL + self.levels.len() as u32)
            .map(|level| self.usage(level))
            .collect()
    }

    fn rebuild(&mut self, level: u32, capacity: usize) {
        if level == LEAF_LEVEL {
            self.leaves.rebuild(capacity);
        } else {
            self.at_mut(level).table.rebuild(capacity);
        }
    }

    #[cold]
    fn make_room(&mut self, level: u32, count: usize, budget: &Budget) -> Result<(), StopReason> {
        if self.grow(level, count, budget) {
            return Ok(());
        }
        let most = (budget.bytes() as f64 * TABLES_SHARE) as u64;
        let before = self.usages();
        let is_roomy =
            |store: &Self, limit: u64| store.bytes_in_use() as f64 <= limit as f64 * MAX_SURVIVING;
        self.compact(KeptResults::Reachable);
        while self.ceiling < most && !is_roomy(self, self.ceiling / 2) {
            self.ceiling *= 2;
        }
        if !is_roomy(self, most) {
            self.compact(KeptResults::Asked);
        }
        self.share_out(&before, most.min(self.ceiling));
        self.collections += 1;
        if !is_roomy(self, most) {
            return Err(StopReason::OutOfMemory);
        }
        loop {
            let usage = self.usage(level);
            if usage.count + count <= usage.capacity || self.grow(level, count, budget) {
                return Ok(());
            } else if self.ceiling >= most {
                return Err(StopReason::OutOfMemory);
            }
            self.ceiling *= 2;
        }
    }

    /// Says whether a larger table could be had without collecting.
    fn grow(&mut self, level: u32, count: usize, budget: &Budget) -> bool {
        let usage = self.usage(level);
        let needed = usage.count + count;
        let others = self.bytes() - usage.capacity as u64 * usage.bytes_each;
        // Less is asked for near the limit, since other levels will want some too.
        let fits = |&(capacity, leeway): &(usize, f64)| {
            // The entries are held twice while they are copied.
            let own = (capacity as u64 * usage.bytes_each).max(usage.bytes() * 8 / 5);
            let total = (others + own) as f64 * leeway;
            capacity <= LARGEST_CAPACITY
                && total <= self.ceiling as f64
                && budget.allows((total / TABLES_SHARE) as u64)
        };
        let choices = [(2 * needed, 1.5), (needed + needed / 4, 1.0)];
        let Some((capacity, _)) = choices.into_iter().find(fits) else { return false };
        self.rebuild(level, capacity);
        self.usage(level).capacity >= needed
    }

    fn bytes_in_use(&self) -> u64 {
        let spare = |usage: Usage| (usage.capacity - usage.count) as u64 * usage.bytes_each;
        self.bytes() - self.usages().into_iter().map(spare).sum::<u64>()
    }

    /// Rebuilds every table, with spare room in proportion to what it held `before`.
    fn share_out(&mut self, before: &[Usage], limit: u64) {
        let spare = (limit as f64 * HANDED_OUT - self.bytes_in_use() as f64).max(0.0);
        let ratio = spare / before.iter().copied().map(Usage::bytes).sum::<u64>() as f64;
        let mut plans: Vec<(u32, Usage, usize)> = Vec::new();
        for ((level, now), before) in (LEAF_LEVEL..).zip(self.usages()).zip(before) {
            let wanted = now.count + (before.count as f64 * ratio) as usize;
            // Keeping the same memory is quicker.
            let is_near = (wanted - wanted / 16..=wanted + wanted / 16).contains(&now.capacity);
            plans.push((level, now, if is_near { now.capacity } else { wanted }));
        }
        plans.sort_by_key(|&(_, now, capacity)| capacity > now.capacity);
        plans.into_iter().for_each(|(level, _, capacity)| self.rebuild(level, capacity));
    }

    /// Drops the nodes that are not needed, and renumbers the rest. The tables must then be rebuilt.
    fn compact(&mut self, keep: KeptResults) {
        let renumberings: Vec<Renumbering> =
            self.mark(keep).into_iter().map(Renumbering::new).collect();
        let leaves = self.leaves.entries_mut();
        for (to, from) in renumberings[0].marks.ids().enumerate() {
            leaves[to] = leaves[from as usize];
        }
        self.leaves.truncate(renumberings[0].count);
        for (level, [below, own]) in self.levels.iter_mut().zip(renumberings.array_windows()) {
            level.renumber(own, below);
        }
        self.root = renumberings[(self.root_level - LEAF_LEVEL) as usize].of(self.root);
    }

    /// The survivors of each level, from the leaves up.
    fn mark(&self, keep: KeptResults) -> Vec<MarkBits> {
        let mut marks: Vec<MarkBits> =
            self.usages().iter().map(|usage| MarkBits::new(usage.count)).collect();
        marks[(self.root_level - LEAF_LEVEL) as usize].set(self.root);
        for (index, level) in self.levels.iter().enumerate().rev() {
            let [below, own] = &mut marks[index..index + 2] else { unreachable!() };
            let branches = level.table.entries();
            level.asked.iter().for_each(|&id| own.set(id));
            level.answers.iter().for_each(|&id| below.set(id));
            own.ids().flat_map(|id| branches[id as usize].quarters).for_each(|id| below.set(id));
            let mut keep_results = |id: Id| {
                below.set(branches[id as usize].result);
                below.set(level.partial.get(&id).copied().unwrap_or(UNKNOWN));
            };
            match keep {
                KeptResults::Reachable => own.ids().for_each(keep_results),
                KeptResults::Asked => level.asked.iter().for_each(|&id| keep_results(id)),
            }
        }
        marks
    }

    /// Adds levels up to `level`.
    pub(super) fn reach(&mut self, level: u32) -> Result<(), StopReason> {
        while self.levels.len() <= (level - LOWEST_BRANCH) as usize {
            self.levels.push(Level::new().ok_or(StopReason::OutOfMemory)?);
        }
        Ok(())
    }
}

impl Level {
    fn renumber(&mut self, own: &Renumbering, below: &Renumbering) {
        let branches = self.table.entries_mut();
        for (to, from) in own.marks.ids().enumerate() {
            let Branch { quarters, result } = branches[from as usize];
            branches[to] =
                Branch { quarters: quarters.map(|id| below.of(id)), result: below.of(result) };
        }
        self.table.truncate(own.count);
        let partial = std::mem::take(&mut self.partial).into_iter();
        let partial = partial.map(|(id, result)| (own.of(id), below.of(result)));
        self.partial = partial.filter(|&(id, result)| id != UNKNOWN && result != UNKNOWN).collect();
        self.asked.iter_mut().chain(&mut self.unknown).for_each(|id| *id = own.of(*id));
        self.answers.iter_mut().for_each(|id| *id = below.of(*id));
    }
}
