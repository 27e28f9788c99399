//! Sharing members among threads and banks, and measuring them.

use std::fmt::{self, Debug};
use std::num::NonZeroUsize;

use super::bank::Bank;
use super::builder::EnsembleBuilder;
use super::gpu_bank::GpuBank;
use super::lone_bank::LoneBank;
use super::member::{Measure, Member, Outcome, Start};
use super::pack_bank::PackBank;
use super::words::Words;
use crate::engine::cpu::Workers;
use crate::engine::cpu::pack::LANES;
use crate::engine::{self, Processor};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::grid::{Grid, Size, Soup, Tiling, Topology, bits};
use crate::rule::Rule;
use crate::simulation::{CancelToken, Cycle};
use crate::sys::memory::Budget;

/// Sixteen larger grids would not stay in the cache.
const MOST_PACKED_WORDS: u64 = 1 << 13;
/// The words that a thread steps at a time, over all its worlds and generations: some milliseconds.
const SHARE_OF_WORK: u64 = 1 << 25;
const LARGEST_SHARE: u64 = 4096;
/// The copies of a world that are held at once.
const COPIES: u64 = 12;

/// Many small grids of one size, each with its own rule and cells.
///
/// They are stepped side by side, which is many times faster than a [`Simulation`](crate::Simulation)
/// for each, and gives exactly the same. Members run fastest if those with one rule are together, or
/// if all the rules are Life-like.
///
/// ```
/// use lifegrid::{Ensemble, Member, Rule, Size, Soup};
///
/// let ensemble = Ensemble::builder(Size::new(32, 32)?).until_stable(true).build()?;
/// let soup = |seed| Ok(Member::soup(Rule::life(), Soup::new(seed, 0.5)?));
/// let members = (0..1000).map(soup).collect::<lifegrid::Result<Vec<Member>>>()?;
/// let outcomes = ensemble.run(&members, 5000)?;
///
/// let periods = outcomes.iter().filter_map(|outcome| Some(outcome.cycle?.period));
/// assert!(periods.filter(|&period| period <= 2).count() > 900);
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Ensemble {
    description: EnsembleBuilder,
    route: Route,
    words: Words,
    pub(crate) workers: Workers,
    cancel: CancelToken,
}

/// Which kind of bank steps the worlds.
enum Route {
    Packs(Tiling),
    Gpu(Box<Gpu>, Tiling),
    Alone,
}

impl EnsembleBuilder {
    /// Checks the description, and starts the threads or opens the GPU.
    pub fn build(mut self) -> Result<Ensemble> {
        let Self { size, edges, patch, until_stable, .. } = self;
        if let Some(patch) =
            patch.filter(|patch| patch.width() > size.width() || patch.height() > size.height())
        {
            return Err(Error::argument(format!("a {patch} patch does not fit a {size} grid")));
        }
        let budget = Budget::new(self.base.memory);
        let bytes_each = size.words().saturating_mul(4 * COPIES);
        let room = NonZeroUsize::new((budget.bytes() / bytes_each) as usize);
        let room = room.ok_or_else(|| budget.exceeded(&format!("a {size} world")))?;
        let options = &mut self.base.engine;
        let gpu = options.needs_gpu().then(|| engine::device(options)).transpose()?;
        let route = match (Topology::new(size, edges).plain(), &gpu) {
            (Some(tiling), None) if size.words() <= MOST_PACKED_WORDS => Route::Packs(tiling),
            (Some(tiling), Some(gpu)) if GpuBank::can_hold(size) && !until_stable => {
                Route::Gpu(Box::new(gpu.clone()), tiling)
            }
            _ => Route::Alone,
        };
        // A GPU that has one world at a time is kept busy by one thread.
        let is_serial = gpu.is_some() && matches!(route, Route::Alone);
        let threads =
            if is_serial { NonZeroUsize::MIN } else { options.cpu.thread_count().min(room) };
        let workers = Workers::new(threads, usize::MAX, &options.hardware)?;
        options.processor = if gpu.is_some() { Processor::Gpu } else { Processor::Cpu };
        let simd = options.cpu.simd_level()?;
        options.cpu.simd = Some(simd);
        options.cpu.threads = Some(NonZeroUsize::MIN);
        Ok(Ensemble {
            route,
            words: Words { size, simd: simd.level },
            workers,
            cancel: self.base.cancel.clone().unwrap_or_default(),
            description: self,
        })
    }
}

impl Ensemble {
    /// Starts describing an ensemble of grids of this size.
    pub fn builder(size: Size) -> EnsembleBuilder {
        EnsembleBuilder::new(size)
    }

    /// Runs each member for `generations`, and gives the outcomes in the same order.
    ///
    /// An ensemble keeps nothing from one call to the next, so a long search can be made in parts,
    /// and a call that fails or is cancelled can be made again.
    pub fn run(&self, members: &[Member], generations: u64) -> Result<Vec<Outcome>> {
        let shares = members.chunks(self.share(generations)).collect();
        let results =
            self.workers.map(shares, &mut (), |(), share| self.run_share(share, generations));
        let mut outcomes: Vec<Outcome> = Vec::with_capacity(members.len());
        for result in results {
            outcomes.extend(result?);
        }
        Ok(outcomes)
    }

    /// How many members one thread should take at a time.
    pub(crate) fn share(&self, generations: u64) -> usize {
        let size = self.words.size;
        let affordable = SHARE_OF_WORK / size.words().saturating_mul(generations.max(16));
        let count = affordable.clamp(1, LARGEST_SHARE) as usize;
        match &self.route {
            Route::Packs(_) => count.next_multiple_of(LANES),
            Route::Gpu(gpu, _) => GpuBank::capacity(gpu, size),
            Route::Alone => count,
        }
    }

    /// What steps the worlds, for a summary.
    pub(crate) fn device_name(&self) -> Result<String> {
        let options = &self.description.base.engine;
        if !options.needs_gpu() {
            return Ok(options.cpu.simd_level()?.name.into());
        }
        let gpu = engine::device(options)?;
        Ok(gpu.label() + if gpu.profile.is_software() { ", a software adapter" } else { "" })
    }

    /// Runs at most a [share](Self::share), on this thread.
    pub(crate) fn run_share(&self, members: &[Member], generations: u64) -> Result<Vec<Outcome>> {
        let EnsembleBuilder { base, size, edges, .. } = &self.description;
        let mut bank: Box<dyn Bank> = match &self.route {
            Route::Packs(tiling) => {
                Box::new(PackBank::new(*tiling, &base.engine.cpu, &self.cancel)?)
            }
            Route::Gpu(gpu, tiling) => {
                Box::new(GpuBank::new(gpu, *tiling, members.len(), &self.cancel)?)
            }
            Route::Alone => Box::new(LoneBank(
                base.clone().size(*size).edges(*edges).soup(Soup::EMPTY).build()?,
            )),
        };
        let rules: Vec<Rule> = members.iter().map(|member| member.rule).collect();
        let mut outcomes: Vec<Outcome> = Vec::with_capacity(members.len());
        while outcomes.len() < members.len() {
            self.cancel.check()?;
            let first = outcomes.len();
            let count = match self.route {
                Route::Packs(_) => PackBank::takes(&rules[first..]),
                Route::Gpu(..) => members.len(),
                Route::Alone => 1,
            };
            let starts = self.first_cells(&members[first..][..count])?;
            outcomes.extend(self.run_together(
                &mut *bank,
                &rules[first..][..count],
                &starts,
                generations,
            )?);
        }
        Ok(outcomes)
    }

    fn first_cells(&self, members: &[Member]) -> Result<Vec<u32>> {
        let size = self.words.size;
        let mut all: Vec<u32> = vec![0; members.len() * size.words() as usize];
        for (member, cells) in members.iter().zip(all.chunks_exact_mut(size.words() as usize)) {
            match (&member.start, self.description.patch) {
                (Start::Cells(own), _) if own.size() == size => {
                    cells.copy_from_slice(own.as_packed())
                }
                (Start::Cells(own), _) => {
                    return Err(Error::argument(format!(
                        "a member's cells are {}, and the ensemble's grids are {size}",
                        own.size()
                    )));
                }
                (Start::Soup(soup), None) => self.words.fill(*soup, cells),
                (Start::Soup(soup), Some(patch)) => {
                    let mut small: Vec<u32> = vec![0; patch.words() as usize];
                    Words { size: patch, ..self.words }.fill(*soup, &mut small);
                    let corner = size.origin::<u32>() - patch.origin();
                    let rows = cells.chunks_exact_mut(size.row_words()).skip(corner.y as usize);
                    for (row, small) in rows.zip(small.chunks_exact(patch.row_words())) {
                        bits::merge(row, corner.x, small);
                    }
                }
            }
        }
        Ok(all)
    }

    fn run_together(
        &self,
        bank: &mut dyn Bank,
        rules: &[Rule],
        starts: &[u32],
        generations: u64,
    ) -> Result<Vec<Outcome>> {
        let mut cycles: Vec<Option<Cycle>> = vec![None; rules.len()];
        if self.description.until_stable {
            bank.load(rules, starts)?;
            cycles = bank.find_cycles(generations)?;
        }
        let ends: Vec<u64> = cycles
            .iter()
            .map(|cycle| cycle.map_or(generations, |cycle| cycle.stable_at + cycle.period))
            .collect();
        // For each world, its last generation and as many before that as the measures need.
        let kept = 1 + self
            .description
            .measures
            .iter()
            .map(|measure| measure.looks_back())
            .max()
            .unwrap_or(0);
        let words = self.words.size.words() as usize;
        let mut last_cells: Vec<u32> = vec![0; rules.len() * kept * words];
        let generation_of = |slot: usize| ends[slot / kept].saturating_sub((slot % kept) as u64);
        let mut slots: Vec<usize> = (0..rules.len() * kept).collect();
        slots.sort_by_key(|&slot| generation_of(slot));
        bank.load(rules, starts)?;
        let mut now: u64 = 0;
        for slot in slots {
            if generation_of(slot) > now {
                bank.step(generation_of(slot) - now)?;
                now = generation_of(slot);
            }
            bank.read(slot / kept, &mut last_cells[slot * words..][..words])?;
        }
        let outcome = |world: usize| {
            let latest_first = &last_cells[world * kept * words..][..kept * words];
            self.measure(
                &starts[world * words..][..words],
                latest_first,
                ends[world],
                cycles[world],
            )
        };
        (0..rules.len()).map(outcome).collect()
    }

    fn measure(
        &self,
        start: &[u32],
        latest_first: &[u32],
        generation: u64,
        cycle: Option<Cycle>,
    ) -> Result<Outcome> {
        let words = self.words;
        let before = |generations: usize| &latest_first[generations * start.len()..][..start.len()];
        let wants = |measure: Measure| self.description.measures.contains(&measure);
        let last = before(0);
        Ok(Outcome {
            generation,
            initial_population: words.population(start),
            population: words.population(last),
            digest: words.digest(last),
            cycle,
            births: wants(Measure::Births).then(|| words.only_in(last, before(1))),
            deaths: wants(Measure::Deaths).then(|| words.only_in(before(1), last)),
            activity: wants(Measure::Activity)
                .then(|| words.only_in(last, before(2)) + words.only_in(before(2), last)),
            bounds: wants(Measure::Bounds).then(|| words.bounds(last)).flatten(),
            cells: wants(Measure::Cells)
                .then(|| Grid::from_packed(words.size, last.to_vec()))
                .transpose()?,
        })
    }
}

impl Debug for Ensemble {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Ensemble({}, {})", self.words.size, self.description.edges)
    }
}
