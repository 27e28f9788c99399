//! A tile rearranged so that a cell's neighbours are found by loads alone, without shifts.
//!
//! The tile is cut into eight horizontal strips, and the cells of each byte are dealt to eight
//! planes. Bit `s` of byte `b` of row `y` in plane `p` is cell `8 b + p` of row `y` in strip `s`. So
//! the cell to the east is at the same place in the next plane, or one byte on in the first.

use std::array;

use fearless_simd::prelude::*;

use super::scratch::{Feed, Line, Row, SCRATCH_WORDS, Sheet};
use super::simd::Vector;

const PLANES: usize = 8;
/// A plane is free once its own successor is written, except the first two, which the last two need.
const SPARES: usize = 3;
const ROW_BYTES: usize = size_of::<Row>();
/// A sheet's rows are a multiple of this: eight strips, each of whole pairs.
pub const ROW_MULTIPLE: usize = 2 * PLANES;

/// Whether dealing a tile out and collecting it again is repaid. Short strips and passes lose.
pub fn are_worthwhile(rows: usize, generations: u32) -> bool {
    cfg!(target_endian = "little") && rows >= 256 && generations >= 8
}

pub struct Planes<'a> {
    /// The planes, and then the spares. Each has a row to spare, for loads that start a byte late.
    planes: [&'a mut [u8]; PLANES + SPARES],
    strip_rows: usize,
    words: usize,
}

impl<'a> Planes<'a> {
    /// The room that a tile of `rows` needs.
    pub const fn lines_for(rows: usize) -> usize {
        (rows / PLANES + 1) * (PLANES + SPARES)
    }

    /// Takes the first `words` words of `rows`, whose number is a multiple of [`ROW_MULTIPLE`].
    #[inline(always)]
    pub fn deal<S: Simd>(simd: S, rows: &[Row], words: usize, room: &'a mut [Line]) -> Self {
        let lanes = Vector::<S>::LEN;
        let strip_rows = rows.len() / PLANES;
        let mut room = room.chunks_exact_mut(strip_rows + 1).map(bytemuck::cast_slice_mut);
        let planes: [&mut [u8]; _] = array::from_fn(|_| room.next().unwrap_or_default());
        for y in 0..strip_rows {
            for word in (0..SCRATCH_WORDS).step_by(lanes) {
                let mut vectors = [Vector::<S>::splat(simd, 0); PLANES];
                for (strip, vector) in vectors.iter_mut().enumerate() {
                    let row = &rows[strip * strip_rows + y];
                    *vector = Vector::<S>::from_slice(simd, &row[word..][..lanes]);
                }
                for (plane, vector) in transpose::<S>(vectors).into_iter().enumerate() {
                    store::<S>(vector, &mut planes[plane][y * ROW_BYTES + word * 4..]);
                }
            }
        }
        Self { planes, strip_rows, words }
    }

    /// Puts the cells back in reading order.
    #[inline(always)]
    pub fn collect<S: Simd>(self, simd: S, rows: &mut [Row]) {
        let lanes = Vector::<S>::LEN;
        for y in 0..self.strip_rows {
            for word in (0..SCRATCH_WORDS).step_by(lanes) {
                let mut vectors = [Vector::<S>::splat(simd, 0); PLANES];
                for (plane, vector) in self.planes.iter().zip(&mut vectors) {
                    *vector = load(simd, &plane[y * ROW_BYTES + word * 4..]);
                }
                for (strip, vector) in transpose::<S>(vectors).into_iter().enumerate() {
                    vector.store_slice(&mut rows[strip * self.strip_rows + y][word..][..lanes]);
                }
            }
        }
    }
}

impl Sheet for Planes<'_> {
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, mut feed: impl Feed<S>) {
        const PAIR_BYTES: usize = 2 * ROW_BYTES;
        let (planes, spares) = self.planes.split_at_mut(PLANES);
        for plane in 0..PLANES {
            let target = &mut spares[plane.min(SPARES - 1)];
            for column in (0..self.words * 4).step_by(S::u8s::LEN) {
                let pairs = |offset: usize| -> &[[u8; PAIR_BYTES]] {
                    let (plane, late) = ((plane + offset) % PLANES, (plane + offset) / PLANES);
                    &planes[plane][column + late..].as_chunks().0[..self.strip_rows / 2]
                };
                let [west, centre, east] = [pairs(0), pairs(1), pairs(2)];
                let load_pair = {
                    #[inline(always)]
                    |pair: usize| {
                        let west = &west[pair];
                        let centre = &centre[pair];
                        let east = &east[pair];
                        let row = {
                            #[inline(always)]
                            |at: usize| {
                                [
                                    load(simd, &west[at..]),
                                    load(simd, &centre[at..]),
                                    load(simd, &east[at..]),
                                ]
                            }
                        };
                        [row(0), row(ROW_BYTES)]
                    }
                };
                let store_pair = {
                    #[inline(always)]
                    |[first, second]: [Vector<S>; 2], target: &mut [u8; PAIR_BYTES]| {
                        store::<S>(first, target);
                        store::<S>(second, &mut target[ROW_BYTES..]);
                    }
                };
                let target = &mut target[column..].as_chunks_mut().0[..west.len()];
                feed(load_pair(0));
                for pair in 1..west.len() {
                    store_pair(feed(load_pair(pair)), &mut target[pair - 1]);
                }
                // The rows after a strip's last are the first of the next strip, one bit up.
                let [[a, b, c], [d, e, f]] = load_pair(0);
                let last = feed([[a >> 1, b >> 1, c >> 1], [d >> 1, e >> 1, f >> 1]]);
                store_pair(last, &mut target[west.len() - 1]);
            }
            if plane >= SPARES - 1 {
                std::mem::swap(&mut planes[plane], target);
            }
        }
        planes[..SPARES - 1].swap_with_slice(&mut spares[..SPARES - 1]);
    }

    #[inline(always)]
    fn clear_row(&mut self, y: usize) {
        let strip = y / self.strip_rows;
        let y = y % self.strip_rows;
        if strip < PLANES {
            for plane in &mut self.planes[..PLANES] {
                plane[y * ROW_BYTES..][..ROW_BYTES]
                    .iter_mut()
                    .for_each(|byte| *byte &= !(1 << strip));
            }
        }
    }

    #[inline(always)]
    fn clear_column(&mut self, x: usize) {
        if x / PLANES < ROW_BYTES {
            self.planes[x % PLANES].chunks_exact_mut(ROW_BYTES).for_each(|row| row[x / PLANES] = 0);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> Vector<S> {
    S::u8s::from_slice(simd, &bytes[..S::u8s::LEN]).bitcast()
}

#[inline(always)]
fn store<S: Simd>(vector: Vector<S>, bytes: &mut [u8]) {
    vector.bitcast::<S::u8s>().store_slice(&mut bytes[..S::u8s::LEN]);
}

/// In every byte, exchanges the number of the vector with the number of the bit.
#[inline(always)]
fn transpose<S: Simd>(mut vectors: [Vector<S>; PLANES]) -> [Vector<S>; PLANES] {
    for (distance, mask, lows) in [
        (4, 0x0f0f_0f0f, [0, 1, 2, 3]),
        (2, 0x3333_3333, [0, 1, 4, 5]),
        (1, 0x5555_5555, [0, 2, 4, 6]),
    ] {
        for low in lows {
            let high = low + distance as usize;
            let difference = (vectors[low] >> distance ^ vectors[high]) & mask;
            vectors[high] ^= difference;
            vectors[low] ^= difference << distance;
        }
    }
    vectors
}
