//! `lifegrid view`, and `lifegrid` alone.

use super::args::ViewArgs;
use super::status::Status;
use crate::error::Result;
use crate::simulation::SimulationBuilder;

#[cfg(feature = "window")]
pub fn show(args: &ViewArgs, base: SimulationBuilder) -> Result<Status> {
    let options = crate::view::Options {
        windowed: args.windowed,
        paused: args.paused,
        adapter: args.world.adapter.clone(),
        report: |note| super::print::note(note.clone()),
    };
    let interrupted = crate::view::show(args.world.resolve(base)?.builder, options)?;
    Ok(if interrupted { Status::Interrupted } else { Status::Done })
}

#[cfg(not(feature = "window"))]
pub fn show(_: &ViewArgs, _: SimulationBuilder) -> Result<Status> {
    Err(crate::error::Error::argument(
        "this build has no window; use `lifegrid run`, or build it again without --no-default-features",
    ))
}
