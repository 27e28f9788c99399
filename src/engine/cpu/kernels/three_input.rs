//! Life and the other outer-totalistic rules, where one instruction is any gate of three inputs.

use fearless_simd::prelude::*;

use crate::circuit::{Gate, life};
use crate::engine::cpu::rows::Rows;
use crate::engine::cpu::simd::{Vector, gate};
use crate::rule::Counts;

/// The sum and carry of a full adder.
#[inline(always)]
fn add<S: Simd>(simd: S, [a, b, c]: [Vector<S>; 3]) -> [Vector<S>; 2] {
    [
        gate::<S, { Gate::PARITY.0 as i32 }>(simd, [a, b, c], a ^ b ^ c),
        gate::<S, { Gate::MAJORITY.0 as i32 }>(simd, [a, b, c], a & b | (a ^ b) & c),
    ]
}

/// The circuit of `circuit::seeds::sum_of_eight`, in 8 gates.
#[inline(always)]
pub fn life<S: Simd>(simd: S, rows: &mut Rows) {
    let [mut ones, mut carry, mut twos_above, mut alive, mut last_ones, mut last_twos] =
        [Vector::<S>::splat(simd, 0); 6];
    rows.sweep_singly(
        simd,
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
pub fn has_flat_ends(Counts { birth, survival }: Counts) -> bool {
    let agree = |entries: [u16; 3]| entries.iter().all(|entry| entry & 1 == entries[0] & 1);
    agree([birth, birth >> 1, survival]) && agree([birth >> 8, survival >> 7, survival >> 8])
}

/// The nine cells total `ones + 2 pairs`. The rule is a polynomial in `ones`, the centre, and four
/// functions of `pairs`, with its coefficients as masks.
#[inline(always)]
pub fn totalistic<S: Simd, const FLAT_ENDS: bool>(simd: S, counts: Counts, rows: &mut Rows) {
    // For a number of pairs, the coefficients of 1, centre, ones and both. A live centre cannot go
    // with a total of 0, nor a dead one with 9, so those cases need no coefficient of their own.
    let polynomial = |pairs: u16| -> [u16; 4] {
        let even = counts.birth >> (2 * pairs);
        let odd = counts.birth >> (2 * pairs + 1);
        let alive_even = (counts.survival << 1) >> (2 * pairs);
        let alive_odd = counts.survival >> (2 * pairs);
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
    rows.sweep_singly(
        simd,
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
