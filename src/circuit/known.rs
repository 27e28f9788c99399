//! Life's netlists. They are the best of about a hundred walks of 150,000 steps each, which is far
//! more searching than a run can wait for.

use super::netlist::{Instruction, Netlist, Opcode, Wire};

const WEST: Wire = Wire::to(0);
const CENTRE: Wire = Wire::to(1);
const EAST: Wire = Wire::to(2);

/// Thirteen of AMD's instructions, one of them a NOT, and five registers.
pub fn fused_life() -> Netlist {
    let mut netlist = Netlist::of_cells();
    let mut make =
        |operation: Opcode, inputs: &[Wire]| netlist.push(Instruction::new(operation, inputs));
    // The newest row's three cells total `ones + 2 twos`.
    let ones = make(Opcode::Xor3, &[WEST, CENTRE, EAST]);
    let pair = make(Opcode::And, &[CENTRE, EAST]);
    let twos = make(Opcode::AndOr, &[!ones, WEST, pair]);
    let alive = CENTRE.ago(1);
    let odd = make(Opcode::Xor3, &[ones, ones.ago(1), ones.ago(2)]);
    // These have no simple meaning. Together they say that the total is neither 3 nor 4, except
    // where the last two steps make that not matter.
    let a = make(Opcode::AndOr, &[alive, ones.ago(1), odd]);
    let b = make(Opcode::Xor3, &[twos.ago(1), a, twos]);
    let c = make(Opcode::And, &[ones.ago(2), ones]);
    let d = make(Opcode::AndOr, &[twos.ago(2), c, b]);
    let e = make(Opcode::Xor3, &[d, c, twos.ago(2)]);
    let dies = make(Opcode::AndOr, &[b, twos, e]);
    let possible = make(Opcode::Or3, &[dies, odd, alive]);
    netlist.output = make(Opcode::Xor, &[dies, possible]);
    netlist
}

/// Seventeen two-input gates, and six registers.
pub fn two_input_life() -> Netlist {
    let mut netlist = Netlist::of_cells();
    let mut make =
        |operation: Opcode, inputs: [Wire; 2]| netlist.push(Instruction::new(operation, &inputs));
    let one_side = make(Opcode::Xor, [WEST, EAST]);
    let both_sides = make(Opcode::And, [WEST, !one_side]);
    let ones = make(Opcode::Xor, [one_side, CENTRE]);
    let centre_and_side = make(Opcode::And, [one_side, CENTRE]);
    let twos = make(Opcode::Or, [centre_and_side, both_sides]);
    let odd_in_two_rows = make(Opcode::Xor, [ones.ago(1), ones]);
    let odd = make(Opcode::Xor, [ones, odd_in_two_rows.ago(1)]);
    let odd_or_alive = make(Opcode::Or, [odd, CENTRE.ago(1)]);
    // The rest say that the total is 3 or 4, wherever that matters.
    let a = make(Opcode::Xor, [twos, !twos.ago(2)]);
    let b = make(Opcode::And, [!both_sides.ago(1), !a]);
    let c = make(Opcode::And, [!twos.ago(2), a]);
    let d = make(Opcode::Xor, [b, c]);
    let e = make(Opcode::And, [odd_or_alive, d]);
    let f = make(Opcode::Or, [odd_in_two_rows, odd_in_two_rows.ago(1)]);
    let g = make(Opcode::Xor, [f, !twos.ago(1)]);
    let h = make(Opcode::Xor, [a, !g]);
    netlist.output = make(Opcode::And, [e, h]);
    netlist
}
