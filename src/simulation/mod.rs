//! A finite world: building it, stepping it, editing it and finding its period.
//!
//! The window and the command line reach an engine only through here.

mod builder;
mod cancel;
mod cells;
mod editor;
mod placement;
mod run;
mod saving;
mod stability;
mod state;
mod verify;

pub use builder::SimulationBuilder;
pub use cancel::CancelToken;
pub use editor::{Editor, MODEST_CELLS, Shelved};
pub use run::{Checks, Ending, Run};
pub use stability::Cycle;
pub use state::Simulation;

#[cfg(feature = "mpi")]
pub use crate::engine::cluster::Job;
pub use crate::engine::cpu::simd::preferred as preferred_simd;
pub use crate::engine::{CircuitCost, EngineInfo, FULL_PASS, Hardware, Kernel, Processor};
