//! One generation of a scratch tile, bit-sliced, written once for every SIMD level.

use std::array;

use fearless_simd::prelude::*;

use super::simd::{Vector, gate};
use crate::circuit::{Gate, life};
use crate::rule::{Counts, Rule};

/// Words in a row of scratch.
pub const SCRATCH_WORDS: usize = 16;

/// The fastest compiled kernel that can apply a rule. None needs compiling at run time.
pub enum CpuKernel {
    Life,
    /// An adder, and a tree of selections among the counts.
    Totalistic(Counts),
    /// Byte shuffles into the table. The upper two rows choose a byte, and the third a bit of it.
    /// In each row's three bits, west is the lowest.
    Table([u8; 64]),
}

impl CpuKernel {
    pub fn new(rule: &Rule) -> Self {
        if *rule == Rule::life() {
            return Self::Life;
        }
        if let Some(counts) = rule.counts() {
            return Self::Totalistic(counts);
        }
        let mirrored = |row: usize| (row as u16 & 7).reverse_bits() >> 13;
        let entry = |upper: usize, below: usize| {
            rule.entry(mirrored(upper >> 3) << 6 | mirrored(upper) << 3 | mirrored(below))
        };
        Self::Table(array::from_fn(|upper| {
            (0..8).map(|below| u8::from(entry(upper, below)) << below).sum()
        }))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Life => "life",
            Self::Totalistic(_) => "totalistic",
            Self::Table(_) => "general",
        }
    }

    /// Steps the first `words` words of each row. The last three rows of `scratch` are only read.
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, scratch: &mut [u32], words: usize) {
        // Each kernel is a function of its own, so that it has the registers to itself.
        match self {
            Self::Life => simd.vectorize(
                #[inline(always)]
                || step_life(simd, scratch, words),
            ),
            Self::Totalistic(counts) if has_flat_ends(*counts) => simd.vectorize(
                #[inline(always)]
                || step_totalistic::<S, true>(simd, *counts, scratch, words),
            ),
            Self::Totalistic(counts) => simd.vectorize(
                #[inline(always)]
                || step_totalistic::<S, false>(simd, *counts, scratch, words),
            ),
            Self::Table(table) => simd.vectorize(
                #[inline(always)]
                || step_table(simd, table, scratch, words),
            ),
        }
    }
}

/// Walks down each column of vectors. `feed` takes a row as [west, centre, east], and returns the
/// next state of the row before it.
#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    scratch: &mut [u32],
    words: usize,
    mut feed: impl FnMut([Vector<S>; 3]) -> Vector<S>,
) {
    const WINDOW: usize = 4 * SCRATCH_WORDS;
    let lanes = Vector::<S>::LEN;
    let load = {
        #[inline(always)]
        |row: &[u32]| {
            let west = Vector::<S>::from_slice(simd, &row[..lanes]);
            let after = Vector::<S>::from_slice(simd, &row[1..=lanes]);
            [west, west >> 1 | after << 31, west >> 2 | after << 30]
        }
    };
    for column in (0..words).step_by(lanes) {
        let mut rest = &mut scratch[column..];
        feed(load(rest));
        feed(load(&rest[SCRATCH_WORDS..]));
        // Two rows a turn, so that the kernel's memory changes names instead of registers.
        while rest.len() > WINDOW {
            let (first, second) =
                (load(&rest[2 * SCRATCH_WORDS..]), load(&rest[3 * SCRATCH_WORDS..]));
            feed(first).store_slice(&mut rest[..lanes]);
            feed(second).store_slice(&mut rest[SCRATCH_WORDS..][..lanes]);
            rest = &mut rest[2 * SCRATCH_WORDS..];
        }
        if rest.len() > WINDOW - SCRATCH_WORDS {
            feed(load(&rest[2 * SCRATCH_WORDS..])).store_slice(&mut rest[..lanes]);
        }
    }
}

/// The sum and carry of a full adder. Adders that share `a` and `b` share half their work.
#[inline(always)]
fn add<S: Simd>(simd: S, [a, b, c]: [Vector<S>; 3]) -> [Vector<S>; 2] {
    [
        gate::<S, { Gate::PARITY.0 as i32 }>(simd, [a, b, c], a ^ b ^ c),
        gate::<S, { Gate::MAJORITY.0 as i32 }>(simd, [a, b, c], a & b | (a ^ b) & c),
    ]
}

/// The circuit of `circuit::seeds::sum_of_eight`: 8 three-input gates, or 20 two-input ones.
#[inline(always)]
fn step_life<S: Simd>(simd: S, scratch: &mut [u32], words: usize) {
    let [mut ones, mut carry, mut twos_above, mut alive, mut last_ones, mut last_twos] =
        [Vector::<S>::splat(simd, 0); 6];
    sweep(
        simd,
        scratch,
        words,
        #[inline(always)]
        |[west, centre, east]| {
            let [ones_below, twos_below] = add(simd, [west, east, centre]);
            let one_pair = gate::<S, { life::ONE_PAIR.0 as i32 }>(
                simd,
                [carry, twos_above, twos_below],
                (carry ^ twos_above ^ twos_below) & !(carry & twos_above),
            );
            let odd_or_alive = gate::<S, { life::ODD_OR_ALIVE.0 as i32 }>(
                simd,
                [ones_below, ones, alive],
                (ones_below ^ ones) | alive & !ones,
            );
            let alive_without_pairs = gate::<S, { life::ALIVE_WITHOUT_PAIRS.0 as i32 }>(
                simd,
                [alive, twos_above, twos_below],
                alive & !(twos_above | twos_below),
            );
            [ones, carry] = add(simd, [west, east, last_ones]);
            [twos_above, alive, last_ones, last_twos] = [last_twos, centre, ones_below, twos_below];
            gate::<S, { life::OUTPUT.0 as i32 }>(
                simd,
                [one_pair, odd_or_alive, alive_without_pairs],
                (odd_or_alive | alive_without_pairs) & !(one_pair ^ odd_or_alive),
            )
        },
    );
}

/// `constant ^ (variable & coefficient)`: one step of evaluating a polynomial.
#[inline(always)]
fn term<S: Simd>(
    simd: S,
    constant: Vector<S>,
    variable: Vector<S>,
    coefficient: Vector<S>,
) -> Vector<S> {
    gate::<S, 0x78>(simd, [constant, variable, coefficient], constant ^ variable & coefficient)
}

/// Whether totals of 0 and 1 all give one result, and so do totals of 8 and 9. Most rules that
/// people run are like that, which saves four gates.
fn has_flat_ends(Counts { birth, survival }: Counts) -> bool {
    let agree = |entries: [u16; 3]| entries.iter().all(|entry| entry & 1 == entries[0] & 1);
    agree([birth, birth >> 1, survival]) && agree([birth >> 8, survival >> 7, survival >> 8])
}

/// The nine cells total `ones + 2 pairs`. The rule is a polynomial in `ones`, the centre, and four
/// functions of `pairs`, with its coefficients as masks.
#[inline(always)]
fn step_totalistic<S: Simd, const FLAT_ENDS: bool>(
    simd: S,
    counts: Counts,
    scratch: &mut [u32],
    words: usize,
) {
    // For a number of pairs, the coefficients of 1, centre, ones and both. A live centre cannot go
    // with a total of 0, nor a dead one with 9, so those cases need no coefficient of their own.
    let polynomial = |pairs: u16| -> [u16; 4] {
        let (even, odd) = (counts.birth >> (2 * pairs), counts.birth >> (2 * pairs + 1));
        let (alive_even, alive_odd) =
            ((counts.survival << 1) >> (2 * pairs), counts.survival >> (2 * pairs));
        match pairs {
            0 => [even, 0, even ^ odd, odd ^ alive_odd],
            4 => [even, even ^ alive_even, alive_even ^ alive_odd, 0],
            _ => [even, even ^ alive_even, even ^ odd, even ^ alive_even ^ odd ^ alive_odd],
        }
    };
    let mut masks = [[Vector::<S>::splat(simd, 0); 4]; 5];
    for (pairs, masks) in (0..).zip(&mut masks) {
        for (mask, coefficient) in masks.iter_mut().zip(polynomial(pairs)) {
            *mask = Vector::<S>::splat(simd, u32::from(coefficient & 1).wrapping_neg());
        }
    }
    let [mut ones_above, mut twos_above, mut last_ones, mut last_twos, mut alive] =
        [Vector::<S>::splat(simd, 0); 5];
    sweep(
        simd,
        scratch,
        words,
        #[inline(always)]
        |[west, centre, east]| {
            let [ones_below, twos_below] = add(simd, [west, east, centre]);
            let [ones, carry] = add(simd, [ones_above, last_ones, ones_below]);
            let [twos, fours] = add(simd, [twos_above, last_twos, twos_below]);
            let was_alive = alive;
            [ones_above, twos_above, last_ones, last_twos, alive] =
                [last_ones, last_twos, ones_below, twos_below, centre];
            let full = {
                #[inline(always)]
                |[a, b, c, d]: [Vector<S>; 4]| {
                    term(simd, term(simd, a, was_alive, b), ones, term(simd, c, was_alive, d))
                }
            };
            let select = {
                #[inline(always)]
                |test: Vector<S>, yes: Vector<S>, no: Vector<S>| {
                    gate::<S, 0xca>(simd, [test, yes, no], no ^ test & (no ^ yes))
                }
            };
            let none =
                term(simd, masks[0][0], ones, term(simd, masks[0][2], was_alive, masks[0][3]));
            let four =
                term(simd, term(simd, masks[4][0], was_alive, masks[4][1]), ones, masks[4][2]);
            let [none, four] = if FLAT_ENDS { [masks[0][0], masks[4][0]] } else { [none, four] };
            let odd = select(fours, full(masks[3]), full(masks[1]));
            let even = select(fours ^ carry, full(masks[2]), select(fours, four, none));
            select(carry ^ twos, odd, even)
        },
    );
}

/// Looks up one cell of every byte at a time, eight times over.
#[inline(always)]
fn step_table<S: Simd>(simd: S, table: &[u8; 64], scratch: &mut [u32], words: usize) {
    let (zero, one) = (Vector::<S>::splat(simd, 0), S::u8s::splat(simd, 1));
    let powers_of_two = S::u8s::from_fn(simd, |lane| 1 << (lane % 8));
    let whole = S::u8s::from_fn(simd, |lane| table[lane]);
    let quarters: [S::u8s; 4] =
        array::from_fn(|quarter| S::u8s::from_fn(simd, |lane| table[quarter * 16 + lane % 16]));
    let look_up = {
        #[inline(always)]
        |index: Vector<S>| -> S::u8s {
            if S::u8s::LEN == table.len() {
                return whole.swizzle_dyn(index.bitcast::<S::u8s>());
            }
            let low: S::u8s = (index & 0x0f0f_0f0f).bitcast();
            let odd = (index & 0x1010_1010).bitcast::<S::i8s>().simd_gt(0);
            let upper = index.bitcast::<S::i8s>().simd_gt(31);
            let [a, b, c, d] = quarters;
            let first =
                odd.select(b.swizzle_dyn_within_blocks(low), a.swizzle_dyn_within_blocks(low));
            upper.select(
                odd.select(d.swizzle_dyn_within_blocks(low), c.swizzle_dyn_within_blocks(low)),
                first,
            )
        }
    };
    // For each of a byte's eight cells, the six bits of the two rows above.
    let mut uppers = [zero; 8];
    sweep(
        simd,
        scratch,
        words,
        #[inline(always)]
        |[west, _, east]| {
            let mut next = zero;
            for cell in (0..8).rev() {
                // The last two cells of a byte have neighbours in the next, which `east` has brought in.
                let below =
                    (if cell < 6 { west >> cell } else { east >> (cell - 2) }) & 0x0707_0707;
                let upper = &mut uppers[cell as usize];
                let entry = look_up(*upper)
                    & powers_of_two.swizzle_dyn_within_blocks(below.bitcast::<S::u8s>());
                next = (next + next) | entry.min(one).bitcast::<Vector<S>>();
                *upper = (*upper << 3) & 0x3838_3838 | below;
            }
            next
        },
    );
}
