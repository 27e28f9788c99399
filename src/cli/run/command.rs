//! The order of a run: check, build, step, save and sum up.

use std::io::{self, Write};

use super::earlier_stats::Resumption;
use super::outputs::Outputs;
use super::plan::Plan;
use super::summary::Summary;
use crate::cli::args::RunArgs;
use crate::cli::interruption::Interruption;
use crate::cli::print;
use crate::cli::progress::Progress;
use crate::cli::status::Status;
use crate::cli::world::{Setting, tell_how_to_repeat};
use crate::error::{Error, ErrorKind, Located, Result};
use crate::format::{Pattern, ReadOptions};
use crate::grid::Size;
use crate::plane::PlaneBuilder;
use crate::rule::RuleSpec;
use crate::simulation::{Checks, Ending, Run, SimulationBuilder, World};
use crate::sys::{Destination, text};

pub fn run(args: &RunArgs, base: SimulationBuilder) -> Result<Status> {
    if args.quiet {
        print::be_quiet();
    }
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
    crate::sys::signals::on_request_to_quit(|_| {})?;
    // The leader reports bad arguments.
    args.world.with_engine(base).unwrap_or_default().serve(&job);
    Ok(Status::Done)
}

fn run_here(args: &RunArgs, base: SimulationBuilder) -> Result<Status> {
    let interruption = Interruption::watch()?;
    let plan = Plan::check(args)?;
    let Setting { builder, pattern } = args.world.resolve(base, ReadOptions::new())?;
    let soup_size = builder.soup_size();
    let generations = length(args, pattern.as_ref())?;
    let builder = builder.room_for(generations).cancel_token(&interruption.token);
    let job = Prepared { args, interruption, plan, pattern, generations, soup_size };
    if builder.is_for_plane() {
        run_world(PlaneBuilder(builder).build()?, job)
    } else {
        run_world(builder.build()?, job)
    }
}

/// Everything about a run but its world.
struct Prepared<'a> {
    args: &'a RunArgs,
    interruption: Interruption,
    plan: Plan,
    pattern: Option<Pattern>,
    generations: u64,
    soup_size: Size,
}

fn run_world(mut world: impl World, job: Prepared<'_>) -> Result<Status> {
    let Prepared { args, interruption, plan, pattern, generations, soup_size } = job;
    if let Some(soup) = world.soup().filter(|_| pattern.is_none() && args.world.seed.is_none()) {
        tell_how_to_repeat(soup, soup_size, RuleSpec { rule: world.rule(), space: world.space() });
    }
    let mut notes_told = tell_notes(&world, 0);
    let checks = Checks { until_stable: args.until_stable, verify: args.verify };
    let mut run = Run::new(&mut world, generations, checks)?;
    let resumption = Resumption {
        is_from_snapshot: pattern.as_ref().is_some_and(Pattern::is_snapshot),
        is_same_grid: pattern.is_some_and(|pattern| match world.space().grid() {
            Some(grid) => pattern.grid_size() == Some(grid.size),
            None => pattern.header().plane.is_some(),
        }),
        can_copy: !args.mpi,
        generations,
    };
    let mut outputs = Outputs::start(plan, args, resumption, &mut world)?;
    interruption.start();

    let summary_goes_to = if outputs.takes_standard_output() {
        Destination::StandardError
    } else {
        Destination::StandardOutput
    };
    // Beside data, a summary in words is only a courtesy.
    let is_summary_owed =
        args.json || summary_goes_to == Destination::StandardOutput && !args.quiet;
    let is_unwanted = |outputs: &Outputs| {
        !args.verify && outputs.are_unwanted(Some(&summary_goes_to).filter(|_| is_summary_owed))
    };
    let progress = Progress::new(generations, "generations");
    let first_generation = world.generation();
    // If an output fails, the cells can still be saved to the others. If stepping fails they are
    // lost, unless the plane has only run out of memory.
    let mut step = || -> Result<Option<Ending>> {
        while !outputs.has_failed() && !is_unwanted(&outputs) {
            let pause_at = outputs.next_sample(world.generation());
            if let Some(ending) = run.proceed(&mut world, pause_at)? {
                return Ok(Some(ending));
            }
            if world.notes_with_remedies().len() > notes_told {
                notes_told = progress.suspended(|| tell_notes(&world, notes_told));
            }
            progress.show_with(world.generation() - first_generation, || speed(&world));
            outputs.observe(&mut world)?;
        }
        Ok(None)
    };
    let (ending, shortage) = match step() {
        Ok(ending) => (ending, None),
        Err(error) if error.kind() == ErrorKind::Memory && world.space().grid().is_none() => {
            (None, Some(error))
        }
        Err(error) => return Err(outputs.with_last_checkpoint(error)),
    };
    drop(progress);

    let is_finished = matches!(ending, Some(Ending::Finished | Ending::Repeated(_)));
    outputs.finish(&mut world, is_finished).map_err(|error| outputs.with_last_checkpoint(error))?;
    tell_notes(&world, notes_told);
    if !is_finished && (ending.is_some() || shortage.is_some() || outputs.has_failed()) {
        let how = if ending.is_some() { "interrupted" } else { "stopped early" };
        print::note(outputs.where_it_stopped(how, world.generation()));
    }
    outputs.report(shortage)?;
    let status = if ending == Some(Ending::Cancelled) { Status::Interrupted } else { Status::Done };
    // A reader of the data that has gone away wants no summary in words either.
    let has_lost_reader = !is_summary_owed && outputs.has_lost_a_reader();
    let is_wanted = !has_lost_reader && (args.json || !args.quiet);
    let Some(ending) = ending.filter(|_| is_wanted) else { return Ok(status) };
    let summary = Summary {
        measured: outputs.measure(&mut world)?,
        ending,
        until_stable: args.until_stable,
        verified_regions: run.verified_regions(),
    };
    let text = summary.text(&mut world, args.json)?;
    let printed = match summary_goes_to {
        Destination::StandardError => writeln!(io::stderr(), "{text}"),
        _ => writeln!(io::stdout(), "{text}"),
    };
    match printed {
        // A signal may have come from a terminal that has closed.
        Err(error) if is_finished && error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).at("cannot write the summary")
        }
        _ => Ok(status),
    }
}

fn speed(world: &dyn World) -> String {
    let rate = world.effort().rate();
    match world.space().grid() {
        Some(grid) => format!("{} cells/s", text::si(rate * grid.size.cells() as f64)),
        None => format!("{} a second", text::si(rate)),
    }
}

/// Prints the notes after the first `told`, and returns how many there are.
fn tell_notes(world: &dyn World, told: usize) -> usize {
    world.notes_with_remedies()[told..].iter().cloned().for_each(print::note);
    world.notes_with_remedies().len()
}

/// The number of generations to run.
fn length(args: &RunArgs, pattern: Option<&Pattern>) -> Result<u64> {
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
