//! A long run in short stretches, so that its owner can record, save and show progress between them.

use super::stability::{Cycle, Watch};
use super::state::Simulation;
use super::verify::Verifier;
use crate::engine::{FULL_PASS, Outlook};
use crate::error::{ErrorKind, Result};

/// What a run does besides stepping.
#[derive(Clone, Copy, Default)]
pub struct Checks {
    /// Stops at the first repeat of the whole grid.
    pub until_stable: bool,
    /// Recomputes sampled regions, and fails on a difference.
    pub verify: bool,
}

/// Why a run is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It reached its last generation. If it was watching, the grid had not repeated by then.
    Finished,
    Repeated(Cycle),
    Cancelled,
}

pub struct Run {
    /// The last generation.
    target: u64,
    watch: Option<Watch>,
    verifier: Option<Verifier>,
}

impl Run {
    /// Gets ready for `generations`, so that whatever cannot be done fails before any are run.
    pub fn new(simulation: &mut Simulation, generations: u64, checks: Checks) -> Result<Self> {
        let target = simulation.generation_after(generations)?;
        let watch = checks.until_stable.then(|| Watch::new(simulation)).transpose()?;
        // A search may end at any moment.
        let sure = Outlook { generations, is_all: true };
        simulation.expect(if watch.is_some() { Outlook::default() } else { sure });
        simulation.prepare(generations)?;
        Ok(Self { target, watch, verifier: checks.verify.then(Verifier::new) })
    }

    pub fn verified_regions(&self) -> Option<u64> {
        self.verifier.as_ref().map(|verifier| verifier.regions)
    }

    /// Either ends the run, or steps for a moment and not past generation `pause_at`.
    pub fn proceed(
        &mut self,
        simulation: &mut Simulation,
        pause_at: u64,
    ) -> Result<Option<Ending>> {
        match self.try_to_proceed(simulation, pause_at) {
            Err(error) if error.kind() == ErrorKind::Cancelled => Ok(Some(Ending::Cancelled)),
            outcome => outcome,
        }
    }

    fn try_to_proceed(
        &mut self,
        simulation: &mut Simulation,
        pause_at: u64,
    ) -> Result<Option<Ending>> {
        let now = simulation.generation();
        let left = self.target - now;
        if let Some(watch) = &mut self.watch {
            let cycle =
                if left == 0 { watch.conclude(simulation)? } else { watch.observe(simulation)? };
            if let Some(cycle) = cycle {
                return Ok(Some(Ending::Repeated(cycle)));
            }
        }
        if left == 0 {
            return Ok(Some(Ending::Finished));
        }
        simulation.check_cancelled()?;
        let sample = self.watch.as_ref().map_or(u64::MAX, Watch::next_sample);
        let span = sample.min(pause_at).min(self.target) - now;
        match &mut self.verifier {
            // The last pass is always checked.
            Some(verifier) if verifier.is_due() || left <= FULL_PASS => {
                verifier.advance(simulation, span)?
            }
            Some(_) => simulation.advance_briefly(span.min((left - 1) / FULL_PASS * FULL_PASS))?,
            None => simulation.advance_briefly(span)?,
        }
        Ok(None)
    }
}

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
        let checks = Checks { until_stable: true, verify: false };
        let generations = most_generations.min(u64::MAX - self.generation());
        let mut run = Run::new(self, generations, checks)?;
        loop {
            match run.try_to_proceed(self, u64::MAX)? {
                Some(Ending::Repeated(cycle)) => return Ok(Some(cycle)),
                Some(_) => return Ok(None),
                None => {}
            }
        }
    }
}
