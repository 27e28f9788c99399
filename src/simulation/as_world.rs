//! A simulation as a [`World`].

use std::io::Write;

use super::cycle::Cycle;
use super::run;
use super::stability::GridWatch;
use super::state::{Effort, Simulation};
use super::verify;
use super::world::{Contents, Scene, Watch, World};
use crate::engine::{EngineInfo, Outlook};
use crate::error::{Error, Result};
use crate::format::{Count, Provenance, WriteOptions};
use crate::grid::{Digest, Grid, Layout, Point, Rectangle, Space};
use crate::note::Note;
use crate::rule::Rule;

const SEAMS_EACH_TIME: usize = 4;
const RANDOM_EACH_TIME: usize = 3;

impl Simulation {
    /// Runs until the whole grid repeats, or for `most_generations` if it has not by then.
    ///
    /// It is this finite grid that repeats, so on a torus even a lone glider has a period.
    /// A cycle leaves the simulation at its first repeat, `stable_at + period`. The search starts
    /// from the current generation, and is exact. It keeps four copies of the grid, and fails at
    /// the start if they do not fit. Cancelling leaves it as it does [`advance`](Self::advance).
    ///
    /// ```
    /// use lifegrid::{Pattern, Simulation};
    ///
    /// let mut simulation = Simulation::builder().pattern(Pattern::named("diehard")?).build()?;
    /// let cycle = simulation.advance_until_stable(1000)?.expect("it dies out");
    /// assert_eq!((cycle.stable_at, cycle.period, simulation.generation()), (130, 1, 131));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn advance_until_stable(&mut self, most_generations: u64) -> Result<Option<Cycle>> {
        run::until_stable(self, most_generations)
    }
}

impl World for Simulation {
    fn space(&self) -> Space {
        Space::Grid(self.topology())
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
        self.engine()
    }

    fn layout(&mut self) -> Layout {
        self.topology().into()
    }

    fn count(&mut self) -> Result<Count> {
        Ok(Count { generation: self.generation, population: self.population()?.into() })
    }

    fn affordable_digest(&mut self) -> Result<Option<Digest>> {
        self.digest().map(Some)
    }

    fn live_area(&mut self) -> Result<Option<Rectangle>> {
        Ok(self.live_region()?.map(Rectangle::from))
    }

    fn read(&mut self, area: Rectangle) -> Result<Grid> {
        self.cells_in(area.on_grid(self.size())?)
    }

    fn scene(&mut self) -> Scene<'_> {
        Scene::Grid(self)
    }

    fn write(&mut self, out: &mut dyn Write, options: WriteOptions) -> Result<()> {
        self.write_to(out, options)
    }

    fn paint(&mut self, cells: Vec<Point>, alive: bool) -> Result<Vec<Point>> {
        let cells = cells.into_iter().map(|Point { x, y }| Point { x: x as u32, y: y as u32 });
        Ok(self.paint(cells.collect(), alive)?.into_iter().map(Point::widened).collect())
    }

    fn contents(&mut self) -> Result<Contents> {
        self.cells().map(Contents::Grid)
    }

    fn go_to(&mut self, contents: &Contents, generation: u64) -> Result<()> {
        match contents {
            Contents::Soup(soup) => self.refill(*soup, generation),
            Contents::Grid(cells) => self.restore(cells, generation),
            Contents::Plane(_) => Err(Error::argument("a grid cannot hold the plane")),
        }
    }

    fn duplicate(&mut self) -> Result<Box<dyn World>> {
        Ok(Box::new(self.try_clone()?))
    }

    fn begin_run(&mut self, generations: u64, may_end_early: bool) -> Result<()> {
        let sure = Outlook { generations, is_all: true };
        self.expect(if may_end_early { Outlook::default() } else { sure });
        self.prepare(generations)
    }

    fn check_cancelled(&self) -> Result<()> {
        self.check_cancelled()
    }

    fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance(generations)
    }

    fn advance_at_once(&mut self, generations: u64) -> Result<()> {
        self.advance_at_once(generations)
    }

    fn advance_briefly(&mut self, generations: u64) -> Result<()> {
        self.advance_briefly(generations)
    }

    /// Two opposite corners, the next few seams between bands, and some random places.
    fn places_to_check(&mut self, turn: usize) -> Vec<Point> {
        let size = self.size();
        let mut centres: Vec<Point<u32>> = vec![Point { x: 0, y: 0 }];
        if size.width().max(size.height()) > verify::SIDE {
            centres.push(Point { x: size.width() - 1, y: size.height() - 1 });
            let seams = self.seams();
            let turns = (turn * SEAMS_EACH_TIME..).take(seams.len().min(SEAMS_EACH_TIME));
            let at_seams = turns.map(|turn| seams[turn % seams.len()]);
            let anywhere = (0..RANDOM_EACH_TIME).map(|_| rand::random_range(0..size.height()));
            let in_row = |y: u32| Point { x: rand::random_range(0..size.width()), y };
            centres.extend(at_seams.chain(anywhere).map(in_row));
        }
        centres.into_iter().map(Point::widened).collect()
    }

    fn watch(&mut self) -> Result<Box<dyn Watch<Self>>> {
        Ok(Box::new(GridWatch::new(self)?))
    }
}
