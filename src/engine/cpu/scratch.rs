//! A tile and its halos in the cache, and what a kernel needs in order to sweep over them.
//!
//! A generation overwrites each cell's north-west neighbour, so the tile drifts one cell up and
//! left each time. That lets rows be stepped in place, with neighbours on one side only.

use fearless_simd::Simd;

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
