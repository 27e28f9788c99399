//! Carrying out a command on one rank, and agreeing with the others on how it went.
//!
//! A rank that has failed still sends and receives everything that the command calls for, so that
//! no other rank waits for ever. The failure comes out when the command ends.

use std::num::NonZeroUsize;
use std::ops::Range;

use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use super::command::{Command, LEADER};
use super::job::Neighbourhood;
use super::share::Share;
use crate::engine::{Description, Domain, EngineOptions};
use crate::error::{Error, Result};
use crate::grid::bands;
use crate::memory;
use crate::rule::Rule;

/// The leader's end of a transfer of rows.
pub enum Rows<'a> {
    None,
    From(&'a [u32]),
    Into(&'a mut [u32]),
}

pub struct Rank {
    options: EngineOptions,
    /// The rows of every rank.
    pub runs: Vec<Range<u32>>,
    share: Option<Share>,
    pub notes: Vec<String>,
}

impl Rank {
    pub fn new(options: &EngineOptions) -> Self {
        Self {
            options: EngineOptions { cluster: false, ..options.clone() },
            runs: Vec::new(),
            share: None,
            notes: Vec::new(),
        }
    }

    pub fn describe(&mut self) -> Result<Description> {
        let ranks = self.runs.len();
        let own = self.share()?.engine.describe();
        Ok(Description { hardware: format!("{}, on rank 0 of {ranks}", own.hardware), ..own })
    }

    fn share(&mut self) -> Result<&mut Share> {
        self.share.as_mut().ok_or_else(|| Error::device("the rank has no grid"))
    }

    /// Has every rank carry a command out, and returns the number that each answers with.
    pub fn lead(&mut self, command: Command, rows: Rows<'_>) -> Result<Vec<u64>> {
        command.announce();
        self.carry_out(command, rows)
    }

    pub fn carry_out(&mut self, command: Command, rows: Rows<'_>) -> Result<Vec<u64>> {
        let outcome = match command {
            Command::Create(domain, rule) => self.create(domain, &rule).map(|()| 0),
            command => {
                let runs = self.runs.clone();
                self.share().and_then(|share| apply(share, &runs, command, rows))
            }
        };
        agree(outcome)
    }

    fn create(&mut self, domain: Domain, rule: &Rule) -> Result<()> {
        let world = SimpleCommunicator::world();
        let host = Neighbourhood::survey();
        let ranks = world.size() as u32;
        let height = domain.size.height();
        if ranks > height {
            return Err(Error::argument(format!(
                "{ranks} ranks are too many for a grid of {height} rows; each needs at least one"
            )));
        }
        self.runs = bands::split(0..height, ranks).collect();
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.options.turn = host.turn;
        self.options.cpu.threads.get_or_insert(
            NonZeroUsize::new(cores / host.ranks_on_cores).unwrap_or(NonZeroUsize::MIN),
        );
        let share =
            Share::new(domain, &self.runs, world.rank(), rule, &self.options, &mut self.notes)?;
        // Each rank has seen room for itself, but none has touched its memory yet.
        let Description { engine, is_software_adapter, .. } = share.engine.describe();
        if engine == "cpu" || is_software_adapter {
            let what = format!(
                "the share of a {} grid for the {} ranks on this host",
                domain.size, host.ranks_on_host
            );
            memory::require(share.engine.size().words() * 8 * host.ranks_on_host as u64, &what)?;
        }
        self.share = Some(share);
        Ok(())
    }
}

fn apply(share: &mut Share, runs: &[Range<u32>], command: Command, rows: Rows<'_>) -> Result<u64> {
    match command {
        Command::Population => return share.engine.population(),
        Command::Digest => return share.engine.digest().map(|digest| bytemuck::cast(digest.0)),
        Command::SetRule(rule) => share.set_rule(&rule),
        Command::Prepare(generations) => share.prepare(generations),
        Command::Step(generations) => share.step(generations),
        Command::Fill(soup) => share.engine.fill(soup),
        Command::Read(wanted, words) => read(share, runs, wanted, words, rows),
        Command::Write(wanted) => write(share, runs, wanted, rows),
        Command::Create(..) | Command::Quit => Ok(()),
    }
    .map(|()| 0)
}

/// Each rank that holds some of `wanted`, and which of them.
fn holders(runs: &[Range<u32>], wanted: &Range<u32>) -> Vec<(i32, Range<u32>)> {
    (0..).zip(runs).filter_map(|(rank, run)| Some((rank, bands::overlap(run, wanted)?))).collect()
}

fn read(
    share: &mut Share,
    runs: &[Range<u32>],
    wanted: Range<u32>,
    words: Range<usize>,
    mut rows: Rows<'_>,
) -> Result<()> {
    let world = SimpleCommunicator::world();
    let mut outcome = Ok(());
    for (holder, part) in holders(runs, &wanted) {
        let local =
            part.start - runs[holder as usize].start..part.end - runs[holder as usize].start;
        if let Rows::Into(out) = &mut rows {
            let out = &mut out[bands::span(&part, wanted.start, words.len())];
            if holder == LEADER {
                outcome = share.engine.read(local, words.clone(), out);
            } else {
                world.process_at_rank(holder).receive_into(out);
            }
        } else if holder == world.rank() {
            let mut out = vec![0; part.len() * words.len()];
            outcome = share.engine.read(local, words.clone(), &mut out);
            world.process_at_rank(LEADER).send(&out[..]);
        }
    }
    outcome
}

fn write(share: &mut Share, runs: &[Range<u32>], wanted: Range<u32>, rows: Rows<'_>) -> Result<()> {
    let world = SimpleCommunicator::world();
    let mut outcome = Ok(());
    for (holder, part) in holders(runs, &wanted) {
        let first_row = part.start - runs[holder as usize].start;
        if let Rows::From(words) = rows {
            let words = &words[bands::span(&part, wanted.start, share.engine.size().row_words())];
            if holder == LEADER {
                outcome = share.engine.write(first_row, words);
            } else {
                world.process_at_rank(holder).send(words);
            }
        } else if holder == world.rank() {
            outcome = share
                .engine
                .write(first_row, &world.process_at_rank(LEADER).receive_vec::<u32>().0);
        }
    }
    outcome
}

/// Every rank's answer, or on every rank the error of the first that failed.
fn agree(outcome: Result<u64>) -> Result<Vec<u64>> {
    let world = SimpleCommunicator::world();
    let own: [u64; 2] = outcome
        .as_ref()
        .map_or_else(|error| [1, error.to_string().len() as u64], |&answer| [0, answer]);
    let mut all: Vec<[u64; 2]> = vec![[0; 2]; world.size() as usize];
    world.all_gather_into(&own[..], all.as_flattened_mut());
    let Some(culprit) = all.iter().position(|&[failed, _]| failed == 1) else {
        return Ok(all.into_iter().map(|[_, answer]| answer).collect());
    };
    let mut message: Vec<u8> =
        outcome.as_ref().err().map(Error::to_string).unwrap_or_default().into_bytes();
    message.resize(all[culprit][1] as usize, 0);
    world.process_at_rank(culprit as i32).broadcast_into(&mut message[..]);
    match outcome {
        Err(own) if culprit == LEADER as usize => Err(own),
        _ => {
            Err(Error::device(String::from_utf8_lossy(&message)).at(format_args!("rank {culprit}")))
        }
    }
}
