//! Three-input gates, and their shortest spellings in two-input operations.

use std::sync::LazyLock;

/// A function of (a, b, c). Its output is bit `4a + 2b + c`, as in LOP3 and `vpternlog`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate(pub u8);

/// The last operation in a gate's shortest formula. Operands are simpler gates.
#[derive(Clone, Copy, Debug)]
pub enum Formula {
    Zero,
    /// a, b or c.
    Operand(usize),
    Not(Gate),
    And(Gate, Gate),
    AndNot(Gate, Gate),
    Or(Gate, Gate),
    Xor(Gate, Gate),
}

impl Gate {
    /// The sum bit of a full adder.
    pub const PARITY: Self = Self(0x96);
    /// The carry bit of a full adder.
    pub const MAJORITY: Self = Self(0xe8);
    /// `a ^ (b & c)`.
    pub const ADD_PRODUCT: Self = Self(0x78);
    /// `b` where `a` is set, and `c` elsewhere.
    pub const SELECT: Self = Self(0xca);
    /// Exactly one of the three is set.
    pub const EXACTLY_ONE: Self = Self(0x16);
    /// `!a`.
    pub const NOT: Self = Self(0x0f);
    /// `a ^ b`.
    pub const DIFFERENT: Self = Self(0x3c);

    pub fn output(self, [a, b, c]: [bool; 3]) -> bool {
        self.0 >> (4 * u8::from(a) + 2 * u8::from(b) + u8::from(c)) & 1 == 1
    }

    /// What the gate costs where there are only two-input operations.
    pub fn operations(self) -> u8 {
        SPELLINGS[usize::from(self.0)].operations
    }

    pub fn formula(self) -> Formula {
        SPELLINGS[usize::from(self.0)].formula
    }
}

#[derive(Clone, Copy)]
struct Spelling {
    operations: u8,
    formula: Formula,
}

/// Every gate's shortest spelling, found by combining cheaper gates until nothing improves.
static SPELLINGS: LazyLock<[Spelling; 256]> = LazyLock::new(|| {
    const UNKNOWN: u8 = 100;
    let mut best = [Spelling { operations: UNKNOWN, formula: Formula::Zero }; 256];
    best[0].operations = 0;
    for (operand, table) in [0xf0, 0xcc, 0xaa].into_iter().enumerate() {
        best[table] = Spelling { operations: 0, formula: Formula::Operand(operand) };
    }
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for (x, y) in (0..=u8::MAX).flat_map(|x| (0..=u8::MAX).map(move |y| (x, y))) {
            let first = Gate(x);
            let second = Gate(y);
            let alone = best[usize::from(x)].operations + 1;
            let together = alone + best[usize::from(y)].operations;
            for (table, cost, formula) in [
                (!x, alone, Formula::Not(first)),
                (x & y, together, Formula::And(first, second)),
                (x | y, together, Formula::Or(first, second)),
                (x ^ y, together, Formula::Xor(first, second)),
                (x & !y, together, Formula::AndNot(first, second)),
            ] {
                if cost < best[usize::from(table)].operations {
                    best[usize::from(table)] = Spelling { operations: cost, formula };
                    improved = true;
                }
            }
        }
    }
    // This is as short as the spelling found above, of which NVIDIA's compiler makes three gates.
    best[usize::from(Gate::EXACTLY_ONE.0)].formula = Formula::AndNot(Gate::PARITY, Gate(0xc0));
    best
});
