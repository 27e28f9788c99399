//! Compiles a table to a Boolean circuit of three-input gates. Knows no back end.
//!
//! A circuit is a stream processor. Each step feeds it a new bottom row, and it yields the next
//! state of the row above. A [`Node::Delay`] is a value from the step before, so work done on a
//! row is done once and serves all three neighbourhoods that the row belongs to.

pub mod gate;
mod network;
mod search;
mod seeds;
mod truth;

pub use gate::Gate;
pub use seeds::life;

use crate::error::{Error, Result};
use crate::rule::{ENTRIES, Rule};

/// One signal of a circuit. Operands are the numbers of earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// The newest row's cell to the west.
    West,
    /// The newest row's cell in this column.
    Centre,
    /// The newest row's cell to the east.
    East,
    /// What a node was one row ago. It costs a register and no instruction.
    Delay(usize),
    Gate(Gate, [usize; 3]),
}

/// A circuit that has been proved equal to a rule. Its last node is the output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    nodes: Vec<Node>,
}

impl Circuit {
    /// Finds a small circuit for `rule`, always the same one, and checks it on all 512 inputs.
    pub fn compile(rule: &Rule) -> Result<Self> {
        let circuit = search::smallest(rule);
        match (0..ENTRIES).find(|&index| circuit.evaluate(index) != rule.entry(index)) {
            None => Ok(circuit),
            Some(index) => Err(Error::rule(format!(
                "the circuit for {rule} is wrong at entry {index}; please report this, and use --kernel table"
            ))),
        }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Three-input gates for each cell update.
    pub fn gates(&self) -> usize {
        self.nodes.iter().filter(|node| matches!(node, Node::Gate(..))).count()
    }

    /// Values kept from one row to the next.
    pub fn delays(&self) -> usize {
        self.nodes.iter().filter(|node| matches!(node, Node::Delay(_))).count()
    }

    /// Streams the three rows of a neighbourhood through, as a kernel does.
    fn evaluate(&self, index: u16) -> bool {
        let mut previous: Vec<bool> = vec![false; self.nodes.len()];
        for row in [index >> 6, index >> 3, index] {
            let mut values: Vec<bool> = Vec::with_capacity(self.nodes.len());
            for node in &self.nodes {
                values.push(match *node {
                    Node::West => row & 4 != 0,
                    Node::Centre => row & 2 != 0,
                    Node::East => row & 1 != 0,
                    Node::Delay(source) => previous[source],
                    Node::Gate(gate, operands) => {
                        gate.output(operands.map(|operand| values[operand]))
                    }
                });
            }
            previous = values;
        }
        previous.last() == Some(&true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::threefry::threefry;
    use crate::rule::Counts;

    fn gates(rule: &str) -> usize {
        Circuit::compile(&rule.parse().unwrap()).unwrap().gates()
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
            assert!(Circuit::compile(&rule).unwrap().gates() <= 1, "{rule}");
        }
    }

    #[test]
    fn random_tables_compile_to_the_same_small_circuit_every_time() {
        for case in 0..3 {
            let rule =
                Rule::from_fn(|index| threefry([2, case], [u32::from(index), 0])[0] & 1 == 1);
            let circuit = Circuit::compile(&rule).unwrap();
            assert!(circuit.gates() <= 80, "{} gates", circuit.gates());
            assert_eq!(circuit, Circuit::compile(&rule).unwrap());
        }
    }
}
