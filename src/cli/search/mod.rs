//! `lifegrid sweep`, `identify` and `census`.

mod args;
mod census;
mod census_report;
mod identify;
mod ledger;
mod outputs;
mod ranges;
mod sweep;

pub use args::{CensusArgs, IdentifyArgs, SweepArgs};
pub use census::census;
pub use identify::identify;
pub use sweep::sweep;
