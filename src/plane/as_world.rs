//! The plane as a [`World`].

use std::io::Write;

use ethnum::U256;

use super::stability::PlaneWatch;
use super::state::Plane;
use crate::error::{Error, Result};
use crate::format::{Count, Provenance, WriteOptions};
use crate::grid::{Digest, Grid, Layout, Point, Population, Rectangle, Space};
use crate::note::Note;
use crate::quadtree::LEAF_SIDE;
use crate::rule::Rule;
use crate::simulation::{self, Contents, Cycle, Effort, EngineInfo, Scene, Watch, World};

/// Outside a nominal grid, a digest is given for this many 16x16 squares, which takes milliseconds,
const ALWAYS_DIGESTED: f64 = (1 << 20) as f64;
/// or for this many times the squares that are different, which stepping had to deal with.
const DIGESTED_REPEATS: f64 = 16.0;
const PLACES_EACH_TIME: usize = 4;

impl Plane {
    /// Runs until the whole plane repeats in place, or for `most_generations` if it has not by then.
    ///
    /// So a pattern that sends out a glider never does. Otherwise it is as
    /// [`Simulation::advance_until_stable`](crate::Simulation::advance_until_stable).
    pub fn advance_until_stable(&mut self, most_generations: u64) -> Result<Option<Cycle>> {
        simulation::until_stable(self, most_generations)
    }
}

impl World for Plane {
    fn space(&self) -> Space {
        self.space()
    }

    fn generation(&self) -> u64 {
        self.generation
    }

    fn rule(&self) -> Rule {
        self.rule()
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.set_rule(rule)
    }

    fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    fn provenance_mut(&mut self) -> &mut Provenance {
        &mut self.provenance
    }

    fn notes_with_remedies(&self) -> &[Note] {
        self.notes.all()
    }

    fn effort(&self) -> Effort {
        self.effort
    }

    fn engine(&self) -> EngineInfo {
        self.stepper.info()
    }

    fn method(&self) -> Option<String> {
        self.stepper.method().map(|method| method.to_string())
    }

    fn layout(&mut self) -> Layout {
        self.layout()
    }

    fn count(&mut self) -> Result<Count> {
        let mut population = self.population();
        if self.has_live_background()
            && let Some(grid) = self.layout().space.grid()
        {
            population = Population(U256::from(grid.size.cells()) - population.0);
        }
        Ok(Count { generation: self.generation, population })
    }

    fn affordable_digest(&mut self) -> Result<Option<Digest>> {
        let layout = self.layout();
        let cells = self.stepper.cells();
        let squares = if cells.live_background {
            layout.area.area() / (LEAF_SIDE * LEAF_SIDE) as f64
        } else {
            cells.tree.occupied_leaves()
        };
        let most = ALWAYS_DIGESTED.max(DIGESTED_REPEATS * cells.tree.leaves().len() as f64);
        if layout.area.size().is_err() || (squares > most && !layout.is_grid()) {
            Ok(None)
        } else if cells.live_background {
            Digest::of(&mut cells.cutout(layout.area), self.stepper.simd()).map(Some)
        } else {
            cells.tree.digest(layout.area, self.stepper.simd()).map(Some)
        }
    }

    fn live_area(&mut self) -> Result<Option<Rectangle>> {
        Ok(self.bounds())
    }

    fn read(&mut self, area: Rectangle) -> Result<Grid> {
        self.cells_in(area)
    }

    fn is_alive(&mut self, cell: Point) -> Result<bool> {
        Ok(self.stepper.get(cell))
    }

    fn scene(&mut self) -> Scene<'_> {
        Scene::Plane(self.stepper.cells())
    }

    fn write(&mut self, out: &mut dyn Write, options: WriteOptions) -> Result<()> {
        self.write_to(out, options)
    }

    fn paint(&mut self, cells: Vec<Point>, alive: bool) -> Result<Vec<Point>> {
        let mut changed: Vec<Point> = Vec::new();
        for cell in cells {
            changed.extend(self.put(cell, alive)?.then_some(cell));
        }
        Ok(changed)
    }

    fn contents(&mut self) -> Result<Contents> {
        Ok(Contents::Plane(self.stepper.cells()))
    }

    fn go_to(&mut self, contents: &Contents, generation: u64) -> Result<()> {
        let Contents::Plane(cells) = contents else {
            return Err(Error::argument("the plane cannot hold a grid"));
        };
        self.stepper.restore(cells);
        self.generation = generation;
        Ok(())
    }

    fn duplicate(&mut self) -> Result<Box<dyn World>> {
        Ok(Box::new(self.try_clone()?))
    }

    fn begin_run(&mut self, generations: u64, may_end_early: bool) -> Result<()> {
        self.goal = self.generation + if may_end_early { 0 } else { generations };
        Ok(())
    }

    fn check_cancelled(&self) -> Result<()> {
        self.check_cancelled()
    }

    fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance(generations)
    }

    fn advance_briefly(&mut self, generations: u64) -> Result<()> {
        self.advance_briefly(generations)
    }

    fn places_to_check(&mut self, _: usize) -> Vec<Point> {
        let tree = self.stepper.tree();
        let pick = |_| tree.pick_leaf(|count| rand::random_range(0..count)).unwrap_or_default();
        (0..PLACES_EACH_TIME).map(pick).collect()
    }

    fn watch(&mut self) -> Result<Box<dyn Watch<Self>>> {
        Ok(Box::new(PlaneWatch::new(self)))
    }
}
