//! The plane's cells, in whichever form steps them, and moving them between the two.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fearless_simd::dispatch;

use super::contest::{Contest, Method, Stake, Verdict};
use super::growing_grid::GrowingGrid;
use super::hashlife::HashLife;
use super::stride::Stride;
use super::tiles::Tiles;
use super::tools::{Progress, Stop, Tools};
use crate::engine::cpu::blocks::{BlockKernel, Span};
use crate::engine::{EngineInfo, EngineOptions};
use crate::error::{Error, Result};
use crate::grid::{Point, Population, Rectangle, Strip};
use crate::note::Notes;
use crate::quadtree::{PlaneCells, Tree};
use crate::rule::Rule;
use crate::sys::memory::Budget;

/// About what it takes to move a 16x16 square to each method, and warm it up.
const SECONDS_TO_HASHLIFE: f64 = 4e-7;
const SECONDS_TO_TILES: f64 = 1.5e-6;
/// Two passes, after which the tiles that have settled are asleep.
const WARM_UP: u64 = 8;
/// Chaos has almost no leaf twice. Order has each this many times on average, or more.
const ORDERLY_REPEATS: f64 = 1.15;
/// A tile has the area of this many leaves.
const LEAVES_A_TILE: f64 = 2.25;

/// How long stepping may go on, in seconds.
#[derive(Clone, Copy)]
pub struct Patience {
    /// Without handing control back.
    pub spell: f64,
    /// For one of HashLife's steps, which an interruption loses. A long run can afford more.
    early_step: f64,
    late_step: f64,
    /// The generations of a first step, whose time cannot be foreseen.
    first_stride: u64,
}

impl Patience {
    pub const HEADLESS: Self =
        Self { spell: 0.1, early_step: 4.0, late_step: 20.0, first_stride: 1024 };
    pub const WATCHED: Self =
        Self { spell: 0.012, early_step: 0.1, late_step: 0.1, first_stride: 16 };
}

enum Form {
    /// The cells have not been stepped since they were given.
    Tree(Arc<Tree>),
    Tiles(Box<Tiles>),
    HashLife(Box<HashLife>),
}

pub struct Stepper {
    form: Form,
    /// The current cells, if they have been asked for since they last changed.
    tree: Option<Arc<Tree>>,
    live_background: bool,
    strip: Option<Strip>,
    /// What HashLife has learnt, while it does not have the cells.
    idle: Option<Box<HashLife>>,
    stride: Stride,
    contest: Contest,
    /// The method that had the cells last.
    method: Option<Method>,
    /// For tests: the method to use, whatever the clock says, until it runs out of memory.
    pub forced: Option<Method>,
    pub patience: Patience,
    kernel: BlockKernel,
    /// Only for a GPU or a cluster. It takes the place of both methods, and the form stays a tree.
    grid: Option<GrowingGrid>,
    pub options: EngineOptions,
    pub budget: Budget,
}

impl Stepper {
    pub fn new(
        cells: PlaneCells,
        rule: Rule,
        strip: Option<Strip>,
        options: EngineOptions,
        budget: Budget,
        notes: &mut Notes,
    ) -> Result<Self> {
        options.check()?;
        let needs_grid = options.needs_gpu() || options.is_on_cluster;
        if let Some(strip) = strip.filter(|_| needs_grid) {
            return Err(Error::rule(format!(
                "a {} is unbounded, so it runs only on one machine's CPU, unless it is given a size",
                strip.name()
            )));
        }
        let grid =
            needs_grid.then(|| GrowingGrid::new(&cells, &rule, &options, notes)).transpose()?;
        Ok(Self {
            form: Form::Tree(cells.tree),
            tree: None,
            live_background: cells.live_background,
            strip,
            idle: None,
            stride: Stride::new(1),
            contest: Contest::default(),
            method: None,
            forced: None,
            patience: if options.gpu.is_interactive {
                Patience::WATCHED
            } else {
                Patience::HEADLESS
            },
            grid,
            kernel: BlockKernel::new(rule, &options.cpu)?,
            options,
            budget,
        })
    }

    /// The same cells and settings, without what has been learnt.
    pub fn duplicate(&mut self) -> Result<Self> {
        let cells = self.cells();
        let copy = Self::new(
            cells,
            self.rule(),
            self.strip,
            self.options.clone(),
            self.budget.clone(),
            &mut Notes::default(),
        )?;
        Ok(Self { forced: self.forced, patience: self.patience, ..copy })
    }

    pub fn rule(&self) -> Rule {
        self.kernel.rule
    }

    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.grid.iter_mut().try_for_each(|grid| grid.set_rule(&rule))?;
        self.kernel = BlockKernel::new(rule, &self.options.cpu)?;
        self.release();
        self.idle = None;
        self.forget_speed();
        Ok(())
    }

    pub fn strip(&self) -> Option<Strip> {
        self.strip
    }

    pub fn info(&self) -> EngineInfo {
        let (mut info, method) = match &self.grid {
            Some(grid) => (grid.info(), Some("grid")),
            None => (self.kernel.info(self.options.thread_count()), self.method.map(Method::name)),
        };
        info.method = method;
        info
    }

    pub fn simd(&self) -> fearless_simd::Level {
        self.kernel.simd.level
    }

    /// The memory that the methods take.
    #[cfg(feature = "test-hooks")]
    pub fn bytes(&self) -> u64 {
        let own = match &self.form {
            Form::Tree(_) => 0,
            Form::Tiles(tiles) => tiles.bytes(),
            Form::HashLife(hashlife) => hashlife.bytes(),
        };
        own + self.idle.as_ref().map_or(0, |idle| idle.bytes())
    }

    pub fn live_background(&self) -> bool {
        self.live_background
    }

    pub fn cells(&mut self) -> PlaneCells {
        PlaneCells { tree: self.tree(), live_background: self.live_background }
    }

    /// Replaces the cells. What HashLife has learnt still applies.
    pub fn restore(&mut self, cells: &PlaneCells) {
        let is_current = self.tree.as_ref().is_some_and(|tree| Arc::ptr_eq(tree, &cells.tree));
        if !is_current || self.live_background != cells.live_background {
            self.tree = Some(Arc::clone(&cells.tree));
            self.live_background = cells.live_background;
            self.release();
            self.forget_speed();
        }
    }

    fn forget_speed(&mut self) {
        self.stride = Stride::new(self.patience.first_stride);
        self.contest = Contest::default();
    }

    pub fn tree(&mut self) -> Arc<Tree> {
        let start = Instant::now();
        let tree = self.tree.get_or_insert_with(|| match &self.form {
            Form::Tree(tree) => Arc::clone(tree),
            Form::Tiles(tiles) => Arc::new(tiles.to_tree(&self.budget)),
            Form::HashLife(hashlife) => Arc::new(hashlife.to_tree()),
        });
        // A method that is slow to be read is slower for a run that reads it often.
        self.contest.record(self.method, 0, start.elapsed().as_secs_f64());
        Arc::clone(tree)
    }

    /// How many cells differ from the background.
    pub fn population(&mut self) -> Population {
        match &self.form {
            Form::Tiles(tiles) => dispatch!(self.simd(), _simd => tiles.population()).into(),
            Form::Tree(_) | Form::HashLife(_) => self.tree().population(),
        }
    }

    pub fn bounds(&mut self) -> Option<Rectangle> {
        match &self.form {
            Form::Tiles(tiles) => tiles.bounds(),
            Form::Tree(_) | Form::HashLife(_) => self.tree().bounds(),
        }
    }

    pub fn get(&self, cell: Point) -> bool {
        let differs = match &self.form {
            Form::Tree(tree) => tree.get(cell),
            Form::Tiles(tiles) => Tiles::within_range(cell).is_some_and(|cell| tiles.get(cell)),
            Form::HashLife(hashlife) => hashlife.get(cell),
        };
        differs != self.live_background
    }

    /// Makes a live cell dead, or a dead one alive.
    pub fn flip(&mut self, cell: Point) -> Result<()> {
        let differs = self.get(cell) == self.live_background;
        self.take_up()?;
        if matches!(self.form, Form::Tiles(_)) && Tiles::within_range(cell).is_none() {
            self.move_to(Method::HashLife)?;
        }
        match (&mut self.form, Tiles::within_range(cell)) {
            (Form::Tiles(tiles), Some(cell)) if self.budget.allows(tiles.bytes()) => {
                tiles.set(cell, differs)
            }
            (Form::HashLife(hashlife), _) => {
                hashlife.set(cell, differs, &self.budget).map_err(|_| shortage(&self.budget))?
            }
            _ => return Err(shortage(&self.budget)),
        }
        self.tree = None;
        self.forget_speed();
        Ok(())
    }

    /// Puts the cells back into a tree.
    fn release(&mut self) {
        let tree = Form::Tree(self.tree());
        if let Form::HashLife(hashlife) = std::mem::replace(&mut self.form, tree) {
            self.idle = Some(hashlife);
        }
    }

    /// Gives cells that are in a tree to the method that is likely to suit them.
    fn take_up(&mut self) -> Result<()> {
        let Form::Tree(tree) = &self.form else { return Ok(()) };
        // A pattern that repeats itself in space is likely to in time.
        let guess = || {
            let is_repetitive = tree.occupied_leaves() > 1024.0 + 4.0 * tree.leaves().len() as f64;
            if is_repetitive && self.strip.is_none() { Method::HashLife } else { Method::Tiles }
        };
        let first = self.forced.or(self.method).unwrap_or_else(guess);
        self.move_to(first).or_else(|error| self.move_to(first.other()).map_err(|_| error))
    }

    /// If it fails, the cells are where they were, or else in a tree.
    fn move_to(&mut self, method: Method) -> Result<()> {
        let tree = self.tree();
        let too_far =
            || Error::argument("the cells of a tube or a strip must be within 2^61 of the origin");
        match method {
            Method::Tiles if !tree.bounds().is_none_or(Tiles::can_hold) => return Err(too_far()),
            Method::HashLife if self.strip.is_some() => return Err(too_far()),
            Method::Tiles => {
                let least = tree.occupied_leaves() / LEAVES_A_TILE * Tiles::BYTES_EACH as f64;
                if !self.budget.allows(least as u64) {
                    return Err(shortage(&self.budget));
                }
                self.release();
                self.idle.take_if(|idle| !self.budget.allows(idle.bytes() + 4 * least as u64));
                let taken = self.idle.as_ref().map_or(0, |idle| idle.bytes());
                self.form = Form::Tiles(Box::new(Tiles::from_tree(&tree, &self.budget, taken)?));
            }
            Method::HashLife => {
                self.release();
                let hashlife = self.idle.take().or_else(|| HashLife::new().map(Box::new));
                let mut hashlife = hashlife.ok_or_else(|| shortage(&self.budget))?;
                hashlife.load(&tree, &self.budget).map_err(|_| shortage(&self.budget))?;
                hashlife.settle_background(self.rule().background_after(self.live_background, 2));
                self.form = Form::HashLife(hashlife);
                self.stride = Stride::new(self.patience.first_stride);
            }
        }
        self.method = Some(method);
        self.contest.switched();
        Ok(())
    }

    /// Steps for a moment, and returns how many of `generations` are done, which may be none.
    /// `ahead` generations are sure to be run in all.
    pub fn advance_briefly(
        &mut self,
        generations: u64,
        ahead: u64,
        notes: &mut Notes,
    ) -> Result<u64> {
        if let Some(mut grid) = self.grid.take() {
            let stepped = grid.advance_briefly(
                &self.cells(),
                generations,
                &self.rule(),
                &self.options,
                notes,
            );
            self.grid = Some(grid);
            return stepped.map(|(cells, generations)| {
                self.restore(&cells);
                generations
            });
        }
        self.take_up()?;
        self.consider_switching(generations, ahead)?;
        let mut has_tried_both = false;
        loop {
            let progress = self.spell(generations);
            if progress.generations > 0 || progress.stop != Some(Stop::OutOfMemory) {
                return Ok(progress.generations);
            }
            let (can_do_with_less, other) = match self.form {
                Form::HashLife(_) => (self.stride.shorten(), Method::Tiles),
                Form::Tiles(_) | Form::Tree(_) => (self.idle.take().is_some(), Method::HashLife),
            };
            if !can_do_with_less {
                self.contest.call_off();
                self.forced = None;
                if std::mem::replace(&mut has_tried_both, true) || self.move_to(other).is_err() {
                    return Err(shortage(&self.budget));
                }
            }
        }
    }

    fn consider_switching(&mut self, generations: u64, ahead: u64) -> Result<()> {
        let Some(method) = self.method.filter(|_| self.strip.is_none()) else { return Ok(()) };
        // Moving the cells is not a part of any trial's time.
        let mut contest = self.contest;
        let hope = self.stride.hope().filter(|_| method == Method::HashLife);
        let verdict = match self.forced {
            Some(forced) if forced == method => Verdict::Stay,
            Some(Method::Tiles) => Verdict::BackToTiles,
            Some(Method::HashLife) => Verdict::TryHashLife { generations: 0.0 },
            None => contest.judge(method, ahead, hope, self),
        };
        let switches = match verdict {
            Verdict::Stay => false,
            Verdict::ProbeTiles { seconds, to_beat } => {
                self.probe_tiles(generations, seconds) > Some(to_beat)
            }
            Verdict::TryHashLife { .. } | Verdict::BackToTiles => true,
        };
        if switches && self.move_to(method.other()).is_ok() {
            contest.switched();
            if let Verdict::TryHashLife { generations } = verdict {
                self.stride = Stride::new((generations / 4.0) as u64);
            }
        } else if switches {
            contest.call_off();
        }
        self.contest = contest;
        self.take_up()
    }

    /// The generations a second that tiles make in steps of `generations`, if there is room to try.
    fn probe_tiles(&mut self, generations: u64, seconds: f64) -> Option<f64> {
        let tree = self.tree();
        let Form::HashLife(hashlife) = &self.form else { return None };
        tree.bounds().is_none_or(Tiles::can_hold).then_some(())?;
        let taken = hashlife.bytes();
        let mut tiles = Tiles::from_tree(&tree, &self.budget, taken).ok()?;
        let mut live_background = self.live_background;
        let mut run = |most: u64, seconds: f64| {
            let start = Instant::now();
            let deadline = start + Duration::from_secs_f64(seconds);
            let tools = Tools {
                kernel: &self.kernel,
                options: &self.options,
                budget: &self.budget,
                deadline,
            };
            let mut done: u64 = 0;
            while done == 0 || (done < most && !tools.is_late()) {
                let span = Span { generations: generations.min(most - done), live_background };
                let progress = tiles.advance(span, &tools, taken);
                progress.stop.is_none().then_some(())?;
                live_background =
                    self.rule().background_after(live_background, progress.generations);
                done += progress.generations;
            }
            Some(done as f64 / start.elapsed().as_secs_f64())
        };
        run(WARM_UP, self.patience.late_step)?;
        run(u64::MAX, (seconds / 4.0).min(self.patience.spell))
    }

    fn spell(&mut self, generations: u64) -> Progress {
        let start = Instant::now();
        let Patience { spell, early_step, late_step, .. } = self.patience;
        let is_contested = self.strip.is_none() && self.forced.is_none();
        let seconds = if is_contested { spell.min(self.contest.seconds_left()) } else { spell };
        let deadline = start + Duration::from_secs_f64(seconds);
        let Self { kernel, options, budget, .. } = self;
        let tools = Tools { kernel, options, budget, deadline };
        let span = Span { generations, live_background: self.live_background };
        // A large tree is in the way. A small one is worth keeping until the cells have changed.
        self.tree.take_if(|tree| !budget.allows(16 * tree.bytes()));
        let progress = match (&mut self.form, self.strip) {
            (Form::Tree(_), _) => Progress { generations: 0, stop: Some(Stop::OutOfMemory) },
            (Form::Tiles(tiles), Some(strip)) => tiles.advance_within(strip, span, &tools),
            (Form::Tiles(tiles), None) => {
                tiles.advance(span, &tools, self.idle.as_ref().map_or(0, |idle| idle.bytes()))
            }
            (Form::HashLife(hashlife), _) => {
                // Only a step that ends within a trial counts in it.
                let patience = if self.contest.is_trial() {
                    self.contest.seconds_left()
                } else {
                    (self.contest.elapsed() / 4.0).clamp(early_step, late_step)
                };
                self.stride.step(hashlife, span, &tools, patience)
            }
        };
        self.tree.take_if(|_| progress.generations > 0);
        self.live_background =
            kernel.rule.background_after(span.live_background, progress.generations);
        self.contest.record(self.method, progress.generations, start.elapsed().as_secs_f64());
        progress
    }
}

impl Stake for Stepper {
    fn seconds_to_move(&mut self) -> f64 {
        match &self.form {
            Form::Tiles(tiles) => tiles.occupied() as f64 * LEAVES_A_TILE * SECONDS_TO_HASHLIFE,
            Form::Tree(_) | Form::HashLife(_) => self.tree().occupied_leaves() * SECONDS_TO_TILES,
        }
    }

    fn cell_count(&mut self) -> f64 {
        self.population().to_f64()
    }

    fn is_orderly(&mut self) -> bool {
        let tree = self.tree();
        tree.occupied_leaves() > ORDERLY_REPEATS * tree.leaves().len() as f64
    }
}

fn shortage(budget: &Budget) -> Error {
    budget.exceeded("the pattern")
}
