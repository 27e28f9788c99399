//! Rules that differ from a Life-like one in a few entries, as tlife and most mutants do.
//!
//! The Life-like kernel runs, and its result is flipped wherever one of those neighbourhoods occurs.

use fearless_simd::prelude::*;

use super::two_input::TwoInputKernel;
use crate::engine::cpu::scratch::{ColumnKernel, RowPair, TileLayout};
use crate::engine::cpu::simd::Vector;
use crate::rule::Rule;

pub struct CorrectedKernel {
    base: TwoInputKernel,
    /// The three rows of each neighbourhood for which `base` is wrong, from the top.
    exceptions: Vec<[u8; 3]>,
}

/// For each of the eight ways that three cells of a row can be, where they are so.
type Matches<S> = [Vector<S>; 8];

impl CorrectedKernel {
    /// None if the nearest Life-like rule is wrong in more than `most` entries.
    pub fn new(rule: &Rule, most: usize) -> Option<Self> {
        let counts = rule.nearest_counts();
        let base = Rule::from_counts(counts);
        let wrong = (0..512).filter(|&index| rule.entry(index) != base.entry(index));
        let rows = |index: u16| [6, 3, 0].map(|shift| (index >> shift & 7) as u8);
        let exceptions: Vec<[u8; 3]> = wrong.map(rows).take(most + 1).collect();
        (exceptions.len() <= most).then(|| Self { base: TwoInputKernel::new(counts), exceptions })
    }

    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, arranged: &mut impl TileLayout) {
        self.base.step(simd, &mut Correcting { arranged, exceptions: &self.exceptions });
    }
}

/// A layout that corrects what a kernel gives it.
struct Correcting<'a, T> {
    arranged: &'a mut T,
    exceptions: &'a [[u8; 3]],
}

impl<T: TileLayout> TileLayout for Correcting<'_, T> {
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, mut feed: impl ColumnKernel<S>) {
        let exceptions = self.exceptions;
        let mut room = [[[Vector::<S>::splat(simd, 0); 8]; 2]; 2];
        let [mut earlier, mut later] = room.each_mut();
        self.arranged.sweep(
            simd,
            #[inline(always)]
            |rows: RowPair<S>| {
                std::mem::swap(&mut earlier, &mut later);
                later[0] = matches::<S>(rows[0]);
                later[1] = matches::<S>(rows[1]);
                let [mut first, mut second] = feed(rows);
                for &[above, own, below] in exceptions {
                    let above = usize::from(above & 7);
                    let own = usize::from(own & 7);
                    let below = usize::from(below & 7);
                    first ^= earlier[0][above] & earlier[1][own] & later[0][below];
                    second ^= earlier[1][above] & later[0][own] & later[1][below];
                }
                [first, second]
            },
        );
    }
}

#[inline(always)]
fn matches<S: Simd>([west, centre, east]: [Vector<S>; 3]) -> Matches<S> {
    let neither = !(west | centre);
    let only_centre = centre & !west;
    let only_west = west & !centre;
    let both = west & centre;
    [
        neither & !east,
        neither & east,
        only_centre & !east,
        only_centre & east,
        only_west & !east,
        only_west & east,
        both & !east,
        both & east,
    ]
}
