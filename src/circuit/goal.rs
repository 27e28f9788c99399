//! Finding instructions that make a wanted signal out of those that exist.

use super::graph::Logic;
use super::netlist::{Instruction, Opcode, Wire};
use super::rng::SeededRng;
use super::truth::Truth;

/// Of the wires that could be an operand, only this many are tried, to bound the time.
const TRIED: usize = 12;

/// A wire that a new instruction may read.
#[derive(Clone, Copy)]
pub struct Operand {
    pub wire: Wire,
    pub truth: Truth,
}

/// A wanted signal. Where it is in neither set, its value does not matter.
#[derive(Clone, Copy)]
pub struct WantedSignal {
    pub ones: Truth,
    pub zeros: Truth,
}

/// An instruction that meets a goal if its first input meets another.
pub struct Reduction {
    pub operation: Opcode,
    /// The inputs after the first.
    pub others: Vec<Wire>,
    pub remaining: WantedSignal,
}

impl WantedSignal {
    pub fn inverted_where(self, truth: Truth) -> Self {
        let moved = (self.ones | self.zeros) & truth;
        Self { ones: self.ones ^ moved, zeros: self.zeros ^ moved }
    }

    /// What is left to do once `truth` is ORed in.
    fn after_or(self, truth: Truth) -> Self {
        Self { ones: self.ones & !truth, ..self }
    }

    /// What is left to do once `truth` is ANDed in.
    fn after_and(self, truth: Truth) -> Self {
        Self { zeros: self.zeros & truth, ..self }
    }

    /// Whether `truth` can be a term of an OR.
    fn admits(&self, truth: &Truth) -> bool {
        truth.misses(&self.zeros)
    }

    /// Whether `truth` can be a factor of an AND.
    fn is_covered_by(&self, truth: &Truth) -> bool {
        self.ones.implies(truth)
    }

    fn is_met_by(&self, truth: &Truth) -> bool {
        self.admits(truth) && self.is_covered_by(truth)
    }

    /// Some single instructions that meet the goal.
    pub fn solutions(
        self,
        sources: &[Operand],
        logic: Logic,
        rng: &mut SeededRng,
    ) -> Vec<Instruction> {
        if let Some(source) = sources.iter().find(|source| self.is_met_by(&source.truth)) {
            return vec![Instruction::new(Opcode::Copy, &[source.wire])];
        }
        let products = self.products(sources, rng).into_iter();
        let mut found: Vec<Instruction> =
            products.map(|pair| Instruction::new(Opcode::And, &pair)).collect();
        found.extend(self.sums(sources, logic, rng));
        found.extend(self.parities(sources, logic, rng));
        found
    }

    /// Solutions that end in an OR.
    fn sums(self, sources: &[Operand], logic: Logic, rng: &mut SeededRng) -> Vec<Instruction> {
        let mut found: Vec<Instruction> = Vec::new();
        let terms = self.terms(sources, rng);
        for (index, c) in terms.iter().enumerate() {
            let after_c = self.after_or(c.truth);
            for (index, b) in terms[..index].iter().enumerate() {
                let after_both = after_c.after_or(b.truth);
                if after_both.ones.is_never() {
                    found.push(Instruction::new(Opcode::Or, &[b.wire, c.wire]));
                } else if logic.has_fused_pairs() {
                    for a in terms[..index].iter().filter(|a| after_both.is_covered_by(&a.truth)) {
                        found.push(Instruction::new(Opcode::Or3, &[a.wire, b.wire, c.wire]));
                    }
                }
            }
            if logic.has_fused_pairs() {
                for [a, b] in after_c.products(sources, rng) {
                    found.push(Instruction::new(Opcode::AndOr, &[a, b, c.wire]));
                }
            }
        }
        found
    }

    /// Solutions that are an XOR. A linear hash finds the last operand without a search.
    fn parities(self, sources: &[Operand], logic: Logic, rng: &mut SeededRng) -> Vec<Instruction> {
        const SLOT_BITS: u32 = 11;
        let care = self.ones | self.zeros;
        let hashes: Vec<u64> =
            sources.iter().map(|source| (source.truth & care).linear_hash()).collect();
        let slot =
            |hash: u64| (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize;
        // A collision only hides a source for one step.
        let mut slots = [u16::MAX; 1 << SLOT_BITS];
        for (index, &hash) in (0..).zip(&hashes) {
            slots[slot(hash)] = index;
        }
        let mut found: Vec<Instruction> = Vec::new();
        let mut add_pairs = |goal: Self, third: Option<Wire>| {
            let wanted = goal.ones.linear_hash();
            for (a, hash) in sources.iter().zip(&hashes) {
                let other = usize::from(slots[slot(wanted ^ hash)]);
                if hashes.get(other) == Some(&(wanted ^ hash))
                    && goal.is_met_by(&(a.truth ^ sources[other].truth))
                {
                    let b = sources[other].wire;
                    found.push(match third {
                        Some(c) => Instruction::new(Opcode::Xor3, &[a.wire, b, c]),
                        None => Instruction::new(Opcode::Xor, &[a.wire, b]),
                    });
                }
            }
        };
        add_pairs(self, None);
        if logic.has_fused_pairs() {
            for c in rng.sample(sources.iter().collect(), TRIED) {
                add_pairs(self.inverted_where(c.truth), Some(c.wire));
            }
        }
        found
    }

    /// Some of the sources that can be terms of an OR, and are of use in it.
    fn terms<'a>(&self, sources: &'a [Operand], rng: &mut SeededRng) -> Vec<&'a Operand> {
        let is_term =
            |source: &&Operand| self.admits(&source.truth) && !source.truth.misses(&self.ones);
        rng.sample(sources.iter().filter(is_term).collect(), TRIED)
    }

    /// Some of the sources that can be factors of an AND.
    fn factors<'a>(&self, sources: &'a [Operand], rng: &mut SeededRng) -> Vec<&'a Operand> {
        rng.sample(
            sources.iter().filter(|source| self.is_covered_by(&source.truth)).collect(),
            TRIED,
        )
    }

    /// Some pairs whose AND meets the goal.
    fn products(&self, sources: &[Operand], rng: &mut SeededRng) -> Vec<[Wire; 2]> {
        let factors = self.factors(sources, rng);
        let mut pairs: Vec<[Wire; 2]> = Vec::new();
        for (index, a) in factors.iter().enumerate() {
            let rest = self.after_and(a.truth);
            let partners = factors[..index].iter().filter(|b| rest.admits(&b.truth));
            pairs.extend(partners.map(|b| [a.wire, b.wire]));
        }
        pairs
    }

    /// A random last instruction, for a solution of more than one.
    pub fn reduce(
        self,
        sources: &[Operand],
        logic: Logic,
        rng: &mut SeededRng,
    ) -> Option<Reduction> {
        let choices = [Opcode::And, Opcode::Or, Opcode::Xor, Opcode::AndOr, Opcode::AndOr];
        let operation = rng.pick(&choices[..if logic.has_fused_pairs() { 5 } else { 3 }])?;
        let mut remaining = self;
        let mut others: Vec<Wire> = Vec::new();
        if matches!(operation, Opcode::Or | Opcode::AndOr) {
            let term = *remaining.terms(sources, rng).first()?;
            remaining = remaining.after_or(term.truth);
            others.push(term.wire);
        }
        if matches!(operation, Opcode::And | Opcode::AndOr) {
            let factor = *remaining.factors(sources, rng).first()?;
            remaining = remaining.after_and(factor.truth);
            others.insert(0, factor.wire);
        }
        if operation == Opcode::Xor {
            let source = rng.pick(sources)?;
            remaining = remaining.inverted_where(source.truth);
            others.push(source.wire);
        }
        Some(Reduction { operation, others, remaining })
    }
}
