//! The `lifegrid` command: one file for each subcommand.

mod args;
mod bench;
mod devices;
mod golly;
mod interruption;
mod print;
mod program;
mod progress;
mod ranges;
mod rule;
mod run;
mod search;
mod search_args;
mod status;
mod values;
mod view;
mod world;

pub use program::run_command_line;
#[cfg(feature = "test-hooks")]
pub use program::run_command_line_from;
