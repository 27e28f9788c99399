//! `lifegrid view`, and `lifegrid` alone.

use std::process::ExitCode;

use super::args::ViewArgs;
use super::{INTERRUPTED, tell};
use crate::error::Result;
use crate::view::{self, Options};

pub fn run(args: &ViewArgs) -> Result<ExitCode> {
    let options = Options {
        windowed: args.windowed,
        paused: args.paused,
        report: |message| tell("note", message),
    };
    let interrupted = view::show(args.world.builder()?, options)?;
    Ok(if interrupted { ExitCode::from(INTERRUPTED) } else { ExitCode::SUCCESS })
}
