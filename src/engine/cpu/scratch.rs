//! A tile and its halos in the cache: what a kernel needs of it, and its plainest layout.
//!
//! A generation overwrites each cell's north-west neighbour, so the tile drifts one cell up and
//! left each time. That lets rows be stepped in place, with neighbours on one side only.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::simd::Vector;

/// Words in a row of scratch.
pub const SCRATCH_WORDS: usize = 16;

pub type Row = [u32; SCRATCH_WORDS];

/// Room for a row, aligned to a cache line.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct AlignedRow(pub Row);

/// Two rows of a column of vectors, each as [west, centre, east].
pub type RowPair<S> = [[Vector<S>; 3]; 2];

/// A kernel, walking down a column. Given the next two rows, it returns the next state of the row
/// before each.
pub trait ColumnKernel<S: Simd>: FnMut(RowPair<S>) -> [Vector<S>; 2] {}

impl<S: Simd, F: FnMut(RowPair<S>) -> [Vector<S>; 2]> ColumnKernel<S> for F {}

/// An arrangement of a tile's cells. Positions drift with each generation.
pub trait TileLayout {
    /// Steps one generation.
    fn sweep<S: Simd>(&mut self, simd: S, feed: impl ColumnKernel<S>);

    /// Sweeps with a kernel that takes one row, and returns the next state of the row before it.
    #[inline(always)]
    fn sweep_singly<S: Simd>(
        &mut self,
        simd: S,
        mut feed: impl FnMut([Vector<S>; 3]) -> Vector<S>,
    ) {
        self.sweep(
            simd,
            #[inline(always)]
            |[first, second]: RowPair<S>| [feed(first), feed(second)],
        );
    }
}

/// How dead edges are kept dead, whatever the arrangement.
pub trait Border {
    /// Kills a row of cells, if the tile holds it.
    fn clear_row(&mut self, y: usize);
    /// Kills a column of cells, if the tile holds it.
    fn clear_column(&mut self, x: usize);
}

/// Cells in reading order.
pub struct PlainLayout<'a> {
    /// An even number of rows, and a spare one for the last row's neighbouring word.
    pub rows: &'a mut [Row],
    /// How many words of each row are in use.
    pub words: usize,
}

impl PlainLayout<'_> {
    /// Makes the two rows after the first `height` the same as the first two.
    #[inline(always)]
    pub fn wrap_rows(&mut self, height: usize) {
        self.rows[height] = self.rows[0];
        self.rows[height + 1] = self.rows[1];
    }

    /// Stops computing the last two rows, which a generation has spoiled.
    #[inline(always)]
    pub fn shorten(&mut self) {
        _ = self.rows.split_off_mut(self.rows.len() - 2..);
    }
}

impl TileLayout for PlainLayout<'_> {
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, mut feed: impl ColumnKernel<S>) {
        let lanes = Vector::<S>::LEN;
        let load = {
            #[inline(always)]
            |row: &[u32]| {
                let west = Vector::<S>::from_slice(simd, &row[..lanes]);
                let after = Vector::<S>::from_slice(simd, &row[1..=lanes]);
                [west, west >> 1 | after << 31, west >> 2 | after << 30]
            }
        };
        for column in (0..self.words).step_by(lanes) {
            let mut rest = &mut self.rows.as_flattened_mut()[column..];
            feed([load(rest), load(&rest[SCRATCH_WORDS..])]);
            while rest.len() > 4 * SCRATCH_WORDS {
                let [first, second] =
                    feed([load(&rest[2 * SCRATCH_WORDS..]), load(&rest[3 * SCRATCH_WORDS..])]);
                first.store_slice(&mut rest[..lanes]);
                second.store_slice(&mut rest[SCRATCH_WORDS..][..lanes]);
                rest = &mut rest[2 * SCRATCH_WORDS..];
            }
        }
    }
}

impl Border for PlainLayout<'_> {
    #[inline(always)]
    fn clear_row(&mut self, y: usize) {
        if let Some(row) = self.rows.get_mut(y) {
            *row = [0; SCRATCH_WORDS];
        }
    }

    #[inline(always)]
    fn clear_column(&mut self, x: usize) {
        if x < SCRATCH_WORDS * 32 {
            self.rows.iter_mut().for_each(|row| row[x / 32] &= !(1 << (x % 32)));
        }
    }
}
