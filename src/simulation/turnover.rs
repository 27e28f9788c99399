//! Measuring every generation of a run.

use fearless_simd::dispatch;

use super::state::{Simulation, generation_after};
use crate::error::Result;
use crate::grid::Grid;

/// How one generation differs from those before it. See [`Simulation::advance_measuring`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turnover {
    /// The generation.
    pub generation: u64,
    /// The live cells.
    pub population: u64,
    /// Live cells that were dead a generation before.
    pub births: u64,
    /// Dead cells that were alive a generation before.
    pub deaths: u64,
    /// Cells that differ from two generations before, which leaves out still lifes and blinkers.
    pub activity: u64,
}

impl Simulation {
    /// As [`advance`](Self::advance), and calls `visit` for the current generation and each after it.
    /// Generations before the current one count as the current one. It keeps three copies of the grid.
    ///
    /// ```
    /// use lifegrid::{Pattern, Simulation};
    ///
    /// let mut blinker = Simulation::builder().pattern(Pattern::named("blinker")?).build()?;
    /// let mut seen = Vec::new();
    /// blinker.advance_measuring(2, |now| seen.push((now.births, now.activity)))?;
    /// assert_eq!(seen, [(0, 0), (2, 4), (2, 0)]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn advance_measuring(
        &mut self,
        generations: u64,
        mut visit: impl FnMut(Turnover),
    ) -> Result<()> {
        let target = generation_after(self.generation, generations)?;
        let level = self.options.cpu.simd_level()?.level;
        let mut latest_first = [self.cells()?, self.cells()?, self.cells()?];
        loop {
            let counts = dispatch!(level, _simd => count(&latest_first));
            visit(Turnover { generation: self.generation, ..counts });
            if self.generation == target {
                return Ok(());
            }
            self.advance(1)?;
            latest_first.rotate_right(1);
            latest_first[0].copy_from(self)?;
        }
    }
}

/// It is inlined where the processor's own instruction for counting bits can be used.
#[inline(always)]
fn count([now, before, two_before]: &[Grid; 3]) -> Turnover {
    let mut counts = Turnover::default();
    let words = now.as_packed().iter().zip(before.as_packed()).zip(two_before.as_packed());
    for ((now, before), two_before) in words {
        counts.population += u64::from(now.count_ones());
        counts.births += u64::from((now & !before).count_ones());
        counts.deaths += u64::from((before & !now).count_ones());
        counts.activity += u64::from((now ^ two_before).count_ones());
    }
    counts
}
