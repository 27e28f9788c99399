//! The simulation behind the window, with its edits and their undoing. It knows of no window.

mod edit;
pub mod files;
mod history;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use history::{Cells, History, Moment, Undo};

use crate::engine::EngineOptions;
use crate::error::{Error, Result};
use crate::format::{Format, Framing, Pattern, Provenance, Target};
use crate::grid::{Edges, Region, Size, Soup};
use crate::rule::Rule;
use crate::simulation::{Simulation, SimulationBuilder};

/// Generations for which a pattern gets room, when it has no grid of its own.
pub const PATTERN_ROOM: u64 = 255;
/// A larger grid is not searched for its pattern, put on the clipboard, or saved as RLE.
const MODEST_CELLS: u64 = 1 << 28;

pub struct Session {
    pub simulation: Simulation,
    /// Counts the times that `simulation` has been replaced.
    pub world: u64,
    /// Counts the times that all its cells have been.
    pub replacements: u64,
    /// Whether there is drawing that has not been saved.
    pub unsaved: bool,
    engine: EngineOptions,
    screen: Option<Size>,
    /// What going back to the start goes to. While there is none, this moment is the start.
    start: Option<Arc<Moment>>,
    history: History,
    /// The last cell of the stroke being drawn, and whether the stroke draws or erases.
    stroke: Option<([i64; 2], bool)>,
}

impl Session {
    pub fn new(builder: SimulationBuilder) -> Result<Self> {
        let engine = builder.engine.clone();
        let screen = builder.screen;
        let is_soup = matches!(builder.start, Some(crate::simulation::Start::Soup(_)));
        let simulation = builder.room_for(PATTERN_ROOM).build()?;
        let history = History::default();
        let mut session = Self {
            simulation,
            world: 0,
            replacements: 0,
            unsaved: false,
            engine,
            screen,
            start: None,
            history,
            stroke: None,
        };
        session.start = session
            .simulation
            .provenance
            .soup
            .filter(|_| is_soup)
            .map(|soup| session.moment(Cells::Soup(soup)));
        Ok(session)
    }

    fn builder(&self) -> SimulationBuilder {
        SimulationBuilder {
            engine: self.engine.clone(),
            screen: self.screen,
            ..SimulationBuilder::default()
        }
        .room_for(PATTERN_ROOM)
    }

    fn moment(&self, cells: Cells) -> Arc<Moment> {
        let simulation = &self.simulation;
        let provenance = simulation.provenance.clone();
        Arc::new(Moment {
            size: simulation.size(),
            edges: simulation.edges(),
            generation: simulation.generation(),
            provenance,
            cells,
        })
    }

    fn now(&mut self) -> Result<Arc<Moment>> {
        let cells = self.simulation.cells()?;
        Ok(self.moment(Cells::Grid(cells)))
    }

    pub fn advance(&mut self, generations: u64) -> Result<()> {
        if self.start.is_none() {
            self.start = Some(self.now()?);
        }
        self.simulation.advance(generations)
    }

    /// Everything needed to come back to this moment, if the grid has at most `most_cells`.
    fn undo_point(&mut self, most_cells: u64) -> Result<Option<Undo>> {
        if self.simulation.size().cells() > most_cells {
            return Ok(None);
        }
        Ok(Some(Undo::World {
            moment: self.now()?,
            start: self.start.clone(),
            rule: self.simulation.rule(),
            unsaved: self.unsaved,
        }))
    }

    /// Makes a change that replaces all the cells, and can be undone. If it fails, nothing changes.
    fn replace(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let undo = self.undo_point(history::LARGEST_UNDONE)?;
        change(self)?;
        match undo {
            Some(undo) => self.history.push(undo),
            None => self.history = History::default(),
        }
        self.replacements += 1;
        Ok(())
    }

    fn go_to(&mut self, moment: &Moment) -> Result<()> {
        if (moment.size, moment.edges) != (self.simulation.size(), self.simulation.edges()) {
            self.simulation = self
                .builder()
                .soup(Soup::EMPTY)
                .rule(self.simulation.rule())
                .size(moment.size)
                .edges(moment.edges)
                .build()?;
            self.world += 1;
        }
        match &moment.cells {
            Cells::Soup(soup) => self.simulation.refill(*soup, moment.generation)?,
            Cells::Grid(cells) => self.simulation.restore(cells, moment.generation)?,
        }
        self.simulation.provenance = moment.provenance.clone();
        Ok(())
    }

    /// Goes back to the start, keeping the rule.
    pub fn reset(&mut self) -> Result<()> {
        self.start.clone().map_or(Ok(()), |start| self.replace(|session| session.go_to(&start)))
    }

    /// Starts again from a soup, or with [`Soup::EMPTY`], from nothing.
    pub fn start_soup(&mut self, soup: Soup, size: Size, edges: Edges) -> Result<()> {
        let provenance =
            Provenance { soup: (soup != Soup::EMPTY).then_some(soup), ..Provenance::default() };
        let start =
            Arc::new(Moment { size, edges, generation: 0, provenance, cells: Cells::Soup(soup) });
        self.replace(|session| session.go_to(&start))?;
        self.start = Some(start);
        self.unsaved = false;
        Ok(())
    }

    /// Starts again from a pattern, with its own rule and grid.
    pub fn start_pattern(&mut self, pattern: Pattern) -> Result<()> {
        let simulation = self.builder().pattern(pattern).build()?;
        self.replace(|session| {
            session.simulation = simulation;
            session.start = None;
            session.unsaved = false;
            session.world += 1;
            Ok(())
        })
    }

    /// Opens a pattern file or a rule file, and says which it was.
    pub fn open(&mut self, path: &Path) -> Result<Opened> {
        // A table laid out as 8 rows of 64 is also a board, but is surely meant as a rule.
        let is_table =
            |pattern: &Pattern| pattern.header.frame.1 == 8 || pattern.header.frame.1 == 1;
        let is_text =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
        match (Pattern::open(path), Rule::open(path)) {
            (Ok(pattern), rule) if rule.is_err() || !is_table(&pattern) => {
                self.start_pattern(pattern).map(|()| Opened::Pattern)
            }
            (Err(as_pattern), Err(as_rule)) if is_text => {
                Err(as_pattern.advise(format_args!("nor is it a rule file ({as_rule})")))
            }
            (Err(as_pattern), Err(_)) => Err(as_pattern),
            (_, rule) => self.set_rule(rule?).map(|()| Opened::Rule),
        }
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
            Some(Undo::Cells(cells, alive)) => drop(self.set_cells(cells, alive)?),
            Some(Undo::World { moment, start, rule, unsaved }) => {
                self.go_to(&moment)?;
                self.simulation.set_rule(rule)?;
                self.start = start;
                self.unsaved = unsaved;
                self.replacements += 1;
            }
        }
        Ok(true)
    }

    /// The live cells' bounds, if there are any and the grid is small enough to search.
    pub fn pattern_bounds(&mut self) -> Result<Option<Region>> {
        if self.simulation.size().cells() > MODEST_CELLS {
            Ok(None)
        } else {
            self.simulation.document(Framing::default()).live_region()
        }
    }

    /// The pattern as RLE, without its grid, so that it can be pasted anywhere.
    pub fn as_rle(&mut self) -> Result<String> {
        if self.simulation.population()? > MODEST_CELLS / 16 {
            return Err(Error::argument(
                "the pattern is too large for the clipboard; save it instead",
            ));
        }
        let provenance =
            Provenance { plane_until: Some(u64::MAX), ..self.simulation.provenance.clone() };
        let mut rle: Vec<u8> = Vec::new();
        crate::format::Document {
            provenance: &provenance,
            ..self.simulation.document(Framing::default())
        }
        .write(Format::Rle, &mut rle)?;
        Ok(String::from_utf8_lossy(&rle).into_owned())
    }

    /// Saves under a new name, and returns it.
    pub fn save(&mut self) -> Result<PathBuf> {
        let extension = if self.simulation.size().cells() > MODEST_CELLS { "lgrid" } else { "rle" };
        let path = files::save_new(extension, |path| {
            Target::new(path)?.save(&mut self.simulation.document(Framing::default()))
        })?;
        self.unsaved = false;
        Ok(path)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opened {
    Pattern,
    Rule,
}

#[cfg(test)]
mod tests;
