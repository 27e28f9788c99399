//! Running a pattern until it has become ash, or plainly never will.
//!
//! The population is sampled as it runs. That only says when to look: whether the cells are ash is
//! decided exactly, by separating them.

use super::separation::{Ash, Separator, Unrest};
use super::shape::{Cell, Law, Shape};
use crate::error::Result;
use crate::plane::Sandbox;
use crate::rule::Rule;
use crate::simulation::CancelToken;

/// Generations between samples. The commonest periods divide it.
const STRIDE: u64 = 24;
/// The longest period of the samples that is noticed.
const LONGEST_LAG: usize = 256;
/// The longest period of an object in ash.
const LONGEST_PERIOD: u64 = 1 << 14;
/// Samples between looks for steady growth.
const GROWTH_INTERVAL: usize = 64;
/// A pattern has exploded at this many cells, and this many for each that it began with.
const MOST_CELLS: u64 = 8_000;
const MOST_GROWTH: u64 = 20;
/// A pattern whose greatest population has risen by this factor since a quarter of its time is growing.
const GROWING: f64 = 1.5;

pub enum Fate {
    /// It is ash, perhaps with no objects.
    Settled(Ash),
    /// It grows by about a cell a generation or less, as a gun or a puffer does.
    Grows,
    /// It has outgrown the limit quickly.
    Explodes,
    /// Its time ran out.
    Unsettled,
}

pub struct Ending {
    pub fate: Fate,
    /// When the fate was known, and the population then.
    pub generation: u64,
    pub population: u64,
    /// About when the population began to repeat. See [`Runner::lifespan`].
    pub calm_since: u64,
}

/// Runs patterns under one rule, one after another.
pub struct Runner {
    sandbox: Sandbox,
    separator: Separator,
    /// The population every [`STRIDE`] generations.
    samples: Vec<u64>,
}

impl Runner {
    pub fn new(rule: Rule) -> Result<Self> {
        let separator = Separator::new(Law::new(rule));
        Ok(Self { sandbox: Sandbox::new(rule)?, separator, samples: Vec::new() })
    }

    fn load(&mut self, shape: &Shape) {
        self.sandbox.load(shape.cells.iter().map(|cell| cell.point()), shape.live_background);
    }

    fn shape(&self) -> Shape {
        let mut cells: Vec<Cell> =
            Vec::with_capacity(self.samples[self.samples.len() - 1] as usize);
        self.sandbox.for_each_cell(|cell| cells.push(Cell::at(cell.x, cell.y)));
        Shape::new(cells, self.sandbox.live_background())
    }

    /// Runs for `most_generations`, rounded up to a whole number of strides.
    pub fn run(
        &mut self,
        start: &Shape,
        most_generations: u64,
        cancel: &CancelToken,
    ) -> Result<Ending> {
        self.load(start);
        self.samples.clear();
        self.samples.push(start.cells.len() as u64);
        let most_cells = MOST_CELLS + MOST_GROWTH * start.cells.len() as u64;
        let mut generation: u64 = 0;
        let mut next_look: u64 = 0;
        let mut longest_period: u64 = 0;
        let mut last_lag: usize = 1;
        let fate = loop {
            cancel.check()?;
            self.sandbox.advance(STRIDE);
            generation += STRIDE;
            let population = self.sandbox.population();
            self.samples.push(population);
            if population > most_cells {
                break if population - self.samples[0] > generation {
                    Fate::Explodes
                } else {
                    Fate::Grows
                };
            }
            let is_last = generation >= most_generations;
            let lag = (generation >= next_look).then(|| self.lag_of_repeat()).flatten();
            if lag.is_some() || is_last {
                last_lag = lag.unwrap_or(1);
                // An object's period may be longer than its population's, so each look goes further.
                let wanted = if is_last { generation / 8 } else { last_lag as u64 * STRIDE };
                longest_period =
                    wanted.max(2 * longest_period).next_power_of_two().min(LONGEST_PERIOD);
                match self.separator.separate(&self.shape(), longest_period) {
                    Ok(ash) => break Fate::Settled(ash),
                    Err(Unrest::Aperiodic) => {
                        next_look = generation + longest_period.max(generation / 16)
                    }
                    Err(Unrest::Encounter(wait)) => {
                        next_look = generation + wait.min(generation);
                        longest_period /= 2;
                    }
                }
            }
            if self.samples.len().is_multiple_of(GROWTH_INTERVAL) && self.grows_steadily() {
                break Fate::Grows;
            }
            if is_last {
                break if self.has_grown() { Fate::Grows } else { Fate::Unsettled };
            }
        };
        let changes = (last_lag..self.samples.len())
            .rfind(|&at| self.samples[at] != self.samples[at - last_lag]);
        let calm_since = changes.map_or(0, |at| (at + 1 - last_lag) as u64 * STRIDE);
        Ok(Ending {
            fate,
            generation,
            population: self.samples[self.samples.len() - 1],
            calm_since,
        })
    }

    /// The first generation from which the population repeats, for a pattern that has settled.
    pub fn lifespan(&mut self, start: &Shape, ending: &Ending) -> u64 {
        let Fate::Settled(ash) = &ending.fate else { return ending.generation };
        let period = ash.period.min(LONGEST_PERIOD) as usize;
        let mut lead = STRIDE;
        loop {
            // Samples can repeat by chance before the rest does, or at a longer lag than was taken.
            let first = ending.calm_since.saturating_sub(lead);
            self.load(start);
            self.sandbox.advance(first);
            let mut populations: Vec<u64> = Vec::new();
            for _ in first..ending.generation + period as u64 {
                populations.push(self.sandbox.population());
                self.sandbox.advance(1);
            }
            match (period..populations.len())
                .rfind(|&at| populations[at] != populations[at - period])
            {
                Some(at) => return first + (at + 1 - period) as u64,
                None if first == 0 => return 0,
                None => lead *= 4,
            }
        }
    }

    /// The changes over `lag` samples, from the latest back.
    fn changes(&self, lag: usize) -> impl Iterator<Item = i64> {
        let latest_first = self.samples.iter().rev();
        latest_first
            .clone()
            .zip(latest_first.skip(lag))
            .map(|(&now, &then)| now as i64 - then as i64)
    }

    /// The shortest lag at which the latest samples have been round once more.
    fn lag_of_repeat(&self) -> Option<usize> {
        let longest = ((self.samples.len() - 1) / 2).min(LONGEST_LAG);
        (1..=longest).find(|&lag| self.changes(lag).take(lag + 1).all(|change| change == 0))
    }

    /// Whether the population has gained the same in every period, for the latter half of the run.
    fn grows_steadily(&self) -> bool {
        (1..=(self.samples.len() / 8).min(LONGEST_LAG)).any(|lag| {
            let gain = self.changes(lag).next().unwrap_or(0);
            gain > 0 && self.changes(lag).take(self.samples.len() / 2).all(|change| change == gain)
        })
    }

    fn has_grown(&self) -> bool {
        let greatest = |samples: &[u64]| samples.iter().copied().max().unwrap_or(0) as f64;
        let (early, late) = self.samples.split_at(self.samples.len() / 4);
        early.len() >= GROWTH_INTERVAL
            && greatest(&late[late.len() / 2..]) > GROWING * greatest(early)
    }
}
