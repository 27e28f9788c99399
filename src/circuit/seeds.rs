//! Networks to start a search from. Gates that the search leaves unused cost nothing.

use super::gate::Gate;
use super::network::{CELLS, Network};

/// A network, and the signals on which to split a table before turning to single cells.
pub struct Seed {
    pub network: Network,
    pub splits: Vec<usize>,
}

/// The last four gates of Life, in order. An exhaustive search of four-gate networks found them,
/// and none needs fewer two-input operations.
pub mod life {
    use crate::circuit::gate::Gate;

    /// Of (carry, twos above, twos below): exactly one is set.
    pub const ONE_PAIR: Gate = Gate::EXACTLY_ONE;
    /// Of (ones below, ones so far, centre): one of the two is set, or neither and the centre is.
    pub const ODD_OR_ALIVE: Gate = Gate(0x3e);
    /// Of (centre, twos above, twos below): only the centre is set.
    pub const ALIVE_WITHOUT_PAIRS: Gate = Gate(0x10);
    /// Of the three gates above.
    pub const OUTPUT: Gate = Gate(0xc2);
}

const CENTRE: usize = CELLS[1][1];

/// Only the cells.
pub fn plain() -> Seed {
    Seed { network: Network::new(), splits: Vec::new() }
}

/// The two bits of the newest row's sum.
fn row_sum(network: &mut Network) -> [usize; 2] {
    [Gate::PARITY, Gate::MAJORITY].map(|gate| network.gate(gate, CELLS[2]))
}

/// An adder over all nine cells: the total is `ones + 2 (carry + twos) + 4 fours`.
pub fn sum_of_nine() -> Seed {
    let mut network = Network::new();
    let columns = row_sum(&mut network).map(|bit| [0, 1, 2].map(|rows| network.delayed(bit, rows)));
    let [[ones, carry], [twos, fours]] =
        columns.map(|column| [Gate::PARITY, Gate::MAJORITY].map(|gate| network.gate(gate, column)));
    Seed { network, splits: vec![fours, twos, carry, ones, CENTRE] }
}

/// An adder over the eight neighbours, and Life itself, since many rules are close to it.
pub fn sum_of_eight() -> Seed {
    let mut network = Network::new();
    let [ones_below, twos_below] = row_sum(&mut network);
    let twos_above = network.delayed(twos_below, 2);
    // Adding the middle row while it is still the newest saves a register.
    let [west, _, east] = CELLS[2];
    let addends = [west, east, network.delayed(ones_below, 1)];
    let [ones, carry] = [Gate::PARITY, Gate::MAJORITY].map(|gate| {
        let early = network.gate(gate, addends);
        network.delayed(early, 1)
    });
    let pairs = [carry, twos_above, twos_below];
    let tests = [
        network.gate(life::ONE_PAIR, pairs),
        network.gate(life::ODD_OR_ALIVE, [ones_below, ones, CENTRE]),
        network.gate(life::ALIVE_WITHOUT_PAIRS, [CENTRE, twos_above, twos_below]),
    ];
    let life = network.gate(life::OUTPUT, tests);
    let [twos, fours] = [Gate::PARITY, Gate::MAJORITY].map(|gate| network.gate(gate, pairs));
    Seed { network, splits: vec![life, fours, twos, ones, ones_below, CENTRE] }
}

/// Signals that a left-right mirror leaves alone, which nearly halve a table with that symmetry:
/// whether each row is lopsided, and whether two lopsided rows lean the same way.
pub fn mirrored() -> Seed {
    let mut network = Network::new();
    let [[top, ..], [middle, ..], [bottom, _, east]] = CELLS;
    let lopsided = network.gate(Gate::DIFFERENT, [bottom, east, east]);
    for other in [middle, top] {
        network.gate(Gate::DIFFERENT, [bottom, other, other]);
    }
    let splits = [0, 1, 2].map(|rows| network.delayed(lopsided, rows)).to_vec();
    Seed { network, splits }
}
