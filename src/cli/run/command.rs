//! The order of a run: check, build, step, save and sum up.

use super::outputs::Outputs;
use super::progress::Progress;
use super::recorder::Recorder;
use super::summary::Summary;
use crate::cli::args::RunArgs;
use crate::cli::print;
use crate::cli::status::Status;
use crate::cli::world::World;
use crate::error::{Error, Result};
use crate::format::Pattern;
use crate::simulation::{CancelToken, Checks, Ending, Run, Simulation, SimulationBuilder};

pub fn run(args: &RunArgs, base: SimulationBuilder) -> Result<Status> {
    if args.mpi { run_on_cluster(args, base) } else { run_here(args, base) }
}

#[cfg(not(feature = "mpi"))]
fn run_on_cluster(_: &RunArgs, _: SimulationBuilder) -> Result<Status> {
    Err(Error::argument(
        "this build has no MPI; install an MPI library and libclang (on Debian or Ubuntu: libopenmpi-dev openmpi-bin \
         libclang-dev), then build with `cargo build --release --features mpi`",
    ))
}

/// Rank 0 does an ordinary run, on an engine that the other ranks serve.
#[cfg(feature = "mpi")]
fn run_on_cluster(args: &RunArgs, base: SimulationBuilder) -> Result<Status> {
    let job = crate::simulation::Job::join()?;
    if job.is_leader() {
        if args.until_stable {
            return Err(Error::argument(
                "--until-stable keeps copies of the whole grid in one process, so it cannot be used with --mpi",
            ));
        }
        return run_here(args, base.on_cluster());
    }
    // A scheduler signals every rank. The leader decides when to stop, and needs the others to save.
    CancelToken::new().cancel_on_interrupt()?;
    // The leader reports bad arguments.
    args.world.with_engine(base).unwrap_or_default().serve(&job);
    Ok(Status::Done)
}

fn run_here(args: &RunArgs, base: SimulationBuilder) -> Result<Status> {
    let mut outputs = Outputs::check(args)?;
    let World { builder, pattern } = args.world.resolve(base)?;
    let generations = length(args, pattern)?;
    let token = CancelToken::new();
    let mut simulation = builder.room_for(generations).cancel_token(&token).build()?;
    simulation.notes_with_remedies().iter().cloned().for_each(print::note);
    outputs.check_pictures(simulation.size())?;
    let checks = Checks { until_stable: args.until_stable, verify: args.verify };
    let mut run = Run::new(&mut simulation, generations, checks)?;
    token.cancel_on_interrupt()?;
    let mut recorder = Recorder::open(args, &outputs, &mut simulation)?;

    let progress = Progress::new(&simulation, generations);
    // If a file fails, the cells can still be saved to the others. If stepping fails, they are lost.
    let ending: Result<Ending> = loop {
        let pause_at = recorder.next_sample(simulation.generation());
        let proceeded = run.proceed(&mut simulation, pause_at);
        if let Some(ending) = proceeded.map_err(|error| outputs.with_last_checkpoint(error))? {
            break Ok(ending);
        }
        progress.show(&simulation);
        if let Err(error) = record(&mut simulation, &mut recorder, &mut outputs) {
            break Err(error);
        }
    };
    drop(progress);

    let finished = matches!(ending, Ok(Ending::Finished | Ending::Repeated(_)));
    let recorded = recorder.finish(&mut simulation, finished);
    let saved = outputs.save(&mut simulation, ending.is_ok());
    let outcome = ending.and_then(|ending| saved.and(recorded).map(|()| ending));
    let ending = outcome.map_err(|error| outputs.with_last_checkpoint(error))?;
    if !finished {
        print::note(outputs.interruption(simulation.generation()));
    }
    let summary = Summary {
        ending,
        until_stable: args.until_stable,
        verified_regions: run.verified_regions(),
    };
    match summary.print(&mut simulation, args.json, outputs.prints_board) {
        Err(error) if !error.is_closed_pipe() => Err(error),
        _ => Ok(if finished { Status::Done } else { Status::Interrupted }),
    }
}

/// Takes whatever sample and checkpoint are due.
fn record(
    simulation: &mut Simulation,
    recorder: &mut Recorder,
    outputs: &mut Outputs,
) -> Result<()> {
    recorder.observe(simulation)?;
    if outputs.is_checkpoint_due() {
        recorder.sync()?;
        outputs.save_checkpoint(simulation)?;
    }
    Ok(())
}

/// The number of generations to run.
fn length(args: &RunArgs, pattern: Option<Pattern>) -> Result<u64> {
    let Some(target) = args.to_generation else { return Ok(args.generations.unwrap_or_default()) };
    let Some(pattern) = pattern else { return Ok(target) };
    let start = pattern.generation();
    target.checked_sub(start).ok_or_else(|| {
        let label = pattern.label();
        Error::argument(format!(
            "{label} is at generation {start}, which is past --to-generation {target}"
        ))
    })
}
