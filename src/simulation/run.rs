//! A long run in short stretches, so that its owner can record, save and show progress between them.

use super::cycle::Cycle;
use super::state::generation_after;
use super::verify::Verifier;
use super::world::{Watch, World};
use crate::engine::FULL_PASS;
use crate::error::{ErrorKind, Result};

/// What a run does besides stepping.
#[derive(Clone, Copy, Default)]
pub struct Checks {
    /// Stops at the first repeat of the whole world.
    pub until_stable: bool,
    /// Recomputes sampled regions, and fails on a difference.
    pub verify: bool,
}

/// Why a run is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It reached its last generation. If it was watching, the world had not repeated by then.
    Finished,
    Repeated(Cycle),
    Cancelled,
}

pub struct Run<W> {
    /// The last generation.
    target: u64,
    watch: Option<Box<dyn Watch<W>>>,
    verifier: Option<Verifier>,
}

impl<W: World> Run<W> {
    /// Gets ready for `generations`, so that whatever cannot be done fails before any are run.
    pub fn new(world: &mut W, generations: u64, checks: Checks) -> Result<Self> {
        let target = generation_after(world.generation(), generations)?;
        let watch = checks.until_stable.then(|| world.watch()).transpose()?;
        world.begin_run(generations, checks.until_stable)?;
        Ok(Self { target, watch, verifier: checks.verify.then(Verifier::new) })
    }

    pub fn verified_regions(&self) -> Option<u64> {
        self.verifier.as_ref().map(|verifier| verifier.regions)
    }

    /// Either ends the run, or steps for a moment and not past generation `pause_at`.
    pub fn proceed(&mut self, world: &mut W, pause_at: u64) -> Result<Option<Ending>> {
        match self.try_to_proceed(world, pause_at) {
            Err(error) if error.kind() == ErrorKind::Cancelled => Ok(Some(Ending::Cancelled)),
            outcome => outcome,
        }
    }

    fn try_to_proceed(&mut self, world: &mut W, pause_at: u64) -> Result<Option<Ending>> {
        let now = world.generation();
        let left = self.target - now;
        if let Some(watch) = &mut self.watch {
            let cycle = if left == 0 { watch.conclude(world)? } else { watch.observe(world)? };
            if let Some(cycle) = cycle {
                return Ok(Some(Ending::Repeated(cycle)));
            }
        }
        if left == 0 {
            return Ok(Some(Ending::Finished));
        }
        world.check_cancelled()?;
        let sample = self.watch.as_ref().map_or(u64::MAX, |watch| watch.next_sample());
        let span = sample.min(pause_at).min(self.target) - now;
        match &mut self.verifier {
            // The last pass is always checked.
            Some(verifier) if verifier.is_due() || left <= FULL_PASS => {
                verifier.advance(world, span)?
            }
            Some(_) => world.advance_briefly(span.min((left - 1) / FULL_PASS * FULL_PASS))?,
            None => world.advance_briefly(span)?,
        }
        Ok(None)
    }
}

/// Runs until the whole world repeats, or for `most_generations` if it has not by then.
pub fn until_stable(world: &mut impl World, most_generations: u64) -> Result<Option<Cycle>> {
    let checks = Checks { until_stable: true, verify: false };
    let generations = most_generations.min(u64::MAX - world.generation());
    let mut run = Run::new(world, generations, checks)?;
    loop {
        match run.try_to_proceed(world, u64::MAX)? {
            Some(Ending::Repeated(cycle)) => return Ok(Some(cycle)),
            Some(_) => return Ok(None),
            None => {}
        }
    }
}
