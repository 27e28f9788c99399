//! One grid across the ranks of an MPI job.
//!
//! Rank 0 runs the ordinary program on a [`ClusterEngine`], which broadcasts each call as a
//! command. Every rank, 0 included, carries it out on its own run of rows, using the same engines
//! as a single process. So files, statistics and checkpoints know nothing of MPI.

mod command;
mod job;
mod rank;
mod share;

use std::ops::Range;

use command::Command;
pub use job::Job;
use rank::{Rank, Rows};

use super::{Description, Domain, Engine, EngineOptions};
use crate::error::Result;
use crate::grid::{Digest, ReadRows, Size, Soup, WriteRows};
use crate::rule::Rule;

/// The leader's view of the whole grid. It must stay on the thread that joined the [`Job`].
pub struct ClusterEngine {
    rank: Rank,
    size: Size,
    description: Description,
}

impl ClusterEngine {
    pub fn new(
        domain: Domain,
        rule: &Rule,
        options: &EngineOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut rank = Rank::new(options);
        rank.lead(Command::Create(domain, *rule), Rows::None)?;
        notes.append(&mut rank.notes);
        Ok(Self { description: rank.describe()?, rank, size: domain.size })
    }

    fn order(&mut self, command: Command) -> Result<Vec<u64>> {
        self.rank.lead(command, Rows::None)
    }
}

impl Engine for ClusterEngine {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn set_rule(&mut self, rule: &Rule) -> Result<()> {
        self.order(Command::SetRule(*rule))?;
        self.description = self.rank.describe()?;
        Ok(())
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        self.order(Command::Prepare(generations)).map(drop)
    }

    fn step(&mut self, generations: u64) -> Result<()> {
        self.order(Command::Step(generations)).map(drop)
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        self.order(Command::Fill(soup)).map(drop)
    }

    fn population(&mut self) -> Result<u64> {
        Ok(self.order(Command::Population)?.into_iter().sum())
    }

    fn digest(&mut self) -> Result<Digest> {
        Ok(self
            .order(Command::Digest)?
            .into_iter()
            .map(|part| Digest(bytemuck::cast(part)))
            .fold(Digest::default(), Digest::plus))
    }

    fn seams(&self) -> Vec<u32> {
        self.rank.runs[1..].iter().map(|rows| rows.start).collect()
    }
}

impl ReadRows for ClusterEngine {
    fn size(&self) -> Size {
        self.size
    }

    fn read(&mut self, rows: Range<u32>, words: Range<usize>, out: &mut [u32]) -> Result<()> {
        self.rank.lead(Command::Read(rows, words), Rows::Into(out)).map(drop)
    }
}

impl WriteRows for ClusterEngine {
    fn write(&mut self, first_row: u32, words: &[u32]) -> Result<()> {
        let rows = first_row..first_row + (words.len() / self.size.row_words()) as u32;
        self.rank.lead(Command::Write(rows), Rows::From(words)).map(drop)
    }
}
