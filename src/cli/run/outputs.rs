//! The files of a run: checked before the first generation, and written at checkpoints and the end.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::cli::args::RunArgs;
use crate::cli::print;
use crate::error::{Error, Located, Result};
use crate::format::{Format, Framing, Scale, Target, WriteOptions};
use crate::grid::Size;
use crate::simulation::Simulation;
use crate::sys::AtomicFile;

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(600);

pub struct Outputs {
    files: Vec<Target>,
    pub animations: Vec<PathBuf>,
    /// Whether `-o -` was given.
    pub prints_board: bool,
    pub framing: Framing,
    checkpoint: Option<Checkpoint>,
}

struct Checkpoint {
    target: Target,
    interval: Duration,
    last_written: Instant,
    /// What the file holds, if this run wrote it.
    generation: Option<u64>,
    /// Whether the run started from the file, which then holds something to go back to.
    is_start: bool,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// A spelling of a path under which two names for one file are equal.
fn identity(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let through_folder =
        || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
    path.canonicalize().ok().or_else(through_folder).unwrap_or(absolute)
}

impl Outputs {
    pub fn check(args: &RunArgs) -> Result<Self> {
        let named = || args.outputs.iter().filter(|path| *path != Path::new("-"));
        let animations: Vec<PathBuf> =
            named().filter(|path| has_extension(path, "gif")).cloned().collect();
        let framing = Framing { region: args.region, scale: args.scale };
        let mut files: Vec<Target> = Vec::new();
        for path in named().filter(|path| !animations.contains(path)) {
            files.push(Target::new(path).map_err(|error| error.advise("or .gif"))?.framed(framing));
        }

        let has_pictures = !animations.is_empty() || files.iter().any(Target::is_picture);
        if !has_pictures && (args.scale.is_some() || args.region.is_some()) {
            return Err(Error::argument(
                "--scale and --region apply to pictures; add -o FILE.png or -o FILE.gif",
            ));
        }
        if args.every.is_some()
            && animations.is_empty()
            && args.stats.is_none()
            && args.plot.is_none()
        {
            return Err(Error::argument(
                "--every spaces samples; add --stats FILE.csv, --plot FILE.svg or -o FILE.gif",
            ));
        }
        if let Some(plot) = args.plot.as_ref().filter(|plot| !has_extension(plot, "svg")) {
            return Err(Error::argument("--plot writes SVG, so its name must end in .svg")
                .at(plot.display()));
        }
        let input = args.world.pattern.as_deref().map(identity);
        if let Some(path) = &args.checkpoint
            && Target::new(path).is_ok_and(|target| target.options.format != Format::Snapshot)
        {
            return Err(Error::argument(
                "a checkpoint is a snapshot; give it the extension .lgrid",
            )
            .at(path.display()));
        }
        // An output may replace the input, or be the checkpoint too. These hold something else.
        let records: Vec<&PathBuf> = args.stats.iter().chain(&args.plot).collect();
        let everything = || named().chain(&args.checkpoint).chain(records.iter().copied());
        for record in &records {
            if everything()
                .map(|path| identity(path))
                .chain(input.clone())
                .filter(|path| *path == identity(record))
                .count()
                > 1
            {
                return Err(
                    Error::argument("it is given for two different purposes").at(record.display())
                );
            }
        }
        for path in everything() {
            AtomicFile::check(path).at(format_args!("cannot write {}", path.display()))?;
        }

        let checkpoint = args.checkpoint.as_ref().map(|path| {
            AtomicFile::remove_abandoned(path);
            let is_start = input == Some(identity(path));
            if path.exists() && !is_start {
                print::note(format!(
                    "{} will be replaced; to resume from it, give it as the PATTERN",
                    path.display()
                ));
            }
            let options = WriteOptions::new(Format::Snapshot).gzipped(has_extension(path, "gz"));
            let target = Target { path: path.clone(), options };
            let interval = args.checkpoint_every.unwrap_or(CHECKPOINT_INTERVAL);
            Checkpoint {
                target,
                interval,
                last_written: Instant::now(),
                generation: None,
                is_start,
            }
        });
        Ok(Self {
            prints_board: named().count() < args.outputs.len(),
            files,
            animations,
            framing,
            checkpoint,
        })
    }

    /// Fails if a picture cannot be drawn, and says when one will be shrunk.
    pub fn check_pictures(&self, grid: Size) -> Result<()> {
        for file in &self.files {
            if let Some(scale) = file
                .scale(grid)?
                .filter(|&scale| scale != Scale::ONE && self.framing.scale.is_none())
            {
                print::note(format!(
                    "{} is shaded by density at a scale of {scale}; --scale and --region change that",
                    file.path.display()
                ));
            }
        }
        Ok(())
    }

    pub fn is_checkpoint_due(&self) -> bool {
        self.checkpoint
            .as_ref()
            .is_some_and(|checkpoint| checkpoint.last_written.elapsed() >= checkpoint.interval)
    }

    pub fn save_checkpoint(&mut self, simulation: &mut Simulation) -> Result<()> {
        if let Some(checkpoint) = self
            .checkpoint
            .as_mut()
            .filter(|checkpoint| checkpoint.generation != Some(simulation.generation()))
        {
            simulation.save_as(&checkpoint.target)?;
            checkpoint.generation = Some(simulation.generation());
            checkpoint.last_written = Instant::now();
        }
        Ok(())
    }

    /// Writes every file that it can, and returns the first failure.
    pub fn save(&mut self, simulation: &mut Simulation, with_checkpoint: bool) -> Result<()> {
        let checkpoint = if with_checkpoint { self.save_checkpoint(simulation) } else { Ok(()) };
        let results: Vec<Result<()>> =
            self.files.iter().map(|file| simulation.save_as(file)).collect();
        checkpoint.and(results.into_iter().collect())
    }

    /// Adds to an error what there is to resume from.
    pub fn with_last_checkpoint(&self, error: Error) -> Error {
        let Some(Checkpoint { target, generation, is_start, .. }) = &self.checkpoint else {
            return error;
        };
        let path = target.path.display();
        match generation {
            Some(generation) => error
                .advise(format_args!("the last checkpoint, {path}, holds generation {generation}")),
            None if *is_start => error.advise(format_args!(
                "the last checkpoint, {path}, is as it was when this run started"
            )),
            None => error.advise(format_args!("no checkpoint had been written to {path} yet")),
        }
    }

    /// What to say after a signal.
    pub fn interruption(&self, generation: u64) -> String {
        let targets =
            self.checkpoint.iter().map(|checkpoint| &checkpoint.target).chain(&self.files);
        let names: Vec<String> = targets.map(|target| target.path.display().to_string()).collect();
        match names.len() {
            0 => format!("interrupted at generation {generation}"),
            1 => format!("interrupted; {} holds generation {generation}", names[0]),
            _ => format!("interrupted; {} hold generation {generation}", names.join(" and ")),
        }
    }
}
