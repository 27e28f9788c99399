//! Noticing that a soup which nobody has chosen or touched is no longer worth watching.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use crate::ensemble::{Ensemble, Member};
use crate::error::Result;
use crate::measure::Measure;
use crate::view::options::ScreenSaver;
use crate::world::World;

const SHORTEST_SHOWING: Duration = Duration::from_secs(10);
const LONGEST_ON_TOUR: Duration = Duration::from_secs(40);
const LOOK_EVERY: Duration = Duration::from_secs(2);
/// Looking at a larger grid would be seen as a stutter.
const MAX_CELLS: u64 = 1 << 24;
/// The periods of nearly all of ash divide this.
const PERIOD: u64 = 12;
/// A soup has settled when no more than this share of its cells differ after that many generations.
/// That allows for a few gliders and last embers.
const MAX_CHANGING: f64 = 0.004;

pub struct IdleDetector {
    saver: ScreenSaver,
    since: Instant,
    next_look: Instant,
    is_over: bool,
}

impl IdleDetector {
    pub fn new(saver: ScreenSaver) -> Self {
        let now = Instant::now();
        Self { saver, since: now, next_look: now + SHORTEST_SHOWING, is_over: false }
    }

    pub fn renew(&mut self) {
        *self = Self::new(self.saver);
    }

    /// The user has made the world their own.
    pub fn keep_for_ever(&mut self) {
        *self = Self::new(ScreenSaver::Off);
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub fn observe(&mut self, world: &mut World) -> Result<()> {
        if self.saver != ScreenSaver::Off && Instant::now() >= self.next_look {
            self.next_look = Instant::now() + LOOK_EVERY;
            let is_overdue =
                self.saver == ScreenSaver::Tour && self.since.elapsed() > LONGEST_ON_TOUR;
            self.is_over = is_overdue || has_settled(world)?;
        }
        Ok(())
    }
}

fn has_settled(world: &mut World) -> Result<bool> {
    let Some(grid) = world.space().grid().filter(|grid| grid.size.cells() <= MAX_CELLS) else {
        return Ok(false);
    };
    let now = world.cells_in(grid.size.whole())?;
    let ensemble = Ensemble::builder(grid.size)
        .edges(grid.edges)
        .threads(NonZeroUsize::MIN)
        .measure(Measure::Cells);
    let outcomes = ensemble.build()?.run(&[Member::cells(world.rule(), now.clone())], PERIOD)?;
    let later =
        outcomes.iter().flat_map(|outcome| &outcome.cells).flat_map(|cells| cells.as_packed());
    let changed: u32 =
        now.as_packed().iter().zip(later).map(|(now, later)| (now ^ later).count_ones()).sum();
    // On a small torus, a glider or two are more than that share.
    Ok(f64::from(changed) <= (MAX_CHANGING * grid.size.cells() as f64).max(20.0))
}
