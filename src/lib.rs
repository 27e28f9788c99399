//! A fast, exact simulator for Conway's Life and every other two-state rule on the 3x3
//! neighbourhood, on the GPU or the CPU.
//!
//! ```
//! use lifegrid::{Pattern, Rule, Simulation, Size};
//!
//! let mut simulation = Simulation::builder()
//!     .pattern(Pattern::named("r-pentomino")?)
//!     .rule(Rule::life())
//!     .size(Size::new(1024, 1024)?)
//!     .build()?;
//! simulation.advance(1103)?;
//! assert_eq!(simulation.population()?, 116);
//! # Ok::<(), lifegrid::Error>(())
//! ```
//!
//! A [`Simulation`] starts from a [`Pattern`], a random [`Soup`] or a [`Grid`] of your own. It runs
//! any [`Rule`] on a hardware GPU if there is one, and otherwise on the CPU, with the same cells
//! either way. [`Simulation::save`] writes files that Golly opens.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod circuit;
mod cli;
mod engine;
mod error;
mod format;
mod gpu;
mod grid;
#[cfg(feature = "test-hooks")]
#[doc(hidden)]
pub mod hooks;
mod memory;
mod panics;
mod rule;
mod simulation;
mod text;
mod view;

#[doc(hidden)]
pub use cli::run_command_line;
pub use engine::{Kernel, Processor};
pub use error::{Error, ErrorKind, Result};
pub use format::Pattern;
pub use grid::{Digest, Edges, Grid, Size, Soup};
pub use rule::Rule;
pub use simulation::{Simulation, SimulationBuilder};
