//! What steps a grid: a small trait, with the GPU, the CPU and a cluster of either behind it.

mod bordered;
mod chooser;
#[cfg(feature = "mpi")]
pub mod cluster;
pub mod cpu;
mod create;
pub mod gpu;
pub mod hardware;
pub mod info;
mod interface;
mod local;
pub mod options;

pub use chooser::{ProcessorChooser, WorkAhead, Workload};
pub use create::create;
pub use hardware::{CpuInfo, GpuInfo, Hardware};
pub use info::{CircuitCost, EngineInfo, Kernel, Processor};
#[cfg(feature = "test-hooks")]
pub use interface::Domain;
pub use interface::{Engine, FULL_PASS, next_stride};
pub use local::{create as create_local, device};
pub use options::EngineOptions;
pub(crate) use options::engine_setters;
