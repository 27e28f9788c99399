//! The nodes of one level, each stored once.

use bytemuck::{Pod, Zeroable};

use crate::quadtree::{EMPTY, Id, Leaf, Quarters};
use crate::sys::{LargeArray, prefetch};

/// The result of a branch that has not been computed.
pub const UNKNOWN: Id = Id::MAX;
/// Probing is short while the index is at most half full.
const SLOTS_AN_ENTRY: usize = 2;
const VACANT: u32 = 0;
/// Lookups that are under way together.
const AT_ONCE: usize = 128;
pub const SMALLEST_CAPACITY: usize = 128;
pub const LARGEST_CAPACITY: usize = 1 << 30;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Branch {
    pub quarters: Quarters,
    /// The middle square, as many generations on as the branch determines it.
    pub result: Id,
}

/// Something that is found by its contents. One that is all zeroes is the empty node.
pub trait Entry: Pod {
    type Key: Pod + Eq;

    fn new(key: Self::Key) -> Self;
    fn key(&self) -> &Self::Key;
    fn hash(key: &Self::Key) -> u64;
}

/// Both halves of a wide product, so that every bit of the result depends on every bit given.
#[inline(always)]
fn mix(first: u64, second: u64) -> u64 {
    let product =
        u128::from(first ^ 0x243f_6a88_85a3_08d3) * u128::from(second ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}

impl Entry for Branch {
    type Key = Quarters;

    #[inline(always)]
    fn new(quarters: Quarters) -> Self {
        Self { quarters, result: UNKNOWN }
    }

    #[inline(always)]
    fn key(&self) -> &Quarters {
        &self.quarters
    }

    #[inline(always)]
    fn hash(quarters: &Quarters) -> u64 {
        let [north, south]: [u64; 2] = bytemuck::cast(*quarters);
        mix(mix(north, south), 0)
    }
}

impl Entry for Leaf {
    type Key = Self;

    #[inline(always)]
    fn new(leaf: Self) -> Self {
        leaf
    }

    #[inline(always)]
    fn key(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn hash(leaf: &Self) -> u64 {
        let [a, b, c, d]: [u64; 4] = bytemuck::cast(*leaf);
        mix(mix(a, b), mix(c, d).rotate_left(29))
    }
}

/// Entries in the order that they were added, and an open-addressed index of them.
pub struct NodeTable<T> {
    /// The first `count` are in use. [`EMPTY`] is not in the index.
    entries: LargeArray<T>,
    count: usize,
    /// A slot has an entry's number in its low bits, and more of its hash in the rest. So an entry
    /// is seldom read unless it is the one that is wanted.
    slots: LargeArray<u32>,
    id_mask: u32,
}

impl<T: Entry> NodeTable<T> {
    pub const BYTES_AN_ENTRY: u64 = (size_of::<T>() + SLOTS_AN_ENTRY * 4) as u64;

    /// None if the system refuses the memory.
    pub fn new() -> Option<Self> {
        let mut table =
            Self { entries: LargeArray::new(1)?, count: 1, slots: LargeArray::new(1)?, id_mask: 0 };
        table.rebuild(SMALLEST_CAPACITY);
        (table.capacity() == SMALLEST_CAPACITY).then_some(table)
    }

    #[inline(always)]
    pub fn entries(&self) -> &[T] {
        &self.entries[..self.count]
    }

    /// If a key is changed, the table must be rebuilt.
    #[inline(always)]
    pub fn entries_mut(&mut self) -> &mut [T] {
        &mut self.entries[..self.count]
    }

    pub fn capacity(&self) -> usize {
        self.entries.len().min(self.slots.len() / SLOTS_AN_ENTRY)
    }

    pub fn bytes(&self) -> u64 {
        self.capacity() as u64 * Self::BYTES_AN_ENTRY
    }

    /// Drops all but the first entries. The table must then be rebuilt.
    pub fn truncate(&mut self, count: usize) {
        self.count = count;
    }

    /// Indexes the entries afresh, with room for `capacity` if the system grants it.
    pub fn rebuild(&mut self, capacity: usize) {
        let capacity = capacity.clamp(SMALLEST_CAPACITY, LARGEST_CAPACITY).max(self.count);
        // Neither is touched until the old index has gone.
        if capacity != self.capacity()
            && let Some(slots) = LargeArray::new(capacity * SLOTS_AN_ENTRY)
            && let Some(mut entries) = LargeArray::new(capacity)
        {
            self.slots = slots;
            entries[..self.count].copy_from_slice(self.entries());
            self.entries = entries;
        } else {
            self.slots.fill(VACANT);
        }
        self.id_mask = (self.capacity().next_power_of_two() - 1) as u32;
        let index = Index { slots: &mut self.slots, id_mask: self.id_mask };
        let mut probes = [SlotLookup::default(); AT_ONCE];
        for (first, entries) in
            (1..).step_by(AT_ONCE).zip(self.entries[1..self.count].chunks(AT_ONCE))
        {
            index.start(entries.iter().map(T::key).map(T::hash), &mut probes);
            for (id, probe) in (first..).zip(&mut probes[..entries.len()]) {
                while index.slots[probe.at] != VACANT {
                    index.pass_over(probe);
                }
                index.slots[probe.at] = probe.tag | id;
            }
        }
    }

    /// Appends each key's number to `ids`, adding those that are new. There must be room for all.
    #[inline(always)]
    pub fn intern_all(&mut self, keys: &[T::Key], ids: &mut Vec<Id>) {
        let entries = &mut *self.entries;
        let mut count = self.count;
        let index = Index { slots: &mut self.slots, id_mask: self.id_mask };
        let mut probes = [SlotLookup::default(); AT_ONCE];
        for keys in keys.chunks(AT_ONCE) {
            let probes = &mut probes[..keys.len()];
            index.start(keys.iter().map(T::hash), probes);
            for probe in &mut *probes {
                prefetch(&entries[index.candidate(probe) as usize]);
            }
            let first = ids.len();
            ids.resize(first + keys.len(), EMPTY);
            for ((key, probe), found) in keys.iter().zip(probes).zip(&mut ids[first..]) {
                *found = loop {
                    let id = index.candidate(probe);
                    if entries[id as usize].key() == key {
                        break id;
                    } else if id == EMPTY {
                        entries[count] = T::new(*key);
                        index.slots[probe.at] = probe.tag | count as Id;
                        count += 1;
                        break count as Id - 1;
                    }
                    index.pass_over(probe);
                };
            }
        }
        self.count = count;
    }
}

struct Index<'a> {
    slots: &'a mut [u32],
    id_mask: u32,
}

/// A search that has got as far as one slot.
#[derive(Clone, Copy, Default)]
struct SlotLookup {
    at: usize,
    tag: u32,
}

impl Index<'_> {
    /// Starts a search for each hash, and brings their first slots into the cache.
    #[inline(always)]
    fn start(&self, hashes: impl Iterator<Item = u64>, probes: &mut [SlotLookup]) {
        for (hash, probe) in hashes.zip(probes) {
            let at = (((hash >> 32) * self.slots.len() as u64) >> 32) as usize;
            *probe = SlotLookup { at, tag: hash as u32 & !self.id_mask };
            prefetch(&self.slots[at]);
        }
    }

    /// Goes on to a slot that has the tag, and gives its entry, or to a vacant one, which gives
    /// [`EMPTY`].
    #[inline(always)]
    fn candidate(&self, probe: &mut SlotLookup) -> Id {
        loop {
            let slot = self.slots[probe.at];
            if (slot == VACANT) | (slot & !self.id_mask == probe.tag) {
                return slot & self.id_mask;
            }
            self.pass_over(probe);
        }
    }

    #[inline(always)]
    fn pass_over(&self, probe: &mut SlotLookup) {
        probe.at = if probe.at + 1 == self.slots.len() { 0 } else { probe.at + 1 };
    }
}
