//! Finding when the whole plane first repeats, in runs far too long to sample.
//!
//! Whenever the run's length has doubled, this asks whether the current cells have been seen before.
//! It fingerprints the next few generations, and replays the run in jumps of as many. If the cells
//! were seen before, a jump lands on one of those fingerprints.
//!
//! A pattern spreads by at most a cell a generation. So while the replay's bounds fall `n` cells
//! short of the current ones, it can jump `n` generations further. That disposes of anything that
//! grows, or has sent out a glider, in a number of jumps that follows the logarithm of the time.
//! For the rest, the fingerprints are kept in balance with the jumps, at about its square root.

use std::collections::HashMap;

use super::state::Plane;
use crate::error::Result;
use crate::quadtree::PlaneCells;
use crate::state::Cycle;

const FIRST_LOOK: u64 = 64;
const FIRST_WINDOW: u64 = 4;
/// A jump costs more than a single generation, but far less than its length.
const JUMPS_A_FINGERPRINT: u64 = 8;

impl Plane {
    /// Runs until the whole plane repeats in place, or for `max_generations` if it has not by then.
    ///
    /// So a pattern that sends out a glider never does. Otherwise it is as
    /// [`Simulation::advance_until_stable`](crate::Simulation::advance_until_stable).
    pub fn advance_until_stable(&mut self, max_generations: u64) -> Result<Option<Cycle>> {
        let last = self.generation().saturating_add(max_generations);
        let mut watch = PlaneWatch::new(self);
        self.begin_run(last - self.generation(), true)?;
        loop {
            let now = self.generation();
            match watch.observe(self, now == last)? {
                None if now < last => self.advance_briefly(watch.next_sample().min(last) - now)?,
                outcome => return Ok(outcome),
            }
        }
    }
}

/// Times are counted from the generation at which the watch began.
pub struct PlaneWatch {
    first_generation: u64,
    first_cells: PlaneCells,
    due: u64,
}

impl PlaneWatch {
    pub fn new(plane: &mut Plane) -> Self {
        Self {
            first_generation: plane.generation(),
            first_cells: plane.stepper.cells(),
            due: FIRST_LOOK,
        }
    }

    /// The period of `now`, which are the cells at `time`. It is found if they have been seen before,
    /// and may be even if they have not.
    fn find_period(&self, plane: &mut Plane, now: &PlaneCells, time: u64) -> Result<Option<u64>> {
        // For each of the next `window` generations, how far ahead it is.
        let mut ahead: HashMap<(u64, bool), u64> = HashMap::from([(fingerprint(now), 0)]);
        let mut window: u64 = 1;
        let mut furthest = now.clone();
        let mut replay = self.first_cells.clone();
        let mut replay_time: u64 = 0;
        for jumps in 0.. {
            if jumps >= JUMPS_A_FINGERPRINT * window || window == 1 {
                let wider = (2 * window).max(FIRST_WINDOW);
                for distance in std::mem::replace(&mut window, wider)..wider {
                    furthest = after(plane, &furthest, 1)?;
                    if furthest == *now {
                        return Ok(Some(distance));
                    }
                    ahead.insert(fingerprint(&furthest), distance);
                }
            }
            if let Some(&distance) = ahead.get(&fingerprint(&replay)) {
                let gap = (time - replay_time).saturating_add(distance);
                if after(plane, now, gap)? == *now {
                    return smallest_period(plane, now, gap).map(Some);
                }
            }
            let jump = shortfall(&replay, now).saturating_add(window - 1);
            // Any period that this leaves open is shorter than the window, and has been ruled out.
            if jump >= time - replay_time {
                break;
            }
            replay = after(plane, &replay, jump)?;
            replay_time += jump;
        }
        Ok(None)
    }

    /// The first time on the cycle, and its cells. The plane is on it by `time`.
    fn find_onset(&self, plane: &mut Plane, period: u64, time: u64) -> Result<(u64, PlaneCells)> {
        let mut early = self.first_cells.clone();
        let mut period_later = after(plane, &early, period)?;
        if early == period_later {
            return Ok((0, early));
        }
        // It is not on the cycle at the start of this range, and is at the end.
        let mut unsure = 0..time;
        while unsure.end - unsure.start > 1 {
            let half = (unsure.end - unsure.start) / 2;
            let middle = after(plane, &early, half)?;
            let later = after(plane, &period_later, half)?;
            if middle == later {
                unsure.end = unsure.start + half;
            } else {
                unsure.start += half;
                early = middle;
                period_later = later;
            }
        }
        Ok((unsure.end, after(plane, &early, 1)?))
    }

    /// The next generation that [`Self::observe`] has to see.
    pub fn next_sample(&self) -> u64 {
        self.first_generation.saturating_add(self.due)
    }

    /// Looks at the cells, if a look is due or this is the last generation allowed. If they have
    /// repeated, the plane is left at the first repeat, and otherwise as it was.
    pub fn observe(&mut self, plane: &mut Plane, is_last: bool) -> Result<Option<Cycle>> {
        if plane.generation() < self.next_sample() && !is_last {
            return Ok(None);
        }
        self.due = self.due.saturating_mul(2);
        let time = plane.generation() - self.first_generation;
        let now = plane.stepper.cells();
        let mut search = || -> Result<Option<(Cycle, PlaneCells)>> {
            let period = if time == 0 { None } else { self.find_period(plane, &now, time)? };
            let Some(period) = period.filter(|&period| period <= time) else { return Ok(None) };
            let (onset, cells) = self.find_onset(plane, period, time)?;
            let cycle = Cycle { stable_at: self.first_generation + onset, period };
            Ok((onset <= time - period).then_some((cycle, cells)))
        };
        let found = search();
        if let Ok(Some((cycle, cells))) = found {
            plane.stepper.restore(&cells);
            plane.state.generation = cycle.stable_at + cycle.period;
            return Ok(Some(cycle));
        }
        plane.stepper.restore(&now);
        found.map(|_| None)
    }
}

fn fingerprint(cells: &PlaneCells) -> (u64, bool) {
    (cells.tree.fingerprint(), cells.live_background)
}

/// Uses the plane to step other cells. The caller puts its own back, even after an error.
fn after(plane: &mut Plane, cells: &PlaneCells, mut generations: u64) -> Result<PlaneCells> {
    plane.stepper.restore(cells);
    while generations > 0 {
        generations -= plane.step_briefly(generations, 0)?;
    }
    Ok(plane.stepper.cells())
}

/// The fewest generations, and at least one, in which `from` could spread as far as `to`.
fn shortfall(from: &PlaneCells, to: &PlaneCells) -> u64 {
    let (Some(from), Some(to)) = (from.tree.bounds(), to.tree.bounds()) else { return 1 };
    (-from.margin_around(to)).max(1).try_into().unwrap_or(u64::MAX)
}

/// The smallest divisor of `gap` after which `cells` come back, as they do after `gap` itself.
fn smallest_period(plane: &mut Plane, cells: &PlaneCells, gap: u64) -> Result<u64> {
    let mut period = gap;
    let mut unfactored = gap;
    let mut factor: u64 = 2;
    while unfactored > 1 {
        if factor > unfactored / factor {
            factor = unfactored;
        }
        if unfactored.is_multiple_of(factor) {
            unfactored /= factor;
            if after(plane, cells, period / factor)? == *cells {
                period /= factor;
            }
        } else {
            factor += 1;
        }
    }
    Ok(period)
}
