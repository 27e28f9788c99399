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
use crate::grid::{Edges, Grid, Size, Soup, Space, Topology};
use crate::note::{Note, Notes, Remedy};
use crate::rule::{Rule, RuleSpec};
use crate::sys::memory::Budget;

const DEFAULT_SIDE: u32 = 1024;
const DEFAULT_ROOM: u64 = 1023;

/// Where the first generation comes from.
#[derive(Clone)]
pub enum Start {
    Soup(Soup),
    Pattern(Box<Pattern>),
    Cells(Grid),
}

/// Describes a [`Simulation`]. Of [`pattern`](Self::pattern), [`soup`](Self::soup) and
/// [`cells`](Self::cells), the last one given counts.
#[derive(Clone, Default)]
#[must_use]
pub struct SimulationBuilder {
    pub(crate) start: Option<Start>,
    pub(crate) rule: Option<Rule>,
    pub(crate) size: Option<Size>,
    edges: Option<Edges>,
    /// What a rule's suffix or the command line has asked for, beyond `size` and `edges`.
    pub(crate) space: Option<Space>,
    pub(crate) memory: Option<u64>,
    pub(crate) room: Option<u64>,
    /// The size of a soup, and the least that a pattern gets, when none is given.
    pub(crate) screen: Option<Size>,
    pub(crate) cancel: Option<CancelToken>,
    pub(crate) engine: EngineOptions,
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

    /// Takes a grid's size and edges, or asks for the plane or a strip of it.
    pub(crate) fn space(self, space: Space) -> Self {
        let builder = Self { space: Some(space), ..self };
        match space.grid() {
            Some(grid) => builder.size(grid.size).edges(grid.edges),
            None => builder,
        }
    }

    /// The most bytes that the cells may take.
    pub(crate) fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Whether the plane was asked for, or else the pattern is meant for it and nothing says no.
    pub(crate) fn is_for_plane(&self) -> bool {
        let asks_for_grid = self.size.is_some() || self.edges.is_some();
        match (self.space, &self.start) {
            (Some(Space::Plane), _) => true,
            (Some(Space::Strip(_)), _) => !asks_for_grid,
            (_, Some(Start::Pattern(pattern))) => {
                pattern.is_for_plane() && !asks_for_grid && self.engine.suits_plane()
            }
            _ => false,
        }
    }

    /// The size of a soup.
    pub(crate) fn soup_size(&self) -> Size {
        self.size.or(self.screen).unwrap_or(Size::clamped(DEFAULT_SIDE, DEFAULT_SIDE))
    }

    /// What a pattern says of its rule and grid. `notes` gains what its reader had to say.
    pub(crate) fn own_rule(
        &self,
        pattern: &Pattern,
        notes: &mut Notes,
    ) -> Result<Option<RuleSpec>> {
        let said = pattern.header().notes.iter();
        said.for_each(|note| notes.push(format!("{}: {note}", pattern.label())));
        // A rule that is overridden need not be usable, and does not take the pattern off its grid.
        let own = match pattern.rule_spec().transpose() {
            Err(_) if self.rule.is_some() => None,
            own => own?,
        };
        if pattern.header().follows_golly && pattern.is_inverted_under(&self.rule_given(own)) {
            notes.push(
                "Golly stores this B0 rule's cells inverted, so they have been inverted back",
            );
        }
        Ok(own)
    }

    /// `own` is what a pattern says, which counts where nothing else was set.
    pub(crate) fn rule_given(&self, own: Option<RuleSpec>) -> Rule {
        self.rule.or(own.map(|spec| spec.rule)).unwrap_or_else(Rule::life)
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
    pub(crate) fn without_world(&self) -> Self {
        let Self { room, screen, memory, .. } = *self;
        Self {
            room,
            screen,
            memory,
            cancel: self.cancel.clone(),
            engine: self.engine.clone(),
            ..Self::default()
        }
    }

    /// The soup that was given, if one was.
    pub(crate) fn given_soup(&self) -> Option<Soup> {
        match self.start {
            Some(Start::Soup(soup)) => Some(soup),
            _ => None,
        }
    }

    /// An empty grid. `own` is what a pattern says, which counts where nothing else was set.
    fn build_empty(&self, size: Size, own: Option<RuleSpec>, notes: Notes) -> Result<Simulation> {
        let suggested = match self.space.or(own.map(|spec| spec.space)).unwrap_or_default() {
            Space::Grid(grid) => Topology { size, ..grid },
            Space::Strip(strip) if !strip.is_tube => Topology::new(size, Edges::Dead),
            Space::Strip(_) | Space::Plane => Topology::new(size, Edges::Torus),
        };
        let topology = match self.edges {
            Some(edges) if edges != suggested.edges => Topology::new(size, edges),
            _ => suggested,
        };
        let budget = Budget::new(self.memory);
        if self.memory.is_some() && !budget.allows(size.words() * 8) {
            return Err(budget.exceeded(&format!("a {size} grid")));
        }
        Simulation::empty(
            topology,
            self.rule_given(own),
            self.engine.clone(),
            self.cancel.clone(),
            notes,
        )
    }

    fn build_soup(&self, soup: Soup) -> Result<Simulation> {
        let mut simulation = self.build_empty(self.soup_size(), None, Notes::default())?;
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
        let mut notes = Notes::default();
        let own = self.own_rule(pattern, &mut notes)?;
        let own_space = own.map(|spec| spec.space).unwrap_or_default();
        let own_grid = own_space.grid();
        pattern.check_fits_a_grid()?;
        let placed = match self.size.or(own_grid.map(|grid| grid.size)) {
            Some(size) => placement::on_grid(pattern, size, &mut notes)?,
            None if let (Space::Strip(strip), None) = (own_space, self.edges) => {
                let cause = format!(
                    "its {} is unbounded, so it runs only on the plane, unless it is given a size",
                    strip.name()
                );
                return Err(Error::rule(cause).at(pattern.label()));
            }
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
