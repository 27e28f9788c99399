//! The engine that the leader's simulation runs on.

use super::command::Command;
use super::rank::{Payload, Rank};
use crate::engine::info::EngineInfo;
use crate::engine::interface::{Domain, Engine};
use crate::engine::options::EngineOptions;
use crate::error::Result;
use crate::grid::{Digest, ReadRows, Size, Soup, WordRegion, WriteRows};
use crate::note::Notes;
use crate::rule::Rule;
use crate::sys::AsText;

/// The leader's view of the whole grid. It must stay on the thread that joined the job.
pub struct ClusterEngine {
    rank: Rank,
    size: Size,
    /// Rank 0's, as of the last change of rule.
    info: EngineInfo,
    shortest_step: u64,
}

impl ClusterEngine {
    pub fn new(
        domain: Domain,
        rule: &Rule,
        options: &EngineOptions,
        notes: &mut Notes,
    ) -> Result<Self> {
        let mut rank = Rank::new(options);
        let create = Command::Create {
            size: AsText(domain.size),
            edges: AsText(domain.edges),
            rule: AsText(*rule),
        };
        rank.lead(create, Payload::None)?;
        rank.notes.all().iter().for_each(|note| notes.push(note.clone()));
        let shortest_step = rank.slab()?.engine.shortest_step();
        Ok(Self { info: rank.info()?, shortest_step, rank, size: domain.size })
    }

    fn order(&mut self, command: Command) -> Result<Vec<u64>> {
        self.rank.lead(command, Payload::None)
    }
}

impl Engine for ClusterEngine {
    fn info(&self) -> EngineInfo {
        self.info.clone()
    }

    fn set_rule(&mut self, rule: &Rule) -> Result<()> {
        self.order(Command::SetRule(AsText(*rule)))?;
        self.info = self.rank.info()?;
        Ok(())
    }

    fn prepare(&mut self, generations: u64, _: &mut Notes) -> Result<()> {
        self.order(Command::Prepare(generations)).map(drop)
    }

    fn step(&mut self, generations: u64) -> Result<()> {
        self.order(Command::Step(generations)).map(drop)
    }

    fn shortest_step(&self) -> u64 {
        self.shortest_step
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        self.order(Command::Fill { seed: soup.seed(), density: AsText(soup.density()) }).map(drop)
    }

    fn population(&mut self) -> Result<u64> {
        Ok(self.order(Command::Population)?.into_iter().sum())
    }

    fn digest(&mut self) -> Result<Digest> {
        Ok(self
            .order(Command::Digest)?
            .into_iter()
            .map(Digest::from_u64)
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

    fn read(&mut self, region: &WordRegion, out: &mut [u32]) -> Result<()> {
        self.rank.lead(Command::Read(region.clone()), Payload::Into(out)).map(drop)
    }
}

impl WriteRows for ClusterEngine {
    fn write(&mut self, region: &WordRegion, words: &[u32]) -> Result<()> {
        self.rank.lead(Command::Write(region.clone()), Payload::From(words)).map(drop)
    }
}
