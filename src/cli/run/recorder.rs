//! What is sampled along the way: statistics, a plot and animations.

use std::path::PathBuf;

use super::outputs::Outputs;
use super::plot::{self, Series};
use super::stats::StatsFile;
use crate::cli::args::RunArgs;
use crate::error::Result;
use crate::format::Animation;
use crate::simulation::Simulation;

/// Samples fall on multiples of `every`, so that a resumed run keeps the rhythm. The first and the
/// last generation of a whole run are sampled too.
pub struct Recorder {
    every: u64,
    stats: Option<StatsFile>,
    plot: Option<PathBuf>,
    series: Series,
    animations: Vec<Animation>,
}

impl Recorder {
    pub fn open(args: &RunArgs, outputs: &Outputs, simulation: &mut Simulation) -> Result<Self> {
        let create = |path: &PathBuf| Animation::create(path, simulation.size(), outputs.framing);
        let animations =
            outputs.animations.iter().map(create).collect::<Result<Vec<Animation>>>()?;
        let every = args.every.unwrap_or(1);
        let mut series = Series::default();
        let stats = args
            .stats
            .as_ref()
            .map(|path| StatsFile::open(path, simulation, every, &mut series))
            .transpose()?;
        let mut recorder = Self { every, stats, plot: args.plot.clone(), series, animations };
        if recorder.series.last_generation().is_none()
            || simulation.generation().is_multiple_of(every)
        {
            recorder.count(simulation)?;
        }
        recorder.draw(simulation)?;
        Ok(recorder)
    }

    fn counts(&self) -> bool {
        self.stats.is_some() || self.plot.is_some()
    }

    /// The next generation after `generation` that [`Self::observe`] has to see.
    pub fn next_sample(&self, generation: u64) -> u64 {
        let is_recording = self.counts() || !self.animations.is_empty();
        (generation + 1)
            .checked_next_multiple_of(self.every)
            .filter(|_| is_recording)
            .unwrap_or(u64::MAX)
    }

    pub fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        if simulation.generation().is_multiple_of(self.every) {
            self.count(simulation).and(self.draw(simulation))
        } else {
            Ok(())
        }
    }

    fn count(&mut self, simulation: &mut Simulation) -> Result<()> {
        if self.counts() && self.series.last_generation() != Some(simulation.generation()) {
            let generation = simulation.generation();
            let population = simulation.population()?;
            self.series.push(generation, population);
            self.stats.iter_mut().try_for_each(|stats| stats.append(generation, population))?;
        }
        Ok(())
    }

    fn draw(&mut self, simulation: &mut Simulation) -> Result<()> {
        let generation = simulation.generation();
        let mut behind = self
            .animations
            .iter_mut()
            .filter(|animation| animation.last_generation() != Some(generation));
        behind.try_for_each(|animation| animation.add_frame(generation, simulation))
    }

    /// Puts the statistics on disk, so that no checkpoint is ever ahead of them.
    pub fn sync(&self) -> Result<()> {
        self.stats.iter().try_for_each(StatsFile::sync)
    }

    pub fn finish(mut self, simulation: &mut Simulation, finished: bool) -> Result<()> {
        // The search for a repeat runs past it, and comes back.
        let generation = simulation.generation();
        if self.series.last_generation() > Some(generation) {
            self.series.rewind(generation);
            self.stats.iter_mut().try_for_each(|stats| stats.rewind(generation))?;
        }
        self.animations.iter_mut().try_for_each(|animation| animation.rewind(generation))?;
        let mut results: Vec<Result<()>> = Vec::new();
        if finished {
            results.extend([self.count(simulation), self.draw(simulation)]);
        }
        results.push(self.sync());
        results.extend(self.plot.iter().map(|path| plot::save(path, &self.series, simulation)));
        results.extend(self.animations.into_iter().map(Animation::finish));
        results.into_iter().collect()
    }
}
