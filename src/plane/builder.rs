//! Settling a plane's rule and first cells.

use std::num::NonZeroUsize;

use super::state::Plane;
use super::stepper::{Patience, Stepper};
use crate::error::{Error, Result};
use crate::format::{Pattern, Provenance};
use crate::grid::{Axis, Grid, Point, ReadRows, Size, Soup, Space, Strip};
use crate::note::Notes;
use crate::quadtree::PlaneCells;
use crate::rule::Rule;
use crate::simulation::{
    CancelToken, Effort, Hardware, Processor, SimulationBuilder, Start, World, placement,
};
use crate::sys::memory::Budget;

/// Describes a [`Plane`]. Of [`pattern`](Self::pattern) and [`cells`](Self::cells), the last one
/// given counts.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PlaneBuilder(pub(crate) SimulationBuilder);

impl Plane {
    /// Starts describing a plane. With nothing set, it is empty, and its rule is Life.
    pub fn builder() -> PlaneBuilder {
        PlaneBuilder::default()
    }
}

impl PlaneBuilder {
    /// Starts from a pattern, at its file's coordinates or else around the origin.
    ///
    /// If its rule names a tube or a strip, as `B3/S23:T0,20` does, the plane is that. Any finite
    /// grid that it names is ignored.
    pub fn pattern(self, pattern: Pattern) -> Self {
        Self(self.0.pattern(pattern))
    }

    /// Starts from these cells. The origin is their cell (width / 2, height / 2).
    pub fn cells(self, cells: Grid) -> Self {
        Self(self.0.cells(cells))
    }

    /// The rule. The default is the pattern's, or else Life.
    pub fn rule(self, rule: Rule) -> Self {
        Self(self.0.rule(rule))
    }

    /// The most bytes that it may take. The default is half of what is available. With less than
    /// it would like, it is slower.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self(self.0.memory(bytes))
    }

    /// The threads for a large, chaotic pattern. The default is one for each core.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self(self.0.threads(threads))
    }

    /// Takes threads from `hardware`. The default is to start them afresh.
    pub fn hardware(self, hardware: &Hardware) -> Self {
        Self(self.0.hardware(hardware))
    }

    /// Lets `token` stop the plane while it steps.
    pub fn cancel_token(self, token: &CancelToken) -> Self {
        Self(self.0.cancel_token(token))
    }

    /// Loads the cells.
    pub fn build(self) -> Result<Plane> {
        if !self.0.engine.suits_plane() {
            return Err(Error::argument(
                "the unbounded plane, a tube and a strip run on one machine's CPU; a GPU or a cluster needs a finite grid",
            ));
        }
        let budget = Budget::new(self.0.memory);
        let strip = self.0.space.and_then(Space::strip);
        let rule = self.0.rule_given(None);
        match &self.0.start {
            None => self.assemble(PlaneCells::default(), rule, strip, budget),
            Some(Start::Cells(cells)) => {
                self.assemble(centred(&mut &*cells, &budget)?, rule, strip, budget)
            }
            Some(Start::Soup(soup)) => {
                let mut plane =
                    self.assemble(self.soup(*soup, strip, &budget)?, rule, strip, budget)?;
                plane.provenance.soup = Some(*soup);
                Ok(plane)
            }
            Some(Start::Pattern(pattern)) => self.build_pattern(pattern, budget),
        }
    }

    /// The same cells as on a grid, which is no broader than the strip.
    fn soup(&self, soup: Soup, strip: Option<Strip>, budget: &Budget) -> Result<PlaneCells> {
        let usual = self.0.soup_size();
        let size = match strip {
            None => usual,
            Some(Strip { across: Axis::X, breadth, .. }) => Size::new(breadth, usual.height())?,
            Some(Strip { across: Axis::Y, breadth, .. }) => Size::new(usual.width(), breadth)?,
        };
        let grid = self.0.without_world().soup(soup).size(size).processor(Processor::Cpu);
        centred(&mut grid.build()?, budget)
    }

    fn build_pattern(&self, pattern: &Pattern, budget: Budget) -> Result<Plane> {
        let description = &self.0;
        let header = pattern.header();
        let mut notes = Notes::default();
        let own = description.own_rule(pattern, &mut notes)?;
        let rule = description.rule_given(own);
        let strip = description.space.or(own.map(|spec| spec.space)).and_then(Space::strip);
        let position = match strip {
            Some(strip) => placement::on_strip(pattern, strip, &mut notes)?,
            None => placement::on_plane(pattern),
        };
        let tree = pattern.to_tree(position, &budget)?;
        let cells = PlaneCells { tree, live_background: pattern.is_inverted_under(&rule) };
        let mut plane = self.assemble(cells, rule, strip, budget)?;
        plane.generation = header.generation;
        plane.provenance = header.provenance.clone();
        plane.notes = notes;

        // Only a headless run that has not asked for the plane by name has a nominal grid.
        let is_implied =
            description.space.is_none() && strip.is_none() && description.screen.is_none();
        match (description.room.filter(|_| is_implied), header.plane) {
            (None, _) => plane.provenance.plane_until = None,
            (Some(_), Some(saved)) => plane.nominal = saved.nominal,
            (Some(generations), None) => {
                if let Some((grid, margin)) = placement::nominal_grid(pattern, generations) {
                    plane.nominal = Some(grid);
                    plane.provenance.plane_until =
                        Some(header.generation.saturating_add(margin - 1));
                }
            }
        }
        Ok(plane)
    }

    fn assemble(
        &self,
        cells: PlaneCells,
        rule: Rule,
        strip: Option<Strip>,
        budget: Budget,
    ) -> Result<Plane> {
        let mut stepper = Stepper::new(cells, rule, strip, self.0.engine.clone(), budget)?;
        if self.0.screen.is_some() {
            stepper.patience = Patience::WATCHED;
        }
        Ok(Plane {
            stepper,
            generation: 0,
            goal: 0,
            nominal: None,
            provenance: Provenance::default(),
            notes: Notes::default(),
            cancel: self.0.cancel.clone(),
            effort: Effort::default(),
        })
    }
}

fn centred(cells: &mut dyn ReadRows, budget: &Budget) -> Result<PlaneCells> {
    let corner = Point::default() - cells.size().origin();
    PlaneCells::of_grid(cells, corner, budget)
}

/// The plane or a finite grid, whichever a description is for.
pub fn build_any(description: SimulationBuilder) -> Result<Box<dyn World>> {
    Ok(if description.is_for_plane() {
        Box::new(PlaneBuilder(description).build()?)
    } else {
        Box::new(description.build()?)
    })
}
