//! Fitting a circuit to an instruction set.

use std::ops::Range;

use rayon::prelude::*;

use super::anneal::{anneal, weight};
use super::graph::Circuit;
use super::known;
use super::logic::Logic;
use super::merge::merged;
use super::netlist::Netlist;
use crate::rule::Rule;

/// The effort is a fixed count of walks and steps, so the result does not depend on the machine.
const STEPS: u32 = 12_000;
/// Three-input gates come from merging a walk's two-input ones. That beats the first search only on
/// tables with some structure: not on an adder, which is smaller than this, nor on noise.
const WORTH_MERGING: Range<usize> = 14..50;

/// A circuit with one gate for each of `logic`'s instructions, from the rule's `first` circuit.
pub fn refined(rule: &Rule, first: Circuit, logic: Logic) -> Circuit {
    if *rule == Rule::life() {
        return match logic {
            Logic::ThreeInput => first,
            Logic::TwoInput => known::two_input_life().to_circuit(logic),
            Logic::Fused => known::fused_life().to_circuit(logic),
        };
    }
    if logic == Logic::ThreeInput && !WORTH_MERGING.contains(&first.gates()) {
        return first;
    }
    let start = Netlist::spelling(&first);
    // A small netlist's steps are quicker, and its walks differ more in where they end.
    let count: u64 = if first.gates() < WORTH_MERGING.end { 12 } else { 4 };
    let walks: Vec<Netlist> =
        (0..count).into_par_iter().map(|seed| anneal(&start, logic, STEPS, seed)).collect();
    if logic == Logic::ThreeInput {
        let circuits = walks.iter().map(|netlist| merged(&netlist.to_circuit(logic)));
        let weight = |circuit: &Circuit| 2 * circuit.gates() + circuit.delays();
        return circuits.fold(first, |best, other| std::cmp::min_by_key(best, other, weight));
    }
    walks.iter().min_by_key(|netlist| weight(netlist, logic)).unwrap_or(&start).to_circuit(logic)
}
