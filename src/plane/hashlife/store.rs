//! Everything that HashLife holds.

use rustc_hash::FxHashMap;

use super::table::{Branch, NodeTable, UNKNOWN};
use crate::engine::cpu::blocks::Span;
use crate::quadtree::{EMPTY, Id, LOWEST_BRANCH, Leaf, Nodes, Quarters};

/// The branches of one level, and the work on them that is under way. Every number that has to
/// outlast a collection is in here, where the collector can renumber it.
pub struct Level {
    pub table: NodeTable<Branch>,
    /// Results for fewer generations than the level's full span. They are all for `partial_span`.
    pub partial: FxHashMap<Id, Id>,
    pub partial_span: Span,
    /// The branches whose results the level above has asked for.
    pub asked: Vec<Id>,
    /// Those of them that were not known.
    pub unknown: Vec<Id>,
    /// Their results, which are nodes of the level below, or [`UNKNOWN`].
    pub answers: Vec<Id>,
    /// The positions of the answers that were not known.
    pub gaps: Vec<u32>,
}

impl Level {
    /// What an entry of `partial` takes, with room for the map to grow.
    pub const BYTES_A_PARTIAL: u64 = 16;

    pub fn new() -> Option<Self> {
        Some(Self {
            table: NodeTable::new()?,
            partial: FxHashMap::default(),
            partial_span: Span::default(),
            asked: Vec::new(),
            unknown: Vec::new(),
            answers: Vec::new(),
            gaps: Vec::new(),
        })
    }

    pub fn bytes(&self) -> u64 {
        self.table.bytes() + self.partial.capacity() as u64 * Self::BYTES_A_PARTIAL
    }
}

pub struct HashLife {
    pub(super) leaves: NodeTable<Leaf>,
    /// From [`LOWEST_BRANCH`] up.
    pub(super) levels: Vec<Level>,
    /// The current cells, as a branch of `root_level`.
    pub(super) root: Id,
    pub(super) root_level: u32,
    /// The background that full results start from.
    pub(super) live_background: bool,
    /// It collects before it grows past this, even if the budget allows more.
    pub(super) ceiling: u64,
    /// How many collections there have been.
    pub collections: u64,
    /// Results computed since the clock was last looked at.
    pub(super) unwatched: usize,
}

impl HashLife {
    /// The first ceiling. Beyond it, the cache misses of a larger table begin to cost what it saves.
    pub(super) const MODEST_BYTES: u64 = 192 << 20;

    /// No cells. None if the system refuses the memory.
    pub fn new() -> Option<Self> {
        Some(Self {
            leaves: NodeTable::new()?,
            levels: vec![Level::new()?],
            root: EMPTY,
            root_level: LOWEST_BRANCH,
            live_background: false,
            ceiling: Self::MODEST_BYTES,
            collections: 0,
            unwatched: 0,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.leaves.bytes() + self.levels.iter().map(Level::bytes).sum::<u64>()
    }

    /// Drops every result.
    pub(super) fn forget(&mut self) {
        for level in &mut self.levels {
            level.table.entries_mut()[1..].iter_mut().for_each(|branch| branch.result = UNKNOWN);
            level.partial.clear();
        }
    }

    #[inline(always)]
    pub(super) fn at(&self, level: u32) -> &Level {
        &self.levels[(level - LOWEST_BRANCH) as usize]
    }

    #[inline(always)]
    pub(super) fn at_mut(&mut self, level: u32) -> &mut Level {
        &mut self.levels[(level - LOWEST_BRANCH) as usize]
    }
}

impl Nodes for HashLife {
    fn leaf(&self, id: Id) -> Leaf {
        self.leaves.entries()[id as usize]
    }

    fn quarters(&self, level: u32, id: Id) -> Quarters {
        self.at(level).table.entries()[id as usize].quarters
    }
}
