//! Which processor `Auto` uses: whichever will finish first.
//!
//! Nothing known in advance says how fast the CPU will be, since it skips what has settled. So a
//! grid starts there, at once, and is timed. Only if enough work lies ahead to repay opening a GPU
//! is one looked for. The GPU is then timed in its turn, and gives the grid back if it is slower.

use std::time::Duration;

use super::info::Processor;
use super::interface::{Domain, Engine, FULL_PASS};
use super::local;
use super::options::EngineOptions;
use crate::error::{ErrorKind, Result};
use crate::gpu::{DeviceClass, Family, Profile};
use crate::grid::copy_rows;
use crate::note::Notes;
use crate::rule::Rule;

/// An engine is judged on at least this much stepping.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(20);

// What a GPU is expected to take, in seconds. These are estimates from published figures.
/// To find it, open it and compile for it.
const TO_START: f64 = 0.4;
/// To search for a circuit, for any rule but Life.
const TO_SEARCH: f64 = 0.6;
/// To move a cell to it.
const TO_COPY: f64 = 1e-10;
/// For each step, to submit it and wait for it.
const PER_STEP: f64 = 1e-4;
/// For a generation, however small the grid.
const PER_GENERATION: f64 = 1.5e-6;

/// The best that could be found, before any has been looked for.
const FASTEST: Profile = Profile { family: Family::Nvidia, class: DeviceClass::Discrete };

/// The grid that is contested, and what an engine for it is made from.
pub struct Entry<'a> {
    pub domain: Domain,
    pub rule: &'a Rule,
    pub options: &'a EngineOptions,
}

#[derive(Clone, Copy, Default)]
pub struct Contest {
    stage: Stage,
    /// What is left of the latest outlook.
    outlook: Outlook,
    stepped: u64,
    /// The stepping since the engine was last judged.
    sample: Sample,
}

/// What is known of the generations to come.
#[derive(Clone, Copy, Default)]
pub struct Outlook {
    pub generations: u64,
    /// Whether it is known that no more will follow.
    pub is_all: bool,
}

#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    OnCpu,
    /// The first step on a GPU is slower than the rest, and is not counted.
    WarmingGpu {
        cpu: Sample,
    },
    TryingGpu {
        cpu: Sample,
    },
    /// The GPU lost, for this rule and these cells.
    BackOnCpu,
    Over,
}

#[derive(Clone, Copy, Default)]
struct Sample {
    steps: u64,
    generations: u64,
    time: Duration,
}

impl Sample {
    /// Seconds for a generation.
    fn pace(self) -> f64 {
        self.time.as_secs_f64() / self.generations as f64
    }

    fn generations_a_step(self) -> f64 {
        self.generations as f64 / self.steps as f64
    }

    /// Whether this was slower than `other`, unless its steps were too much shorter to tell.
    fn loses_to(self, other: Self) -> Option<bool> {
        let is_slower = self.pace() > other.pace();
        let is_fair =
            2.0 * self.generations_a_step() >= other.generations_a_step().min(FULL_PASS as f64);
        (is_fair || !is_slower).then_some(is_slower)
    }
}

impl Contest {
    /// Whether `options` leave the processor open. A window and a cluster settle it at the start.
    pub fn applies_to(options: &EngineOptions) -> bool {
        #[cfg(feature = "mpi")]
        if options.cluster {
            return false;
        }
        options.processor == Processor::Auto && !options.implies_gpu() && options.device.is_none()
    }

    /// The contest for a new engine.
    pub fn new(options: &EngineOptions, engine: &dyn Engine) -> Self {
        let is_open = Self::applies_to(options) && engine.info().processor() == Processor::Cpu;
        Self { stage: if is_open { Stage::OnCpu } else { Stage::Over }, ..Self::default() }
    }

    /// Whether the grid may yet move, so that steps should be short enough to let it.
    pub fn is_open(&self) -> bool {
        !matches!(self.stage, Stage::BackOnCpu | Stage::Over)
    }

    pub fn expect(&mut self, outlook: Outlook) {
        self.outlook = outlook;
    }

    /// Notes a change of cells or rule, after which earlier timings mean nothing.
    pub fn forget(&mut self) {
        self.sample = Sample::default();
        self.stage = match self.stage {
            Stage::OnCpu | Stage::BackOnCpu => Stage::OnCpu,
            Stage::WarmingGpu { .. } | Stage::TryingGpu { .. } | Stage::Over => Stage::Over,
        };
    }

    pub fn record(&mut self, generations: u64, took: Duration) {
        self.outlook.generations = self.outlook.generations.saturating_sub(generations);
        self.stepped = self.stepped.saturating_add(generations);
        if let Stage::WarmingGpu { cpu } = self.stage {
            self.stage = Stage::TryingGpu { cpu };
            return;
        }
        self.sample.steps += 1;
        self.sample.generations = self.sample.generations.saturating_add(generations);
        self.sample.time += took;
    }

    /// Moves the grid to the other processor, if that will finish sooner. If the other cannot take
    /// it, it stays where it is.
    pub fn judge(
        &mut self,
        engine: &mut Box<dyn Engine>,
        entry: &Entry<'_>,
        notes: &mut Notes,
    ) -> Result<()> {
        let is_forced = entry.options.rival.is_some();
        if self.sample.generations == 0 || (self.sample.time < SHORTEST_SAMPLE && !is_forced) {
            return Ok(());
        }
        let sample = std::mem::take(&mut self.sample);
        match self.stage {
            Stage::OnCpu if is_forced || self.would_gain(sample, FASTEST, entry) => {
                if let Err(reason) = self.try_gpu(engine, sample, entry, notes) {
                    notes.push(local::stays_on_cpu(&reason));
                    self.stage = Stage::Over;
                }
            }
            Stage::TryingGpu { cpu } => {
                match sample.loses_to(cpu).map(|loses| loses || is_forced) {
                    Some(true) => self.give_back(engine, entry, notes)?,
                    Some(false) => self.stage = Stage::Over,
                    None => {}
                }
            }
            Stage::OnCpu | Stage::WarmingGpu { .. } | Stage::BackOnCpu | Stage::Over => {}
        }
        Ok(())
    }

    fn try_gpu(
        &mut self,
        engine: &mut Box<dyn Engine>,
        sample: Sample,
        entry: &Entry<'_>,
        notes: &mut Notes,
    ) -> Result<()> {
        let gpu = match &entry.options.rival {
            Some(rival) => rival.clone(),
            None if self.would_gain(sample, local::hardware_profile(entry.options)?, entry) => {
                local::device(entry.options)?
            }
            None => return Ok(()),
        };
        let on_gpu =
            EngineOptions { processor: Processor::Gpu, device: Some(gpu), ..entry.options.clone() };
        self.move_grid(engine, &Entry { options: &on_gpu, ..*entry }, notes)?;
        self.stage = Stage::WarmingGpu { cpu: sample };
        Ok(())
    }

    fn give_back(
        &mut self,
        engine: &mut Box<dyn Engine>,
        entry: &Entry<'_>,
        notes: &mut Notes,
    ) -> Result<()> {
        let on_cpu = EngineOptions { processor: Processor::Cpu, ..entry.options.clone() };
        self.stage = match self.move_grid(engine, &Entry { options: &on_cpu, ..*entry }, notes) {
            Ok(()) => Stage::BackOnCpu,
            Err(error) if error.kind() == ErrorKind::Memory => Stage::Over,
            Err(error) => return Err(error),
        };
        Ok(())
    }

    /// After a failure, `engine` is as it was.
    fn move_grid(
        &self,
        engine: &mut Box<dyn Engine>,
        entry: &Entry<'_>,
        notes: &mut Notes,
    ) -> Result<()> {
        let mut other = local::create(entry.domain, entry.rule, entry.options, notes)?;
        other.prepare(self.ahead(), notes)?;
        copy_rows(&mut **engine, &mut *other)?;
        *engine = other;
        Ok(())
    }

    /// The generations to come. A run of unknown length is taken to be halfway through.
    fn ahead(&self) -> u64 {
        let Outlook { generations, is_all } = self.outlook;
        if is_all { generations } else { generations.max(self.stepped) }
    }

    /// Whether such a GPU should finish before the CPU, which took `sample`.
    fn would_gain(&self, sample: Sample, gpu: Profile, entry: &Entry<'_>) -> bool {
        let life_rate: f64 = match gpu {
            Profile { class: DeviceClass::Discrete, .. } => 5e12,
            Profile { family: Family::Apple, .. } => 2e12,
            _ => 4e11,
        };
        let rate = if entry.rule.counts().is_some() { life_rate } else { life_rate / 6.0 };
        let cells = entry.domain.size.cells() as f64;
        let waiting = PER_STEP / sample.generations_a_step();
        let searching = if *entry.rule == Rule::life() { 0.0 } else { TO_SEARCH };
        let gpu_pace = PER_GENERATION + waiting + cells / rate;
        (sample.pace() - gpu_pace) * self.ahead() as f64 > TO_START + searching + TO_COPY * cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{PlainEdges, Size};

    /// For a square Life grid that the CPU steps at `cpu_rate`, in steps of `every` generations.
    fn would_gain(gpu: Profile, side: u32, cpu_rate: f64, every: u64, contest: Contest) -> bool {
        let domain =
            Domain { size: Size::clamped(side, side), edges: PlainEdges::Torus, first_row: 0 };
        let time = Duration::from_secs_f64(domain.size.cells() as f64 * every as f64 / cpu_rate);
        let entry = Entry { domain, rule: &Rule::life(), options: &EngineOptions::default() };
        contest.would_gain(Sample { steps: 1, generations: every, time }, gpu, &entry)
    }

    #[test]
    fn a_gpu_is_wanted_only_where_it_would_finish_first() {
        let planning = |generations: u64| Contest {
            outlook: Outlook { generations, is_all: true },
            ..Contest::default()
        };
        let laptop = Profile { family: Family::Intel, class: DeviceClass::Integrated };
        assert!(would_gain(FASTEST, 16_384, 4e11, 1024, planning(10_000)), "a long, large soup");
        assert!(!would_gain(FASTEST, 16_384, 4e11, 32, planning(256)), "a short run");
        assert!(!would_gain(FASTEST, 64, 1e10, 1024, planning(1 << 40)), "a small grid");
        assert!(!would_gain(FASTEST, 16_384, 2e13, 1024, planning(1 << 40)), "mostly settled");
        assert!(!would_gain(FASTEST, 1024, 5e10, 1, planning(1 << 40)), "a generation at a time");
        assert!(!would_gain(laptop, 16_384, 8e11, 1024, planning(1 << 40)), "a weak GPU");
        let unplanned = Contest { stepped: 10_000, ..Contest::default() };
        assert!(would_gain(FASTEST, 16_384, 4e11, 32, unplanned), "many short calls");
        let nearly_done = Contest { stepped: 1 << 40, ..planning(64) };
        assert!(!would_gain(FASTEST, 16_384, 4e11, 32, nearly_done), "the end of a long run");
    }

    #[test]
    fn a_gpu_loses_only_on_steps_like_those_of_the_cpu() {
        let sample = |steps, generations| Sample { steps, generations, time: SHORTEST_SAMPLE };
        let cpu = sample(2, 128);
        assert_eq!(sample(2, 1024).loses_to(cpu), Some(false));
        assert_eq!(sample(200, 200).loses_to(cpu), Some(false));
        assert_eq!(sample(2, 64).loses_to(cpu), Some(true));
        assert_eq!(sample(100, 100).loses_to(cpu), None);
    }
}
