//! The simulation's thread. The window never waits for it, so input is prompt at any speed.

mod commands;
mod following;
mod idle_detector;
mod run;
mod state;

pub use run::run;
pub use state::Setup;
