//! What steps a grid: a small trait, with the GPU, the CPU and a cluster of either behind it.

mod bordered;
#[cfg(feature = "mpi")]
pub mod cluster;
mod contest;
pub mod cpu;
pub mod gpu;
mod hardware;
mod info;
mod interface;
mod local;
mod options;
mod select;

pub use contest::{Contest, Entry, Outlook};
pub use hardware::Hardware;
pub use info::{CircuitCost, EngineInfo, Kernel, Processor};
pub use interface::{Domain, Engine, FULL_PASS};
pub use local::device;
pub use options::EngineOptions;
pub use select::create;
