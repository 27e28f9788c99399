//! From a rule to a circuit that has been proved equal to it.

use super::graph::Circuit;
use super::search;
use crate::error::{Error, Result};
use crate::note::Remedy;
use crate::rule::{ENTRIES, Rule};
use crate::sys::Recent;

/// A search takes milliseconds, which many small simulations of one rule should pay only once.
static COMPILED: Recent<Rule, Circuit> = Recent::new(64);

/// Finds a small circuit for `rule`, always the same one, and checks it on all 512 inputs.
pub fn compile(rule: &Rule) -> Result<Circuit> {
    COMPILED.get_or_make(rule, || {
        let circuit = search::smallest(rule);
        match (0..ENTRIES).find(|&index| circuit.evaluate(index) != rule.entry(index)) {
            None => Ok(circuit),
            Some(index) => Err(Error::rule(format!(
                "the circuit for {rule} is wrong at entry {index}; please report this"
            ))
            .with_remedy(Remedy::TableKernel)),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::threefry::threefry;
    use crate::rule::Counts;

    fn gates(rule: &str) -> usize {
        compile(&rule.parse().unwrap()).unwrap().gates()
    }

    #[test]
    fn life_takes_eight_gates_however_it_is_written() {
        assert_eq!(gates("B3/S23"), 8);
        assert_eq!(gates(&Rule::life().map_string()), 8);
    }

    #[test]
    fn outer_totalistic_tables_get_the_adder() {
        for case in 0..60 {
            let [birth, survival] =
                threefry::<u32>([1, 0], [case, 0]).map(|bits| (bits % 512) as u16);
            let rule = Rule::from_counts(Counts { birth, survival });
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
