//! The editor's state, and the changes that replace a whole world.

use std::path::Path;
use std::sync::Arc;

use super::history::{Drawing, History, LARGEST_UNDONE, Moment, Undo};
use super::shelf::Shelved;
use crate::error::Result;
use crate::format::{Pattern, Provenance, Target};
use crate::grid::{Edges, Place, Soup, Space, Topology};
use crate::plane::build_any;
use crate::quadtree::PlaneCells;
use crate::rule::Rule;
use crate::simulation::{Contents, SimulationBuilder, World};

/// Every change that goes through the editor can be undone, within a budget of memory.
pub struct Editor {
    pub(super) world: Box<dyn World>,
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
    pub last: Place,
    /// Whether it draws or erases.
    pub alive: bool,
}

impl Editor {
    pub fn new(builder: SimulationBuilder) -> Result<Self> {
        let template = builder.without_world();
        let soup = builder.given_soup();
        let world = build_any(builder)?;
        let soup = soup.filter(|_| world.space().grid().is_some());
        Ok(Self {
            start: soup.map(|soup| Moment::of(&*world, Contents::Soup(soup))),
            world,
            template,
            replacements: 0,
            drawing: Drawing::Saved,
            shelf: Vec::new(),
            history: History::default(),
            stroke: None,
        })
    }

    /// The world, for reading and saving. A change that is made through it cannot be undone.
    pub fn world(&mut self) -> &mut dyn World {
        &mut *self.world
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
        Target::new(path)?.save(|out, options| self.world.write(out, options))?;
        self.drawing = Drawing::Saved;
        Ok(())
    }

    /// Saves what [`Self::shelved`] gives, and takes it off the shelf.
    pub fn save_shelved(&mut self, path: &Path) -> Result<()> {
        self.shelf.last_mut().map_or(Ok(()), |shelved| shelved.save(path))?;
        self.shelf.pop();
        Ok(())
    }

    pub fn space(&self) -> Space {
        self.world.space()
    }

    /// The world, for stepping.
    pub fn world_to_step(&mut self) -> Result<&mut dyn World> {
        if self.start.is_none() {
            self.start = Some(self.now()?);
        }
        Ok(self.world())
    }

    /// The grid for a new soup: this one, or in place of the plane, a torus that fills the screen.
    pub fn soup_topology(&self) -> Topology {
        let screen = Topology::new(self.template.soup_size(), Edges::Torus);
        self.world.space().grid().unwrap_or(screen)
    }

    /// Goes back to the start, keeping the rule.
    pub fn reset(&mut self) -> Result<()> {
        let Some(start) = self.start.clone() else { return Ok(()) };
        self.replace(Drawing::InStart, |editor| editor.go_to(&start))
    }

    /// Starts again from a soup, or with [`Soup::EMPTY`], from an empty grid.
    pub fn start_soup(&mut self, soup: Soup, topology: Topology) -> Result<()> {
        let provenance =
            Provenance { soup: (soup != Soup::EMPTY).then_some(soup), ..Provenance::default() };
        let space = Space::Grid(topology);
        self.start_from(Moment { space, generation: 0, provenance, cells: Contents::Soup(soup) })
    }

    /// Starts again from nothing.
    pub fn clear(&mut self) -> Result<()> {
        let space = self.world.space();
        let cells = match space.grid() {
            Some(_) => Contents::Soup(Soup::EMPTY),
            None => Contents::Plane(PlaneCells::default()),
        };
        self.start_from(Moment { space, generation: 0, provenance: Provenance::default(), cells })
    }

    fn start_from(&mut self, start: Moment) -> Result<()> {
        let start = Arc::new(start);
        self.replace(Drawing::Saved, |editor| editor.go_to(&start))?;
        self.start = Some(start);
        Ok(())
    }

    /// Starts again from a pattern, with its own rule and grid.
    pub fn start_pattern(&mut self, pattern: Pattern) -> Result<()> {
        let world = build_any(self.template.clone().pattern(pattern))?;
        self.replace(Drawing::Saved, |editor| {
            editor.world = world;
            editor.start = None;
            Ok(())
        })
    }

    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        if rule != self.world.rule() {
            self.history.push(Undo::Rule(self.world.rule()));
            self.world.set_rule(rule)?;
        }
        Ok(())
    }

    /// Undoes the last change, and says whether there was one.
    pub fn undo(&mut self) -> Result<bool> {
        self.stroke = None;
        match self.history.pop() {
            None => return Ok(false),
            Some(Undo::Rule(rule)) => self.world.set_rule(rule)?,
            Some(Undo::Cells { changed, were_alive }) => drop(self.paint(changed, were_alive)?),
            Some(Undo::World { moment, start, rule, drawing, shelved }) => {
                self.go_to(&moment)?;
                self.world.set_rule(rule)?;
                self.start = start;
                self.drawing = drawing;
                self.shelf.truncate(shelved);
                self.replacements += 1;
            }
        }
        Ok(true)
    }

    /// Returns the cells that changed.
    pub(super) fn paint(&mut self, cells: Vec<Place>, alive: bool) -> Result<Vec<Place>> {
        // What is drawn before the first generation is part of the start.
        self.start.take_if(|start| start.generation == self.world.generation());
        self.drawing = self.drawing.max(if self.start.is_none() {
            Drawing::InStart
        } else {
            Drawing::SinceStart
        });
        self.world.paint(cells, alive)
    }

    /// Everything needed to come back to this moment, unless it is a grid of more than `most_cells`.
    pub(super) fn undo_point(&mut self, most_cells: u64) -> Result<Option<Undo>> {
        if self.world.space().grid().is_some_and(|grid| grid.size.cells() > most_cells) {
            return Ok(None);
        }
        Ok(Some(Undo::World {
            moment: self.now()?,
            start: self.start.clone(),
            rule: self.world.rule(),
            drawing: self.drawing,
            shelved: self.shelf.len(),
        }))
    }

    fn now(&mut self) -> Result<Arc<Moment>> {
        let cells = self.world.contents()?;
        Ok(Moment::of(&*self.world, cells))
    }

    /// Makes a change that replaces all the cells, and can be undone. If it fails, nothing changes.
    /// Any more drawing than `survives` it goes on the shelf.
    fn replace(
        &mut self,
        survives: Drawing,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let undo = self.undo_point(LARGEST_UNDONE)?;
        let shelved = (self.drawing > survives).then(|| Shelved::of(self.world())).transpose()?;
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
        if moment.space != self.world.space() {
            let empty = self.template.clone().space(moment.space).rule(self.world.rule());
            let is_grid = moment.space.grid().is_some();
            self.world = build_any(if is_grid { empty.soup(Soup::EMPTY) } else { empty })?;
        }
        self.world.go_to(&moment.cells, moment.generation)?;
        *self.world.provenance_mut() = moment.provenance.clone();
        Ok(())
    }
}
