//! From a rule to a circuit that has been proved equal to it.

use super::graph::Circuit;
use super::logic::Logic;
use super::{refine, search};
use crate::error::{Error, Result};
use crate::note::Remedy;
use crate::rule::{ENTRIES, Rule};
use crate::sys::Cache;

/// Many small simulations of one rule should pay for its search only once.
static COMPILED: Cache<(Rule, Option<Logic>), Circuit> = Cache::new(64);

/// Finds a small circuit of three-input gates for `rule` in milliseconds, always the same one.
pub fn compile(rule: &Rule) -> Result<Circuit> {
    COMPILED.get_or_make(&(*rule, None), || proved(search::smallest(rule), rule))
}

/// Searches for up to a second more, for a circuit whose every gate is one instruction of `logic`.
pub fn compile_for(rule: &Rule, logic: Logic) -> Result<Circuit> {
    COMPILED.get_or_make(&(*rule, Some(logic)), || {
        proved(refine::refined(rule, compile(rule)?, logic), rule)
    })
}

impl Rule {
    /// The gates of three inputs in the circuit that the GPU starts from.
    pub fn circuit_gates(&self) -> Result<usize> {
        Ok(compile(self)?.gates())
    }
}

/// Checks a circuit on all 512 inputs.
fn proved(circuit: Circuit, rule: &Rule) -> Result<Circuit> {
    match (0..ENTRIES).find(|&index| circuit.evaluate(index) != rule.entry(index)) {
        None => Ok(circuit),
        Some(index) => Err(Error::rule(format!(
            "the circuit for {rule} is wrong at entry {index}; please report this"
        ))
        .with_remedy(Remedy::TableKernel)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::{Gate, Node};
    use crate::grid::threefry::threefry;
    use crate::rule::NeighbourCounts;

    fn gates(rule: &str) -> usize {
        compile(&rule.parse().unwrap()).unwrap().gates()
    }

    #[test]
    fn life_takes_eight_gates_however_it_is_written() {
        assert_eq!(gates("B3/S23"), 8);
        assert_eq!(gates(&Rule::life().map_string()), 8);
    }

    const LOGICS: [Logic; 3] = [Logic::ThreeInput, Logic::Fused, Logic::TwoInput];

    /// Whether `logic` has the gate as one instruction.
    fn is_native(Gate(table): Gate, [a, _, c]: [usize; 3], logic: Logic) -> bool {
        // NOT, AND, OR, XOR, and then the three of three inputs.
        const FUSED: [u8; 7] = [0x0f, 0xc0, 0xfc, 0x3c, 0xea, 0xfe, 0x96];
        match logic {
            Logic::ThreeInput => true,
            Logic::TwoInput => a == c,
            Logic::Fused => FUSED.contains(&table),
        }
    }

    #[test]
    fn each_instruction_set_gets_a_small_circuit_of_its_own_gates() {
        let random = Rule::from_fn(|index| threefry([1, 0], [u32::from(index), 0])[0] & 1 == 1);
        for (rule, limits) in [
            (Rule::life(), [8, 13, 17]),
            ("B36/S23".parse().unwrap(), [11, 19, 24]),
            ("B3/S2-i34q".parse().unwrap(), [19, 26, 31]),
            (random, [77, 145, 170]),
            (Rule::from_fn(|_| true), [1, 2, 2]),
            (Rule::from_fn(|index| index & 256 == 0), [1, 1, 1]),
            (Rule::from_fn(|index| index & 16 != 0), [0, 0, 0]),
        ] {
            for (logic, limit) in LOGICS.into_iter().zip(limits) {
                let circuit = compile_for(&rule, logic).unwrap();
                assert!(circuit.gates() <= limit, "{rule}: {} for {logic:?}", circuit.gates());
                for node in circuit.nodes() {
                    if let Node::Gate(gate, operands) = *node {
                        assert!(is_native(gate, operands, logic), "{rule}: {gate:?} for {logic:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn outer_totalistic_tables_get_the_adder() {
        for case in 0..60 {
            let [birth, survival] =
                threefry::<u32>([1, 0], [case, 0]).map(|bits| (bits % 512) as u16);
            let rule = Rule::from_counts(NeighbourCounts { birth, survival });
            assert!(gates(&rule.map_string()) <= 13, "{rule}");
        }
    }

    #[test]
    fn constants_and_single_cells_compile() {
        let single_cells = (0..9)
            .flat_map(|bit| [0, 1].map(|value| Rule::from_fn(|index| index >> bit & 1 == value)));
        for rule in single_cells.chain([false, true].map(|value| Rule::from_fn(|_| value))) {
            assert!(compile(&rule).unwrap().gates() <= 1, "{rule}");
        }
    }

    #[test]
    fn random_tables_compile_to_the_same_small_circuit_every_time() {
        for case in 0..3 {
            let rule =
                Rule::from_fn(|index| threefry([2, case], [u32::from(index), 0])[0] & 1 == 1);
            let circuit = compile(&rule).unwrap();
            assert!(circuit.gates() <= 80, "{} gates", circuit.gates());
            assert_eq!(circuit, search::smallest(&rule));
        }
    }
}
