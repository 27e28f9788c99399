//! `lifegrid view`, and `lifegrid` alone.

use super::args::ViewArgs;
use super::status::Status;
use crate::error::Result;
use crate::simulation::SimulationBuilder;

#[cfg(feature = "window")]
pub fn show(args: &ViewArgs, base: SimulationBuilder) -> Result<Status> {
    use crate::format::ReadOptions;
    use crate::view::{self, Options, Saver, Start};

    /// A longer file is read behind a progress bar. A shorter one is checked before a window opens.
    const QUICKLY_READ: u64 = 1 << 20;

    let world = args.world.clone();
    let file = world.pattern.clone().filter(|path| path.is_file());
    let options = Options {
        windowed: args.windowed,
        paused: args.paused,
        saver: match args.tour {
            true => Saver::Tour,
            false if world.pattern.is_none() && world.seed.is_none() => Saver::Soups,
            false => Saver::Off,
        },
        file: file.clone(),
        adapter: world.adapter.clone(),
        report: |note| super::print::note(note.clone()),
        report_soup: super::world::tell_how_to_repeat,
    };
    let is_long =
        file.and_then(|path| path.metadata().ok()).is_some_and(|file| file.len() > QUICKLY_READ);
    let start: Start = if is_long {
        Box::new(move |meter| Ok(world.resolve(base, ReadOptions::new().metered(meter))?.builder))
    } else {
        let builder = world.resolve(base, ReadOptions::new())?.builder;
        Box::new(|_| Ok(builder))
    };
    Ok(if view::show(start, options)? { Status::Interrupted } else { Status::Done })
}

#[cfg(not(feature = "window"))]
pub fn show(_: &ViewArgs, _: SimulationBuilder) -> Result<Status> {
    Err(crate::error::Error::argument(
        "this build has no window; use `lifegrid run`, or build it again without --no-default-features",
    ))
}
