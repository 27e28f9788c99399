//! Settling a simulation's rule, grid and engine, and filling it.

use std::fmt::{self, Debug};
use std::num::NonZeroUsize;

use super::cancel::CancelToken;
use super::placement;
use super::state::Simulation;
use crate::engine::{EngineOptions, Hardware, Kernel, Processor};
use crate::error::{Error, ErrorKind, Result};
use crate::format::Pattern;
use crate::gpu::Gpu;
use crate::grid::{Edges, Grid, Size, Soup, Topology};
use crate::note::{Note, Notes, Remedy};
use crate::rule::{Rule, RuleSpec};

const DEFAULT_SIDE: u32 = 1024;
const DEFAULT_ROOM: u64 = 1023;

/// Where the first generation comes from.
#[derive(Clone)]
enum Start {
    Soup(Soup),
    Pattern(Box<Pattern>),
    Cells(Grid),
}

/// Describes a [`Simulation`]. Of [`pattern`](Self::pattern), [`soup`](Self::soup) and
/// [`cells`](Self::cells), the last one given counts.
#[derive(Clone, Default)]
#[must_use]
pub struct SimulationBuilder {
    start: Option<Start>,
    rule: Option<Rule>,
    size: Option<Size>,
    edges: Option<Edges>,
    room: Option<u64>,
    /// The size of a soup, and the least that a pattern gets, when none is given.
    screen: Option<Size>,
    cancel: Option<CancelToken>,
    engine: EngineOptions,
}

impl Simulation {
    /// Starts describing a simulation. With nothing set, it is a Life soup on a 1024x1024 torus.
    pub fn builder() -> SimulationBuilder {
        SimulationBuilder::default()
    }
}

impl SimulationBuilder {
    /// Starts from a pattern, placed as Golly would place it. It is never clipped.
    pub fn pattern(self, pattern: Pattern) -> Self {
        Self { start: Some(Start::Pattern(Box::new(pattern))), ..self }
    }

    /// Starts from a random soup. The default is one of density 0.5 with a fresh seed.
    pub fn soup(self, soup: Soup) -> Self {
        Self { start: Some(Start::Soup(soup)), ..self }
    }

    /// Starts from these cells, which also give the size.
    pub fn cells(self, cells: Grid) -> Self {
        Self { start: Some(Start::Cells(cells)), ..self }
    }

    /// The rule. The default is the pattern's, or else Life.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// The grid's size. The default is the pattern's own grid if it has one, the pattern with a
    /// margin if it has none, and 1024x1024 for a soup.
    pub fn size(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }

    /// The edges. The default is the pattern's, or else a torus.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges: Some(edges), ..self }
    }

    /// Gives a pattern with no grid the margin to run this many generations as on the unbounded
    /// plane. The margin stops at 4096 cells. The default is 1023 generations.
    pub fn room_for(self, generations: u64) -> Self {
        Self { room: Some(generations), ..self }
    }

    /// The processor that steps the grid.
    pub fn processor(mut self, processor: Processor) -> Self {
        self.engine.processor = processor;
        self
    }

    /// The GPU kernel. Any but [`Kernel::Auto`] implies [`Processor::Gpu`].
    pub fn kernel(mut self, kernel: Kernel) -> Self {
        self.engine.kernel = kernel;
        self
    }

    /// The GPU whose name contains `name`, in any letter case, or that has this number in
    /// `lifegrid devices`. Implies [`Processor::Gpu`].
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.engine.adapter = Some(name.into());
        self
    }

    /// The CPU engine's threads. The default is one for each core.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.engine.cpu.threads = Some(threads);
        self
    }

    /// Takes threads and a device from `hardware`. The default is to start them afresh.
    pub fn hardware(mut self, hardware: &Hardware) -> Self {
        self.engine.hardware = hardware.clone();
        self
    }

    /// Lets `token` stop the simulation while it steps.
    pub fn cancel_token(self, token: &CancelToken) -> Self {
        Self { cancel: Some(token.clone()), ..self }
    }

    /// Allocates the grid and fills it. A failure leaves nothing behind.
    pub fn build(self) -> Result<Simulation> {
        match &self.start {
            None => self.build_soup(Soup::new(Soup::fresh_seed(), 0.5)?),
            Some(Start::Soup(soup)) => self.build_soup(*soup),
            Some(Start::Cells(cells)) => self.build_cells(cells),
            Some(Start::Pattern(pattern)) => self.build_pattern(pattern),
        }
    }

    /// Uses a device that is open already. [`Processor::Auto`] takes it from the start, unless
    /// it is too slow for a grid that is being watched.
    pub(crate) fn device(mut self, gpu: &Gpu) -> Self {
        self.engine.device = Some(gpu.clone());
        self
    }

    /// For a grid that is watched as it runs. It never stalls to compile, and unless it has a size,
    /// it covers at least a `screen` of cells.
    pub(crate) fn interactive(mut self, screen: Size) -> Self {
        self.engine.gpu.is_interactive = true;
        Self { screen: Some(screen), ..self }
    }

    /// Whether to tune the circuit kernel before any run, however short.
    pub(crate) fn always_tuned(mut self, always_tune: bool) -> Self {
        self.engine.gpu.always_tune = always_tune;
        self
    }

    /// Spreads the grid over the ranks of the job that this process leads.
    #[cfg(feature = "mpi")]
    pub(crate) fn on_cluster(mut self) -> Self {
        self.engine.cluster = true;
        self
    }

    /// Holds and steps a part of the leader's grid, on this engine, until the leader is done.
    #[cfg(feature = "mpi")]
    pub(crate) fn serve(self, job: &crate::engine::cluster::Job) {
        job.serve(&self.engine);
    }

    #[cfg(feature = "test-hooks")]
    pub(crate) fn with_engine_options(mut self, change: impl FnOnce(&mut EngineOptions)) -> Self {
        change(&mut self.engine);
        self
    }

    /// The same engine, screen and room, for another world.
    pub(super) fn without_world(&self) -> Self {
        let Self { room, screen, .. } = *self;
        Self {
            room,
            screen,
            cancel: self.cancel.clone(),
            engine: self.engine.clone(),
            ..Self::default()
        }
    }

    /// The soup that was given, if one was.
    pub(super) fn given_soup(&self) -> Option<Soup> {
        match self.start {
            Some(Start::Soup(soup)) => Some(soup),
            _ => None,
        }
    }

    /// An empty grid. `own` is what a pattern says, which counts where nothing else was set.
    fn build_empty(&self, size: Size, own: Option<RuleSpec>, notes: Notes) -> Result<Simulation> {
        let rule = self.rule.or(own.map(|spec| spec.rule)).unwrap_or_else(Rule::life);
        let edges = self.edges.or_else(|| Some(own?.grid?.edges)).unwrap_or_default();
        Simulation::empty(
            Topology { size, edges },
            rule,
            self.engine.clone(),
            self.cancel.clone(),
            notes,
        )
    }

    fn build_soup(&self, soup: Soup) -> Result<Simulation> {
        let size = self.size.or(self.screen).unwrap_or(Size::clamped(DEFAULT_SIDE, DEFAULT_SIDE));
        let mut simulation = self.build_empty(size, None, Notes::default())?;
        simulation.refill(soup, 0)?;
        simulation.provenance.soup = Some(soup);
        Ok(simulation)
    }

    fn build_cells(&self, cells: &Grid) -> Result<Simulation> {
        let own_size = cells.size();
        if let Some(size) = self.size.filter(|&size| size != own_size) {
            return Err(Error::argument(format!(
                "the cells are {own_size}, but the size was set to {size}"
            )));
        }
        let mut simulation = self.build_empty(own_size, None, Notes::default())?;
        simulation.restore(cells, 0)?;
        Ok(simulation)
    }

    fn build_pattern(&self, pattern: &Pattern) -> Result<Simulation> {
        let header = pattern.header();
        // A rule that is overridden need not be usable, and does not take the pattern off its grid.
        let own = match pattern.rule_spec().transpose() {
            Err(_) if self.rule.is_some() => None,
            own => own?,
        };
        let own_grid = own.and_then(|spec| spec.grid);
        let mut notes = Notes::default();
        header.notes.iter().for_each(|note| notes.push(format!("{}: {note}", pattern.label())));
        let placed = match self.size.or(own_grid.map(|grid| grid.size)) {
            Some(size) => placement::on_grid(pattern, size, &mut notes)?,
            None => placement::with_margin(
                pattern,
                self.room.unwrap_or(DEFAULT_ROOM),
                self.screen,
                &mut notes,
            )?,
        };
        let mut simulation =
            self.build_empty(placed.size, own, notes).map_err(|error| match error.kind() {
                ErrorKind::Memory => error.at(pattern.label()),
                _ => error,
            })?;

        let inverted = pattern.is_inverted_under(&simulation.rule());
        if inverted && header.follows_golly {
            simulation.notes.push(
                "Golly stores this B0 rule's cells inverted, so they have been inverted back",
            );
        }
        if inverted {
            simulation.engine.fill(Soup::FULL)?;
        }
        pattern.load(&mut *simulation.engine, placed.offset, inverted)?;
        simulation.generation = header.generation;
        simulation.provenance = header.provenance.clone();

        if own_grid != Some(simulation.topology()) {
            let margin = placed.margin.filter(|_| self.edges.is_none());
            simulation.provenance.plane_until =
                margin.map(|margin| header.generation.saturating_add(margin - 1));
        } else if let Some(last) = header.provenance.plane_until
            && header.generation.saturating_add(self.room.unwrap_or_default()) > last
        {
            let fact = format!(
                "the snapshot's {} grid matches the unbounded plane only up to generation {last}",
                placed.size
            );
            simulation.notes.push(Note { fact, remedy: Some(Remedy::LargerGrid) });
        }
        Ok(simulation)
    }
}

impl Debug for SimulationBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("SimulationBuilder");
        fields
            .field("rule", &self.rule)
            .field("size", &self.size)
            .field("edges", &self.edges)
            .finish_non_exhaustive()
    }
}
