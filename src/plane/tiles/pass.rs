//! One pass over some tiles: gathering blocks, stepping them, and seeing what has changed.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::lattice::{Cells, DEPTH, Dependants, ITSELF, OVERLAP, Phase, SIDE};
use crate::engine::cpu::blocks::{BATCH, Block, BlockKernel, BlockScratch, Span};

const ALL_COLUMNS: u32 = (1 << SIDE) - 1;
/// A tile's rows are three vectors, each as tall as the overlap.
const THIRDS: usize = SIDE / OVERLAP;

#[derive(Default)]
pub struct Scratch {
    blocks: [Block; BATCH],
    lines: BlockScratch,
}

/// Some tiles that one thread computes.
pub struct ThreadShare<'a> {
    /// In ascending order.
    pub tiles: &'a [u32],
    /// The other phase's cells, from the first of `tiles` to the last.
    pub targets: &'a mut [Cells],
    /// Gets how far the change in each of `tiles` reaches.
    pub reaches: &'a mut [Dependants],
}

pub struct TilePass<'a> {
    pub kernel: &'a BlockKernel,
    pub source: &'a Phase,
    /// Whether it is from phase 0.
    pub reads_south_east: bool,
    pub span: Span,
}

impl TilePass<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, share: ThreadShare<'_>, scratch: &mut Scratch) {
        let Scratch { blocks, lines } = scratch;
        let first = share.tiles[0];
        for (tiles, reaches) in share.tiles.chunks(BATCH).zip(share.reaches.chunks_mut(BATCH)) {
            for (&tile, block) in tiles.iter().zip(&mut *blocks) {
                self.gather(simd, tile, block);
            }
            self.kernel.step::<S, DEPTH>(simd, blocks, lines, tiles.len(), self.span);
            for ((&tile, block), reach) in tiles.iter().zip(&*blocks).zip(reaches) {
                *reach = self.store(simd, block, &mut share.targets[(tile - first) as usize]);
            }
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, tile: u32, block: &mut Block) {
        let Phase { cells, links, .. } = self.source;
        let own = &cells[tile as usize];
        let [beside, vertical, diagonal] = links[tile as usize];
        let beside = &cells[beside as usize];
        let vertical = &cells[vertical as usize];
        let diagonal = &cells[diagonal as usize];
        let rows = block.0.as_chunks_mut::<OVERLAP>().0;
        let third = {
            #[inline(always)]
            |cells: &Cells, third: usize| {
                u32x8::from_slice(simd, &cells.0[third * OVERLAP..][..OVERLAP])
            }
        };
        if self.reads_south_east {
            let mut join = {
                #[inline(always)]
                |at: usize, west: u32x8<S>, east: u32x8<S>| {
                    (west | east << SIDE as u32).store_slice(&mut rows[at])
                }
            };
            for at in 0..THIRDS {
                join(at, third(own, at), third(beside, at));
            }
            join(THIRDS, third(vertical, 0), third(diagonal, 0));
        } else {
            let mut join = {
                #[inline(always)]
                |at: usize, west: u32x8<S>, east: u32x8<S>| {
                    (west >> (SIDE - OVERLAP) as u32 | east << OVERLAP as u32)
                        .store_slice(&mut rows[at])
                }
            };
            join(0, third(diagonal, THIRDS - 1), third(vertical, THIRDS - 1));
            for at in 0..THIRDS {
                join(at + 1, third(beside, at), third(own, at));
            }
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, block: &Block, target: &mut Cells) -> Dependants {
        let mut changes = [u32x8::splat(simd, 0); THIRDS];
        for (at, old) in target.0.as_chunks_mut::<OVERLAP>().0.iter_mut().enumerate() {
            let new = u32x8::from_slice(simd, &block.0[at * OVERLAP..][..OVERLAP]) & ALL_COLUMNS;
            changes[at] = new ^ u32x8::from_slice(simd, old);
            new.store_slice(old);
        }
        // The next pass reads the other way, so the dependants are on the side that this one read.
        let (outer_rows, outer_columns) = if self.reads_south_east {
            (changes[THIRDS - 1], ALL_COLUMNS & !(ALL_COLUMNS >> OVERLAP))
        } else {
            (changes[0], (1 << OVERLAP) - 1)
        };
        let all_rows = changes[0] | changes[1] | changes[2];
        let any = {
            #[inline(always)]
            |changes: u32x8<S>| Dependants::from(changes.simd_eq(0).any_false())
        };
        any(all_rows & outer_columns)
            | any(outer_rows) << 1
            | any(outer_rows & outer_columns) << 2
            | (any(all_rows) * ITSELF)
    }
}
