//! `lifegrid sweep`, `identify` and `census`.

mod census;
mod census_report;
mod identify;
mod ledger;
mod length;
mod outputs;
mod sweep;

pub use census::census;
pub use identify::identify;
pub use sweep::sweep;
