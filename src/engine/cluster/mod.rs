//! One grid across the ranks of an MPI job.
//!
//! Rank 0 runs the ordinary program on a [`ClusterEngine`], which broadcasts each call as a
//! command. Every rank, 0 included, carries it out on its own run of rows, using the same engines
//! as a single process. So files, statistics and checkpoints know nothing of MPI.

mod command;
mod engine;
mod rank;
mod slab;

pub use engine::{Cluster, ClusterEngine};
