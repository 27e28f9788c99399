//! `lifegrid run`: a headless run, from checking its arguments to its summary.

mod outputs;
mod plot;
mod progress;
mod recorder;
mod stats;
mod summary;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use outputs::Outputs;
use progress::Progress;
use recorder::Recorder;
use summary::Summary;

use super::args::RunArgs;
use super::{INTERRUPTED, tell};
use crate::engine::FULL_PASS;
use crate::error::{Error, Result};
use crate::simulation::stability::{Cycle, Watch};
use crate::simulation::verify::Verifier;
use crate::simulation::{Simulation, SimulationBuilder, Start};

pub fn run(args: &RunArgs) -> Result<ExitCode> {
    if args.mpi { on_cluster(args) } else { run_with(args, |_| {}) }
}

#[cfg(not(feature = "mpi"))]
fn on_cluster(_: &RunArgs) -> Result<ExitCode> {
    Err(Error::argument(
        "this build has no MPI; install an MPI library and libclang (on Debian or Ubuntu: libopenmpi-dev openmpi-bin \
         libclang-dev), then build with `cargo build --release --features mpi`",
    ))
}

/// Rank 0 does an ordinary run, on an engine that the other ranks serve.
#[cfg(feature = "mpi")]
fn on_cluster(args: &RunArgs) -> Result<ExitCode> {
    let job = crate::engine::cluster::Job::join()?;
    if job.is_leader() {
        if args.until_stable {
            return Err(Error::argument(
                "--until-stable keeps copies of the whole grid in one process, so it cannot be used with --mpi",
            ));
        }
        return run_with(args, |builder| builder.engine.cluster = true);
    }
    // A scheduler signals every rank. The leader decides when to stop, and needs the others to save.
    catch_signals()?;
    // The leader reports bad arguments.
    job.serve(&args.world.engine_builder().unwrap_or_default().engine);
    Ok(ExitCode::SUCCESS)
}

fn catch_signals() -> Result<Arc<AtomicBool>> {
    let stop: Arc<AtomicBool> = Arc::default();
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    Ok(stop)
}

fn run_with(args: &RunArgs, adjust: impl FnOnce(&mut SimulationBuilder)) -> Result<ExitCode> {
    let mut outputs = Outputs::check(args)?;
    let mut builder = args.world.builder()?;
    adjust(&mut builder);
    let generations = length(args, &builder)?;
    let mut simulation = builder.room_for(generations).build()?;
    simulation.notes().iter().for_each(|note| tell("note", note));
    let target = simulation.generation_after(generations)?;
    outputs.check_pictures(simulation.size())?;
    let watch = args.until_stable.then(|| Watch::new(&mut simulation)).transpose()?;
    simulation.engine.prepare(generations)?;
    let stop = catch_signals()?;
    let recorder = Recorder::open(args, &outputs, &mut simulation)?;

    let verifier = args.verify.then(Verifier::new);
    let mut run = Run { simulation, target, recorder, watch, verifier, cycle: None, stop: &stop };
    let checkpointing =
        run.advance(&mut outputs).map_err(|error| outputs.with_last_checkpoint(error))?;
    let Run { mut simulation, recorder, verifier, cycle, .. } = run;

    // A search for a repeat that was stopped has not shown that there is none.
    let is_undecided = args.until_stable && stop.load(Ordering::Relaxed);
    let finished = cycle.is_some() || (simulation.generation() == target && !is_undecided);
    // Every file is attempted, whatever became of the others.
    let recorded = recorder.finish(&mut simulation, finished);
    let saved = outputs.save(&mut simulation, checkpointing.is_ok());
    checkpointing.and(saved).and(recorded).map_err(|error| outputs.with_last_checkpoint(error))?;
    if !finished {
        tell("note", outputs.interruption(simulation.generation()));
    }
    let summary = Summary {
        cycle: args.until_stable.then_some(cycle),
        verified_regions: verifier.map(|verifier| verifier.regions),
        finished,
    };
    match summary.print(&mut simulation, args.json, outputs.prints_board) {
        Err(error) if !error.is_closed_pipe() => Err(error),
        _ => Ok(if finished { ExitCode::SUCCESS } else { ExitCode::from(INTERRUPTED) }),
    }
}

/// The number of generations to run.
fn length(args: &RunArgs, builder: &SimulationBuilder) -> Result<u64> {
    let Some(target) = args.to_generation else { return Ok(args.generations.unwrap_or_default()) };
    let Some(Start::Pattern(pattern)) = &builder.start else { return Ok(target) };
    let start = pattern.header.generation;
    let past = || {
        Error::argument(format!(
            "{} is at generation {start}, which is past --to-generation {target}",
            pattern.label()
        ))
    };
    target.checked_sub(start).ok_or_else(past)
}

struct Run<'a> {
    simulation: Simulation,
    target: u64,
    recorder: Recorder,
    watch: Option<Watch>,
    verifier: Option<Verifier>,
    cycle: Option<Cycle>,
    stop: &'a AtomicBool,
}

impl Run<'_> {
    /// Steps to the target, a repeat or a signal. The outer error means that the cells are lost.
    /// The inner one means that a file could not be written, and the cells can still be saved.
    fn advance(&mut self, outputs: &mut Outputs) -> Result<Result<()>> {
        let Self { simulation, target, recorder, watch, verifier, cycle, stop } = self;
        let progress = Progress::new(simulation, *target);
        while simulation.generation() < *target && cycle.is_none() && !stop.load(Ordering::Relaxed)
        {
            let now = simulation.generation();
            let sample = watch.as_ref().map_or(u64::MAX, |watch| watch.next_sample(now));
            let span = sample.min(recorder.next_sample(now)).min(*target) - now;
            match verifier {
                // The last pass is always checked.
                Some(verifier) if verifier.is_due() || *target - now <= FULL_PASS => {
                    verifier.advance(simulation, span)?
                }
                Some(_) => simulation
                    .advance_briefly(span.min((*target - now - 1) / FULL_PASS * FULL_PASS))?,
                None => simulation.advance_briefly(span)?,
            }
            progress.show(simulation);
            let mut written = recorder.observe(simulation);
            if written.is_ok() && outputs.is_checkpoint_due() {
                written = recorder.sync().and_then(|()| outputs.save_checkpoint(simulation));
            }
            if written.is_err() {
                return Ok(written);
            }
            if let Some(watch) = watch.as_mut().filter(|_| simulation.generation() == sample) {
                *cycle = watch.observe(simulation, stop)?;
            }
        }
        if let Some(watch) =
            watch.take().filter(|_| cycle.is_none() && simulation.generation() == *target)
        {
            *cycle = watch.conclude(simulation, stop)?;
        }
        Ok(Ok(()))
    }
}
