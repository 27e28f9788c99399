//! Long work with outputs: a run of one world, a sweep of many, and a census of soups.
//!
//! A job owns its files, its checkpoints and its resuming. A front end describes it, and words the
//! events and the report that come back.

mod census;
mod census_files;
mod common;
mod recording;
mod run;
mod sweep;

pub use census::{Census, CensusBuilder, CensusReport, CensusRules};
pub use common::{Event, Shard};
pub use run::{Run, RunEnding, RunLength, RunReport};
pub use sweep::{Seeds, Sweep, SweepReport};
