//! A finite world: building it, stepping it, editing it and finding its period.
//!
//! The window and the command line reach an engine only through here.

mod as_world;
mod builder;
mod cancel;
mod cells;
mod changes;
mod cycle;
pub mod placement;
mod run;
mod saving;
mod stability;
mod state;
mod turnover;
mod verify;
mod world;

pub use builder::{SimulationBuilder, Start};
pub use cancel::CancelToken;
pub use changes::newly_alive;
pub use cycle::Cycle;
pub use run::{Checks, Ending, Run, until_stable};
pub use state::{Effort, Simulation, generation_after};
pub use turnover::Turnover;
pub use world::{Contents, Scene, Watch, World};

#[cfg(feature = "mpi")]
pub use crate::engine::cluster::Job;
pub use crate::engine::cpu::simd::preferred as preferred_simd;
pub use crate::engine::{CircuitCost, EngineInfo, FULL_PASS, Hardware, Kernel, Processor};
