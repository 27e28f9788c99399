//! Life and the other outer-totalistic rules, where one instruction is any gate of three inputs.

use fearless_simd::prelude::*;

use crate::circuit::{Gate, life};
use crate::engine::cpu::scratch::TileLayout;
use crate::engine::cpu::simd::{Vector, gate};
use crate::rule::NeighbourCounts;

/// Declares each gate as a function, from its table and the same function spelled out, with a test
/// that the two agree. A machine runs only one of them, so nothing else would notice a difference.
macro_rules! gates {
    ($($(#[$about:meta])* $name:ident: $table:path, |$a:ident, $b:ident, $c:ident| $spelled_out:expr;)*) => {
        $(
            $(#[$about])*
            #[inline(always)]
            fn $name<S: Simd>(simd: S, [$a, $b, $c]: [Vector<S>; 3]) -> Vector<S> {
                gate::<S, { $table.0 as i32 }>(simd, [$a, $b, $c], $spelled_out)
            }
        )*

        #[test]
        fn each_immediate_equals_its_spelled_out_twin_at_every_level() {
            // Between them, these operands hold all eight inputs, in the order of a table's bits.
            let operands: [u32; 3] = [0xf0, 0xcc, 0xaa];
            $(
                let [$a, $b, $c] = operands;
                assert_eq!($spelled_out as u8, $table.0, "{} as spelled out", stringify!($name));
                for level in crate::engine::cpu::simd::levels() {
                    let output = fearless_simd::dispatch!(level.level, simd => {
                        $name(simd, operands.map(|bits| SimdBase::splat(simd, bits))).as_slice()[0]
                    });
                    assert_eq!(output as u8, $table.0, "{} on {}", stringify!($name), level.name);
                }
            )*
        }
    };
}

gates! {
    parity: Gate::PARITY, |a, b, c| a ^ b ^ c;
    majority: Gate::MAJORITY, |a, b, c| a & b | (a ^ b) & c;
    /// One step of evaluating a polynomial.
    term: Gate::ADD_PRODUCT, |constant, variable, coefficient| constant ^ variable & coefficient;
    select: Gate::SELECT, |test, yes, no| no ^ test & (no ^ yes);
    one_pair: life::ONE_PAIR, |a, b, c| (a ^ b ^ c) & !(a & b);
    odd_or_alive: life::ODD_OR_ALIVE, |a, b, alive| (a ^ b) | alive & !b;
    alive_without_pairs: life::ALIVE_WITHOUT_PAIRS, |alive, a, b| alive & !(a | b);
    life_output: life::OUTPUT, |a, b, c| (b | c) & !(a ^ b);
}

/// Three bits total `low + 2 high`.
#[derive(Clone, Copy)]
struct Sum<S: Simd> {
    low: Vector<S>,
    high: Vector<S>,
}

/// A full adder.
#[inline(always)]
fn add<S: Simd>(simd: S, bits: [Vector<S>; 3]) -> Sum<S> {
    Sum { low: parity(simd, bits), high: majority(simd, bits) }
}

/// The circuit of `circuit::search::sum_of_eight`, in 8 gates.
#[inline(always)]
pub fn life<S: Simd>(simd: S, rows: &mut impl TileLayout) {
    let zero = Vector::<S>::splat(simd, 0);
    // The row being stepped: its centre, and the sum of its three cells.
    let mut alive = zero;
    let mut middle = Sum::<S> { low: zero, high: zero };
    // Its west and east cells plus the low bit of the row above, and that row's high bit.
    let mut partial = middle;
    let mut twos_above = zero;
    rows.sweep_singly(
        simd,
        #[inline(always)]
        |[west, centre, east]| {
            let below = add(simd, [west, east, centre]);
            let tests = [
                one_pair(simd, [partial.high, twos_above, below.high]),
                odd_or_alive(simd, [below.low, partial.low, alive]),
                alive_without_pairs(simd, [alive, twos_above, below.high]),
            ];
            partial = add(simd, [west, east, middle.low]);
            twos_above = middle.high;
            alive = centre;
            middle = below;
            life_output(simd, tests)
        },
    );
}

/// Whether totals of 0 and 1 all give one result, and so do totals of 8 and 9. Most rules that
/// people run are like that, which saves four gates.
pub fn has_flat_ends(NeighbourCounts { birth, survival }: NeighbourCounts) -> bool {
    let agree = |entries: [u16; 3]| entries.iter().all(|entry| entry & 1 == entries[0] & 1);
    agree([birth, birth >> 1, survival]) && agree([birth >> 8, survival >> 7, survival >> 8])
}

/// Any outer-totalistic rule, by one fixed circuit in which the rule is only constants.
///
/// Three adders bring the nine cells, centre included, down to four bits:
///
/// ```text
/// total = ones + 2 pairs        pairs = carry + twos + 2 fours, from 0 to 4
/// ```
///
/// Once `pairs` is known, the next state depends only on `ones` and the centre. Any function of two
/// bits is `a ^ b·centre ^ ones·(c ^ d·centre)`, which is three `term` gates whose coefficients are
/// masks of all zeros or all ones. All five numbers of pairs are evaluated, and `select` gates pick
/// the one that holds.
///
/// Take HighLife, B36/S23, at `pairs` = 1, where the total is 2 or 3:
///
/// ```text
/// ones centre  neighbours  next
///   0    0         2        0     a = 0
///   0    1         1        0     b = 0 ^ a         = 0
///   1    0         3        1     c = 1 ^ a         = 1
///   1    1         2        1     d = 1 ^ a ^ b ^ c = 0     so next = ones
/// ```
///
/// `pairs` is odd where `carry ^ twos`, and `fours` then tells 3 from 1. Otherwise `carry` equals
/// `twos`, and `pairs` is 2 where just one of `carry` and `fours` is set, 4 with both, 0 with neither.
#[inline(always)]
pub fn totalistic<S: Simd, const FLAT_ENDS: bool>(
    simd: S,
    counts: NeighbourCounts,
    rows: &mut impl TileLayout,
) {
    let mut masks = [[Vector::<S>::splat(simd, 0); 4]; 5];
    for (mask, &coefficient) in
        masks.as_flattened_mut().iter_mut().zip(coefficients(counts).as_flattened())
    {
        *mask = Vector::<S>::splat(simd, coefficient);
    }
    totalistic_by_masks::<S, FLAT_ENDS>(simd, &masks, rows);
}

/// For each number of pairs, the masks that are the coefficients of 1, centre, ones and both.
#[inline(always)]
pub fn coefficients(counts: NeighbourCounts) -> [[u32; 4]; 5] {
    // A live centre cannot go with a total of 0, nor a dead one with 9, so those cases need no
    // coefficient of their own.
    std::array::from_fn(|pairs| {
        let even = counts.birth >> (2 * pairs);
        let odd = counts.birth >> (2 * pairs + 1);
        let alive_even = (counts.survival << 1) >> (2 * pairs);
        let alive_odd = counts.survival >> (2 * pairs);
        let bits = match pairs {
            0 => [even, 0, even ^ odd, odd ^ alive_odd],
            4 => [even, even ^ alive_even, alive_even ^ alive_odd, 0],
            _ => [even, even ^ alive_even, even ^ odd, even ^ alive_even ^ odd ^ alive_odd],
        };
        bits.map(|bit| u32::from(bit & 1).wrapping_neg())
    })
}

/// [`totalistic`], in which each lane may have [`coefficients`] of its own.
#[inline(always)]
pub fn totalistic_by_masks<S: Simd, const FLAT_ENDS: bool>(
    simd: S,
    masks: &[[Vector<S>; 4]; 5],
    rows: &mut impl TileLayout,
) {
    let zero = Vector::<S>::splat(simd, 0);
    let mut above = Sum::<S> { low: zero, high: zero };
    let mut middle = above;
    let mut next_alive = zero;
    rows.sweep_singly(
        simd,
        #[inline(always)]
        |[west, centre, east]| {
            let below = add(simd, [west, east, centre]);
            let Sum { low: ones, high: carry } = add(simd, [above.low, middle.low, below.low]);
            let Sum { low: twos, high: fours } = add(simd, [above.high, middle.high, below.high]);
            let alive = std::mem::replace(&mut next_alive, centre);
            above = middle;
            middle = below;
            let with_pairs = {
                #[inline(always)]
                |pairs: usize| {
                    let [a, b, c, d] = masks[pairs];
                    match pairs {
                        0 | 4 if FLAT_ENDS => a,
                        0 => term(simd, [a, ones, term(simd, [c, alive, d])]),
                        4 => term(simd, [term(simd, [a, alive, b]), ones, c]),
                        _ => {
                            term(simd, [term(simd, [a, alive, b]), ones, term(simd, [c, alive, d])])
                        }
                    }
                }
            };
            let odd = select(simd, [fours, with_pairs(3), with_pairs(1)]);
            let ends = select(simd, [fours, with_pairs(4), with_pairs(0)]);
            let even = select(simd, [fours ^ carry, with_pairs(2), ends]);
            select(simd, [carry ^ twos, odd, even])
        },
    );
}
