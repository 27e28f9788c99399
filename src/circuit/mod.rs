//! Compiles a table to a Boolean circuit, for a given instruction set. Knows no back end.
//!
//! A circuit is a stream processor. Each step feeds it a new bottom row, and it yields the next
//! state of the row above. A [`Node::Delay`] is a value from the step before, so work done on a
//! row is done once and serves all three neighbourhoods that the row belongs to.

mod anneal;
mod compile;
mod goal;
pub mod graph;
mod netlist;
mod rng;
mod search;
mod truth;

pub use compile::{compile, compile_for};
pub use graph::{Circuit, Gate, Logic, Node};
pub use search::life;
