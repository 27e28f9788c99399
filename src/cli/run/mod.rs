//! `lifegrid run`: a headless run, from checking its arguments to its summary.

mod command;
mod outputs;
mod plot;
mod progress;
mod recorder;
mod stats;
mod summary;

pub use command::run;
