//! Settling a simulation's rule, grid and engine, and filling it.

use std::fmt::{self, Debug};
use std::num::NonZeroUsize;

use super::{Effort, Simulation, placement};
use crate::engine::{self, Domain, EngineOptions, Kernel, Processor};
use crate::error::{Error, Result};
use crate::format::{Pattern, Provenance};
use crate::grid::{Edges, Grid, Size, Soup, copy_rows};
use crate::rule::{Rule, RuleSpec};

const DEFAULT_SIDE: u32 = 1024;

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
    pub(crate) rule: Option<RuleSpec>,
    pub(crate) size: Option<Size>,
    pub(crate) edges: Option<Edges>,
    pub(crate) room: Option<u64>,
    /// The size of a soup, and the least that a pattern gets, when none is given.
    pub(crate) screen: Option<Size>,
    pub(crate) engine: EngineOptions,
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
        Self { rule: Some(RuleSpec { rule, grid: None }), ..self }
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

    /// The GPU whose name contains `name`, in any letter case. Implies [`Processor::Gpu`].
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.engine.adapter = Some(name.into());
        self
    }

    /// The CPU engine's threads. The default is one for each core.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.engine.cpu.threads = Some(threads);
        self
    }

    /// Allocates the grid and fills it.
    pub fn build(self) -> Result<Simulation> {
        let fresh: Start;
        let start = match &self.start {
            Some(start) => start,
            None => {
                fresh = Start::Soup(Soup::new(Soup::fresh_seed(), 0.5)?);
                &fresh
            }
        };
        match start {
            Start::Pattern(pattern) => self.build_pattern(pattern),
            Start::Soup(soup) => {
                let default_size = self.screen.unwrap_or(Size::clamped(DEFAULT_SIDE, DEFAULT_SIDE));
                let mut simulation = self.build_empty(
                    self.rule,
                    self.given_size(self.rule).unwrap_or(default_size),
                    Vec::new(),
                )?;
                simulation.engine.fill(*soup)?;
                simulation.provenance.soup = Some(*soup);
                Ok(simulation)
            }
            Start::Cells(cells) => {
                if let Some(size) = self.size.filter(|&size| size != cells.size()) {
                    return Err(Error::argument(format!(
                        "the cells are {}, but the size was set to {size}",
                        cells.size()
                    )));
                }
                let mut simulation = self.build_empty(self.rule, cells.size(), Vec::new())?;
                copy_rows(&mut &*cells, &mut *simulation.engine)?;
                Ok(simulation)
            }
        }
    }

    fn given_size(&self, rule: Option<RuleSpec>) -> Option<Size> {
        self.size.or_else(|| Some(rule?.grid?.0))
    }

    fn build_empty(
        &self,
        spec: Option<RuleSpec>,
        size: Size,
        mut notes: Vec<String>,
    ) -> Result<Simulation> {
        let rule = spec.map_or_else(Rule::life, |spec| spec.rule);
        let edges = self.edges.or_else(|| Some(spec?.grid?.1)).unwrap_or_default();
        let engine =
            engine::create(Domain { size, edges, first_row: 0 }, &rule, &self.engine, &mut notes)?;
        Ok(Simulation {
            engine,
            provenance: Provenance::default(),
            rule,
            edges,
            generation: 0,
            notes,
            effort: Effort::default(),
            stride: 1,
        })
    }

    fn build_pattern(&self, pattern: &Pattern) -> Result<Simulation> {
        let header = &pattern.header;
        let spec = match (self.rule, pattern.rule()) {
            // Another rule does not take the pattern off its grid.
            (Some(given), Some(Ok(own))) => {
                Some(RuleSpec { grid: given.grid.or(own.grid), ..given })
            }
            (Some(given), _) => Some(given),
            (None, own) => own.transpose()?,
        };
        let mut notes: Vec<String> =
            header.notes.iter().map(|note| format!("{}: {note}", pattern.label())).collect();
        let placed = match self.given_size(spec) {
            Some(size) => placement::on_grid(pattern, size, &mut notes),
            None => {
                placement::with_margin(pattern, self.room.unwrap_or(1023), self.screen, &mut notes)
            }
        }?;
        let mut simulation =
            self.build_empty(spec, placed.size, notes).map_err(|error| match error.kind() {
                crate::ErrorKind::Memory => error.at(pattern.label()),
                _ => error,
            })?;

        let inverted = header.follows_golly && simulation.rule.golly_inverts(header.generation);
        if inverted {
            simulation.notes.push(
                "Golly stores this B0 rule's cells inverted, so they have been inverted back"
                    .into(),
            );
            simulation.engine.fill(Soup::FULL)?;
        }
        pattern.load(&mut *simulation.engine, placed.offset, inverted)?;

        simulation.generation = header.generation;
        simulation.provenance = header.provenance.clone();
        let own_grid = pattern.rule().and_then(|rule| rule.ok()?.grid);
        if own_grid != Some((placed.size, simulation.edges)) {
            let margin = placed.margin.filter(|_| self.edges.is_none());
            simulation.provenance.plane_until =
                margin.map(|margin| header.generation.saturating_add(margin - 1));
        }
        let end = header.generation.saturating_add(self.room.unwrap_or_default());
        let outgrown =
            simulation.provenance.plane_until.filter(|&last| placed.margin.is_none() && end > last);
        simulation.notes.extend(outgrown.map(|last| {
            format!("the snapshot's {} grid matches the unbounded plane only up to generation {last}; --size gives more room", placed.size)
        }));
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
