//! Visiting a tree's cells in reading order. Empty space costs nothing.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};

use super::tree::{EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, ROOT, Tree, root_square};
use crate::error::Result;
use crate::grid::{Digest, Rectangle, bits};

/// A node that has cells, and its leftmost column.
#[derive(Clone, Copy)]
pub struct PlacedNode {
    pub x: i128,
    pub id: Id,
}

type Visit<'a> = &'a mut dyn FnMut(i128, &[PlacedNode]) -> Result<()>;

impl Tree {
    /// Calls `visit` with the top of each row of leaves, and those of them that reach into `area`.
    pub fn for_each_strip(
        &self,
        area: Rectangle,
        mut visit: impl FnMut(i128, &[PlacedNode]) -> Result<()>,
    ) -> Result<()> {
        let corner = root_square(self.level()).start;
        let mut room: Vec<Vec<PlacedNode>> = vec![Vec::new(); self.branches.len()];
        self.descend(area, corner.y, &[PlacedNode { x: corner.x, id: ROOT }], &mut room, &mut visit)
    }

    /// `room` has a vector for each level below that of `strip`.
    fn descend(
        &self,
        area: Rectangle,
        top: i128,
        strip: &[PlacedNode],
        room: &mut [Vec<PlacedNode>],
        visit: Visit<'_>,
    ) -> Result<()> {
        let Some((halves, room)) = room.split_last_mut() else { return visit(top, strip) };
        let branches = &self.branches[room.len()];
        let half: i128 = 1 << (LEAF_LEVEL + room.len() as u32);
        for (top, west) in [(top, 0), (top + half, 2)] {
            if top >= area.end.y || top + half <= area.start.y {
                continue;
            }
            halves.clear();
            for node in strip {
                let quarters = &branches[node.id as usize];
                for (x, id) in [(node.x, quarters[west]), (node.x + half, quarters[west + 1])] {
                    if id != EMPTY && x < area.end.x && x + half > area.start.x {
                        halves.push(PlacedNode { x, id });
                    }
                }
            }
            if !halves.is_empty() {
                self.descend(area, top, halves, room, visit)?;
            }
        }
        Ok(())
    }

    /// Calls `visit` with the row and the columns of each whole run of cells, in reading order.
    pub fn for_each_run(
        &self,
        mut visit: impl FnMut(i128, Range<i128>) -> Result<()>,
    ) -> Result<()> {
        self.for_each_strip(root_square(self.level()), |top, strip| {
            for (y, row) in (top..).zip(0..LEAF_SIDE) {
                // It may go on in the next leaf.
                let mut open: Range<i128> = 0..0;
                for &PlacedNode { x, id } in strip {
                    for run in bits::runs(&[self.leaves[id as usize].0[row].into()]) {
                        let start = x + i128::from(run.start);
                        if start != open.end {
                            if !open.is_empty() {
                                visit(y, open.clone())?;
                            }
                            open.start = start;
                        }
                        open.end = x + i128::from(run.end);
                    }
                }
                if !open.is_empty() {
                    visit(y, open)?;
                }
            }
            Ok(())
        })
    }

    /// The digest of `grid`, which holds all the cells and is no larger than a grid can be.
    pub fn digest(&self, grid: Rectangle, simd: Level) -> Result<Digest> {
        let mut digest = Digest::default();
        self.for_each_strip(grid, |top, strip| {
            let top = (top - grid.start.y) as u32;
            let part = dispatch!(simd, simd => self.digest_strip(simd, grid.start.x, top, strip));
            digest = digest.plus(part);
            Ok(())
        })?;
        Ok(digest)
    }

    /// A vector is one word from each of the strip's rows.
    #[inline(always)]
    fn digest_strip<S: Simd>(&self, simd: S, left: i128, top: u32, strip: &[PlacedNode]) -> Digest {
        let zero = u32x16::splat(simd, 0);
        let rows = u32x16::from_fn(simd, |row| top.wrapping_add(row as u32));
        let mut sums = [zero; 2];
        // The words of `column` and of the one after it, as far as they are known.
        let mut column: i64 = -1;
        let mut words = [zero; 2];
        let end = PlacedNode { x: left + (1 << 40), id: EMPTY };
        for &PlacedNode { x, id } in strip.iter().chain([&end]) {
            let x = (x - left) as i64;
            for _ in 0..(x.div_euclid(32) - column).min(2) {
                let terms = Digest::terms(simd, words[0], u32x16::splat(simd, column as u32), rows);
                sums = [sums[0] + terms[0], sums[1] + terms[1]];
                words = [words[1], zero];
                column += 1;
            }
            column = x.div_euclid(32);
            let shift = x.rem_euclid(32) as u32;
            let leaf = u32x16::from_slice(simd, &self.leaves[id as usize].0.map(u32::from));
            words = [words[0] | leaf << shift, words[1] | leaf >> 1 >> (31 - shift)];
        }
        Digest([sums[0].reduce_sum(), sums[1].reduce_sum()])
    }
}
