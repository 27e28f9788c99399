//! The `lifegrid` command: one file for each subcommand.

mod args;
mod bench;
mod devices;
mod golly;
mod rule;
mod run;
mod view;
mod world;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};

use crate::error::{ErrorKind, Result};
use crate::text;

const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const INTERRUPTED: u8 = 130;

/// The whole `lifegrid` command. It is public only so that the binary can call it.
pub fn run_command_line() -> ExitCode {
    let parsed = Cli::try_parse();
    if (parsed.is_err() || cfg!(not(feature = "mpi"))) && is_following_rank() {
        return ExitCode::SUCCESS;
    }
    let cli = parsed.unwrap_or_else(|error| error.exit());
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    let outcome = match cli.command.unwrap_or(Command::View(cli.view)) {
        Command::View(args) => view::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Rule(args) => done(rule::run(&args)),
        Command::Devices => done(devices::run()),
        Command::Bench(args) => done(bench::run(&args)),
        Command::Completions { shell } => done(completions(shell)),
    };
    outcome.unwrap_or_else(|error| {
        if error.is_closed_pipe() {
            return ExitCode::SUCCESS;
        }
        tell("error", &error);
        ExitCode::from(if error.kind() == ErrorKind::Argument { WRONG_USAGE } else { FAILED })
    })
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

/// Prints a line of results. Unlike `println!`, it does not panic when the pipe has closed.
fn print(line: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// Prints a note or an error. File names and drivers' words may be in it, so it is cleaned.
fn tell(label: &str, message: impl Display) {
    _ = writeln!(
        io::stderr(),
        "{label}: {}",
        text::printable(&message.to_string().replace('\n', " "))
    );
}

/// Lines of a label and a value, with the values aligned and wrapped.
fn labelled(fields: &[(&str, String)]) -> String {
    const LABEL_WIDTH: usize = 12;
    const VALUE_WIDTH: usize = 88;
    let mut lines: Vec<String> = Vec::new();
    for (label, value) in fields {
        let mut line = format!("{label:LABEL_WIDTH$}");
        for word in value.split_inclusive([' ', '\n']) {
            let full = line.len() > LABEL_WIDTH
                && line.chars().count() + word.trim_end().len() > LABEL_WIDTH + VALUE_WIDTH;
            if full || line.ends_with('\n') {
                lines.push(std::mem::replace(&mut line, " ".repeat(LABEL_WIDTH)));
            }
            line += word;
        }
        lines.push(line);
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<&str>>().join("\n")
}
