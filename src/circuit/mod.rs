//! Compiles a table to a Boolean circuit of three-input gates. Knows no back end.
//!
//! A circuit is a stream processor. Each step feeds it a new bottom row, and it yields the next
//! state of the row above. A [`Node::Delay`] is a value from the step before, so work done on a
//! row is done once and serves all three neighbourhoods that the row belongs to.

mod compile;
pub mod gate;
mod graph;
mod network;
mod search;
mod seeds;
mod truth;

pub use compile::compile;
pub use gate::Gate;
pub use graph::{Circuit, Node};
pub use seeds::life;
