//! Random starting grids that are a pure function of seed, density and position.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::threefry::threefry;
use crate::error::{Error, Result};

/// A random filling. The same seed and density give the same cells on every engine, machine and
/// release, and a smaller grid is the top left corner of a larger one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Soup {
    seed: u64,
    density: f64,
}

impl Soup {
    /// No live cells.
    pub(crate) const EMPTY: Self = Self { seed: 0, density: 0.0 };
    /// No dead cells.
    pub(crate) const FULL: Self = Self { seed: 0, density: 1.0 };

    /// A soup in which each cell is alive with probability `density`, from 0 to 1.
    pub fn new(seed: u64, density: f64) -> Result<Self> {
        if (0.0..=1.0).contains(&density) {
            Ok(Self { seed, density })
        } else {
            Err(Error::argument(format!("a density is from 0 to 1, not {density}")))
        }
    }

    /// The seed.
    pub fn seed(self) -> u64 {
        self.seed
    }

    /// The probability that a cell is alive.
    pub fn density(self) -> f64 {
        self.density
    }

    /// A random seed, which is short enough to retype, and exact in any reader of JSON.
    pub fn fresh_seed() -> u64 {
        rand::random::<u32>().into()
    }

    pub(crate) fn key(self) -> [u32; 2] {
        [self.seed as u32, (self.seed >> 32) as u32]
    }

    /// A cell is alive if its 32-bit random number is below this, which is at most 2^32.
    pub(crate) fn threshold(self) -> u64 {
        (self.density * (1u64 << 32) as f64).round() as u64
    }

    /// The words with these numbers in these rows. `shaders/soup.wgsl` is the twin of this function.
    ///
    /// The 32 cells of a word compare their numbers with the threshold together, from the top bit
    /// down, and each draw gives two bits of every number. Density 0.5 takes a single draw.
    #[inline(always)]
    pub(crate) fn words<S: Simd>(self, simd: S, columns: u32x16<S>, rows: u32x16<S>) -> u32x16<S> {
        let mut alive = u32x16::splat(simd, 0);
        let mut tied = u32x16::splat(simd, u32::MAX);
        let Ok(mut threshold) = u32::try_from(self.threshold()) else { return tied };
        let key = [u32x16::splat(simd, self.key()[0]), u32x16::splat(simd, self.key()[1])];
        let mut draw: u32 = 0;
        while threshold != 0 && !tied.simd_eq(0).all_true() {
            for random in threefry(key, [columns | draw << 28, rows]) {
                let limit = (threshold as i32 >> 31) as u32;
                alive |= tied & !random & limit;
                tied &= !(random ^ limit);
                threshold <<= 1;
            }
            draw += 1;
        }
        alive
    }
}
