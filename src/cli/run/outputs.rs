//! All the outputs of a run: sampled along the way, checkpointed, and written at the end.

use std::io::Write;
use std::path::Path;

use super::checkpoint::Checkpoint;
use super::earlier_stats::Resumption;
use super::film::{Film, Shot};
use super::measures::{Measured, Measurer};
use super::output::{Output, State};
use super::plan::{GridFile, Plan};
use super::plot::Series;
use super::stats::StatsFile;
use crate::cli::args::RunArgs;
use crate::cli::print;
use crate::error::{Error, Located, Result};
use crate::format::{Format, Landmark, Medium, WriteOptions};
use crate::grid::Layout;
use crate::simulation::World;
use crate::sys::Destination;

/// Samples fall on multiples of `every`, so that a resumed run keeps the rhythm. The first and the
/// last generation of a whole run are sampled too.
pub struct Outputs {
    every: u64,
    /// The generation at which the run ends, unless it is stopped.
    end: u64,
    measurer: Measurer,
    grids: Vec<GridFile>,
    animations: Vec<AnimationFile>,
    plot: Option<Output>,
    series: Series,
    stats: Option<StatsFile>,
    checkpoint: Option<Checkpoint>,
    /// Whether the run goes on from its own checkpoint or output.
    is_resumed: bool,
    /// Whether the last count was of a grid, as one on the plane is until the cells leave it.
    was_on_grid: bool,
}

struct AnimationFile {
    output: Output,
    medium: Medium,
    /// None once it has been finished.
    animation: Option<Film>,
}

impl Outputs {
    /// Takes the first sample. Whatever can be refused is refused before any file is touched.
    pub fn start(
        plan: Plan,
        args: &RunArgs,
        resumption: Resumption,
        world: &mut dyn World,
    ) -> Result<Self> {
        // What a picture of the plane shows may be known only once it has been run.
        let layout = world.layout();
        let end = world.generation() + resumption.generations;
        let is_layout_known = world.space().grid().is_some()
            || resumption.generations == 0 && plan.animations.is_empty()
            || world.provenance().plane_until >= Some(end);
        if is_layout_known || plan.framing.region.is_some() && plan.framing.scale.is_some() {
            check_pictures(
                &plan,
                if is_layout_known { layout } else { Layout { space: world.space(), ..layout } },
            )?;
        }
        let mut animations: Vec<AnimationFile> = Vec::new();
        for (output, medium) in plan.animations {
            let shot = Shot {
                medium,
                framing: plan.framing,
                is_layout_known,
                may_rewind: args.until_stable,
            };
            let animation = output.create().and_then(|file| Film::new(file, world, shot));
            animations.push(AnimationFile {
                animation: Some(animation.at(output.path.display())?),
                medium,
                output,
            });
        }
        let every = args.every.unwrap_or(1);
        let mut series = Series::default();
        let measurer = Measurer::new(&args.measure, args.until_stable, world)?;
        let mut stats = plan.stats.map(|output| StatsFile::new(output, &measurer.columns()));
        if let Some(stats) = &mut stats {
            stats.start(world, resumption, every, &mut series)?;
        }
        if world.provenance().landmark.is_none() {
            world.provenance_mut().landmark = Some(Landmark::NoStatistics);
        }
        let mut outputs = Self {
            every,
            end,
            measurer,
            is_resumed: plan
                .grids
                .iter()
                .map(|grid| &grid.output)
                .chain(&plan.checkpoint)
                .any(|output| output.is_pattern(args)),
            was_on_grid: false,
            grids: plan.grids,
            animations,
            plot: plan.plot,
            series,
            stats,
            checkpoint: plan.checkpoint.map(|output| Checkpoint::new(output, args)),
        };
        if outputs.series.last_generation().is_none() || world.generation().is_multiple_of(every) {
            outputs.count(world, false)?;
        }
        outputs.draw(world, true);
        let sample = outputs.next_measurement(world.generation());
        outputs.measurer.observe(world, sample)?;
        Ok(outputs)
    }

    fn all(&self) -> impl Iterator<Item = &Output> {
        self.holders().chain(self.records())
    }

    /// The outputs that hold the cells, the checkpoint first.
    fn holders(&self) -> impl Iterator<Item = &Output> {
        let checkpoint = self.checkpoint.iter().map(|checkpoint| &checkpoint.output);
        checkpoint.chain(self.grids.iter().map(|grid| &grid.output))
    }

    /// The outputs that take samples.
    fn records(&self) -> impl Iterator<Item = &Output> {
        self.counters().chain(self.animations.iter().map(|file| &file.output))
    }

    fn counters(&self) -> impl Iterator<Item = &Output> {
        self.stats.iter().map(|stats| &stats.output).chain(&self.plot)
    }

    pub fn has_failed(&self) -> bool {
        self.all().any(|output| matches!(output.state, State::Failed(_)))
    }

    pub fn has_lost_a_reader(&self) -> bool {
        self.all().any(|output| matches!(output.state, State::ReaderLeft))
    }

    /// Whether standard output is meant for data alone, so that the summary has to go elsewhere.
    pub fn takes_standard_output(&self) -> bool {
        // Scripts that name the device expect the summary after their data.
        let is_device = |path: &Path| path.starts_with("/dev") || path.starts_with("/proc");
        self.all().any(|output| {
            output.destination == Destination::StandardOutput && !is_device(&output.path)
        })
    }

    /// Whether readers have gone away, and neither they nor anyone else is owed anything more.
    /// `summary` is where the summary would go, if it is owed.
    pub fn are_unwanted(&self, summary: Option<&Destination>) -> bool {
        let closed = || self.all().filter(|output| matches!(output.state, State::ReaderLeft));
        let is_closed =
            |destination: &Destination| closed().any(|output| output.destination == *destination);
        self.has_lost_a_reader()
            && self.all().map(|output| &output.destination).chain(summary).all(is_closed)
    }

    /// The next generation after `generation` that [`Self::observe`] has to see.
    pub fn next_sample(&self, generation: u64) -> u64 {
        let is_sampled = self.records().any(Output::is_open);
        let sample = if is_sampled { self.next_multiple(generation) } else { u64::MAX };
        sample.min(self.measurer.next_look(generation, self.next_measurement(generation)))
    }

    fn next_multiple(&self, generation: u64) -> u64 {
        let next = generation.checked_add(1);
        next.and_then(|next| next.checked_next_multiple_of(self.every)).unwrap_or(u64::MAX)
    }

    fn next_measurement(&self, generation: u64) -> u64 {
        if self.stats.is_some() { self.next_multiple(generation).min(self.end) } else { self.end }
    }

    /// What was asked for with `--measure`, at the world's generation.
    pub fn measure(&mut self, world: &mut dyn World) -> Result<Measured> {
        self.measurer.measure(world)
    }

    /// Takes whatever sample and checkpoint are due. Only the world's own failure is returned.
    pub fn observe(&mut self, world: &mut dyn World) -> Result<()> {
        if world.generation().is_multiple_of(self.every) {
            self.count(world, false)?;
            self.draw(world, true);
        }
        let sample = self.next_measurement(world.generation());
        self.measurer.observe(world, sample)?;
        if let Some(checkpoint) = self.checkpoint.as_mut().filter(|checkpoint| checkpoint.is_due())
        {
            sync(&mut self.stats, world);
            checkpoint.save(world);
        }
        Ok(())
    }

    fn count(&mut self, world: &mut dyn World, is_last: bool) -> Result<()> {
        if self.counters().any(Output::is_open)
            && self.series.last_generation() != Some(world.generation())
        {
            let count = world.count()?;
            self.series.push(count);
            let layout = world.layout();
            if std::mem::replace(&mut self.was_on_grid, layout.is_grid()) && !layout.is_grid() {
                print::note(format!(
                    "by generation {} the cells have left their nominal grid, so densities are now of their bounding box{}; --edges unbounded makes them so throughout",
                    count.generation,
                    if world.rule().entry(0) {
                        ", and populations of the cells that differ from the background"
                    } else {
                        ""
                    }
                ));
            }
            if let Some(stats) = &mut self.stats {
                let columns = self.measurer.measure(world)?.as_columns();
                stats.append(count, layout.area.area(), &columns, is_last);
            }
        }
        Ok(())
    }

    /// A GIF also shows a last generation that is not `in_rhythm`. Other frames stay evenly spaced.
    fn draw(&mut self, world: &mut dyn World, in_rhythm: bool) {
        let generation = world.generation();
        for AnimationFile { output, medium, animation } in &mut self.animations {
            if let Some(animation) = animation
                && animation.last_generation() != Some(generation)
                && (in_rhythm || *medium == Medium::Gif)
            {
                output.attempt(|_| animation.add_frame(world));
            }
        }
    }

    /// Writes every output that it can, the checkpoint first, whatever becomes of the others.
    pub fn finish(&mut self, world: &mut dyn World, is_finished: bool) -> Result<()> {
        let generation = world.generation();
        self.rewind(generation);
        if is_finished {
            self.measurer.catch_up(world)?;
        }
        // A file that has no landmark is matched to the statistics by their last row.
        if is_finished || self.grids.iter().any(|grid| grid.options.format != Format::Snapshot) {
            self.count(world, true)?;
        }
        if is_finished {
            self.draw(world, false);
        }
        sync(&mut self.stats, world);
        self.checkpoint.iter_mut().for_each(|checkpoint| checkpoint.finish(world, is_finished));

        // A run that is cut short may have been started by mistake, over a finished one's results.
        let keeps_earlier = !is_finished && !self.is_resumed;
        for GridFile { output, options } in &mut self.grids {
            // The checkpoint has made its own decision about what it replaced.
            let is_checkpoint = self
                .checkpoint
                .as_ref()
                .is_some_and(|checkpoint| checkpoint.output.destination == output.destination);
            output.attempt(|output| {
                let mut file = output.create()?;
                world.write(&mut file, *options)?;
                tell_of_shading(output, *options, world)?;
                output.commit(file, keeps_earlier && !is_checkpoint)
            });
        }
        if let Some(plot) = &mut self.plot {
            plot.attempt(|output| {
                let mut file = output.create()?;
                file.write_all(super::plot::draw(&self.series, world).as_bytes())?;
                output.commit(file, keeps_earlier)
            });
        }
        for AnimationFile { output, animation, .. } in &mut self.animations {
            // A resumed run's frames start afresh, so they do not take the place of the earlier ones.
            let Some(animation) = animation.take() else { continue };
            output.attempt(|output| {
                output.commit(animation.finish()?, keeps_earlier || self.is_resumed)
            });
        }
        if let Some(stats) = self.stats.as_mut().filter(|_| is_finished) {
            stats.finish_at(generation);
        }
        Ok(())
    }

    /// The search for a repeat runs past it, and comes back.
    fn rewind(&mut self, generation: u64) {
        if self.series.last_generation() > Some(generation) {
            self.series.rewind(generation);
            self.stats.iter_mut().for_each(|stats| stats.rewind(generation));
        }
        for AnimationFile { output, animation, .. } in &mut self.animations {
            output.attempt(|_| {
                animation.iter_mut().try_for_each(|animation| animation.rewind(generation))
            });
        }
    }

    /// Says where earlier files have gone and which outputs have failed, and returns the last failure.
    /// The run's own comes last.
    pub fn report(&self, own_failure: Option<Error>) -> Result<()> {
        for output in self.all().filter(|output| output.has_kept_earlier()) {
            print::note(format!(
                "the earlier {} is kept as {}",
                output.path.display(),
                output.name_for_earlier()
            ));
        }
        let mut failures: Vec<&Error> = Vec::new();
        for output in self.all() {
            if let State::Failed(error) = &output.state {
                failures.push(error);
            }
        }
        failures.extend(&own_failure);
        let last = failures.pop();
        failures.into_iter().for_each(print::error);
        last.map_or(Ok(()), |error| Err(self.with_last_checkpoint(error.clone())))
    }

    /// Adds to an error what there is to resume from.
    pub fn with_last_checkpoint(&self, error: Error) -> Error {
        self.checkpoint.iter().fold(error, |error, checkpoint| error.advise(checkpoint.advice()))
    }

    /// What to say of a run that has not reached its end, and the files that hold its cells.
    pub fn where_it_stopped(&self, how: &str, generation: u64) -> String {
        let written =
            self.holders().filter(|output| output.is_open() && output.path != Path::new("-"));
        let names: Vec<String> = written.map(|output| output.path.display().to_string()).collect();
        match names.len() {
            0 => format!("{how} at generation {generation}"),
            1 => format!("{how}; {} holds generation {generation}", names[0]),
            count => {
                let (last, others) = (&names[count - 1], names[..count - 1].join(", "));
                format!("{how}; {others} and {last} hold generation {generation}")
            }
        }
    }
}

/// Puts the statistics on disk before a snapshot is, and lets it recognise them.
fn sync(stats: &mut Option<StatsFile>, world: &mut dyn World) {
    if let Some(row) = stats.as_mut().and_then(StatsFile::sync) {
        world.provenance_mut().landmark = Some(Landmark::LastRow(row));
    }
}

/// Fails if a picture cannot be drawn.
fn check_pictures(plan: &Plan, layout: Layout) -> Result<()> {
    for GridFile { output, options } in &plan.grids {
        options.scale(layout).at(output.path.display())?;
    }
    for (output, medium) in &plan.animations {
        medium.raster(layout, plan.framing).at(output.path.display())?;
    }
    Ok(())
}

/// Says when a picture has been shrunk without being asked.
fn tell_of_shading(output: &Output, options: WriteOptions, world: &mut dyn World) -> Result<()> {
    let scale = options.scale(world.layout())?.filter(|_| options.framing.scale.is_none());
    if let Some(scale) = scale.filter(|scale| scale.cells > 1) {
        print::note(format!(
            "{} is shaded by density at a scale of {scale}; --scale and --region change that",
            output.path.display()
        ));
    }
    Ok(())
}
