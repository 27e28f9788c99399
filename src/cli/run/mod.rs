//! `lifegrid run`: a headless run, from checking its arguments to its summary.

mod checkpoint;
mod command;
mod earlier_stats;
mod film;
mod measures;
mod output;
mod outputs;
mod plan;
mod plot;
mod stats;
mod summary;

pub use command::run;
