//! A finished circuit.

use super::gate::Gate;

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    /// Each uses only those before it, and the last is the output.
    pub(super) nodes: Vec<Node>,
}

impl Circuit {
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
    pub(super) fn evaluate(&self, index: u16) -> bool {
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
