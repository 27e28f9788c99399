//! A circuit under construction, with the truth table of every signal.

use super::gate::Gate;
use super::graph::{Circuit, Node};
use super::truth::Truth;

#[derive(Clone)]
pub struct Network {
    nodes: Vec<Node>,
    truths: Vec<Truth>,
    /// How many rows back each signal looks.
    ages: Vec<u8>,
}

/// The signals of the nine cells, as `[top, middle, bottom]` rows of `[west, centre, east]`.
pub const CELLS: [[usize; 3]; 3] = [[2, 5, 8], [1, 4, 7], [0, 3, 6]];

impl Network {
    /// The nine cells and nothing else.
    pub fn new() -> Self {
        let mut network = Self { nodes: Vec::new(), truths: Vec::new(), ages: Vec::new() };
        for (node, cell) in [(Node::West, 4), (Node::Centre, 2), (Node::East, 1)] {
            network.push(node, Truth::cell(cell));
        }
        network
    }

    pub fn truths(&self) -> &[Truth] {
        &self.truths
    }

    /// The signal for a gate, which is added unless an equal signal exists.
    pub fn gate(&mut self, gate: Gate, operands: [usize; 3]) -> usize {
        let truth = Truth::of_gate(gate, operands.map(|operand| self.truths[operand]));
        self.find(truth).unwrap_or_else(|| self.push(Node::Gate(gate, operands), truth))
    }

    /// The signal that `signal` was `rows` rows ago. It must not look that far up already.
    pub fn delayed(&self, signal: usize, rows: usize) -> usize {
        debug_assert!(rows == 0 || self.nodes[signal + rows] == Node::Delay(signal + rows - 1));
        signal + rows
    }

    fn find(&self, truth: Truth) -> Option<usize> {
        self.truths.iter().position(|&known| known == truth)
    }

    /// Adds a node, followed by its delayed copies, which come free.
    fn push(&mut self, node: Node, truth: Truth) -> usize {
        let signal = self.nodes.len();
        let age = match node {
            Node::Delay(source) => self.ages[source] + 1,
            Node::Gate(_, operands) => {
                operands.iter().fold(0, |age, &operand| self.ages[operand].max(age))
            }
            _ => 0,
        };
        self.ages.push(age);
        self.nodes.push(node);
        self.truths.push(truth);
        if age < 2 {
            self.push(Node::Delay(signal), truth.delayed());
        }
        signal
    }

    /// The circuit for `output`, without the nodes that it does not use.
    pub fn finish(&self, output: usize) -> Circuit {
        Circuit::needed_for(&self.nodes, output)
    }
}
