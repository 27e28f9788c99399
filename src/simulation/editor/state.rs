//! The editor's state, and the changes that replace a whole world.

use std::path::Path;
use std::sync::Arc;

use super::history::{Cells, Drawing, History, LARGEST_UNDONE, Moment, Undo};
use super::shelf::Shelved;
use crate::error::Result;
use crate::format::{Pattern, Provenance};
use crate::grid::{Location, Point, Soup, Topology};
use crate::rule::Rule;
use crate::simulation::builder::SimulationBuilder;
use crate::simulation::state::Simulation;

/// Every change that goes through the editor can be undone, within a budget of memory.
pub struct Editor {
    pub(super) simulation: Simulation,
    /// Builds the next pattern as the first one was built.
    template: SimulationBuilder,
    /// Counts the times that all the cells have been replaced.
    replacements: u64,
    drawing: Drawing,
    /// Unsaved drawings that have been replaced, oldest first. Undoing takes them back.
    shelf: Vec<Shelved>,
    /// What going back to the start goes to. While there is none, this moment is the start.
    pub(super) start: Option<Arc<Moment>>,
    pub(super) history: History,
    pub(super) stroke: Option<Stroke>,
}

/// A line that is being drawn.
#[derive(Clone, Copy)]
pub struct Stroke {
    pub last: Point,
    /// Whether it draws or erases.
    pub alive: bool,
}

impl Editor {
    pub fn new(builder: SimulationBuilder) -> Result<Self> {
        let template = builder.without_world();
        let soup = builder.given_soup();
        let simulation = builder.build()?;
        Ok(Self {
            start: soup.map(|soup| Moment::of(&simulation, Cells::Soup(soup))),
            simulation,
            template,
            replacements: 0,
            drawing: Drawing::Saved,
            shelf: Vec::new(),
            history: History::default(),
            stroke: None,
        })
    }

    /// The simulation, for reading and saving. A change that is made through it cannot be undone.
    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// A number that changes whenever all the cells are replaced.
    pub fn replacements(&self) -> u64 {
        self.replacements
    }

    /// Whether the cells as they are hold drawing that has not been saved.
    pub fn has_unsaved_drawing(&self) -> bool {
        self.drawing != Drawing::Saved
    }

    /// The latest drawing that was replaced without being saved.
    pub fn shelved(&self) -> Option<&Shelved> {
        self.shelf.last()
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        self.simulation.save(path)?;
        self.drawing = Drawing::Saved;
        Ok(())
    }

    /// Saves what [`Self::shelved`] gives, and takes it off the shelf.
    pub fn save_shelved(&mut self, path: &Path) -> Result<()> {
        self.shelf.last_mut().map_or(Ok(()), |shelved| shelved.save(path))?;
        self.shelf.pop();
        Ok(())
    }

    pub fn advance(&mut self, generations: u64) -> Result<()> {
        if self.start.is_none() {
            self.start = Some(self.now()?);
        }
        self.simulation.advance(generations)
    }

    /// Goes back to the start, keeping the rule.
    pub fn reset(&mut self) -> Result<()> {
        let Some(start) = self.start.clone() else { return Ok(()) };
        self.replace(Drawing::InStart, |editor| editor.go_to(&start))
    }

    /// Starts again from a soup, or with [`Soup::EMPTY`], from nothing.
    pub fn start_soup(&mut self, soup: Soup, topology: Topology) -> Result<()> {
        let provenance =
            Provenance { soup: (soup != Soup::EMPTY).then_some(soup), ..Provenance::default() };
        let start =
            Arc::new(Moment { topology, generation: 0, provenance, cells: Cells::Soup(soup) });
        self.replace(Drawing::Saved, |editor| editor.go_to(&start))?;
        self.start = Some(start);
        Ok(())
    }

    /// Starts again from a pattern, with its own rule and grid.
    pub fn start_pattern(&mut self, pattern: Pattern) -> Result<()> {
        let simulation = self.template.clone().pattern(pattern).build()?;
        self.replace(Drawing::Saved, |editor| {
            editor.simulation = simulation;
            editor.start = None;
            Ok(())
        })
    }

    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        if rule != self.simulation.rule() {
            self.history.push(Undo::Rule(self.simulation.rule()));
            self.simulation.set_rule(rule)?;
        }
        Ok(())
    }

    /// Undoes the last change, and says whether there was one.
    pub fn undo(&mut self) -> Result<bool> {
        self.stroke = None;
        match self.history.pop() {
            None => return Ok(false),
            Some(Undo::Rule(rule)) => self.simulation.set_rule(rule)?,
            Some(Undo::Cells { changed, were_alive }) => drop(self.paint(changed, were_alive)?),
            Some(Undo::World { moment, start, rule, drawing, shelved }) => {
                self.go_to(&moment)?;
                self.simulation.set_rule(rule)?;
                self.start = start;
                self.drawing = drawing;
                self.shelf.truncate(shelved);
                self.replacements += 1;
            }
        }
        Ok(true)
    }

    /// Returns the cells that changed.
    pub(super) fn paint(&mut self, cells: Vec<Location>, alive: bool) -> Result<Vec<Location>> {
        // What is drawn before the first generation is part of the start.
        self.start.take_if(|start| start.generation == self.simulation.generation());
        self.drawing = self.drawing.max(if self.start.is_none() {
            Drawing::InStart
        } else {
            Drawing::SinceStart
        });
        self.simulation.paint(cells, alive)
    }

    /// Everything needed to come back to this moment, if the grid has at most `most_cells`.
    pub(super) fn undo_point(&mut self, most_cells: u64) -> Result<Option<Undo>> {
        if self.simulation.size().cells() > most_cells {
            return Ok(None);
        }
        Ok(Some(Undo::World {
            moment: self.now()?,
            start: self.start.clone(),
            rule: self.simulation.rule(),
            drawing: self.drawing,
            shelved: self.shelf.len(),
        }))
    }

    fn now(&mut self) -> Result<Arc<Moment>> {
        let cells = self.simulation.cells()?;
        Ok(Moment::of(&self.simulation, Cells::Grid(cells)))
    }

    /// Makes a change that replaces all the cells, and can be undone. If it fails, nothing changes.
    /// Any more drawing than `survives` it goes on the shelf.
    fn replace(
        &mut self,
        survives: Drawing,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let undo = self.undo_point(LARGEST_UNDONE)?;
        let shelved =
            (self.drawing > survives).then(|| Shelved::of(&mut self.simulation)).transpose()?;
        change(self)?;
        self.shelf.extend(shelved);
        self.drawing = self.drawing.min(survives);
        match undo {
            Some(undo) => self.history.push(undo),
            None => self.history = History::default(),
        }
        self.replacements += 1;
        Ok(())
    }

    fn go_to(&mut self, moment: &Moment) -> Result<()> {
        if moment.topology != self.simulation.topology() {
            self.simulation = self.simulation.empty_like(moment.topology)?;
        }
        match &moment.cells {
            Cells::Soup(soup) => self.simulation.refill(*soup, moment.generation)?,
            Cells::Grid(cells) => self.simulation.restore(cells, moment.generation)?,
        }
        self.simulation.provenance = moment.provenance.clone();
        Ok(())
    }
}
