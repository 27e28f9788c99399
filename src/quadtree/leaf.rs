//! The smallest node.

use std::array;

pub const LEAF_LEVEL: u32 = 4;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// 16x16 cells: rows from the top, in which cell `x` is bit `x`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Leaf(pub [u16; LEAF_SIDE]);

impl Leaf {
    /// From four squares in reading order, in each of which cell (x, y) is bit `8y + x`.
    pub fn from_quarters(quarters: [u64; 4]) -> Self {
        let rows = quarters.map(u64::to_le_bytes);
        Self(array::from_fn(|y| {
            u16::from_le_bytes([rows[y / 8 * 2][y % 8], rows[y / 8 * 2 + 1][y % 8]])
        }))
    }

    /// The reverse of [`Self::from_quarters`].
    pub fn quarters(&self) -> [u64; 4] {
        array::from_fn(|quarter| {
            let row = |y: usize| self.0[quarter / 2 * 8 + y].to_le_bytes()[quarter % 2];
            u64::from_le_bytes(array::from_fn(row))
        })
    }

    /// The leaf in the middle of four.
    #[inline]
    pub fn centre_of([nw, ne, sw, se]: [&Self; 4]) -> Self {
        let mut centre = Self::default();
        for y in 0..8 {
            centre.0[y] = nw.0[y + 8] >> 8 | ne.0[y + 8] << 8;
            centre.0[y + 8] = sw.0[y] >> 8 | se.0[y] << 8;
        }
        centre
    }

    pub fn population(&self) -> u32 {
        bytemuck::cast::<Self, [u64; 4]>(*self).into_iter().map(u64::count_ones).sum()
    }

    /// A bit for each column that has a cell.
    pub fn columns(&self) -> u16 {
        self.0.iter().fold(0, |any, row| any | row)
    }

    /// A bit for each row that has a cell.
    pub fn rows(&self) -> u16 {
        (0..).zip(self.0).fold(0, |any, (y, row)| any | u16::from(row != 0) << y)
    }
}
