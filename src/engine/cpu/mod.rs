//! The CPU engine: bit-sliced tiles, 32 generations a pass, on every core, skipping what is settled.

mod activity;
mod kernels;
mod pass;
mod planes;
mod rows;
mod scratch;
pub mod simd;
mod tiles;
mod whole_tile;

use std::num::NonZeroUsize;
use std::ops::Range;

use activity::{Activity, Change};
use fearless_simd::{Level, dispatch};
use kernels::CpuKernel;
use pass::{DEPTH, Pass};
use rayon::prelude::*;
use scratch::Line;
use tiles::{Layout, PLANE_TILE_ROWS, TILE_ROWS, Tile};

use super::{Description, Domain, Engine};
use crate::error::{Error, Result};
use crate::grid::{Digest, ReadRows, Size, Soup, WriteRows, bands, bits};
use crate::memory;
use crate::rule::Rule;

#[derive(Clone, Default)]
pub struct CpuOptions {
    /// All cores, if not given.
    pub threads: Option<NonZeroUsize>,
    /// One of [`simd::levels`], in place of the best.
    pub simd: Option<(&'static str, Level)>,
    /// Whether to use the kernels made for three-input gates, whatever the level has.
    pub three_input_gates: Option<bool>,
    /// A lower limit on a tile's rows.
    pub tile_rows: Option<u32>,
    /// Computes every tile in every pass, to measure what skipping costs.
    pub never_skip: bool,
}

pub struct CpuEngine {
    layout: Layout,
    current: Vec<u32>,
    next: Vec<u32>,
    kernel: CpuKernel,
    three_input_gates: bool,
    /// Whether empty space comes alive, and so cannot be passed over.
    births_from_nothing: bool,
    activity: Activity,
    never_skip: bool,
    /// Each tile's totals, until it changes.
    populations: Vec<Option<u32>>,
    digests: Vec<Option<Digest>>,
    simd: (&'static str, Level),
    pool: rayon::ThreadPool,
}

impl CpuEngine {
    pub fn new(domain: Domain, rule: &Rule, options: &CpuOptions) -> Result<Self> {
        let what = format!("a {} grid", domain.size);
        memory::require(domain.size.words() * 8, &what)?;
        let simd = options.simd.map_or_else(simd::preferred, Ok)?;
        let three_input_gates =
            options.three_input_gates.unwrap_or(simd::has_three_input_gates(simd.1));
        let tile_rows = if three_input_gates { TILE_ROWS } else { PLANE_TILE_ROWS };
        let layout = Layout::new(domain, options.tile_rows.unwrap_or(tile_rows));
        let threads = options
            .threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Self {
            layout,
            current: memory::zeroed_words(domain.size.words(), &what)?,
            next: memory::zeroed_words(domain.size.words(), &what)?,
            kernel: CpuKernel::new(rule, three_input_gates),
            three_input_gates,
            births_from_nothing: rule.entry(0),
            activity: Activity::new(layout, false),
            never_skip: options.never_skip,
            populations: vec![Some(0); layout.count()],
            digests: vec![Some(Digest::default()); layout.count()],
            simd,
            pool: pool.map_err(|error| {
                Error::device(format!("cannot start {threads} threads: {error}"))
            })?,
        })
    }

    /// Brings a cache of each tile's totals up to date.
    fn tally<T: Send>(&self, cache: &mut [Option<T>], total: impl Fn(&Tile, &[u32]) -> T + Sync) {
        let stale =
            cache.par_iter_mut().with_min_len(16).enumerate().filter(|(_, known)| known.is_none());
        self.pool.install(|| {
            stale.for_each(|(number, known)| {
                let tile = self.layout.tile(number);
                *known = Some(total(&tile, &self.current[tile.span()]));
            });
        });
    }
}

impl Engine for CpuEngine {
    fn describe(&self) -> Description {
        let threads = self.pool.current_num_threads();
        let hardware =
            format!("{}, {threads} thread{}", self.simd.0, if threads == 1 { "" } else { "s" });
        Description {
            engine: "cpu",
            kernel: self.kernel.name(),
            hardware,
            is_software_adapter: false,
        }
    }

    fn set_rule(&mut self, rule: &Rule) -> Result<()> {
        self.kernel = CpuKernel::new(rule, self.three_input_gates);
        self.births_from_nothing = rule.entry(0);
        self.activity.forget();
        Ok(())
    }

    fn step(&mut self, mut generations: u64) -> Result<()> {
        let Self { layout, current, next, kernel, activity, populations, digests, .. } = self;
        let level = self.simd.1;
        let births_from_nothing = self.births_from_nothing;
        let never_skip = self.never_skip;
        self.pool.install(|| {
            let mut own_scratch: Vec<Line> = Vec::new();
            while generations > 0 {
                let depth = generations.min(DEPTH.into()) as u32;
                let awake = if never_skip {
                    (0..layout.count()).collect()
                } else {
                    activity.begin_pass(depth, births_from_nothing)
                };
                if awake.is_empty() {
                    // Nothing will ever change at this depth again.
                    generations %= u64::from(depth);
                    continue;
                }
                let pass = Pass { layout, kernel, current, depth };
                let run = |scratch: &mut Vec<Line>, (tile, next): (Tile, &mut [u32])| {
                    dispatch!(level, simd => pass.run(simd, &tile, next, scratch))
                };
                let tiles = layout.split(next, awake.iter().copied());
                let changes: Vec<Option<Change>> = if tiles.len() == 1 {
                    tiles.into_iter().map(|tile| run(&mut own_scratch, tile)).collect()
                } else {
                    tiles.into_par_iter().with_max_len(8).map_init(Vec::new, run).collect()
                };
                for (number, change) in awake.into_iter().zip(changes) {
                    if let Some(change) = change {
                        activity.record(number, change);
                        populations[number] = None;
                        digests[number] = None;
                    }
                }
                std::mem::swap(current, next);
                generations -= u64::from(depth);
            }
        });
        Ok(())
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        let layout = self.layout;
        let level = self.simd.1;
        let empty = soup.threshold() == 0;
        // Untouched memory costs nothing, so clearing leaves it untouched.
        let numbers: Vec<usize> = (0..layout.count())
            .filter(|&number| !empty || self.activity.is_occupied(number))
            .collect();
        let current = layout.split(&mut self.current, numbers.iter().copied());
        let next = layout.split(&mut self.next, numbers.iter().copied());
        self.pool.install(|| {
            current.into_par_iter().zip(next).for_each(|((tile, cells), (_, copy))| {
                dispatch!(level, simd => whole_tile::fill(simd, soup, layout.domain, &tile, cells));
                copy.copy_from_slice(cells);
            });
        });
        self.activity = Activity::new(layout, !empty);
        self.populations.fill(empty.then_some(0));
        self.digests.fill(empty.then(Digest::default));
        Ok(())
    }

    fn population(&mut self) -> Result<u64> {
        let mut cache = std::mem::take(&mut self.populations);
        self.tally(
            &mut cache,
            |_, cells| dispatch!(self.simd.1, _simd => bits::population(cells) as u32),
        );
        self.populations = cache;
        Ok(self.populations.iter().flatten().map(|&count| u64::from(count)).sum())
    }

    fn digest(&mut self) -> Result<Digest> {
        let mut cache = std::mem::take(&mut self.digests);
        let first_row = self.layout.domain.first_row;
        self.tally(&mut cache, |tile, cells| dispatch!(self.simd.1, simd => whole_tile::digest(simd, tile, first_row, cells)));
        self.digests = cache;
        Ok(self.digests.iter().flatten().fold(Digest::default(), |sum, &part| sum.plus(part)))
    }

    fn seams(&self) -> Vec<u32> {
        (1..self.layout.bands as u32).map(|band| band * self.layout.tile_rows).collect()
    }
}

impl ReadRows for CpuEngine {
    fn size(&self) -> Size {
        self.layout.domain.size
    }

    fn read(&mut self, rows: Range<u32>, words: Range<usize>, out: &mut [u32]) -> Result<()> {
        out.fill(0);
        for number in
            self.layout.covering(&words, &rows).filter(|&number| self.activity.is_occupied(number))
        {
            let tile = self.layout.tile(number);
            let shared = bands::overlap(&tile.words, &words).unwrap_or_default();
            for y in bands::overlap(&tile.rows, &rows).unwrap_or_default() {
                let target = (y - rows.start) as usize * words.len() + shared.start - words.start;
                out[target..][..shared.len()].copy_from_slice(
                    &self.current[tile.position(shared.start, y)..][..shared.len()],
                );
            }
        }
        Ok(())
    }
}

impl WriteRows for CpuEngine {
    fn write(&mut self, first_row: u32, words: &[u32]) -> Result<()> {
        let row_words = self.size().row_words();
        let rows = first_row..first_row + (words.len() / row_words) as u32;
        for number in self.layout.covering(&(0..row_words), &rows) {
            let tile = self.layout.tile(number);
            let shared = bands::overlap(&tile.rows, &rows).unwrap_or_default();
            let source =
                |y: u32| &words[(y - first_row) as usize * row_words..][tile.words.clone()];
            if self.activity.is_occupied(number)
                || !shared.clone().all(|y| bits::is_empty(source(y)))
            {
                for y in shared {
                    self.current[tile.position(tile.words.start, y)..][..tile.words.len()]
                        .copy_from_slice(source(y));
                }
                self.activity.occupy(number);
                self.populations[number] = None;
                self.digests[number] = None;
            }
        }
        Ok(())
    }
}
