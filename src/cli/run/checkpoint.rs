//! The snapshot that a run keeps up to date.

use std::time::{Duration, Instant};

use super::output::Output;
use super::plan::has_extension;
use crate::cli::args::RunArgs;
use crate::cli::print;
use crate::format::{Format, ReadOptions, WriteOptions};
use crate::simulation::World;

const USUAL_INTERVAL: Duration = Duration::from_secs(600);

pub struct Checkpoint {
    pub output: Output,
    interval: Duration,
    last_written: Instant,
    /// What the file holds, if this run wrote it.
    generation: Option<u64>,
    before: Before,
}

/// What the file held when the run began.
#[derive(Clone, Copy)]
enum Before {
    Nothing,
    /// What the run started from.
    Start,
    /// Another run, which had got this far. A file that is no snapshot counts as furthest.
    Other {
        generation: u64,
    },
}

impl Checkpoint {
    pub fn new(output: Output, args: &RunArgs) -> Self {
        let before = match output.existing() {
            None => Before::Nothing,
            Some(_) if output.is_pattern(args) => Before::Start,
            Some(file) => {
                print::note(format!(
                    "{} will be replaced; to resume from it, give it as the PATTERN. It will be kept as {}, unless this run finishes at least as far on",
                    output.path.display(),
                    output.name_for_earlier()
                ));
                let snapshot = ReadOptions::new().format(Format::Snapshot).open(file);
                Before::Other {
                    generation: snapshot.map_or(u64::MAX, |snapshot| snapshot.generation()),
                }
            }
        };
        let interval = args.checkpoint_every.unwrap_or(USUAL_INTERVAL);
        Self { output, interval, last_written: Instant::now(), generation: None, before }
    }

    pub fn is_due(&self) -> bool {
        self.last_written.elapsed() >= self.interval
    }

    pub fn save(&mut self, world: &mut dyn World) {
        let is_first_over_other =
            self.generation.is_none() && matches!(self.before, Before::Other { .. });
        self.output.attempt(|output| {
            let options =
                WriteOptions::new(Format::Snapshot).gzipped(has_extension(&output.path, "gz"));
            let mut file = output.create()?;
            world.write(&mut file, options)?;
            output.commit(file, is_first_over_other)?;
            self.generation = Some(world.generation());
            Ok(())
        });
        self.last_written = Instant::now();
    }

    pub fn finish(&mut self, world: &mut dyn World, is_finished: bool) {
        if self.generation != Some(world.generation()) {
            self.save(world);
        }
        if is_finished
            && matches!(self.before, Before::Other { generation } if generation <= world.generation())
        {
            self.output.drop_earlier();
        }
    }

    /// What there is to resume from, for a run that has failed.
    pub fn advice(&self) -> String {
        let path = self.output.path.display();
        match (self.generation, self.before) {
            (Some(generation), _) => {
                format!("the last checkpoint, {path}, holds generation {generation}")
            }
            (None, Before::Start) => {
                format!("the last checkpoint, {path}, is as it was when this run started")
            }
            (None, _) => format!("no checkpoint had been written to {path} yet"),
        }
    }
}
