//! Running a pattern until it has become ash, or plainly never will.
//!
//! The population is sampled as it runs. That only says when to look: whether the cells are ash is
//! decided exactly, by separating them.

use super::escapes::{Escapes, STRIDE};
use super::separation::{Ash, Separator, Unsettled};
use super::shape::{PackedPoint, Shape, ShapeStepper};
use crate::error::Result;
use crate::plane::{Occupied, Sandbox};
use crate::rule::Rule;
use crate::sys::CancelToken;

/// Samples between looks for spaceships that have flown off.
const ESCAPE_INTERVAL: usize = 4;
/// The longest period of the samples that is noticed.
const LONGEST_LAG: usize = 256;
/// The longest period of an object in ash.
const LONGEST_PERIOD: u64 = 1 << 14;
/// Samples between looks for steady growth.
const GROWTH_INTERVAL: usize = 64;
/// A pattern has outgrown its limit at this many cells, and this many for each that it began with.
const MAX_CELLS: u64 = 8_000;
const MAX_GROWTH: u64 = 20;
/// One that is allowed a long time may have a cell for so many generations instead.
const GENERATIONS_A_CELL: u64 = 15;
/// In an explosion, the square that holds the middle half of the cells has at most this area for each.
const SPARSEST_EXPLOSION: u64 = 200;
/// For each generation that a pattern is allowed, it may compute this many tiles, and one more for
/// every few of its first cells. Life's methuselahs use a small part of that.
const TILES_A_GENERATION: u64 = 32;
const CELLS_A_TILE: u64 = 8;
/// A pattern whose greatest population has risen by this factor since a quarter of its time is growing.
const GROWING: f64 = 1.5;
const ACCELERATING: f64 = 2.5;
/// Before this generation, a methuselah rises as much.
const OUTLIVES_METHUSELAHS: u64 = 1 << 15;

/// How much is spent on a pattern that is hard to judge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thoroughness {
    /// It is one of many. Steady growth is taken to last for ever.
    Brisk,
    /// Steady growth is followed to the end, since a gun's stream may yet reach an eater.
    Thorough,
}

pub enum Fate {
    /// It is ash, perhaps with no objects.
    Settled(Ash),
    /// It grows in proportion to the time, as a gun or a puffer does.
    Grows,
    /// It has outgrown the limit, ever faster, and fills an area.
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
    /// The sandbox's tiles that have cells.
    tiles: Vec<Occupied>,
    /// The cells that are not in the sandbox.
    escapes: Escapes,
    separator: Separator,
    /// The population every [`STRIDE`] generations.
    samples: Vec<u64>,
}

impl Runner {
    pub fn new(rule: Rule) -> Result<Self> {
        let separator = Separator::new(ShapeStepper::new(rule));
        Ok(Self {
            sandbox: Sandbox::new(rule)?,
            tiles: Vec::new(),
            escapes: Escapes::default(),
            separator,
            samples: Vec::new(),
        })
    }

    fn load(&mut self, shape: &Shape) {
        self.sandbox.load(shape.cells.iter().map(|cell| cell.point()), shape.live_background);
        self.escapes.clear();
    }

    /// Runs for a stride, and returns the population.
    fn advance(&mut self) -> u64 {
        if self.samples.len().is_multiple_of(ESCAPE_INTERVAL) {
            self.escapes.collect(&mut self.sandbox, &mut self.tiles, &self.separator.stepper);
        }
        self.escapes.advance(&mut self.sandbox, &mut self.tiles);
        self.sandbox.advance(STRIDE);
        self.sandbox.survey(&mut self.tiles);
        self.escapes.population()
            + self.tiles.iter().map(|tile| u64::from(tile.population)).sum::<u64>()
    }

    fn shape(&self) -> Shape {
        let mut cells: Vec<PackedPoint> =
            Vec::with_capacity(self.samples[self.samples.len() - 1] as usize);
        self.sandbox.for_each_cell(|cell| cells.push(PackedPoint::at(cell.x, cell.y)));
        cells.extend(self.escapes.cells().map(|cell| PackedPoint::at(cell.x, cell.y)));
        Shape::new(cells, self.sandbox.live_background())
    }

    /// Runs for at most `max_generations`, rounded up to a whole number of strides, and for less if
    /// they are very costly.
    pub fn run(
        &mut self,
        start: &Shape,
        max_generations: u64,
        thoroughness: Thoroughness,
        cancel: &CancelToken,
    ) -> Result<Ending> {
        self.load(start);
        self.separator.stepper.cancel = cancel.clone();
        self.samples.clear();
        self.samples.push(start.cells.len() as u64);
        let max_cells = MAX_CELLS.max(max_generations / GENERATIONS_A_CELL)
            + MAX_GROWTH * start.cells.len() as u64;
        let max_work =
            max_generations * (TILES_A_GENERATION + start.cells.len() as u64 / CELLS_A_TILE);
        let mut generation: u64 = 0;
        let mut next_look: u64 = 0;
        let mut longest_period: u64 = 0;
        let mut last_lag: usize = 1;
        let fate = loop {
            cancel.check()?;
            let population = self.advance();
            generation += STRIDE;
            self.samples.push(population);
            if population > max_cells {
                let explodes = self.accelerates() && self.fills_an_area();
                break if explodes { Fate::Explodes } else { Fate::Grows };
            }
            let is_last = generation >= max_generations || self.sandbox.work() > max_work;
            let lag = (generation >= next_look).then(|| self.lag_of_repeat()).flatten();
            if lag.is_some() || is_last {
                last_lag = lag.unwrap_or(1);
                // An object's period may be longer than its population's, so each look goes further.
                let wanted = if is_last { generation / 8 } else { last_lag as u64 * STRIDE };
                longest_period =
                    wanted.max(2 * longest_period).next_power_of_two().min(LONGEST_PERIOD);
                let shape = self.shape();
                let mut ash = self.separator.separate(&shape, longest_period);
                if thoroughness == Thoroughness::Thorough && lag.is_some() {
                    ash = ash.or_else(|unrest| {
                        self.separator.as_one(&shape, longest_period).ok_or(unrest)
                    });
                }
                match ash {
                    Ok(ash) => break Fate::Settled(ash),
                    Err(Unsettled::Aperiodic) => {
                        next_look = generation + longest_period.max(generation / 16)
                    }
                    Err(Unsettled::Encounter(wait)) => {
                        next_look = generation + wait.min(generation);
                        longest_period /= 2;
                    }
                }
            }
            if thoroughness == Thoroughness::Brisk
                && self.samples.len().is_multiple_of(GROWTH_INTERVAL)
                && self.grows_steadily()
            {
                break Fate::Grows;
            }
            if is_last {
                let grows = self.grows_steadily()
                    || (generation >= OUTLIVES_METHUSELAHS && self.has_grown());
                break if grows { Fate::Grows } else { Fate::Unsettled };
            }
        };
        cancel.check()?;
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

    /// The first generation from which the population repeats, for a pattern that has settled. It
    /// means nothing if the latest run's token is cancelled.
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
                if self.separator.stepper.cancel.is_cancelled() {
                    return ending.generation;
                }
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
        self.samples.len() >= GROWTH_INTERVAL
            && (1..=(self.samples.len() / 8).min(LONGEST_LAG)).any(|lag| {
                let gain = self.changes(lag).next().unwrap_or(0);
                gain > 0
                    && self.changes(lag).take(self.samples.len() / 2).all(|change| change == gain)
            })
    }

    /// In the latter half of a run, what grows along a line doubles, and what fills an area quadruples.
    fn accelerates(&self) -> bool {
        let (early, late) = self.samples.split_at(self.samples.len().div_ceil(2));
        let gain = |samples: &[u64]| {
            (samples.iter().copied().max().unwrap_or(0).saturating_sub(self.samples[0])) as f64
        };
        gain(late) > ACCELERATING * gain(early)
    }

    /// A replicator's population comes in bursts, and can seem to accelerate, but it lies along a line.
    fn fills_an_area(&self) -> bool {
        let cells = self.shape().cells;
        let spread = |coordinate: fn(&PackedPoint) -> i64| {
            let mut values: Vec<i64> = cells.iter().map(coordinate).collect();
            values.sort_unstable();
            values[values.len() * 3 / 4].abs_diff(values[values.len() / 4])
        };
        let side = spread(|cell| cell.x()).max(spread(|cell| cell.y()));
        side.saturating_mul(side) < cells.len() as u64 * SPARSEST_EXPLOSION
    }

    fn has_grown(&self) -> bool {
        let greatest = |samples: &[u64]| samples.iter().copied().max().unwrap_or(0) as f64;
        let (early, late) = self.samples.split_at(self.samples.len() / 4);
        greatest(&late[late.len() / 2..]) > GROWING * greatest(early)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::SoupSymmetry;

    #[test]
    fn taking_ships_out_and_putting_them_back_changes_no_cell() {
        let mut taken_out: u32 = 0;
        let mut put_back: u32 = 0;
        for rule in ["life", "B3/S238", "B37/S23", "B36/S125"] {
            let rule: Rule = rule.parse().unwrap();
            let mut runner = Runner::new(rule).unwrap();
            let mut plain = Runner::new(rule).unwrap();
            for soup in 0..40 {
                let mut cells =
                    "C1".parse::<SoupSymmetry>().unwrap().shape(&format!("t{soup}")).cells;
                // A glider that is on its way to the soup.
                let glider = [(0, 0), (1, 0), (2, 0), (0, 1), (1, 2)];
                cells.extend(glider.map(|(x, y)| PackedPoint::at(x + 300, y + 300)));
                let start = Shape::new(cells, false);
                runner.load(&start);
                plain.load(&start);
                runner.samples = vec![0];
                plain.samples = vec![0];
                for _ in 0..120 {
                    let away = runner.escapes.population();
                    let population = runner.advance();
                    runner.samples.push(population);
                    plain.sandbox.advance(STRIDE);
                    assert_eq!(population, plain.sandbox.population());
                    taken_out += u32::from(runner.escapes.population() > away);
                    put_back += u32::from(runner.escapes.population() < away);
                }
                assert_eq!(runner.shape(), plain.shape());
            }
        }
        assert!(taken_out > 50 && put_back > 0, "{taken_out}, {put_back}");
    }
}
