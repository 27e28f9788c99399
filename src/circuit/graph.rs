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

impl Node {
    pub(super) fn operands(&self) -> &[usize] {
        match self {
            Self::West | Self::Centre | Self::East => &[],
            Self::Delay(source) => std::slice::from_ref(source),
            Self::Gate(_, operands) => operands,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    /// Each uses only those before it, and the last is the output.
    pub(super) nodes: Vec<Node>,
}

impl Circuit {
    /// The circuit for one of `nodes`, without those that it does not use.
    pub(super) fn needed_for(nodes: &[Node], output: usize) -> Self {
        let mut used: Vec<bool> = vec![false; output + 1];
        used[output] = true;
        for signal in (0..=output).rev() {
            if used[signal] {
                nodes[signal].operands().iter().for_each(|&operand| used[operand] = true);
            }
        }
        let renumber = |signal: usize| used[..signal].iter().filter(|&&used| used).count();
        let kept = nodes.iter().zip(&used).filter(|(_, used)| **used);
        let nodes = kept.map(|(node, _)| match *node {
            Node::Delay(source) => Node::Delay(renumber(source)),
            Node::Gate(gate, operands) => Node::Gate(gate, operands.map(renumber)),
            input => input,
        });
        Self { nodes: nodes.collect() }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Gates for each cell update.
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
