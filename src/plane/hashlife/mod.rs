//! HashLife: the method for order.
//!
//! A node of level `k` determines its middle square for 2^(k-2) generations. That result is made
//! from the results of thirteen nodes of the level below, and is remembered, so whatever recurs in
//! space or in time is computed once.
//!
//! The time goes on waiting for memory, so nodes are taken in batches: all the lookups of a stage
//! are under way together, and the lowest nodes fill the lanes of the SIMD kernels.

mod evolution;
mod gc;
mod root;
mod store;
mod table;

pub use store::HashLife;
