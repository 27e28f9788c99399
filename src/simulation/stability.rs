//! Finding when the whole grid first repeats, without looking at every generation.
//!
//! Digests are kept at a stride that grows like the square root of time. Two of them match soon
//! if the period shares its factors with the stride. To catch any other period, a burst of
//! consecutive generations, one stride long, is looked up at geometrically spaced times: one of
//! them must be a whole number of periods after a kept sample. A match is only a hint. The period
//! and the start of the cycle are then found by comparing cells.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;

use super::Simulation;
use crate::engine::FULL_PASS;
use crate::error::Result;
use crate::grid::{Digest, Grid, chunks_of_rows, copy_rows};
use crate::memory;

const FIRST_BURST: u64 = 1024;
/// The copies of the grid that are held at once.
const COPIES: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// The first generation of the cycle.
    pub stable_at: u64,
    /// The smallest period.
    pub period: u64,
}

/// Times are counted from the generation at which the watch began.
pub struct Watch {
    first_generation: u64,
    first_cells: Option<Grid>,
    seen: HashMap<Digest, u64>,
    burst: RangeInclusive<u64>,
}

fn stride(time: u64) -> u64 {
    (time.isqrt() / 4).next_power_of_two().max(2 * FULL_PASS)
}

fn burst_from(time: u64) -> RangeInclusive<u64> {
    time..=time.saturating_add(stride(time))
}

impl Watch {
    pub fn new(simulation: &mut Simulation) -> Result<Self> {
        let size = simulation.size();
        memory::require(
            size.words() * 4 * COPIES,
            &format!("watching a {size} grid for a repeat"),
        )?;
        let seen = HashMap::from([(simulation.digest()?, 0)]);
        Ok(Self {
            first_generation: simulation.generation(),
            first_cells: Some(simulation.cells()?),
            seen,
            burst: burst_from(FIRST_BURST),
        })
    }

    /// The next generation after `generation` that [`Self::observe`] has to see.
    pub fn next_sample(&self, generation: u64) -> u64 {
        let time = generation - self.first_generation;
        let regular = (time + 1).checked_next_multiple_of(stride(time)).unwrap_or(u64::MAX);
        self.first_generation.saturating_add(regular.min((time + 1).max(*self.burst.start())))
    }

    /// Looks at the current generation. If the grid has repeated, the simulation is left at the
    /// first repeat. Otherwise, or if `stop` is set on the way, it is left as it was.
    pub fn observe(
        &mut self,
        simulation: &mut Simulation,
        stop: &AtomicBool,
    ) -> Result<Option<Cycle>> {
        let time = simulation.generation() - self.first_generation;
        if time >= *self.burst.end() {
            self.burst = burst_from((time + time / 2).next_multiple_of(FULL_PASS));
        }
        let Some(gap) = self.gap_since_seen(simulation)? else { return Ok(None) };
        let generation = simulation.generation();
        let cells = simulation.cells()?;
        self.confirm(simulation, &cells, generation, gap, stop)
    }

    /// At the last generation allowed: looks a little further, for a repeat that has already
    /// happened but has not been seen. It leaves the simulation as [`Self::observe`] does.
    pub fn conclude(
        mut self,
        simulation: &mut Simulation,
        stop: &AtomicBool,
    ) -> Result<Option<Cycle>> {
        let last = simulation.generation();
        let cells = simulation.cells()?;
        let time = last - self.first_generation;
        let mut gap = self.gap_since_seen(simulation)?;
        for _ in 0..stride(time).min(time).min(u64::MAX - last) {
            if gap.is_some() || !simulation.advance_unless(1, stop)? {
                break;
            }
            gap = self.gap_since_seen(simulation)?;
        }
        simulation.restore(&cells, last)?;
        gap.map_or(Ok(None), |gap| self.confirm(simulation, &cells, last, gap, stop))
    }

    /// Keeps the current digest, and returns how long ago it was last seen.
    fn gap_since_seen(&mut self, simulation: &mut Simulation) -> Result<Option<u64>> {
        let time = simulation.generation() - self.first_generation;
        let earlier = self.seen.insert(simulation.digest()?, time);
        Ok(earlier.filter(|&earlier| earlier < time).map(|earlier| time - earlier))
    }

    /// The cycle, if the simulation's `cells` come back within `gap` and first repeated by now.
    fn confirm(
        &mut self,
        simulation: &mut Simulation,
        cells: &Grid,
        now: u64,
        gap: u64,
        stop: &AtomicBool,
    ) -> Result<Option<Cycle>> {
        let cycle = match smallest_period(simulation, cells, gap, stop)? {
            Some(period) => self.find_start(
                simulation,
                period,
                (now - self.first_generation).saturating_sub(gap),
                stop,
            )?,
            None => None,
        };
        let cycle = cycle.filter(|cycle| cycle.stable_at + cycle.period <= now);
        if cycle.is_none() {
            simulation.restore(cells, now)?;
        }
        Ok(cycle)
    }

    /// Replays from the beginning in ever shorter strides, against the cycle in the same phase,
    /// and ends at the first repeat. The simulation is on its cycle, and was by about `estimate`.
    fn find_start(
        &mut self,
        simulation: &mut Simulation,
        period: u64,
        estimate: u64,
        stop: &AtomicBool,
    ) -> Result<Option<Cycle>> {
        let Some(mut before) = self.first_cells.take() else { return Ok(None) };
        let mut generation = self.first_generation;
        let phase = (simulation.generation() - generation) % period;
        let mut finished = simulation.advance_unless((period - phase) % period, stop)?;
        let mut cycle = simulation.cells()?;
        let mut stride = (estimate / 8).next_power_of_two();
        let mut found = before == cycle;
        while finished && !found {
            simulation.restore(&before, generation)?;
            finished = simulation.advance_unless(stride, stop)?;
            let after = simulation.cells()?;
            simulation.restore(&cycle, generation)?;
            finished &= simulation.advance_unless(stride % period, stop)?;
            found = holds(simulation, &after)?;
            if found && stride > 1 {
                found = false;
                stride = stride.div_ceil(8);
            } else {
                before = after;
                generation = generation + stride;
                copy_rows(&mut *simulation.engine, &mut cycle)?;
            }
        }
        simulation.restore(&before, generation + period)?;
        Ok(finished.then_some(Cycle { stable_at: generation, period }))
    }
}

/// The smallest divisor of `gap` after which the simulation's `cells` come back.
fn smallest_period(
    simulation: &mut Simulation,
    cells: &Grid,
    gap: u64,
    stop: &AtomicBool,
) -> Result<Option<u64>> {
    let generation = simulation.generation();
    let digest = simulation.digest()?;
    let small: Vec<u64> =
        (1..=gap.isqrt()).filter(|&divisor| gap.is_multiple_of(divisor)).collect();
    for divisor in small.iter().copied().chain(small.iter().rev().map(|divisor| gap / divisor)) {
        if !simulation.advance_unless(divisor - (simulation.generation() - generation), stop)? {
            break;
        }
        if simulation.digest()? == digest && holds(simulation, cells)? {
            return Ok(Some(divisor));
        }
    }
    Ok(None)
}

/// Whether the simulation's cells are exactly these.
fn holds(simulation: &mut Simulation, cells: &Grid) -> Result<bool> {
    for rows in chunks_of_rows(0..cells.size().height(), cells.size().row_words()) {
        if simulation.engine.read_vec(rows.clone())? != cells.rows(rows) {
            return Ok(false);
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Pattern, Processor};

    #[test]
    fn a_matching_digest_is_not_believed_without_matching_cells() {
        let builder = Simulation::builder().pattern(Pattern::named("acorn").unwrap()).room_for(100);
        let mut simulation = builder.processor(Processor::Cpu).build().unwrap();
        let mut watch = Watch::new(&mut simulation).unwrap();
        simulation.advance(64).unwrap();
        let digest = simulation.digest().unwrap();
        watch.seen.insert(digest, 32);
        assert_eq!(watch.observe(&mut simulation, &AtomicBool::new(false)).unwrap(), None);
        assert_eq!((simulation.generation(), simulation.digest().unwrap()), (64, digest));
    }

    #[test]
    fn a_signal_during_the_replay_loses_no_generations() {
        let builder =
            Simulation::builder().pattern(Pattern::named("diehard").unwrap()).room_for(200);
        let mut simulation = builder.processor(Processor::Cpu).build().unwrap();
        let mut watch = Watch::new(&mut simulation).unwrap();
        simulation.advance(192).unwrap();
        let cells = simulation.cells().unwrap();
        assert_eq!(
            watch.find_start(&mut simulation, 1, 192, &AtomicBool::new(true)).unwrap(),
            None
        );
        simulation.restore(&cells, 192).unwrap();
        assert_eq!(
            watch.confirm(&mut simulation, &cells, 192, 1, &AtomicBool::new(false)).unwrap(),
            None
        );
        assert_eq!((simulation.generation(), simulation.cells().unwrap()), (192, cells));
    }
}
