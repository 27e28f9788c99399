//! A signal's value on each of the 512 neighbourhoods.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::graph::Gate;
use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Truth(pub [u64; 8]);

impl Truth {
    pub const ALWAYS: Self = Self([u64::MAX; 8]);
    pub const NEVER: Self = Self([0; 8]);

    /// The value of one cell, given as its bit of the index.
    pub fn cell(cell: u16) -> Self {
        Self(Rule::from_fn(|index| index & cell != 0).words())
    }

    pub fn get(&self, index: u16) -> bool {
        self.0[usize::from(index / 64)] >> (index % 64) & 1 == 1
    }

    pub fn is_never(self) -> bool {
        self.0 == [0; 8]
    }

    /// Whether the two never hold together.
    #[inline]
    pub fn misses(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own & other == 0)
    }

    #[inline]
    pub fn implies(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own & !other == 0)
    }

    #[inline]
    pub fn inverted_if(self, invert: bool) -> Self {
        self ^ Self([u64::from(invert).wrapping_neg(); 8])
    }

    /// A hash that is linear: that of `a ^ b` is the exclusive or of theirs.
    #[inline]
    pub fn linear_hash(self) -> u64 {
        self.0.iter().fold(0, |hash, word| (hash ^ hash << 7 ^ hash >> 9) ^ word)
    }

    /// Undoes `rows` delays. It holds where the function does for any values of the rows that drop out.
    pub fn advanced(self, rows: usize) -> Self {
        (0..rows).fold(self, |truth, _| {
            // The eight indices that differ only in the newest row are one byte.
            let bytes = truth.0.iter().flat_map(|word| word.to_le_bytes());
            Self([bytes.rev().fold(0, |word, byte| word << 1 | u64::from(byte != 0)); 8])
        })
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The same function, of the rows one higher. It must ignore the top row.
    pub fn delayed(self) -> Self {
        Self(Rule::from_fn(|index| self.get(index >> 3)).words())
    }

    /// Where three operands have the values of `combination`, which is `4a + 2b + c`.
    pub fn minterm(combination: u8, [a, b, c]: [Self; 3]) -> Self {
        let literal =
            |operand: Self, bit: u8| if combination & bit != 0 { operand } else { !operand };
        literal(a, 4) & literal(b, 2) & literal(c, 1)
    }

    pub fn of_gate(gate: Gate, operands: [Self; 3]) -> Self {
        let combinations = (0..8).filter(|combination| gate.0 >> combination & 1 == 1);
        combinations
            .fold(Self::NEVER, |truth, combination| truth | Self::minterm(combination, operands))
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

impl BitAnd for Truth {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitXor for Truth {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] ^ other.0[word]))
    }
}

impl BitOr for Truth {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] | other.0[word]))
    }
}
