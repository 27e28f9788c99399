//! Merging small gates into three-input ones.

use super::gate::Gate;
use super::graph::{Circuit, Node};
use super::truth::Truth;

/// The same circuit, in which no gate can be absorbed by its only reader.
pub fn merged(circuit: &Circuit) -> Circuit {
    let mut circuit = circuit.clone();
    while let Some((number, node)) = next_merger(&circuit.nodes) {
        circuit.nodes[number] = node;
        circuit = Circuit::needed_for(&circuit.nodes, circuit.nodes.len() - 1);
    }
    circuit
}

/// The number of a gate that can absorb one of its operands, and what it then becomes.
fn next_merger(nodes: &[Node]) -> Option<(usize, Node)> {
    (0..nodes.len()).find_map(|inner| {
        let mut readers =
            (inner..nodes.len()).filter(|&later| nodes[later].operands().contains(&inner));
        let outer = readers.next().filter(|_| readers.next().is_none())?;
        let (Node::Gate(inner_gate, inner_operands), Node::Gate(outer_gate, outer_operands)) =
            (nodes[inner], nodes[outer])
        else {
            return None;
        };
        let mut leaves: Vec<usize> = [inner_operands, outer_operands].concat();
        leaves.retain(|&leaf| leaf != inner);
        leaves.sort_unstable();
        leaves.dedup();
        if leaves.len() > 3 {
            return None;
        }
        let leaves = [0, 1, 2].map(|place| leaves[place.min(leaves.len() - 1)]);
        let of_leaf = |leaf: usize| {
            Truth::cell(4 >> leaves.iter().take_while(|&&other| other != leaf).count())
        };
        let of_operand = |operand: usize| {
            if operand == inner {
                Truth::of_gate(inner_gate, inner_operands.map(of_leaf))
            } else {
                of_leaf(operand)
            }
        };
        let table = Truth::of_gate(outer_gate, outer_operands.map(of_operand));
        Some((outer, Node::Gate(Gate(table.0[0] as u8), leaves)))
    })
}
