//! The simulation's thread. The window never waits for it, so input is prompt at any speed.

mod changing;
mod following;
mod idle_detector;
mod keeping;
mod run;
mod state;
mod stepping;
mod viewing;

pub use run::run;
pub use state::Setup;
