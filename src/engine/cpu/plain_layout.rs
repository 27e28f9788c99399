//! A tile as plain rows, stepped in place. Shifts bring in each cell's neighbours.

use fearless_simd::prelude::*;

use super::scratch::{Border, ColumnKernel, Row, SCRATCH_WORDS, TileLayout};
use super::simd::Vector;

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
