//! A narrow tile, stepped with its lower half beside its upper half so that vectors are full.

use super::scratch::{Border, PlainLayout, Row, SCRATCH_WORDS};

/// The words that each half has, with its halos.
const HALF: usize = SCRATCH_WORDS / 2;

/// Whether it saves work. Each half needs halos of its own.
pub fn is_worthwhile(tile_rows: usize, words: usize, generations: u32) -> bool {
    words <= HALF && tile_rows >= 4 * generations as usize
}

pub struct FoldedLayout<'a> {
    pub halves: PlainLayout<'a>,
    /// The row at which the lower half starts.
    crease: usize,
}

impl<'a> FoldedLayout<'a> {
    /// `rows` holds a tile, `halo_rows` more, and one to spare.
    #[inline(always)]
    pub fn fold(rows: &'a mut [Row], tile_rows: usize, halo_rows: usize) -> Self {
        let crease = tile_rows.div_ceil(2);
        for y in 0..crease + halo_rows {
            let lower = rows[crease + y];
            rows[y][HALF..].copy_from_slice(&lower[..HALF]);
        }
        let rows = &mut rows[..=(crease + halo_rows).next_multiple_of(2)];
        Self { halves: PlainLayout { rows, words: SCRATCH_WORDS }, crease }
    }

    /// Puts the lower half of a tile back below the upper.
    #[inline(always)]
    pub fn unfold(rows: &mut [Row], tile_rows: usize) {
        let crease = tile_rows.div_ceil(2);
        for y in crease..tile_rows {
            let both = rows[y - crease];
            rows[y][..HALF].copy_from_slice(&both[HALF..]);
        }
    }
}

impl Border for FoldedLayout<'_> {
    #[inline(always)]
    fn clear_row(&mut self, y: usize) {
        if let Some(row) = self.halves.rows.get_mut(y) {
            row[..HALF].fill(0);
        }
        if let Some(row) = y.checked_sub(self.crease).and_then(|y| self.halves.rows.get_mut(y)) {
            row[HALF..].fill(0);
        }
    }

    #[inline(always)]
    fn clear_column(&mut self, x: usize) {
        if x < HALF * 32 {
            self.halves.clear_column(x);
            self.halves.clear_column(x + HALF * 32);
        }
    }
}
