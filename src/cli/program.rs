//! From the arguments to a subcommand, and from its outcome to an exit status.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use super::args::{Cli, Command};
use super::status::Status;
use super::{bench, devices, print, rule, run, search, view};
use crate::error::{ErrorKind, Result};
use crate::simulation::{Simulation, SimulationBuilder};
use crate::sys::panics;

/// The whole `lifegrid` command. It is public only so that the binary can call it.
pub fn run_command_line() -> ExitCode {
    run_command_line_from(Simulation::builder())
}

/// The whole command, with every simulation built on top of `base`.
pub fn run_command_line_from(base: SimulationBuilder) -> ExitCode {
    panics::silence_caught();
    let parsed = Cli::try_parse();
    if (parsed.is_err() || cfg!(not(feature = "mpi"))) && is_following_rank() {
        return ExitCode::SUCCESS;
    }
    let cli = parsed.unwrap_or_else(|error| error.exit());
    let done = |result: Result<()>| result.map(|()| Status::Done);
    let outcome = match cli.command.unwrap_or(Command::View(cli.view)) {
        Command::View(args) => view::show(&args, base),
        Command::Run(args) => run::run(&args, base),
        Command::Sweep(args) => search::sweep(&args, base),
        Command::Identify(args) => done(search::identify(&args)),
        Command::Census(args) => search::census(&args),
        Command::Rule(args) => done(rule::run(&args)),
        Command::Devices => done(devices::run()),
        Command::Bench(args) => done(bench::run(&args, &base)),
        Command::Completions { shell } => done(completions(shell)),
    };
    let status = outcome.unwrap_or_else(|error| {
        if error.is_closed_pipe() {
            return Status::Done;
        }
        print::error(&error);
        if error.kind() == ErrorKind::Argument { Status::WrongUsage } else { Status::Failed }
    });
    ExitCode::from(status as u8)
}

/// Whether a launcher started this as a rank other than 0, which leaves complaints to rank 0.
fn is_following_rank() -> bool {
    let rank = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok());
    rank.is_some_and(|rank| rank != "0") && std::env::args_os().any(|argument| argument == "--mpi")
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script: Vec<u8> = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "lifegrid", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
