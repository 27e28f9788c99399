//! A rule, an engine and a generation, and stepping them together.

use std::fmt::{self, Debug};
use std::time::{Duration, Instant};

use super::cancel::CancelToken;
use crate::engine::{
    CircuitCost, Contest, Domain, Engine, EngineInfo, EngineOptions, Entry, Outlook,
};
use crate::error::{Error, Result};
use crate::format::Provenance;
use crate::grid::{Edges, Size, Soup, Topology, copy_rows};
use crate::note::Notes;
use crate::rule::Rule;

/// A grid that evolves under a rule.
///
/// # Failures
///
/// The cells stay where they are stepped, which may be on a GPU, so even reading them can fail.
/// After an error of kind [`Device`](crate::ErrorKind::Device) they are lost, and the simulation
/// should be dropped. Any other error leaves it as it was, unless the function says otherwise.
pub struct Simulation {
    /// Holds the cells of `generation`, and has been given `rule` and `topology`.
    pub(super) engine: Box<dyn Engine>,
    /// What the engine was made from, for making another like it.
    pub(super) options: EngineOptions,
    pub(super) provenance: Provenance,
    pub(super) generation: u64,
    pub(super) notes: Notes,
    cancel: Option<CancelToken>,
    rule: Rule,
    topology: Topology,
    pub(super) effort: Effort,
    contest: Contest,
    /// Generations that take a noticeable moment, and no longer. It is a power of two.
    stride: u64,
}

/// The stepping done so far.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub generations: u64,
    pub time: Duration,
}

impl Effort {
    /// Generations a second.
    pub fn rate(self) -> f64 {
        self.generations as f64 / self.time.as_secs_f64().max(1e-9)
    }

    pub fn add(&mut self, generations: u64, time: Duration) {
        self.generations = self.generations.saturating_add(generations);
        self.time += time;
    }
}

/// Fails if that generation could not be counted.
pub fn generation_after(now: u64, generations: u64) -> Result<u64> {
    now.checked_add(generations).ok_or_else(|| {
        Error::argument(format!(
            "generation {now} plus {generations} is past the limit of 2^64 - 1"
        ))
    })
}

impl Simulation {
    /// An empty grid at generation 0.
    pub(super) fn empty(
        topology: Topology,
        rule: Rule,
        options: EngineOptions,
        cancel: Option<CancelToken>,
        mut notes: Notes,
    ) -> Result<Self> {
        let (engine, contest) =
            crate::engine::create(topology.checked()?, &rule, &options, &mut notes)?;
        Ok(Self {
            contest,
            engine,
            options,
            provenance: Provenance::default(),
            generation: 0,
            notes,
            cancel,
            rule,
            topology,
            effort: Effort::default(),
            stride: 1,
        })
    }

    /// An empty grid with this one's rule, engine options and cancel token.
    fn empty_like(&self, topology: Topology) -> Result<Self> {
        Self::empty(
            topology,
            self.rule,
            self.options.clone(),
            self.cancel.clone(),
            Notes::default(),
        )
    }

    /// An independent copy, at the same generation. It shares threads, device and cancel token with
    /// this one. Fails if there is no memory for it.
    pub fn try_clone(&mut self) -> Result<Self> {
        let mut copy = self.empty_like(self.topology())?;
        copy_rows(&mut *self.engine, &mut *copy.engine)?;
        copy.provenance = self.provenance.clone();
        copy.generation = self.generation;
        Ok(copy)
    }

    /// Runs this many generations, and returns when they are done.
    ///
    /// If it is [cancelled](CancelToken) on the way, [`generation`](Self::generation) says how far
    /// it got, and the cells are that generation's. Going past 2^64 - 1 is refused at the start.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let target = generation_after(self.generation, generations)?;
        self.expect(Outlook { generations, is_all: false });
        if self.cancel.is_none() && !self.contest.is_open() {
            return self.advance_at_once(generations);
        }
        self.prepare(generations)?;
        while self.generation < target {
            self.advance_briefly(target - self.generation)?;
        }
        Ok(())
    }

    /// The current generation. A pattern's file may start it above 0.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// Changes the rule for the generations to come. Only a device can make it fail.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.engine.set_rule(&rule)?;
        self.rule = rule;
        self.forget_speed();
        Ok(())
    }

    /// Lets `token` stop it from now on, in place of any that it had.
    pub fn set_cancel_token(&mut self, token: &CancelToken) {
        self.cancel = Some(token.clone());
    }

    /// The grid's size.
    pub fn size(&self) -> Size {
        self.engine.size()
    }

    /// What lies beyond the grid's border.
    pub fn edges(&self) -> Edges {
        self.topology.edges
    }

    /// The soup that it began as, with its seed, even if the seed was a fresh one. There is none
    /// for a pattern, or once a cell has been set.
    pub fn soup(&self) -> Option<Soup> {
        self.provenance.soup
    }

    /// The processor and the kernel that step it. With [`Processor::Auto`](crate::Processor::Auto),
    /// they may change as it runs.
    pub fn engine(&self) -> EngineInfo {
        self.engine.info()
    }

    /// What a user may want to know about how this was set up, such as that a pattern was moved.
    /// The wording may change between releases.
    pub fn notes(&self) -> &[String] {
        self.notes.sentences()
    }

    pub(crate) fn topology(&self) -> Topology {
        self.topology
    }

    pub(crate) fn circuit_cost(&self) -> Option<CircuitCost> {
        self.engine.circuit_cost()
    }

    /// The rows at which the engine has cut the grid into bands.
    pub(crate) fn seams(&self) -> Vec<u32> {
        self.engine.seams()
    }

    /// Says how many generations are sure to be run, which may repay moving to a GPU.
    pub(super) fn expect(&mut self, outlook: Outlook) {
        self.contest.expect(outlook);
    }

    /// Has the engine compile and tune for a run of this length, however it is then cut up.
    pub(super) fn prepare(&mut self, generations: u64) -> Result<()> {
        if generations > 0 {
            self.check_cancelled()?;
        }
        self.engine.prepare(generations, &mut self.notes)
    }

    pub(super) fn check_cancelled(&self) -> Result<()> {
        self.cancel.as_ref().map_or(Ok(()), CancelToken::check)
    }

    /// After a change of cells or rule, the engine may be far slower than it has been.
    pub(super) fn forget_speed(&mut self) {
        self.stride = 1;
        self.contest.forget();
    }

    /// Advances without looking at the cancel token. The generations must not overflow.
    pub(super) fn advance_at_once(&mut self, generations: u64) -> Result<()> {
        self.step(generations)?;
        self.generation += generations;
        Ok(())
    }

    /// Advances by at most `generations`, for a fraction of a second if a pass allows.
    pub(super) fn advance_briefly(&mut self, generations: u64) -> Result<()> {
        self.generation += self.step_briefly(generations)?;
        Ok(())
    }

    /// Steps the cells but not the generation. The caller puts them back, even after an error.
    pub(super) fn look_ahead(&mut self, mut generations: u64) -> Result<()> {
        while generations > 0 {
            generations -= self.step_briefly(generations)?;
        }
        Ok(())
    }

    /// Returns how many of the generations it stepped.
    fn step_briefly(&mut self, generations: u64) -> Result<u64> {
        self.check_cancelled()?;
        let stride = self.stride.max(self.engine.shortest_step());
        let stepped = generations.min(stride);
        match self.step(stepped)?.as_millis() {
            0..50 if stepped == stride => self.stride = stride.checked_mul(2).unwrap_or(stride),
            250.. => self.stride = stride.div_ceil(2),
            _ => {}
        }
        Ok(stepped)
    }

    /// Returns how long the stepping took, without any compiling.
    fn step(&mut self, generations: u64) -> Result<Duration> {
        let domain = Domain::whole(self.topology.as_shown());
        let entry = Entry { domain, rule: &self.rule, options: &self.options };
        self.contest.judge(&mut self.engine, &entry, &mut self.notes)?;
        self.engine.prepare(generations, &mut self.notes)?;
        let start = Instant::now();
        self.engine.step(generations)?;
        let took = start.elapsed();
        self.contest.record(generations, took);
        self.effort.add(generations, took);
        Ok(took)
    }
}

impl Debug for Simulation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rule, topology: Topology { edges, .. }, generation, .. } = self;
        write!(formatter, "Simulation({rule}, {} {edges}, generation {generation})", self.size())
    }
}
