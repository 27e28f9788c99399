//! The CPU engine: bit-sliced tiles, 32 generations a pass, on every core, skipping what is settled.

mod activity;
pub mod blocks;
mod engine;
mod folded_layout;
mod kernels;
pub mod lane_group;
mod pass;
mod scratch;
pub mod simd;
mod striped_layout;
mod tiles;
mod workers;

pub use engine::{CpuEngine, CpuOptions};
pub use workers::Workers;
