//! Computing the results of a batch of branches.
//!
//! A branch's sixteen grandchildren overlap in nine ways to make nodes of the level below. The
//! results of those overlap in four ways, and the results of these are the quarters of its own.
//!
//! ```text
//! a b c d
//! e f g h     first half     A B C     second half     W X
//! i j k l    ------------>   D E F    ------------->   Y Z
//! m n o p                    G H I
//! ```
//!
//! For half the span or less, the first half takes no time, and A to I are just the middles.
//!
//! The textbook recursion takes one node at a time, and waits for memory at every look-up. Here a
//! level gathers the questions of a whole batch and hands them to the level below as one list. Their
//! cache misses then overlap, and the lowest branches fill the lanes of a vector.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use rustc_hash::FxHashMap;

use super::store::{HashLife, Level};
use super::table::UNKNOWN;
use crate::engine::cpu::blocks::{BATCH, Block, BlockKernel, BlockScratch, Span};
use crate::plane::context::{StepContext, StopReason};
use crate::quadtree::{EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, LOWEST_BRANCH, Leaf, Quarters, centre_of};
use crate::sys::prefetch;

/// Branches of a level that are computed together.
const AT_ONCE: usize = 256;
/// Results that are computed between looks at the clock.
const BETWEEN_LOOKS: usize = 2048;

/// One step of the root. Its vectors hold nothing that has to outlast a collection.
pub struct Evolution<'a> {
    store: &'a mut HashLife,
    context: &'a StepContext<'a>,
    keys: Vec<Quarters>,
    leaves: Vec<Leaf>,
    ids: Vec<Id>,
    blocks: [Block; BATCH],
    lines: BlockScratch,
}

/// The generations for which a branch determines its middle.
fn full_span(level: u32) -> u128 {
    1 << (level - 2)
}

impl<'a> Evolution<'a> {
    pub fn new(store: &'a mut HashLife, context: &'a StepContext<'a>) -> Self {
        Self {
            store,
            context,
            keys: Vec::new(),
            leaves: Vec::new(),
            ids: Vec::new(),
            blocks: Default::default(),
            lines: BlockScratch::default(),
        }
    }

    /// Answers what has been asked of `level`, from position `first` on.
    pub fn answer(&mut self, level: u32, first: usize, span: Span) -> Result<(), StopReason> {
        let is_full = u128::from(span.generations) == full_span(level);
        let own = self.store.at_mut(level);
        // A branch has room for one result, that of its full span. Shorter spans go in a map, which
        // holds one span at a time: a run repeats its stride, so it is seldom emptied.
        if !is_full && std::mem::replace(&mut own.partial_span, span) != span {
            own.partial = Default::default();
        }
        own.recall(first, is_full);
        let count = own.unknown.len();
        for start in (0..count).step_by(AT_ONCE) {
            let batch = start..count.min(start + AT_ONCE);
            if level == LOWEST_BRANCH {
                self.step_cells(batch.clone(), span)?;
            } else {
                self.step_parts(level, batch.clone(), span)?;
            }
            self.store.unwatched += batch.len();
            // Remembered batch by batch, so that a step which is given up keeps what it has learnt.
            self.store.at_mut(level).remember(batch, &self.ids, is_full);
            if self.store.unwatched >= BETWEEN_LOOKS {
                self.store.unwatched = 0;
                if self.context.is_late() {
                    return Err(StopReason::Late);
                }
            }
        }
        self.store.at_mut(level).complete(first, is_full);
        Ok(())
    }

    /// Leaves the results of some of the lowest unknown branches in `ids`.
    fn step_cells(&mut self, batch: Range<usize>, span: Span) -> Result<(), StopReason> {
        self.store.reserve(LEAF_LEVEL, batch.len(), self.context.budget)?;
        let Self { store, context, leaves, ids, blocks, lines, keys } = self;
        let own = store.at(LOWEST_BRANCH);
        let branches = own.table.entries();
        keys.clear();
        keys.extend(own.unknown[batch].iter().map(|&id| branches[id as usize].quarters));
        leaves.clear();
        let known = store.leaves.entries();
        let work = CellWork { kernel: context.kernel, known, span };
        for keys in keys.chunks(BATCH) {
            dispatch!(context.kernel.simd.level, simd => work.run(simd, keys, blocks, lines, leaves));
        }
        ids.clear();
        store.leaves.intern_all(leaves, ids);
        Ok(())
    }

    /// Leaves the results of some higher unknown branches in `ids`.
    fn step_parts(
        &mut self,
        level: u32,
        batch: Range<usize>,
        span: Span,
    ) -> Result<(), StopReason> {
        let below = level - 1;
        let count = batch.len();
        let mut rest = span;
        self.store.at_mut(below).asked.clear();
        if u128::from(span.generations) > full_span(below) {
            // It is even, so the background is the same after it.
            let half = Span { generations: full_span(below) as u64, ..span };
            rest.generations -= half.generations;
            self.ask_for_nine(level, batch)?;
            self.answer(below, 0, half)?;
        } else {
            self.take_nine_middles(level, batch)?;
        }

        // Reserving may collect, which renumbers every node. So it comes first, while all the ids
        // in use are in the store's lists, and only then are any copied into `keys`.
        self.store.reserve(below, 4 * count, self.context.budget)?;
        let Level { table, asked, answers, .. } = self.store.at_mut(below);
        self.keys.clear();
        for &[a, b, c, d, e, f, g, h, i] in answers.as_chunks().0 {
            self.keys.extend([[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]);
        }
        // The nine stay on the list, so that a step which is resumed finds their results.
        let first = asked.len();
        table.intern_all(&self.keys, asked);
        self.answer(below, first, rest)?;

        // W to Z are the quarters of the result.
        self.store.reserve(below, count, self.context.budget)?;
        let Level { table, answers, .. } = self.store.at_mut(below);
        self.ids.clear();
        table.intern_all(answers.as_chunks().0, &mut self.ids);
        Ok(())
    }

    /// Appends to `keys` what `parts` makes of the quarters of each branch's quarters.
    #[inline(always)]
    fn list_parts<const N: usize>(
        &mut self,
        level: u32,
        batch: Range<usize>,
        parts: impl Fn([Quarters; 4]) -> [Quarters; N],
    ) {
        let own = self.store.at(level);
        let branches = own.table.entries();
        let children = self.store.at(level - 1).table.entries();
        // Children lie anywhere in their table. Asking for all of them first overlaps the misses.
        for &id in &own.unknown[batch.clone()] {
            branches[id as usize]
                .quarters
                .iter()
                .for_each(|&child| prefetch(&children[child as usize]));
        }
        self.keys.clear();
        for &id in &own.unknown[batch] {
            let quarters = branches[id as usize].quarters;
            self.keys.extend(parts(quarters.map(|child| children[child as usize].quarters)));
        }
    }

    fn ask_for_nine(&mut self, level: u32, batch: Range<usize>) -> Result<(), StopReason> {
        // The four corners are the branch's own quarters, so only five of the nine can be new.
        self.store.reserve(level - 1, 5 * batch.len(), self.context.budget)?;
        self.list_parts(level, batch.clone(), straddling);
        let index = (level - LOWEST_BRANCH) as usize;
        let [below, own] = &mut self.store.levels[index - 1..=index] else { unreachable!() };
        self.ids.clear();
        below.table.intern_all(&self.keys, &mut self.ids);
        let branches = own.table.entries();
        for (&id, &[n, w, centre, e, s]) in own.unknown[batch].iter().zip(self.ids.as_chunks().0) {
            let [nw, ne, sw, se] = branches[id as usize].quarters;
            below.asked.extend([nw, n, ne, w, centre, e, sw, s, se]);
        }
        Ok(())
    }

    /// Gives the level below the answers that nine parts would have after no generations.
    fn take_nine_middles(&mut self, level: u32, batch: Range<usize>) -> Result<(), StopReason> {
        self.store.reserve(level - 2, 9 * batch.len(), self.context.budget)?;
        self.list_parts(level, batch, |quarters @ [nw, ne, sw, se]| {
            let [n, w, centre, e, s] = straddling(quarters);
            [nw, n, ne, w, centre, e, sw, s, se]
        });
        self.ids.clear();
        if level - 2 == LEAF_LEVEL {
            let known = self.store.leaves.entries();
            let middle = |ids: &Quarters| Leaf::centre_of(ids.map(|id| &known[id as usize]));
            self.leaves.clear();
            self.leaves.extend(self.keys.iter().map(middle));
            self.store.leaves.intern_all(&self.leaves, &mut self.ids);
        } else {
            let table = &mut self.store.at_mut(level - 2).table;
            let known = table.entries();
            for key in &mut self.keys {
                *key = centre_of(key.map(|id| known[id as usize].quarters));
            }
            table.intern_all(&self.keys, &mut self.ids);
        }
        std::mem::swap(&mut self.ids, &mut self.store.at_mut(level - 1).answers);
        Ok(())
    }
}

/// The five squares that lie across four: north, west, centre, east and south.
#[inline(always)]
fn straddling(quarters @ [nw, ne, sw, se]: [Quarters; 4]) -> [Quarters; 5] {
    let across = |west: Quarters, east: Quarters| [west[1], east[0], west[3], east[2]];
    let down = |north: Quarters, south: Quarters| [north[2], north[3], south[0], south[1]];
    [across(nw, ne), down(nw, sw), centre_of(quarters), down(ne, se), across(sw, se)]
}

impl Level {
    /// Answers what has been asked from position `first` on, and lists what is not known.
    fn recall(&mut self, first: usize, is_full: bool) {
        let asked = &self.asked[first..];
        self.answers.clear();
        if is_full {
            let branches = self.table.entries();
            self.answers.extend(asked.iter().map(|&id| branches[id as usize].result));
        } else {
            self.answers.extend(asked.iter().map(|&id| partial_result(&self.partial, id)));
        }
        // Whether a result is known is unpredictable, so this takes no branch.
        self.gaps.resize(asked.len(), 0);
        let mut count: usize = 0;
        for (position, &answer) in (0..).zip(&self.answers) {
            self.gaps[count] = position;
            count += usize::from(answer == UNKNOWN);
        }
        self.gaps.truncate(count);
        self.unknown.clear();
        self.unknown.extend(self.gaps.iter().map(|&position| asked[position as usize]));
        // Neighbours ask for the same parts. Sorting finds those, and walks the table in order.
        self.unknown.sort_unstable();
        self.unknown.dedup();
    }

    /// Fills the gaps in the answers, now that everything is known.
    fn complete(&mut self, first: usize, is_full: bool) {
        let branches = self.table.entries();
        for &position in &self.gaps {
            let id = self.asked[first + position as usize];
            self.answers[position as usize] = if is_full {
                branches[id as usize].result
            } else {
                partial_result(&self.partial, id)
            };
        }
    }

    fn remember(&mut self, batch: Range<usize>, results: &[Id], is_full: bool) {
        let pairs = self.unknown[batch].iter().copied().zip(results.iter().copied());
        if is_full {
            let branches = self.table.entries_mut();
            pairs.for_each(|(id, result)| branches[id as usize].result = result);
        } else {
            self.partial.extend(pairs);
        }
    }
}

fn partial_result(partial: &FxHashMap<Id, Id>, id: Id) -> Id {
    if id == EMPTY { EMPTY } else { partial.get(&id).copied().unwrap_or(UNKNOWN) }
}

/// Stepping the lowest branches, which are 32x32, cell by cell.
struct CellWork<'a> {
    kernel: &'a BlockKernel,
    known: &'a [Leaf],
    span: Span,
}

impl CellWork<'_> {
    /// Appends the middle of each branch to `results`.
    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        branches: &[Quarters],
        blocks: &mut [Block; BATCH],
        lines: &mut BlockScratch,
        results: &mut Vec<Leaf>,
    ) {
        for (quarters, block) in branches.iter().zip(&mut *blocks) {
            for (rows, pair) in block.0.chunks_exact_mut(LEAF_SIDE).zip(quarters.chunks_exact(2)) {
                let west = self.known[pair[0] as usize].0;
                let east = self.known[pair[1] as usize].0;
                for y in 0..LEAF_SIDE {
                    rows[y] = u32::from(west[y]) | u32::from(east[y]) << LEAF_SIDE;
                }
            }
        }
        // Only the middle 16x16 is determined after the span, and it comes back in the first rows.
        self.kernel.step::<S, { LEAF_SIDE / 2 }>(simd, blocks, lines, branches.len(), self.span);
        for block in &blocks[..branches.len()] {
            results.push(Leaf(std::array::from_fn(|y| block.0[y] as u16)));
        }
    }
}
