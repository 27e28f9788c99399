//! Life's netlists. They are the best of about a hundred walks of 150,000 steps each, which is far
//! more searching than a run can wait for.

use super::netlist::{Instruction, Netlist, Operation, Wire};

const WEST: Wire = Wire::to(0);
const CENTRE: Wire = Wire::to(1);
const EAST: Wire = Wire::to(2);

/// Thirteen of AMD's instructions, one of them a NOT, and five registers.
pub fn fused_life() -> Netlist {
    let mut netlist = Netlist::of_cells();
    let mut make =
        |operation: Operation, inputs: &[Wire]| netlist.push(Instruction::new(operation, inputs));
    // The newest row's three cells total `ones + 2 twos`.
    let ones = make(Operation::Xor3, &[WEST, CENTRE, EAST]);
    let pair = make(Operation::And, &[CENTRE, EAST]);
    let twos = make(Operation::AndOr, &[!ones, WEST, pair]);
    let alive = CENTRE.ago(1);
    let odd = make(Operation::Xor3, &[ones, ones.ago(1), ones.ago(2)]);
    // These have no simple meaning. Together they say that the total is neither 3 nor 4, except
    // where the last two steps make that not matter.
    let a = make(Operation::AndOr, &[alive, ones.ago(1), odd]);
    let b = make(Operation::Xor3, &[twos.ago(1), a, twos]);
    let c = make(Operation::And, &[ones.ago(2), ones]);
    let d = make(Operation::AndOr, &[twos.ago(2), c, b]);
    let e = make(Operation::Xor3, &[d, c, twos.ago(2)]);
    let dies = make(Operation::AndOr, &[b, twos, e]);
    let possible = make(Operation::Or3, &[dies, odd, alive]);
    netlist.output = make(Operation::Xor, &[dies, possible]);
    netlist
}

/// Seventeen two-input gates, and six registers.
pub fn two_input_life() -> Netlist {
    let mut netlist = Netlist::of_cells();
    let mut make = |operation: Operation, inputs: [Wire; 2]| {
        netlist.push(Instruction::new(operation, &inputs))
    };
    let one_side = make(Operation::Xor, [WEST, EAST]);
    let both_sides = make(Operation::And, [WEST, !one_side]);
    let ones = make(Operation::Xor, [one_side, CENTRE]);
    let centre_and_side = make(Operation::And, [one_side, CENTRE]);
    let twos = make(Operation::Or, [centre_and_side, both_sides]);
    let odd_in_two_rows = make(Operation::Xor, [ones.ago(1), ones]);
    let odd = make(Operation::Xor, [ones, odd_in_two_rows.ago(1)]);
    let odd_or_alive = make(Operation::Or, [odd, CENTRE.ago(1)]);
    // The rest say that the total is 3 or 4, wherever that matters.
    let a = make(Operation::Xor, [twos, !twos.ago(2)]);
    let b = make(Operation::And, [!both_sides.ago(1), !a]);
    let c = make(Operation::And, [!twos.ago(2), a]);
    let d = make(Operation::Xor, [b, c]);
    let e = make(Operation::And, [odd_or_alive, d]);
    let f = make(Operation::Or, [odd_in_two_rows, odd_in_two_rows.ago(1)]);
    let g = make(Operation::Xor, [f, !twos.ago(1)]);
    let h = make(Operation::Xor, [a, !g]);
    netlist.output = make(Operation::And, [e, h]);
    netlist
}
